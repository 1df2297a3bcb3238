/* Cases that do the same work form a group. A round holds one trial of every case: the groups come
 * in shuffled order, and the trials of a group are alive together and take turns, so that a machine
 * which changes speed treats them alike. */
#include "harness/experiment/rounds.h"

#include <stdlib.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/base/program.h"
#include "harness/base/progress.h"
#include "harness/experiment/round_trip.h"
#include "harness/results/summary.h"
#include "libsudoku/random.h"

/* A larger group is measured in several parts. */
enum { MOST_ALIVE = 16, MOST_ALIVE_KB = 512 << 10, MOST_ALIVE_WORKERS = 1024 };

static const double CROWDING_SECONDS = 0.08, CROWDING_CPUS = 0.6;

struct group {
    int count;
    int *members;  /* indexes of records */
    int turns;     /* for each trial of this round; 0 until the first have warmed up */
    int next_look; /* under --precision: the round after which to look at the intervals again */
    bool done;
};

struct scheduler {
    struct experiment *experiment;
    struct sudoku_random random;
    struct progress progress;
    int round;
    struct load looked; /* when crowding was last judged */
};

struct member {
    int index;
    struct live_trial trial;
};

static bool has_precision(const struct experiment *experiment)
{
    return experiment->precision > 0;
}

static bool is_over_budget(const struct plan *plan)
{
    return plan->effort.budget > 0 && plan->spent >= plan->effort.budget;
}

static bool wants_trial(struct experiment *experiment, int index, int round)
{
    struct record *record = &experiment->results.records[index];
    if (record->status >= CASE_FAILED)
        return false;
    if (has_precision(experiment))
        return true;
    if (round >= experiment_trials_of(experiment, index))
        return false;
    if (round > 0 && is_over_budget(&experiment->plans[index])) {
        record_mark(record, CASE_BUDGET, "");
        return false;
    }
    return true;
}

/* Starts the member's trial, or with `turns` gives it a turn, and bills the time to its case. */
static void advance(struct scheduler *it, struct member *member, bool takes_turns, int turns)
{
    struct experiment *experiment = it->experiment;
    struct live_trial *trial = &member->trial;
    int64_t start = now_ns() - (turns ? trial->report->link.suspended_ns : 0);
    if (turns) {
        trial_take_turn(trial, turns);
    } else {
        struct trial_request request =
            experiment_trial_request(experiment, member->index, it->round);
        request.takes_turns = takes_turns;
        trial_start(trial, &request, progress_tick, &it->progress);
    }
    experiment->plans[member->index].spent +=
        (double)(now_ns() - trial->report->link.suspended_ns - start) / 1e9;
    experiment->interrupted |= trial->interrupted;
}

/* Whether one more trial, as large as the largest so far, may be alive beside these. Two always may
 * be, unless they would take much of the machine's memory. */
static bool has_room(const struct experiment *experiment, const struct member *members, int count)
{
    double total_kb = 0, largest_kb = 0;
    int workers = 0;
    for (const struct member *each = members; each < members + count; each++) {
        double kb =
            each->trial.paused ? fmax(each->trial.report->trial.metrics[METRIC_MEMORY], 0) : 0;
        total_kb += kb;
        largest_kb = fmax(largest_kb, kb);
        workers += experiment->results.records[each->index].workers;
    }
    double machine_kb = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 1024;
    return count < MOST_ALIVE && workers < MOST_ALIVE_WORKERS &&
           total_kb + largest_kb <= (count < 2 ? machine_kb / 8 : (double)MOST_ALIVE_KB);
}

static void give_turns(struct scheduler *it, struct group *group, struct member *members, int count)
{
    for (int i = 0, decided = group->turns; i < count && !decided; i++)
        if (members[i].trial.paused && trial_turns(&members[i].trial) > group->turns)
            group->turns = trial_turns(&members[i].trial);
    /* A new order each time, since what a trial follows can slow it down. */
    for (int turn = 0, order[MOST_ALIVE]; turn < group->turns; turn++) {
        sudoku_random_order(&it->random, order, count);
        for (int i = 0; i < count && !it->experiment->interrupted; i++)
            if (members[order[i]].trial.paused)
                advance(it, &members[order[i]], true, group->turns);
    }
}

/* Measures as many of these cases as may be alive together, and returns how many that was. */
static int measure_together(struct scheduler *it, struct group *group, const int *indexes,
                            int wanted, bool takes_turns)
{
    struct experiment *experiment = it->experiment;
    struct member *members = must_alloc(MOST_ALIVE, sizeof *members);
    int count = 0;
    do {
        members[count].index = indexes[count];
        advance(it, &members[count++], takes_turns, 0);
    } while (count < wanted && !experiment->interrupted && has_room(experiment, members, count));
    give_turns(it, group, members, count);
    double round_trip = round_trip_ns(&experiment->placements[PIN_SPREAD]);
    for (struct member *each = members; each < members + count; each++) {
        each->trial.report->trial.metrics[METRIC_ROUND_TRIP] = round_trip;
        if (!each->trial.paused && !each->trial.interrupted)
            experiment_absorb(experiment, each->index, &each->trial, it->round);
        trial_free(&each->trial);
    }
    free(members);
    return count;
}

/* The kernel counts CPU time in ticks, so only a long enough stretch tells anything. */
static void look_for_crowding(struct scheduler *it)
{
    struct load since = {0};
    if ((double)now_ns() / 1e9 - it->looked.seconds < CROWDING_SECONDS)
        return;
    load_add_since(it->looked, &since);
    it->experiment->crowded = since.others_seconds > CROWDING_CPUS * since.seconds;
    it->looked = load_read();
}

static bool measure_group(struct scheduler *it, struct group *group)
{
    int *indexes = must_alloc((size_t)group->count, sizeof *indexes), count = 0;
    sudoku_random_order(&it->random, indexes, group->count);
    group->turns = 0;
    look_for_crowding(it);
    for (int i = 0; i < group->count; i++)
        if (wants_trial(it->experiment, group->members[indexes[i]], it->round))
            indexes[count++] = group->members[indexes[i]];
    for (int done = 0; done < count && !it->experiment->interrupted;)
        done += measure_together(it, group, indexes + done, count - done, group->count > 1);
    free(indexes);
    return count > 0;
}

/* Under --precision, the cases of a group stop together: when all are known closely enough, or when
 * one has used up its budget. */
static bool is_finished(struct experiment *experiment, struct group *group, int rounds)
{
    bool spent = false, precise = true;
    for (int i = 0; i < group->count; i++)
        spent |= is_over_budget(&experiment->plans[group->members[i]]);
    if (!spent && (rounds < experiment->trials || rounds < group->next_look))
        return false;
    group->next_look = rounds + 1 + rounds / 16; /* a look goes through all the samples */
    results_summarise_some(&experiment->results, group->members, group->count);
    for (int i = 0; i < group->count; i++) {
        struct record *record = &experiment->results.records[group->members[i]];
        bool hopeless = record->status >= CASE_FAILED || record->summary.timeouts > 0;
        if (hopeless || 100 * record_uncertainty(record) <= experiment->precision)
            continue;
        precise = false;
        if (spent)
            record_mark(record, CASE_BUDGET, "");
    }
    return spent || precise;
}

static int form_groups(const struct experiment *experiment, struct group *groups)
{
    const struct record *records = experiment->results.records;
    int count = 0;
    for (int index = experiment->measured; index < experiment->results.count; index++) {
        struct group *group = groups;
        while (group < groups + count &&
               !case_same_work(&records[*group->members].asked, &records[index].asked))
            group++;
        count += group == groups + count;
        group->members = must_grow(group->members, (size_t)group->count, sizeof *group->members);
        group->members[group->count++] = index;
    }
    return count;
}

static void mark_unfinished(struct experiment *experiment, const struct group *group)
{
    for (int i = 0; i < group->count && !group->done; i++) {
        struct record *record = &experiment->results.records[group->members[i]];
        if (has_precision(experiment) ||
            record->trial_count < experiment_trials_of(experiment, group->members[i]))
            record_mark(record, CASE_PARTIAL, "");
    }
}

void rounds_run(struct experiment *experiment)
{
    size_t cases = (size_t)(experiment->results.count - experiment->measured);
    struct group *groups = must_alloc(cases, sizeof *groups);
    int count = form_groups(experiment, groups), *order = must_alloc(cases, sizeof *order);
    struct scheduler it = {.experiment = experiment,
                           .random = {experiment->seed + (uint64_t)experiment->measured},
                           .progress = progress_start(0),
                           .looked = load_read()};
    for (int i = 0; i < count; i++)
        it.progress.steps += experiment_trials_of(experiment, *groups[i].members);
    for (int open = count; open > 0 && !experiment->interrupted; it.round++) {
        it.progress.stage = has_precision(experiment) && it.round >= experiment->trials
                                ? "for --precision"
                                : experiment->stage;
        sudoku_random_order(&it.random, order, count);
        for (int i = 0; i < count && !experiment->interrupted; i++) {
            struct group *group = &groups[order[i]];
            if (!group->done) {
                bool measured = measure_group(&it, group);
                group->done = !experiment->interrupted &&
                              (!measured || (has_precision(experiment) &&
                                             is_finished(experiment, group, it.round + 1)));
                open -= group->done;
            }
            if (it.round < experiment_trials_of(experiment, *group->members))
                progress_step(&it.progress);
        }
    }
    progress_end(&it.progress);
    for (int i = 0; i < count; i++) {
        mark_unfinished(experiment, &groups[i]);
        free(groups[i].members);
    }
    free(groups);
    free(order);
}
