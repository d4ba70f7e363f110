#!/bin/bash
# Runs nginx on loopback with deploy/nginx/orrery.conf, changing only its ports and its certificate.
. tests/deploy/common.sh

start_daemon "$PROGRAM" serve --listen 127.0.0.1:0 --data "$SCRATCH/data" --api-key secret --threads 1
port=$(free_port)
url=https://localhost:$port
export CURL_CA_BUNDLE=$SCRATCH/certificate.pem
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost \
    -keyout "$SCRATCH/key.pem" -out "$CURL_CA_BUNDLE" 2>/dev/null
cat >"$SCRATCH/nginx.conf" <<END
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    $(printf '%s_temp_path spool; ' client_body proxy fastcgi uwsgi scgi)
    $(sed "s/listen 443/listen 127.0.0.1:$port/; s/127.0.0.1:7447/$ADDRESS/; s|/etc/ssl/orrery|$SCRATCH|" deploy/nginx/orrery.conf)
}
END
start nginx "$(PATH=$PATH:/usr/sbin command -v nginx)" -p "$SCRATCH" -c nginx.conf -e stderr
await curl -f "$url/readyz"

api() { curl -sS --oauth2-bearer secret "${@:2}" "$url/v1/$1"; }
status() { api "$@" -o /dev/null -w '%{http_code}'; }

readme_calls "$url" secret
tour "$url" secret

echo "The proxy's own origin is allowed, and no other."
[ "$(status graphs -H "Origin: $url")" = 200 ]
[ "$(status graphs -H "Origin: https://localhost")" = 403 ]

echo "An upload reaches the daemon before it ends."
daemon_is_spooling() { readlink "/proc/${GROUPS_STARTED[0]}"/fd/* | grep "^$SCRATCH/data/.*(deleted)"; }
if daemon_is_spooling; then exit 1; fi
edges() { awk -v from="$1" 'BEGIN { for (i = from; i < from + 200000; i++) print i, int(i / 2) "\n" i, int(i / 3) }'; }
{
    edges 1
    await daemon_is_spooling
    edges 200001
} | api graphs/large -f -T - | grep -q '"vertices": *400001'

echo "Events arrive while the job runs."
job=$(api jobs -d '{"graph": "large", "type": "gne", "params": {"solver": "adam"}}' -o /dev/null -w '%header{location}')
start events api "${job#/v1/}/events" --no-buffer
await grep '"status": *"running"' "$SCRATCH/events.log"
api "${job#/v1/}/cancel" -f -X POST >/dev/null
wait "$STARTED"
grep -q '"status": *"cancelled"' "$SCRATCH/events.log"
