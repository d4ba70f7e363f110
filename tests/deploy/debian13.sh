#!/bin/bash
# Builds on Debian 13, with warnings as errors, and runs check-graphs there. Arguments are more targets, such as `check`.
set -euo pipefail
export ROOTS=${ROOTS:-build/roots}/trixie DEBIAN_SUITE=trixie
. tests/deploy/roots.sh

[ -d "$ROOTS/build" ] || new_root build
rm -rf --one-file-system "$ROOTS/build/src" "$ROOTS/build/graphs"
copy_sources build
[ -z "${GRAPHS-}" ] || cp -rL "$GRAPHS" "$ROOTS/build/graphs"
install_inside build ccache curl ${1:+libcmocka-dev nats-server ca-certificates openssl prometheus python3}
inside build /src/deploy/install-dependencies.sh build
inside build make -C /src -j"$(nproc)" -O -k CC='ccache gcc' ${GRAPHS:+GRAPHS=/graphs} check-graphs "$@"
