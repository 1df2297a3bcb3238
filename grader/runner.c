#include "grader/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "libsudoku/write.h"
#include "support/atomic_file.h"
#include "support/program.h"

/* The CPU time that the user's patterns may take on one output. Ordinary ones take milliseconds. A
 * limit on the elapsed time would let a busy machine change a mark. */
static const struct timeval PATTERN_CPU_TIME = {.tv_usec = 500000};

/* ThreadSanitizer slows a program down, so its runs get this many times the usual time limit. */
static const double SANITIZER_SLOWDOWN = 3;

/* ThreadSanitizer writes its reports to files whose names start with this, in the program's folder.
 * On standard error they would be lost if the program reopened it. */
#define RACE_LOG ".races"

int grader_open(struct grader *grader, const struct grade_request *request)
{
    *grader = (struct grader){.request = request,
                              .temporary = g_canonicalize_filename(g_get_tmp_dir(), NULL),
                              .open_events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
    int status = thread_tracker_open(&grader->tracker);
    return status || request->no_sandbox ? status
                                         : sandbox_open(&grader->sandbox, &request->allowed);
}

int grader_make_folder(const struct grader *grader, char **folder)
{
    *folder = g_build_filename(grader->temporary, "sudoku-grade-XXXXXX", NULL);
    if (mkdtemp(*folder))
        return 0;
    **folder = '\0'; /* The name may be that of somebody else's folder. */
    return fail(EXIT_UNFINISHED, "cannot make a folder in %s: %s", grader->temporary,
                strerror(errno));
}

void grader_remove_folder(char *folder)
{
    remove_folder(folder);
    /* A program may have made folders that are closed to their owner, or too deep for a path. */
    const char *argv[] = {"/bin/sh", "-c", "chmod -R u+rwx \"$0\"; rm -rf \"$0\"", folder, NULL};
    if (access(folder, F_OK) == 0)
        g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, NULL, NULL,
                     NULL);
    g_free(folder);
}

void write_in_layout(FILE *out, enum grid_layout layout, const struct sudoku_grid *grid)
{
    static const char *const between_cells[] = {
        [LAYOUT_GRID] = " ", [LAYOUT_LINE] = "", [LAYOUT_CSV] = ",", [LAYOUT_TSV] = "\t"};
    sudoku_write_joined(out, grid, between_cells[layout], layout == LAYOUT_LINE ? "" : "\n", "\n");
}

/* Writes the grid to a file, after making any folders that its name passes through. It clears
 * `watched` if the opening of that file will not be reported. */
static int write_grid(const struct grader *grader, const char *folder, const char *name,
                      const struct sudoku_grid *grid, bool *watched)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    FILE *file = g_mkdir_with_parents(parent, S_IRWXU) == 0 ? fopen(path, "w") : NULL;
    if (file)
        write_in_layout(file, grader->request->layout, grid);
    if (!file || fclose(file) != 0)
        return fail(EXIT_UNFINISHED, "cannot write %s: %s", name, strerror(errno));
    *watched &= inotify_add_watch(grader->open_events, path, IN_OPEN) >= 0;
    return 0;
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
    const struct program *program = context;
    thread_tracker_attach(&program->grader->tracker);
    if (!program->sanitized)
        return;
    g_autofree char *options = g_strdup_printf(
        "exitcode=0:report_thread_leaks=0:atexit_sleep_ms=0:color=never:log_path=\"%s/%s\"",
        getenv("TMPDIR"), RACE_LOG);
    g_setenv("TSAN_OPTIONS", options, true);
}

/* Describes a race that ThreadSanitizer has logged in a folder, or leaves `race` empty. */
static void read_race_logs(const struct program *program, const char *folder, char race[RACE_BYTES])
{
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && !*race && (name = g_dir_read_name(files));) {
        g_autofree char *log = NULL, *path = g_build_filename(folder, name, NULL);
        struct stat file;
        if (g_str_has_prefix(name, RACE_LOG) && lstat(path, &file) == 0 && S_ISREG(file.st_mode) &&
            g_file_get_contents(path, &log, NULL, NULL))
            describe_race(race, log, program->sanitized);
    }
}

/* Returns the seconds allowed for a case. The time for which the grader may delay the threads is
 * added, so that it does not count against the program. */
static double time_limit(const struct program *program, enum delay delay)
{
    double seconds =
        program->grader->request->timeout * (program->sanitized ? SANITIZER_SLOWDOWN : 1);
    return seconds > 0 && delay >= DELAY_RANDOM ? seconds + 2e-9 * (double)JOIN_WAIT_NS : seconds;
}

/* Runs the program on the grid that has been written, and notes how much of that it read. */
static int run_on_grid(struct program *program, const char *folder, struct grade_case *test,
                       struct process_result *process)
{
    struct grader *grader = program->grader;
    g_autofree char *path = g_build_filename(folder, GRID_FILE, NULL);
    struct stat grid;
    int input = open(path, O_RDONLY | O_CLOEXEC);
    if (input < 0 || fstat(input, &grid) != 0)
        return fail(EXIT_UNFINISHED, "cannot read " GRID_FILE ": %s", strerror(errno));
    grid_was_opened(grader); /* That was this process. */
    struct sudoku_random random = {.state = grader->request->seed + program->runs++};
    *grader->tracker.counters =
        (struct thread_counters){.delay = test->delay,
                                 .seed = sudoku_random_next(&random),
                                 .supply_missing_files = grader->request->build};
    struct launch launch = {.argv = program->argv,
                            .folder = folder,
                            .input = input,
                            .seconds = time_limit(program, test->delay),
                            .readable = program->readable,
                            .prepare = prepare_program,
                            .context = program};
    int status = sandbox_run(&grader->sandbox, &launch, process);
    /* C's stdio reads ahead, but gives back what it has not used when the program exits. A program
     * need not read the last line break. */
    off_t used = lseek(input, 0, SEEK_CUR);
    close(input);
    if (grid_was_opened(grader) || used >= grid.st_size - 1)
        test->grid_use = GRID_READ;
    else
        test->grid_use = used > 0 ? GRID_PARTLY_READ : GRID_NOT_READ;
    test->ns = process->ns;
    return status;
}

struct answer_job {
    const struct grade_request *request;
    const struct process_result *process;
    struct program_answer answer;
};

static int work_out_answer(void *argument)
{
    struct answer_job *job = argument;
    if (job->request->timeout > 0)
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = PATTERN_CPU_TIME}, NULL);
    job->answer = answer_of_program(&job->request->rules, job->process);
    return 0;
}

/* Works out a program's answer. regexec cannot be interrupted, and some patterns take it very long,
 * so the user's patterns are tried in a child, which a timer ends. */
static struct program_answer read_answer(const struct grade_request *request,
                                         const struct process_result *process)
{
    if (!request->rules.says_valid && !request->rules.says_invalid)
        return answer_of_program(&request->rules, process);
    struct answer_job *job = shared_alloc(sizeof *job);
    *job = (struct answer_job){.request = request,
                               .process = process,
                               .answer = {.result = RESULT_UNCLEAR, .too_long = true}};
    child_run(&(struct child){.main = work_out_answer, .argument = job});
    struct program_answer answer = job->answer;
    shared_free(job, sizeof *job);
    return answer;
}

int run_case(struct program *program, struct grade_case *test)
{
    const struct grader *grader = program->grader;
    struct process_result process;
    bool watched = true;
    char *folder;
    int status = grader_make_folder(grader, &folder);
    if (!status)
        status = write_grid(grader, folder, GRID_FILE, &test->grid, &watched);
    if (!status && grader->request->extra_file)
        status = write_grid(grader, folder, grader->request->extra_file, &test->grid, &watched);
    if (!status)
        status = run_on_grid(program, folder, test, &process);
    if (!status)
        test->answer = read_answer(grader->request, &process);
    if (!status && program->sanitized)
        read_race_logs(program, folder, test->answer.race);
    /* If the files could not be watched, the program gets the benefit of the doubt. */
    test->grid_use = watched ? test->grid_use : GRID_READ;
    grader_remove_folder(folder);
    return interrupt_is_held() ? EXIT_UNFINISHED : status;
}
