#!/bin/bash
# usage: deb.sh PACKAGE
# Installs it on a bare Debian, then boots that under qemu, so that systemd runs both units with all their limits.
. tests/deploy/common.sh
. tests/deploy/roots.sh

root=$ROOTS/deb
new_root deb
cp "$1" "$root/orrery.deb"
install_inside deb /orrery.deb
run_both_jobs inside deb

manual=$(MANWIDTH=200 man --warnings -l "$root/usr/share/man/man1/orrery.1.gz" 2>"$SCRATCH/man.log")
[ ! -s "$SCRATCH/man.log" ]
for flag in $(inside deb orrery --help | grep -o -- '--[a-z-]*'); do
    grep -q -- "$flag" <<<"$manual"
done

install_inside deb systemd curl nats-server
for unit in orrery.service orrery-worker.service; do
    [ -z "$(inside deb systemd-analyze verify --man=no $unit 2>&1)" ]
    inside deb systemd-analyze security --offline=true --threshold=15 $unit | tail -n 1
done

# This kernel needs no modules to start from an NVMe disk. The guest has no network but its own loopback.
# shellcheck disable=SC2016 # the inner shell expands it
inside deb sh -ec 'cd /tmp
    apt-get download -qq $(apt-cache depends linux-image-cloud-amd64 | sed -n "s/ *Depends: //p")
    dpkg-deb --fsys-tarfile linux-image-*.deb | tar -xO --wildcards "./boot/vmlinuz-*"' >"$SCRATCH/kernel"
copy_sources deb
mkfs.ext4 -q -d "$root" "$SCRATCH/disk" 2G >/dev/null
# OpenBLAS takes qemu's default processor for an Opteron, and uses instructions that it lacks.
timeout 1800 qemu-system-x86_64 -cpu Nehalem -m 1G -nic none -display none -serial "file:$SCRATCH/guest.log" -no-reboot \
    -drive "file=$SCRATCH/disk,format=raw,if=none,id=disk,cache=unsafe" -device nvme,drive=disk,serial=1 \
    -kernel "$SCRATCH/kernel" -append "root=/dev/nvme0n1 rootwait rw console=ttyS0 quiet panic=-1 init=/lib/systemd/systemd \
        systemd.mask=serial-getty@ttyS0.service systemd.run=/src/tests/deploy/deb-guest.sh \
        systemd.run_success_action=poweroff-force systemd.run_failure_action=poweroff-force"
grep -ao 'Both units work.*' "$SCRATCH/guest.log"
