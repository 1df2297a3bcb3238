#include "harness/analyse/causes.h"

#include "harness/results/summary.h"
#include "harness/workload.h"
#include "strategies/registry.h"
#include "support/text.h"

const char *const cause_names[CAUSE_COUNT] = {
    [CAUSE_BLOCKING] = "blocking",
    [CAUSE_NO_WORK] = "no_work",
    [CAUSE_INNER_THREADS] = "inner_threads",
    [CAUSE_ORDER] = "order",
    [CAUSE_RACE] = "race",
    [CAUSE_FALSE_SHARING] = "false_sharing",
    [CAUSE_SHARED_DATA] = "shared_data",
    [CAUSE_PROCESS_WIDE] = "process_wide",
    [CAUSE_PAGE_FAULTS] = "page_faults",
    [CAUSE_HARDWARE] = "hardware",
    [CAUSE_SERIAL] = "serial",
    [CAUSE_IMBALANCE] = "imbalance",
    [CAUSE_DISPATCH] = "dispatch",
};

/* A case that is at least this efficient is healthy. In any other, a cause is named if it takes at
 * least the second share of the CPUs' time. */
static const double HEALTHY_EFFICIENCY = 0.85, NOTABLE_SHARE = 0.1;

/* Adds a cause in its place among the others, unless it is there already. It takes over `text`. */
static void add_cause(struct diagnosis *diagnosis, enum cause cause, double weight, char *text)
{
    for (int i = 0; i < diagnosis->count; i++) {
        if (diagnosis->causes[i] == cause) {
            g_free(text);
            return;
        }
    }
    int at = diagnosis->count++;
    for (; at > 0 && diagnosis->weights[at - 1] < weight; at--) {
        diagnosis->weights[at] = diagnosis->weights[at - 1];
        diagnosis->causes[at] = diagnosis->causes[at - 1];
        diagnosis->texts[at] = diagnosis->texts[at - 1];
    }
    diagnosis->weights[at] = weight;
    diagnosis->causes[at] = cause;
    diagnosis->texts[at] = text;
}

static bool is_taken(const struct evidence *evidence, enum test test)
{
    return evidence->of[test].state == READING_TAKEN;
}

/* Returns the share of a run that goes in `finish`, or 0 if that was not measured. */
static double serial_share(const struct evidence *evidence)
{
    const struct reading *as_is = &evidence->of[TEST_AS_IS];
    double share = as_is->metrics[PROBE_IN_FINISH_NS] / evidence->record->summary.median.value;
    return as_is->workers > 1 ? fmin(share, 1) : 0;
}

/* A trace counts `finish` as a task of the caller, which the other CPUs wait for. That time is
 * taken out of the shares here, since it is a cause of its own. */
static double share_of(const struct evidence *evidence, enum share share)
{
    int cpus = evidence->cpus;
    int cpus_in_finish = share == SHARE_IMBALANCE ? cpus - 1 : share == SHARE_CONTENTION;
    return evidence->record->summary.of_trials[(int)METRIC_SHARES + (int)share] -
           serial_share(evidence) * cpus_in_finish / cpus;
}

static double efficiency_of(const struct evidence *evidence)
{
    return record_speedup(evidence->record).value / evidence->cores;
}

/* Words a speed-up as "1.9x faster" or "1.3x slower". */
static struct phrase gain_phrase(double speedup)
{
    double factor = speedup >= 1 ? speedup : 1 / speedup;
    return phrase("%.*fx %s", factor < 9.95 ? 1 : 0, factor, speedup >= 1 ? "faster" : "slower");
}

/* Adds the sentence that says what an experiment gained over the loop as it is. */
static void add_gain(char **text, const struct evidence *evidence, enum test test, const char *with)
{
    text_add(text, " %s the loop is %s than sequential code, not %s.", with,
             gain_phrase(evidence->of[test].speedup.value).text,
             gain_phrase(evidence->of[TEST_AS_IS].speedup.value).text);
}

/* Three causes make all the other experiments meaningless, and are looked for in every loop. */

static bool shows_blocking(const struct evidence *evidence)
{
    const struct reading *alone = &evidence->of[TEST_ALONE];
    /* A thread that loses its CPU to another program also uses less CPU time than wall time, but it
     * does not go to sleep. */
    return is_taken(evidence, TEST_ALONE) && alone->cpu_share < 0.7 &&
           alone->metrics[PROBE_SLEEPS] >= 1;
}

static char *word_blocking(const struct evidence *evidence)
{
    char *text =
        text_format("The loop mostly waits, as for a disk or a server: it uses its CPU for "
                    "only %.0f%% of its time (blocking).",
                    100 * evidence->of[TEST_ALONE].cpu_share);
    const struct reading *best = NULL;
    for (enum test test = TEST_4X_THREADS; test <= TEST_64X_THREADS; test++)
        if (is_taken(evidence, test) &&
            (!best || evidence->of[test].speedup.value > 1.1 * best->speedup.value))
            best = &evidence->of[test];
    /* The case may have more threads than CPUs already, so its own gain counts only up to those. */
    double as_is = fmin(evidence->record->summary.speedup.value, evidence->cpus);
    if (best && best->workers <= evidence->cpus)
        text_add(
            &text,
            " It has too few items for more threads than CPUs, which could overlap the waits.");
    else if (best && best->speedup.value < 1.1 * as_is)
        text_add(
            &text,
            " More threads did not help, so what it waits for may serve one thread at a time.");
    else if (best)
        text_add(&text,
                 " With %d threads it is %s than sequential code. Use more threads than CPUs.",
                 best->workers, gain_phrase(best->speedup.value).text);
    else
        text_add(&text, " Try more threads than CPUs.");
    return text;
}

/* A run that takes longer than this has work of some kind, however it grows with the items. */
static bool shows_short_run(const struct evidence *evidence)
{
    return is_taken(evidence, TEST_ALONE) &&
           evidence->of[TEST_ALONE].metrics[PROBE_IN_RUN_NS] < 1000;
}

/* The two sizes differ by a factor of 16 or more, so a loop that does its work takes far longer at
 * one of them. */
static bool shows_no_work(const struct evidence *evidence)
{
    const struct reading *alone = &evidence->of[TEST_ALONE],
                         *other = &evidence->of[TEST_OTHER_SIZE];
    if (!shows_short_run(evidence) || !is_taken(evidence, TEST_OTHER_SIZE))
        return false;
    const struct reading *large = other->items > alone->items ? other : alone;
    const struct reading *small = other->items > alone->items ? alone : other;
    double large_ns = large->metrics[PROBE_IN_RUN_NS], small_ns = small->metrics[PROBE_IN_RUN_NS];
    return large_ns < 2 * small_ns;
}

/* Returns how many threads the loop makes by itself. */
static double own_threads_of(const struct evidence *evidence)
{
    return evidence->of[TEST_OWN_THREADS].metrics[PROBE_OWN_THREADS];
}

static void find_basic_causes(struct diagnosis *diagnosis, const struct evidence *evidence)
{
    double own_threads = own_threads_of(evidence);
    if (own_threads >= 1)
        add_cause(diagnosis, CAUSE_INNER_THREADS, INFINITY,
                  text_format("The loop makes %.0f thread%s by itself, beside the caller, so it "
                              "already keeps %.1f CPUs busy (inner threads). Use threads at one "
                              "level only: keep those, or turn them off and thread this loop.",
                              own_threads, plural(own_threads),
                              evidence->of[TEST_ALONE].cpu_share));
    if (shows_blocking(evidence))
        add_cause(diagnosis, CAUSE_BLOCKING, INFINITY, word_blocking(evidence));
    if (shows_no_work(evidence))
        add_cause(
            diagnosis, CAUSE_NO_WORK, INFINITY,
            text_format("The loop takes about as long for %s items as for %s, so the compiler "
                        "has probably removed it (no work). Store its result in the state, "
                        "and check that in `verify` or as an `output`.",
                        count_phrase(evidence->of[TEST_ALONE].items).text,
                        count_phrase(evidence->of[TEST_OTHER_SIZE].items).text));
}

static void find_cause_of_wrong_answer(struct diagnosis *diagnosis, const struct evidence *evidence)
{
    if (evidence->baseline->status == CASE_WRONG) {
        text_add(
            diagnosis->texts,
            "The answer is wrong under seq too, so threads are not the cause. If `run` changes its "
            "input or adds to a total, put that back in `reset`. If it has a hidden state, as "
            "`rand` has, work from the item's number instead.");
    } else if (evidence->of[TEST_ONE_THREAD].state == READING_WRONG) {
        add_cause(diagnosis, CAUSE_ORDER, INFINITY,
                  text_format("The answer depends on how the items are divided (order): it is also "
                              "wrong when one thread does the ranges one after another. Sums of "
                              "floating-point numbers do this, and need a tolerance in `verify`. "
                              "Otherwise, some item needs the result of an earlier one."));
    } else if (is_taken(evidence, TEST_ONE_THREAD)) {
        add_cause(
            diagnosis, CAUSE_RACE, INFINITY,
            text_format("Workers use the same memory at the same time (a race): the answer is "
                        "right when one thread does the ranges one after another. Give each "
                        "worker its own slot, and merge the slots in `finish`."));
    } else {
        text_add(diagnosis->texts, "It gave a wrong answer, for no known cause.");
    }
}

/* Contention. Each step takes away one more thing that the workers have in common, so the step at
 * which their time in `run` drops shows what they were contending for. The last is a single worker.
 */

static const struct step {
    enum test test;
    enum cause cause;
    const char *symptom, *with, *cure;
} steps[] = {
    {TEST_SLOTS_APART, CAUSE_FALSE_SHARING,
     "Workers write to neighbouring slots of one array (false sharing).",
     "With the slots far apart", "Give each worker's slot a cache line of its own."},
    {TEST_STATE_EACH, CAUSE_SHARED_DATA,
     "Workers write to the same data in the loop's state, such as a counter or a lock (shared "
     "data).",
     "With a state for each worker",
     "Let each worker keep its own result, and merge them at the end."},
    {TEST_PROCESS_EACH, CAUSE_PROCESS_WIDE,
     "Workers contend for something that the whole process shares, such as a global or the lock in "
     "rand or malloc (process-wide).",
     "With a process for each worker",
     "Use a form of it that is private to a thread, such as rand_r."},
    {TEST_ALONE, CAUSE_HARDWARE,
     "Workers slow each other down through the machine: memory bandwidth, a shared cache or core, "
     "or slower cores (hardware).",
     NULL, "Move less memory for each item, or use fewer threads."},
};

enum { STEP_COUNT = sizeof steps / sizeof *steps };

static bool shows_contention(const struct evidence *evidence)
{
    /* In a shorter run, the cache misses of handing out the work would pass for contention. */
    const double shortest_ns = 5000;
    return evidence->cpus > 1 && evidence->of[TEST_ALONE].metrics[PROBE_IN_RUN_NS] > shortest_ns &&
           efficiency_of(evidence) < HEALTHY_EFFICIENCY &&
           !(share_of(evidence, SHARE_CONTENTION) < NOTABLE_SHARE);
}

static double inflation_in(const struct evidence *evidence, enum test test, int round)
{
    return test == TEST_ALONE ? 1 : evidence->of[test].inflation[round];
}

/* Returns by how much the inflation is lower in experiment `to` than in `from`. */
static struct estimate drop_between(const struct evidence *evidence, enum test from, enum test to)
{
    double drops[TEST_TRIALS];
    for (int round = 0; round < TEST_TRIALS; round++)
        drops[round] = inflation_in(evidence, from, round) - inflation_in(evidence, to, round);
    /* One round in six may disagree, since a noisy machine spoils one now and then. */
    stats_sort(drops, TEST_TRIALS);
    return (struct estimate){stats_quantile(drops, TEST_TRIALS, 0.5), drops[1],
                             drops[TEST_TRIALS - 2]};
}

/* A page fault takes about this long with the clearing of its page, and more on a virtual machine.
 * So the count shows whether faults can matter. */
static bool is_faulting(const struct evidence *evidence)
{
    const double fault_ns = 1000, *metrics = evidence->of[TEST_ALONE].metrics;
    return metrics[PROBE_FAULTS] * fault_ns > NOTABLE_SHARE * metrics[PROBE_IN_RUN_NS];
}

/* Names the cause of `step`. `shown_by` is the step at which the drop showed: a later one, if this
 * step's own experiment was skipped or unclear. */
static void add_step(struct diagnosis *diagnosis, const struct evidence *evidence,
                     const struct step *step, const struct step *shown_by, double weight)
{
    enum cause cause = step->cause;
    const char *cure = step->cure;
    char *text = NULL;
    if (cause >= CAUSE_PROCESS_WIDE && is_faulting(evidence)) {
        cause = CAUSE_PAGE_FAULTS;
        cure = "Allocate scratch memory once for each worker, and reuse it.";
        text_add(&text,
                 "Each run takes %s page faults, which the kernel cannot serve fully in "
                 "parallel (page faults).",
                 whole_phrase(evidence->of[TEST_ALONE].metrics[PROBE_FAULTS]).text);
    } else {
        text_add(&text, "%s", step->symptom);
    }
    if (step != shown_by)
        text_add(&text, " The experiments could not tell this from the other cause named here.");
    else if (step->with)
        add_gain(&text, evidence, step->test, step->with);
    else if (is_taken(evidence, TEST_PROCESS_EACH))
        text_add(&text,
                 " Even in separate processes, their items take %.1f times as long as alone.",
                 1 + drop_between(evidence, TEST_PROCESS_EACH, TEST_ALONE).value);
    text_add(&text, " %s", cure);
    add_cause(diagnosis, cause, weight, text);
}

/* Returns the share of the CPUs' time that contention takes in the case. */
static double contention_share(const struct evidence *evidence)
{
    /* A trace cannot tell a `finish` that grows with the workers from contention. */
    bool has_share =
        !isnan(share_of(evidence, SHARE_CONTENTION)) && serial_share(evidence) < NOTABLE_SHARE;
    if (has_share || !is_taken(evidence, TEST_AS_IS))
        return share_of(evidence, SHARE_CONTENTION);
    return fmin(drop_between(evidence, TEST_AS_IS, TEST_ALONE).value * efficiency_of(evidence),
                1 - efficiency_of(evidence));
}

static void find_contention(struct diagnosis *diagnosis, const struct evidence *evidence)
{
    const double least_drop = 0.15; /* of the time that one worker takes */
    const double least_gain = 1.2;  /* how much faster an experiment must make the whole run */
    if (!is_taken(evidence, TEST_AS_IS))
        return;
    double excess = drop_between(evidence, TEST_AS_IS, TEST_ALONE).value;
    double weight_of_drop = contention_share(evidence) / fmax(excess, least_drop);
    enum test level = TEST_AS_IS; /* the latest experiment that was clearly lower than the last */
    int first_suspect = 0;        /* the steps from this one on have not been ruled out */
    for (int i = 0; i < STEP_COUNT; i++) {
        if (!is_taken(evidence, steps[i].test))
            continue;
        struct estimate drop = drop_between(evidence, level, steps[i].test);
        bool matters = drop.value >= least_drop && drop.value * weight_of_drop >= NOTABLE_SHARE;
        struct estimate after = evidence->of[steps[i].test].speedup;
        double before =
            fmax(evidence->of[level].speedup.value, evidence->of[TEST_AS_IS].speedup.value);
        matters &= !steps[i].with || (after.value >= least_gain * before && !(after.low <= before));
        if (matters && !(drop.low > least_drop))
            continue; /* The drop is within the noise, so this step stays a suspect. */
        if (matters && i - first_suspect < 2)
            for (int suspect = i; suspect >= first_suspect; suspect--)
                add_step(diagnosis, evidence, &steps[suspect], &steps[i],
                         drop.value * weight_of_drop);
        if (drop.value > 0)
            level = steps[i].test;
        first_suspect = i + 1;
    }
}

/* Returns whether the case loses time in nearly every round. A CPU that the host slows down for a
 * while makes some rounds lose, and that says nothing about the loop. */
static bool loses_clearly(const struct evidence *evidence)
{
    return efficiency_of(evidence) < HEALTHY_EFFICIENCY &&
           !(record_speedup(evidence->record).high >= HEALTHY_EFFICIENCY * evidence->cores);
}

static bool shows_imbalance(const struct evidence *evidence)
{
    return loses_clearly(evidence) && share_of(evidence, SHARE_IMBALANCE) >= 1.5 * NOTABLE_SHARE;
}

static char *word_imbalance(const struct evidence *evidence)
{
    const struct bench_case *asked = &evidence->record->asked;
    char *text = text_format("The CPUs spend %.0f%% of their time waiting for the busiest one "
                             "(imbalance).",
                             100 * share_of(evidence, SHARE_IMBALANCE));
    const struct reading *chunks = &evidence->of[TEST_SMALL_CHUNKS];
    if (is_taken(evidence, TEST_SMALL_CHUNKS) && is_taken(evidence, TEST_AS_IS) &&
        chunks->speedup.low > evidence->of[TEST_AS_IS].speedup.value) {
        add_gain(&text, evidence, TEST_SMALL_CHUNKS,
                 "With small chunks, taken as workers come free,");
        text_add(&text, " Try --schedule=dynamic with a small --chunk.");
    } else if (!is_taken(evidence, TEST_SMALL_CHUNKS) && case_has(asked, &schedule_axis) &&
               case_get(asked, &schedule_axis) == SCHEDULE_STATIC) {
        text_add(&text, " Try --schedule=dynamic.");
    } else {
        text_add(&text,
                 " Cut the longest task, or the part that only the caller does, into smaller "
                 "pieces.");
    }
    return text;
}

/* Returns the most of the CPUs' time that the harness's own code for each chunk may take. It makes
 * two calls through pointers and logs the range, which a user's program does not. */
static double harness_share(const struct evidence *evidence)
{
    const double chunk_ns = 5;
    const struct bench_case *asked = &evidence->record->asked;
    double chunk = case_get(asked, &chunk_axis);
    if (!asked->workload->is_user_loop || chunk == 0)
        return 0;
    return chunk_ns * case_get(asked, asked->workload->items) / chunk /
           (evidence->cpus * evidence->record->summary.median.value);
}

/* A run that could not be traced has no shares. It is short, or has very many tasks, so the loss
 * that contention does not explain is put down to dispatch. */
static void find_dispatch(struct diagnosis *diagnosis, const struct evidence *evidence)
{
    const struct bench_case *asked = &evidence->record->asked;
    double share = share_of(evidence, SHARE_DISPATCH);
    bool traced = !isnan(share);
    if (!traced)
        share = 1 - efficiency_of(evidence) - fmax(contention_share(evidence), 0) -
                serial_share(evidence) - harness_share(evidence);
    if (!(share >= NOTABLE_SHARE) || !loses_clearly(evidence))
        return;
    const struct strategy_entry *entry = strategy_find(asked->strategy);
    add_cause(
        diagnosis, CAUSE_DISPATCH, share,
        text_format("%s %.0f%% of the CPUs' time goes in starting workers, handing out the work "
                    "and waiting for its end (dispatch). %s",
                    traced ? "About" : "The run is too short or too finely cut to trace, but up to",
                    100 * share,
                    entry && !(entry->groups & GROUP_POOLS)
                        ? "Use a strategy that keeps its workers, such as omp or steal."
                        : "Put more work in each run, or in each chunk."));
}

static void find_losses(struct diagnosis *diagnosis, const struct evidence *evidence)
{
    find_contention(diagnosis, evidence);
    int causes_of_contention = diagnosis->count;
    double serial = serial_share(evidence);
    if (serial >= NOTABLE_SHARE)
        add_cause(diagnosis, CAUSE_SERIAL, serial,
                  text_format("About %.0f%% of a run goes in `finish`, which one thread does while "
                              "the others wait (serial). Give it less to merge, or make the merge "
                              "a parallel loop of its own.",
                              100 * serial));
    if (shows_imbalance(evidence))
        add_cause(diagnosis, CAUSE_IMBALANCE, share_of(evidence, SHARE_IMBALANCE),
                  word_imbalance(evidence));
    find_dispatch(diagnosis, evidence);
    char **remark = &diagnosis->texts[diagnosis->count];
    if (!diagnosis->count && !loses_clearly(evidence))
        text_add(remark, "It loses time in some rounds and not in others, so the machine is too "
                         "unsteady to name a cause. Try again, with more --trials.");
    else if (harness_share(evidence) >= NOTABLE_SHARE)
        text_add(remark,
                 "The chunks are so small that the benchmark's own call for each is a "
                 "large part of the time, which your program would not pay. Raise --chunk.");
    else if (!causes_of_contention && serial < NOTABLE_SHARE &&
             share_of(evidence, SHARE_CONTENTION) >= 2 * NOTABLE_SHARE)
        text_add(
            remark,
            "About %.0f%% of the CPUs' time goes in tasks taking longer than they do alone. %s",
            100 * share_of(evidence, SHARE_CONTENTION),
            evidence->record->asked.workload->can_probe
                ? "No experiment accounts for that."
                : "Look for a lock, a shared cache line, or extra search.");
    else if (!diagnosis->count)
        text_add(remark, "It loses %.0f%% of the CPUs' time, but no one cause accounts for that.",
                 100 * (1 - efficiency_of(evidence)));
}

/* Explains a case that gave the right answer, and has a time. */
static void explain_time(struct diagnosis *diagnosis, const struct evidence *evidence)
{
    const struct summary *summary = &evidence->record->summary;
    find_basic_causes(diagnosis, evidence);
    char **remark = &diagnosis->texts[diagnosis->count];
    if (summary->caveats & CAVEAT_OVER_QUOTA)
        text_add(remark, "It has more threads than the CPU quota can keep busy, so the quota "
                         "prevents a verdict on how well it uses the CPUs.");
    else if (diagnosis->count || evidence->record == evidence->baseline ||
             isnan(efficiency_of(evidence)))
        return;
    else if (efficiency_of(evidence) >= HEALTHY_EFFICIENCY)
        text_add(remark, "It uses its CPU%s well, so there is little to gain%s.",
                 plural(evidence->cpus), evidence->cpus == 1 ? " without more CPUs" : "");
    else if (summary->speedup.value >= HEALTHY_EFFICIENCY * evidence->cores)
        text_add(remark, "A typical run uses its CPUs well, but some runs stall. That happens when "
                         "another program takes a worker's CPU.");
    else
        find_losses(diagnosis, evidence);
}

unsigned evidence_calls_for(const struct evidence *evidence)
{
    const struct record *record = evidence->record;
    if (record->status == CASE_WRONG && evidence->baseline->status != CASE_WRONG)
        return 1 << TEST_ONE_THREAD;
    if (!record_has_time(record) || record->summary.caveats & CAVEAT_RACY)
        return 0;
    unsigned tests = 1 << TEST_ALONE | 1 << TEST_OWN_THREADS;
    if (shows_short_run(evidence))
        tests |= 1 << TEST_OTHER_SIZE;
    if (shows_blocking(evidence))
        return tests | 1 << TEST_4X_THREADS | 1 << TEST_16X_THREADS | 1 << TEST_64X_THREADS;
    if (!is_taken(evidence, TEST_ALONE) || own_threads_of(evidence) >= 1 ||
        shows_no_work(evidence) || record->summary.caveats & CAVEAT_OVER_QUOTA)
        return tests;
    if (evidence->cpus > 1 && efficiency_of(evidence) < HEALTHY_EFFICIENCY)
        tests |= 1 << TEST_AS_IS;
    if (shows_contention(evidence))
        tests |= 1 << TEST_SLOTS_APART | 1 << TEST_STATE_EACH | 1 << TEST_PROCESS_EACH;
    if (shows_imbalance(evidence))
        tests |= 1 << TEST_AS_IS | 1 << TEST_SMALL_CHUNKS;
    return tests;
}

bool test_fits_in_memory(const struct evidence *evidence, enum test test, double room_kb)
{
    double alone_kb = evidence->baseline->summary.of_trials[METRIC_MEMORY];
    double slot_kb = (evidence->record->summary.of_trials[METRIC_MEMORY] - alone_kb) /
                     fmax(evidence->record->workers - 1, 1);
    if (test == TEST_SLOTS_APART)
        return !(alone_kb + slot_kb * (double)SLOT_DISTANCE * evidence->cpus > room_kb);
    /* These two experiments are alive together, and each has a state for every worker. */
    return (test != TEST_STATE_EACH && test != TEST_PROCESS_EACH) ||
           !(2 * alone_kb * evidence->cpus > room_kb);
}

struct diagnosis diagnosis_of(const struct evidence *evidence)
{
    struct diagnosis diagnosis = {0};
    if (evidence->record->status == CASE_WRONG)
        find_cause_of_wrong_answer(&diagnosis, evidence);
    else if (evidence->record->summary.caveats & CAVEAT_RACY)
        add_cause(&diagnosis, CAUSE_RACE, INFINITY,
                  text_format("Workers update one counter with no lock (a race), so its answer is "
                              "wrong however its time is spent."));
    else if (!record_has_time(evidence->record))
        text_add(diagnosis.texts, "It did not finish, so it has no time to explain.");
    else
        explain_time(&diagnosis, evidence);
    return diagnosis;
}

void diagnosis_free(struct diagnosis *diagnosis)
{
    for (char **text = diagnosis->texts; *text; text++)
        g_free(*text);
}
