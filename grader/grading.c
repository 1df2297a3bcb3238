#include "grader/grading.h"

#include <math.h>
#include <sys/stat.h>

#include "grader/convention.h"
#include "grader/layout.h"
#include "support/program.h"

/* The exit statuses with which a shell, env or the dynamic loader says that it could not start a
 * program. */
enum { STATUS_NOT_EXECUTABLE = 126, STATUS_NOT_FOUND = 127 };

enum { TIMED_RUNS = 5 };

/* Runs one case, and adds what it showed to the grading. */
static int grade_case(struct grading *grading, struct program *program, struct grade_case *test)
{
    int status = run_case(program, test);
    const struct program_answer *answer = &test->answer;
    bool exited = answer->end == CHILD_EXITED;
    if (test == grading->list.cases && exited && !grading->request->build &&
        (answer->code == STATUS_NOT_EXECUTABLE || answer->code == STATUS_NOT_FOUND))
        return fail(EXIT_USAGE, "cannot run %s (exit status %d): %s%s", grading->name, answer->code,
                    answer->lines[0],
                    grading->request->no_sandbox
                        ? ""
                        : "; if the sandbox hides a file from it, use --allow");
    const struct thread_tracker *tracker = &program->grader->tracker;
    thread_tracker_collect(tracker, exited && !test->invalid_units, &grading->threads);
    if (!grading->missing_file && *tracker->counters->missing_file)
        grading->missing_file =
            text_format("%.*s", MISSING_FILE_BYTES, tracker->counters->missing_file);
    grading->limit = answer->limit ? answer->limit : grading->limit;
    grading->hangs += had_to_be_stopped(answer);
    return status;
}

static int compare_times(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

/* Times a few runs on the first grid on which the program exited. Their threads are left alone, so
 * their answers may change from run to run, and do not count. */
static int measure_time(struct grading *grading, struct program *program)
{
    const struct grade_case *source = NULL;
    for (int i = grading->list.count - 1; i >= 0; i--)
        if (!had_to_be_stopped(&grading->list.cases[i].answer) &&
            grading->list.cases[i].answer.end == CHILD_EXITED)
            source = &grading->list.cases[i];
    int64_t times_ns[TIMED_RUNS];
    size_t count = 0;
    int status = 0;
    while (source && count < TIMED_RUNS) {
        struct grade_case test = {.grid = source->grid, .delay = DELAY_NONE};
        if ((status = run_case(program, &test)) || test.answer.end != CHILD_EXITED)
            break;
        times_ns[count++] = test.ns;
    }
    qsort(times_ns, count, sizeof *times_ns, compare_times);
    size_t middle = count / 2;
    grading->median_ns = count > 0 ? (double)times_ns[middle] : NAN;
    return status;
}

int grading_run(struct grading *grading, struct program *program)
{
    struct case_list *list = &grading->list;
    list->one_digit_values = strstr(grading->convention.layout, LAYOUT_CELL LAYOUT_CELL) &&
                             !grading->convention.in_source;
    program->runs = 0;
    int status = 0, done = 0;
    bool held_repeats_added = false;
    for (enum case_kind kind = 0; kind < KIND_COUNT && !status; kind++) {
        cases_add(list, kind, grading->request->seed);
        for (bool kind_ended = false; done < list->count && !status && !kind_ended;) {
            int hangs_before = grading->hangs;
            status = grade_case(grading, program, &list->cases[done++]);
            kind_ended = grading->hangs > hangs_before && grading->hangs >= MAX_HANGS;
            if (grading->threads.argument_changed && !held_repeats_added) {
                cases_add_held_repeats(list);
                held_repeats_added = true;
            }
        }
        cases_drop(list, done);
        if (grading->hangs == done)
            break;
    }
    return status ? status : measure_time(grading, program);
}

struct grading grading_new(const struct grade_request *request)
{
    return (struct grading){.request = request, .median_ns = NAN};
}

/* Returns whether an argument names one of the user's files. A bare word that happens to name a
 * folder, such as the "run" of `go run`, does not count. Nor does the name that the grid will have.
 */
static bool names_users_file(const char *argument, const char *extra_file)
{
    g_autofree char *path = g_canonicalize_filename(argument, NULL);
    g_autofree char *grid_path = g_canonicalize_filename(extra_file ? extra_file : "", NULL);
    struct stat file;
    return !(extra_file && strcmp(path, grid_path) == 0) && stat(argument, &file) == 0 &&
           (!S_ISDIR(file.st_mode) || strpbrk(argument, "./"));
}

int grade_program(struct grader *grader, char *const *command, struct grading *grading)
{
    *grading = grading_new(grader->request);
    /* The program runs in another folder, so the paths of the user's files are made absolute. */
    g_autofree char *home = g_get_current_dir();
    g_autoptr(GPtrArray) readable = g_ptr_array_new();
    g_auto(GStrv) argv = g_new0(char *, g_strv_length((char **)command) + 1);
    for (size_t i = 0; command[i]; i++) {
        const char *word = command[i];
        text_add_item(&grading->name, " ", "%s", word);
        g_auto(GStrv) around_grid = g_strsplit(word, "{}", 0);
        if (i == 0 ? !strchr(word, '/') : !names_users_file(word, grader->request->extra_file))
            argv[i] = g_strjoinv(GRID_FILE, around_grid);
        else
            g_ptr_array_add(readable,
                            argv[i] = g_build_filename(*word == '/' ? "" : home, word, NULL));
    }
    struct program program = {
        .grader = grader, .argv = argv, .readable = readable, .convention = &grading->convention};
    int status = convention_find(&program);
    return status ? status : grading_run(grading, &program);
}

void grading_free(struct grading *grading)
{
    cases_drop(&grading->list, 0);
    g_free(grading->name);
    g_free(grading->missing_file);
    g_free(grading->build_error);
    g_free(grading->build_note);
    g_free(grading->source_note);
    g_free(grading->races.fault);
    g_free(grading->races.unjudged);
    g_free(grading->memory.fault);
    g_free(grading->memory.unjudged);
    convention_free(&grading->convention);
}
