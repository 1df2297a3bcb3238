#include "harness/experiment/experiment.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/experiment/launch.h"
#include "harness/results/context.h"
#include "harness/results/summary.h"
#include "harness/runtime/grain.h"
#include "strategies/registry.h"
#include "support/clock.h"
#include "support/program.h"

/* Adding cases, and preparing them. */

struct input_file *inputs_find_or_add(struct input_file **list, const char *name,
                                      void (*write)(FILE *, const void *, uint64_t),
                                      const void *argument, size_t size)
{
    for (struct input_file *each = *list; each; each = each->next)
        if (strcmp(each->name, name) == 0)
            return each;
    struct input_file *input = must_alloc(1, sizeof *input);
    *input = (struct input_file){.name = must_format("%s", name),
                                 .write = write,
                                 .argument = memcpy(must_alloc(size, 1), argument, size),
                                 .next = *list};
    return *list = input;
}

static int write_input(struct input_file *input, uint64_t seed)
{
    input->fd = memory_file(0);
    FILE *out = input->fd < 0 ? NULL : fdopen(dup(input->fd), "w");
    if (out)
        input->write(out, input->argument, seed);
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
    experiment->plans = must_grow(experiment->plans, index, sizeof *experiment->plans);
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
    /* If a placement cannot be loaded, the trials go unpinned and say so. */
    for (enum pin_policy policy = PIN_SPREAD; policy < PIN_NONE; policy++)
        if (!experiment->placements[policy].cpus)
            placement_load(&experiment->placements[policy], policy);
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

struct trial_request experiment_trial_request(const struct experiment *experiment, int index,
                                              int round)
{
    const struct record *record = &experiment->results.records[index];
    const struct plan *plan = &experiment->plans[index];
    int trials = planned_trials(experiment, index);
    int64_t first_run = (int64_t)plan->effort.runs * round / trials;
    struct trial_request request = {
        .asked = record->asked,
        .input_fd = plan->input ? plan->input->fd : 0,
        .placement = &experiment->placements[case_get(&record->asked, &pin_axis)],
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
    while (experiment->results.schema->workloads[request.workload] != record->asked.workload)
        request.workload++;
    return request;
}

/* Recording a trial that has ended. */

static json_t *object_in(json_t *parent, const char *key)
{
    if (!json_object_get(parent, key))
        json_object_set_new(parent, key, json_object());
    return json_object_get(parent, key);
}

static bool is_threading_library(const char *name)
{
    bool known = strncmp(name, "libc.so", strlen("libc.so")) == 0 ||
                 strncmp(name, "libpthread.so", strlen("libpthread.so")) == 0;
    for (const struct strategy_entry *const *each = strategy_registry; *each; each++)
        known |= (*each)->library && strncmp(name, (*each)->library, strlen((*each)->library)) == 0;
    return known;
}

/* A library is usually loaded through a link. The file behind the link has the full version. */
static void record_library(json_t *libraries, const char *path)
{
    const char *name = basename(path);
    if (!is_threading_library(name) || json_object_get(libraries, name))
        return;
    char *real = realpath(path, NULL);
    json_object_set_new(libraries, name,
                        json_pack("{so so}", "file", json_of_text(basename(real ? real : path)),
                                  "hash", file_hash(path)));
    free(real);
}

/* Adds the threading libraries that a trial loaded, and their settings, to the context. */
static void record_facts(const struct trial_facts *facts, const struct bench_case *asked,
                         json_t *context)
{
    char *lines = must_format("%.*s", (int)sizeof facts->libraries, facts->libraries);
    for (char *rest = lines; rest;)
        record_library(object_in(context, "libraries"), strsep(&rest, "\n"));
    free(lines);
    char *label = case_label(asked, NULL);
    lines = must_format("%.*s", (int)sizeof facts->settings, facts->settings);
    for (char *rest = lines; rest && *rest;) {
        char *value = strsep(&rest, "\n"), *name = strsep(&value, "=");
        json_object_set_new(object_in(object_in(context, "settings_in_effect"), label), name,
                            json_of_text(value ? value : ""));
    }
    free(lines);
    free(label);
}

static void record_trial(struct experiment *experiment, int index, const struct live_trial *trial,
                         int round)
{
    struct record *record = &experiment->results.records[index];
    const struct trial_report *report = trial->report;
    if (!report->finished) {
        record_mark(record, CASE_FAILED, report->fault);
        return;
    }
    struct trial figures = report->trial;
    figures.round = experiment->rounds + round;
    if (!record_add_trial(record, &figures, report->samples))
        return;
    if (*report->fault)
        record_mark(record, CASE_WRONG, report->fault);
    bool limited_by_budget = trial->request.seconds != experiment->plans[index].effort.slice;
    if (figures.runs < trial->request.runs && limited_by_budget)
        record_mark(record, CASE_BUDGET, "");
    record->workers = report->workers;
    record->unpinned |= report->facts.unpinned;
    if (trial->request.gathers_facts && experiment->results.context)
        record_facts(&report->facts, &record->asked, experiment->results.context);
}

/* The hooks through which rounds.c measures the cases. */

struct measuring {
    struct experiment *experiment;
    struct live_trial *trials; /* one for each record */
    struct progress progress;
    struct load last_load; /* the reading at which crowding was last judged */
    int rounds;            /* how many have had a trial */
};

static int most_workers(const struct experiment *experiment)
{
    int most = 1;
    for (int i = experiment->measured; i < experiment->results.count; i++)
        if (experiment->results.records[i].workers > most)
            most = experiment->results.records[i].workers;
    return most;
}

/* Judges whether other processes compete with the workers. The kernel counts CPU time in ticks, so
 * only a long enough stretch of time tells anything. */
static void look_for_crowding(struct measuring *measuring)
{
    const double least_seconds = 0.08;
    if ((double)now_ns() / 1e9 - measuring->last_load.seconds < least_seconds)
        return;
    struct load since = {0};
    load_add_since(measuring->last_load, &since);
    measuring->experiment->crowded =
        load_crowds(since, most_workers(measuring->experiment), affinity_count(affinity_allowed()));
    measuring->last_load = load_read();
}

static bool is_over_budget(const struct plan *plan)
{
    return plan->effort.budget > 0 && plan->spent >= plan->effort.budget;
}

/* Under --precision, the cases of a group stop together: when all are known closely enough, or when
 * one of them has used up its budget. */
static bool has_reached_precision(struct experiment *experiment, struct group *group, int round)
{
    bool over_budget = false, precise = true;
    for (int i = 0; i < group->count; i++)
        over_budget |= is_over_budget(&experiment->plans[group->cases[i]]);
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

static bool needs_trial(struct experiment *experiment, int index, int round)
{
    struct record *record = &experiment->results.records[index];
    if (record->status >= CASE_FAILED)
        return false;
    if (experiment->precision > 0)
        return true;
    if (round >= planned_trials(experiment, index))
        return false;
    if (is_over_budget(&experiment->plans[index])) {
        record_mark(record, CASE_BUDGET, "");
        return false;
    }
    return true;
}

static int choose_cases(void *context, struct group *group, int round, int *chosen)
{
    struct measuring *measuring = context;
    struct experiment *experiment = measuring->experiment;
    if (experiment->precision > 0 && has_reached_precision(experiment, group, round))
        return 0;
    if (experiment->precision > 0 && round >= experiment->trials)
        measuring->progress.stage = "for --precision";
    look_for_crowding(measuring);
    int count = 0;
    for (int i = 0; i < group->count; i++)
        if (needs_trial(experiment, group->cases[i], round))
            chosen[count++] = group->cases[i];
    return count;
}

/* Charges a case's budget with the time since `start_ns`. Both ends leave out the time that Ctrl-Z
 * has held the trial. */
static void charge(struct measuring *measuring, int index, int64_t start_ns)
{
    const struct live_trial *trial = &measuring->trials[index];
    int64_t end_ns = now_ns() - trial->report->link.suspended_ns;
    measuring->experiment->plans[index].spent += (double)(end_ns - start_ns) / 1e9;
    measuring->experiment->interrupted |= trial->state == TRIAL_INTERRUPTED;
}

/* A trial has its workers and its busy processes, and may have one more thread that makes the
 * workers. Earlier trials show its memory, and whether a user's loop starts threads of its own. */
static struct trial_size expected_size(void *context, int index)
{
    const struct experiment *experiment = ((struct measuring *)context)->experiment;
    const struct record *record = &experiment->results.records[index];
    int own_threads = (int)fmax(record->workers, experiment->plans[index].threads_seen);
    struct trial_size size = {.threads = own_threads + case_get(&record->asked, &busy_axis) +
                                         (record->workers > 1)};
    for (int i = 0; i < record->trial_count; i++)
        size.memory_kb = fmax(size.memory_kb, record->trials[i].metrics[METRIC_MEMORY]);
    return size;
}

static struct headroom read_headroom(void *context)
{
    (void)context;
    return headroom_read("");
}

static struct started_trial start_trial(void *context, int index, int round, bool takes_turns)
{
    struct measuring *measuring = context;
    struct live_trial *trial = &measuring->trials[index];
    struct trial_request request = experiment_trial_request(measuring->experiment, index, round);
    request.takes_turns = takes_turns;
    int64_t start_ns = now_ns();
    trial_start(trial, &request, &measuring->progress);
    charge(measuring, index, start_ns);
    if (trial->state != TRIAL_PAUSED)
        return (struct started_trial){.state = trial->state};
    struct plan *plan = &measuring->experiment->plans[index];
    plan->threads_seen = (int)fmax(plan->threads_seen, threads_of_process(trial->child.pid));
    struct trial_size size = expected_size(context, index);
    size.memory_kb = fmax(size.memory_kb, trial->report->trial.metrics[METRIC_MEMORY]);
    return (struct started_trial){
        .state = TRIAL_PAUSED, .wanted_turns = trial_wanted_turns(trial), .size = size};
}

static enum trial_state take_turn(void *context, int index, struct trial_turn turn)
{
    struct measuring *measuring = context;
    struct live_trial *trial = &measuring->trials[index];
    int64_t start_ns = now_ns() - trial->report->link.suspended_ns;
    trial_take_turn(trial, turn);
    charge(measuring, index, start_ns);
    return trial->state;
}

static void collect_trials(void *context, const int *indexes, int count, int round)
{
    struct measuring *measuring = context;
    double round_trip = round_trip_ns(&measuring->experiment->placements[PIN_SPREAD]);
    for (int i = 0; i < count; i++) {
        struct live_trial *trial = &measuring->trials[indexes[i]];
        trial->report->trial.metrics[METRIC_ROUND_TRIP] = round_trip;
        if (trial->state == TRIAL_ENDED)
            record_trial(measuring->experiment, indexes[i], trial, round);
        trial_free(trial);
    }
    measuring->rounds = round + 1;
}

/* Sorts the cases that are not yet measured into groups that do the same work, and returns how many
 * groups there are. The first `seq` of a group, which will be its baseline, goes to the front. */
static int form_groups(const struct experiment *experiment, struct group *groups)
{
    const struct record *records = experiment->results.records;
    int count = 0;
    for (int index = experiment->measured; index < experiment->results.count; index++) {
        struct group *group = groups;
        while (group < groups + count &&
               !case_same_work(&records[group->cases[0]].asked, &records[index].asked))
            group++;
        if (group == groups + count)
            groups[count++].planned_rounds = planned_trials(experiment, index);
        group->cases = must_grow(group->cases, (size_t)group->count, sizeof *group->cases);
        group->cases[group->count++] = index;
        if (case_is_baseline(&records[index].asked) &&
            !case_is_baseline(&records[group->cases[0]].asked)) {
            group->cases[group->count - 1] = group->cases[0];
            group->cases[0] = index;
        }
    }
    return count;
}

static void mark_partial_cases(struct experiment *experiment, const struct group *group)
{
    for (int i = 0; i < group->count; i++) {
        struct record *record = &experiment->results.records[group->cases[i]];
        if (experiment->precision > 0 ||
            record->trial_count < planned_trials(experiment, group->cases[i]))
            record_mark(record, CASE_PARTIAL, "");
    }
}

static void measure_new_cases(struct experiment *experiment)
{
    static const struct round_hooks hooks = {.choose = choose_cases,
                                             .start = start_trial,
                                             .take_turn = take_turn,
                                             .collect = collect_trials,
                                             .expected_size = expected_size,
                                             .headroom = read_headroom};
    size_t cases = (size_t)experiment->results.count;
    struct group *groups = must_alloc(cases, sizeof *groups);
    int count = form_groups(experiment, groups);
    const struct load before = load_read();
    struct measuring measuring = {.experiment = experiment,
                                  .trials = must_alloc(cases, sizeof *measuring.trials),
                                  .progress = progress_start(0),
                                  .last_load = before};
    measuring.progress.stage = experiment->stage;
    rounds_run(&hooks, &measuring, groups, count, experiment->seed + (uint64_t)experiment->measured,
               &measuring.progress);
    load_add_since(before, &experiment->load);
    experiment->rounds += measuring.rounds;
    for (int i = 0; i < count; i++) {
        if (!groups[i].done)
            mark_partial_cases(experiment, &groups[i]);
        free(groups[i].cases);
    }
    free(groups);
    free(measuring.trials);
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
        free(input->argument);
        free(input);
    }
    for (enum pin_policy policy = PIN_SPREAD; policy < PIN_NONE; policy++)
        placement_free(&experiment->placements[policy]);
    json_decref(experiment->warnings);
    free(experiment->plans);
    results_free(&experiment->results);
}
