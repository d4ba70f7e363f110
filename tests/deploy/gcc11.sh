#!/bin/bash
# Builds with conda-forge's gcc 11.4 against this machine's libraries, and runs check-graphs. Arguments are more targets.
set -euo pipefail

tools=$(realpath -m "${GCC11:-build/gcc11-tools}")
[ -d "$tools" ] || micromamba create -y -q -p "$tools" -c conda-forge gcc_linux-64=11.4
system=x86_64-linux-gnu
compiler="$tools/bin/x86_64-conda-linux-gnu-gcc --sysroot=/ -B/usr/bin -B/usr/lib/$system -idirafter /usr/include/$system"
MAKEFLAGS='' make -j"$(nproc)" -O OUT=build/gcc11 CC="$compiler" check-graphs "$@"

for registers in ymm zmm; do
    objdump -d build/gcc11/orrery | grep -c "vfmadd.*%$registers" | sed "s/$/ fused multiply-adds use $registers registers./"
done
