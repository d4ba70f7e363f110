#!/bin/bash
# The Makefile's rules, on a tree with one file: a warning stops a check, never a plain build, whichever comes first.
. tests/deploy/common.sh

cp -r --parents Makefile deploy/package.mk "$SCRATCH"
cd "$SCRATCH"
unset MAKEFLAGS WERROR
mkdir core old
echo 'int f(void); int f(void) { int unused; return 0; }' >core/warns.c
echo 'check-object: build/core/warns.o' >>Makefile
refused() { ! make "${@:2}" >make.log 2>&1 && grep -q "$1" make.log; }

CI=true make build/core/warns.o >make.log 2>&1
refused Werror=unused-variable check-object
refused Werror=unused-variable check-object
sed -i 's/int unused;//' core/warns.c
make check-object >make.log
[ -z "$(make check-object | sed -n '/^cc /p')" ]

printf '%s\n' 'Name: jansson' 'Description: too old' 'Version: 2.13.1' >old/jansson.pc
PKG_CONFIG_PATH=old refused 'needs .jansson >= 2.14' build/core/warns.o
echo "Warnings stop only the checks, and an old library is named."
