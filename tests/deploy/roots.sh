# shellcheck shell=bash
# Throwaway Debian systems under $ROOTS, so that a check changes none of this machine's packages. Needs root.

ROOTS=$(realpath -m "${ROOTS:-build/roots}")

# Makes $ROOTS/base once. It comes from DEBIAN_MIRROR, or else from where this machine's Debian packages do.
make_base() {
    [ ! -d "$ROOTS/base" ] || return 0
    rm -rf "$ROOTS/unfinished"
    mkdir -p "$ROOTS"
    # shellcheck disable=SC2016 # apt expands it
    local mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
    debootstrap --variant=minbase "${DEBIAN_SUITE:-bookworm}" "$ROOTS/unfinished" ${mirror:+"$mirror"}
    mv "$ROOTS/unfinished" "$ROOTS/base"
}

# new_root NAME
new_root() {
    make_base
    rm -rf --one-file-system "${ROOTS:?}/$1"
    cp -a "$ROOTS/base" "$ROOTS/$1"
    cp /etc/hosts /etc/hostname "$ROOTS/$1/etc/"
    echo force-unsafe-io >"$ROOTS/$1/etc/dpkg/dpkg.cfg.d/unsafe-io"
}

# inside NAME COMMAND...: the mounts and the processes end with the command.
inside() {
    # shellcheck disable=SC2016 # the inner shell expands them
    unshare --mount --pid --fork --kill-child sh -ec '
        mount -t proc proc "$0/proc"
        mount --rbind /dev "$0/dev"
        exec chroot "$0" env -i HOME=/root PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "$@"' \
        "$ROOTS/$1" "${@:2}"
}

# install_inside NAME PACKAGE...
install_inside() {
    inside "$1" apt-get update -qq
    inside "$1" apt-get install -y -qq --no-install-recommends "${@:2}" >/dev/null
}

# copy_sources NAME: the files that git knows go to /src, with their times, so a second build is incremental.
copy_sources() {
    mkdir -p "$ROOTS/$1/src"
    git ls-files -z | tar -c --null -T - | tar -x -C "$ROOTS/$1/src"
}
