/* The search has four steps. Each measures its cases in turns with seq.
 *
 *   1. Every strategy with each of its schedules and chunk sizes, briefly.
 *   2. Those that came near the best, for longer, and with other numbers of threads.
 *   3. The simplest of those that are as good as the best, afresh. It won partly by luck, so the
 *      figures that chose it would overstate it.
 *   4. That winner on a ladder of sizes, hot and after an idle gap.
 *
 * Threads are left unpinned, as the pasted code will have them. OpenMP is the exception, since one
 * variable pins its threads: it competes pinned, and step 3 finds whether it needs that. */
#include "harness/analyse/advise.h"

#include "harness/analyse/library.h"
#include "harness/results/ratio.h"
#include "harness/results/summary.h"

enum {
    FIRST_TRIALS = 3,
    FINALIST_TRIALS = 9,
    MOST_FINALISTS = 6,
    STEP = 4,                  /* the factor between one chunk size or thread count and the next */
    SHORTEST_CHUNK_NS = 100,   /* handing a chunk out takes about this long */
    LONGEST_RUN_NS = 20000000, /* no larger size is tried once seq takes this long */
    MOST_ITEMS = 1 << 26,
    SLOW_RUN_NS = 20000000, /* beyond this, runs are steady and dear, so they get fewer trials */
};

/* A speed-up must be above PAYS to be worth a change. Candidates within EQUAL of the best are as
 * good as it, and those within NEAR stay in the search. */
static const double PAYS = 1.05, EQUAL = 1.05, NEAR = 1.15;

/* Pinning is advised if it makes the hot runs, or the first run, this many times faster. */
static const double PINNING_PAYS = 1.1;

/* Cases are known by their indexes, since adding one moves the records. Case 0 is seq. */
struct search {
    struct experiment *experiment;
    measure_function *measure;
    struct advice_limits limits;
    struct advice *advice;
    int status;
    int items; /* the size that the user asked about */
};

static struct record *record_at(const struct search *search, int index)
{
    return &search->experiment->results.records[index];
}

static int record_count(const struct search *search)
{
    return search->experiment->results.count;
}

/* Returns the time that seq takes for all the items. */
static double sequential_ns(const struct search *search)
{
    return record_at(search, 0)->summary.median.value;
}

static double speedup_at(const struct search *search, int index)
{
    double speedup = record_speedup(record_at(search, index)).value;
    return record_has_time(record_at(search, index)) && !isnan(speedup) ? speedup : 0;
}

/* A case with a single worker threads nothing, so whatever it seems to gain is noise. */
static bool pays_at(const struct search *search, int index)
{
    return speedup_at(search, index) > PAYS && record_at(search, index)->workers > 1;
}

/* Returns the first case that has this status, or NULL. */
static const struct record *first_with(const struct search *search, enum case_status status)
{
    for (int i = 0; i < record_count(search); i++)
        if (record_at(search, i)->status == status)
            return record_at(search, i);
    return NULL;
}

static bool can_go_on(const struct search *search)
{
    return !search->status && !first_with(search, CASE_WRONG) && !search->experiment->interrupted;
}

/* Adds case `like` again, with another value on `axis`, or unchanged if `axis` is NULL. */
static void add_changed(struct search *search, int like, const struct axis *axis, int value)
{
    struct bench_case asked = record_at(search, like)->asked;
    case_set(&asked, axis, value);
    search_add_case(search->experiment, like, &asked);
}

static double seconds_left(const struct search *search)
{
    double left = search->limits.budget > 0 ? search->limits.budget : INFINITY;
    for (int i = 0; i < record_count(search); i++)
        left -= search->experiment->plans[i].spent;
    return left;
}

/* Returns whether the budget has time for so many more runs, and notes it if not. */
static bool can_afford(struct search *search, double runs)
{
    bool has_time = !(runs * sequential_ns(search) / 1e9 > seconds_left(search));
    search->advice->is_cut_short |= !has_time;
    return has_time;
}

/* Gives the waiting cases `trials` of `seconds` each, within what is left of the budget. A slow
 * loop gets fewer, but never too few for an interval if it was to have one. */
static void set_effort(struct search *search, int trials, double seconds)
{
    struct experiment *experiment = search->experiment;
    double share = fmax(seconds_left(search), 1e-9) / (record_count(search) - experiment->measured);
    if (experiment->measured > 0 && sequential_ns(search) > (double)SLOW_RUN_NS)
        trials = trials >= FEWEST_TRIALS ? FEWEST_TRIALS : (trials + 1) / 2;
    experiment->trials = trials;
    for (int i = experiment->measured; i < record_count(search); i++) {
        experiment->plans[i].effort.slice = seconds;
        experiment->plans[i].effort.budget = isfinite(share) ? share : 0;
    }
}

/* Returns the fastest of the cases from `first` to `end` whose speed-up is below `limit`, or -1. */
static int fastest(const struct search *search, int first, int end, double limit)
{
    int best = -1;
    for (int i = first; i < end; i++)
        if (speedup_at(search, i) > (best < 0 ? 0 : speedup_at(search, best)) &&
            speedup_at(search, i) < limit)
            best = i;
    return best;
}

/* Measures the waiting cases, of which the first is seq, and returns the fastest of the others.
 * Returns -1 if they all failed, or if the search cannot go on, as after a wrong answer. */
static int measure_stage(struct search *search, const char *stage, int trials, double seconds)
{
    int first = search->experiment->measured + 1;
    set_effort(search, trials, seconds);
    search->status = search_measure(search->experiment, search->measure, stage);
    return can_go_on(search) ? fastest(search, first, record_count(search), INFINITY) : -1;
}

/* Adds the schedules and chunk sizes of the strategy of case `index`. */
static void add_settings(struct search *search, int index)
{
    const struct plan plan = search->experiment->plans[index];
    struct bench_case asked = record_at(search, index)->asked;
    int items = search->items, workers = record_at(search, index)->workers;
    double item_ns = sequential_ns(search) / items;
    add_changed(search, index, NULL, 0);
    if (plan.cut != CUT_SHARED || plan.flags & STRATEGY_SERIAL || items <= workers)
        return;
    if (plan.flags & STRATEGY_SCHEDULES)
        case_set(&asked, &schedule_axis, SCHEDULE_DYNAMIC);
    /* OpenMP's own chunk is one item, which the loop below tries if it can pay. Its guided schedule
     * is not tried, since no pragma tells `run` where such a chunk ends. */
    if (!library_of(&asked)->is_openmp)
        search_add_case(search->experiment, index, &asked);
    if (library_of(&asked)->finds_own_chunks)
        return;
    for (int64_t chunks = STEP * workers; chunks / STEP < items; chunks *= STEP) {
        case_cut_into(&asked, (int)MIN(chunks, items));
        if (case_get(&asked, &chunk_axis) * item_ns >= (double)SHORTEST_CHUNK_NS)
            search_add_case(search->experiment, index, &asked);
    }
}

/* Ranks a case by how much it asks of the programmer; lower is simpler and more common. */
static int complexity(const struct search *search, int index)
{
    const struct record *record = record_at(search, index);
    const struct bench_case *asked = &record->asked;
    const struct library *library = library_of(asked);
    bool has_usual_schedule = !case_has(asked, &schedule_axis) ||
                              case_get(asked, &schedule_axis) == (int)library->usual_schedule;
    return 4 * (int)(library - libraries) + 2 * !has_usual_schedule +
           (record->workers != record_at(search, 1)->workers);
}

static int chunk_at(const struct search *search, int index)
{
    return case_get(&record_at(search, index)->asked, &chunk_axis);
}

/* Returns the simplest of those cases whose speed-up is at least `least`, or -1. Of equally simple
 * ones, it takes that with the largest chunks, so that chance does not choose among near-ties.
 * Larger chunks also pay from fewer items, and depend less on the state of a virtual machine. */
static int simplest(const struct search *search, int first, int end, double least)
{
    int best = -1;
    for (int i = first; i < end; i++) {
        if (speedup_at(search, i) == 0 || speedup_at(search, i) < least)
            continue;
        int order = best < 0 ? -1 : complexity(search, i) - complexity(search, best);
        order = order ? order : chunk_at(search, best) - chunk_at(search, i);
        if (order < 0 || (order == 0 && speedup_at(search, i) > speedup_at(search, best)))
            best = i;
    }
    return best;
}

/* Adds the case with fewer threads, which can be faster on a large machine. A loop that mostly
 * waits gets more threads than CPUs instead. */
static void add_thread_counts(struct search *search, int index)
{
    const struct summary *alone = &record_at(search, 0)->summary;
    bool waits = alone->of_trials[METRIC_CPU] < 0.7 * alone->mean.value &&
                 alone->of_trials[METRIC_SWITCHES] >= 1;
    int workers = record_at(search, index)->workers;
    if (search->experiment->plans[index].cut != CUT_SHARED)
        return;
    for (int threads = workers / 2; threads >= 2 && !waits; threads /= 2)
        add_changed(search, index, &threads_axis, threads);
    for (int factor = STEP; factor <= 64 && waits && factor * workers <= 1024; factor *= STEP)
        add_changed(search, index, &threads_axis, MIN(factor * workers, search->items));
}

static void add_finalists(struct search *search, int first, int best)
{
    int end = record_count(search);
    double least = speedup_at(search, best) / NEAR;
    int plain = simplest(search, first, end, least);
    add_changed(search, 0, NULL, 0);
    add_changed(search, plain, NULL, 0);
    add_changed(search, simplest(search, first, end, 0), NULL, 0);
    for (int i = best, count = 0;
         i >= 0 && speedup_at(search, i) >= least && count < MOST_FINALISTS;
         i = fastest(search, first, end, speedup_at(search, i)), count++)
        add_changed(search, i, NULL, 0);
    if (!search->limits.fixed_threads) {
        add_thread_counts(search, best);
        add_thread_counts(search, plain);
    }
}

/* Carries out the first two steps, or only their start if the budget is short. Returns the index of
 * the winner, or -1. */
static int choose(struct search *search)
{
    int first = 1, strategies = record_count(search);
    int best = measure_stage(search, "trying each strategy", 2, 0.004);
    if (best >= 0 && can_afford(search, (double)SEARCH_RUNS / 2)) {
        add_changed(search, 0, NULL, 0);
        for (int i = 1; i < strategies; i++)
            if (speedup_at(search, i) > 0)
                add_settings(search, i);
        best = measure_stage(search, "trying schedules and chunks", FIRST_TRIALS, 0.008);
        if (best < 0)
            return -1;

        first = record_count(search) + 1; /* The baseline comes before the candidates. */
        add_finalists(search, strategies + 1, best);
        best = measure_stage(search, "comparing the best", FINALIST_TRIALS, 0.012);
    }
    if (best < 0)
        return -1;
    double least = pays_at(search, best) ? fmax(speedup_at(search, best) / EQUAL, PAYS) : 0;
    return simplest(search, first, record_count(search), least);
}

static double mean_first_run_ns(const struct record *record)
{
    double sum = 0;
    for (int i = 0; i < record->trial_count; i++)
        sum += record->trials[i].metrics[METRIC_FIRST];
    return sum / record->trial_count;
}

/* An unpinned thread may start on its creator's CPU and wait there for milliseconds, or may not. A
 * median would show only one of the two, so the first runs are compared by their means. */
static bool needs_pinning(const struct search *search, int pinned, int unpinned)
{
    return speedup_at(search, pinned) > PINNING_PAYS * speedup_at(search, unpinned) ||
           mean_first_run_ns(record_at(search, unpinned)) >
               PINNING_PAYS * mean_first_run_ns(record_at(search, pinned));
}

/* Carries out the third step. Returns the index of the winner's new case, or -1. If that case is
 * pinned, the next one is the same without pinning. */
static int measure_afresh(struct search *search, int chosen, int trials)
{
    add_changed(search, 0, NULL, 0);
    int winner = record_count(search);
    add_changed(search, chosen, NULL, 0);
    add_changed(search, chosen, &pin_axis, PIN_NONE); /* This adds nothing if it is unpinned. */
    int unpinned = record_count(search) - 1;
    for (int i = winner; i <= unpinned; i++)
        search->experiment->plans[i].explained = !search->advice->is_cut_short;
    if (measure_stage(search, "measuring the winner afresh", trials, 0.02) < 0)
        return -1;
    return needs_pinning(search, winner, unpinned) ? winner : unpinned;
}

/* Finds from how many items the winner pays, with that gap between runs. The ladder starts at
 * `items`, and goes no higher than `most`. */
static struct break_even find_size(struct search *search, int winner, int gap_us, double items,
                                   double most)
{
    const struct axis *axis = record_at(search, 0)->asked.workload->items;
    if (!can_afford(search, (double)SEARCH_RUNS / 8))
        return (struct break_even){.at = NO_ESTIMATE};
    int first = record_count(search);
    int chunks = chunks_a_worker(record_at(search, winner)) * record_at(search, winner)->workers;
    const int pair[] = {0, winner};
    for (int i = 0; i < 2; i++) {
        struct bench_case asked = record_at(search, pair[i])->asked;
        case_set(&asked, axis, (int)round(items));
        case_set(&asked, &gap_axis, gap_us);
        case_cut_into(&asked, pair[i] == winner ? chunks : 0);
        search_add_case(search->experiment, pair[i], &asked);
    }
    set_effort(search, FEWEST_TRIALS, gap_us ? 5 * gap_us / 1e6 : 0.004);
    /* The winner's own measurement counts as a size, unless one item left nothing to share. */
    const struct ladder ladder = {.start = first + 1,
                                  .since = search->items > 1 ? winner : first,
                                  .axis = axis,
                                  .measure = MEASURE_SPEEDUP,
                                  .level = PAYS,
                                  .wins = 1,
                                  .chunks = chunks,
                                  .least = 2,
                                  .most = most,
                                  .longest_run_ns = LONGEST_RUN_NS};
    search->status = ladders_climb(search->experiment, search->measure, &ladder, 1,
                                   gap_us ? "finding the size after idling" : "finding the size");
    struct break_even size = ladder_point(&search->experiment->results, &ladder);
    /* The code uses threads from the size without a gap, so a gain must have been seen there. */
    if (!gap_us && isfinite(size.at.high) && can_go_on(search))
        search->status =
            ladder_confirm(search->experiment, search->measure, &ladder, &size.at.high);
    bool is_whole = can_go_on(search);
    for (int i = first; i < record_count(search); i++)
        is_whole &= speedup_at(search, i) > 0;
    if (!is_whole)
        return (struct break_even){.at = NO_ESTIMATE};
    /* The advice promises a gain from this size on, so it takes the upper end of the interval. */
    size.at.value = isfinite(size.at.high) ? size.at.high : size.at.value;
    return size;
}

/* Carries out the last step, and fills in the two break-even points. */
static void find_sizes(struct search *search, int winner, struct advice *advice)
{
    /* The search for a size starts where seq takes about as long as a pool's fixed cost. */
    const double hot_start_ns = 5000, idle_start_ns = 100000;
    double items = search->items, item_ns = sequential_ns(search) / items;
    double most = fmax(items, fmin(4096 * items, MOST_ITEMS));
    const struct record *record = record_at(search, winner);
    if (record->workers == 1 && (items > 1 || case_has(&record->asked, &threads_axis)))
        return; /* It would have a single worker at any size. */
    if (advice->kind == ADVICE_THREADS)
        advice->hot = find_size(search, winner, 0, CLAMP(hot_start_ns / item_ns, 2, items), items);
    else if (sequential_ns(search) > (double)LONGEST_RUN_NS)
        advice->hot = (struct break_even){.at = {INFINITY, NAN, NAN}, .tried = items};
    else
        advice->hot = find_size(search, winner, 0,
                                fmin(4 * items, record->asked.workload->items->most), most);
    double hot = advice->hot.at.value;
    if (!isfinite(hot))
        return;
    advice->idle =
        find_size(search, winner, IDLE_GAP_US, CLAMP(idle_start_ns / item_ns, hot, 16 * hot), most);
    /* Idling cannot make threads pay sooner, so a smaller figure is noise. */
    if (advice->idle.at.value < hot)
        advice->idle = advice->hot;
}

static enum advice_kind judge(const struct search *search, int winner)
{
    const struct record *record = record_at(search, winner);
    if (record->summary.caveats & CAVEAT_OVER_QUOTA)
        return ADVICE_OVER_QUOTA;
    if (record->workers > 1 && isnan(record_speedup(record).low))
        return ADVICE_UNSURE;
    if (!pays_at(search, winner))
        return ADVICE_SEQUENTIAL;
    return record_speedup(record).low > 1 ? ADVICE_THREADS : ADVICE_UNSURE;
}

int advise(struct experiment *experiment, measure_function *measure, struct advice_limits limits,
           struct advice *advice)
{
    const struct bench_case *loop = &experiment->results.records->asked;
    struct search search = {.experiment = experiment,
                            .measure = measure,
                            .limits = limits,
                            .advice = advice,
                            .items = case_get(loop, loop->workload->items)};
    *advice = advice_new(ADVICE_NONE, NULL);
    int trials = experiment->trials;
    for (int i = 0; i < record_count(&search); i++)
        if (!library_of(&record_at(&search, i)->asked)->is_openmp)
            case_set(&record_at(&search, i)->asked, &pin_axis, PIN_NONE);
    int chosen = choose(&search);
    int winner = chosen < 0 ? -1 : measure_afresh(&search, chosen, trials);
    if (winner >= 0) {
        advice->first_speedup = speedup_at(&search, chosen);
        advice->kind = judge(&search, winner);
        if (advice->kind == ADVICE_THREADS || advice->kind == ADVICE_SEQUENTIAL)
            find_sizes(&search, winner, advice);
        advice->record = record_at(&search, winner);
        advice->baseline = results_baseline(&experiment->results, advice->record);
        if (case_get(&advice->record->asked, &pin_axis) != PIN_NONE)
            advice->unpinned = advice->record + 1;
        advice->is_cut_short |= first_with(&search, CASE_BUDGET) != NULL;
        advice->has_failures = first_with(&search, CASE_FAILED);
    }
    /* A wrong answer at any size outweighs all that was found before it. */
    if (first_with(&search, CASE_WRONG))
        *advice = advice_new(ADVICE_WRONG, first_with(&search, CASE_WRONG));
    experiment->trials = trials;
    return search.status;
}
