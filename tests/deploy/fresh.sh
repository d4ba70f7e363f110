#!/bin/bash
# Follows the README on a bare Debian, as a user with sudo who has cloned the last commit.
# Arguments replace `test`, the target that it ends with.
. tests/deploy/common.sh
. tests/deploy/roots.sh

new_root fresh
install_inside fresh sudo git make curl
inside fresh useradd --create-home reader
echo 'reader ALL=(ALL) NOPASSWD: ALL' >"$ROOTS/fresh/etc/sudoers.d/reader"
git clone -q --bare --no-hardlinks . "$ROOTS/fresh/home/reader/origin.git"
inside fresh chown -R reader: /home/reader

# npm must trust what it trusts on this machine.
cp "${NODE_EXTRA_CA_CERTS:-/dev/null}" "$ROOTS/fresh/etc/extra-certificates.pem"

as_reader() {
    inside fresh setpriv --reuid reader --regid reader --init-groups --reset-env \
        env -C /home/reader NODE_EXTRA_CA_CERTS=/etc/extra-certificates.pem "$@"
}
as_reader git clone -q file:///home/reader/origin.git orrery

PATIENCE=3600 start_daemon as_reader ORRERY_LISTEN=127.0.0.1:0 make -C orrery run
readme_calls "$ADDRESS"
kill -- "-$STARTED"
echo "make run serves."

as_reader sudo make -C orrery install
run_both_jobs as_reader
as_reader sudo make -C orrery uninstall
[ -z "$(find "$ROOTS/fresh/usr/local" -name '*orrery*')" ]
echo "make install and make uninstall work."

as_reader make -C orrery "${@:-test}"
