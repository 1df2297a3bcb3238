/* Usage: soak STRATEGY THREADS CHECKS REPAIRS. Runs one strategy for a long time, and fails on a
 * wrong answer, a hang, or growth in memory, threads or descriptors. tests/soak.sh drives it. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "generator/fill.h"
#include "generator/inject.h"
#include "harness/base/program.h"
#include "strategies/registry.h"
#include "workloads/sudoku/reference.h"

enum {
    MOST_ERRORS = 8,
    PATIENCE_SECONDS = 60, /* for one run, after which SIGALRM ends the process */
    WARM_RUNS = 200,
    SLACK_KB = 2048, /* two bytes a run, in a million */
};

static const struct sudoku_shape nine = {9, 3, 3};

struct soak {
    struct team team;
    struct check *checks[2];   /* a run takes the next of each, so every policy has its turn */
    struct repair *repairs[2]; /* likewise, for the permits */
    struct sudoku_grid grid;
    struct sudoku_random random;
    long cancellations;
};

struct footprint {
    long threads, descriptors, resident_kb;
};

static long count_entries(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        exit(fail(EXIT_UNFINISHED, "cannot read %s", path));
    long count = -2; /* . and .. */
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

/* A sanitizer holds on to freed memory, so there its growth says nothing. */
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

static int make_grid(struct soak *soak)
{
    struct injected_error errors[MOST_ERRORS];
    int invalid = 1 + sudoku_random_below(&soak->random, MOST_ERRORS);
    generate_grid(nine, &soak->random, soak->grid.cells);
    if (inject_errors(&soak->grid, invalid, &default_error_kinds, &soak->random, errors))
        out_of_memory();
    return invalid;
}

static const char *check_once(struct soak *soak, long run)
{
    struct check *check = soak->checks[run % 2];
    make_grid(soak);
    int error = check_run(check, &soak->grid);
    soak->cancellations += work_count_cancellations(&check->work);
    return error ? team_error_text(error) : reference_judge_check(check);
}

static const char *repair_once(struct soak *soak, long run)
{
    struct repair *repair = soak->repairs[run % 2];
    int invalid = make_grid(soak), error = repair_run(repair, &soak->grid);
    soak->cancellations += work_count_cancellations(&repair->apply->work);
    return error ? team_error_text(error) : reference_judge_repair(repair, invalid);
}

static bool endure(struct soak *soak, const char *what, long runs,
                   const char *(*once)(struct soak *, long))
{
    struct footprint warm = {0};
    const char *fault = NULL;
    long run = 0;
    soak->cancellations = 0;
    printf("  %-12s %-8s", soak->team.strategy->name, what);
    while (run < runs && !fault) {
        alarm(PATIENCE_SECONDS);
        fault = once(soak, run++);
        if (run == WARM_RUNS)
            warm = footprint_now();
        if (run * 10 / runs > (run - 1) * 10 / runs)
            putchar('.');
        fflush(stdout);
    }
    if (!fault && run > WARM_RUNS)
        fault = growth_since(warm);
    printf(" %ld runs, %ld cancellations: %s\n", run, soak->cancellations, fault ? fault : "ok");
    return !fault;
}

int main(int argc, char **argv)
{
    char why[512];
    if (argc != 5)
        return fail(EXIT_USAGE, "usage: soak STRATEGY THREADS CHECKS REPAIRS");
    struct strategy strategy;
    const struct team_options options = {&strategy, (int)strtol(argv[2], NULL, 10)};
    if (!strategy_load(&strategy, argv[1], why, sizeof why))
        return fail(EXIT_USAGE, "%s", why);
    struct soak soak = {.random = {1}};
    int error = team_open(&soak.team, &options, grid_tasks(nine, 3 * nine.size));
    if (error)
        return fail(EXIT_UNFINISHED, "%s", team_error_text(error));
    for (int i = 0; i < 2; i++) {
        const struct check_options check = {i ? CANCEL_ALL : CANCEL_BOXES};
        soak.checks[i] = check_new(&soak.team, nine, &check);
        soak.repairs[i] = repair_new(&soak.team, nine, &(struct repair_options){check, i + 1});
        if (!soak.checks[i] || !soak.repairs[i] || sudoku_grid_blank(&soak.grid, nine))
            out_of_memory();
    }

    bool good = endure(&soak, "check", strtol(argv[3], NULL, 10), check_once) &&
                endure(&soak, "repair", strtol(argv[4], NULL, 10), repair_once);

    for (int i = 0; i < 2; i++) {
        check_free(soak.checks[i]);
        repair_free(soak.repairs[i]);
    }
    team_close(&soak.team);
    sudoku_grid_free(&soak.grid);
    return good ? EXIT_GOOD : EXIT_BAD_ANSWER;
}
