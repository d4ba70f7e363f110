#!/bin/sh
# Prints the C source of ASSETS (server/base/assets.h) for the files named.
set -eu
echo '#include "server/base/assets.h"'
index=0
for path; do
    printf '__asm__(".pushsection .rodata\\nasset%d: .incbin \\"%s\\"\\n.byte 0\\n.popsection");\n' "$index" "$path"
    printf 'extern const char asset%d[] __attribute__((visibility("hidden")));\n' "$index"
    index=$((index + 1))
done
echo 'const Asset ASSETS[] = {'
index=0
for path; do
    printf '    {"%s", asset%d, %d},\n' "$path" "$index" "$(wc -c <"$path")"
    index=$((index + 1))
done
echo '    {0}};'
