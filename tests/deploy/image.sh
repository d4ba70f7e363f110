#!/bin/bash
# Builds the Dockerfile with buildah, from a base made by debootstrap, and runs the image as its settings say.
. tests/deploy/common.sh
. tests/deploy/roots.sh

export BUILDAH_ISOLATION=chroot BUILDAH_FORMAT=docker
BUILDAH=(buildah --root "$ROOTS/images" --runroot "$ROOTS/images-run" --storage-driver vfs)

make_base
"${BUILDAH[@]}" rm --all >/dev/null
if ! "${BUILDAH[@]}" inspect --type image debian-base >/dev/null 2>&1; then
    base=$("${BUILDAH[@]}" from scratch)
    "${BUILDAH[@]}" add --quiet "$base" "$ROOTS/base" /
    "${BUILDAH[@]}" commit --quiet --rm "$base" debian-base
fi
[ "${1-}" = --no-build ] || "${BUILDAH[@]}" bud --pull-never --build-arg BASE=localhost/debian-base --tag orrery .
"${BUILDAH[@]}" images orrery

setting() { "${BUILDAH[@]}" inspect --type image --format "$1" orrery; }
read -ra command <<<"$(setting '{{range .Docker.Config.Entrypoint}}{{.}} {{end}}{{index .Docker.Config.Cmd 0}}')"
health_check=$(setting '{{index .Docker.Config.Healthcheck.Test 1}}')

# The container shares this machine's network, so it stays on loopback. A read key makes it draw a full one even there.
container=$("${BUILDAH[@]}" from --pull-never orrery)
RUN=("${BUILDAH[@]}" run --env "ORRERY_LISTEN=127.0.0.1:$(free_port)" --env ORRERY_READ_KEY=reader "$container" --)

[ "$("${RUN[@]}" id -u)" = 65532 ]
run_both_jobs "${RUN[@]}"
printf 'caf\xe9,\x80\n' | "${RUN[@]}" orrery run - --type gne --encoding windows-1252 --out /tmp/accents
"${RUN[@]}" grep -q € /tmp/accents/map.csv
python3 - <<'END' >"$SCRATCH/two.zip"
import sys, zipfile
with zipfile.ZipFile(sys.stdout.buffer, "w") as archive:
    archive.writestr("réseau.csv", "wanted,b\nb,c\n")
    archive.writestr("other.csv", "x,y\n")
END
"${RUN[@]}" orrery run - --type gne --header false --member réseau.csv --out /tmp/member <"$SCRATCH/two.zip"
"${RUN[@]}" grep -q wanted /tmp/member/map.csv

start_daemon "${RUN[@]}" "${command[@]}"
"${RUN[@]}" sh -c "$health_check"
key=$("${RUN[@]}" cat /data/api-key)
readme_calls "$ADDRESS" "$key"
# buildah answers SIGTERM by killing its child, so the signal goes straight to the daemon, its last descendant.
daemon=$STARTED
while child=$(pgrep --parent "$daemon"); do
    daemon=$child
done
kill "$daemon"
wait "$STARTED"
grep -q '"event": *"stopping"' "$SCRATCH/daemon.log"
if "${RUN[@]}" sh -c "$health_check" 2>/dev/null; then
    echo "The health check passes with no daemon." >&2
    exit 1
fi
echo "It serves, and stops cleanly."

queue=127.0.0.1:$(free_port)
start nats "$(PATH=$PATH:/usr/sbin command -v nats-server)" --jetstream --store_dir "$SCRATCH" --addr 127.0.0.1 \
    --port "${queue#*:}"
start_daemon "${RUN[@]}" "${command[@]}" --queue "nats://$queue"
curl -fsS --oauth2-bearer "$key" -o "$SCRATCH/kept.csv" "$ADDRESS/v1/graphs/friends/gne/embedding.csv"
expect_rows "$SCRATCH/kept.csv"
start worker "${RUN[@]}" orrery worker --queue "nats://$queue" --server "http://localhost:${ADDRESS#*:}" --api-key "$key"
tour "http://$ADDRESS" "$key"
echo "The volume keeps the key and the results, and a worker runs both jobs."
