#!/bin/sh
# usage: image-root.sh ROOT PROGRAM
# Fills ROOT with the libraries that the program loads, and the little else that a container needs. It runs on Debian.
set -eu
root=$1

copy() { cp --dereference --recursive --parents "$@" "$root"; }

# This fails on a ROOT that is already a system.
mkdir "$root/etc" "$root/bin"
mkdir -p "$root/var/lib/dpkg"

# A shell, for the health check and for looking around.
cp /bin/busybox "$root/bin/"
for applet in $(busybox --list); do
    [ -e "$root/bin/$applet" ] || ln -s busybox "$root/bin/$applet"
done

libraries=$(ldd /bin/busybox "$2" | sed -n 's|^\s[^/]*\(/[^ ]*\) (0x.*|\1|p' | sort -u)
# gconv holds iconv's encodings, and the locale lets libarchive give names in UTF-8.
# The certificates are for workers that reach the daemon or the queue over TLS.
# shellcheck disable=SC2086 # one word for each library
copy $libraries /usr/lib/*/gconv /usr/lib/locale/C.utf8/LC_CTYPE \
    /etc/ssl/certs/ca-certificates.crt /etc/os-release /usr/share/common-licenses
mkdir -p "$root/usr/lib/ssl"
ln -s /etc/ssl/certs/ca-certificates.crt "$root/usr/lib/ssl/cert.pem"

# Each file's package keeps its copyright notice, and its entry in dpkg's database, which scanners read.
packages=$(for library in $libraries; do
    path=$(realpath "$library")
    dpkg-query --search "*${path#/usr}"
done | sed -n 's/^\([^ :]*\):.*/\1/p' | sort -u)
for package in $packages busybox ca-certificates libc-bin; do
    copy "/usr/share/doc/$package/copyright"
    dpkg-query --status "$package"
    echo
done >"$root/var/lib/dpkg/status"

printf '%s\n' root:x:0:0::/:/bin/sh orrery:x:65532:65532::/data:/bin/sh >"$root/etc/passwd"
printf '%s\n' root:x:0: orrery:x:65532: >"$root/etc/group"
