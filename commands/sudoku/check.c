/* ./sudoku check: checks each grid, and reports what is wrong and which worker found it. This is
 * phase 1 of the course assignment. --format=line takes a faster path, in check_lines.c. */
#include <stdio.h>
#include <stdlib.h>

#include "commands/output/json.h"
#include "commands/sudoku/check_lines.h"
#include "commands/sudoku/interrupt.h"
#include "commands/sudoku/report.h"
#include "commands/sudoku/session.h"
#include "libsudoku/nearest.h"
#include "support/program.h"
#include "workloads/sudoku/check.h"

/* What the text and JSON reports of one grid are made from. */
struct check_report {
    long number;
    const char *strategy;
    const struct check *check; /* a finished check, whose workers were recorded */
    int conflicting_cells;
    int invalid_entries; /* the fewest cells that must change, or -1 if that is not proven */
    uint8_t *marks;      /* an enum mark for each cell */
};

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

/* Prepares the report of the grid that was just checked. The caller frees its `marks`. */
static struct check_report prepare_report(const struct session *session, const struct check *check)
{
    size_t cells = (size_t)sudoku_cell_count(check->shape);
    bool *conflicting = must_alloc(cells, sizeof *conflicting);
    struct check_report report = {.number = session->number,
                                  .strategy = session->label,
                                  .check = check,
                                  .conflicting_cells = check_mark_conflicts(check, conflicting),
                                  .marks = must_alloc(cells, sizeof *report.marks)};
    for (size_t cell = 0; cell < cells; cell++)
        report.marks[cell] = conflicting[cell] ? MARK_CONFLICT : MARK_NONE;
    free(conflicting);
    report.invalid_entries = check->valid ? 0 : mark_invalid_entries(check, report.marks);
    return report;
}

static void print_findings(FILE *out, const struct check *check)
{
    fputs("Findings:\n", out);
    for (int unit = 0; unit < 3 * check->shape.size; unit++) {
        for (int f = 0; f < check->units[unit].found; f++) {
            const struct sudoku_finding *finding = &check_findings(check, unit)[f];
            fputs("  ", out);
            finding_print(out, check->shape, unit, finding,
                          check_finding_cells(check, unit, finding));
            fprintf(out, ": %s digit, found by %s\n",
                    finding->reason == SUDOKU_REASON_REPEAT ? "a misplaced" : "an invalid",
                    worker_phrase(&check->work, check->units[unit].worker).text);
        }
    }
}

/* Lists the invalid rows, columns and boxes or, if `unchecked` is true, those left unchecked. */
static void print_units(FILE *out, const struct check *check, bool unchecked)
{
    static const char *const kinds[] = {"rows:   ", "columns:", "boxes:  "};
    int n = check->shape.size;
    for (int kind = SUDOKU_ROW; kind <= SUDOKU_BOX; kind++) {
        fprintf(out, "%s %s", unchecked ? "Unchecked" : "Invalid", kinds[kind]);
        int listed = 0;
        for (int index = 0; index < n; index++) {
            int found = check->units[kind * n + index].found;
            if (unchecked ? found == UNIT_UNCHECKED : found > 0)
                fprintf(out, "%s %d", listed++ ? "," : "", index + 1);
        }
        fputs(listed ? "\n" : " none\n", out);
    }
}

static void print_total(FILE *out, const struct check_report *report)
{
    const struct check *check = report->check;
    int cells = report->conflicting_cells;
    struct phrase conflicts = phrase("%d cell%s in conflict%s", cells, plural(cells),
                                     check->complete ? "" : " among those checked");
    if (report->invalid_entries >= 0)
        fprintf(out, "Total invalid entries: %d (%s)\n", report->invalid_entries, conflicts.text);
    else
        fprintf(out, "%s\n", conflicts.text);
    fprintf(out, "Verdict: %s\n", check->valid ? "valid" : "invalid");
}

static void print_text(FILE *out, const struct check_report *report)
{
    const struct check *check = report->check;
    struct observed_run run = {.work = &check->work, .regions = check->regions};
    fprintf(out, "Grid %ld (%dx%d), checked by %s with %d worker%s, --cancel=%s\n\n",
            report->number, check->shape.size, check->shape.size, report->strategy,
            check->work.worker_count, plural(check->work.worker_count),
            cancel_policy_names[check->options.cancel]);
    frames_print(out, &(struct frame){.grid = check->grid, .marks = report->marks}, 1);
    if (!check->valid) {
        fprintf(out, "%s( ) is in conflict; places are (row,column)\n\n",
                report->invalid_entries >= 0 ? "[ ] must change, " : "");
        print_units(out, check, false);
        if (!check->complete)
            print_units(out, check, true);
        putc('\n', out);
        print_findings(out, check);
    }
    fputs("\nWorkers:\n", out);
    workers_print(out, run);
    putc('\n', out);
    cancellations_print(out, run);
    fprintf(out, "\nResult array (1 valid, 0 invalid%s):", check->complete ? "" : ", - unchecked");
    for (int task = 0; task < check->work.job.tasks; task++)
        fprintf(out, " %c", "01-"[check->slots[task]]);
    putc('\n', out);
    print_total(out, report);
}

static json_t *json_of_unit(struct sudoku_shape shape, int unit)
{
    return json_pack("{ss si}", "unit",
                     sudoku_unit_name((enum sudoku_unit_kind)(unit / shape.size)), "index",
                     unit % shape.size + 1);
}

static json_t *json_of_finding(const struct check *check, int unit,
                               const struct sudoku_finding *finding)
{
    json_t *object = json_of_unit(check->shape, unit), *cells = json_array();
    for (int i = 0; i < finding->count; i++)
        json_array_append_new(
            cells, json_of_cell(check->shape, check_finding_cells(check, unit, finding)[i]));
    json_object_set_new(object, "reason", json_string(sudoku_reason_name(finding->reason)));
    json_object_set_new(object, "value", json_integer(finding->value));
    json_object_set_new(object, "cells", cells);
    json_object_set_new(object, "worker", json_integer(check->units[unit].worker));
    return object;
}

static void print_json(FILE *out, const struct check_report *report)
{
    const struct check *check = report->check;
    struct observed_run run = {.work = &check->work, .regions = check->regions};
    json_t *findings = json_array(), *unchecked = json_array(), *slots = json_array();
    for (int unit = 0; unit < 3 * check->shape.size; unit++) {
        if (check->units[unit].found == UNIT_UNCHECKED)
            json_array_append_new(unchecked, json_of_unit(check->shape, unit));
        for (int f = 0; f < check->units[unit].found; f++)
            json_array_append_new(findings,
                                  json_of_finding(check, unit, &check_findings(check, unit)[f]));
    }
    for (int task = 0; task < check->work.job.tasks; task++)
        json_array_append_new(
            slots,
            json_of_optional(check->slots[task] == SLOT_UNCHECKED ? -1 : check->slots[task]));
    json_print_line(out, json_of_record(report->number, check->grid),
                    json_pack("{ss sb sb si so so so so so so}", "strategy", report->strategy,
                              "valid", check->valid, "complete", check->complete,
                              "conflicting_cells", report->conflicting_cells, "invalid_entries",
                              json_of_optional(report->invalid_entries), "findings", findings,
                              "unchecked", unchecked, "result_array", slots, "workers",
                              json_of_workers(run), "cancellations", json_of_cancellations(run)));
}

static void print_report(const struct session *session, const struct check *check)
{
    if (session->format != FORMAT_TEXT && session->format != FORMAT_JSON) {
        format_print_grid((enum format)session->format, session->number, check->grid);
        return;
    }
    struct check_report report = prepare_report(session, check);
    format_separate((enum format)session->format, session->number);
    if (session->format == FORMAT_JSON)
        print_json(stdout, &report);
    else
        print_text(stdout, &report);
    free(report.marks);
}

static int check_each(struct session *session, const struct check_options *options)
{
    struct check *check = NULL;
    int status = EXIT_GOOD;
    while (status <= EXIT_BAD_ANSWER && session_next(session)) {
        struct sudoku_shape shape = session->grid.shape;
        if (!check || !session_has_team_for(session, shape)) {
            check_free(check);
            if (session_open_team(session, shape, 3 * shape.size) != 0)
                return EXIT_UNFINISHED;
            if (!(check = check_new(&session->team, shape, options)))
                out_of_memory();
        }
        int error = check_run(check, &session->grid);
        if (error) {
            status = session_fail(session, error);
        } else {
            output_begin();
            print_report(session, check);
            output_flush();
            status = check->valid ? status : EXIT_BAD_ANSWER;
        }
    }
    check_free(check);
    return status;
}

int check_command(int argc, char **argv)
{
    struct session session = {0};
    int cancel = CANCEL_BOXES;
    bool partial = false;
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
        {"partial", NULL, "allow blank cells", .flag = &partial},
        {0},
    };
    options_add(&line, table);
    int status = session_parse(&session, &line, true, argc, argv);
    if (status != OPTIONS_PARSED)
        return status;
    status = session_load_strategy(&session, "spec", "steal");
    if (status)
        return status;
    const struct check_options options = {.cancel = (enum cancel_policy)cancel, .partial = partial};
    return session_end(&session, session.format == FORMAT_LINE ? check_lines(&session, &options)
                                                               : check_each(&session, &options));
}
