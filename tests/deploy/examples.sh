#!/bin/bash
# Runs the README's calls, and the curl example, without a key and with one.
. tests/deploy/common.sh

for key in "" secret; do
    start_daemon "$PROGRAM" serve --listen 127.0.0.1:0 --data "$SCRATCH/data$key" ${key:+--api-key "$key"}
    readme_calls "$ADDRESS" "$key"
    tour "http://$ADDRESS" "$key"
done
echo "The README's calls and the examples work."
