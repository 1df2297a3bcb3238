/* The grading is done in a child, which cleans up even if this process is killed. That child forks
 * the other workers, so they share its process group and get the same signals. Each worker takes
 * the next submission from a counter, and leaves its report in shared memory for this process to
 * print. */
#include "grader/class.h"

#include <sys/wait.h>
#include <unistd.h>

#include "grader/assess.h"
#include "support/atomic_file.h"
#include "support/program.h"
#include "support/progress.h"
#include "support/table.h"

/* The longest report is JSON with every repeat, which has about 30 KB. */
enum { REPORT_BYTES = 1 << 18 };

#define REPORT_HEADING "A report of sudoku grade"

/* The worker that takes a submission writes its outcome, and `done` last. */
struct outcome {
    bool passed, marked;
    char report[REPORT_BYTES];
    atomic_bool done;
};

/* This is in shared memory. */
struct class_run {
    /* The parent writes these. */
    const struct class_request *request;
    int count, printed;
    enum report_format format;
    GStrv report_paths;
    struct progress progress;

    /* Any worker writes these. */
    atomic_int next, finished;
    atomic_int status; /* A failure keeps all workers from taking another submission. */
    struct outcome outcomes[];
};

/* Returns the name of a submission's report: that of its file or folder, or else its whole path. */
static char *report_name(const char *submission, bool whole)
{
    g_autofree char *path = g_canonicalize_filename(submission, whole ? "/" : NULL);
    return g_strdelimit(g_strconcat((whole ? path : strrchr(path, '/')) + 1, ".txt", NULL), "/",
                        '_');
}

/* Returns a report with its heading. That has a checksum, which shows if a teacher has added to it.
 */
static char *with_heading(const char *report)
{
    return g_strdup_printf(REPORT_HEADING ", with the checksum %08x\n\n%s", g_str_hash(report),
                           report);
}

static bool has_been_edited(const char *path)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL) || !*text)
        return false;
    const char *gap = strstr(text, "\n\n");
    g_autofree char *as_written = with_heading(gap ? gap + 2 : "");
    return strcmp(text, as_written) != 0;
}

/* Gives each submission the path of its report, and checks that no other file is in its way. */
static int plan_reports(struct class_run *run)
{
    const struct class_request *request = run->request;
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool clashes = false;
    for (int i = 0; i < run->count; i++)
        clashes |= !g_hash_table_add(names, report_name(request->operands[i], false));
    run->report_paths = g_new0(char *, (size_t)run->count + 1);
    int status = make_folder(request->reports_folder);
    for (int i = 0; i < run->count && !status; i++) {
        g_autofree char *name = report_name(request->operands[i], clashes);
        char *path = g_build_filename(request->reports_folder, name, NULL);
        if (g_strv_contains((const char **)run->report_paths, path))
            status = fail(EXIT_USAGE, "two submissions would get the same report, %s", path);
        else if (!file_is_replaceable(path, REPORT_HEADING "*"))
            status = fail(EXIT_USAGE, "%s is no earlier report, and would be lost; move it", path);
        else if (has_been_edited(path))
            status = fail(EXIT_USAGE, "%s has been edited, and would be lost; move it", path);
        else
            status = atomic_file_probe(path);
        run->report_paths[i] = path;
    }
    return status;
}

static int write_report(const char *path, const struct grading *grading)
{
    struct atomic_file file;
    int status = atomic_file_open(&file, path);
    if (status)
        return status;
    g_autofree char *report = NULL;
    FILE *out = open_memstream(&report, &(size_t){0});
    if (!out)
        out_of_memory();
    report_print(out, REPORT_TEXT, grading);
    fclose(out);
    g_autofree char *whole = with_heading(report);
    fputs(whole, file.stream);
    return atomic_file_commit(&file, 1);
}

static int grade_one(struct class_run *run, struct grader *grader, int index)
{
    char **operands = run->request->operands;
    struct grading grading;
    int status = grader->request->build ? grade_submission(grader, operands[index], &grading)
                                        : grade_program(grader, operands, &grading);
    if (!status && run->report_paths)
        status = write_report(run->report_paths[index], &grading);
    if (!status) {
        struct outcome *outcome = &run->outcomes[index];
        FILE *out = fmemopen(outcome->report, REPORT_BYTES - 1, "w");
        if (!out)
            out_of_memory();
        report_print(out, run->format, &grading);
        fclose(out);
        struct assessment assessment = assess(&grading);
        outcome->passed = assessment.passed;
        outcome->marked = assessment.marked;
        outcome->done = true;
        run->finished++;
    }
    grading_free(&grading);
    return status;
}

static int work(void *argument)
{
    struct class_run *run = argument;
    /* Each worker starts the next one, and waits for it. If a fork fails, fewer do the work. */
    for (int workers = 1; workers < MIN(run->request->processes, run->count) && fork() == 0;)
        workers++;
    struct grader grader;
    int status = grader_open(&grader, &run->request->grading);
    if (grader.request->build)
        build_set_environment();
    for (int index; !status && !run->status && (index = run->next++) < run->count;)
        status = grade_one(run, &grader, index);
    if (status)
        run->status = status;
    wait(NULL);
    return 0;
}

/* Prints the reports that are next in order and finished, or all the finished ones. */
static void print_finished(struct class_run *run, bool all)
{
    for (; run->format != REPORT_ROW && run->printed < run->count; run->printed++) {
        const struct outcome *outcome = &run->outcomes[run->printed];
        if (!outcome->done && !all)
            break;
        progress_end(&run->progress);
        if (run->printed == 0 && run->format == REPORT_CSV && run->finished > 0)
            puts(CSV_HEADER);
        fputs(outcome->done ? outcome->report : "", stdout);
        fflush(stdout);
    }
}

static void show_progress(void *argument)
{
    struct class_run *run = argument;
    print_finished(run, false);
    run->progress.done = run->finished;
    progress_tick(&run->progress);
}

static void print_table(const struct class_run *run)
{
    static const char *const headers[] = {TABLE_HEADERS, NULL};
    struct table table = {.headers = headers, .fits_terminal = true};
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    int passed = 0, unmarked = 0;
    for (const struct outcome *each = run->outcomes; each < run->outcomes + run->count; each++) {
        if (!each->done)
            continue;
        g_auto(GStrv) cells = g_strsplit(each->report, "\t", 0);
        const char *note = cells[G_N_ELEMENTS(headers) - 1];
        table_row(&table, (const char **)cells);
        if (*note)
            g_ptr_array_add(notes, text_format("%s: %s", cells[0], note));
        passed += each->passed;
        unmarked += !each->marked;
    }
    table_print(stdout, &table, TABLE_TEXT);
    fputs(notes->len > 0 ? "\nNotes:\n" : "", stdout);
    for (guint i = 0; i < notes->len; i++)
        put_list_item(stdout, notes->pdata[i], TABLE_TEXT);
    printf("\n%d of %d passed", passed, run->finished);
    if (unmarked > 0)
        printf(", and a person must mark %d", unmarked);
    puts(run->report_paths ? "." : ". --reports FOLDER writes everyone's full report.");
}

/* Runs the workers, and prints what they report. */
static int run_workers(struct class_run *run)
{
    run->progress = progress_start(run->count);
    run->progress.shown &= run->request->grading.build;
    struct capture errors = {.limit = REPORT_BYTES};
    interrupts_hold();
    struct child_result result = child_run(&(struct child){.main = work,
                                                           .argument = run,
                                                           .errors = &errors,
                                                           .tick = show_progress,
                                                           .context = run,
                                                           .has_children = true});
    progress_end(&run->progress);
    print_finished(run, true);
    if (run->format == REPORT_ROW && run->finished > 0)
        print_table(run);
    /* Workers that fail all say the same, so the first line is enough. */
    g_autofree char *messages = g_string_free(errors.text, false);
    fflush(stdout);
    fwrite(messages, 1, run->status && *messages ? strcspn(messages, "\n") + 1 : strlen(messages),
           stderr);
    if (result.end != CHILD_EXITED)
        return fail(EXIT_UNFINISHED, "grading %s", result.description.text);
    if (run->status || run->finished < run->count)
        return run->status ? run->status : fail(EXIT_UNFINISHED, "a grading process died");
    for (int i = 0; i < run->count; i++)
        if (!run->outcomes[i].passed)
            return EXIT_BAD_ANSWER;
    return EXIT_GOOD;
}

int grade_class(const struct class_request *request)
{
    int count = request->grading.build ? (int)g_strv_length(request->operands) : 1;
    size_t size = sizeof(struct class_run) + (size_t)count * sizeof(struct outcome);
    struct class_run *run = shared_alloc(size);
    run->request = request;
    run->count = count;
    run->format = request->format == REPORT_TEXT && count > 1 ? REPORT_ROW : request->format;
    int status = request->reports_folder ? plan_reports(run) : 0;
    status = status ? status : run_workers(run);
    g_strfreev(run->report_paths);
    shared_free(run, size);
    return status;
}
