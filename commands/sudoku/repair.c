/* ./sudoku repair: makes each grid valid, and reports every change and the worker that made it.
 * This is phase 2 of the course assignment. An "entry" is a cell that has to change. */
#include <glib.h>
#include <inttypes.h>

#include "commands/sudoku/interrupt.h"
#include "commands/sudoku/report.h"
#include "commands/sudoku/session.h"
#include "support/program.h"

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

static void print_grids(const struct repair *repair)
{
    const struct apply *apply = repair->apply;
    uint8_t wrong[MAX_CELLS] = {0}, repaired[MAX_CELLS] = {0};
    for (int i = 0; i < apply->entry_count; i++) {
        wrong[apply->entries[i].cell] = MARK_WRONG;
        repaired[apply->entries[i].cell] = MARK_REPAIRED;
    }
    const struct frame frames[] = {{.title = "Original", .grid = repair->input, .marks = wrong},
                                   {.title = "Result", .grid = &apply->grid, .marks = repaired}};
    frames_print(frames, 2);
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
static void print_old_value(const struct apply *apply, int index)
{
    int route[MAX_CELLS], moves = follow_old_value(apply, index, route);
    print("the %" PRId64 " ", apply->entries[index].was);
    if (moves == 0) {
        print("was replaced in place");
        return;
    }
    print("went ");
    if (moves > 1) {
        print("in %d moves, by way of ", moves);
        for (int i = 0; i < moves - 1; i++)
            print("%s%s", list_joint(i, moves - 1), entry_phrase(apply, route[i]).text);
        print(", ");
    }
    print("to %s%s", entry_phrase(apply, route[moves - 1]).text,
          apply_resting_place(apply, index) == NOBODY ? " and was replaced there" : "");
}

static void print_entry(const struct apply *apply, int index)
{
    const struct entry *entry = &apply->entries[index];
    print("  %s was %" PRId64 ", is now %d, in %d move%s; ", entry_phrase(apply, index).text,
          entry->was, entry->target, entry->moves, plural(entry->moves));
    print_old_value(apply, index);
    print("\n      for it: ");
    int workers[3], count = workers_of(apply, entry, workers);
    for (int i = 0; i < count; i++)
        print("%s%s", list_joint(i, count), worker_phrase(&apply->work, workers[i]).text);
    print("%sowner: worker %d", count ? "; " : "no worker started; ", entry->owner);
    if (entry->refusals)
        print("; refused %d other%s", entry->refusals, plural(entry->refusals));
    putchar('\n');
}

static void print_move(const struct apply *apply, int number)
{
    const struct move *move = &apply->moves[number];
    print("  %d. %s ", number + 1, worker_phrase(&apply->work, move->worker).text);
    if (move->kind == MOVE_SET)
        print("set %s to %d\n", entry_phrase(apply, move->entry).text,
              apply->entries[move->entry].target);
    else
        print("swapped %s with %s, and signalled the worker of %s\n",
              entry_phrase(apply, move->entry).text, entry_phrase(apply, move->partner).text,
              region_phrase(&apply->regions[move->signalled]).text);
}

static void print_text(long number, const char *strategy, const struct repair *repair)
{
    const struct apply *apply = repair->apply;
    print("Grid %ld (%dx%d), repaired by %s\n\n", number, apply->shape.size, apply->shape.size,
          strategy);
    print_grids(repair);
    if (apply->entry_count == 0) {
        fputs("\nTotal invalid entries: 0\nThe grid is valid as it is, so no repair threads were "
              "made.\n",
              stdout);
        return;
    }
    print("[ ] changed; places are (row,column)\n\nTotal invalid entries: %s%d\n",
          repair->plan.minimal ? "" : "at most ", apply->entry_count);
    print("The plan was made on one thread, in %s, and is %s.\n\nInvalid entries:\n",
          duration_phrase((double)repair->plan_ns).text,
          repair->plan.minimal ? "proven minimal"
                               : "the best found by --timeout: not proven minimal");
    for (int i = 0; i < apply->entry_count; i++)
        print_entry(apply, i);
    print("\nMoves:\n");
    for (int i = 0; i < apply->move_count; i++)
        print_move(apply, i);

    putchar('\n');
    cancellations_print(&apply->work, apply->regions);
    print("\nWorkers (%d permit%s; at most %d acted at once):\n", apply->permits,
          plural(apply->permits), apply->peak_active);
    workers_print(&apply->work, apply->regions);
    print("\nSecond check: %s\n", repair->check->valid ? "valid" : "invalid");
}

static struct phrase json_entry_phrase(const struct apply *apply, int entry)
{
    return entry == NOBODY ? print_phrase("null")
                           : json_cell_phrase(apply->shape, apply->entries[entry].cell);
}

static void print_json_entry(const struct apply *apply, int index)
{
    const struct entry *entry = &apply->entries[index];
    print("%s{\"cell\":%s,\"was\":%" PRId64 ",\"now\":%d", json_joint(index),
          json_entry_phrase(apply, index).text, entry->was, entry->target);
    print(",\"moved_to\":%s,\"moves\":%d,\"workers\":[",
          json_entry_phrase(apply, apply_resting_place(apply, index)).text, entry->moves);
    int workers[3], count = workers_of(apply, entry, workers);
    for (int i = 0; i < count; i++)
        print("%s%d", json_joint(i), workers[i]);
    print("],\"owner\":%d,\"refusals\":%d}", entry->owner, entry->refusals);
}

static void print_json_move(const struct apply *apply, int index)
{
    const struct move *move = &apply->moves[index];
    print("%s{\"kind\":\"%s\",\"cell\":%s", json_joint(index),
          move->kind == MOVE_SET ? "set" : "swap", json_entry_phrase(apply, move->entry).text);
    if (move->kind == MOVE_SET)
        print(",\"value\":%d,\"worker\":%d}", apply->entries[move->entry].target, move->worker);
    else
        print(",\"with\":%s,\"worker\":%d,\"signalled\":\"%s\"}",
              json_entry_phrase(apply, move->partner).text, move->worker,
              region_phrase(&apply->regions[move->signalled]).text);
}

static void print_json(long number, const char *strategy, const struct repair *repair)
{
    const struct apply *apply = repair->apply;
    json_line_begin(number, repair->input);
    json_line_add_text("strategy", strategy);
    json_line_add_grid("result", &apply->grid);
    print(",\"minimal\":%s,\"invalid_entries\":%d,\"entries\":[", json_truth(repair->plan.minimal),
          apply->entry_count);
    for (int i = 0; i < apply->entry_count; i++)
        print_json_entry(apply, i);
    print("],\"moves\":[");
    for (int i = 0; i < apply->move_count; i++)
        print_json_move(apply, i);
    print("],\"permits\":%d,\"peak_active\":%d", apply->permits, apply->peak_active);
    json_line_add_workers(&apply->work, apply->regions);
    json_line_add_cancellations(&apply->work, apply->regions);
    print(",\"plan_ns\":%" PRId64 ",\"apply_ns\":%" PRId64 "}\n", repair->plan_ns,
          repair->apply_ns);
}

static void print_result(int format, long number, const struct sudoku_grid *result,
                         struct sudoku_plan plan)
{
    format_print_grid(format, number, result);
    if (!plan.minimal)
        tell("grid %ld: its %d changes are the best found by --timeout, not proven minimal", number,
             plan.changes);
}

static void print_repaired(const struct session *session, long number, const struct repair *repair)
{
    output_begin();
    if (session->format == FORMAT_JSON) {
        print_json(number, session->label, repair);
    } else if (session->format == FORMAT_TEXT) {
        format_separate(FORMAT_TEXT, number);
        print_text(number, session->label, repair);
    } else {
        print_result(session->format, number, &repair->apply->grid, repair->plan);
    }
    output_flush();
}

/* Repairs one grid after another, and has the workers share the moves of each. */
static int repair_by_moves(struct session *session)
{
    if (!session->repair &&
        !(session->repair = repair_new(&session->team, session->team_shape, session->context)))
        out_of_memory();
    for (int i = 0; i < session->chunk.count; i++) {
        struct sudoku_grid grid = chunk_grid(&session->chunk, i);
        int error = repair_run(session->repair, &grid);
        if (error)
            return error;
        print_repaired(session, session->chunk.first_number + i, session->repair);
    }
    return 0;
}

/* Divides the whole grids of the chunk among the workers, which gives only the results. */
static int repair_by_grids(struct session *session)
{
    const struct chunk *chunk = &session->chunk;
    const struct batch_options options = {.kernel = SUDOKU_KERNEL_VECTOR,
                                          .repair = session->context};
    if (!session->batch && !(session->batch = batch_new(&session->team, session->team_shape,
                                                        chunk->capacity, &options)))
        out_of_memory();
    int error = batch_run(session->batch, chunk->first.cells, chunk->count);
    struct sudoku_grid result = {.shape = session->team_shape, .cells = session->batch->repaired};
    for (int i = 0; i < chunk->count && !error; i++) {
        output_begin();
        print_result(session->format, chunk->first_number + i, &result, session->batch->plans[i]);
        result.cells += sudoku_cell_count(result.shape);
    }
    output_flush();
    return error;
}

static int repair_chunk(struct session *session)
{
    int error = session_open_team(
        session, MAX(session->chunk.capacity, 3 * session->chunk.first.shape.size));
    if (error)
        return error;
    if (session->chosen.cut != CUT_SHARED)
        return repair_by_moves(session);
    /* However slow the grids are, a chunk may hold one for each worker. */
    session->chunk_limit = MAX(session->chunk_limit, session->team.setup.workers);
    return session->chunk.count > 1 ? repair_by_grids(session) : repair_by_moves(session);
}

int repair_command(int argc, char **argv)
{
    struct repair_options options = {.permits = DEFAULT_PERMITS, .timeout = DEFAULT_REPAIR_SECONDS};
    struct session session = {.answer = repair_chunk,
                              .context = &options,
                              .has_workers = true,
                              .report_strategy = "spec",
                              .plain_strategy = "pool",
                              .search = "repair",
                              .chunk_limit = 1};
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
    int status = session_parse(&session, &line, table, argc, argv);
    options.check.cancel = (enum cancel_policy)cancel;
    if (!format_is_report(session.format)) {
        session.chunk_cells = SEARCH_CHUNK_CELLS;
        session.options.schedule = SCHEDULE_DYNAMIC;
        session.options.stack_size = SOLVER_STACK;
    }
    return status == OPTIONS_PARSED ? session_run(&session) : status;
}
