#include "harness/experiment/other_build.h"

#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/results/store.h"
#include "support/program.h"

enum { PROBE_TIMEOUT_S = 10 };

/* One start of the build. */
struct call {
    struct other_build *build;
    int mailbox_fd; /* 0 unless the build is to serve */
    int runs, trials;
    uint64_t seed;
    char *csv, *log;
};

static _Noreturn void exec_quietly(const char *program, char **argv, const char *log)
{
    if (freopen("/dev/null", "r", stdin) && freopen("/dev/null", "w", stdout) &&
        freopen(log, "w", stderr))
        execv(program, argv);
    fprintf(stderr, "%s\n", strerror(errno));
    fflush(stderr);
    _exit(EXIT_USAGE);
}

static int exec_probe(void *argument)
{
    const struct other_build *build = argument;
    char *argv[] = {must_format("bench"), must_format("serve"), must_format("--help"), NULL};
    exec_quietly(build->program, argv, "/dev/null");
}

bool other_build_serves(struct other_build *build)
{
    struct child_result result = child_run(
        &(struct child){.main = exec_probe, .argument = build, .hang_timeout_s = PROBE_TIMEOUT_S});
    return result.end == CHILD_EXITED && result.status == EXIT_GOOD;
}

static int exec_bench(void *argument)
{
    const struct call *call = argument;
    const struct other_build *build = call->build;
    char **argv = must_alloc((size_t)build->option_count + 7, sizeof *argv), **next = argv;
    /* Both builds get one name, since its length moves the stack, and that can change a time. */
    *next++ = program_invocation_name;
    if (call->mailbox_fd && dup2(call->mailbox_fd, SERVE_FD) >= 0)
        *next++ = must_format("serve");
    for (int i = 0; i < build->option_count; i++)
        *next++ = build->options[i];
    *next++ = must_format("--trials=%d", call->trials);
    *next++ = must_format("--n=%d", call->runs);
    *next++ = must_format("--seed=%" PRIu64, call->seed);
    *next = must_format("--out=%s", call->csv);
    exec_quietly(build->program, argv, call->log);
}

/* Says that the build failed, and quotes the last line of its log, which should say why. */
static int fail_with_log(const struct call *call, struct child_result result)
{
    char line[512] = "";
    FILE *log = fopen(call->log, "re");
    while (log && fgets(line, sizeof line, log))
        continue;
    if (log)
        fclose(log);
    line[strcspn(line, "\n")] = '\0';
    return fail(result.end == CHILD_EXITED && result.status != EXIT_UNFINISHED ? EXIT_USAGE
                                                                               : EXIT_UNFINISHED,
                "%s %s, and left no results%s%s", call->build->name, result.description.text,
                *line ? ": " : "", line);
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *walk)
{
    (void)file, (void)kind, (void)walk;
    return remove(path);
}

/* Runs the build with its output in a temporary folder, and loads its summary. A wrong or failed
 * case is no error here, since the summary marks it. */
static int make_call(struct call call, struct results *results)
{
    struct other_build *build = call.build;
    const char *temporary = getenv("TMPDIR");
    char *folder =
        must_format("%s/sudoku-bench-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    int status =
        mkdtemp(folder) ? 0 : fail(EXIT_UNFINISHED, "cannot make %s: %s", folder, strerror(errno));
    if (!status) {
        call.csv = must_format("%s/results.csv", folder);
        call.log = must_format("%s/log", folder);
        build->child = (struct child){.main = exec_bench,
                                      .argument = &call,
                                      .link = build->mailbox ? &build->mailbox->link : NULL,
                                      .has_children = true};
        struct child_result result = child_run(&build->child);
        char *summary = store_path(call.csv, FILE_SUMMARY);
        bool ended_well = result.end == (call.mailbox_fd ? CHILD_PAUSED : CHILD_EXITED);
        status = ended_well && access(summary, F_OK) == 0 ? store_load(results, summary)
                                                          : fail_with_log(&call, result);
        nftw(folder, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
        build->child.argument = NULL;
        free(summary);
        free(call.csv);
        free(call.log);
    }
    free(folder);
    return status;
}

int other_build_measure(struct other_build *build, int runs, uint64_t seed, struct results *results)
{
    return make_call((struct call){.build = build, .runs = runs, .trials = 1, .seed = seed},
                     results);
}

int other_build_serve(struct other_build *build, int runs, int trials, uint64_t seed,
                      struct results *results)
{
    const struct call call = {.build = build,
                              .mailbox_fd = memory_file(sizeof *build->mailbox),
                              .runs = runs,
                              .trials = trials,
                              .seed = seed};
    if (call.mailbox_fd < 0 || !(build->mailbox = memory_file_map(call.mailbox_fd, true)))
        out_of_memory();
    int status = make_call(call, results);
    close(call.mailbox_fd);
    return status;
}

int other_build_send(struct other_build *build)
{
    struct child_result result = child_resume(&build->child);
    build->mailbox->reason[sizeof build->mailbox->reason - 1] = '\0';
    return result.end == CHILD_PAUSED
               ? 0
               : fail(EXIT_UNFINISHED, "%s %s", build->name, result.description.text);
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
