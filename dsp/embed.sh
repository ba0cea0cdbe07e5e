#!/bin/sh
# Usage: embed.sh WEIGHTS HEADER NAME
# Prints the C array NAME, and NAME_size, which the header declares.
set -eu

bytes=$(od -An -v -tx1 "$1")
echo "#include \"$2\""
# As a string, which compiles many times faster than a list.
echo '#pragma GCC diagnostic ignored "-Woverlength-strings"'
echo "const unsigned char $3[] ="
printf '%s\n' "$bytes" | sed 's/ /\\x/g; s/.*/"&"/'
echo ";"
echo "const size_t $3_size = sizeof $3 - 1;"
