#!/bin/bash
# Runs the README's calls, and the curl and Python examples, without a key and with one.
. tests/deploy/common.sh

for key in "" secret; do
    start_daemon "$PROGRAM" serve --listen 127.0.0.1:0 --data "$SCRATCH/data$key" ${key:+--api-key "$key"}
    readme_calls "$ADDRESS" "$key"
    tour "http://$ADDRESS" "$key"
    ORRERY_SERVER=http://$ADDRESS ORRERY_API_KEY=$key "${PYTHON:-python3}" -B docs/examples/classify.py >"$SCRATCH/python.log"
    awk '/^accuracy/ { accuracy = $2 } END { exit accuracy < 0.9 }' "$SCRATCH/python.log"
done
echo "The README's calls and the examples work."
