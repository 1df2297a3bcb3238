#include "grader/grading.h"

#include <math.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "grader/assess.h"
#include "grader/build.h"
#include "grader/pattern.h"
#include "support/program.h"

/* The exit statuses with which a shell, env or the dynamic loader says that it could not start a
 * program. */
enum { STATUS_NOT_EXECUTABLE = 126, STATUS_NOT_FOUND = 127 };

enum { TIMED_RUNS = 5 };

static bool had_to_be_stopped(const struct program_answer *answer)
{
    return answer->too_long || (answer->end != CHILD_EXITED && answer->end != CHILD_CRASHED);
}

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

static int run_cases(struct program *program, struct grading *grading)
{
    struct case_list *list = &grading->list;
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

static struct grading new_grading(const struct grade_request *request)
{
    return (struct grading){.request = request,
                            .list = {.one_digit_values = request->layout == LAYOUT_LINE},
                            .median_ns = NAN};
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
    *grading = new_grading(grader->request);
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
    return run_cases(&(struct program){.grader = grader, .argv = argv, .readable = readable},
                     grading);
}

/* Notes why a run with ThreadSanitizer did not come to its usual end. A limit on address space
 * would let every race of the class pass, and the user can remove it, so it prevents a mark. */
static void note_sanitizer_failure(struct grading *grading, const struct program_answer *answer)
{
    struct rlimit space;
    if (grading->races_unjudged)
        return;
    if (answer->limit)
        grading->races_unjudged =
            text_format("its build with ThreadSanitizer went past %s", answer->limit);
    else
        grading->races_unjudged = text_format("its build with ThreadSanitizer does not run here");
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY)
        grading->build_error =
            text_format("ThreadSanitizer cannot start under a limit on address space. Grade it "
                        "without ulimit -v or prlimit --as; the sandbox limits memory itself.");
}

/* Runs a build with ThreadSanitizer on the first grid of each kind, until it reports a race. A race
 * can hide behind a lock that happens to order two threads, so each grid is run with the threads
 * started early and with them started late. A value out of range is not tried, since a write
 * outside an array could look like a race. A run that breaks down has ruled no race out. */
static int run_sanitized(struct program *program, struct grading *grading)
{
    static const enum delay delays[] = {DELAY_CREATOR, DELAY_UNTIL_JOIN};
    const struct case_list *list = &grading->list;
    int last_kind = -1;
    for (int i = 0; i < list->count && list->cases[i].kind < KIND_REPEAT; i++) {
        const struct grade_case *source = &list->cases[i];
        if ((int)source->kind == last_kind || source->answer.result > RESULT_UNCLEAR)
            continue;
        last_kind = (int)source->kind;
        for (size_t k = 0; k < G_N_ELEMENTS(delays); k++) {
            struct grade_case test = {.grid = source->grid, .delay = delays[k]};
            int status = run_case(program, &test);
            if (!status && *test.answer.race)
                grading->race = text_format("%s", test.answer.race);
            if (status || grading->race)
                return status;
            /* A sanitizer that cannot start ends the program before it loads the tracker. */
            if (test.answer.result > MAX(source->answer.result, RESULT_INVALID) ||
                !program->grader->tracker.counters->loaded)
                note_sanitizer_failure(grading, &test.answer);
            if (had_to_be_stopped(&test.answer))
                return 0;
        }
    }
    return 0;
}

/* Grades the program whose main is in `source`, if it links. It is then built again, with
 * ThreadSanitizer, unless it cannot be led through its code because it does not read its grid. */
static int grade_source(struct grader *grader, struct build *build, struct submitted_file *source,
                        struct grading *grading)
{
    g_autofree char *plain = build_link(build, source, BUILD_PLAIN);
    char *argv[] = {plain, (char[]){GRID_FILE}, NULL};
    struct program program = {.grader = grader, .argv = argv};
    int status = plain ? run_cases(&program, grading) : 0;
    if (status || find_unread_case(grading) || grading->hangs == grading->list.count)
        return status;
    if (grading->threads.openmp) {
        grading->races_unjudged = text_format("ThreadSanitizer does not see OpenMP's own locks");
        return 0;
    }
    g_autofree char *sanitized = argv[0] = build_link(build, source, BUILD_SANITIZED);
    program.sanitized = &build->submission;
    if (!sanitized)
        grading->races_unjudged = text_format("it cannot be built with ThreadSanitizer here");
    return sanitized ? run_sanitized(&program, grading) : 0;
}

/* Grades each program of a submission, and keeps the one of the highest rank in `chosen`. The
 * choice is an ambiguity if others of that rank get different marks, or if a program that could
 * well be the work handed in cannot be built. */
static int grade_programs(struct grader *grader, struct build *build, struct grading *chosen)
{
    const char *chosen_name = NULL, *rival_name = NULL, *broken_name = NULL;
    int status = 0, count = 0;
    for (int i = 0; i < build->submission.count && !status && !build->ambiguity; i++) {
        struct submitted_file *source = &build->submission.files[i];
        if (!source_defines(source, "main"))
            continue;
        count++;
        struct grading grading = new_grading(grader->request);
        status = source->symbols ? grade_source(grader, build, source, &grading) : 0;
        if (grading.list.count == 0) {
            if (matches("pthread_create|thrd_create|<thread>|pragma\\s+omp", source->text))
                broken_name = source->name;
        } else if (!chosen_name || rank_program(&grading) > rank_program(chosen)) {
            struct grading outranked = *chosen;
            *chosen = grading;
            grading = outranked;
            chosen_name = source->name;
            rival_name = NULL;
        } else if (rank_program(&grading) == rank_program(chosen) &&
                   !have_same_mark(&grading, chosen)) {
            rival_name = source->name;
        }
        grading_free(&grading);
    }
    if (rival_name && !build->ambiguity)
        build->ambiguity = text_format(
            "It holds %d programs, and %s and %s get different marks. Remove those that are not "
            "meant or, if they are by different students, name each as a submission.",
            count, chosen_name, rival_name);
    if (chosen_name && broken_name && !build->ambiguity)
        build->ambiguity = text_format("%s can be built, but the work handed in may be %s. %s",
                                       chosen_name, broken_name, build->error);
    if (count > 1 && chosen_name)
        chosen->build_note = text_format("Of its %d programs, this is %s.", count, chosen_name);
    return status;
}

int grade_submission(struct grader *grader, const char *path, struct grading *grading)
{
    *grading = new_grading(grader->request);
    char *folder;
    int status = grader_make_folder(grader, &folder);
    struct build build = {.sandbox = &grader->sandbox, .folder = folder};
    if (!status)
        build.submission = submission_copy(path, folder);
    if (!status && !build.submission.error) {
        build_compile(&build);
        status = grade_programs(grader, &build, grading);
    }
    if (build.ambiguity || grading->list.count == 0) {
        grading_free(grading);
        *grading = new_grading(grader->request);
        const char *reason = build.ambiguity ? build.ambiguity : build.error;
        reason = build.submission.error ? build.submission.error : reason;
        grading->build_error =
            g_strdup(reason ? reason : "It has no C or C++ source file with a main function.");
    } else if (build.error) {
        text_add_item(&grading->build_note, " ", "Part of it was left out. %s", build.error);
    }
    grading->name = text_format("%s", path);
    grader_remove_folder(folder);
    submission_free(&build.submission);
    g_free(build.error);
    g_free(build.ambiguity);
    return status ? status : build.status;
}

void grading_free(struct grading *grading)
{
    cases_drop(&grading->list, 0);
    g_free(grading->name);
    g_free(grading->missing_file);
    g_free(grading->build_error);
    g_free(grading->build_note);
    g_free(grading->race);
    g_free(grading->races_unjudged);
}
