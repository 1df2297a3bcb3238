/* ./sudoku check: checks each grid, and reports what is wrong and which worker found it. This is
 * phase 1 of the course assignment. */
#include <glib.h>
#include <inttypes.h>
#include <string.h>

#include "commands/sudoku/interrupt.h"
#include "commands/sudoku/report.h"
#include "commands/sudoku/session.h"
#include "libsudoku/nearest.h"
#include "strategies/registry.h"
#include "support/program.h"

/* With --format=line, grids are checked a chunk at a time. A chunk is small enough to stay in the
 * second-level cache between being read and being checked. */
enum { CHUNK_CELLS = 256 << 10 };

struct checker {
    struct check_options options;
    bool warned; /* whether the user has been told that the threads take whole grids */
};

/* What the text and JSON reports say of a grid's cells. */
struct marked_cells {
    int conflicting;
    int invalid;          /* the fewest cells that must change, or -1 if that is not proven */
    const uint8_t *marks; /* an enum mark for each cell */
};

/* Marks each cell that belongs to some finding, and returns how many cells do. */
static int mark_conflicts(const struct check *check, uint8_t *marks)
{
    int count = 0;
    for (int unit = 0; unit < 3 * check->shape.size; unit++) {
        for (int f = 0; f < check->units[unit].found; f++) {
            const struct sudoku_finding *finding = &check_findings(check, unit)[f];
            for (int i = 0; i < finding->count; i++) {
                int cell = check_finding_cells(check, unit, finding)[i];
                count += marks[cell] == MARK_NONE;
                marks[cell] = MARK_CONFLICT;
            }
        }
    }
    return count;
}

/* A report asks the repair planner which cells must change. Its effort is limited in steps, not in
 * time, so that every machine prints the same report. */
enum { PLANNER_EFFORT = 20000000 };

/* Marks the fewest cells that must change, and returns their number. If the planner cannot prove
 * that number, it marks nothing and returns -1. */
static int mark_invalid_entries(const struct check *check, uint8_t *marks)
{
    if (check->shape.size > SUDOKU_MAX_SEARCH_SIZE)
        return -1;
    uint8_t nearest[SUDOKU_MAX_SEARCH_SIZE * SUDOKU_MAX_SEARCH_SIZE];
    const uint8_t *cells = check->grid->cells;
    struct sudoku_plan plan;
    if (sudoku_nearest(check->shape, cells, PLANNER_EFFORT, (struct sudoku_stop){0}, nearest,
                       &plan) != SUDOKU_OK)
        out_of_memory();
    if (!plan.minimal)
        return -1;
    int count = 0;
    for (int cell = 0; cell < sudoku_cell_count(check->shape); cell++) {
        if (cells[cell] != nearest[cell] && (cells[cell] || !check->options.partial)) {
            marks[cell] = MARK_WRONG;
            count++;
        }
    }
    return count;
}

static void print_findings(const struct check *check)
{
    print("Findings:\n");
    for (int unit = 0; unit < 3 * check->shape.size; unit++) {
        for (int f = 0; f < check->units[unit].found; f++) {
            const struct sudoku_finding *finding = &check_findings(check, unit)[f];
            print("  ");
            finding_print(check->shape, unit, finding, check_finding_cells(check, unit, finding));
            print(": %s digit, found by %s\n",
                  finding->reason == SUDOKU_REASON_REPEAT ? "a misplaced" : "an invalid",
                  worker_phrase(&check->work, check->units[unit].worker).text);
        }
    }
}

/* Lists the invalid rows, columns and boxes or, if `unchecked` is true, those left unchecked. */
static void print_units(const struct check *check, bool unchecked)
{
    static const char *const kinds[] = {"rows:   ", "columns:", "boxes:  "};
    int n = check->shape.size;
    for (int kind = SUDOKU_ROW; kind <= SUDOKU_BOX; kind++) {
        print("%s %s", unchecked ? "Unchecked" : "Invalid", kinds[kind]);
        int listed = 0;
        for (int index = 0; index < n; index++) {
            int found = check->units[kind * n + index].found;
            if (unchecked ? found == UNIT_UNCHECKED : found > 0)
                print("%s %d", listed++ ? "," : "", index + 1);
        }
        fputs(listed ? "\n" : " none\n", stdout);
    }
}

static void print_text(const struct session *session, struct marked_cells cells)
{
    const struct check *check = session->check;
    print("Grid %ld (%dx%d), checked by %s with %d worker%s, --cancel=%s\n\n",
          session->chunk.first_number, check->shape.size, check->shape.size, session->label,
          check->work.worker_count, plural(check->work.worker_count),
          cancel_policy_names[check->options.cancel]);
    frames_print(&(struct frame){.grid = check->grid, .marks = cells.marks}, 1);
    if (!check->valid) {
        print("%s( ) is in conflict; places are (row,column)\n\n",
              cells.invalid >= 0 ? "[ ] must change, " : "");
        print_units(check, false);
        if (!check->complete)
            print_units(check, true);
        putchar('\n');
        print_findings(check);
    }
    print("\nWorkers:\n");
    workers_print(&check->work, check->regions);
    putchar('\n');
    cancellations_print(&check->work, check->regions);
    print("\nResult array (1 valid, 0 invalid%s):", check->complete ? "" : ", - unchecked");
    for (int task = 0; task < check->work.job.tasks; task++) {
        putchar_unlocked(' ');
        putchar_unlocked("01-"[check->slots[task]]);
    }
    struct phrase conflicts =
        print_phrase("%d cell%s in conflict%s", cells.conflicting, plural(cells.conflicting),
                     check->complete ? "" : " among those checked");
    if (cells.invalid >= 0)
        print("\nTotal invalid entries: %d (%s)\n", cells.invalid, conflicts.text);
    else
        print("\n%s\n", conflicts.text);
    print("Verdict: %s\n", check->valid ? "valid" : "invalid");
}

static void print_json_findings(const struct check *check)
{
    int n = check->shape.size;
    print(",\"findings\":[");
    for (int unit = 0, listed = 0; unit < 3 * n; unit++) {
        for (int f = 0; f < check->units[unit].found; f++) {
            const struct sudoku_finding *finding = &check_findings(check, unit)[f];
            const uint16_t *cells = check_finding_cells(check, unit, finding);
            print("%s{\"unit\":\"%s\",\"index\":%d", json_joint(listed++), unit_kind_name(n, unit),
                  unit % n + 1);
            print(",\"reason\":\"%s\",\"value\":%" PRId64 ",\"cells\":[",
                  sudoku_reason_name(finding->reason), finding->value);
            for (int i = 0; i < finding->count; i++)
                print("%s%s", json_joint(i), json_cell_phrase(check->shape, cells[i]).text);
            print("],\"worker\":%d}", check->units[unit].worker);
        }
    }
    print("]");
}

static void print_json(const struct session *session, struct marked_cells cells)
{
    const struct check *check = session->check;
    int n = check->shape.size;
    json_line_begin(session->chunk.first_number, check->grid);
    json_line_add_text("strategy", session->label);
    print(",\"valid\":%s,\"complete\":%s,\"conflicting_cells\":%d,\"invalid_entries\":%s",
          json_truth(check->valid), json_truth(check->complete), cells.conflicting,
          json_optional_phrase(cells.invalid).text);
    print_json_findings(check);
    print(",\"unchecked\":[");
    for (int unit = 0, listed = 0; unit < 3 * n; unit++)
        if (check->units[unit].found == UNIT_UNCHECKED)
            print("%s{\"unit\":\"%s\",\"index\":%d}", json_joint(listed++), unit_kind_name(n, unit),
                  unit % n + 1);
    print("],\"result_array\":[");
    static const char *const slots[] = {
        [SLOT_INVALID] = "0", [SLOT_VALID] = "1", [SLOT_UNCHECKED] = "null"};
    for (int task = 0; task < check->work.job.tasks; task++)
        print("%s%s", json_joint(task), slots[check->slots[task]]);
    print("]");
    json_line_add_workers(&check->work, check->regions);
    json_line_add_cancellations(&check->work, check->regions);
    print("}\n");
}

/* Prints the text or JSON report of the grid that was just checked. */
static void print_report(const struct session *session)
{
    const struct check *check = session->check;
    g_autofree uint8_t *marks = g_malloc0((size_t)sudoku_cell_count(check->shape));
    struct marked_cells cells = {.conflicting = mark_conflicts(check, marks), .marks = marks};
    cells.invalid = check->valid ? 0 : mark_invalid_entries(check, marks);
    format_separate(session->format, session->chunk.first_number);
    if (session->format == FORMAT_JSON)
        print_json(session, cells);
    else
        print_text(session, cells);
}

/* Prints a line for each grid. For speed, the lines are gathered in a buffer, and both words are
 * padded to 8 bytes so that each takes one copy of a fixed size. */
static void print_verdicts(const uint8_t *valid, int count)
{
    static const char words[2][8] = {{'i', 'n', 'v', 'a', 'l', 'i', 'd', '\n'}, "valid\n"};
    char text[1024 * sizeof *words];
    for (int i = 0; i < count;) {
        size_t used = 0;
        for (; i < count && used + sizeof *words <= sizeof text; i++) {
            memcpy(text + used, words[valid[i]], sizeof *words);
            used += valid[i] ? sizeof "valid" : sizeof "invalid";
        }
        fwrite(text, 1, used, stdout);
    }
}

/* Prints what the format asks for of the `count` grids that were just checked, whose verdicts are
 * in `valid`. Only --format=line has more than one grid in a chunk. */
static void print_checked(struct session *session, const uint8_t *valid, int count)
{
    output_begin();
    if (session->format == FORMAT_LINE)
        print_verdicts(valid, count);
    else if (format_is_report(session->format))
        print_report(session);
    else
        format_print_grid(session->format, session->chunk.first_number, &session->chunk.first);
    /* Finished reports must not wait for workers that may be slow or hang. `seq` has none, and it
     * checks a grid in less time than a flush takes. */
    if (session->chosen.run != seq_entry.strategy.run)
        output_flush();
    if (memchr(valid, 0, (size_t)count))
        session->status = EXIT_BAD_ANSWER;
}

/* Checks one grid after another, and divides the units of each among the workers. */
static int check_by_units(struct session *session, const struct checker *checker)
{
    if (!session->check &&
        !(session->check = check_new(&session->team, session->team_shape, &checker->options)))
        out_of_memory();
    for (int i = 0; i < session->chunk.count; i++) {
        struct sudoku_grid grid = chunk_grid(&session->chunk, i);
        int error = check_run(session->check, &grid);
        if (error)
            return error;
        print_checked(session, &(uint8_t){session->check->valid}, 1);
    }
    return 0;
}

/* Divides the whole grids of the chunk among the workers, which gives only verdicts. */
static int check_by_grids(struct session *session, struct checker *checker)
{
    const struct chunk *chunk = &session->chunk;
    const struct batch_options options = {.kernel = SUDOKU_KERNEL_VECTOR,
                                          .partial = checker->options.partial};
    if (!session->batch && !(session->batch = batch_new(&session->team, session->team_shape,
                                                        chunk->capacity, &options)))
        out_of_memory();
    if (session->chosen.cut != CUT_SHARED && !checker->warned)
        tell("with this many grids, the threads of %s share whole grids; --format=json gives each "
             "grid its own threads",
             session->label);
    checker->warned = true;
    int error = batch_run(session->batch, chunk->first.cells, chunk->count);
    if (!error)
        print_checked(session, session->batch->valid, chunk->count);
    return error;
}

static int check_chunk(struct session *session)
{
    const struct chunk *chunk = &session->chunk;
    int error = session_open_team(session, MAX(chunk->capacity, 3 * chunk->first.shape.size));
    if (error)
        return error;
    /* A strategy that the user named divides each grid among its workers for a verdict too, unless
     * there are enough grids to give every worker one. */
    if (!session->verdicts_only ||
        (session->strategy && chunk->count < session->team.setup.workers))
        return check_by_units(session, session->context);
    return check_by_grids(session, session->context);
}

int check_command(int argc, char **argv)
{
    struct checker checker = {0};
    struct session session = {.answer = check_chunk,
                              .context = &checker,
                              .has_workers = true,
                              .report_strategy = "spec",
                              .plain_strategy = "steal"};
    int cancel = CANCEL_BOXES;
    struct command_line line = {
        .usage = "% check [FILE...] [options]",
        .about = "Checks each grid, and reports what is wrong and which thread found it. The "
                 "default\nstrategy is spec for text and json, and steal for --format=line, which "
                 "prints only verdicts.\nWith --format=line, a strategy that you name gives each "
                 "worker whole grids if there are enough.",
        .examples = "  % check puzzles/invalid.txt --strategy=unit --cancel=all\n"
                    "  % check --format=line many.txt | sort | uniq -c\n",
    };
    const struct option table[] = {
        {.help = "Options:"},
        {"cancel", NULL, "which workers to cancel once one finds an error (default boxes)",
         .integer = &cancel, .choices = cancel_policy_names},
        {"partial", NULL, "allow blank cells", .flag = &checker.options.partial},
        {0},
    };
    int status = session_parse(&session, &line, table, argc, argv);
    checker.options.cancel = (enum cancel_policy)cancel;
    session.verdicts_only = session.format == FORMAT_LINE;
    session.chunk_cells = session.verdicts_only ? CHUNK_CELLS : 0;
    return status == OPTIONS_PARSED ? session_run(&session) : status;
}
