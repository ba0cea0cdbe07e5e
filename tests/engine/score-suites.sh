#!/usr/bin/env bash
# Scores the `gjbeam` on the PATH in measured rooms, and fails if a figure has fallen.
# Usage: score-suites.sh FOLDER [SUITE]..., where FOLDER holds the scorer and its data. See
# docs/rooms.md.
set -euo pipefail
folder=${1:?the folder with the scorer}
shift
(($#)) || set -- rooms everyday hazards echo

# Each figure's least and greatest value. The tracker's decisions turn on rounding, which differs
# between instruction sets, so they leave a little room below the figures in docs/rooms.md.
BOUNDS='
rooms     rooms_gain     13.4  99
rooms     rooms_estoi    22    99
rooms     anechoic_gain  28    99
rooms     worst_estoi    -1    99
rooms     worst_talker   -2    2
rooms     lag_ms         0     5
everyday  around_gain    7.4   99
everyday  around_estoi   11    99
everyday  moving_gain    9.6   99
everyday  moving_estoi   15    99
everyday  worst_estoi    -2.5  99
everyday  worst_dip      -9    99
hazards   lowest_talker  -2    99
hazards   worst_dip      -5    99
hazards   worst_estoi    -3    99
hazards   gust_gain      12    99
echo      echo_erle      55    99
echo      echo_gain      33    99
echo      echo_estoi     46    99
echo      worst_talker   -2.5  2.5
'

failed=0
for suite; do
    options=--keep-delay
    [[ $suite != echo ]] || options+=' --channels 1,2 --speakers 3,4'
    table=$("$folder/score" "gjbeam process $options {in} {out}" --suite "$suite")
    echo "$table"
    tail -n 1 <<<"$table" | tr -d '{}":' | tr , '\n' | awk -v suite="$suite" -v bounds="$BOUNDS" '
        { figure[$1] = $2 }
        END {
            count = split(bounds, word)
            for (i = 1; i < count; i += 4) {
                name = word[i + 1]
                if (word[i] == suite &&
                    (!(name in figure) || figure[name] < word[i + 2] || figure[name] > word[i + 3])) {
                    printf "%s is %s, outside %s to %s\n", name, figure[name], word[i + 2], word[i + 3]
                    failed = 1
                }
            }
            exit failed
        }' || failed=1
done
exit "$failed"
