#include "commands/sudoku/report.h"

#include <ctype.h>
#include <inttypes.h>

#include "commands/sudoku/format.h"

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

const char *unit_kind_name(int size, int unit)
{
    return sudoku_unit_name((enum sudoku_unit_kind)(unit / size));
}

void finding_print(struct sudoku_shape shape, int unit, const struct sudoku_finding *finding,
                   const uint16_t *cells)
{
    int n = shape.size, kind = unit / n;
    const char *name = unit_kind_name(n, unit);
    printf("%c%s %d ", toupper(name[0]), name + 1, unit % n + 1);
    if (finding->reason == SUDOKU_REASON_REPEAT)
        printf("repeats %" PRId64, finding->value);
    else if (finding->reason == SUDOKU_REASON_RANGE)
        printf("holds %" PRId64 ", outside 1 to %d", finding->value, n);
    else
        fputs("has a blank (0)", stdout);
    static const char *const places[] = {"column", "row", "cell"};
    printf(", in %s%s ", places[kind], plural(finding->count));
    for (int i = 0; i < finding->count; i++) {
        fputs(list_joint(i, finding->count), stdout);
        if (kind == SUDOKU_BOX)
            fputs(cell_phrase(shape, cells[i]).text, stdout);
        else
            printf("%d", (kind == SUDOKU_ROW ? cells[i] % n : cells[i] / n) + 1);
    }
}

bool worker_was_given(const struct work *work, int worker, int task)
{
    return work->team->strategy->cut != CUT_SHARED ? worker == task
                                                   : work->tasks[task].worker == worker;
}

/* Prints the worker's regions. Consecutive ones are shortened to a range, such as "rows 1-9". */
static void print_regions(const struct work *work, const struct region *regions, int worker)
{
    const char *separator = "";
    for (int task = 0; task < work->job.tasks; task++) {
        if (!worker_was_given(work, worker, task))
            continue;
        const struct region *first = &regions[task], *last = first;
        while (task + 1 < work->job.tasks && worker_was_given(work, worker, task + 1) &&
               last[1].kind == last->kind && last[1].index == last->index + 1)
            last = &regions[++task];
        if (first == last)
            printf("%s%s", separator, region_phrase(first).text);
        else
            printf("%s%s%s %d-%d", separator, sudoku_unit_name(first->kind),
                   first->kind == SUDOKU_BOX ? "es" : "s", first->index + 1, last->index + 1);
        if (work->team->strategy->cut != CUT_SHARED)
            printf(", from (%d,%d)%s", first->row + 1, first->column + 1,
                   work_never_ran(work, task) ? "; cancelled" : "");
        separator = ", ";
    }
    fputs(*separator ? "\n" : "nothing\n", stdout);
}

void workers_print(const struct work *work, const struct region *regions)
{
    fputs("  worker  thread ID  CPU  given\n", stdout);
    for (int worker = 0; worker < work->worker_count; worker++) {
        int tid = work->workers[worker].tid, cpu = work->workers[worker].cpu;
        if (tid)
            printf("  %6d  %9d  %3d  ", worker, tid, cpu);
        else
            printf("  %6d  %9s  %3s  ", worker, "-", "-");
        print_regions(work, regions, worker);
    }
}

void cancellations_print(const struct work *work, const struct region *regions)
{
    printf("Cancellations:%s\n", work_count_cancellations(work) ? "" : " none");
    for (int task = 0; task < work->job.tasks; task++) {
        struct cancellation cancellation;
        if (!work_cancellation(work, task, &cancellation))
            continue;
        printf("  %s cancelled %s for %s, by %s\n", worker_phrase(work, cancellation.by).text,
               cancellation.worker == NOBODY ? "the waiting task"
                                             : worker_phrase(work, cancellation.worker).text,
               region_phrase(&regions[task]).text, cancellation.means);
    }
}

static json_t *json_of_worker(const struct work *work, const struct region *regions, int worker)
{
    int tid = work->workers[worker].tid, cpu = work->workers[worker].cpu;
    json_t *object =
        json_pack("{si so so}", "index", worker, "tid", json_of_optional(tid ? tid : -1), "cpu",
                  json_of_optional(tid ? cpu : -1));
    if (!regions)
        return object;
    json_t *given = json_array();
    for (int task = 0; task < work->job.tasks; task++)
        if (worker_was_given(work, worker, task))
            json_array_append_new(given, json_string(region_phrase(&regions[task]).text));
    json_object_set_new(object, "regions", given);
    if (work->team->strategy->cut != CUT_SHARED && worker < work->job.tasks) {
        json_object_set_new(object, "row", json_integer(regions[worker].row + 1));
        json_object_set_new(object, "column", json_integer(regions[worker].column + 1));
    }
    return object;
}

json_t *json_of_workers(const struct work *work, const struct region *regions)
{
    json_t *workers = json_array();
    for (int worker = 0; worker < work->worker_count; worker++)
        json_array_append_new(workers, json_of_worker(work, regions, worker));
    return workers;
}

json_t *json_of_cancellations(const struct work *work, const struct region *regions)
{
    json_t *list = json_array();
    for (int task = 0; task < work->job.tasks; task++) {
        struct cancellation cancellation;
        if (!work_cancellation(work, task, &cancellation))
            continue;
        struct phrase region = region_phrase(&regions[task]);
        json_array_append_new(list, json_pack("{si so ss ss}", "by", cancellation.by, "worker",
                                              json_of_optional(cancellation.worker), "region",
                                              region.text, "means", cancellation.means));
    }
    return list;
}
