#include "harness/experiment/rounds.h"

#include <math.h>
#include <unistd.h>

/* The most trials, memory and threads that are alive together, even where nothing limits them. */
enum { MOST_ALIVE = 16, MOST_ALIVE_KB = 512 << 10, MOST_ALIVE_THREADS = 1024 };

/* Trials take only this share of the room that the system's limits leave. Other programs may grow
 * meanwhile, and a thread that has been joined still counts for a moment. */
static const double SHARE_OF_HEADROOM = 0.75;

/* The trials that are alive together. */
struct part {
    int count;
    struct live_trial *trials[MOST_ALIVE];
};

static void start_trial(struct scheduler *scheduler, struct part *part, struct live_trial *trial)
{
    trial_start(trial);
    scheduler->interrupted |= trial->state == TRIAL_INTERRUPTED;
    part->trials[part->count++] = trial;
}

static void swap(struct live_trial *a, struct live_trial *b)
{
    const struct live_trial kept = *a;
    *a = *b;
    *b = kept;
}

/* Returns whether a trial of that size may join the part. A trial may always run alone, and it
 * never joins others if they could together exceed a limit of the system. Otherwise a second trial
 * may join unless the two would take much of the machine's memory, since a comparison needs two. */
static bool has_room(const struct scheduler *scheduler, const struct part *part,
                     struct trial_size next)
{
    double total_kb = 0, largest_kb = 0, most_kb_a_thread = 0;
    int alive = 0, threads = 0;
    for (int i = 0; i < part->count; i++) {
        if (part->trials[i]->state != TRIAL_PAUSED)
            continue;
        const struct trial_size size = part->trials[i]->size;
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
    if (threads + next.threads > SHARE_OF_HEADROOM * scheduler->limits.threads ||
        total_kb + worst_kb > SHARE_OF_HEADROOM * scheduler->limits.memory_kb)
        return false;

    double machine_kb = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 1024;
    return threads < MOST_ALIVE_THREADS &&
           total_kb + largest_kb <= (alive < 2 ? machine_kb / 8 : (double)MOST_ALIVE_KB);
}

/* Starts each of the trials from number `started` onward for which the part has room, and moves
 * those forward in the list. Returns how many of the trials have then been started. A trial that is
 * too large to be alive beside the baseline is thus left until the end. */
static int fill_part(struct scheduler *scheduler, struct part *part, struct live_trial *trials,
                     int started, int count)
{
    for (int i = started; i < count && !scheduler->interrupted; i++) {
        if (has_room(scheduler, part, trials[i].size)) {
            swap(&trials[i], &trials[started]);
            start_trial(scheduler, part, &trials[started++]);
        }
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
        if (part->trials[i]->state == TRIAL_PAUSED && part->trials[i]->wanted_turns > turns)
            turns = part->trials[i]->wanted_turns;
    for (int turn = 0, order[MOST_ALIVE]; turn < turns; turn++) {
        /* The order is new each time, since the trial that came before can slow a trial down. */
        sudoku_random_order(&scheduler->random, order, part->count);
        for (int i = 0; i < part->count && !scheduler->interrupted; i++) {
            struct live_trial *trial = part->trials[order[i]];
            if (trial->state != TRIAL_PAUSED)
                continue;
            struct stretch own = order[i] == 0 ? baseline : (struct stretch){.to = 1, .of = 1};
            const struct trial_turn next = {.number = first_turn + turn,
                                            .done = (int64_t)own.from * turns +
                                                    (int64_t)(own.to - own.from) * (turn + 1),
                                            .total = (int64_t)own.of * turns};
            trial_take_turn(trial, next);
            scheduler->interrupted |= trial->state == TRIAL_INTERRUPTED;
        }
    }
    return turns;
}

/* If the trials cannot all be alive together, they are measured in parts. The baseline then stays
 * alive and spreads its runs over all the parts, so that every case takes turns with it. Each part
 * has turn numbers of its own, so that no two samples are paired unless they really were taken side
 * by side. */
int round_run(struct scheduler *scheduler, struct live_trial *trials, int count)
{
    /* Trials start in a random order. The baseline must come first only if there can be parts. */
    for (int i = count > 2; i < count; i++)
        swap(&trials[i], &trials[i + sudoku_random_below(&scheduler->random, count - i)]);
    struct part part = {0};
    int started = 1, turns = 0, others = count > 1 ? count - 1 : 1;
    start_trial(scheduler, &part, &trials[0]);
    do {
        struct stretch baseline = {.from = started - 1, .of = others};
        part.count = 1;
        started = fill_part(scheduler, &part, trials, started, count);
        /* If there is no room beside the baseline, it does all its runs alone, and makes way. */
        baseline.to = part.count > 1 ? started - 1 : others;
        turns += give_turns(scheduler, &part, baseline, turns);
    } while (started < count && !scheduler->interrupted);
    return started;
}
