#include "harness/experiment/experiment.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/experiment/rounds.h"
#include "harness/results/context.h"
#include "harness/results/summary.h"
#include "harness/runtime/grain.h"
#include "strategies/registry.h"
#include "support/clock.h"
#include "support/program.h"

/* Adding cases, and preparing them. */

struct input_file *inputs_find_or_add(struct input_file **list, const struct case_input *input)
{
    for (struct input_file *each = *list; each; each = each->next)
        if (strcmp(each->name, input->name) == 0)
            return each;
    struct input_file *file = g_new(struct input_file, 1);
    *file = (struct input_file){.name = g_strdup(input->name),
                                .bytes = g_bytes_ref(input->bytes),
                                .generate = input->generate,
                                .next = *list};
    return *list = file;
}

static int write_input(struct input_file *input, uint64_t seed)
{
    g_autoptr(GBytes) bytes = input->generate
                                  ? input->generate(g_bytes_get_data(input->bytes, NULL), seed)
                                  : g_bytes_ref(input->bytes);
    input->fd = memory_file(0);
    FILE *out = input->fd < 0 ? NULL : fdopen(dup(input->fd), "w");
    if (out)
        fwrite(g_bytes_get_data(bytes, NULL), 1, g_bytes_get_size(bytes), out);
    if (!out || ferror(out) | fclose(out))
        return fail(EXIT_UNFINISHED, "cannot write the inputs to memory: %s", strerror(errno));
    return 0;
}

void experiment_add(struct experiment *experiment, const struct bench_case *asked, int slot,
                    const struct plan *plan)
{
    struct record *record = results_add(&experiment->results, asked);
    struct task_counts tasks = asked->workload->needs(asked).tasks;
    record->slot = slot;
    record->cut = plan->cut;
    record->workers = team_size(plan->cut, plan->flags, case_get(asked, &threads_axis), tasks);
    record->default_threads = record->workers == team_size(plan->cut, plan->flags, 0, tasks);
    size_t index = (size_t)experiment->results.count - 1;
    experiment->plans = g_renew(struct plan, experiment->plans, index + 1);
    experiment->plans[index] = *plan;
}

void experiment_add_like(struct experiment *experiment, int index, const struct axis *axis,
                         int value)
{
    struct bench_case asked = experiment->results.records[index].asked;
    struct plan plan = experiment->plans[index];
    case_set(&asked, axis, value);
    plan.spent = 0;
    experiment_add(experiment, &asked, experiment->results.records[index].slot, &plan);
}

int experiment_prepare(struct experiment *experiment)
{
    for (int i = experiment->measured; i < experiment->results.count; i++) {
        const struct bench_case *asked = &experiment->results.records[i].asked;
        struct input_file *input = experiment->plans[i].input;
        if (input && input->fd <= 0 && write_input(input, experiment->seed) != 0)
            return EXIT_UNFINISHED;
        /* The grain is calibrated only once, so that all trials and strategies do the same work. */
        if (asked->workload->needs(asked).added_ns > 0 && experiment->steps_per_ns == 0)
            experiment->steps_per_ns = grain_calibrate();
    }
    return 0;
}

/* Returns the number of trials among which a case's runs are shared. */
static int planned_trials(const struct experiment *experiment, int index)
{
    const struct effort *effort = &experiment->plans[index].effort;
    int trials = experiment->trials * (effort->trial_factor > 1 ? effort->trial_factor : 1);
    return effort->runs < trials ? effort->runs : trials;
}

/* Returns a trial's time limit. A trial gets an equal share of what is left of its case's budget,
 * so that a short budget costs runs before it costs trials. */
static double trial_seconds(const struct plan *plan, int trials_left)
{
    const struct effort *effort = &plan->effort;
    if (effort->budget == 0)
        return effort->slice;
    double share = fmax(effort->budget - plan->spent, 1e-9) / fmax(trials_left, 1);
    return effort->slice > 0 ? fmin(effort->slice, share) : share;
}

struct live_trial experiment_trial(const struct experiment *experiment, int index, int round)
{
    const struct record *record = &experiment->results.records[index];
    const struct plan *plan = &experiment->plans[index];
    int trials = planned_trials(experiment, index);
    int64_t first_run = (int64_t)plan->effort.runs * round / trials;
    struct trial_request request = {
        .asked = case_for_trial(&record->asked),
        .input_fd = plan->input ? plan->input->fd : 0,
        .placement = placement_for((enum pin_policy)case_get(&record->asked, &pin_axis)),
        .seed = experiment->seed,
        .steps_per_ns = experiment->steps_per_ns,
        .timeout = plan->effort.timeout,
        .runs = (int)((int64_t)plan->effort.runs * (round + 1) / trials - first_run),
        .first_run = (size_t)first_run,
        .seconds = trial_seconds(plan, trials - round),
        .crowded = experiment->crowded || case_get(&record->asked, &busy_axis) > 0,
        /* In a sweep, busy processes must compete with the workers on a machine of any size. They
         * get at least two CPUs, so that they can avoid a single worker, as they would anywhere. */
        .busy_cpus = plan->of_a_sweep ? (int)fmax(record->workers, 2) : 0,
        .gathers_facts = record->trial_count == 0 && !plan->copy_of && !plan->probe,
        .traced = plan->copy_of,
        .probe = plan->probe,
    };
    /* Earlier trials show its memory, and whether a user's loop starts threads of its own. */
    struct trial_size size = {
        .threads = MAX(threads_with_extras(&request.asked, record->workers), plan->threads_seen)};
    for (int i = 0; i < record->trial_count; i++)
        size.memory_kb = fmax(size.memory_kb, record->trials[i].metrics[METRIC_MEMORY]);
    return (struct live_trial){.request = request,
                               .served = plan->served,
                               .launcher = plan->launcher,
                               .index = index,
                               .round = round,
                               .size = size};
}

/* Recording a trial that has ended. */

static bool is_threading_library(const char *name)
{
    bool known = g_str_has_prefix(name, "libc.so") || g_str_has_prefix(name, "libpthread.so");
    for (const struct strategy_entry *const *each = strategy_registry; *each; each++)
        known |= (*each)->library && g_str_has_prefix(name, (*each)->library);
    return known;
}

/* A library is usually loaded through a link. The file behind the link has the full version. */
static void add_library(json_t *libraries, const char *path)
{
    const char *name = basename(path);
    if (!is_threading_library(name) || json_object_get(libraries, name))
        return;
    g_autofree char *real = realpath(path, NULL);
    json_object_set_new(libraries, name,
                        json_pack("{so so}", "file", json_of_text(basename(real ? real : path)),
                                  "hash", file_hash(path)));
}

/* Adds the threading libraries that a trial loaded, and their settings, to the context. */
static void add_facts(const struct trial_facts *facts, const struct bench_case *asked,
                      json_t *context)
{
    g_autofree char *libraries = g_strndup(facts->libraries, sizeof facts->libraries);
    for (char *rest = libraries; rest;)
        add_library(json_object_in(context, "libraries"), strsep(&rest, "\n"));
    g_autofree char *label = case_label(asked, NULL);
    g_autofree char *settings = g_strndup(facts->settings, sizeof facts->settings);
    for (char *rest = settings; rest && *rest;) {
        char *value = strsep(&rest, "\n"), *name = strsep(&value, "=");
        json_object_set_new(json_object_in(json_object_in(context, "settings_in_effect"), label),
                            name, json_of_text(value ? value : ""));
    }
}

static void keep_trial(struct experiment *experiment, const struct live_trial *trial)
{
    struct record *record = &experiment->results.records[trial->index];
    const struct trial_report *report = trial->report;
    if (!report->finished) {
        record_mark(record, CASE_FAILED, report->fault);
        return;
    }
    struct trial figures = report->trial;
    figures.round = experiment->rounds + trial->round;
    if (!record_add_trial(record, &figures, report->samples))
        return;
    if (*report->fault)
        record_mark(record, CASE_WRONG, report->fault);
    bool limited_by_budget = trial->request.seconds != experiment->plans[trial->index].effort.slice;
    if (figures.runs < trial->request.runs && limited_by_budget)
        record_mark(record, CASE_BUDGET, "");
    record->workers = report->workers ? report->workers : record->workers;
    record->unpinned |= report->facts.unpinned;
    if (trial->request.gathers_facts && experiment->results.context)
        add_facts(&report->facts, &record->asked, experiment->results.context);
}

/* Running the rounds. */

/* Judges whether other processes have competed with the workers since the reading `*last`. The
 * kernel counts CPU time in ticks, so only a long enough stretch of time tells anything. Another
 * build cannot be told of a crowd, and its own trials would look like one. */
static void look_for_crowding(struct experiment *experiment, struct load *last)
{
    const double least_seconds = 0.08;
    if ((double)now_ns() / 1e9 - last->seconds < least_seconds)
        return;
    int most_workers = 1;
    for (int i = experiment->measured; i < experiment->results.count; i++) {
        if (experiment->plans[i].served.build)
            return;
        most_workers = MAX(most_workers, experiment->results.records[i].workers);
    }
    struct load since = {0};
    load_add_since(*last, &since);
    experiment->crowded = load_crowds(since, most_workers, affinity_count(affinity_allowed()));
    *last = load_read();
}

bool group_look_is_due(struct group *group, int round)
{
    if (round < group->next_look)
        return false;
    group->next_look = round + 1 + round / 16;
    return true;
}

static bool is_over_budget(const struct plan *plan)
{
    return plan->effort.budget > 0 && plan->spent >= plan->effort.budget;
}

bool group_is_precise(struct experiment *experiment, struct group *group, int round,
                      bool over_budget)
{
    bool precise = true;
    if (!over_budget && (round < experiment->trials || !group_look_is_due(group, round)))
        return false;
    results_summarise_some(&experiment->results, group->cases, group->count);
    for (int i = 0; i < group->count; i++) {
        struct record *record = &experiment->results.records[group->cases[i]];
        bool has_no_time = record->status >= CASE_FAILED || record->summary.timeouts > 0;
        if (has_no_time || 100 * record_uncertainty(record) <= experiment->precision)
            continue;
        precise = false;
        if (over_budget)
            record_mark(record, CASE_BUDGET, "");
    }
    return over_budget || precise;
}

/* Under --precision, the cases of a group stop together: when all are known closely enough, or when
 * one of them has used up its budget. */
static bool has_reached_precision(struct experiment *experiment, struct group *group, int round)
{
    bool over_budget = false;
    for (int i = 0; i < group->count; i++)
        over_budget |= is_over_budget(&experiment->plans[group->cases[i]]);
    return group_is_precise(experiment, group, round, over_budget);
}

static bool needs_trial(struct experiment *experiment, int index, int round)
{
    struct record *record = &experiment->results.records[index];
    if (record->status >= CASE_FAILED)
        return false;
    if (experiment->is_settled)
        return true;
    if (round >= planned_trials(experiment, index))
        return false;
    if (is_over_budget(&experiment->plans[index])) {
        record_mark(record, CASE_BUDGET, "");
        return false;
    }
    return true;
}

/* Runs the group's trials of one round, and records them. Returns false if the group needs none. */
static bool measure_group(struct experiment *experiment, struct group *group, int round,
                          struct scheduler *scheduler, struct progress *progress)
{
    if (experiment->is_settled && experiment->is_settled(experiment, group, round))
        return false;
    g_autofree struct live_trial *trials = g_new(struct live_trial, (size_t)group->count);
    int count = 0;
    for (int i = 0; i < group->count; i++) {
        if (needs_trial(experiment, group->cases[i], round)) {
            trials[count] = experiment_trial(experiment, group->cases[i], round);
            trials[count].request.takes_turns = group->count > 1;
            trials[count++].progress = progress;
        }
    }
    if (count == 0)
        return false;
    count = round_run(scheduler, trials, count);
    double round_trip = round_trip_ns(placement_for(PIN_SPREAD));
    for (struct live_trial *trial = trials; trial < trials + count; trial++) {
        experiment->plans[trial->index].spent += trial->spent;
        experiment->plans[trial->index].threads_seen = trial->size.threads;
        trial->report->trial.metrics[METRIC_ROUND_TRIP] = round_trip;
        if (trial->state == TRIAL_ENDED)
            keep_trial(experiment, trial);
        trial_free(trial);
    }
    return true;
}

static bool belong_together(const struct experiment *experiment, int a, int b)
{
    const struct record *records = experiment->results.records;
    return experiment->plans[a].pair ? experiment->plans[a].pair == experiment->plans[b].pair
                                     : case_same_work(&records[a].asked, &records[b].asked);
}

/* Sorts the cases that are not yet measured into groups, and returns how many groups there are. The
 * first `seq` of a group, which will be its baseline, goes to the front. */
static int form_groups(const struct experiment *experiment, struct group *groups)
{
    const struct record *records = experiment->results.records;
    int count = 0;
    for (int index = experiment->measured; index < experiment->results.count; index++) {
        struct group *group = groups;
        while (group < groups + count && !belong_together(experiment, group->cases[0], index))
            group++;
        count += group == groups + count;
        group->cases = g_renew(int, group->cases, (size_t)group->count + 1);
        group->cases[group->count++] = index;
        if (case_is_baseline(&records[index].asked) &&
            !case_is_baseline(&records[group->cases[0]].asked)) {
            group->cases[group->count - 1] = group->cases[0];
            group->cases[0] = index;
        }
    }
    return count;
}

/* Runs rounds until every group is done, or a trial is interrupted. Returns how many had a trial.
 */
static int run_rounds(struct experiment *experiment, struct group *groups, int count)
{
    struct scheduler scheduler = {.random = {experiment->seed + (uint64_t)experiment->measured},
                                  .limits = headroom_read("")};
    struct progress progress = progress_start(0);
    progress.stage = experiment->stage;
    for (int i = 0; i < count; i++)
        progress.steps += planned_trials(experiment, groups[i].cases[0]);
    g_autofree int *order = g_new(int, (size_t)count);
    struct load last_load = load_read();
    int rounds = 0;
    for (int round = 0; round == rounds && !scheduler.interrupted; round++) {
        sudoku_random_order(&scheduler.random, order, count);
        for (int i = 0; i < count && !scheduler.interrupted; i++) {
            struct group *group = &groups[order[i]];
            look_for_crowding(experiment, &last_load);
            group->done =
                group->done || !measure_group(experiment, group, round, &scheduler, &progress);
            rounds = group->done ? rounds : round + 1;
            if (round < planned_trials(experiment, group->cases[0]))
                progress.done++;
            else if (experiment->is_settled && !group->done)
                progress.stage = "for a clear result";
            progress_tick(&progress);
        }
    }
    progress_end(&progress);
    experiment->interrupted |= scheduler.interrupted;
    return rounds;
}

static void mark_partial_cases(struct experiment *experiment, const struct group *group)
{
    for (int i = 0; i < group->count; i++) {
        struct record *record = &experiment->results.records[group->cases[i]];
        if (experiment->is_settled ||
            record->trial_count < planned_trials(experiment, group->cases[i]))
            record_mark(record, CASE_PARTIAL, "");
    }
}

static void measure_new_cases(struct experiment *experiment)
{
    g_autofree struct group *groups = g_new0(struct group, (size_t)experiment->results.count);
    int count = form_groups(experiment, groups);
    const struct load before = load_read();
    experiment->rounds += run_rounds(experiment, groups, count);
    load_add_since(before, &experiment->load);
    for (int i = 0; i < count; i++) {
        if (!groups[i].done)
            mark_partial_cases(experiment, &groups[i]);
        g_free(groups[i].cases);
    }
}

/* Explaining a case. Tracing slows a run down, so the case is measured as it is, beside a copy of
 * itself whose runs are traced. The copy is removed again before anything is reported. */

/* Returns whether the case will be the baseline of its work. All of its time is work by definition,
 * so it needs no traced copy. */
static bool is_first_sequential(const struct experiment *experiment, int index)
{
    const struct record *records = experiment->results.records;
    for (int i = experiment->measured; i < index; i++)
        if (case_is_baseline(&records[i].asked) &&
            case_same_work(&records[i].asked, &records[index].asked))
            return false;
    return case_is_baseline(&records[index].asked);
}

static void add_traced_copies(struct experiment *experiment)
{
    for (int i = experiment->measured, count = experiment->results.count; i < count; i++) {
        if (!experiment->plans[i].explained || is_first_sequential(experiment, i))
            continue;
        experiment_add_like(experiment, i, NULL, 0);
        experiment->plans[experiment->results.count - 1].copy_of = i + 1;
    }
}

static const struct trial *trial_in_round(const struct record *record, int round)
{
    for (int i = 0; i < record->trial_count; i++)
        if (record->trials[i].round == round)
            return &record->trials[i];
    return NULL;
}

/* Gives each trial its shares, from the trials of the copy and of the baseline in its round. */
static void set_shares(struct record *record, const struct record *copy,
                       const struct record *baseline, int cpus)
{
    for (int i = 0; i < record->trial_count; i++) {
        struct trial *trial = &record->trials[i];
        const struct trial *traced = trial_in_round(copy, trial->round);
        const struct trial *sequential = trial_in_round(baseline, trial->round);
        if (!traced || !sequential)
            continue;
        struct task_time time = {.sum = traced->metrics[METRIC_IN_TASKS],
                                 .most = traced->metrics[METRIC_MOST_IN_TASKS],
                                 .tasks = traced->metrics[METRIC_TASKS]};
        if (record == baseline)
            time = (struct task_time){.sum = trial->median_ns, .most = trial->median_ns};
        shares_of(time, trial->median_ns, sequential->median_ns,
                  record->workers < cpus ? record->workers : cpus, &trial->metrics[METRIC_SHARES]);
    }
}

/* The results must be summarised before this, and again afterwards. */
static void fold_traced_copies(struct experiment *experiment)
{
    struct results *results = &experiment->results;
    for (; results->count > 0 && experiment->plans[results->count - 1].copy_of; results->count--) {
        struct record *copy = &results->records[results->count - 1];
        struct record *record =
            &results->records[experiment->plans[results->count - 1].copy_of - 1];
        const struct record *baseline = results_baseline(results, record);
        if (copy->status >= CASE_FAILED)
            record_mark(record, copy->status, copy->reason);
        else if (baseline)
            set_shares(record, copy, baseline, context_cpus(results->context));
        free(copy->samples);
        free(copy->trials);
    }
    for (int i = experiment->measured; i < results->count; i++)
        if (experiment->plans[i].explained && is_first_sequential(experiment, i))
            set_shares(&results->records[i], &results->records[i], &results->records[i], 1);
}

int experiment_run(struct experiment *experiment)
{
    struct results *results = &experiment->results;
    int status = experiment_prepare(experiment);
    if (status)
        return status;
    interrupts_hold();
    results->precision = experiment->precision;
    if (experiment->precision > 0 && !experiment->is_settled)
        experiment->is_settled = has_reached_precision;
    bool is_explaining = false;
    for (int i = experiment->measured; i < results->count; i++)
        is_explaining |= experiment->plans[i].explained;
    add_traced_copies(experiment);
    measure_new_cases(experiment);
    if (is_explaining) {
        results_summarise(results);
        fold_traced_copies(experiment);
    }
    experiment->measured = results->count;
    results_summarise(results);
    return 0;
}

int experiment_status(const struct experiment *experiment, bool timeouts_expected)
{
    int status = experiment->interrupted ? EXIT_UNFINISHED : EXIT_GOOD;
    for (int i = 0; i < experiment->results.count; i++) {
        enum case_status each = experiment->results.records[i].status;
        if (each == CASE_WRONG)
            return EXIT_BAD_ANSWER;
        if (each == CASE_FAILED || (each == CASE_TIMEOUT && !timeouts_expected))
            status = EXIT_UNFINISHED;
    }
    return status;
}

void experiment_free(struct experiment *experiment)
{
    for (struct input_file *input = experiment->inputs, *next; input; input = next) {
        next = input->next;
        if (input->fd > 0)
            close(input->fd);
        free(input->name);
        g_bytes_unref(input->bytes);
        free(input);
    }
    json_decref(experiment->warnings);
    free(experiment->plans);
    results_free(&experiment->results);
}
