#!/bin/bash
# Cross-builds the program for arm64, and runs the core tests under qemu. Arguments replace make's targets.
set -euo pipefail
. tests/deploy/roots.sh

[ -d "$ROOTS/arm64" ] || new_root arm64
inside arm64 dpkg --add-architecture arm64
mapfile -t libraries < <(deploy/install-dependencies.sh --list build test | grep -o '[^ ]*-dev\b' | sed 's/$/:arm64/')
install_inside arm64 make gcc-aarch64-linux-gnu libc6-dev-arm64-cross pkgconf:arm64 qemu-user "${libraries[@]}"
copy_sources arm64

# qemu's default processor has SVE and pointer authentication, which it emulates very slowly.
[ $# -gt 0 ] || set -- all check-core
inside arm64 make -C /src -j"$(nproc)" -O -k CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar \
    PKG_CONFIG=aarch64-linux-gnu-pkg-config LAUNCH_release='qemu-aarch64 -cpu cortex-a72' "$@"
