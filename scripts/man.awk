# Writes a command's man page from its --help, and from that of each subcommand which it lists.
#
#     awk -v program=./bench -v name=sudoku-bench -v summary=TEXT -v version=1.0 -f scripts/man.awk

# Escapes a line for roff, and sets the words between backquotes in bold.
function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    while (sub(/`/, "\\fB", text))
        sub(/`/, "\\fR", text)
    return "\\&" text
}

# The help calls the program by the path that started it. This puts its installed name there.
function renamed(text,    at) {
    at = index(text, program)
    return at ? substr(text, 1, at - 1) name renamed(substr(text, at + length(program))) : text
}

# Prints an option or a subcommand with its description, which follows two or more spaces.
function item(text,    gap) {
    gap = index(text "  ", "  ")
    print ".TP\n.B " roff(substr(text, 1, gap - 1))
    prose(substr(text, gap))
}

function prose(text) {
    sub(/^ +/, "", text)
    if (text != "")
        print roff(text)
}

# Prints a heading. A subcommand has a section to itself, so its headings start subsections.
function heading(title, subcommand) {
    print subcommand ? ".SS " title : ".SH " toupper(title)
}

# Converts the help of one subcommand, or of the command itself if `subcommand` is empty. In that
# case it also collects the names of the subcommands.
function describe(subcommand,    help, line, part, word) {
    help = "'" program "' " subcommand " --help"
    # A help that leaves options out says so by naming --help-all.
    if (system(help " | grep -e --help-all >/dev/null") == 0)
        help = help "-all"
    exit_status = ""
    while ((help | getline line) > 0) {
        line = renamed(line)
        if (sub(/^Usage: /, "", line)) {
            part = "usage"
            print subcommand ? ".SH " toupper(name " " subcommand) : ".SH SYNOPSIS"
        } else if (sub(/^Exit status: /, "", line)) {
            part = "status"
        }

        if (part == "status") {
            exit_status = exit_status " " line
        } else if (line == "") {
            print part == "usage" && !subcommand ? ".SH DESCRIPTION" : ".PP"
            part = "body"
        } else if (line ~ /^[A-Z].*:$/ && part == "body") {
            part = line == "Examples:" ? "examples" : "options"
            sub(/:$/, "", line)
            heading(line, subcommand)
        } else if (part == "usage" || part == "examples") {
            sub(/^ +/, "", line)
            print ".EX\n" roff(line) "\n.EE"
        } else if (line ~ /^  [^ ]/) {
            item(substr(line, 3))
            if (!subcommand && line ~ /^  [a-z]+  /) {
                split(line, word)
                subcommands[++count] = word[1]
            }
        } else {
            prose(line)
        }
    }
    close(help)
    if (part != "status") {
        print "man.awk: cannot make sense of " help >"/dev/stderr"
        exit 1
    }
}

BEGIN {
    print ".TH " toupper(name) " 1 \"\" \"sudoku-bench " version "\"\n.nh\n.ad l"
    print ".SH NAME\n" name " \\- " summary
    describe("")
    for (i = 1; i <= count; i++)
        describe(subcommands[i])
    print ".SH EXIT STATUS"
    prose(exit_status)
    print ".SH SEE ALSO\n.BR sudoku (1),\n.BR sudoku\\-bench (1),\n.BR sudoku\\-gen (1)"
}
