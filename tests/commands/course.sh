#!/usr/bin/env bash
# Tests examples/course.c and examples/course-repair.c against the answers of ./sudoku.
# shellcheck disable=SC2016 # the variables in single quotes are jq's or awk's
. tests/shell.sh

PATH=$BUILD/tests/examples:$PATH

# grids OPTION...: prints the grids that gen makes with those options, as 81 numbers on each line.
grids() {
    gen "$@" --format=json 2>/dev/null | jq -r '.grid | flatten | join(" ")'
}

# Prints grids with every kind of fault, among them one in which every unit is invalid.
faulty_grids() {
    grids --invalid 3 --seed 1 --count 12
    grids --invalid 1 --errors=blank --seed 2
    grids --invalid 40 --seed 3 --count 2
    for kind in rows columns boxes sums range; do grids --trap=$kind --seed 4; done
    seq 81 | sed 's/.*/5/' | xargs
}

# Writes the 81 numbers on its input as nine lines of nine.
nine_lines() {
    xargs -n 9
}

# Requires that each thread in `out` has one ID wherever it is named, and that no two share one.
ids_are_consistent() {
    grep -oE 'thread [0-9]+ \(ID [0-9]+\)' out | sort -u | awk '
        numbers[$2]++ || ids[$4]++ { print "the IDs are mixed up at " $0; exit 1 }'
}

test_a_valid_grid_gets_eleven_results() {
    gen --seed 1 >grid 2>/dev/null
    exits 0 course grid
    ids_are_consistent
    sed -E 's/ \(ID [0-9]+\),/,/' out | diff - <(
        echo 'thread 0, rows from (1,1): returned 1'
        echo 'thread 1, columns from (1,1): returned 1'
        thread=2
        for corner in {1,4,7},{1,4,7}; do
            echo "thread $((thread++)), box from ($corner): returned 1"
        done
        echo 'Result array: 1 1 1 1 1 1 1 1 1 1 1'
        echo 'Total: 0 (invalid digits: 0, misplaced: 0)'
        echo 'The grid is valid.'
    )
}

# From the JSON of `sudoku check`, this works out the report on an invalid grid, without the IDs.
# Either of threads 0 and 1 may take over a box in which both find a bad cell, and that is "0 or 1".
EXPECTED_REPORT='
    def box_of: ((.[0] - 1) / 3 | floor) * 3 + ((.[1] - 1) / 3 | floor) + 1;
    .grid as $grid | .findings as $findings |
    def value: $grid[.[0] - 1][.[1] - 1];
    def is_digit: value | . >= 1 and . <= 9;
    def fault: if is_digit then "misplaced" else "invalid digit" end;
    def takers($box): [$findings[] | select(.unit != "box" and any(.cells[]; box_of == $box)) |
        {row: "0", column: "1"}[.unit]] | unique | join(" or ");
    def slot($unit; $box): if $box and takers($box) != "" then "-"
        elif any($findings[]; .unit == $unit and .index == ($box // .index)) then "0" else "1" end;
    [slot("row"; null), slot("column"; null), slot("box"; range(1; 10))] as $slots |
    (range(11) as $i | "thread \($i): " + if $slots[$i] == "-"
        then "cancelled by thread \(takers($i - 1))" else "returned \($slots[$i])" end),
    ($findings | group_by([.unit, .index])[] | .[0] as {$unit, $index} |
        "\({row: "Row", column: "Column", box: "Box"}[$unit]) \($index) is invalid because of " +
        ([.[].cells[]] | unique | map("the \(fault) \(value) at (\(.[0]),\(.[1]))")
            | join(", ")) + "; found by thread " + ({row: "0", column: "1"}[$unit] //
            (takers($index) | select(. != "")) // "\($index + 1)")),
    "Result array: \($slots | join(" "))",
    ([$grid[][] | select(. < 1 or . > 9)] | length) as $digits |
    (if (.invalid_entries // 9) <= 8 then .invalid_entries else null end) as $entries |
    if $entries then empty
    else "More than 8 entries must change, so the total counts the cells in conflict." end,
    (($entries // .conflicting_cells) as $total |
        "Total: \($total) (invalid digits: \($digits), misplaced: \($total - $digits))"),
    "The grid is invalid."'

test_the_report_is_complete_whoever_is_cancelled() {
    faulty_grids >all
    same "$(wc -l <all)" 21
    while read -r numbers; do
        nine_lines <<<"$numbers" >grid
        exits 1 sudoku check --format=json --strategy=seq grid
        jq -r "$EXPECTED_REPORT" out >expected
        exits 1 course <grid
        ids_are_consistent
        lacks out 'thread [0-9]+($|[^ 0-9]| [^(])'
        # Where the expected report leaves a choice, it takes the one that the cancellation names.
        sed -E 's/ \(ID [0-9]+\)//g; s/, [a-z]+ from \(.,.\)//' out >actual
        awk 'NR == FNR { if ($3 == "cancelled") taker[$2 - 1] = $NF; next }
            / 0 or 1$/ { by = taker[$1 == "Box" ? $2 : $2 - 1]; if (by < 2) sub(/0 or 1$/, by) }
            { print }' actual expected | sort | diff - <(sort actual)
        diff <(tail -n 2 expected) <(tail -n 2 actual)
    done <all
}

test_the_total_counts_the_entries_that_must_change() {
    gen --invalid 3 --seed 1 2>/dev/null | exits 1 course
    has out '^Total: 3 \(invalid digits: 1, misplaced: 2\)$'
}

# Replays the moves in `out` on the file `grid`, and prints the grid that they lead to. It fails if
# the report breaks a rule of the repair, given the wrong cells that `out` lists as its entries.
replay() {
    sed -E 's/ \(ID [0-9]+\)//g; s/[(),:;]/ /g' out | awk '
        function require(holds, rule) { if (!holds) { print rule ": " $0 >"/dev/stderr"; bad = 1 } }
        function on_line(thread, row, column) {
            return line[thread] == "row " row || line[thread] == "column " column
        }
        function put(row, column, old, new) {
            require(grid[row, column] == old, "the cell holds another value")
            grid[row, column] = new; moves[entry[row, column]]++; last_mover[row, column] = $2
        }
        NR == FNR {
            for (c = 1; c <= 9; c++) { original[NR, c] = grid[NR, c] = $c; entry[NR, c] = NR SUBSEP c }
            next
        }
        / is given / { require($2 == threads++, "a number is skipped"); line[$2] = $5 " " $6 }
        / (sets|swaps) / { require(on_line($2, $6, $7), "a thread repairs only its own line") }
        / sets / { put($6, $7, $4, $9) }
        / swaps / {
            put($6, $7, $4, $9); put($11, $12, $9, $4)
            moved = entry[$6, $7]; entry[$6, $7] = entry[$11, $12]; entry[$11, $12] = moved
            for (t = 0; t < threads; t++) {
                signalled[$2, t] += sent = index($0 " ", "signals thread " t " ") > 0
                require(sent == (t != $2 && on_line(t, $11, $12)), "a swap signals the other cell")
            }
        }
        / has a signal / { require(signalled[$NF, $2], "no such signal was sent") }
        / is refused / { require(last_mover[$5, $6] == $9 && $9 != $2, "that is not the owner") }
        / was cancelled by / { require(($2 in line) && ($NF in line) && $2 != $NF, "bad threads") }
        /^Total invalid entries / { total = $4 }
        /^Entry / {
            require(original[$5, $6] == $2 && grid[$5, $6] != $2 && grid[$9, $10] == $14, "wrong values")
            require(entry[$9, $10] == $5 SUBSEP $6, "wrong new place")
            require(moves[$5, $6] == $12 && last_mover[$5, $6] == $NF, "wrong moves or owner")
            require(line[$19] == "row " $5 && line[$20] == "column " $6, "wrong threads")
            delete moves[$5, $6]; needed["row " $5]; needed["column " $6]; entries++
        }
        /^  thread / { require($2 == listed++, "a thread is not listed") }
        END {
            require(total == entries && listed == threads, "wrong totals")
            for (cell in moves) require(0, "a cell was moved, but is no entry")
            for (t in line) {
                require(line[t] in needed, "a needless thread")
                delete needed[line[t]]
            }
            for (unit in needed) require(0, "no thread for " unit)
            for (r = 1; r <= 9; r++) for (c = 1; c <= 9; c++)
                printf "%d%s", grid[r, c], c < 9 ? " " : "\n"
            exit bad
        }' grid -
}

# repairs_all MOST: requires that each grid on its input is repaired by the rules, with at most that
# many entries changed. It adds the reports to the file `reports`, and the results to `results`.
repairs_all() {
    while read -r numbers; do
        nine_lines <<<"$numbers" >grid
        exits 0 course-repair grid
        sed -n 2,10p out | cmp - grid
        ids_are_consistent
        replay >replayed
        tail -n 11 out |
            diff - <(printf 'Second check: the grid is valid.\nResult:\n' && cat replayed)
        (($(grep -c '^Entry ' out) <= $1))
        # The last move always leaves the other thread of its cell with nothing to do.
        has out '^thread [0-9]+ \(ID [0-9]+\) was cancelled by thread [0-9]+ \(ID [0-9]+\)$'
        cat out >>reports
        cat replayed >>results
    done
}

test_grids_with_three_errors_are_repaired() {
    for seed in {1..36}; do gen --invalid 3 --seed "$seed" 2>/dev/null | xargs; done | repairs_all 3
    has reports ' swaps '
    has reports ' sets '
    exits 0 sudoku check --format=line results
    same "$(grep -c '^valid$' out)" 36
}

test_grids_at_the_limit_and_traps_are_repaired() {
    grids --invalid 8 --seed 1 --count 4 | repairs_all 8
    grids --invalid 8 --errors=swap --seed 2 --count 4 | repairs_all 8
    for kind in rows columns; do grids --trap=$kind --seed 3; done | repairs_all 2
    exits 0 sudoku check --format=line results
    same "$(grep -c '^valid$' out)" 10
}

test_a_valid_grid_is_left_alone() {
    gen --seed 1 2>/dev/null | nine_lines >grid
    exits 0 course-repair <grid
    diff out <(echo 'Original grid:' && cat grid &&
        printf '%s\n' 'First check: the grid is valid.' 'Total invalid entries: 0' 'Threads made: 0' \
            'Second check: the grid is valid.' Result: && cat grid)
}

test_a_grid_beyond_the_repair_gets_no_result() {
    for count in 9 81; do
        grids --invalid $count --errors=range --seed 1 | nine_lines >grid
        exits 1 course-repair grid
        diff out <(echo 'Original grid:' && cat grid &&
            echo 'First check: the grid is invalid.' &&
            echo 'The grid is beyond this repair: more than 8 cells must change.')
    done
}

test_bad_input_is_refused() {
    seq 80 >short
    seq 81 | sed 's/^40$/x/' >letter
    for program in course course-repair; do
        refuses "^$program: missing: cannot open it$" "$program" missing
        refuses "^$program: short: expected 81 numbers$" "$program" short
        refuses "^$program: letter: expected 81 numbers$" "$program" letter
        refuses "^$program: standard input: expected 81 numbers$" "$program" </dev/null
    done
}

run_tests
