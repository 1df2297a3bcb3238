/* For rounds.c, each case is a group of two: number 2 * i + OLD is case i in the old build, and
 * 2 * i + NEW is the same case in the new one. */
#include "harness/experiment/paired_builds.h"

#include <stdlib.h>
#include <string.h>

#include "harness/experiment/rounds.h"
#include "harness/experiment/warnings.h"
#include "harness/results/summary.h"
#include "harness/runtime/grain.h"
#include "support/clock.h"
#include "support/program.h"
#include "support/progress.h"

enum {
    ROUNDS_WITHOUT_TURNS = 40,
    /* The default budget is shared by all cases. It is the larger of these two. */
    DEFAULT_SECONDS = 25,
    DEFAULT_SECONDS_A_CASE = 2,
};

/* A case of the new build. */
struct pairing {
    int members[2]; /* its group, as described above */
    int index[2];   /* its place in each build's results; -1 if the old build lacks it */
    double spent;   /* seconds */
};

struct comparing {
    struct paired_builds *pair;
    struct pairing *pairings;
    int count, shared; /* how many cases the new build has, and how many both have */
    double steps_per_ns;
    int status;
    struct progress progress;
    /* Each build's current trial, as its turns come in. */
    struct trial trials[2];
    struct sample *samples[2];
};

/* The hooks for a build that cannot take turns. There is one group, whose trials are whole
 * invocations. */

static int choose_invocations(void *context, struct group *group, int round, int *chosen)
{
    const struct comparing *comparing = context;
    chosen[0] = OLD;
    chosen[1] = NEW;
    return round < comparing->pair->rounds ? group->count : 0;
}

/* Adds each median of one invocation to the results, as a trial that has one sample. */
static void add_invocation(struct results *all, const struct results *one, int round)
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

static struct started_trial run_invocation(void *context, int side, int round, bool takes_turns)
{
    struct comparing *comparing = context;
    struct paired_builds *pair = comparing->pair;
    struct results one = {.schema = pair->results->schema};
    int runs = pair->runs > pair->rounds ? pair->runs / pair->rounds : 1;
    (void)takes_turns;
    comparing->status =
        other_build_measure(&pair->builds[side], runs, pair->seed + (uint64_t)round, &one);
    add_invocation(&pair->results[side], &one, round);
    results_free(&one);
    return (struct started_trial){.state = comparing->status ? TRIAL_INTERRUPTED : TRIAL_ENDED};
}

static int run_invocations(struct paired_builds *pair)
{
    static const struct round_hooks hooks = {.choose = choose_invocations, .start = run_invocation};
    pair->rounds = pair->rounds ? pair->rounds : ROUNDS_WITHOUT_TURNS;
    struct comparing comparing = {.pair = pair, .progress = progress_start(0)};
    struct group group = {.count = 2, .planned_rounds = pair->rounds};
    rounds_run(&hooks, &comparing, &group, 1, pair->seed, &comparing.progress);
    return comparing.status;
}

/* The hooks for two builds that serve. */

static struct record *record_of(const struct comparing *comparing, int member)
{
    int side = member % 2;
    return &comparing->pair->results[side].records[comparing->pairings[member / 2].index[side]];
}

/* The default budget is shared, so that what a clear case does not need goes to the others. It
 * never cuts a case off before it has had the rounds of a plain benchmark. */
static bool is_over_budget(const struct comparing *comparing, const struct pairing *pairing,
                           int round)
{
    const struct paired_builds *pair = comparing->pair;
    if (!isnan(pair->budget))
        return pair->budget > 0 && pairing->spent >= pair->budget;
    double left = fmax(DEFAULT_SECONDS, DEFAULT_SECONDS_A_CASE * comparing->count);
    for (int i = 0; i < comparing->count; i++)
        left -= comparing->pairings[i].spent;
    return !pair->rounds && round >= DEFAULT_TRIALS && left <= 0;
}

static bool is_settled(const struct comparing *comparing, struct group *group, int round)
{
    struct paired_builds *pair = comparing->pair;
    const struct pairing *pairing = &comparing->pairings[group->cases[0] / 2];
    /* A case that only the new build has gets one round, which shows whether it works. */
    if (pairing->index[OLD] < 0)
        return true;
    const struct record *old = record_of(comparing, pairing->members[OLD]);
    const struct record *new = record_of(comparing, pairing->members[NEW]);
    if (old->status >= CASE_FAILED || new->status >= CASE_FAILED || round == pair->rounds ||
        is_over_budget(comparing, pairing, round))
        return true;
    if (pair->rounds || !group_look_is_due(group, round))
        return false;
    for (int side = OLD; side <= NEW; side++)
        results_summarise_some(&pair->results[side], &pairing->index[side], 1);
    return pair->is_clear(pair->context, old, new, comparing->shared);
}

static int choose_sides(void *context, struct group *group, int round, int *chosen)
{
    struct comparing *comparing = context;
    if (round > 0 && is_settled(comparing, group, round))
        return 0;
    if (round >= group->planned_rounds)
        comparing->progress.stage = "for a clear result";
    for (int i = 0; i < group->count; i++)
        chosen[i] = group->cases[i];
    return group->count;
}

/* Sends the command that is in the build's mailbox, and keeps the samples of the reply. */
static enum trial_state send_command(struct comparing *comparing, int member, int turn)
{
    int side = member % 2;
    struct other_build *build = &comparing->pair->builds[side];
    const struct mailbox *mailbox = build->mailbox;
    int64_t start_ns = now_ns() - mailbox->link.suspended_ns;
    if ((comparing->status = other_build_send(build)))
        return TRIAL_INTERRUPTED;
    comparing->pairings[member / 2].spent +=
        (double)(now_ns() - mailbox->link.suspended_ns - start_ns) / 1e9;
    if (mailbox->status >= CASE_FAILED)
        record_mark(record_of(comparing, member),
                    mailbox->status == CASE_WRONG ? CASE_WRONG : CASE_FAILED, mailbox->reason);
    struct trial *trial = &comparing->trials[side];
    for (int i = 0; i < mailbox->runs && i < MOST_RUNS_A_TURN; i++) {
        struct sample sample = sample_new(mailbox->wall_ns[i]);
        sample.outcome = isinf(sample.wall_ns) ? OUTCOME_TIMEOUT : OUTCOME_OK;
        sample.turn = turn;
        comparing->samples[side] =
            must_grow(comparing->samples[side], (size_t)trial->runs, sizeof sample);
        comparing->samples[side][trial->runs++] = sample;
    }
    return mailbox->paused ? TRIAL_PAUSED : TRIAL_ENDED;
}

static struct started_trial start_served_trial(void *context, int member, int round,
                                               bool takes_turns)
{
    struct comparing *comparing = context;
    int side = member % 2;
    struct mailbox *mailbox = comparing->pair->builds[side].mailbox;
    (void)takes_turns; /* A served trial always does. */
    comparing->trials[side] = trial_new(round, 1);
    mailbox->command = SERVE_START;
    mailbox->index = comparing->pairings[member / 2].index[side];
    mailbox->round = round;
    mailbox->steps_per_ns = comparing->steps_per_ns;
    enum trial_state state = send_command(comparing, member, 0);
    return (struct started_trial){.state = state, .wanted_turns = mailbox->turns};
}

/* A group of two is never measured in parts, so `turn.total` is the number of turns. */
static enum trial_state take_served_turn(void *context, int member, struct trial_turn turn)
{
    struct comparing *comparing = context;
    struct mailbox *mailbox = comparing->pair->builds[member % 2].mailbox;
    mailbox->command = SERVE_TURN;
    mailbox->turns = (int32_t)turn.total;
    return send_command(comparing, member, turn.number);
}

static void collect_served_trials(void *context, const int *members, int count, int round)
{
    struct comparing *comparing = context;
    (void)round;
    for (int i = 0; i < count; i++) {
        int side = members[i] % 2;
        if (comparing->trials[side].runs)
            record_add_trial(record_of(comparing, members[i]), &comparing->trials[side],
                             comparing->samples[side]);
        free(comparing->samples[side]);
        comparing->samples[side] = NULL;
    }
}

static int run_served_rounds(struct paired_builds *pair, int planned_rounds)
{
    static const struct round_hooks hooks = {.choose = choose_sides,
                                             .start = start_served_trial,
                                             .take_turn = take_served_turn,
                                             .collect = collect_served_trials};
    int count = pair->results[NEW].count;
    int *old_index = results_match(&pair->results[NEW], &pair->results[OLD]);
    struct group *groups = must_alloc((size_t)count, sizeof *groups);
    struct comparing comparing = {.pair = pair,
                                  .pairings = must_alloc((size_t)count, sizeof(struct pairing)),
                                  .count = count,
                                  .steps_per_ns = grain_calibrate()};
    for (int i = 0; i < count; i++) {
        bool in_both = old_index[i] >= 0;
        struct pairing *pairing = &comparing.pairings[i];
        *pairing = (struct pairing){.members = {[OLD] = 2 * i + OLD, [NEW] = 2 * i + NEW},
                                    .index = {[OLD] = old_index[i], [NEW] = i}};
        groups[i] = (struct group){.count = in_both ? 2 : 1,
                                   .cases = &pairing->members[in_both ? OLD : NEW],
                                   .planned_rounds = planned_rounds};
        comparing.shared += in_both;
    }
    comparing.progress = progress_start(0);
    rounds_run(&hooks, &comparing, groups, count, pair->seed, &comparing.progress);
    free(old_index);
    free(groups);
    free(comparing.pairings);
    return comparing.status;
}

static int run_servers(struct paired_builds *pair)
{
    int status = 0, trials = pair->rounds ? pair->rounds : DEFAULT_TRIALS;
    for (int side = OLD; side <= NEW && !status; side++)
        status = other_build_serve(&pair->builds[side], pair->runs > trials ? pair->runs : trials,
                                   trials, pair->seed, &pair->results[side]);
    struct results *olds = &pair->results[OLD], *news = &pair->results[NEW];
    for (int i = 0; pair->same_workload && !status && i < olds->count; i++)
        memcpy(olds->records[i].asked.workload_name, news->records->asked.workload_name, MAX_NAME);
    status = status ? status : run_served_rounds(pair, trials);
    for (int side = OLD; side <= NEW; side++)
        other_build_end(&pair->builds[side]);
    return status;
}

int paired_builds_run(struct paired_builds *pair)
{
    struct load before = load_read(), load = {0};
    bool serves = other_build_serves(&pair->builds[OLD]);
    interrupts_hold();
    int status = serves ? run_servers(pair) : run_invocations(pair);
    if (!status && interrupt_is_held())
        status = fail(EXIT_UNFINISHED, "interrupted");
    load_add_since(before, &load);
    for (int side = OLD; side <= NEW && !status; side++) {
        json_t *context = pair->results[side].context;
        results_summarise(&pair->results[side]);
        /* The warnings of one round, such as too few trials, are not true of all the rounds. */
        json_object_set_new(context, "warnings", json_array());
        warn_of_build(json_object_get(context, "warnings"), context);
        warn_of_load(json_object_get(context, "warnings"), load, context);
    }
    return status;
}
