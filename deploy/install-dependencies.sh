#!/bin/sh
# Installs the Debian or Ubuntu packages that are missing for each purpose named: build, test, lint, deb or image.
# With --list first, it only prints what those purposes need.
# Only -dev packages are named, since the names of runtime libraries change between releases.
set -eu

packages_for() {
    case $1 in
    build)
        echo gcc libc6-dev make pkg-config libmicrohttpd-dev libjansson-dev libopenblas-pthread-dev liblapacke-dev \
            libsqlite3-dev zlib1g-dev libbz2-dev liblzma-dev libzstd-dev \
            libarchive-dev libexpat1-dev libutf8proc-dev libxxhash-dev libnats-dev libcurl4-openssl-dev
        ;;
    test)
        echo libcmocka-dev clang libclang-rt-dev nats-server curl ca-certificates openssl prometheus \
            python3 python3-pandas python3-requests python3-tqdm python3-scipy python3-networkx python3-igraph \
            python3-pytest python3-pip python3-hatchling git
        command -v "${CHROMIUM:-chromium}" >/dev/null || echo chromium
        { command -v node && command -v npm; } >/dev/null || echo nodejs npm
        ;;
    lint) echo clang-format clang-tidy shellcheck python3 ;;
    deb) echo dpkg-dev ;;
    image) echo busybox ca-certificates ;;
    *)
        echo "usage: $0 [--list] build|test|lint|deb|image..." >&2
        exit 2
        ;;
    esac
}

list=false
if [ "${1-}" = --list ]; then
    list=true
    shift
fi

wanted=
for purpose; do
    wanted="$wanted $(packages_for "$purpose")"
done

if $list; then
    echo "$wanted"
    exit 0
fi

if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. You need the likes of:$wanted" >&2
    exit 0
fi

# A package that another provides, as pkgconf does pkg-config, counts as installed.
installed=$(dpkg-query -W -f '${db:Status-Abbrev} ${Package} ${Provides}\n' | sed -n 's/^ii//p' | tr ',\n' '  ')
missing=
for package in $wanted; do
    case " $installed $missing " in
    *" $package "*) ;;
    *) missing="$missing $package" ;;
    esac
done
[ -n "$missing" ] || exit 0

echo "Installing:$missing"
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -qq
# shellcheck disable=SC2086 # one word for each package
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null

# The tests need only the programs of these two, but Debian also starts each as a service.
for package in $missing; do
    case $package in
    nats-server | prometheus) [ ! -d /run/systemd/system ] || $sudo systemctl disable --now --quiet "$package" ;;
    esac
done
