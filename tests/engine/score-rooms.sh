#!/usr/bin/env bash
# Scores the `gjbeam` on the PATH in measured rooms, and fails if a figure has fallen.
# Usage: score-rooms.sh FOLDER, where FOLDER holds the scorer and its data. See docs/rooms.md.
set -euo pipefail

# Each figure's least and greatest value: at most 0.2 worse than in docs/rooms.md.
BOUNDS='
rooms_gain     13.2  99
rooms_estoi    17.0  99
anechoic_gain  34.9  99
worst_estoi    -0.3  99
worst_talker   -0.9  0.9
worst_pause    -99   0.1
lag_ms         0     5'

table=$("${1:?the folder with the scorer}/score" 'gjbeam process --keep-delay {in} {out}')
echo "$table"
tail -n 1 <<<"$table" | tr -d '{}":' | tr , '\n' | awk -v bounds="$BOUNDS" '
    { figure[$1] = $2 }
    END {
        count = split(bounds, word)
        for (i = 1; i < count; i += 3) {
            name = word[i]
            if (!(name in figure) || figure[name] < word[i + 1] || figure[name] > word[i + 2]) {
                printf "%s is %s, outside %s to %s\n", name, figure[name], word[i + 1], word[i + 2]
                failed = 1
            }
        }
        exit failed
    }'
