/* ./sudoku repair: makes each grid valid, and reports every change and the worker that made it.
 * This is phase 2 of the course assignment. An "entry" is a cell that has to change. */
#include <inttypes.h>
#include <stdio.h>

#include "commands/output/json.h"
#include "commands/sudoku/interrupt.h"
#include "commands/sudoku/report.h"
#include "commands/sudoku/session.h"
#include "support/program.h"
#include "workloads/sudoku/repair.h"

enum { MAX_CELLS = SUDOKU_MAX_SEARCH_SIZE * SUDOKU_MAX_SEARCH_SIZE };

/* Fills `workers` with those that were given the entry's row, column or box, each listed once.
 * Returns how many there are. */
static int workers_of(const struct apply *apply, const struct entry *entry, int workers[3])
{
    int count = 0;
    for (int worker = 0; worker < apply->work.worker_count; worker++) {
        bool given = false;
        for (int kind = SUDOKU_ROW; kind <= SUDOKU_BOX; kind++)
            given |= entry->tasks[kind] != NOBODY &&
                     worker_was_given(&apply->work, worker, entry->tasks[kind]);
        if (given)
            workers[count++] = worker;
    }
    return count;
}

static struct phrase entry_phrase(const struct apply *apply, int entry)
{
    return cell_phrase(apply->shape, apply->entries[entry].cell);
}

static void print_grids(FILE *out, const struct repair *repair)
{
    const struct apply *apply = repair->apply;
    uint8_t wrong[MAX_CELLS] = {0}, repaired[MAX_CELLS] = {0};
    for (int i = 0; i < apply->entry_count; i++) {
        wrong[apply->entries[i].cell] = MARK_WRONG;
        repaired[apply->entries[i].cell] = MARK_REPAIRED;
    }
    const struct frame frames[] = {{.title = "Original", .grid = repair->input, .marks = wrong},
                                   {.title = "Result", .grid = &apply->grid, .marks = repaired}};
    frames_print(out, frames, 2);
}

/* Fills `route` with the entries through which swaps carried the old value of `entry`, in order.
 * Returns how many there are. */
static int follow_old_value(const struct apply *apply, int entry, int *route)
{
    int count = 0, at = entry;
    for (const struct move *move = apply->moves; move < apply->moves + apply->move_count; move++)
        if (move->kind == MOVE_SWAP && (move->entry == at || move->partner == at))
            route[count++] = at = move->entry == at ? move->partner : move->entry;
    return count;
}

/* Says where an entry's old value went. The value can be swapped again after it has left its cell,
 * so its number of moves may differ from the entry's. */
static void print_old_value(FILE *out, const struct apply *apply, int index)
{
    int route[MAX_CELLS], moves = follow_old_value(apply, index, route);
    fprintf(out, "the %" PRId64 " ", apply->entries[index].was);
    if (moves == 0) {
        fputs("was replaced in place", out);
        return;
    }
    fputs("went ", out);
    if (moves > 1) {
        fprintf(out, "in %d moves, by way of ", moves);
        for (int i = 0; i < moves - 1; i++)
            fprintf(out, "%s%s", list_joint(i, moves - 1), entry_phrase(apply, route[i]).text);
        fputs(", ", out);
    }
    fprintf(out, "to %s%s", entry_phrase(apply, route[moves - 1]).text,
            apply_resting_place(apply, index) == NOBODY ? " and was replaced there" : "");
}

static void print_entry(FILE *out, const struct apply *apply, int index)
{
    const struct entry *entry = &apply->entries[index];
    fprintf(out, "  %s was %" PRId64 ", is now %d, in %d move%s; ", entry_phrase(apply, index).text,
            entry->was, entry->target, entry->moves, plural(entry->moves));
    print_old_value(out, apply, index);
    fputs("\n      for it: ", out);
    int workers[3], count = workers_of(apply, entry, workers);
    for (int i = 0; i < count; i++)
        fprintf(out, "%s%s", list_joint(i, count), worker_phrase(&apply->work, workers[i]).text);
    fprintf(out, "%sowner: worker %d", count ? "; " : "no worker started; ", entry->owner);
    if (entry->refusals)
        fprintf(out, "; refused %d other%s", entry->refusals, plural(entry->refusals));
    putc('\n', out);
}

static void print_move(FILE *out, const struct apply *apply, int number)
{
    const struct move *move = &apply->moves[number];
    fprintf(out, "  %d. %s ", number + 1, worker_phrase(&apply->work, move->worker).text);
    if (move->kind == MOVE_SET)
        fprintf(out, "set %s to %d\n", entry_phrase(apply, move->entry).text,
                apply->entries[move->entry].target);
    else
        fprintf(out, "swapped %s with %s, and signalled the worker of %s\n",
                entry_phrase(apply, move->entry).text, entry_phrase(apply, move->partner).text,
                region_phrase(&apply->regions[move->signalled]).text);
}

static void print_text(FILE *out, long number, const char *strategy, const struct repair *repair)
{
    const struct apply *apply = repair->apply;
    fprintf(out, "Grid %ld (%dx%d), repaired by %s\n\n", number, apply->shape.size,
            apply->shape.size, strategy);
    print_grids(out, repair);
    if (apply->entry_count == 0) {
        fputs("\nTotal invalid entries: 0\nThe grid is valid as it is, so no repair threads were "
              "made.\n",
              out);
        return;
    }
    fprintf(out, "[ ] changed; places are (row,column)\n\nTotal invalid entries: %s%d\n",
            repair->plan.minimal ? "" : "at most ", apply->entry_count);
    fprintf(out, "The plan was made on one thread, in %s, and is %s.\n\nInvalid entries:\n",
            duration_phrase((double)repair->plan_ns).text,
            repair->plan.minimal ? "proven minimal"
                                 : "the best found by --timeout: not proven minimal");
    for (int i = 0; i < apply->entry_count; i++)
        print_entry(out, apply, i);
    fputs("\nMoves:\n", out);
    for (int i = 0; i < apply->move_count; i++)
        print_move(out, apply, i);

    struct observed_run run = {.work = &apply->work, .regions = apply->regions};
    putc('\n', out);
    cancellations_print(out, run);
    fprintf(out, "\nWorkers (%d permit%s; at most %d acted at once):\n", apply->permits,
            plural(apply->permits), apply->peak_active);
    workers_print(out, run);
    fprintf(out, "\nSecond check: %s\n", repair->check->valid ? "valid" : "invalid");
}

static json_t *json_of_entry_cell(const struct apply *apply, int entry)
{
    return entry == NOBODY ? json_null() : json_of_cell(apply->shape, apply->entries[entry].cell);
}

static json_t *json_of_entry(const struct apply *apply, int index)
{
    const struct entry *entry = &apply->entries[index];
    json_t *list = json_array();
    int workers[3], count = workers_of(apply, entry, workers);
    for (int i = 0; i < count; i++)
        json_array_append_new(list, json_integer(workers[i]));
    return json_pack("{so sI si so si so si si}", "cell", json_of_entry_cell(apply, index), "was",
                     (json_int_t)entry->was, "now", entry->target, "moved_to",
                     json_of_entry_cell(apply, apply_resting_place(apply, index)), "moves",
                     entry->moves, "workers", list, "owner", entry->owner, "refusals",
                     entry->refusals);
}

static json_t *json_of_move(const struct apply *apply, const struct move *move)
{
    json_t *cell = json_of_entry_cell(apply, move->entry);
    if (move->kind == MOVE_SET)
        return json_pack("{ss so si si}", "kind", "set", "cell", cell, "value",
                         apply->entries[move->entry].target, "worker", move->worker);
    return json_pack("{ss so so si ss}", "kind", "swap", "cell", cell, "with",
                     json_of_entry_cell(apply, move->partner), "worker", move->worker, "signalled",
                     region_phrase(&apply->regions[move->signalled]).text);
}

static void print_json(FILE *out, long number, const char *strategy, const struct repair *repair)
{
    const struct apply *apply = repair->apply;
    struct observed_run run = {.work = &apply->work, .regions = apply->regions};
    json_t *entries = json_array(), *moves = json_array();
    for (int i = 0; i < apply->entry_count; i++)
        json_array_append_new(entries, json_of_entry(apply, i));
    for (int i = 0; i < apply->move_count; i++)
        json_array_append_new(moves, json_of_move(apply, &apply->moves[i]));
    json_print_line(out, json_of_record(number, repair->input),
                    json_pack("{ss so sb si so so si si so so sI sI}", "strategy", strategy,
                              "result", json_of_grid(&apply->grid), "minimal", repair->plan.minimal,
                              "invalid_entries", apply->entry_count, "entries", entries, "moves",
                              moves, "permits", apply->permits, "peak_active", apply->peak_active,
                              "workers", json_of_workers(run), "cancellations",
                              json_of_cancellations(run), "plan_ns", (json_int_t)repair->plan_ns,
                              "apply_ns", (json_int_t)repair->apply_ns));
}

static void print_report(const struct session *session, const struct repair *repair)
{
    enum format format = (enum format)session->format;
    output_begin();
    if (format == FORMAT_JSON) {
        print_json(stdout, session->number, session->label, repair);
    } else if (format == FORMAT_TEXT) {
        format_separate(format, session->number);
        print_text(stdout, session->number, session->label, repair);
    } else {
        format_print_grid(format, session->number, &repair->apply->grid);
        if (!repair->plan.minimal)
            tell("grid %ld: its %d changes are the best found by --timeout, not proven minimal",
                 session->number, repair->plan.changes);
    }
    output_flush();
}

static int repair_each(struct session *session, const struct repair_options *options)
{
    struct repair *repair = NULL;
    int status = EXIT_GOOD;
    while (!status && session_next(session) &&
           !(status = session_require_searchable(session, "repair"))) {
        struct sudoku_shape shape = session->grid.shape;
        if (!repair || !session_has_team_for(session, shape)) {
            repair_free(repair);
            if (session_open_team(session, shape, 3 * shape.size) != 0)
                return EXIT_UNFINISHED;
            if (!(repair = repair_new(&session->team, shape, options)))
                out_of_memory();
        }
        int error = repair_run(repair, &session->grid);
        if (error)
            status = session_fail(session, error);
        else
            print_report(session, repair);
    }
    repair_free(repair);
    return status;
}

int repair_command(int argc, char **argv)
{
    struct session session = {0};
    struct repair_options options = {.permits = DEFAULT_PERMITS, .timeout = DEFAULT_REPAIR_SECONDS};
    int cancel = CANCEL_BOXES;
    struct command_line line = {
        .usage = "% repair [FILE...] [options]",
        .about =
            "Makes each grid valid by the fewest changes, which cooperating threads carry out. "
            "The\ndefault strategy is spec for text and json, and pool for grid and line.",
        .examples = "  % repair puzzles/repair.txt --permits 1\n"
                    "  % repair puzzles/invalid.txt --format=grid | % check\n",
    };
    const struct option table[] = {
        {.help = "Options:"},
        {"cancel", NULL, "none leaves idle workers uncancelled (default boxes)", .integer = &cancel,
         .choices = cancel_policy_names},
        {"permits", "P", "number of workers that may act at once (default 2)",
         .integer = &options.permits, .least = 1, .most = MAX_THREADS},
        {"timeout", "SECONDS", "use the best plan found in this time (default 10; 0 for no limit)",
         .real = &options.timeout, .most = MAX_SECONDS},
        {0},
    };
    options_add(&line, table);
    int status = session_parse(&session, &line, true, argc, argv);
    if (status != OPTIONS_PARSED)
        return status;
    status = session_load_strategy(&session, "spec", "pool");
    options.check.cancel = (enum cancel_policy)cancel;
    return status ? status : session_end(&session, repair_each(&session, &options));
}
