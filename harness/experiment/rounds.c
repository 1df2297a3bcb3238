#include "harness/experiment/rounds.h"

#include <stdlib.h>
#include <unistd.h>

#include "libsudoku/random.h"
#include "support/program.h"
#include "support/progress.h"

/* The most trials, memory and threads that are alive together, even where nothing limits them. */
enum { MOST_ALIVE = 16, MOST_ALIVE_KB = 512 << 10, MOST_ALIVE_THREADS = 1024 };

/* Trials take only this share of the room that the system's limits leave. Other programs may grow
 * meanwhile, and a thread that has been joined still counts for a moment. */
static const double SHARE_OF_HEADROOM = 0.75;

struct scheduler {
    const struct round_hooks *hooks;
    void *context;
    struct sudoku_random random;
    struct headroom room; /* for all the trials that are alive together */
    int round;
    bool interrupted;
};

/* The trials that are alive together. */
struct part {
    int count;
    int cases[MOST_ALIVE];
    struct started_trial trials[MOST_ALIVE];
};

static void start_trial(struct scheduler *scheduler, struct part *part, int index, bool takes_turns)
{
    struct started_trial trial =
        scheduler->hooks->start(scheduler->context, index, scheduler->round, takes_turns);
    scheduler->interrupted |= trial.state == TRIAL_INTERRUPTED;
    part->cases[part->count] = index;
    part->trials[part->count++] = trial;
}

static struct trial_size expected_size(const struct scheduler *scheduler, int index)
{
    const struct round_hooks *hooks = scheduler->hooks;
    return hooks->expected_size ? hooks->expected_size(scheduler->context, index)
                                : (struct trial_size){0};
}

/* Returns whether a trial of that case may join the part. A trial may always run alone, and it
 * never joins others if they could together exceed a limit of the system. Otherwise a second trial
 * may join unless the two would take much of the machine's memory, since a comparison needs two. */
static bool has_room(const struct scheduler *scheduler, const struct part *part, int index)
{
    const struct trial_size next = expected_size(scheduler, index);
    double total_kb = 0, largest_kb = 0, most_kb_a_thread = 0;
    int alive = 0, threads = 0;
    for (int i = 0; i < part->count; i++) {
        if (part->trials[i].state != TRIAL_PAUSED)
            continue;
        const struct trial_size size = part->trials[i].size;
        alive++;
        threads += size.threads;
        total_kb += size.memory_kb;
        largest_kb = fmax(largest_kb, size.memory_kb);
        most_kb_a_thread = fmax(most_kb_a_thread, size.memory_kb / fmax(size.threads, 1));
    }
    if (part->count == MOST_ALIVE)
        return false;
    if (alive == 0)
        return true;

    /* Exceeding a limit on memory gets a process killed. So until a case's memory is known, we
     * assume that it grows with the threads, as it does where each worker has data of its own. */
    double worst_kb =
        next.memory_kb > 0 ? next.memory_kb : fmax(largest_kb, most_kb_a_thread * next.threads);
    if (threads + next.threads > scheduler->room.threads ||
        total_kb + worst_kb > scheduler->room.memory_kb)
        return false;

    double machine_kb = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 1024;
    return threads < MOST_ALIVE_THREADS &&
           total_kb + largest_kb <= (alive < 2 ? machine_kb / 8 : (double)MOST_ALIVE_KB);
}

/* Starts each of the cases from number `started` onward for which the part has room, and moves
 * those cases forward in the list. Returns how many of the cases have then been started. A case
 * that is too large to be alive beside the baseline is thus left until the end. */
static int fill_part(struct scheduler *scheduler, struct part *part, int *cases, int started,
                     int count)
{
    for (int i = started; i < count && !scheduler->interrupted; i++) {
        int index = cases[i];
        if (!has_room(scheduler, part, index))
            continue;
        cases[i] = cases[started];
        cases[started++] = index;
        start_trial(scheduler, part, index, true);
    }
    return started;
}

/* The stretch of the baseline's runs that belongs to one part: from `from / of` to `to / of`. */
struct stretch {
    int from, to, of;
};

/* Gives each trial of the part as many turns as any of them wants, numbered from `first_turn`, and
 * returns how many that was. Every trial but the first, the baseline, does all its runs in them. */
static int give_turns(struct scheduler *scheduler, struct part *part, struct stretch baseline,
                      int first_turn)
{
    int turns = 0;
    for (int i = 0; i < part->count; i++)
        if (part->trials[i].state == TRIAL_PAUSED && part->trials[i].wanted_turns > turns)
            turns = part->trials[i].wanted_turns;
    for (int turn = 0, order[MOST_ALIVE]; turn < turns; turn++) {
        /* The order is new each time, since the trial that came before can slow a trial down. */
        sudoku_random_order(&scheduler->random, order, part->count);
        for (int i = 0; i < part->count && !scheduler->interrupted; i++) {
            struct started_trial *trial = &part->trials[order[i]];
            if (trial->state != TRIAL_PAUSED)
                continue;
            struct stretch own = order[i] == 0 ? baseline : (struct stretch){.to = 1, .of = 1};
            const struct trial_turn next = {.number = first_turn + turn,
                                            .done = (int64_t)own.from * turns +
                                                    (int64_t)(own.to - own.from) * (turn + 1),
                                            .total = (int64_t)own.of * turns};
            trial->state =
                scheduler->hooks->take_turn(scheduler->context, part->cases[order[i]], next);
            scheduler->interrupted |= trial->state == TRIAL_INTERRUPTED;
        }
    }
    return turns;
}

/* Runs one trial of each case. If they cannot all be alive together, they are measured in parts.
 * The baseline, which comes first, then stays alive and spreads its runs over all the parts, so
 * that every case takes turns with it. Each part has turn numbers of its own, so that no two
 * samples are paired unless they really were taken side by side. */
static void measure_cases(struct scheduler *scheduler, int *cases, int count, bool takes_turns)
{
    struct part part = {0};
    int started = 1, turns = 0, others = count > 1 ? count - 1 : 1;
    start_trial(scheduler, &part, cases[0], takes_turns);
    do {
        struct stretch baseline = {.from = started - 1, .of = others};
        part.count = 1;
        started = fill_part(scheduler, &part, cases, started, count);
        /* If there is no room beside the baseline, it does all its runs alone, and makes way. */
        baseline.to = part.count > 1 ? started - 1 : others;
        turns += give_turns(scheduler, &part, baseline, turns);
    } while (started < count && !scheduler->interrupted);
    if (scheduler->hooks->collect)
        scheduler->hooks->collect(scheduler->context, cases, started, scheduler->round);
}

static void measure_group(struct scheduler *scheduler, struct group *group)
{
    int *chosen = must_alloc((size_t)group->count, sizeof *chosen);
    int count = scheduler->hooks->choose(scheduler->context, group, scheduler->round, chosen);
    group->done = count == 0;

    /* Trials start in a random order. The baseline must come first only if there can be parts. */
    for (int i = count > 2; i < count; i++) {
        int other = i + sudoku_random_below(&scheduler->random, count - i), index = chosen[i];
        chosen[i] = chosen[other];
        chosen[other] = index;
    }
    if (count > 0)
        measure_cases(scheduler, chosen, count, group->count > 1);
    free(chosen);
}

void rounds_run(const struct round_hooks *hooks, void *context, struct group *groups, int count,
                uint64_t seed, struct progress *progress)
{
    struct scheduler scheduler = {.hooks = hooks, .context = context, .random = {seed}};
    struct headroom room = hooks->headroom
                               ? hooks->headroom(context)
                               : (struct headroom){.threads = INFINITY, .memory_kb = INFINITY};
    scheduler.room = (struct headroom){.threads = SHARE_OF_HEADROOM * room.threads,
                                       .memory_kb = SHARE_OF_HEADROOM * room.memory_kb};
    int *order = must_alloc((size_t)count, sizeof *order);
    for (int i = 0; i < count; i++)
        progress->steps += groups[i].planned_rounds;
    for (int open = count; open > 0 && !scheduler.interrupted; scheduler.round++) {
        sudoku_random_order(&scheduler.random, order, count);
        for (int i = 0; i < count && !scheduler.interrupted; i++) {
            struct group *group = &groups[order[i]];
            if (!group->done) {
                measure_group(&scheduler, group);
                open -= group->done;
            }
            if (scheduler.round < group->planned_rounds)
                progress_step(progress);
            else
                progress_tick(progress);
        }
    }
    progress_end(progress);
    free(order);
}

bool group_look_is_due(struct group *group, int round)
{
    if (round < group->next_look)
        return false;
    group->next_look = round + 1 + round / 16;
    return true;
}
