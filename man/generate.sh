#!/bin/sh
# generate.sh PROGRAM TEMPLATE: prints a manual page. In the template, a line @HELP@ stands for the
# program's --help, and a line @COMMANDS@ for that of each of its commands.
set -eu
program=$1

help_as_roff() {
    help=$("$program" "$@" --help)
    printf '%s\n' "$help" | awk -v command="$*" -f "$(dirname "$0")/help-to-roff.awk"
}

while IFS= read -r line; do
    case $line in
    @HELP@) help_as_roff ;;
    @COMMANDS@)
        for name in $("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
            help_as_roff "$name"
        done
        ;;
    *) printf '%s\n' "$line" ;;
    esac
done <"$2"
