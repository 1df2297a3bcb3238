#include "grader/grading.h"

#include <errno.h>
#include <ftw.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands/output/format.h"
#include "harness/base/atomic_file.h"
#include "harness/base/program.h"

/* The temporary folder in which one case runs, and a command line that works from there. */

/* The grid's file, for which {} stands. It is short, since students' buffers for names are. */
#define GRID_FILE "grid.txt"

struct folder_plan {
    char *parent;           /* an absolute path */
    const char *extra_file; /* a second name for the grid, or NULL */
    enum format layout;
    char **argv; /* with {} replaced, and the paths of the user's files made absolute */
};

static bool stays_inside(const char *name)
{
    char *enclosed = must_format("/%s/", name);
    bool inside = !strstr(enclosed, "//") && !strstr(enclosed, "/../") &&
                  strcmp(strrchr(name, '/') ? strrchr(name, '/') + 1 : name, ".") != 0;
    free(enclosed);
    return inside;
}

static const char *without_dot_slash(const char *path)
{
    return strncmp(path, "./", 2) == 0 ? path + 2 : path;
}

/* Whether an argument names a file of the user's. A bare word that happens to name a folder, such
 * as the "run" of `go run`, does not; nor does the name that the grid will have. */
static bool names_users_file(const char *argument, const char *extra_file)
{
    struct stat file;
    if (extra_file && strcmp(without_dot_slash(argument), without_dot_slash(extra_file)) == 0)
        return false;
    return stat(argument, &file) == 0 && (!S_ISDIR(file.st_mode) || strpbrk(argument, "./"));
}

static char *with_grid_file(const char *argument)
{
    char *text = must_format("%s", argument);
    for (char *mark; (mark = strstr(text, "{}"));) {
        char *old = text;
        text = must_format("%.*s" GRID_FILE "%s", (int)(mark - old), old, mark + 2);
        free(old);
    }
    return text;
}

/* Call it from the user's folder. Refuses an `extra_file` that would lie outside the new folder. */
static int folder_plan_make(struct folder_plan *plan, char *const *command, const char *extra_file,
                            enum format layout)
{
    if (extra_file && !stays_inside(extra_file))
        return fail(EXIT_USAGE, "--file takes a file name inside the program's folder, not '%.80s'",
                    extra_file);
    const char *temporary = getenv("TMPDIR");
    temporary = temporary && *temporary ? temporary : "/tmp";
    char *parent = realpath(temporary, NULL), *here = parent ? getcwd(NULL, 0) : NULL;
    if (!here) {
        int status = fail(EXIT_UNFINISHED, "cannot use the folder %s: %s", parent ? "." : temporary,
                          strerror(errno));
        free(parent);
        return status;
    }

    size_t count = 0;
    while (command[count])
        count++;
    char **argv = must_alloc(count + 1, sizeof *argv);
    for (size_t i = 0; i < count; i++) {
        const char *word = command[i];
        if (i == 0 ? !strchr(word, '/') : !names_users_file(word, extra_file))
            argv[i] = with_grid_file(word);
        else if (*word == '/')
            argv[i] = must_format("%s", word);
        else
            argv[i] = must_format("%s/%s", here, without_dot_slash(word));
    }
    free(here);
    *plan = (struct folder_plan){
        .parent = parent, .extra_file = extra_file, .layout = layout, .argv = argv};
    return 0;
}

static void folder_plan_free(struct folder_plan *plan)
{
    for (char **word = plan->argv; *word; word++)
        free(*word);
    free(plan->argv);
    free(plan->parent);
}

/* Also makes the folders that `name` passes through. */
static int write_grid(const char *name, enum format layout, const struct sudoku_grid *grid)
{
    int status = 0;
    for (const char *slash = name; !status && (slash = strchr(slash, '/')); slash++) {
        char *folder = must_format("%.*s", (int)(slash - name), name);
        status = make_folder(folder);
        free(folder);
    }
    FILE *file = status ? NULL : fopen(name, "w");
    if (file)
        format_write_grid(file, layout, 1, grid);
    if (!status && (!file || fclose(file) != 0))
        status = fail(EXIT_UNFINISHED, "cannot write %s: %s", name, strerror(errno));
    return status;
}

/* Makes a folder that holds the grid, and makes it the current one. Sets `path` whenever there is
 * something for folder_remove to do, even after a failure. */
static int folder_enter(const struct folder_plan *plan, const struct sudoku_grid *grid, char **path)
{
    char *name = must_format("%s/sudoku-grade-XXXXXX", plan->parent);
    *path = mkdtemp(name);
    if (!*path || chdir(name) != 0) {
        int status =
            fail(EXIT_UNFINISHED, "cannot make a folder in %s: %s", plan->parent, strerror(errno));
        if (!*path)
            free(name);
        return status;
    }
    int status = write_grid(GRID_FILE, plan->layout, grid);
    return status || !plan->extra_file ? status : write_grid(plan->extra_file, plan->layout, grid);
}

static int remove_one(const char *path, const struct stat *file, int type, struct FTW *place)
{
    (void)file, (void)type, (void)place;
    return remove(path);
}

/* Removes the folder with all that is in it, and frees `path`, which may be NULL. */
static void folder_remove(char *path)
{
    enum { OPEN_FOLDERS = 16 };
    if (path && nftw(path, remove_one, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) != 0 &&
        errno != ENOENT)
        tell("cannot remove %s: %s", path, strerror(errno));
    free(path);
}

/* The exit statuses of a shell, env or the dynamic loader that could not start a program. */
enum { STATUS_NOT_EXECUTABLE = 126, STATUS_NOT_FOUND = 127 };

/* What is needed only while the cases run. */
struct runner {
    struct folder_plan plan;
    struct supervisor supervisor;
    struct probe probe;
    struct sudoku_random random; /* seeds the delays */
    int64_t *times_ns;
    size_t time_count;
};

/* The delays are ours, so they do not count against the program's time. */
static double time_limit(const struct grade_request *request, enum delay delay)
{
    return request->timeout > 0 && delay != DELAY_NONE
               ? request->timeout + 2e-9 * (double)JOIN_WAIT_NS
               : request->timeout;
}

static int run_case(struct grading *grading, struct runner *runner, struct grade_case *item)
{
    const struct grade_request *request = grading->request;
    char *folder = NULL;
    struct run run = {0};
    probe_reset(&runner->probe, item->delay, sudoku_random_next(&runner->random));
    int status = folder_enter(&runner->plan, &item->grid, &folder);
    if (!status)
        status = supervisor_run(&runner->supervisor, runner->plan.argv, GRID_FILE,
                                time_limit(request, item->delay), &run);
    folder_remove(folder);
    if (status)
        return status;

    item->answer = answer_of_run(&request->rules, &run);
    bool exited = item->answer.end == RUN_EXITED;
    if (item == grading->list.cases && exited &&
        (run.code == STATUS_NOT_EXECUTABLE || run.code == STATUS_NOT_FOUND))
        return fail(EXIT_USAGE, "cannot run %s (exit status %d): %s", request->command[0], run.code,
                    item->answer.lines[0]);
    probe_collect(&runner->probe, exited && !item->invalid_units, &grading->threads);
    grading->hangs += run.end != RUN_EXITED && run.end != RUN_SIGNALLED;
    if (exited && item->delay == DELAY_NONE) {
        runner->times_ns = must_grow(runner->times_ns, runner->time_count, sizeof(int64_t));
        runner->times_ns[runner->time_count++] = run.ns;
    }
    return 0;
}

static int run_cases(struct grading *grading, struct runner *runner)
{
    struct case_list *list = &grading->list;
    int status = 0, done = 0;
    for (enum case_kind kind = 0; kind < KIND_COUNT && done == list->count; kind++) {
        cases_add(list, kind, grading->request->seed);
        while (done < list->count && !status && grading->hangs < MOST_HANGS)
            status = run_case(grading, runner, &list->cases[done++]);
    }
    cases_drop(list, done);
    return status;
}

static int compare_times(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static double median_of(int64_t *times, size_t count)
{
    if (count == 0)
        return NAN;
    qsort(times, count, sizeof *times, compare_times);
    int64_t middle_two = times[(count - 1) / 2] + times[count / 2];
    return (double)middle_two / 2;
}

int grading_run(struct grading *grading, const struct grade_request *request)
{
    *grading = (struct grading){.request = request,
                                .list = {.one_digit_values = request->layout == FORMAT_LINE}};
    struct runner runner = {.random = {.state = request->seed}};
    int status =
        folder_plan_make(&runner.plan, request->command, request->extra_file, request->layout);
    if (status)
        return status;
    status = supervisor_start(&runner.supervisor);
    if (!status) {
        status = probe_open(&runner.probe);
        if (!status) {
            status = run_cases(grading, &runner);
            probe_close(&runner.probe);
        }
        supervisor_stop(&runner.supervisor);
    }
    grading->median_ns = median_of(runner.times_ns, runner.time_count);
    free(runner.times_ns);
    folder_plan_free(&runner.plan);
    return status;
}

void grading_free(struct grading *grading)
{
    cases_drop(&grading->list, 0);
}
