#!/bin/sh
# usage: build.sh OUT VERSION MAINTAINER
# Makes a package in OUT from what `make deb` has installed in OUT/deb/debian/tmp, where dpkg's tools look for it.
set -eu
umask 022
here=$(realpath "$(dirname "$0")")
cd "$1/deb"
root=debian/tmp
documents=$root/usr/share/doc/orrery

sed "1a Maintainer: $3" "$here/control" >debian/control
printf 'orrery (%s) unstable; urgency=medium\n\n  * Version %s.\n\n -- %s  %s\n' "$2" "$2" "$3" \
    "$(date -R -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")" >debian/changelog

strip --remove-section=.comment --remove-section=.note $root/usr/bin/orrery
gzip -9n $root/usr/share/man/man1/orrery.1
gzip -9n <debian/changelog >$documents/changelog.gz
cat $documents/THIRD_PARTY.md $documents/*-license.txt >$documents/copyright

mkdir $root/DEBIAN
install -t $root/DEBIAN "$here/postinst" "$here/prerm" "$here/postrm"
for name in orrery orrery-worker; do
    install -D -m 600 "$here/$name.default" $root/etc/default/$name
    echo /etc/default/$name
done >$root/DEBIAN/conffiles
(cd $root && find usr -type f -exec md5sum {} + | sort -k 2) >$root/DEBIAN/md5sums

dpkg-shlibdeps --warnings=0 $root/usr/bin/orrery
dpkg-gencontrol
dpkg-deb --root-owner-group --build $root ..
