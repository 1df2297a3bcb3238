/* The search has four steps. Each measures its cases in turns with seq.
 *
 *   1. Every strategy with each of its schedules and chunk sizes, briefly.
 *   2. Those that came near the best, for longer, and with other numbers of threads.
 *   3. The simplest of those that are as good as the best, afresh. It won partly by luck, so the
 *      figures that chose it would overstate it.
 *   4. That winner at other sizes, hot and after an idle gap. */
#include "harness/analyse/advise.h"

#include <stdlib.h>
#include <string.h>

#include "harness/results/summary.h"
#include "strategies/registry.h"
#include "support/program.h"

enum {
    FIRST_TRIALS = 3,
    FINALIST_TRIALS = 9,
    SIZE_TRIALS = 5,
    MOST_FINALISTS = 6,
    STEP = 4, /* the factor between one chunk size, thread count or size and the next */
    SHORTEST_CHUNK_NS = 100,   /* handing a chunk out takes about this long */
    LONGEST_RUN_NS = 20000000, /* no larger size is tried once seq takes this long */
    MOST_ITEMS = 1 << 26,
    SLOW_RUN_NS = 20000000, /* beyond this, runs are steady and dear, so they get fewer trials */
};

/* A speed-up must be above PAYS to be worth a change. Candidates within EQUAL of the best are as
 * good as it, and those within NEAR stay in the search. */
static const double PAYS = 1.05, EQUAL = 1.05, NEAR = 1.15;

struct search {
    struct experiment *experiment;
    measure_function *measure;
    int status;
    int wrong;            /* the index of a case whose answer was wrong, or -1 */
    double first_speedup; /* as in struct advice */
};

static struct record *record_at(const struct search *search, int index)
{
    return &search->experiment->results.records[index];
}

static int record_count(const struct search *search)
{
    return search->experiment->results.count;
}

static const struct axis *items_axis_of(const struct search *search)
{
    return record_at(search, 0)->asked.workload->items;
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

static bool can_go_on(const struct search *search)
{
    return !search->status && search->wrong < 0 && !search->experiment->interrupted;
}

/* Adds a case under the plan of case `like`, unless it is waiting to be measured already. */
static void add_case(struct search *search, int like, const struct bench_case *asked)
{
    for (int i = search->experiment->measured; i < record_count(search); i++)
        if (case_equal(&record_at(search, i)->asked, asked))
            return;
    struct plan plan = search->experiment->plans[like];
    plan.spent = 0;
    plan.explained = false;
    experiment_add(search->experiment, asked, record_at(search, like)->slot, &plan);
}

static void add_changed(struct search *search, int like, const struct axis *axis, int value)
{
    struct bench_case asked = record_at(search, like)->asked;
    case_set(&asked, axis, value);
    add_case(search, like, &asked);
}

/* Returns how many trials a step takes. A slow loop gets fewer, but never too few for an interval
 * if it was to have one. */
static int affordable_trials(const struct search *search, int trials)
{
    if (!(record_at(search, 0)->summary.median.value > (double)SLOW_RUN_NS))
        return trials;
    return trials >= FEWEST_TRIALS ? FEWEST_TRIALS : (trials + 1) / 2;
}

/* Measures the waiting cases, for `seconds` in each trial. Returns whether the search can go on,
 * which it cannot after a wrong answer. */
static bool measure_stage(struct search *search, const char *stage, int trials, double seconds)
{
    struct experiment *experiment = search->experiment;
    int first = experiment->measured;
    experiment->trials = first > 0 ? affordable_trials(search, trials) : trials;
    experiment->stage = stage;
    for (int i = first; i < record_count(search); i++) {
        experiment->plans[i].effort.slice = seconds;
        experiment->plans[i].is_rough = !experiment->plans[i].explained;
    }
    search->status = search->measure(experiment);
    for (int i = first; i < record_count(search) && search->wrong < 0; i++)
        if (record_at(search, i)->status == CASE_WRONG)
            search->wrong = i;
    return can_go_on(search);
}

/* Adds the schedules and chunk sizes of the strategy of case `index`. */
static void add_settings(struct search *search, int index)
{
    const struct plan plan = search->experiment->plans[index];
    struct bench_case asked = record_at(search, index)->asked;
    int items = case_get(&asked, items_axis_of(search)),
        workers = record_at(search, index)->workers;
    double item_ns = record_at(search, 0)->summary.median.value / items;
    add_case(search, index, &asked);
    if (plan.cut != CUT_SHARED || plan.flags & STRATEGY_SERIAL || items <= workers)
        return;
    if (plan.flags & STRATEGY_GUIDED) {
        struct bench_case guided = asked;
        case_set(&guided, &schedule_axis, SCHEDULE_GUIDED);
        case_set(&guided, &chunk_axis, (int)fmin(ceil(10.0 * SHORTEST_CHUNK_NS / item_ns), items));
        add_case(search, index, &guided);
    }
    if (plan.flags & STRATEGY_SCHEDULES)
        case_set(&asked, &schedule_axis, SCHEDULE_DYNAMIC);
    /* OpenMP's own chunk is one item, which the loop below tries if it can pay. oneTBB and steal
     * find their chunks as they go, so a fixed one is no use to them. */
    if (!(plan.flags & STRATEGY_GUIDED))
        add_case(search, index, &asked);
    if (!strcmp(asked.strategy, tbb_entry.strategy.name) ||
        !strcmp(asked.strategy, steal_entry.strategy.name))
        return;
    for (int64_t chunk = 1; chunk == 1 || chunk * 2 * workers <= items; chunk *= STEP) {
        case_set(&asked, &chunk_axis, (int)chunk);
        if ((double)chunk * item_ns >= (double)SHORTEST_CHUNK_NS)
            add_case(search, index, &asked);
    }
}

/* Ranks a case by how much it asks of the programmer; lower is simpler and more common. */
static int complexity(const struct search *search, int index)
{
    const struct record *record = record_at(search, index);
    const struct bench_case *asked = &record->asked;
    const struct strategy_entry *const common[] = {&omp_entry, &llvm_omp_entry, &tbb_entry,
                                                   &steal_entry};
    int library = 0;
    while (library < 4 && strcmp(asked->strategy, common[library]->strategy.name) != 0)
        library++;
    enum strategy_schedule usual = library == 2 ? SCHEDULE_DYNAMIC : SCHEDULE_STATIC;
    bool has_usual_schedule =
        !case_has(asked, &schedule_axis) || case_get(asked, &schedule_axis) == (int)usual;
    return 4 * library + 2 * !has_usual_schedule +
           (record->workers != record_at(search, 1)->workers);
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
    int items = case_get(&record_at(search, index)->asked, items_axis_of(search));
    int workers = record_at(search, index)->workers;
    if (search->experiment->plans[index].cut != CUT_SHARED)
        return;
    for (int threads = workers / 2; threads >= 2 && !waits; threads /= 2)
        add_changed(search, index, &threads_axis, threads);
    for (int factor = STEP; factor <= 64 && waits && factor * workers <= 1024; factor *= STEP)
        add_changed(search, index, &threads_axis, (int)fmin(factor * workers, items));
}

static void add_finalists(struct search *search, int first, bool fixed_threads)
{
    int end = record_count(search), best = fastest(search, first, end, INFINITY);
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
static int choose(struct search *search, bool fixed_threads)
{
    int final_trials = search->experiment->trials, strategies = record_count(search);
    if (!measure_stage(search, "trying each strategy", 2, 0.004) ||
        fastest(search, 1, strategies, INFINITY) < 0)
        return -1;

    int first = record_count(search) + 1; /* The baseline comes before the candidates. */
    add_changed(search, 0, NULL, 0);
    for (int i = 1; i < strategies; i++)
        if (speedup_at(search, i) > 0)
            add_settings(search, i);
    if (!measure_stage(search, "trying schedules and chunks", FIRST_TRIALS, 0.008) ||
        fastest(search, first, record_count(search), INFINITY) < 0)
        return -1;

    int finalists = record_count(search) + 1;
    add_finalists(search, first, fixed_threads);
    if (!measure_stage(search, "comparing the best", FINALIST_TRIALS, 0.012))
        return -1;
    int end = record_count(search), best = fastest(search, finalists, end, INFINITY);
    if (best < 0)
        return -1;

    double least = pays_at(search, best) ? fmax(speedup_at(search, best) / EQUAL, PAYS) : 0;
    int winner = simplest(search, finalists, end, least);
    search->first_speedup = speedup_at(search, winner);
    add_changed(search, 0, NULL, 0);
    add_changed(search, winner, NULL, 0);
    search->experiment->plans[end + 1].explained = true;
    bool is_measured = measure_stage(search, "measuring the winner afresh", final_trials, 0.02);
    return is_measured && speedup_at(search, end + 1) > 0 ? end + 1 : -1;
}

/* One size, and what was measured there. `speedup` is 0 if that failed. */
struct size {
    double items, speedup, alone_ns;
};

static struct size measure_size(struct search *search, int winner, double items, int gap_us)
{
    int baseline = record_count(search);
    for (int i = 0; i < 2; i++) {
        struct bench_case asked = record_at(search, i ? winner : 0)->asked;
        case_set(&asked, items_axis_of(search), (int)items);
        case_set(&asked, &gap_axis, gap_us);
        add_case(search, i ? winner : 0, &asked);
    }
    measure_stage(search, gap_us ? "finding the size, after idling" : "finding the size",
                  SIZE_TRIALS, gap_us ? 5 * gap_us / 1e6 : 0.004);
    double speedup = speedup_at(search, baseline + 1);
    return (struct size){.items = items,
                         .speedup = pays_at(search, baseline + 1) ? speedup : fmin(speedup, PAYS),
                         .alone_ns = record_at(search, baseline)->summary.median.value};
}

/* A run costs a fixed time plus a time for each item, so the reciprocal of its speed-up is a
 * straight line in the reciprocal of its items. */
static double interpolate(struct size below, struct size above)
{
    double share = (1 / below.speedup - 1 / PAYS) / (1 / below.speedup - 1 / above.speedup);
    return round(1 / ((1 - share) / below.items + share / above.items));
}

/* Steps up or down from `items` until the winner pays at one size and not at the next smaller one,
 * and then measures once between the two. `below` is a size known not to pay, or all zero. */
static struct break_even find_break_even(struct search *search, int winner, struct size below,
                                         double items, int gap_us)
{
    double own_items = case_get(&record_at(search, winner)->asked, items_axis_of(search));
    double most_items = fmax(own_items, fmin(4096 * own_items, MOST_ITEMS));
    struct size above = {0};
    for (bool is_last = false; can_go_on(search);) {
        struct size size = measure_size(search, winner, items, gap_us);
        if (size.speedup == 0 || !can_go_on(search))
            break;
        *(size.speedup > PAYS ? &above : &below) = size;
        if (below.items > 0 && above.items > 0) {
            items = interpolate(below, above);
            if (is_last || items <= below.items || items >= above.items)
                return (struct break_even){fmax(items, below.items + 1), above.items};
            is_last = true;
        } else if (above.items > 0) {
            if (items <= 2)
                return (struct break_even){items, items};
            items = fmax(floor(items / (double)STEP), 2);
        } else {
            if (size.alone_ns > (double)LONGEST_RUN_NS || items * (double)STEP > most_items)
                return (struct break_even){INFINITY, items};
            items *= (double)STEP;
        }
    }
    return (struct break_even){NAN, NAN};
}

/* Carries out the last step, and fills in the two break-even points. */
static void find_sizes(struct search *search, int winner, struct advice *advice)
{
    /* The search for a size starts where seq takes about as long as a pool's fixed cost. */
    const double hot_start_ns = 5000, idle_start_ns = 100000;
    double items = case_get(&record_at(search, winner)->asked, items_axis_of(search));
    double item_ns = record_at(search, 0)->summary.median.value / items;
    double start = advice->pays ? fmax(round(fmin(hot_start_ns / item_ns, items)), 2)
                                : fmin(items * (double)STEP, items_axis_of(search)->most);
    const struct record *record = record_at(search, winner);
    if (record->workers == 1 && (items > 1 || case_has(&record->asked, &threads_axis)))
        return; /* It would have a single worker at any size. */
    const struct size own = {.items = items, .speedup = fmin(speedup_at(search, winner), PAYS)};
    if (!advice->pays && item_ns * items > (double)LONGEST_RUN_NS)
        advice->hot = (struct break_even){INFINITY, items};
    else
        advice->hot =
            find_break_even(search, winner, advice->pays ? (struct size){0} : own, start, 0);
    if (advice->pays && advice->hot.items > items)
        advice->hot.items = items; /* That it pays there was measured with more care. */
    if (isfinite(advice->hot.items)) {
        start = fmax(advice->hot.items, fmin(idle_start_ns / item_ns, 16 * advice->hot.items));
        advice->idle = find_break_even(search, winner, (struct size){0}, round(start), IDLE_GAP_US);
        /* Idling cannot make threads pay sooner, so a smaller figure is noise. */
        if (advice->idle.items < advice->hot.items)
            advice->idle.items = advice->hot.items;
    }
}

int advise(struct experiment *experiment, measure_function *measure, bool fixed_threads,
           struct advice *advice)
{
    const struct advice none = {
        .record = -1, .first_speedup = NAN, .hot = {NAN, NAN}, .idle = {NAN, NAN}};
    struct search search = {.experiment = experiment, .measure = measure, .wrong = -1};
    int winner = choose(&search, fixed_threads);
    *advice = none;
    if (winner >= 0) {
        advice->record = winner;
        advice->first_speedup = search.first_speedup;
        advice->pays =
            pays_at(&search, winner) && record_speedup(record_at(&search, winner)).low > 1;
        advice->is_unsure = !advice->pays && pays_at(&search, winner);
        if (!advice->is_unsure)
            find_sizes(&search, winner, advice);
    }
    /* A wrong answer at any size outweighs all that was found before it. */
    if (search.wrong >= 0) {
        *advice = none;
        advice->record = search.wrong;
    }
    return search.status;
}
