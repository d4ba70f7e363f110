#!/bin/sh
# usage: manual.sh PROGRAM
# Prints the manual page. Its commands and flags come from the program's help.
set -eu
help=$("$1" --help)
version=$("$1" --version)

cat <<END
.TH ORRERY 1 "" "$version" "User Commands"
.nh
.ad l
.SH NAME
orrery \- find the communities and the roles in a network
.SH SYNOPSIS
$(printf '%s\n' "$help" | sed -n 's/-/\\-/g; s/^orrery \(.*\)/.B orrery\n\1\n.br/p')
END

cat <<'END'
.SH DESCRIPTION
Orrery reads a graph and runs jobs on it.
A
.B gne
job finds a hierarchy of communities, embeddings that keep it, features for machine learning, and a map.
A
.B roles
job finds the vertices that play the same part in the flow.
The daemon serves an explorer at
.I /
and describes its API at
.IR /v1/openapi.json .
.SH COMMANDS
END

printf '%s\n' "$help" | sed -E '
    1d; /^$/d; /^orrery --version/d
    s/\\/\\e/g; s/-/\\-/g
    s/^(orrery [a-z]+).*/.SS \1/
    s/^  (\\-\\-[^ ]+)( [^ ]+)? +(.*)/.TP\n\\fB\1\\fI\2\\fR\n\3/
    s/^  /.PP\n/
    s/^Each flag/.SH ENVIRONMENT\n&/'

cat <<'END'
.SH EXIT STATUS
0 on success, also after SIGTERM stops a daemon or a worker; 1 on failure; 2 for a wrong command line.
.SH FILES
.TP
.I /etc/default/orrery\fR, \fP/etc/default/orrery\-worker
Variables for the systemd units
.B orrery
and
.BR orrery\-worker .
.TP
.I /var/lib/orrery
The data of the first unit.
.TP
.I /var/cache/orrery\-worker
The cache of the second.
.SH EXAMPLES
.EX
orrery run edges.csv \-\-type roles \-\-directed true \-\-out roles
.PP
orrery serve &
curl \-T edges.csv localhost:7447/v1/graphs/friends
curl \(aqlocalhost:7447/v1/jobs?wait=60\(aq \-d \(aq{"graph": "friends", "type": "gne"}\(aq
curl \-fO localhost:7447/v1/graphs/friends/gne/embedding.csv
.EE
END
