#include "harness/experiment/other_build.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/results/store.h"
#include "support/atomic_file.h"
#include "support/program.h"

struct server_start {
    const char *program;
    const char *const *options;
    int mailbox_fd;
    const char *csv, *log;
};

static int exec_server(void *argument)
{
    const struct server_start *start = argument;
    GPtrArray *argv = g_ptr_array_new();
    /* Both builds get one name, since its length moves the stack, and that can change a time. */
    g_ptr_array_add(argv, program_invocation_name);
    g_ptr_array_add(argv, g_strdup("serve"));
    for (const char *const *option = start->options; *option; option++)
        g_ptr_array_add(argv, g_strdup(*option));
    g_ptr_array_add(argv, g_strconcat("--out=", start->csv, NULL));
    g_ptr_array_add(argv, NULL);
    if (freopen("/dev/null", "r", stdin) && freopen("/dev/null", "w", stdout) &&
        freopen(start->log, "w", stderr) && dup2(start->mailbox_fd, SERVE_FD) >= 0)
        execv(start->program, (char **)argv->pdata);
    dprintf(STDERR_FILENO, "%s\n", strerror(errno));
    return EXIT_USAGE;
}

/* Says that the build failed, and quotes the last line of its log, which should say why. */
static int fail_with_log(const struct server_start *start, struct child_result result)
{
    g_autofree char *log = NULL;
    const char *line = g_file_get_contents(start->log, &log, NULL, NULL) ? g_strchomp(log) : "";
    line = strrchr(line, '\n') ? strrchr(line, '\n') + 1 : line;
    return fail(result.end == CHILD_EXITED && result.status != EXIT_UNFINISHED ? EXIT_USAGE
                                                                               : EXIT_UNFINISHED,
                "%s %s, and left no results%s%s", start->program, result.description.text,
                *line ? ": " : "", line);
}

int other_build_serve(struct other_build *build, const char *const *options, struct results *cases)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp("sudoku-bench-XXXXXX", &error);
    if (!folder)
        return fail(EXIT_UNFINISHED, "%s", error->message);
    g_autofree char *csv = g_build_filename(folder, "cases.csv", NULL);
    g_autofree char *summary = store_path(csv, FILE_SUMMARY);
    g_autofree char *log = g_build_filename(folder, "log", NULL);
    struct server_start start = {.program = build->program,
                                 .options = options,
                                 .mailbox_fd = memory_file(sizeof *build->mailbox),
                                 .csv = csv,
                                 .log = log};
    if (start.mailbox_fd < 0 || !(build->mailbox = memory_file_map(start.mailbox_fd, true)))
        out_of_memory();
    build->child = (struct child){.main = exec_server,
                                  .argument = &start,
                                  .link = &build->mailbox->link,
                                  .has_children = true};
    struct child_result result = child_run(&build->child);
    build->child.argument = NULL;
    int status =
        result.end == CHILD_PAUSED ? store_load(cases, summary) : fail_with_log(&start, result);
    close(start.mailbox_fd);
    remove_folder(folder);
    return status;
}

/* Sends the command that is in the mailbox, and copies the reply to the trial. */
static void send_command(struct live_trial *trial)
{
    struct other_build *build = trial->served.build;
    const struct mailbox *mailbox = build->mailbox;
    struct trial_report *report = trial->report;
    struct child_result result = child_resume(&build->child);
    if (result.end != CHILD_PAUSED) {
        if (result.end != CHILD_INTERRUPTED)
            tell("%s %s", build->program, result.description.text);
        trial->state = TRIAL_INTERRUPTED;
        return;
    }
    trial->state = mailbox->paused ? TRIAL_PAUSED : TRIAL_ENDED;
    report->finished = mailbox->status != CASE_FAILED;
    if (mailbox->status >= CASE_FAILED)
        g_strlcpy(report->fault, mailbox->reason, sizeof report->fault);
    int runs = MIN(mailbox->runs, MIN(MOST_RUNS_A_TURN, trial->request.runs - report->trial.runs));
    for (int i = 0; i < runs; i++) {
        struct sample *sample = &report->samples[report->trial.runs++];
        *sample = sample_new(mailbox->wall_ns[i]);
        sample->outcome = isinf(sample->wall_ns) ? OUTCOME_TIMEOUT : OUTCOME_OK;
        sample->turn = report->turn.number;
    }
}

void other_build_start_trial(struct live_trial *trial)
{
    struct mailbox *mailbox = trial->served.build->mailbox;
    trial->report->trial = trial_new(trial->round, 1);
    mailbox->command = SERVE_START;
    mailbox->index = trial->served.index;
    mailbox->round = trial->round;
    mailbox->steps_per_ns = trial->request.steps_per_ns;
    send_command(trial);
    trial->wanted_turns = mailbox->turns;
}

/* A group of two is never measured in parts, so the turn's `total` is the number of turns. */
void other_build_take_turn(struct live_trial *trial)
{
    struct mailbox *mailbox = trial->served.build->mailbox;
    mailbox->command = SERVE_TURN;
    mailbox->turns = (int32_t)trial->report->turn.total;
    send_command(trial);
}

/* The server is asked to exit and not simply killed, so that the CPU time of its trials counts as
 * ours, and not as other load. */
void other_build_end(struct other_build *build)
{
    if (build->child.pid) {
        build->mailbox->command = SERVE_END;
        child_resume(&build->child);
        child_kill(&build->child);
    }
    if (build->mailbox)
        shared_free(build->mailbox, sizeof *build->mailbox);
    build->mailbox = NULL;
}
