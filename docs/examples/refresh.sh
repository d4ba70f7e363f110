#!/bin/sh
# Brings a graph up to date with one day's edges, follows its communities, and prints what changed.
# Usage: refresh.sh GRAPH FILE. Running it again for the same file adds nothing.
set -eu
graph=$1 file=$2
night=$graph-$(basename "$file")

api() {
    path=$1
    shift
    curl -sS --fail-with-body ${ORRERY_API_KEY:+--oauth2-bearer "$ORRERY_API_KEY"} "$@" \
        "${ORRERY_SERVER:-http://localhost:7447}/v1/$path"
}

api "graphs/$graph/edges" -X POST -T "$file" -H "Idempotency-Key: $night" >&2

job=$(api 'jobs?keep=7&wait=3600' -H "Idempotency-Key: $night" -o /dev/null -w '%header{location}' \
    -d "{\"graph\": \"$graph\", \"type\": \"gne\", \"params\": {\"align_to\": \"latest\"}}")

# Fails unless the job succeeded.
api "${job#/v1/}/changes.csv"
