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
#include "harness/results/summary.h"
#include "libsudoku/random.h"

struct step {
    const struct paired_builds *builds;
    int side, round;
    char *csv, *log;
};

static int exec_bench(void *argument)
{
    const struct step *step = argument;
    const struct paired_builds *builds = step->builds;
    char **argv = must_alloc((size_t)builds->option_count + 6, sizeof *argv), **next = argv;
    *next++ = step->side ? program_invocation_name : must_format("%s", builds->programs[0]);
    for (int i = 0; i < builds->option_count; i++)
        *next++ = builds->options[i];
    *next++ = must_format("--trials=1");
    *next++ =
        must_format("--n=%d", builds->runs > builds->rounds ? builds->runs / builds->rounds : 1);
    *next++ = must_format("--seed=%" PRIu64, builds->seed + (uint64_t)step->round);
    *next = must_format("--out=%s", step->csv);
    if (freopen("/dev/null", "r", stdin) && freopen("/dev/null", "w", stdout) &&
        freopen(step->log, "w", stderr))
        execv(builds->programs[step->side], argv);
    fprintf(stderr, "%s\n", strerror(errno));
    fflush(stderr);
    _exit(EXIT_USAGE);
}

static void absorb(struct results *all, const struct results *one, int round, int rounds)
{
    if (!all->context)
        all->context = json_incref(one->context);
    int *match = results_match(one, all);
    for (int i = 0; i < one->count; i++) {
        const struct record *from = &one->records[i];
        struct record *to = match[i] < 0 ? results_add(all, &from->asked) : &all->records[match[i]];
        if (match[i] < 0) {
            *to = *from;
            to->samples = must_alloc((size_t)rounds, sizeof *to->samples);
            to->trials = must_alloc((size_t)rounds, sizeof *to->trials);
        }
        record_mark(to, from->status, "");
        struct sample *sample = &to->samples[to->sample_count++];
        *sample = sample_new(from->summary.median.value);
        sample->outcome = record_has_time(from) ? OUTCOME_OK : OUTCOME_TIMEOUT;
        to->trials[to->trial_count] = trial_new(round, 1);
        to->trials[to->trial_count++].runs = 1;
    }
    free(match);
}

static int fail_with_log(const struct step *step, struct child_result result)
{
    char line[512] = "";
    FILE *log = fopen(step->log, "re");
    if (log && !fgets(line, sizeof line, log))
        *line = '\0';
    if (log)
        fclose(log);
    line[strcspn(line, "\n")] = '\0';
    return fail(result.end == CHILD_EXITED && result.status != EXIT_UNFINISHED ? EXIT_USAGE
                                                                               : EXIT_UNFINISHED,
                "%s %s, and left no results%s%s",
                step->side ? "this build" : step->builds->programs[0], result.what.text,
                *line ? ": " : "", line);
}

/* A wrong or failed case does not end the comparison: it is in the summary, marked. */
static int take_step(struct paired_builds *builds, struct step *step)
{
    struct child_result result = child_run(&(struct child){exec_bench, step});
    char *summary = store_path(step->csv, FILE_SUMMARY);
    struct results one = {.schema = builds->results->schema};
    int status = result.end != CHILD_EXITED || access(summary, F_OK) != 0
                     ? fail_with_log(step, result)
                     : store_load(&one, summary);
    absorb(&builds->results[step->side], &one, step->round, builds->rounds);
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
    for (int at = 0, first = 0; at < 2 * builds->rounds && !status; at++) {
        memset(folder + stem, 'X', strlen("XXXXXX"));
        if (!mkdtemp(folder)) {
            status = fail(EXIT_UNFINISHED, "cannot make %s: %s", folder, strerror(errno));
            break;
        }
        first = at % 2 ? first : sudoku_random_below(&random, 2);
        struct step step = {builds, (first + at) % 2, at / 2, must_format("%s/turn.csv", folder),
                            must_format("%s/log", folder)};
        status = take_step(builds, &step);
        nftw(folder, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
        free(step.csv);
        free(step.log);
        progress_step(&progress);
    }
    progress_end(&progress);
    free(folder);
    /* A single step is too short to judge the machine by, and always has too few trials. */
    struct experiment whole = {.seconds = (double)(now_ns() - progress.start_ns) / 1e9,
                               .others_seconds = others_cpu_seconds() - others};
    for (int side = 0; side < 2 && !status; side++) {
        results_summarise(&builds->results[side]);
        whole.results = builds->results[side];
        json_object_set_new(whole.results.context, "warnings", warnings_find(&whole));
    }
    return status;
}
