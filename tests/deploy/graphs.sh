#!/bin/bash
# Makes the README's calls, then runs both jobs on each graph in $GRAPHS, if that is set. It is laid out as for
# `make bench`: a folder for each graph, with edges.tsv.gz and a SOURCE.txt that says "directed: yes" or "directed: no".
. tests/deploy/common.sh

start_daemon "$PROGRAM" serve --listen 127.0.0.1:0 --data "$SCRATCH/data"
readme_calls "$ADDRESS"
tour "http://$ADDRESS"
echo "The README's calls and the tour work."

for folder in ${GRAPHS:+"$GRAPHS"/*/}; do
    directed=false
    ! grep -q '^directed: yes' "$folder/SOURCE.txt" || directed=true
    curl -sS --fail-with-body -T "$folder/edges.tsv.gz" "$ADDRESS/v1/graphs/g?directed=$directed" >"$SCRATCH/reply.log"
    for type in gne roles; do
        curl -sS "$ADDRESS/v1/jobs?wait=3600" -d "{\"graph\": \"g\", \"type\": \"$type\"}" >"$SCRATCH/reply.log"
        grep -q '"status": *"succeeded"' "$SCRATCH/reply.log"
    done
    curl -fsS -X DELETE "$ADDRESS/v1/graphs/g?cascade=true"
    echo "Both jobs run on $(basename "$folder")."
done
