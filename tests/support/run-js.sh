#!/bin/sh
# Runs one JavaScript test for `make check`, or skips it where its tools are missing.
if ! (cd "$(dirname "$1")" && node -e 'require.resolve("ws")') 2>/dev/null; then
    echo "skipped: this test needs Node.js, and 'npm ci' in the source folder"
    exit 77
fi
exec node "$@"
