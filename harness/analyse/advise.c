/* The search has four steps. Each measures its cases in turns with seq.
 *
 *   1. Every strategy with each of its schedules and chunk sizes, briefly.
 *   2. Those that came near the best, for longer, and with other numbers of threads.
 *   3. The simplest of those that are as good as the best, afresh. It won partly by luck, so the
 *      figures that chose it would overstate it.
 *   4. That winner on a ladder of sizes, hot and after an idle gap. */
#include "harness/analyse/advise.h"

#include "harness/analyse/library.h"
#include "harness/results/summary.h"

enum {
    FIRST_TRIALS = 3,
    FINALIST_TRIALS = 9,
    SIZE_TRIALS = 5,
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

/* Cases are known by their indexes, since adding one moves the records. Case 0 is seq. */
struct search {
    struct experiment *experiment;
    measure_function *measure;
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

/* Gives the waiting cases `trials` of `seconds` each. A slow loop gets fewer, but never too few for
 * an interval if it was to have one. */
static void set_effort(struct search *search, int trials, double seconds)
{
    struct experiment *experiment = search->experiment;
    if (experiment->measured > 0 && sequential_ns(search) > (double)SLOW_RUN_NS)
        trials = trials >= FEWEST_TRIALS ? FEWEST_TRIALS : (trials + 1) / 2;
    experiment->trials = trials;
    for (int i = experiment->measured; i < record_count(search); i++)
        experiment->plans[i].effort.slice = seconds;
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
    if (plan.flags & STRATEGY_GUIDED) {
        struct bench_case guided = asked;
        case_set(&guided, &schedule_axis, SCHEDULE_GUIDED);
        case_set(&guided, &chunk_axis, (int)fmin(ceil(10.0 * SHORTEST_CHUNK_NS / item_ns), items));
        search_add_case(search->experiment, index, &guided);
    }
    if (plan.flags & STRATEGY_SCHEDULES)
        case_set(&asked, &schedule_axis, SCHEDULE_DYNAMIC);
    /* OpenMP's own chunk is one item, which the loop below tries if it can pay. */
    if (!(plan.flags & STRATEGY_GUIDED))
        search_add_case(search->experiment, index, &asked);
    if (library_of(&asked)->finds_own_chunks)
        return;
    for (int64_t chunk = 1; chunk == 1 || chunk * 2 * workers <= items; chunk *= STEP) {
        case_set(&asked, &chunk_axis, (int)chunk);
        if ((double)chunk * item_ns >= (double)SHORTEST_CHUNK_NS)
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

/* Returns a case's speed-up, with 1% added for each doubling of its chunk. What handing out a chunk
 * costs can change severalfold on a virtual machine, and larger chunks depend less on that. */
static double merit(const struct search *search, int index)
{
    double chunk = fmax(case_get(&record_at(search, index)->asked, &chunk_axis), 1);
    return speedup_at(search, index) * (1 + 0.01 * log2(chunk));
}

/* Returns the simplest of those cases whose speed-up is at least `least`, or -1. Of equally simple
 * ones, it takes that with the most merit. */
static int simplest(const struct search *search, int first, int end, double least)
{
    int best = -1;
    for (int i = first; i < end; i++) {
        if (speedup_at(search, i) == 0 || speedup_at(search, i) < least)
            continue;
        int order = best < 0 ? -1 : complexity(search, i) - complexity(search, best);
        if (order < 0 || (order == 0 && merit(search, i) > merit(search, best)))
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

static void add_finalists(struct search *search, int first, int best, bool fixed_threads)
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
    if (!fixed_threads) {
        add_thread_counts(search, best);
        add_thread_counts(search, plain);
    }
}

/* Carries out the first three steps, and returns the index of the winner, or -1. */
static int choose(struct search *search, bool fixed_threads, double *first_speedup)
{
    int final_trials = search->experiment->trials, strategies = record_count(search);
    if (measure_stage(search, "trying each strategy", 2, 0.004) < 0)
        return -1;

    add_changed(search, 0, NULL, 0);
    for (int i = 1; i < strategies; i++)
        if (speedup_at(search, i) > 0)
            add_settings(search, i);
    int best = measure_stage(search, "trying schedules and chunks", FIRST_TRIALS, 0.008);
    if (best < 0)
        return -1;

    int finalists = record_count(search) + 1; /* The baseline comes before the candidates. */
    add_finalists(search, strategies + 1, best, fixed_threads);
    best = measure_stage(search, "comparing the best", FINALIST_TRIALS, 0.012);
    if (best < 0)
        return -1;

    double least = pays_at(search, best) ? fmax(speedup_at(search, best) / EQUAL, PAYS) : 0;
    int winner = simplest(search, finalists, record_count(search), least);
    *first_speedup = speedup_at(search, winner);
    add_changed(search, 0, NULL, 0);
    add_changed(search, winner, NULL, 0);
    search->experiment->plans[record_count(search) - 1].explained = true;
    return measure_stage(search, "measuring the winner afresh", final_trials, 0.02);
}

/* Finds from how many items the winner pays, with that gap between runs. The ladder starts at
 * `items`, and goes no higher than `most`. */
static struct break_even find_size(struct search *search, int winner, int gap_us, double items,
                                   double most)
{
    const struct axis *axis = record_at(search, 0)->asked.workload->items;
    int first = record_count(search);
    const int pair[] = {0, winner};
    for (int i = 0; i < 2; i++) {
        struct bench_case asked = record_at(search, pair[i])->asked;
        case_set(&asked, axis, (int)round(items));
        case_set(&asked, &gap_axis, gap_us);
        search_add_case(search->experiment, pair[i], &asked);
    }
    set_effort(search, SIZE_TRIALS, gap_us ? 5 * gap_us / 1e6 : 0.004);
    /* The winner's own measurement counts as a size, unless one item left nothing to share. */
    const struct ladder ladder = {.start = first + 1,
                                  .since = search->items > 1 ? winner : first,
                                  .axis = axis,
                                  .measure = MEASURE_SPEEDUP,
                                  .level = PAYS,
                                  .wins = 1,
                                  .least = 2,
                                  .most = most,
                                  .longest_run_ns = LONGEST_RUN_NS};
    search->status = ladders_climb(search->experiment, search->measure, &ladder, 1,
                                   gap_us ? "finding the size after idling" : "finding the size");
    bool is_whole = can_go_on(search);
    for (int i = first; i < record_count(search); i++)
        is_whole &= speedup_at(search, i) > 0;
    return is_whole ? ladder_point(&search->experiment->results, &ladder)
                    : (struct break_even){.at = NO_ESTIMATE};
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
    if (record_at(search, winner)->summary.caveats & CAVEAT_OVER_QUOTA)
        return ADVICE_OVER_QUOTA;
    if (!pays_at(search, winner))
        return ADVICE_SEQUENTIAL;
    return record_speedup(record_at(search, winner)).low > 1 ? ADVICE_THREADS : ADVICE_UNSURE;
}

int advise(struct experiment *experiment, measure_function *measure, bool fixed_threads,
           struct advice *advice)
{
    const struct advice none = {
        .first_speedup = NAN, .hot.at = NO_ESTIMATE, .idle.at = NO_ESTIMATE};
    const struct bench_case *loop = &experiment->results.records->asked;
    struct search search = {.experiment = experiment,
                            .measure = measure,
                            .items = case_get(loop, loop->workload->items)};
    *advice = none;
    int trials = experiment->trials;
    int winner = choose(&search, fixed_threads, &advice->first_speedup);
    if (winner >= 0) {
        advice->kind = judge(&search, winner);
        if (advice->kind == ADVICE_THREADS || advice->kind == ADVICE_SEQUENTIAL)
            find_sizes(&search, winner, advice);
        advice->record = record_at(&search, winner);
        advice->baseline = results_baseline(&experiment->results, advice->record);
        advice->has_failures = first_with(&search, CASE_FAILED);
    }
    /* A wrong answer at any size outweighs all that was found before it. */
    if (first_with(&search, CASE_WRONG)) {
        *advice = none;
        advice->kind = ADVICE_WRONG;
        advice->record = first_with(&search, CASE_WRONG);
    }
    experiment->trials = trials;
    return search.status;
}
