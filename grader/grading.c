#include "grader/grading.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "grader/assess.h"
#include "grader/build.h"
#include "libsudoku/write.h"
#include "support/atomic_file.h"
#include "support/child.h"
#include "support/program.h"

/* The exit statuses with which a shell, env or the dynamic loader says that it could not start a
 * program. */
enum { STATUS_NOT_EXECUTABLE = 126, STATUS_NOT_FOUND = 127 };

enum { TIMED_RUNS = 5 };

/* The CPU time that the user's patterns may take on one output. Ordinary ones take milliseconds. A
 * limit on the elapsed time would let a busy machine change a mark. */
static const struct timeval PATTERN_CPU_TIME = {.tv_usec = 500000};

/* ThreadSanitizer slows a program down, so its runs get this many times the usual time limit. */
static const double SANITIZER_SLOWDOWN = 3;

/* ThreadSanitizer writes its reports to files whose names start with this, in the program's folder.
 * On standard error they would be lost if the program reopened it. */
#define RACE_LOG ".races"

/* The state that is needed only while one program's cases run. */
struct case_runner {
    struct grader *grader;
    char *const *argv;             /* the command, written so that it works from any folder */
    const GPtrArray *readable;     /* the user's files that the command may read, or NULL */
    const struct build *sanitized; /* its build, if that has ThreadSanitizer */
    double timeout;                /* in seconds, or 0 for no limit */
    struct sudoku_random random;   /* gives each case the seed of its delays */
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

/* Returns a copy of the command that works from another folder, since the paths of the user's files
 * are absolute in it. It adds those paths to `readable`. The caller frees the array and its
 * strings. */
static char **prepare_command(const struct grader *grader, char *const *command,
                              GPtrArray *readable)
{
    size_t count = 0;
    while (command[count])
        count++;
    char **argv = must_alloc(count + 1, sizeof *argv);
    for (size_t i = 0; i < count; i++) {
        const char *word = command[i];
        if (i == 0 ? !strchr(word, '/') : !names_users_file(word, grader->request->extra_file)) {
            argv[i] = with_grid_file(word);
        } else {
            argv[i] = *word == '/' ? must_format("%s", word)
                                   : must_format("%s/%s", grader->home, without_dot_slash(word));
            g_ptr_array_add(readable, argv[i]);
        }
    }
    return argv;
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

/* Makes a new temporary folder the current one. Pass `folder` to leave_folder even after a failure.
 */
static int enter_new_folder(const struct grader *grader, char **folder)
{
    *folder = must_format("%s/sudoku-grade-XXXXXX", grader->temporary);
    if (mkdtemp(*folder) && chdir(*folder) == 0)
        return 0;
    return fail(EXIT_UNFINISHED, "cannot make a folder in %s: %s", grader->temporary,
                strerror(errno));
}

/* Goes back to the user's folder, and removes `folder` with all that is in it. The program may have
 * removed it already. */
static void leave_folder(const struct grader *grader, char *folder)
{
    enum { OPEN_FOLDERS = 16 };
    if (chdir(grader->home) != 0)
        tell("cannot return to %s: %s", grader->home, strerror(errno));
    if (nftw(folder, remove_one, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) != 0 &&
        errno != ENOENT) {
        /* The program has made folders that are closed to their owner, or too deep for a path. */
        const char *argv[] = {"/bin/sh", "-c", "chmod -R u+rwx \"$0\"; rm -rf \"$0\"", folder,
                              NULL};
        g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, NULL, NULL,
                     NULL);
    }
    free(folder);
}

/* Returns the seconds allowed for a case. The time for which the grader may delay the threads is
 * added, so that it does not count against the program. */
static double time_limit(double timeout, enum delay delay)
{
    return timeout > 0 && delay >= DELAY_RANDOM ? timeout + 2e-9 * (double)JOIN_WAIT_NS : timeout;
}

/* Returns whether a watched file has been opened since the last call. */
static bool grid_was_opened(const struct grader *grader)
{
    bool opened = false;
    /* An event on a file has no name after it, so each has the same size. */
    for (struct inotify_event event; read(grader->open_events, &event, sizeof event) > 0;)
        opened |= (event.mask & IN_OPEN) != 0;
    return opened;
}

/* Runs in the program's process, just before exec. */
static void prepare_program(const void *context)
{
    const struct case_runner *runner = context;
    thread_tracker_attach(&runner->grader->tracker);
    if (!runner->sanitized)
        return;
    g_autofree char *options = g_strdup_printf(
        "exitcode=0:report_thread_leaks=0:atexit_sleep_ms=0:color=never:log_path=\"%s/" RACE_LOG
        "\"",
        getenv("TMPDIR"));
    setenv("TSAN_OPTIONS", options, true);
}

/* Describes a race that ThreadSanitizer has logged in the current folder, or leaves `race` empty.
 */
static void read_race_logs(const struct build *build, char race[RACE_BYTES])
{
    g_autoptr(GDir) folder = g_dir_open(".", 0, NULL);
    for (const char *name; folder && !*race && (name = g_dir_read_name(folder));) {
        g_autofree char *log = NULL;
        struct stat file;
        if (g_str_has_prefix(name, RACE_LOG) && lstat(name, &file) == 0 && S_ISREG(file.st_mode) &&
            g_file_get_contents(name, &log, NULL, NULL))
            describe_race(race, log, build->readable);
    }
}

/* Runs the program on the grid that has been written, and notes how much of that it read. */
static int run_on_grid(struct case_runner *runner, struct grade_case *test,
                       struct process_result *process)
{
    struct grader *grader = runner->grader;
    const char *extra_file = grader->request->extra_file;
    struct stat grid;
    int input = open(GRID_FILE, O_RDONLY | O_CLOEXEC);
    if (input < 0 || fstat(input, &grid) != 0)
        return fail(EXIT_UNFINISHED, "cannot read " GRID_FILE ": %s", strerror(errno));
    bool watched =
        inotify_add_watch(grader->open_events, GRID_FILE, IN_OPEN) >= 0 &&
        (!extra_file || inotify_add_watch(grader->open_events, extra_file, IN_OPEN) >= 0);
    thread_tracker_reset(&grader->tracker, test->delay, sudoku_random_next(&runner->random),
                         grader->request->build);
    struct launch launch = {.argv = runner->argv,
                            .input = input,
                            .seconds = time_limit(runner->timeout, test->delay),
                            .readable = runner->readable,
                            .prepare = prepare_program,
                            .context = runner};
    int status = supervisor_run(&grader->supervisor, &launch, process);
    close(input);
    /* A program need not read the last line break. If the files could not be watched, it gets the
     * benefit of the doubt. */
    if (grid_was_opened(grader) || !watched || process->input_used >= grid.st_size - 1)
        test->grid_use = GRID_READ;
    else
        test->grid_use = process->input_used > 0 ? GRID_PARTLY_READ : GRID_NOT_READ;
    return status;
}

struct answer_job {
    const struct answer_rules *rules;
    const struct process_result *process;
    struct program_answer answer;
};

static void work_out_answer(void *argument)
{
    struct answer_job *job = argument;
    job->answer = answer_of_program(job->rules, job->process);
}

/* Works out a program's answer. regexec cannot be interrupted, and some patterns take it very long,
 * so the user's patterns are tried in a process that can be killed. That counts as a time-out. */
static int read_answer(struct grader *grader, struct process_result *process,
                       struct program_answer *answer)
{
    const struct answer_rules *rules = &grader->request->rules;
    if (!rules->says_valid && !rules->says_invalid) {
        *answer = answer_of_program(rules, process);
        return 0;
    }
    struct answer_job *job = shared_alloc(sizeof *job);
    *job = (struct answer_job){.rules = rules, .process = process};
    bool finished = false;
    struct timeval limit = grader->request->timeout > 0 ? PATTERN_CPU_TIME : (struct timeval){0};
    int status = supervisor_call(&grader->supervisor, work_out_answer, job, limit, &finished);
    *answer = job->answer;
    if (!finished) {
        *answer = answer_of_program(&(struct answer_rules){.by_status = true}, process);
        answer->result = RESULT_UNCLEAR;
        answer->too_long = true;
        process->end = PROCESS_TIMED_OUT;
    }
    shared_free(job, sizeof *job);
    return status;
}

/* Runs the program on one grid, in a new folder that is removed afterwards, and sets the answer. */
static int run_in_new_folder(struct case_runner *runner, struct grade_case *test,
                             struct process_result *process)
{
    const struct grade_request *request = runner->grader->request;
    char *folder;
    int status = enter_new_folder(runner->grader, &folder);
    if (!status)
        status = write_grid(GRID_FILE, request->layout, &test->grid);
    if (!status && request->extra_file)
        status = write_grid(request->extra_file, request->layout, &test->grid);
    if (!status)
        status = run_on_grid(runner, test, process);
    if (!status)
        status = read_answer(runner->grader, process, &test->answer);
    if (!status && runner->sanitized)
        read_race_logs(runner->sanitized, test->answer.race);
    leave_folder(runner->grader, folder);
    return status;
}

static bool had_to_be_stopped(const struct process_result *process)
{
    return process->end != PROCESS_EXITED && process->end != PROCESS_SIGNALLED;
}

/* Runs one case, and notes the program's answer and threads. */
static int run_case(struct grading *grading, struct case_runner *runner, struct grade_case *test)
{
    struct process_result process = {0};
    int status = run_in_new_folder(runner, test, &process);
    if (status)
        return status;

    bool exited = test->answer.end == PROCESS_EXITED;
    if (test == grading->list.cases && exited && !grading->request->build &&
        (process.code == STATUS_NOT_EXECUTABLE || process.code == STATUS_NOT_FOUND))
        return fail(EXIT_USAGE, "cannot run %s (exit status %d): %s%s", grading->name, process.code,
                    test->answer.lines[0],
                    grading->request->no_sandbox
                        ? ""
                        : "; if the sandbox hides a file from it, use --allow");
    const struct thread_tracker *tracker = &runner->grader->tracker;
    thread_tracker_collect(tracker, exited && !test->invalid_units, &grading->threads);
    if (!grading->missing_file && *tracker->counters->missing_file)
        grading->missing_file =
            text_format("%.*s", MISSING_FILE_BYTES, tracker->counters->missing_file);
    grading->limit = process.limit ? process.limit : grading->limit;
    grading->hangs += had_to_be_stopped(&process);
    return 0;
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

/* Times a few runs on the first grid on which the program exited. Their threads are left alone, so
 * their answers may change from run to run, and do not count. */
static int measure_time(struct grading *grading, struct case_runner *runner)
{
    const struct grade_case *source = NULL;
    for (int i = grading->list.count - 1; i >= 0; i--)
        if (grading->list.cases[i].answer.end == PROCESS_EXITED)
            source = &grading->list.cases[i];
    int64_t times_ns[TIMED_RUNS];
    size_t count = 0;
    while (source && count < TIMED_RUNS) {
        struct grade_case test = {.grid = source->grid, .delay = DELAY_NONE};
        struct process_result process = {0};
        int status = run_in_new_folder(runner, &test, &process);
        if (status)
            return status;
        if (process.end != PROCESS_EXITED)
            break;
        times_ns[count++] = process.ns;
    }
    grading->median_ns = median_of(times_ns, count);
    return 0;
}

/* Makes and runs the cases one kind at a time, since later kinds depend on earlier answers. */
static int run_cases(struct grader *grader, char *const *argv, const GPtrArray *readable,
                     struct grading *grading)
{
    const struct grade_request *request = grader->request;
    struct case_runner runner = {.grader = grader,
                                 .argv = argv,
                                 .readable = readable,
                                 .timeout = request->timeout,
                                 .random = {.state = request->seed}};
    struct case_list *list = &grading->list;
    int status = 0, done = 0;
    bool held_repeats_added = false;
    for (enum case_kind kind = 0; kind < KIND_COUNT && !status; kind++) {
        cases_add(list, kind, request->seed);
        for (bool kind_ended = false; done < list->count && !status && !kind_ended;) {
            int hangs_before = grading->hangs;
            status = run_case(grading, &runner, &list->cases[done++]);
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
    return status ? status : measure_time(grading, &runner);
}

static struct grading new_grading(const struct grade_request *request)
{
    return (struct grading){.request = request,
                            .list = {.one_digit_values = request->layout == LAYOUT_LINE},
                            .median_ns = NAN};
}

int grade_program(struct grader *grader, char *const *command, struct grading *grading)
{
    *grading = new_grading(grader->request);
    for (char *const *word = command; *word; word++)
        text_add_item(&grading->name, " ", "%s", *word);
    g_autoptr(GPtrArray) readable = g_ptr_array_new();
    char **argv = prepare_command(grader, command, readable);
    int status = run_cases(grader, argv, readable, grading);
    for (char **word = argv; *word; word++)
        free(*word);
    free(argv);
    return status;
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
            text_format("its build with ThreadSanitizer went past %s", limit_names[answer->limit]);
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
static int run_sanitized(struct grader *grader, const struct build *build, char *const *argv,
                         struct grading *grading)
{
    static const enum delay delays[] = {DELAY_CREATOR, DELAY_UNTIL_JOIN};
    struct case_runner runner = {.grader = grader,
                                 .argv = argv,
                                 .sanitized = build,
                                 .timeout = grader->request->timeout * SANITIZER_SLOWDOWN,
                                 .random = {.state = grader->request->seed}};
    const struct case_list *list = &grading->list;
    int last_kind = -1;
    for (int i = 0; i < list->count && list->cases[i].kind < KIND_REPEAT; i++) {
        const struct grade_case *source = &list->cases[i];
        if ((int)source->kind == last_kind || source->answer.result > RESULT_UNCLEAR)
            continue;
        last_kind = (int)source->kind;
        for (size_t k = 0; k < sizeof delays / sizeof *delays; k++) {
            struct grade_case test = {.grid = source->grid, .delay = delays[k]};
            struct process_result process = {0};
            int status = run_in_new_folder(&runner, &test, &process);
            if (!status && *test.answer.race)
                grading->race = text_format("%s", test.answer.race);
            if (status || grading->race)
                return status;
            if (test.answer.result > MAX(source->answer.result, RESULT_INVALID))
                note_sanitizer_failure(grading, &test.answer);
            if (had_to_be_stopped(&process))
                return 0;
        }
    }
    return 0;
}

/* Builds a program again, with ThreadSanitizer, and looks for a race. A program that does not read
 * its grid cannot be led through its code, so it is not tried. */
static int look_for_races(struct grader *grader, struct build *build, int program,
                          struct grading *grading)
{
    if (find_unread_case(grading) || grading->hangs == grading->list.count)
        return 0;
    if (grading->threads.openmp) {
        grading->races_unjudged = text_format("ThreadSanitizer does not see OpenMP's own locks");
        return 0;
    }
    char *executable;
    int status = build_link(build, program, BUILD_SANITIZED, &executable);
    if (!status && executable)
        status = run_sanitized(grader, build, (char *[]){executable, (char[]){GRID_FILE}, NULL},
                               grading);
    else if (!status)
        grading->races_unjudged = text_format("it cannot be built with ThreadSanitizer here");
    free(executable);
    return status;
}

/* Grades the program whose main is in source file number `program`, if it links. */
static int grade_source(struct grader *grader, struct build *build, int program,
                        struct grading *grading)
{
    g_autofree char *executable = NULL;
    int status = build_link(build, program, BUILD_PLAIN, &executable);
    if (status || !executable)
        return status;
    status = run_cases(grader, (char *[]){executable, (char[]){GRID_FILE}, NULL}, NULL, grading);
    return status ? status : look_for_races(grader, build, program, grading);
}

/* Grades each program of a submission, and keeps the one of the highest rank in `chosen`. If others
 * of that rank get different marks, the choice is an ambiguity. */
static int grade_programs(struct grader *grader, struct build *build, struct grading *chosen)
{
    const char *chosen_name = NULL, *rival_name = NULL;
    int status = 0;
    for (int i = 0; i < build->source_count && !status && !build->ambiguity; i++) {
        struct grading grading = new_grading(grader->request);
        if (build->sources[i].has_main)
            status = grade_source(grader, build, i, &grading);
        bool ran = !status && grading.list.count > 0;
        if (ran && (!chosen_name || rank_program(&grading) > rank_program(chosen))) {
            grading_free(chosen);
            *chosen = grading;
            chosen_name = build->sources[i].name;
            rival_name = NULL;
            continue;
        }
        if (ran && rank_program(&grading) == rank_program(chosen) &&
            !have_same_mark(&grading, chosen))
            rival_name = build->sources[i].name;
        grading_free(&grading);
    }
    if (rival_name && !build->ambiguity)
        build->ambiguity = text_format(
            "It holds %d programs, and %s and %s get different marks. Remove those that are not "
            "meant or, if they are by different students, name each as a submission.",
            build->program_count, chosen_name, rival_name);
    if (chosen_name && build->program_count > 1)
        chosen->build_note =
            text_format("Of its %d programs, this is %s.", build->program_count, chosen_name);
    return status;
}

int grade_submission(struct grader *grader, const char *path, struct grading *grading)
{
    *grading = new_grading(grader->request);
    struct build build = {.supervisor = &grader->supervisor};
    build_find_sources(&build, path);
    int status = enter_new_folder(grader, &build.folder);
    if (!status)
        status = build_compile(&build);
    if (!status)
        status = grade_programs(grader, &build, grading);
    if (build.ambiguity) {
        grading_free(grading);
        *grading = new_grading(grader->request);
    }
    grading->name = text_format("%s", path);
    if (!status && grading->list.count == 0)
        grading->build_error = text_format("%s", build.ambiguity ? build.ambiguity : build.error);
    else if (build.error)
        text_add_item(&grading->build_note, " ", "Part of it was left out. %s", build.error);
    leave_folder(grader, build.folder);
    build_free(&build);
    return status;
}

void grading_free(struct grading *grading)
{
    cases_drop(&grading->list, 0);
    free(grading->name);
    free(grading->missing_file);
    free(grading->build_error);
    free(grading->build_note);
    free(grading->race);
    free(grading->races_unjudged);
}

int grader_open(struct grader *grader, const struct grade_request *request)
{
    if (request->extra_file && !stays_inside(request->extra_file))
        return fail(EXIT_USAGE, "--file takes a file name inside the program's folder, not '%.80s'",
                    request->extra_file);
    const char *temporary = getenv("TMPDIR");
    temporary = temporary && *temporary ? temporary : "/tmp";
    *grader = (struct grader){.request = request, .temporary = realpath(temporary, NULL)};
    grader->home = grader->temporary ? getcwd(NULL, 0) : NULL;
    int status = grader->home ? supervisor_start(&grader->supervisor)
                              : fail(EXIT_UNFINISHED, "cannot use the folder %s: %s",
                                     grader->temporary ? "." : temporary, strerror(errno));
    if (!status && (status = thread_tracker_open(&grader->tracker)))
        supervisor_stop(&grader->supervisor);
    if (status) {
        free(grader->home);
        free(grader->temporary);
        return status;
    }
    grader->open_events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (request->build)
        build_set_environment();
    if (!request->no_sandbox) {
        grader->supervisor.sandbox = &grader->sandbox;
        status = sandbox_open(&grader->sandbox, &request->allowed);
    }
    if (status)
        grader_close(grader);
    return status;
}

void grader_close(struct grader *grader)
{
    if (grader->open_events >= 0)
        close(grader->open_events);
    if (grader->supervisor.sandbox)
        sandbox_close(&grader->sandbox);
    thread_tracker_close(&grader->tracker);
    supervisor_stop(&grader->supervisor);
    free(grader->home);
    free(grader->temporary);
}
