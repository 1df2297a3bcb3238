#include "commands/sudoku/report.h"

#include <ctype.h>
#include <inttypes.h>

#include "commands/output/json.h"

struct phrase region_phrase(const struct region *region)
{
    const char *kind = sudoku_unit_name(region->kind);
    return region->units > 1 ? phrase("all %ss", kind) : phrase("%s %d", kind, region->index + 1);
}

struct phrase cell_phrase(struct sudoku_shape shape, int cell)
{
    return phrase("(%d,%d)", cell / shape.size + 1, cell % shape.size + 1);
}

struct phrase worker_phrase(const struct work *work, int worker)
{
    int tid = work->workers[worker].tid;
    return tid ? phrase("worker %d (thread %d)", worker, tid) : phrase("worker %d", worker);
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

bool worker_was_given(const struct work *work, int worker, int task)
{
    return work->team->strategy->cut != CUT_SHARED ? worker == task
                                                   : work->tasks[task].worker == worker;
}

/* Prints the worker's regions. Consecutive ones are shortened to a range, such as "rows 1-9". */
static void print_regions(FILE *out, struct observed_run run, int worker)
{
    const struct work *work = run.work;
    const char *separator = "";
    for (int task = 0; task < work->job.tasks; task++) {
        if (!worker_was_given(work, worker, task))
            continue;
        const struct region *first = &run.regions[task], *last = first;
        while (task + 1 < work->job.tasks && worker_was_given(work, worker, task + 1) &&
               last[1].kind == last->kind && last[1].index == last->index + 1)
            last = &run.regions[++task];
        if (first == last)
            fprintf(out, "%s%s", separator, region_phrase(first).text);
        else
            fprintf(out, "%s%s%s %d-%d", separator, sudoku_unit_name(first->kind),
                    first->kind == SUDOKU_BOX ? "es" : "s", first->index + 1, last->index + 1);
        if (work->team->strategy->cut != CUT_SHARED)
            fprintf(out, ", from (%d,%d)%s", first->row + 1, first->column + 1,
                    work_never_ran(work, task) ? "; cancelled" : "");
        separator = ", ";
    }
    fputs(*separator ? "\n" : "nothing\n", out);
}

void workers_print(FILE *out, struct observed_run run)
{
    fputs("  worker  thread ID  CPU  given\n", out);
    for (int worker = 0; worker < run.work->worker_count; worker++) {
        const struct worker_record *record = &run.work->workers[worker];
        if (record->tid)
            fprintf(out, "  %6d  %9d  %3d  ", worker, record->tid, record->cpu);
        else
            fprintf(out, "  %6d  %9s  %3s  ", worker, "-", "-");
        print_regions(out, run, worker);
    }
}

void cancellations_print(FILE *out, struct observed_run run)
{
    const struct work *work = run.work;
    fprintf(out, "Cancellations:%s\n", work_count_cancellations(work) ? "" : " none");
    for (int task = 0; task < work->job.tasks; task++) {
        struct cancellation cancellation;
        if (!work_cancellation(work, task, &cancellation))
            continue;
        fprintf(out, "  %s cancelled %s for %s, by %s\n", worker_phrase(work, cancellation.by).text,
                cancellation.worker == NOBODY ? "the waiting task"
                                              : worker_phrase(work, cancellation.worker).text,
                region_phrase(&run.regions[task]).text, cancellation.means);
    }
}

static json_t *json_of_worker(struct observed_run run, int worker)
{
    const struct work *work = run.work;
    const struct worker_record *record = &work->workers[worker];
    json_t *object = json_pack("{si so so}", "index", worker, "tid",
                               json_of_optional(record->tid ? record->tid : -1), "cpu",
                               json_of_optional(record->tid ? record->cpu : -1));
    if (!run.regions)
        return object;
    json_t *regions = json_array();
    for (int task = 0; task < work->job.tasks; task++)
        if (worker_was_given(work, worker, task))
            json_array_append_new(regions, json_string(region_phrase(&run.regions[task]).text));
    json_object_set_new(object, "regions", regions);
    if (work->team->strategy->cut != CUT_SHARED && worker < work->job.tasks) {
        json_object_set_new(object, "row", json_integer(run.regions[worker].row + 1));
        json_object_set_new(object, "column", json_integer(run.regions[worker].column + 1));
    }
    return object;
}

json_t *json_of_workers(struct observed_run run)
{
    json_t *workers = json_array();
    for (int worker = 0; worker < run.work->worker_count; worker++)
        json_array_append_new(workers, json_of_worker(run, worker));
    return workers;
}

json_t *json_of_cancellations(struct observed_run run)
{
    json_t *list = json_array();
    for (int task = 0; task < run.work->job.tasks; task++) {
        struct cancellation cancellation;
        if (!work_cancellation(run.work, task, &cancellation))
            continue;
        struct phrase region = region_phrase(&run.regions[task]);
        json_array_append_new(list, json_pack("{si so ss ss}", "by", cancellation.by, "worker",
                                              json_of_optional(cancellation.worker), "region",
                                              region.text, "means", cancellation.means));
    }
    return list;
}
