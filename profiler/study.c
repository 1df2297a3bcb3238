#include "profiler/study.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/results/summary.h"
#include "profiler/timeline.h"
#include "support/command.h"
#include "support/program.h"
#include "workloads/registry.h"

enum {
    PRECISION_PERCENT = 3,
    /* If the user gave no budget, the timed runs stop at the first of these. They go on up to the
     * second while there are too few rounds for an interval. */
    DEFAULT_BUDGET_S = 10,
    LONGEST_DEFAULT_BUDGET_S = 120,
    ROUNDS_FOR_INTERVAL = 8,
    FEWEST_ROUNDS = 2,  /* One run of the baseline cannot show what varies in its output. */
    WANTED_TICKS = 350, /* A case is watched until it has this many. */
};

const struct record *study_record(const struct study *study, int command, int threads_index)
{
    return &study->experiment->results.records[command * study->threads.count + threads_index];
}

/* One run of a case. */
struct run {
    const struct studied_case *studied;
    const struct watcher *watcher; /* NULL for a timed run */
    /* run_case sets the rest. The caller frees `errors`, and passes `output` to outputs_add. */
    struct command_result result;
    struct output output;
    char *errors;
};

/* Runs in the new process. A case gets as many CPUs as it has threads, each on a core of its own
 * while there are enough. */
static int prepare_process(void *context, const char *path)
{
    const struct run *run = context;
    const struct measured_case *measured = &run->studied->measured;
    const struct placement *placement = placement_for(PIN_SPREAD);
    (void)path;
    cpu_set_t cpus[MAX_CPUS / CPU_SETSIZE] = {0};
    for (int i = 0; i < measured->profile.cpus && i < placement->cpu_count; i++)
        CPU_SET_S((size_t)placement->cpus[i], sizeof cpus, cpus);
    if (sched_setaffinity(0, sizeof cpus, cpus) != 0)
        return errno;
    setenv("OMP_NUM_THREADS", phrase("%d", measured->threads).text, true);
    if (run->watcher)
        watcher_attach(run->watcher);
    return 0;
}

static void take_output(void *context, const char *bytes, size_t count)
{
    struct run *run = context;
    if (!run->watcher)
        output_append(&run->output, bytes, count);
}

static void run_case(struct run *run, struct progress *progress)
{
    enum { KEPT_ERROR_BYTES = 4096 };
    const struct study *study = run->studied->study;
    struct capture output = {.take = take_output, .context = run},
                   errors = {.limit = KEPT_ERROR_BYTES, .keeps_end = true};
    struct command command = {.argv = run->studied->argv,
                              .input = study->input ? open(study->input, O_RDONLY | O_CLOEXEC) : 0,
                              .child = {.hang_timeout_s = study->timeout,
                                        .output = &output,
                                        .errors = &errors,
                                        .tick = progress_tick,
                                        .context = progress},
                              .prepare = prepare_process,
                              .context = run};
    run->result = command_run(&command);
    run->errors = g_string_free(errors.text ? errors.text : g_string_new(""), false);
    if (output.text)
        g_string_free(output.text, true);
    if (command.input > 0)
        close(command.input);
}

/* ---- Timing ---- */

/* A trial is one run. A status other than 0 is a failure on one thread, and on more it is a
 * difference from the baseline. */
static void run_trial(struct live_trial *trial, void *context)
{
    struct studied_case *studied = context;
    struct trial_report *report = trial->report;
    struct run run = {.studied = studied};
    run_case(&run, trial->progress);
    const struct child_result end = run.result.child;
    trial->state = end.end == CHILD_INTERRUPTED ? TRIAL_INTERRUPTED : TRIAL_ENDED;
    report->finished = end.end == CHILD_EXITED && (!end.status || studied->measured.threads > 1);
    report->trial = trial_new(trial->round, 1);
    report->trial.runs = 1;
    report->trial.metrics[METRIC_CPU] = (double)run.result.cpu_ns;
    report->samples[0] = sample_new((double)run.result.ns);
    if (!report->finished)
        snprintf(report->fault, sizeof report->fault, "it %.120s", end.description.text);
    if (!studied->errors && trial->state == TRIAL_ENDED && (!report->finished || end.status))
        studied->errors = g_steal_pointer(&run.errors);
    if (report->finished && end.status)
        studied->failing_status = end.status;
    outputs_add(&studied->outputs, &run.output, report->finished);
    g_free(run.errors);
}

static bool is_settled(struct experiment *experiment, struct group *group, int round)
{
    const struct study *study = experiment->rule;
    double spent = 0, budget = study->budget;
    for (int i = 0; i < group->count; i++)
        spent += experiment->plans[i].spent;
    if (isnan(budget))
        budget = round < ROUNDS_FOR_INTERVAL ? LONGEST_DEFAULT_BUDGET_S : DEFAULT_BUDGET_S;
    if (experiment->results.records[0].status == CASE_FAILED)
        return true;
    return group_is_precise(experiment, group, round,
                            budget > 0 && spent >= budget && round >= FEWEST_ROUNDS);
}

static int compare_ints(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

/* Sorts the numbers of threads, and makes sure that they begin with 1, which everything is set
 * against. */
static void complete_threads(struct int_list *threads)
{
    struct int_list given = *threads;
    for (int count = 2, cpus = usable_cpus(); !threads->count && count / 2 < cpus; count *= 2)
        given.values[given.count++] = MIN(count, cpus);
    qsort(given.values, (size_t)given.count, sizeof *given.values, compare_ints);
    *threads = (struct int_list){.count = 1, .values = {1}};
    for (int i = 0; i < given.count && threads->count < MAX_LIST; i++)
        if (given.values[i] > threads->values[threads->count - 1])
            threads->values[threads->count++] = given.values[i];
}

static int add_case(struct study *study, const char *text, int threads,
                    struct studied_case *studied)
{
    struct experiment *experiment = study->experiment;
    g_auto(GStrv) pieces = g_strsplit(text, "{threads}", 0);
    g_autofree char *line = g_strjoinv(phrase("%d", threads).text, pieces);
    g_autoptr(GError) error = NULL;
    *studied = (struct studied_case){
        .study = study,
        .measured = {.threads = threads,
                     .profile.cpus = MIN(threads, affinity_count(affinity_allowed()))}};
    if (strlen(text) >= MAX_NAME)
        return fail(EXIT_USAGE, "a command may have at most %d bytes; put a longer one in a script",
                    MAX_NAME - 1);
    if (!g_shell_parse_argv(line, NULL, &studied->argv, &error))
        return fail(EXIT_USAGE, "cannot split the command '%s' into words: %s", text,
                    error->message);
    g_autofree char *program = g_find_program_in_path(studied->argv[0]);
    if (!program)
        return fail(EXIT_USAGE, "there is no program '%s' that can be run; %s", studied->argv[0],
                    !strchr(studied->argv[0], '/') && access(studied->argv[0], X_OK) == 0
                        ? "for a file in this folder, put ./ before its name"
                        : "a command is one string, and runs without a shell");
    for (char **word = studied->argv; *word && threads == 1; word++)
        if (g_strv_contains((const char *const[]){"<", ">", "|", "&&", NULL}, *word))
            tell("warning: a command runs without a shell, so '%s' is just an argument. "
                 "Use --stdin, or sh -c.",
                 *word);
    struct bench_case asked = case_new(&program_workload, program_workload.name);
    g_strlcpy(asked.strategy, text, sizeof asked.strategy);
    case_set(&asked, &threads_axis, threads);
    const struct plan plan = {.effort.runs = experiment->trials, .launcher = {run_trial, studied}};
    experiment_add(experiment, &asked, experiment->results.count, &plan);
    return 0;
}

int study_add_commands(struct study *study, char **commands, int count)
{
    struct stat input;
    if (study->input && (stat(study->input, &input) != 0 || access(study->input, R_OK) != 0))
        return fail(EXIT_USAGE, "cannot read %s: %s", study->input, strerror(errno));
    if (study->input && !S_ISREG(input.st_mode))
        return fail(EXIT_USAGE, "--stdin is read again for each run, so %s must be a plain file",
                    study->input);
    complete_threads(&study->threads);
    study->experiment->trials = ROUNDS_FOR_INTERVAL;
    study->experiment->precision = PRECISION_PERCENT;
    study->experiment->is_settled = is_settled;
    study->experiment->rule = study;
    study->commands = g_new0(struct studied_command, (size_t)count);
    int status = 0;
    for (; study->count < count && !status; study->count++) {
        struct studied_command *command = &study->commands[study->count];
        command->text = commands[study->count];
        command->cases = g_new0(struct studied_case, (size_t)study->threads.count);
        for (int i = 0; i < study->threads.count && !status; i++)
            status = add_case(study, command->text, study->threads.values[i], &command->cases[i]);
    }
    return status;
}

/* ---- Judging ---- */

/* Keeps the worst verdict on any of the command's cases. */
static void check_outputs(const struct study *study, struct studied_command *command)
{
    const struct outputs *baseline = &study->commands->cases->outputs;
    for (int i = 0; i < study->threads.count && !command->differing; i++) {
        const struct studied_case *studied = &command->cases[i];
        struct output_check check = {OUTPUT_UNCHECKED, "it did not finish"};
        if (studied->failing_status && !command->cases->outputs.kept) {
            /* It fails on one thread too, so this is no effect of its threads. */
            struct record *record =
                &study->experiment->results
                     .records[(command - study->commands) * study->threads.count + i];
            record->status = CASE_FAILED;
            snprintf(record->reason, sizeof record->reason, "it exited with status %d",
                     studied->failing_status);
        } else if (studied->failing_status && baseline->kept)
            check = (struct output_check){OUTPUT_DIFFERS};
        else if (study->count == 1 && study->threads.count == 1)
            check.remark = "there is only one case";
        else if (baseline->kept && studied->outputs.kept)
            check = outputs_check(baseline, &studied->outputs, studied->measured.threads,
                                  study->ignore);
        if (check.verdict > command->output.verdict)
            command->output = check;
        command->output.is_partial |= check.is_partial;
        command->differing = check.verdict == OUTPUT_DIFFERS ? studied : NULL;
    }
}

/* Does one watched run, and adds it to the case's profile unless it was of no use. */
static int watch_once(struct studied_command *command, struct studied_case *studied,
                      struct progress *progress)
{
    struct measured_case *measured = &studied->measured;
    struct watcher watcher;
    int status = watcher_start(&watcher, measured->median_ns, measured->profile.cpus);
    if (status)
        return status;
    struct run run = {.studied = studied, .watcher = &watcher};
    run_case(&run, progress);
    watcher_stop(&watcher);
    const struct child_result end = run.result.child;
    int64_t start_ns = run.result.start_ns, end_ns = start_ns + run.result.ns;
    studied->study->experiment->interrupted |= end.end == CHILD_INTERRUPTED;
    if (end.end != CHILD_EXITED || (end.status && !studied->failing_status))
        command->why_unwatched = "it did not finish with a library preloaded";
    else
        command->why_unwatched = watcher_blindness(&watcher, (double)run.result.cpu_ns);
    if (!command->why_unwatched)
        profile_add(&measured->profile, &watcher, start_ns, end_ns);
    /* The third run is likelier to be typical than the first. */
    if (!command->why_unwatched && measured == command->scaling.most &&
        measured->profile.runs <= 3) {
        g_clear_pointer(&command->timeline, g_array_unref);
        command->timeline = timeline_of(watcher.recording, start_ns, end_ns);
    }
    g_free(run.errors);
    watcher_free(&watcher);
    return 0;
}

/* Under a user's budget, the watched runs add at most about half to it. */
static bool needs_watching(const struct studied_case *studied)
{
    const struct profile *profile = &studied->measured.profile;
    double allowed_ns = studied->study->budget * 1e9 / 4 / studied->study->count;
    return profile->ticks < WANTED_TICKS && profile->runs < MOST_WATCHED_RUNS &&
           !(allowed_ns > 0 && profile->wall_ns > allowed_ns);
}

/* Watches the command on one thread and on the most, in turns. */
static int watch(struct study *study, struct studied_command *command, struct progress *progress)
{
    struct studied_case *cases[] = {command->cases, &command->cases[study->threads.count - 1]};
    int status = 0;
    struct load load = study->experiment->load, before = load_read();
    for (int turn = 0; !status && !command->why_unwatched &&
                       (needs_watching(cases[0]) || needs_watching(cases[1]));
         turn++)
        if (needs_watching(cases[turn % 2]))
            status = watch_once(command, cases[turn % 2], progress);
    load_add_since(before, &load);
    /* The kernel moves other processes to any CPUs that the program does not use. */
    command->scaling.other_load =
        load.others_seconds / load.seconds -
        (affinity_count(affinity_allowed()) - cases[1]->measured.profile.cpus);
    for (int i = 0; i < 2 && command->why_unwatched; i++) {
        profile_free(&cases[i]->measured.profile);
        cases[i]->measured.profile = (struct profile){.cpus = cases[i]->measured.profile.cpus};
    }
    return status;
}

/* Copies the times of the command's cases, and returns whether they allow a judgement. */
static bool take_times(struct study *study, int index)
{
    bool can_judge = record_has_time(study_record(study, 0, 0));
    for (int i = 0; i < study->threads.count; i++) {
        const struct record *record = study_record(study, index, i);
        struct measured_case *measured = &study->commands[index].cases[i].measured;
        measured->median_ns = record_has_time(record) ? record->summary.median.value : NAN;
        measured->speedup =
            record->number == 1 && can_judge ? (struct estimate){1, 1, 1} : record->summary.speedup;
        can_judge &= record_has_time(record) && !(record->summary.caveats & CAVEAT_OVER_QUOTA);
    }
    return can_judge;
}

int study_judge(struct study *study)
{
    struct progress progress = progress_start(study->count);
    progress.stage = "watching";
    int status = 0, cores = placement_for(PIN_SPREAD)->cores;
    for (int i = 0; i < study->count; i++, progress.done++) {
        struct studied_command *command = &study->commands[i];
        struct measured_case *most = &command->cases[study->threads.count - 1].measured;
        command->scaling =
            (struct scaling){.baseline = &study->commands->cases->measured,
                             .one = &command->cases->measured,
                             .most = most,
                             .cores = cores ? MIN(cores, most->profile.cpus) : most->profile.cpus};
        check_outputs(study, command);
        bool can_judge = take_times(study, i);
        if (can_judge && !status && !study->experiment->interrupted)
            status = watch(study, command, &progress);
        command->has_losses = can_judge && !status && !study->experiment->interrupted;
        if (command->has_losses)
            command->losses = losses_find(&command->scaling);
    }
    progress_end(&progress);
    return status;
}

void study_free(struct study *study)
{
    for (struct studied_command *command = study->commands;
         command && command < study->commands + study->count; command++) {
        for (struct studied_case *each = command->cases;
             each < command->cases + study->threads.count; each++) {
            g_strfreev(each->argv);
            g_free(each->errors);
            outputs_free(&each->outputs);
            profile_free(&each->measured.profile);
        }
        g_free(command->cases);
        g_free(command->output.expected);
        g_free(command->output.got);
        g_clear_pointer(&command->timeline, g_array_unref);
    }
    g_free(study->commands);
    g_clear_pointer(&study->ignore, g_regex_unref);
}
