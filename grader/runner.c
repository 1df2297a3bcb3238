#include "grader/runner.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/personality.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "grader/layout.h"
#include "support/atomic_file.h"
#include "support/program.h"

/* The CPU time that the user's patterns may take on one output. Ordinary ones take milliseconds. A
 * limit on the elapsed time would let a busy machine change a mark. */
static const struct timeval PATTERN_CPU_TIME = {.tv_usec = 500000};

/* A sanitizer slows a program down, so its runs get this many times the usual time limit. */
static const double SANITIZER_SLOWDOWN = 3;

/* Where addresses cannot be fixed, they may lie where ThreadSanitizer cannot start. With the most
 * random bits that Linux allows, that happens in about nine runs of ten. */
enum { SANITIZER_STARTS = 150 };

/* A sanitizer writes its reports to files whose names start with this, in the program's folder. On
 * standard error they would be lost if the program reopened it. */
#define FAULT_LOG ".faults"
#define INPUT_FILE ".input"

/* These options make every version of a sanitizer look for the same faults. A cancelled thread
 * leaves AddressSanitizer's guards on its stack, where a clean-up handler would be blamed for them.
 * Looking for uses after a return keeps the variables, and so their guards, off that stack. */
static const char SANITIZER_OPTIONS[] =
    "exitcode=0:color=never:report_thread_leaks=0:atexit_sleep_ms=0:use_sigaltstack=0:"
    "max_malloc_fill_size=0:detect_stack_use_after_return=1:alloc_dealloc_mismatch=0:new_delete_"
    "type_mismatch=0";

int grader_open(struct grader *grader, const struct grade_request *request)
{
    *grader = (struct grader){.request = request,
                              .temporary = realpath(g_get_tmp_dir(), NULL),
                              .open_events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
    if (!grader->temporary)
        return fail(EXIT_UNFINISHED, "cannot use the folder %s: %s", g_get_tmp_dir(),
                    strerror(errno));
    /* With fixed addresses, a program that reads outside an array reads the same in every run, and
     * ThreadSanitizer can start on kernels that use many random bits. Some containers refuse. */
    grader->has_fixed_addresses =
        personality((unsigned)personality(0xffffffff) | ADDR_NO_RANDOMIZE) >= 0;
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

/* Writes a file with the grid, after making any folders that its name passes through. It clears
 * `watched` if the opening of that file will not be reported. */
static int write_grid(const struct grader *grader, const char *folder, const char *name,
                      const char *text, bool *watched)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!write_temporary_file(path, text, -1))
        return fail(EXIT_UNFINISHED, "cannot write %s: %s", name, strerror(errno));
    *watched &= inotify_add_watch(grader->open_events, path, IN_OPEN | IN_ACCESS) >= 0;
    return 0;
}

/* Returns what has happened to the watched files since the last call: IN_OPEN, IN_ACCESS or both.
 */
static uint32_t take_events(const struct grader *grader)
{
    uint32_t events = 0;
    /* An event on a file has no name after it, so each has the same size. */
    for (struct inotify_event event; read(grader->open_events, &event, sizeof event) > 0;)
        events |= event.mask;
    return events;
}

struct run {
    struct program *program;
    struct grade_case *test;
};

/* Runs in the program's process, just before exec. */
static void prepare_program(const void *context)
{
    const struct run *run = context;
    char cells[GRADE_SIZE * GRADE_SIZE + 1] = "";
    for (int cell = 0; cell < GRADE_SIZE * GRADE_SIZE; cell++)
        cells[cell] = (char)(CELL_OFFSET + sudoku_grid_get(&run->test->grid, cell));
    if (run->program->convention->in_source)
        g_setenv(CELLS_VARIABLE, cells, true);
    g_autofree char *options = g_strdup_printf(
        "%s:log_path=\"%s/" FAULT_LOG "\"%s", SANITIZER_OPTIONS, getenv("TMPDIR"),
        run->program->ignores_faults ? ":halt_on_error=0:symbolize=0:handle_segv=0:exitcode=134"
                                     : "");
    if (run->program->variant != BUILD_PLAIN)
        g_setenv(run->program->variant == BUILD_RACES ? "TSAN_OPTIONS" : "ASAN_OPTIONS", options,
                 true);
    thread_tracker_attach(&run->program->grader->tracker);
}

/* Goes through the files that a program has left in its folder. It takes the fault from a
 * sanitizer's log, and adds the program's own files to its output if they may hold the verdict. */
static void read_left_files(struct program *program, const char *folder, char fault[FAULT_BYTES])
{
    GString *output = program->grader->sandbox.output.text;
    const char *extra_file = program->grader->request->extra_file;
    g_autoptr(GHashTable) sources = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; program->submission && i < program->submission->count; i++)
        g_hash_table_insert(sources, program->submission->files[i].path,
                            program->submission->files[i].text);
    g_autofree char *names = NULL;
    struct dirent **entries = NULL;
    for (int i = 0, count = scandir(folder, &entries, NULL, alphasort); i < count; i++) {
        g_autofree struct dirent *entry = entries[i];
        const char *name = entry->d_name;
        g_autofree char *text = NULL, *path = g_build_filename(folder, name, NULL);
        bool is_log = g_str_has_prefix(name, FAULT_LOG);
        struct stat file;
        if ((*name == '.' && !is_log) || !strcmp(name, GRID_FILE) || !g_strcmp0(name, extra_file) ||
            lstat(path, &file) != 0 || !S_ISREG(file.st_mode) ||
            output->len + (size_t)file.st_size > MAX_OUTPUT_BYTES ||
            !g_file_get_contents(path, &text, NULL, NULL))
            continue;
        if (is_log && !*fault && !program->ignores_faults)
            describe_fault(fault, text, sources);
        if (!is_log)
            text_add_item(&names, " and ", "%.80s", name);
        if (!is_log && program->convention->reads_files)
            g_string_append_printf(output, "\n%s", text);
    }
    free(entries);
    escape_text(program->written_files, sizeof program->written_files, names ? names : "");
}

/* Returns the seconds allowed for a case. The time for which the grader may delay the threads is
 * added, so that it does not count against the program. */
static double time_limit(const struct program *program, enum delay delay)
{
    double seconds = program->grader->request->timeout *
                     (program->variant == BUILD_PLAIN ? 1 : SANITIZER_SLOWDOWN);
    return seconds > 0 && delay >= DELAY_RANDOM ? seconds + 2e-9 * (double)JOIN_WAIT_NS : seconds;
}

/* Runs the program on the grid that has been written, and notes how much of that it read. */
static int run_on_grid(struct program *program, const char *folder, struct grade_case *test,
                       struct process_result *process)
{
    struct grader *grader = program->grader;
    g_autofree char *path = g_build_filename(folder, INPUT_FILE, NULL);
    struct stat grid;
    int input = open(path, O_RDONLY | O_CLOEXEC);
    if (input < 0 || fstat(input, &grid) != 0)
        return fail(EXIT_UNFINISHED, "cannot read a grid back: %s", strerror(errno));
    take_events(grader); /* That was this process. */
    struct sudoku_random random = {.state = grader->request->seed + program->runs};
    struct thread_counters *counters = grader->tracker.counters;
    *counters = (struct thread_counters){.delay = test->delay,
                                         .seed = sudoku_random_next(&random),
                                         .is_sanitized = program->variant != BUILD_PLAIN};
    memcpy(counters->supplied, program->convention->supplied, MISSING_FILE_BYTES);
    char *without_argument[] = {program->argv[0], NULL};
    struct launch launch = {.argv =
                                program->convention->no_argument ? without_argument : program->argv,
                            .folder = folder,
                            .input = input,
                            .seconds = time_limit(program, test->delay),
                            .readable = program->readable,
                            .prepare = prepare_program,
                            .context = &(struct run){.program = program, .test = test}};
    int status = sandbox_run(&grader->sandbox, &launch, process);
    /* C's stdio reads ahead, but gives back what it has not used when the program exits. A program
     * need not read the last line break. */
    off_t used = lseek(input, 0, SEEK_CUR);
    close(input);
    uint32_t events = take_events(grader);
    if (events & IN_OPEN || (program->convention->in_source && program->convention->found) ||
        used >= grid.st_size - 1)
        test->grid_use = GRID_READ;
    else
        test->grid_use = events & IN_ACCESS ? GRID_PARTLY_READ : GRID_NOT_READ;
    test->ns = process->ns;
    return status;
}

struct answer_job {
    const struct program *program;
    const struct process_result *process;
    struct program_answer answer;
};

static int work_out_answer(void *argument)
{
    struct answer_job *job = argument;
    if (job->program->grader->request->timeout > 0)
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = PATTERN_CPU_TIME}, NULL);
    job->answer = answer_of_program(&job->program->convention->rules, job->process);
    return 0;
}

/* Works out a program's answer. regexec cannot be interrupted, and some patterns take it very long,
 * so the user's patterns are tried in a child, which a timer ends. */
static struct program_answer read_answer(const struct program *program,
                                         const struct process_result *process)
{
    const struct answer_rules *rules = &program->convention->rules;
    if (!rules->says_valid && !rules->says_invalid)
        return answer_of_program(rules, process);
    struct answer_job *job = shared_alloc(sizeof *job);
    *job = (struct answer_job){.program = program,
                               .process = process,
                               .answer = {.result = RESULT_UNCLEAR, .too_long = true}};
    child_run(&(struct child){.main = work_out_answer, .argument = job});
    struct program_answer answer = job->answer;
    shared_free(job, sizeof *job);
    return answer;
}

static int run_in_new_folder(struct program *program, struct grade_case *test)
{
    const struct grader *grader = program->grader;
    g_autofree char *grid = layout_fill(program->convention->layout, &test->grid);
    g_autofree char *input = g_strconcat(program->convention->typed, grid, NULL);
    const char *names[] = {INPUT_FILE, GRID_FILE, grader->request->extra_file, NULL};
    struct process_result process;
    bool watched = true;
    char *folder, fault[FAULT_BYTES] = "";
    int status = grader_make_folder(grader, &folder);
    for (int i = 0; names[i] && !status; i++)
        status = write_grid(grader, folder, names[i], i == 0 ? input : grid, &watched);
    if (!status && !(status = run_on_grid(program, folder, test, &process))) {
        read_left_files(program, folder, fault);
        process.output = grader->sandbox.output.text->str;
        test->answer = read_answer(program, &process);
    }
    if (program->variant != BUILD_PLAIN)
        memcpy(test->answer.fault, fault, FAULT_BYTES);
    /* If the files could not be watched, the program gets the benefit of the doubt. */
    test->grid_use = watched ? test->grid_use : GRID_READ;
    grader_remove_folder(folder);
    return interrupt_is_held() ? EXIT_UNFINISHED : status;
}

int run_case(struct program *program, struct grade_case *test)
{
    /* A sanitizer that cannot start ends the program before it loads the tracker. */
    bool needs_luck = program->variant != BUILD_PLAIN && !program->grader->has_fixed_addresses;
    int status = 0, starts = needs_luck ? SANITIZER_STARTS : 1;
    do
        status = run_in_new_folder(program, test);
    while (!status && --starts > 0 && !program->grader->tracker.counters->loaded &&
           (test->answer.end == CHILD_EXITED || test->answer.end == CHILD_CRASHED));
    program->runs++;
    return status;
}
