#include "harness/measure/paired_builds.h"

#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/child.h"
#include "harness/base/clock.h"
#include "harness/base/program.h"
#include "harness/base/progress.h"
#include "harness/measure/warnings.h"
#include "harness/results/store.h"
#include "libsudoku/random.h"

struct turn {
    const struct paired_builds *builds;
    int side, round;
    char *csv, *log;
};

static int exec_bench(void *argument)
{
    const struct turn *turn = argument;
    const struct paired_builds *builds = turn->builds;
    char **argv = must_alloc((size_t)builds->option_count + 6, sizeof *argv), **next = argv;
    *next++ = turn->side ? program_invocation_name : must_format("%s", builds->programs[0]);
    for (int i = 0; i < builds->option_count; i++)
        *next++ = builds->options[i];
    *next++ = must_format("--trials=1");
    *next++ =
        must_format("--n=%d", builds->runs > builds->rounds ? builds->runs / builds->rounds : 1);
    *next++ = must_format("--seed=%" PRIu64, builds->seed + (uint64_t)turn->round);
    *next = must_format("--out=%s", turn->csv);
    if (freopen("/dev/null", "r", stdin) && freopen("/dev/null", "w", stdout) &&
        freopen(turn->log, "w", stderr))
        execv(builds->programs[turn->side], argv);
    fprintf(stderr, "%s\n", strerror(errno));
    fflush(stderr);
    _exit(EXIT_USAGE);
}

static void absorb(struct results *all, const struct results *one, int round, int rounds)
{
    if (!all->context)
        all->context = json_incref(one->context);
    for (int i = 0; i < one->count; i++) {
        const struct record *from = &one->records[i];
        struct record *to = results_counterpart(all, one, i);
        if (!to) {
            to = results_add(all, &from->asked);
            to->samples = must_alloc((size_t)rounds, sizeof *to->samples);
            to->trials = must_alloc((size_t)rounds, sizeof *to->trials);
        }
        to->status = from->status > to->status ? from->status : to->status;
        bool timed = record_has_time(from);
        to->samples[to->sample_count++] = (struct sample){
            from->summary.median.value, NAN, NAN, NAN, NAN, timed ? OUTCOME_OK : OUTCOME_TIMEOUT};
        to->trials[to->trial_count++] = (struct trial){round, 1, 1, NAN, NAN, NAN, NAN, NAN};
    }
}

static int fail_with_log(const struct turn *turn, struct child_result result)
{
    char line[512] = "";
    FILE *log = fopen(turn->log, "re");
    if (log && !fgets(line, sizeof line, log))
        *line = '\0';
    if (log)
        fclose(log);
    line[strcspn(line, "\n")] = '\0';
    return fail(result.end == CHILD_EXITED && result.status != EXIT_UNFINISHED ? EXIT_USAGE
                                                                               : EXIT_UNFINISHED,
                "%s %s, and left no results%s%s",
                turn->side ? "this build" : turn->builds->programs[0], result.what.text,
                *line ? ": " : "", line);
}

/* A wrong or failed case does not end the builds: it is in the summary, marked. */
static int take_turn(struct paired_builds *builds, struct turn *turn)
{
    struct child_result result = child_run(&(struct child){exec_bench, turn});
    char *summary = store_path(turn->csv, FILE_SUMMARY);
    struct results one = {0};
    int status = result.end != CHILD_EXITED || access(summary, F_OK) != 0
                     ? fail_with_log(turn, result)
                     : store_load(&one, summary);
    absorb(&builds->results[turn->side], &one, turn->round, builds->rounds);
    results_free(&one);
    free(summary);
    return status;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *walk)
{
    (void)file, (void)kind, (void)walk;
    return remove(path);
}

int paired_builds_run(struct paired_builds *builds)
{
    const char *temporary = getenv("TMPDIR");
    char *folder =
        must_format("%s/sudoku-bench-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    interrupts_hold();
    int status = 0;
    struct sudoku_random random = {builds->seed};
    struct progress progress = progress_start(2.0 * builds->rounds);
    double others = others_cpu_seconds();
    size_t stem = strlen(folder) - strlen("XXXXXX");
    for (int step = 0, first = 0; step < 2 * builds->rounds && !status; step++) {
        memset(folder + stem, 'X', strlen("XXXXXX"));
        if (!mkdtemp(folder)) {
            status = fail(EXIT_UNFINISHED, "cannot make %s: %s", folder, strerror(errno));
            break;
        }
        first = step % 2 ? first : sudoku_random_below(&random, 2);
        struct turn turn = {builds, (first + step) % 2, step / 2,
                            must_format("%s/turn.csv", folder), must_format("%s/log", folder)};
        status = take_turn(builds, &turn);
        nftw(folder, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
        free(turn.csv);
        free(turn.log);
        progress_step(&progress);
    }
    progress_end(&progress);
    free(folder);
    /* A single turn is too short to judge the machine by, and always has too few trials. */
    struct experiment whole = {.seconds = (double)(now_ns() - progress.start_ns) / 1e9,
                               .others_seconds = others_cpu_seconds() - others};
    for (int side = 0; side < 2 && !status; side++) {
        results_summarise(&builds->results[side]);
        whole.results = builds->results[side];
        json_object_set_new(whole.results.context, "warnings", warnings_find(&whole));
    }
    return status;
}
