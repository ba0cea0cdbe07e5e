# Turns the text of --help into roff: a section of its own if `command` names one, or else the
# first sections of the page.

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    sub(/^\./, "\\\\\\&.", text)
    return text
}

function set_verbatim(on) {
    if (on != verbatim)
        print on ? ".RS 4\n.nf" : ".fi\n.RE"
    verbatim = on
}

/^Usage: / {
    print command ? ".SH \"GJBEAM " toupper(command) "\"" : ".SH SYNOPSIS"
    part = "usage"
    sub(/^Usage:/, "")
}

/^$/ {
    set_verbatim(0)
    print part == "usage" && !command ? ".SH DESCRIPTION" : ".PP"
    part = "text"
    next
}

/^[A-Z][a-z]+( [a-z]+)?:$/ {
    set_verbatim(0)
    sub(/:$/, "")
    print command ? ".SS \"" $0 "\"" : ".SH \"" toupper($0) "\""
    part = /^(Options|Commands|Actions)$/ ? "list" : "text"
    next
}

part == "usage" {
    sub(/^ +/, "")
    print ".B " escaped($0) "\n.br"
    next
}

# An entry: its term, and after two spaces or on the next line, what it means.
part == "list" && /^  [^ ]/ {
    sub(/^  /, "")
    gap = index($0 "  ", "  ")
    print ".TP\n.B " escaped(substr($0, 1, gap - 1))
    $0 = substr($0, gap)
}

part == "list" {
    sub(/^ +/, "")
    if ($0 != "")
        print escaped($0)
    next
}

{
    set_verbatim(sub(/^  /, ""))
    print escaped($0)
}

END {
    set_verbatim(0)
}
