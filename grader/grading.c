#include "grader/grading.h"

#include <errno.h>
#include <ftw.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/atomic_file.h"
#include "harness/base/program.h"
#include "libsudoku/write.h"

/* The file that holds the grid, and for which {} stands. Its name is short because many students'
 * programs copy it into a small buffer. */
#define GRID_FILE "grid.txt"

/* The exit statuses with which a shell, env or the dynamic loader says that it could not start a
 * program. */
enum { STATUS_NOT_EXECUTABLE = 126, STATUS_NOT_FOUND = 127 };

/* The state that is needed only while the cases run. */
struct case_runner {
    char *temporary; /* the absolute path under which each case gets a folder of its own */
    char **argv;     /* the command, rewritten so that it works from such a folder */
    struct supervisor supervisor;
    struct thread_tracker tracker;
    struct sudoku_random random; /* gives each case the seed of its delays */
    int64_t *times_ns;
    size_t time_count;
};

/* Returns whether `name` is a relative path to a file that cannot lie outside the current folder.
 */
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

/* Returns whether an argument names one of the user's files. A bare word that happens to name a
 * folder, such as the "run" of `go run`, does not count. Nor does the name that the grid will have.
 */
static bool names_users_file(const char *argument, const char *extra_file)
{
    struct stat file;
    if (extra_file && strcmp(without_dot_slash(argument), without_dot_slash(extra_file)) == 0)
        return false;
    return stat(argument, &file) == 0 && (!S_ISDIR(file.st_mode) || strpbrk(argument, "./"));
}

/* Returns a copy of the argument with the grid's file name in place of each {}. */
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

/* Sets the runner's `temporary` and `argv`. The program will run in another folder, so the paths of
 * the user's files are made absolute. Call it while the user's folder is still the current one. */
static int prepare_command(struct case_runner *runner, char *const *command, const char *extra_file)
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
    runner->temporary = parent;
    runner->argv = argv;
    return 0;
}

void write_in_layout(FILE *out, enum grid_layout layout, const struct sudoku_grid *grid)
{
    if (layout == LAYOUT_GRID)
        sudoku_write_rows(out, grid);
    else if (layout == LAYOUT_LINE)
        sudoku_write_line(out, grid);
    else
        sudoku_write_separated(out, grid, layout == LAYOUT_CSV ? ',' : '\t');
}

/* Writes the grid to a file, after making any folders that its name passes through. */
static int write_grid(const char *name, enum grid_layout layout, const struct sudoku_grid *grid)
{
    int status = 0;
    for (const char *slash = name; !status && (slash = strchr(slash, '/')); slash++) {
        char *folder = must_format("%.*s", (int)(slash - name), name);
        status = make_folder(folder);
        free(folder);
    }
    FILE *file = status ? NULL : fopen(name, "w");
    if (file)
        write_in_layout(file, layout, grid);
    if (!status && (!file || fclose(file) != 0))
        status = fail(EXIT_UNFINISHED, "cannot write %s: %s", name, strerror(errno));
    return status;
}

static int remove_one(const char *path, const struct stat *file, int type, struct FTW *place)
{
    (void)file, (void)type, (void)place;
    return remove(path);
}

/* Removes a folder with all that is in it. The program may have removed it already. */
static void remove_folder(const char *path)
{
    enum { OPEN_FOLDERS = 16 };
    if (nftw(path, remove_one, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) != 0 &&
        errno != ENOENT)
        tell("cannot remove %s: %s", path, strerror(errno));
}

/* Returns the seconds allowed for a case. The time for which the grader may delay the threads is
 * added, so that it does not count against the program. */
static double time_limit(const struct grade_request *request, enum delay delay)
{
    return request->timeout > 0 && delay != DELAY_NONE
               ? request->timeout + 2e-9 * (double)JOIN_WAIT_NS
               : request->timeout;
}

/* Runs the program on one grid, in a new folder that is removed afterwards. */
static int run_in_new_folder(const struct grade_request *request, struct case_runner *runner,
                             const struct grade_case *test, struct process_result *process)
{
    char *folder = must_format("%s/sudoku-grade-XXXXXX", runner->temporary);
    bool made = mkdtemp(folder) != NULL;
    int status = made && chdir(folder) == 0
                     ? write_grid(GRID_FILE, request->layout, &test->grid)
                     : fail(EXIT_UNFINISHED, "cannot make a folder in %s: %s", runner->temporary,
                            strerror(errno));
    if (!status && request->extra_file)
        status = write_grid(request->extra_file, request->layout, &test->grid);
    if (!status)
        status = supervisor_run(&runner->supervisor, runner->argv, GRID_FILE,
                                time_limit(request, test->delay), process);
    if (made)
        remove_folder(folder);
    free(folder);
    return status;
}

/* Runs one case, and notes the program's answer, threads and time. */
static int run_case(struct grading *grading, struct case_runner *runner, struct grade_case *test)
{
    const struct grade_request *request = grading->request;
    struct process_result process = {0};
    thread_tracker_reset(&runner->tracker, test->delay, sudoku_random_next(&runner->random));
    int status = run_in_new_folder(request, runner, test, &process);
    if (status)
        return status;

    test->answer = answer_of_program(&request->rules, &process);
    bool exited = test->answer.end == PROCESS_EXITED;
    if (test == grading->list.cases && exited &&
        (process.code == STATUS_NOT_EXECUTABLE || process.code == STATUS_NOT_FOUND))
        return fail(EXIT_USAGE, "cannot run %s (exit status %d): %s", request->command[0],
                    process.code, test->answer.lines[0]);
    /* A program may stop at the first error, so only a valid grid must have all threads joined. */
    thread_tracker_collect(&runner->tracker, exited && !test->invalid_units, &grading->threads);
    grading->hangs += process.end != PROCESS_EXITED && process.end != PROCESS_SIGNALLED;
    if (exited && test->delay == DELAY_NONE) {
        runner->times_ns = must_grow(runner->times_ns, runner->time_count, sizeof(int64_t));
        runner->times_ns[runner->time_count++] = process.ns;
    }
    return 0;
}

/* Makes and runs the cases one kind at a time, since later kinds depend on earlier answers. */
static int run_cases(struct grading *grading, struct case_runner *runner)
{
    struct case_list *list = &grading->list;
    int status = 0, done = 0;
    for (enum case_kind kind = 0; kind < KIND_COUNT && done == list->count; kind++) {
        cases_add(list, kind, grading->request->seed);
        while (done < list->count && !status && grading->hangs < MAX_HANGS)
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
                                .list = {.one_digit_values = request->layout == LAYOUT_LINE}};
    struct case_runner runner = {.random = {.state = request->seed}};
    int status = prepare_command(&runner, request->command, request->extra_file);
    if (status)
        return status;
    status = supervisor_start(&runner.supervisor);
    if (!status) {
        status = thread_tracker_open(&runner.tracker);
        if (!status) {
            status = run_cases(grading, &runner);
            thread_tracker_close(&runner.tracker);
        }
        supervisor_stop(&runner.supervisor);
    }
    grading->median_ns = median_of(runner.times_ns, runner.time_count);
    free(runner.times_ns);
    for (char **word = runner.argv; *word; word++)
        free(*word);
    free(runner.argv);
    free(runner.temporary);
    return status;
}

void grading_free(struct grading *grading)
{
    cases_drop(&grading->list, 0);
}
