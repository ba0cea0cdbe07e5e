#!/bin/sh
# Usage: embed.sh SOURCE_DIR web/FILE...
# Prints the C table that assets.h declares.
set -eu

content_type() {
    case $1 in
    *.html) echo 'text/html; charset=utf-8' ;;
    *.css) echo 'text/css; charset=utf-8' ;;
    *.js) echo 'text/javascript; charset=utf-8' ;;
    *.svg) echo 'image/svg+xml' ;;
    *) echo "embed.sh: no content type for $1" >&2 && exit 1 ;;
    esac
}

# Files lose their comment lines, type notes and indentation, and keep their line numbers.
contents() {
    case $1 in
    *.js) sed -E 's/^ +//; \,^/\*\*$,,\,^\*/$,s/.*//; s,^//.*,,; s,/\*\*[^*]*\*/ ?,,g' "$1" ;;
    *.css) sed -E 's/^ +//; s,^/\*.*\*/$,,' "$1" ;;
    *) sed -E 's/^ +//' "$1" ;;
    esac
}

cd "$1"
shift

echo '#include "web/assets.h"'
n=0
for file; do
    bytes=$(contents "$file" | od -An -v -tx1)
    echo "static const unsigned char file_$((n += 1))[] = {"
    echo "$bytes" | sed 's/[0-9a-f][0-9a-f]/0x&,/g'
    echo '};'
done

echo 'const struct web_asset web_assets[] = {'
n=0
for file; do
    type=$(content_type "$file")
    echo "{\"${file#web}\", \"$type\", file_$((n += 1)), sizeof file_$n},"
done
echo '};'
echo "const size_t n_web_assets = $#;"
