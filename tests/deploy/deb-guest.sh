#!/bin/bash
# The part of deb.sh that runs in the virtual machine.
exec >/dev/console 2>&1
cd /src || exit 1
. tests/deploy/common.sh

start journal journalctl --follow --unit orrery --unit orrery-worker
systemctl is-enabled orrery
systemctl start orrery
await curl -f localhost:7447/readyz
readme_calls localhost:7447
[ "$(stat -c %u "/proc/$(systemctl show --value -p MainPID orrery)")" != 0 ]
systemctl stop orrery
[ "$(systemctl show --value -p Result orrery)" = success ]

start nats nats-server --jetstream --store_dir "$SCRATCH" --addr 127.0.0.1
sed -i 's/^#\(ORRERY_QUEUE\|ORRERY_SERVER\)/\1/; s/^#ORRERY_API_KEY=/ORRERY_API_KEY=secret/' /etc/default/orrery*
systemctl start orrery orrery-worker
await curl -f localhost:7447/readyz
tour http://localhost:7447 secret

dpkg --purge orrery
[ "$(systemctl is-active orrery orrery-worker | sort -u)" = inactive ]
[ -z "$(find /etc -name '*orrery*')" ]
[ -s /var/lib/orrery/orrery.db ]
echo "Both units work, and a purge leaves only the data."
