/* Usage: soak STRATEGY THREADS CHECKS REPAIRS MILLISECONDS
 *
 * Runs one strategy until it has made that many checks and repairs or the time is up, and prints
 * the counts that it reached. It fails on a wrong answer, a hang, or growth in memory, threads or
 * descriptors. tests/soak.sh runs it for each strategy.
 *
 * A pool is most likely to go wrong as its workers fall asleep or wake. So while most runs follow
 * each other at once, some come after an idle gap, and some are given extra work (a grain) so that
 * they last long enough for sleeping workers to wake and take part. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "generator/fill.h"
#include "generator/inject.h"
#include "harness/runtime/grain.h"
#include "strategies/registry.h"
#include "support/clock.h"
#include "support/program.h"
#include "workloads/sudoku/reference.h"

enum {
    MOST_ERRORS = 8,
    GRIDS = 64,          /* Grids are reused, since making one takes longer than checking it. */
    HANG_TIMEOUT_S = 60, /* If one run takes longer, SIGALRM ends the process. */
    WARM_RUNS = 200,     /* Growth is measured only after at least this many runs. */
    SLACK_KB = 2048, /* Memory may grow this much, which is 2 bytes a run over a million runs. */
};

/* The gaps match the times after which the pools change how they wait. Each actual gap is random,
 * from half of its nominal length to twice that length. */
enum {
    SHORT_GAP_US = 200,  /* the time for which idle workers of pool and steal spin */
    LONG_GAP_US = 64000, /* the same as steal's WATCH_NS */
    GRAIN_NS = 4000,     /* work for each unit; enough that steal wakes its workers */
    RUNS_PER_SHORT_GAP = 256,
    RUNS_PER_LONG_GAP = 200000,
    RUNS_PER_GRAIN = 256,
};

static const struct sudoku_shape nine = {9, 3, 3};

struct flawed_grid {
    struct sudoku_grid grid;
    int errors;
};

struct counts {
    long checks, repairs, cancellations, short_gaps, long_gaps;
    long grained; /* runs with a grain */
    long helped;  /* checks in which a worker other than the first found an error */
};

struct soak {
    struct team team;
    /* The first index says whether the work has a grain, and the second is the cancel policy. */
    struct check *checks[2][2];
    struct repair *repairs[2][2];
    struct flawed_grid grids[GRIDS];
    struct sudoku_random random;
    long most_checks, most_repairs;
    int64_t most_ns;
    struct counts done;
};

struct footprint {
    long threads, descriptors, resident_kb;
};

static long count_entries(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        exit(fail(EXIT_UNFINISHED, "cannot read %s", path));
    long count = -2; /* The entries . and .. do not count. */
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static struct footprint footprint_now(void)
{
    char line[256] = "";
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        exit(fail(EXIT_UNFINISHED, "cannot read /proc/self/status"));
    while (fgets(line, sizeof line, status) && !strstr(line, "VmRSS:"))
        continue;
    fclose(status);
    return (struct footprint){count_entries("/proc/self/task"), count_entries("/proc/self/fd"),
                              strtol(line + strlen("VmRSS:"), NULL, 10)};
}

/* Returns a message about what has grown since `before`, or NULL if nothing has. Memory is not
 * checked under a sanitizer, which holds on to what has been freed. */
static const char *growth_since(struct footprint before)
{
    struct footprint after = footprint_now();
    /* A thread that has been joined can still be listed for a moment. */
    for (int tries = 0; after.threads > before.threads && tries < 100; tries++) {
        usleep(100000);
        after = footprint_now();
    }
    const char *sanitizers = getenv("SANITIZERS");
    if (after.threads > before.threads)
        return "threads were left behind";
    if (after.descriptors > before.descriptors)
        return "descriptors were left open";
    if (after.resident_kb > before.resident_kb + SLACK_KB && !(sanitizers && *sanitizers))
        return "memory grew";
    return NULL;
}

static bool one_in(struct soak *soak, int chances)
{
    return sudoku_random_below(&soak->random, chances) == 0;
}

static void make_grid(struct soak *soak, struct flawed_grid *flawed)
{
    struct injected_error errors[MOST_ERRORS];
    flawed->errors = 1 + sudoku_random_below(&soak->random, MOST_ERRORS);
    generate_grid(nine, &soak->random, flawed->grid.cells);
    if (inject_errors(&flawed->grid, flawed->errors, &default_error_kinds, &soak->random, errors))
        out_of_memory();
}

/* Sometimes sleeps before a run, and returns whether it did. The first long gap comes early, so
 * that even a short soak has one. */
static bool maybe_idle(struct soak *soak, long run)
{
    bool is_long = run % RUNS_PER_LONG_GAP == WARM_RUNS;
    if (!is_long && !one_in(soak, RUNS_PER_SHORT_GAP))
        return false;
    int nominal = is_long ? LONG_GAP_US : SHORT_GAP_US;
    usleep((useconds_t)(nominal / 2 + sudoku_random_below(&soak->random, nominal * 3 / 2)));
    soak->done.long_gaps += is_long;
    soak->done.short_gaps += !is_long;
    return true;
}

/* Returns whether a worker other than the first found an error. */
static bool was_helped(const struct check *check)
{
    for (int unit = 0; unit < 3 * nine.size; unit++)
        if (check->units[unit].found > 0 && check->units[unit].worker > 0)
            return true;
    return false;
}

static const char *check_once(struct soak *soak, struct check *check,
                              const struct flawed_grid *flawed)
{
    int error = check_run(check, &flawed->grid);
    soak->done.checks++;
    soak->done.cancellations += work_count_cancellations(&check->work);
    soak->done.helped += was_helped(check);
    return error ? team_error_text(error) : reference_judge_check(check);
}

static const char *repair_once(struct soak *soak, struct repair *repair,
                               const struct flawed_grid *flawed)
{
    int error = repair_run(repair, &flawed->grid);
    soak->done.repairs++;
    soak->done.cancellations += work_count_cancellations(&repair->apply->work);
    return error ? team_error_text(error) : reference_judge_repair(repair, flawed->errors);
}

static double fraction_done(int64_t done, int64_t most)
{
    return done < most ? (double)done / (double)most : 1;
}

/* Makes a check or a repair, whichever is further from its limit. Returns the fault, or NULL. */
static const char *run_once(struct soak *soak, long run)
{
    bool repairs = fraction_done(soak->done.repairs, soak->most_repairs) <
                   fraction_done(soak->done.checks, soak->most_checks);
    struct flawed_grid *grid = &soak->grids[sudoku_random_below(&soak->random, GRIDS)];
    if (repairs || one_in(soak, GRIDS))
        make_grid(soak, grid);
    bool idled = maybe_idle(soak, run), grained = one_in(soak, idled ? 2 : RUNS_PER_GRAIN);
    int policy = sudoku_random_below(&soak->random, 2);
    soak->done.grained += grained;
    return repairs ? repair_once(soak, soak->repairs[grained][policy], grid)
                   : check_once(soak, soak->checks[grained][policy], grid);
}

/* Returns how much of the soak is done, from 0 to 1, by the counts or by the clock, whichever is
 * further on. */
static double progress(const struct soak *soak, int64_t start)
{
    double runs = fraction_done(soak->done.checks + soak->done.repairs,
                                soak->most_checks + soak->most_repairs);
    double time = fraction_done(now_ns() - start, soak->most_ns);
    return runs > time ? runs : time;
}

/* Runs the soak, printing a dot for each tenth and then the counts. It returns whether all was
 * well. */
static bool run_soak(struct soak *soak)
{
    struct footprint warm = {0};
    const char *fault = NULL;
    int64_t start = now_ns();
    printf("  %-12s", soak->team.strategy->name);
    fflush(stdout);
    for (long run = 0, tenths = 0; tenths < 10 && !fault; run++) {
        alarm(HANG_TIMEOUT_S);
        if (soak->most_checks + soak->most_repairs > 0)
            fault = run_once(soak, run);
        for (long reached = (long)(10 * progress(soak, start)); tenths < reached; tenths++) {
            putchar('.');
            fflush(stdout);
        }
        if (!warm.threads && tenths > 0 && run >= WARM_RUNS)
            warm = footprint_now();
    }
    if (!fault && warm.threads)
        fault = growth_since(warm);
    const struct counts *done = &soak->done;
    printf(" %ld checks, %ld repairs: %s\n", done->checks, done->repairs, fault ? fault : "ok");
    printf("    %ld cancellations, %ld short and %ld long gaps, %ld runs with a grain, "
           "%ld checks helped\n",
           done->cancellations, done->short_gaps, done->long_gaps, done->grained, done->helped);
    return !fault;
}

static void prepare(struct soak *soak)
{
    int64_t steps = (int64_t)(grain_calibrate() * (double)GRAIN_NS);
    for (int grained = 0; grained < 2; grained++) {
        for (int policy = 0; policy < 2; policy++) {
            const struct check_options check = {.cancel = policy ? CANCEL_ALL : CANCEL_BOXES,
                                                .grain_steps = grained ? steps : 0};
            const struct repair_options repair = {.check = check, .permits = policy + 1};
            soak->checks[grained][policy] = check_new(&soak->team, nine, &check);
            soak->repairs[grained][policy] = repair_new(&soak->team, nine, &repair);
            if (!soak->checks[grained][policy] || !soak->repairs[grained][policy])
                out_of_memory();
        }
    }
    for (int i = 0; i < GRIDS; i++) {
        if (sudoku_grid_blank(&soak->grids[i].grid, nine))
            out_of_memory();
        make_grid(soak, &soak->grids[i]);
    }
}

static void release(struct soak *soak)
{
    for (int grained = 0; grained < 2; grained++) {
        for (int policy = 0; policy < 2; policy++) {
            check_free(soak->checks[grained][policy]);
            repair_free(soak->repairs[grained][policy]);
        }
    }
    for (int i = 0; i < GRIDS; i++)
        sudoku_grid_free(&soak->grids[i].grid);
    team_close(&soak->team);
}

int main(int argc, char **argv)
{
    char why[512];
    if (argc != 6)
        return fail(EXIT_USAGE, "usage: soak STRATEGY THREADS CHECKS REPAIRS MILLISECONDS");
    struct strategy strategy;
    const struct team_options options = {.strategy = &strategy,
                                         .threads = (int)strtol(argv[2], NULL, 10),
                                         .placement = placement_for(PIN_SPREAD)};
    if (!strategy_load(&strategy, argv[1], why, sizeof why))
        return fail(EXIT_USAGE, "%s", why);
    struct soak soak = {.random = {1},
                        .most_checks = strtol(argv[3], NULL, 10),
                        .most_repairs = strtol(argv[4], NULL, 10),
                        .most_ns = strtoll(argv[5], NULL, 10) * 1000000};
    int error = team_open(&soak.team, &options, grid_tasks(nine, 3 * nine.size));
    if (error)
        return fail(EXIT_UNFINISHED, "%s", team_error_text(error));
    prepare(&soak);
    bool good = run_soak(&soak);
    release(&soak);
    return good ? EXIT_GOOD : EXIT_BAD_ANSWER;
}
