#include "commands/sudoku/report.h"

#include <ctype.h>
#include <inttypes.h>

#include "commands/sudoku/format.h"

struct phrase region_phrase(const struct region *region)
{
    const char *kind = sudoku_unit_name(region->kind);
    return region->units > 1 ? print_phrase("all %ss", kind)
                             : print_phrase("%s %d", kind, region->index + 1);
}

struct phrase cell_phrase(struct sudoku_shape shape, int cell)
{
    return print_phrase("(%d,%d)", cell / shape.size + 1, cell % shape.size + 1);
}

struct phrase worker_phrase(const struct work *work, int worker)
{
    int tid = work->workers[worker].tid;
    return tid ? print_phrase("worker %d (thread %d)", worker, tid)
               : print_phrase("worker %d", worker);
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
    putchar(toupper(name[0]));
    print("%s %d ", name + 1, unit % n + 1);
    if (finding->reason == SUDOKU_REASON_REPEAT)
        print("repeats %" PRId64, finding->value);
    else if (finding->reason == SUDOKU_REASON_RANGE)
        print("holds %" PRId64 ", outside 1 to %d", finding->value, n);
    else
        print("has a blank (0)");
    static const char *const places[] = {"column", "row", "cell"};
    print(", in %s%s ", places[kind], plural(finding->count));
    for (int i = 0; i < finding->count; i++) {
        const char *joint = list_joint(i, finding->count);
        if (kind == SUDOKU_BOX)
            print("%s%s", joint, cell_phrase(shape, cells[i]).text);
        else
            print("%s%d", joint, (kind == SUDOKU_ROW ? cells[i] % n : cells[i] / n) + 1);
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
            print("%s%s", separator, region_phrase(first).text);
        else
            print("%s%s%s %d-%d", separator, sudoku_unit_name(first->kind),
                  first->kind == SUDOKU_BOX ? "es" : "s", first->index + 1, last->index + 1);
        if (work->team->strategy->cut != CUT_SHARED)
            print(", from (%d,%d)%s", first->row + 1, first->column + 1,
                  work_never_ran(work, task) ? "; cancelled" : "");
        separator = ", ";
    }
    fputs(*separator ? "\n" : "nothing\n", stdout);
}

void workers_print(const struct work *work, const struct region *regions)
{
    print("  worker  thread ID  CPU  given\n");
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
    print("Cancellations:%s\n", work_count_cancellations(work) ? "" : " none");
    for (int task = 0; task < work->job.tasks; task++) {
        struct cancellation cancellation;
        if (!work_cancellation(work, task, &cancellation))
            continue;
        print("  %s cancelled %s for %s, by %s\n", worker_phrase(work, cancellation.by).text,
              cancellation.worker == NOBODY ? "the waiting task"
                                            : worker_phrase(work, cancellation.worker).text,
              region_phrase(&regions[task]).text, cancellation.means);
    }
}

static void print_json_regions(const struct work *work, const struct region *regions, int worker)
{
    print(",\"regions\":[");
    for (int task = 0, listed = 0; task < work->job.tasks; task++)
        if (worker_was_given(work, worker, task))
            print("%s\"%s\"", json_joint(listed++), region_phrase(&regions[task]).text);
    print("]");
    if (work->team->strategy->cut != CUT_SHARED && worker < work->job.tasks)
        print(",\"row\":%d,\"column\":%d", regions[worker].row + 1, regions[worker].column + 1);
}

void json_line_add_workers(const struct work *work, const struct region *regions)
{
    print(",\"workers\":[");
    for (int worker = 0; worker < work->worker_count; worker++) {
        int tid = work->workers[worker].tid, cpu = work->workers[worker].cpu;
        print("%s{\"index\":%d,\"tid\":%s,\"cpu\":%s", json_joint(worker), worker,
              json_optional_phrase(tid ? tid : -1).text, json_optional_phrase(tid ? cpu : -1).text);
        if (regions)
            print_json_regions(work, regions, worker);
        print("}");
    }
    print("]");
}

void json_line_add_cancellations(const struct work *work, const struct region *regions)
{
    print(",\"cancellations\":[");
    for (int task = 0, listed = 0; task < work->job.tasks; task++) {
        struct cancellation cancellation;
        if (!work_cancellation(work, task, &cancellation))
            continue;
        print("%s{\"by\":%d,\"worker\":%s,\"region\":\"%s\"", json_joint(listed++), cancellation.by,
              json_optional_phrase(cancellation.worker).text, region_phrase(&regions[task]).text);
        json_line_add_text("means", cancellation.means);
        print("}");
    }
    print("]");
}
