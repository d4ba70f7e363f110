# shellcheck shell=bash disable=SC2034 # the checks read these variables
# What the checks share: a scratch folder, background processes that end with the script, and calls to a daemon.
# They run from the top of the source tree.
set -Eeuo pipefail

SOURCE=$PWD
PROGRAM=$(realpath -m "${ORRERY_PROGRAM:-build/orrery}")
SCRATCH=$(mktemp -d)
GROUPS_STARTED=()

clean_up() {
    local group
    for group in "${GROUPS_STARTED[@]}"; do
        kill -- "-$group" 2>/dev/null || true
    done
    wait
    rm -rf "$SCRATCH"
}
trap clean_up EXIT
trap 'echo "${BASH_SOURCE[0]}:$LINENO: failed: $BASH_COMMAND" >&2; tail -n 15 "$SCRATCH"/*.log >&2 || true' ERR

# start NAME COMMAND...: runs it in a process group of its own, $STARTED, with its output in $SCRATCH/NAME.log.
start() {
    : >"$SCRATCH/$1.log"
    set -m
    "${@:2}" >>"$SCRATCH/$1.log" 2>&1 </dev/null &
    set +m
    STARTED=$!
    GROUPS_STARTED+=("$STARTED")
}

# Repeats a command until it succeeds. Fails if what was last started ends first, or after $PATIENCE seconds.
await() {
    local deadline=$((SECONDS + ${PATIENCE:-120}))
    until "$@" >/dev/null 2>&1; do
        kill -0 "$STARTED"
        ((SECONDS < deadline))
        sleep 0.2
    done
}

# start_daemon COMMAND...: sets $ADDRESS to the HOST:PORT that it listens on.
start_daemon() {
    start daemon "$@"
    await grep '^listening on' "$SCRATCH/daemon.log"
    ADDRESS=127.0.0.1:$(sed -n 's/^listening on .*://p' "$SCRATCH/daemon.log")
}

free_port() {
    python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# expect_rows FILE: a header, and a row for each vertex of friends.csv.
expect_rows() {
    [ "$(wc -l <"$1")" = "$(wc -l <"$SOURCE/docs/examples/kinds.csv")" ]
}

# readme_calls URL [KEY]: the README's curl lines as they stand, but for the daemon's address and key.
readme_calls() (
    cd "$(mktemp -d -p "$SCRATCH")"
    ln -s "$SOURCE/docs" .
    printf '%s\n' fail silent show-error ${2:+"oauth2-bearer = $2"} >.curlrc
    sed -n "/^curl /s|localhost:7447|$1|p" "$SOURCE/README.md" | CURL_HOME=. sh -e >replies
    grep -q '"status": *"succeeded"' replies
    expect_rows embedding.csv
)

# tour URL [KEY]: the curl example, which runs both jobs.
tour() (
    cd "$(mktemp -d -p "$SCRATCH")"
    ORRERY_SERVER=$1 ORRERY_API_KEY=${2-} "$SOURCE/docs/examples/tour.sh" >replies
    grep -q '^data: .*"status": *"succeeded"' replies
    [ "$(grep -c ',mammal$' replies)" = 3 ]
    expect_rows membership.csv
    expect_rows roles.csv
)

# run_both_jobs COMMAND...: with `orrery run`, wherever the command puts it.
run_both_jobs() {
    local type
    for type in gne:embedding roles:roles; do
        # shellcheck disable=SC2016 # the inner shell expands them
        "$@" sh -ec 'cd "$(mktemp -d)"; orrery run - --type "$0" --directed false --out .; cat "$1.csv"' "${type%:*}" "${type#*:}" \
            <"$SOURCE/docs/examples/friends.csv" >"$SCRATCH/table.csv"
        expect_rows "$SCRATCH/table.csv"
    done
}
