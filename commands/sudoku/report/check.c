#include "commands/sudoku/report/check.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "commands/output/frame.h"
#include "commands/output/json.h"
#include "commands/sudoku/report.h"
#include "harness/base/program.h"
#include "libsudoku/nearest.h"

enum { PLANNER_EFFORT = 20000000 };

/* Marks the fewest cells that must change, and returns their number, or -1 if it is not proven. */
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

void check_report_prepare(struct check_report *report)
{
    const struct check *check = report->check;
    size_t cells = (size_t)sudoku_cell_count(check->shape);
    bool *conflicting = must_alloc(cells, sizeof *conflicting);
    report->conflicting_cells = check_mark_conflicts(check, conflicting);
    report->marks = must_alloc(cells, sizeof *report->marks);
    for (size_t cell = 0; cell < cells; cell++)
        report->marks[cell] = conflicting[cell] ? MARK_CONFLICT : MARK_NONE;
    free(conflicting);
    report->invalid_entries = check->valid ? 0 : mark_invalid_entries(check, report->marks);
}

void check_report_free(struct check_report *report)
{
    free(report->marks);
}

void finding_print(FILE *out, struct sudoku_shape shape, int unit,
                   const struct sudoku_finding *finding, const uint16_t *cells)
{
    int n = shape.size, kind = unit / n;
    const char *name = sudoku_unit_name((enum sudoku_unit_kind)kind);
    fprintf(out, "%c%s %d ", toupper(name[0]), name + 1, unit % n + 1);
    if (finding->reason == SUDOKU_REASON_REPEAT)
        fprintf(out, "repeats %" PRId64, finding->value);
    else if (finding->reason == SUDOKU_REASON_RANGE)
        fprintf(out, "holds %" PRId64 ", outside 1 to %d", finding->value, n);
    else
        fputs("has a blank (0)", out);
    static const char *const places[] = {"column", "row", "cell"};
    fprintf(out, ", in %s%s ", places[kind], plural(finding->count));
    for (int i = 0; i < finding->count; i++) {
        fputs(list_joint(i, finding->count), out);
        if (kind == SUDOKU_BOX)
            fputs(cell_phrase(shape, cells[i]).text, out);
        else
            fprintf(out, "%d", (kind == SUDOKU_ROW ? cells[i] % n : cells[i] / n) + 1);
    }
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

/* Lists the invalid units of each kind, or the unchecked ones. */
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
    int conflicting = report->conflicting_cells;
    if (report->invalid_entries >= 0)
        fprintf(out, "Total invalid entries: %d (%d cell%s in conflict%s)\n",
                report->invalid_entries, conflicting, plural(conflicting),
                check->complete ? "" : " among those checked");
    else
        fprintf(out, "%d cell%s in conflict%s\n", conflicting, plural(conflicting),
                check->complete ? "" : " among those checked");
    fprintf(out, "Verdict: %s\n", check->valid ? "valid" : "invalid");
}

void check_report_text(FILE *out, const struct check_report *report)
{
    const struct check *check = report->check;
    struct crew_view view = {&check->work, check->regions};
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
    workers_print(out, view);
    putc('\n', out);
    cancellations_print(out, view);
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

void check_report_json(FILE *out, const struct check_report *report)
{
    const struct check *check = report->check;
    struct crew_view view = {&check->work, check->regions};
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
            slots, json_of_index(check->slots[task] == SLOT_UNCHECKED ? -1 : check->slots[task]));
    json_print_line(out, json_of_record(report->number, check->grid),
                    json_pack("{ss sb sb si so so so so so so}", "strategy", report->strategy,
                              "valid", check->valid, "complete", check->complete,
                              "conflicting_cells", report->conflicting_cells, "invalid_entries",
                              json_of_index(report->invalid_entries), "findings", findings,
                              "unchecked", unchecked, "result_array", slots, "workers",
                              json_of_workers(view), "cancellations", json_of_cancellations(view)));
}
