#!/bin/sh
# Uploads a graph and its attributes, runs two jobs, and leaves two tables in the current folder.
set -eu
here=$(dirname "$0")

api() {
    path=$1
    shift
    curl -sS --fail-with-body ${ORRERY_API_KEY:+--oauth2-bearer "$ORRERY_API_KEY"} "$@" \
        "${ORRERY_SERVER:-http://localhost:7447}/v1/$path"
}

api graphs/friends -T "$here/friends.csv"
api graphs/friends/attributes -T "$here/kinds.csv"

# Wait for one job. Follow the other through its events.
api 'jobs?wait=60' -d '{"graph": "friends", "type": "gne", "params": {"dimensions": 8}}'
job=$(api jobs -d '{"graph": "friends", "type": "roles", "params": {"directed": false}}' \
    -o /dev/null -w '%header{location}')
api "${job#/v1/}/events" --no-buffer

api 'graphs/friends/gne/similar.csv?id=fox&k=3&attributes=kind'
api 'graphs/friends/gne/membership.csv?attributes=kind' -o membership.csv
api graphs/friends/roles/roles.csv -o roles.csv
