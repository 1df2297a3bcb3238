#!/usr/bin/env bash
# What the commands have in common: help, wrong usage, unreadable input, and convert.
. tests/shell.sh

# shellcheck disable=SC2086 # a command of two words
test_every_command_has_help_with_examples_and_a_version() {
    for command in gen sudoku "sudoku "{check,repair,solve,convert} \
        bench "bench "{list,suite,verify,explain,breakeven,plot,compare,program}; do
        exits 0 $command --help
        has out '^Usage'
        has out '^Examples'
        exits 0 $command --version
        has out '[0-9]+\.[0-9]+\.[0-9]+'
    done
}

# Prints the names of the options that the help in `out` lists.
listed_options() {
    grep -oE '^  --[a-z]+' out | sort -u | xargs
}

test_the_help_of_bench_is_short_and_names_the_way_to_the_rest() {
    exits 0 bench --help
    (($(wc -l <out) <= 45))
    has out '^  advise '
    has out '^  --threads '
    has out '^  --help-all '
    lacks out '^  --(size|sync|param|timeout)|^Inputs'
    exits 0 bench --help-all
    lacks out '.{101}'
}

test_naming_a_workload_adds_its_options_to_the_help() {
    exits 0 bench --workload=tally --help
    has out '^  --sync'
    has out '^  --timeout'
    lacks out '^  --(size|input|param)'
    exits 0 bench --help --workload ./mine.so
    has out '^  --items'
    has out '^  --param'
    lacks out '^  --(size|input|sync)'
    refuses 'check.*tally' bench --workload=taly --help

    exits 0 bench --workload=check,repair,solve,empty,tally,./mine.so --help
    local of_all_workloads
    of_all_workloads=$(listed_options)
    exits 0 bench --help-all
    same "$(listed_options)" "$of_all_workloads"
}

test_the_man_page_has_the_options_that_the_short_help_leaves_out() {
    awk -v program="$(command -v bench)" -v name=bench -f "$ROOT/scripts/man.awk" |
        sed '/^\.SH BENCH LIST/,$d; s/\\[&]//; s/\\-/-/g' >page
    exits 0 bench --help-all
    for option in $(listed_options); do has page "^\.B $option\b"; done
}

test_a_long_message_is_wrapped_on_a_terminal_and_nowhere_else() {
    script -qec true /dev/null >/dev/null || skip "script(1) cannot make a terminal"
    refuses '.{101}' bench --nope
    mv err line
    exits 2 script -qec 'bench --nope' /dev/null
    lacks out '.{101}'
    same "$(tr -s ' \r\n' ' ' <out)" "$(<line) "
}

test_a_mistyped_name_gets_the_right_ones() {
    refuses 'check.*repair.*solve.*convert' sudoku chek
    refuses 'check.*repair.*solve.*convert' sudoku
    refuses 'seq.*spec.*unit.*pool' sudoku check --strategy=sepc
    refuses 'none.*boxes.*all' sudoku check --cancel=some
    refuses 'auto.*brute.*dlx' sudoku solve --solver=best
    refuses 'list.*suite.*verify' bench lsit
    refuses 'quick.*full' bench suite slow
}

test_a_wrong_value_is_refused_with_its_option() {
    for wrong in --threads{=0,=2x,=,=99999999999,} --permits=0 --timeout={-1,nan} \
        --size=7 --box=3; do
        local option=${wrong%%=*}
        refuses "${option#--}" sudoku repair "$wrong"
    done
}

test_unreadable_input_is_refused_with_file_and_line() {
    cp "$ROOT"/tests/forms/{short-row,empty}.txt .
    for command in check "check --format=line" repair solve convert; do
        # shellcheck disable=SC2086 # a command with its option
        {
            refuses 'short-row.txt:[0-9]+: ' sudoku $command short-row.txt
            refuses 'empty.txt' sudoku $command empty.txt
            refuses 'missing.txt: No such file' sudoku $command missing.txt
            refuses 'Is a directory' sudoku $command .
        }
    done
}

test_the_grids_before_a_bad_one_are_still_reported() {
    { gen --count 2 --format=line --seed 7 && echo 12345678; } >grids
    exits 2 sudoku check --format=line grids
    same "$(xargs <out)" "valid valid"
    has err 'grids:3: '
}

test_control_codes_in_names_and_input_are_escaped() {
    local name=$'a\e[2J\nb\xff'
    refuses 'a\\x1b\[2J\\x0ab\\xff' sudoku check "$name"
    refuses 'a\\x1b' sudoku check --strategy="$name"
    refuses 'a\\x1b' gen "--$name"
    gen --seed 1 2>/dev/null | sed $'5s/4/\e/' >grid
    run sudoku check grid
    lacks out $'\e'
    lacks err $'\e'

    gen --seed 7 >"$name" 2>/dev/null
    exits 0 bench --input "$name" --strategy=seq --n 1 --out "$name.csv"
    for file in out err "$name".{csv,summary.csv,json}; do lacks "$file" $'\e|\xff'; done
    holds '.benchmarks | length == 1' "$name.json"
}

test_a_trace_replaces_no_input_and_bad_input_leaves_none() {
    gen --seed 7 2>/dev/null | tee copy >grid
    refuses overwrite sudoku check grid --trace ./grid
    cmp grid copy
    refuses missing sudoku check missing --trace trace.json
    same "$(echo *)" "copy err grid out"
    refuses 'overwrite copy' sudoku check grid --trace copy
    cmp grid copy
    exits 0 sudoku check grid --trace trace.json
    exits 0 sudoku check grid --trace trace.json
}

test_every_format_converts_back_to_the_same_grids() {
    for size in 4 9 12 25; do gen --size "$size" --invalid 6 --count 2 --seed 1; done |
        sudoku convert >expected
    for format in text grid line json; do
        sudoku convert expected --format="$format" | sudoku convert | cmp - expected
    done
}

run_tests
