#include "harness/experiment/paired_builds.h"

#include <stdlib.h>

#include "harness/base/clock.h"
#include "harness/base/program.h"
#include "harness/base/progress.h"
#include "harness/experiment/warnings.h"
#include "harness/results/summary.h"
#include "harness/runtime/grain.h"
#include "libsudoku/random.h"

enum {
    ROUNDS_WITHOUT_TURNS = 40,
    USUAL_SECONDS = 25, /* for all the cases, unless that leaves each less than the next */
    USUAL_SECONDS_A_CASE = 2,
};

/* Adds the medians of one invocation to the results, as trials of one sample. */
static void absorb(struct results *all, const struct results *one, int round)
{
    if (!all->context)
        all->context = json_incref(one->context);
    int *match = results_match(one, all);
    for (int i = 0; i < one->count; i++) {
        const struct record *from = &one->records[i];
        struct record *to = match[i] < 0 ? results_add(all, &from->asked) : &all->records[match[i]];
        if (match[i] < 0)
            *to = *from;
        record_mark(to, from->status, "");
        struct sample sample = sample_new(from->summary.median.value);
        struct trial trial = trial_new(round, 1);
        sample.outcome = record_has_time(from) ? OUTCOME_OK : OUTCOME_TIMEOUT;
        trial.runs = 1;
        record_add_trial(to, &trial, &sample);
    }
    free(match);
}

static int run_invocations(struct paired_builds *pair, struct sudoku_random *random)
{
    int status = 0, rounds = pair->rounds = pair->rounds ? pair->rounds : ROUNDS_WITHOUT_TURNS;
    struct progress progress = progress_start(2.0 * rounds);
    for (int round = 0; round < rounds && !status; round++) {
        for (int i = 0, first = sudoku_random_below(random, 2); i < 2 && !status; i++) {
            int side = (first + i) % 2;
            struct results one = {.schema = pair->results->schema};
            status = other_build_measure(&pair->builds[side],
                                         pair->runs > rounds ? pair->runs / rounds : 1,
                                         pair->seed + (uint64_t)round, &one);
            absorb(&pair->results[side], &one, round);
            results_free(&one);
            progress_step(&progress);
        }
    }
    progress_end(&progress);
    return status;
}

/* A case that the new build has. */
struct pairing {
    int index[2]; /* in each build's results; -1 if the old one lacks it */
    int rounds, next_look;
    double spent; /* seconds */
    bool done;
};

/* One build's trial, as its turns come in. */
struct incoming {
    struct trial trial;
    struct sample *samples;
    bool paused;
};

static int obey(struct paired_builds *pair, const struct pairing *it, int side, int turn,
                struct incoming *in)
{
    const struct mailbox *mailbox = pair->builds[side].mailbox;
    int status = other_build_obey(&pair->builds[side]);
    in->paused = !status && mailbox->paused;
    if (!status && mailbox->status >= CASE_FAILED)
        record_mark(&pair->results[side].records[it->index[side]],
                    mailbox->status == CASE_WRONG ? CASE_WRONG : CASE_FAILED, mailbox->reason);
    for (int i = 0; !status && i < mailbox->runs && i < MOST_RUNS_A_TURN; i++) {
        in->samples = must_grow(in->samples, (size_t)in->trial.runs, sizeof *in->samples);
        struct sample *sample = &in->samples[in->trial.runs++];
        *sample = sample_new(mailbox->wall_ns[i]);
        sample->outcome = isinf(sample->wall_ns) ? OUTCOME_TIMEOUT : OUTCOME_OK;
        sample->turn = turn;
    }
    return status;
}

static int run_round(struct paired_builds *pair, const struct pairing *it,
                     struct sudoku_random *random, double steps_per_ns)
{
    struct incoming in[2] = {{.trial = trial_new(it->rounds, 1)},
                             {.trial = trial_new(it->rounds, 1)}};
    int status = 0, turns = 0;
    /* Step 0 starts both trials, and each later one is a turn. */
    for (int step = 0; step <= turns && !status; step++) {
        for (int i = 0, first = sudoku_random_below(random, 2); i < 2 && !status; i++) {
            int side = (first + i) % 2;
            struct mailbox *mailbox = pair->builds[side].mailbox;
            if (step ? !in[side].paused : it->index[side] < 0)
                continue;
            mailbox->command = step ? SERVE_TURN : SERVE_START;
            mailbox->index = it->index[side];
            mailbox->round = it->rounds;
            mailbox->turns = turns;
            mailbox->steps_per_ns = steps_per_ns;
            status = obey(pair, it, side, step - 1, &in[side]);
            turns = mailbox->turns > turns ? mailbox->turns : turns;
        }
    }
    for (int side = 0; side < 2; side++) {
        if (in[side].trial.runs && it->index[side] >= 0)
            record_add_trial(&pair->results[side].records[it->index[side]], &in[side].trial,
                             in[side].samples);
        free(in[side].samples);
    }
    return status;
}

/* A case of the new build alone gets one round, which shows whether it works. */
static bool is_done(struct paired_builds *pair, struct pairing *it, int cases, double budget)
{
    if (it->index[OLD] < 0)
        return true;
    const struct record *old = &pair->results[OLD].records[it->index[OLD]];
    const struct record *new = &pair->results[NEW].records[it->index[NEW]];
    if (old->status >= CASE_FAILED || new->status >= CASE_FAILED || it->rounds == pair->rounds ||
        (budget > 0 && it->spent >= budget))
        return true;
    if (pair->rounds || it->rounds < it->next_look)
        return false;
    it->next_look = it->rounds + 1 + it->rounds / 16; /* a look goes through all the samples */
    for (int side = 0; side < 2; side++)
        results_summarise_some(&pair->results[side], &it->index[side], 1);
    return pair->is_clear(pair->context, old, new, cases);
}

/* The usual budget is shared, so what a clear case does not need goes to the others. It never cuts
 * a case off before it has had the rounds of a plain benchmark. */
static double budget_for(const struct paired_builds *pair, const struct pairing *all, int count,
                         const struct pairing *it)
{
    if (!isnan(pair->budget))
        return pair->budget;
    double left = fmax(USUAL_SECONDS, USUAL_SECONDS_A_CASE * count);
    for (int i = 0; i < count; i++)
        left -= all[i].spent;
    return pair->rounds || it->rounds < DEFAULT_TRIALS ? 0 : fmax(it->spent + left, 1e-9);
}

/* The time, without what was spent under Ctrl-Z. */
static int64_t clock_ns(const struct paired_builds *pair)
{
    return now_ns() - pair->builds[OLD].mailbox->link.suspended_ns -
           pair->builds[NEW].mailbox->link.suspended_ns;
}

static int run_pairings(struct paired_builds *pair, struct sudoku_random *random)
{
    int count = pair->results[NEW].count, shared = 0, status = 0;
    int *old_of = results_match(&pair->results[NEW], &pair->results[OLD]);
    struct pairing *all = must_alloc((size_t)count, sizeof *all);
    for (int i = 0; i < count; i++) {
        all[i].index[OLD] = old_of[i];
        all[i].index[NEW] = i;
        shared += old_of[i] >= 0;
    }
    double steps_per_ns = grain_calibrate();
    struct progress progress = progress_start(count);
    for (int open = count; open > 0 && !status;) {
        for (struct pairing *it = all; it < all + count && !status; it++) {
            if (it->done)
                continue;
            int64_t start = clock_ns(pair);
            status = run_round(pair, it, random, steps_per_ns);
            it->spent += (double)(clock_ns(pair) - start) / 1e9;
            it->rounds++;
            it->done = is_done(pair, it, shared, budget_for(pair, all, count, it));
            open -= it->done;
            progress.done = count - open;
            progress_tick(&progress);
        }
    }
    progress_end(&progress);
    free(old_of);
    free(all);
    return status;
}

static int run_turns(struct paired_builds *pair, struct sudoku_random *random)
{
    int status = 0, trials = pair->rounds ? pair->rounds : DEFAULT_TRIALS;
    for (int side = 0; side < 2 && !status; side++)
        status = other_build_serve(&pair->builds[side], pair->runs > trials ? pair->runs : trials,
                                   trials, pair->seed, &pair->results[side]);
    status = status ? status : run_pairings(pair, random);
    for (int side = 0; side < 2; side++)
        other_build_end(&pair->builds[side]);
    return status;
}

int paired_builds_run(struct paired_builds *pair)
{
    struct sudoku_random random = {pair->seed};
    struct load before = load_read(), load = {0};
    interrupts_hold();
    bool takes_turns = other_build_serves(&pair->builds[OLD]);
    int status = takes_turns ? run_turns(pair, &random) : run_invocations(pair, &random);
    load_add_since(before, &load);
    for (int side = 0; side < 2 && !status; side++) {
        json_t *context = pair->results[side].context;
        results_summarise(&pair->results[side]);
        /* What a single round was warned of, such as too few trials, is not true of them all. */
        json_object_set_new(context, "warnings", json_array());
        warn_of_build(json_object_get(context, "warnings"), context);
        warn_of_load(json_object_get(context, "warnings"), load, context);
    }
    return status;
}
