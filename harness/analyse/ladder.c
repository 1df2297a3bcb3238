#include "harness/analyse/ladder.h"

#include <string.h>

#include "harness/experiment/suite.h"
#include "harness/results/context.h"
#include "support/program.h"

/* The factor between one size and the next. */
static const double STEP = 4;

void search_add_case(struct experiment *experiment, int like, const struct bench_case *asked)
{
    const struct results *results = &experiment->results;
    for (int i = experiment->measured; i < results->count; i++)
        if (case_equal(&results->records[i].asked, asked))
            return;
    struct plan plan = experiment->plans[like];
    plan.spent = 0;
    plan.explained = false;
    experiment_add(experiment, asked, results->records[like].slot, &plan);
}

int search_measure(struct experiment *experiment, measure_function *measure, const char *stage)
{
    if (experiment->interrupted || experiment->measured == experiment->results.count)
        return 0;
    experiment->stage = stage;
    int status = measure(experiment);
    experiment->stage = NULL;
    return status;
}

void case_cut_into(struct bench_case *asked, int chunks)
{
    if (chunks)
        case_set(asked, &chunk_axis, (case_get(asked, asked->workload->items) - 1) / chunks + 1);
}

/* Returns the ladder's case at size `x`. */
static struct bench_case case_at(const struct results *results, const struct ladder *ladder, int x)
{
    struct bench_case asked = results->records[ladder->start].asked;
    case_set(&asked, ladder->axis, x);
    case_cut_into(&asked, ladder->chunks);
    return asked;
}

/* Returns the sizes of the ladder that have been measured, and did not fail. */
static struct curve curve_of(const struct results *results, const struct ladder *ladder)
{
    struct curve curve = {0};
    for (int i = ladder->since; i < results->count; i++) {
        const struct record *record = &results->records[i];
        int x = case_get(&record->asked, ladder->axis);
        const struct bench_case asked = case_at(results, ladder, x);
        if (!case_equal(&record->asked, &asked))
            continue;
        struct point point =
            point_of(record, x, ladder->measure, context_usable_cpus(results->context));
        if (point.x > 0 && isfinite(point.y.value))
            curve_insert(&curve, point);
    }
    return curve;
}

struct break_even ladder_point(const struct results *results, const struct ladder *ladder)
{
    const struct curve curve = curve_of(results, ladder);
    if (curve.count == 0 || curve_is_over_quota(&curve))
        return (struct break_even){.at = NO_ESTIMATE, .is_over_quota = curve.count > 0};
    return (struct break_even){.at = curve_crossing(&curve, ladder->level),
                               .tried = curve.points[curve.count - 1].x};
}

/* Adds a case for the ladder's strategy at size `x`, and one for its baseline. It adds nothing if
 * the workload cannot take that size, or if the strategy has already been measured there. */
static void add_size(struct experiment *experiment, const struct ladder *ladder, double x)
{
    const struct results *results = &experiment->results;
    const struct axis *axis = ladder->axis;
    if (experiment->interrupted || !(round(x) >= fmax(axis->least, 1) && round(x) <= axis->most))
        return;
    const struct bench_case asked = case_at(results, ladder, (int)round(x));
    if (asked.workload->accepts && !asked.workload->accepts(&asked))
        return;
    for (int i = ladder->since; i < experiment->measured; i++)
        if (case_equal(&results->records[i].asked, &asked))
            return;
    const struct record *baseline = results_baseline(results, &results->records[ladder->start]);
    if (!baseline)
        return; /* The first size has failed. */
    struct bench_case alone = baseline->asked;
    case_set(&alone, axis, (int)round(x));
    search_add_case(experiment, (int)(baseline - results->records), &alone);
    search_add_case(experiment, ladder->start, &asked);
}

int ladder_confirm(struct experiment *experiment, measure_function *measure,
                   const struct ladder *ladder, double *size)
{
    const double near = 1.4;
    const int most_tries = 3;
    int status = 0;
    for (int tries = 0;; tries++) {
        const struct curve curve = curve_of(&experiment->results, ladder);
        double won = INFINITY, next = ceil(*size * pow(near, tries));
        for (const struct point *each = curve.points; each < curve.points + curve.count; each++)
            if (each->x >= *size && each->y.low > 1)
                won = fmin(won, each->x);
        if (won <= near * next || next > ladder->most || tries == most_tries || status) {
            *size = isfinite(won) ? won : *size;
            return status;
        }
        add_size(experiment, ladder, next);
        status = search_measure(experiment, measure, "checking the size");
    }
}

/* Returns the next size to measure, or NAN if the ladder is finished. */
static double next_size(const struct results *results, const struct ladder *ladder)
{
    const struct curve curve = curve_of(results, ladder);
    const struct point *last = curve.points;
    if (curve.count == 0)
        return NAN;
    if (last->y.value > ladder->level && last->x > ladder->least)
        return fmax(ceil(last->x / STEP), ladder->least);
    /* An earlier measurement may lie far up this curve. The ladder must not jump to it. */
    int wins = last->y.value > ladder->level;
    while (last + 1 < curve.points + curve.count && last[1].x <= last->x * STEP) {
        last++;
        wins = last->y.value > ladder->level ? wins + 1 : 0;
    }
    /* A win that has no interval ends the ladder too, since a larger size would not get one. */
    bool has_won = wins >= ladder->wins && !(last->y.low <= ladder->level);
    /* The least size can be too few items to share, so another is tried however slow they are. */
    bool is_slow =
        last->x > ladder->least && curve_baseline_ns(&curve, last->x) > ladder->longest_run_ns;
    return has_won || is_slow || last->x * STEP > ladder->most ? NAN : last->x * STEP;
}

int ladders_climb(struct experiment *experiment, measure_function *measure,
                  const struct ladder *ladders, int count, const char *stage)
{
    const struct results *results = &experiment->results;
    int step = 1;
    do {
        int status = search_measure(experiment, measure, phrase("%s, step %d", stage, step++).text);
        if (status)
            return status;
        for (int i = 0; i < count; i++)
            add_size(experiment, &ladders[i], next_size(results, &ladders[i]));
    } while (!experiment->interrupted && experiment->measured < results->count);
    for (int i = 0; i < count; i++)
        add_size(experiment, &ladders[i], ladder_point(results, &ladders[i]).at.value);
    return search_measure(experiment, measure, phrase("%s, last step", stage).text);
}

/* The ladders of `bench breakeven`. */

enum {
    RUNS = 900,                /* the most runs that one case gets */
    LONGEST_RUN_NS = 10000000, /* a ladder ends once the baseline takes longer than this */
};

/* A trial ends after this many seconds, so that large and small sizes cost about the same. */
static const double TRIAL_SECONDS = 0.004;

static int add_sweep(struct experiment *experiment, struct request request, const char *name,
                     const struct sweep *sweep)
{
    request.workloads = name;
    request.effort.runs = RUNS;
    request.effort.slice = TRIAL_SECONDS;
    request.runs_given = true;
    request.adds_baseline = true;
    sweep_set_lists(sweep, SUITE_QUICK, &request);
    if (sweep->ladder_from)
        *request_list(&request, sweep->along.axis) =
            (struct int_list){.count = 1, .values = {sweep->ladder_from}};
    return request_add_cases(&request, experiment);
}

int ladder_begin(struct experiment *experiment, struct request *request)
{
    int status = 0;
    const struct axis **chosen = experiment->results.chosen_axes;
    for (int i = 0, count = 0; breakeven_conditions[i]; i++)
        if (request_list(request, breakeven_conditions[i])->count)
            chosen[count++] = breakeven_conditions[i];
    g_autofree char *names = g_strdup(request->workloads);
    for (char *rest = names; rest && !status;) {
        const char *name = strsep(&rest, ",");
        bool found = false;
        for (const struct sweep *sweep = request->schema->sweeps; !status && sweep->name; sweep++) {
            if (sweep->for_breakeven && workload_has_name(sweep->workload, name) &&
                !axis_is_among(sweep->along.axis, chosen)) {
                status = add_sweep(experiment, *request, name, sweep);
                request->quiet = true; /* What a strategy lacks has now been said. */
                found = true;
            }
        }
        if (!found)
            status = fail(EXIT_USAGE,
                          "breakeven cannot vary the size of --workload=%.80s; see --help", name);
    }
    for (int i = 0; i < experiment->results.count && !status; i++) {
        const struct bench_case *asked = &experiment->results.records[i].asked;
        if (asked->workload->needs(asked).racy)
            status =
                fail(EXIT_USAGE, "a racy case gets no speed-up, so it has no break-even point");
    }
    return status;
}

/* Returns the ladder of a finding that is a break-even point. */
static struct ladder ladder_of(const struct finding *finding)
{
    return (struct ladder){.start = finding->record,
                           .axis = finding->sweep->along.axis,
                           .measure = finding->crossing->measure,
                           .level = measure_level(finding->crossing->measure),
                           .wins = 2,
                           .least = finding->sweep->ladder_from,
                           .most = finding->sweep->ladder_to,
                           .longest_run_ns = LONGEST_RUN_NS};
}

/* Measures at a quarter of each point and at four times it, and adds that to the findings. */
static int check_points(struct experiment *experiment, measure_function *measure,
                        struct finding *findings)
{
    for (const struct finding *finding = findings; finding->sweep; finding++) {
        if (!finding->crossing)
            continue;
        const struct ladder ladder = ladder_of(finding);
        double point = ladder_point(&experiment->results, &ladder).at.value;
        add_size(experiment, &ladder, point / STEP);
        add_size(experiment, &ladder, point * STEP);
    }
    int status = search_measure(experiment, measure, "checking each");
    for (struct finding *finding = findings; finding->sweep; finding++) {
        if (!finding->crossing)
            continue;
        const struct ladder ladder = ladder_of(finding);
        const struct curve curve = curve_of(&experiment->results, &ladder);
        finding->quarter = curve_at(&curve, round(finding->at.value / STEP));
        finding->fourfold = curve_at(&curve, round(finding->at.value * STEP));
    }
    return status;
}

int ladder_search(struct experiment *experiment, measure_function *measure,
                  struct finding **findings)
{
    int status = search_measure(experiment, measure, "the first sizes"), count = 0;
    g_autofree struct finding *first = findings_of(&experiment->results);
    g_autofree struct ladder *ladders = NULL;
    for (const struct finding *finding = first; finding->sweep; finding++) {
        if (finding->crossing) {
            ladders = g_renew(struct ladder, ladders, (size_t)count + 1);
            ladders[count++] = ladder_of(finding);
        }
    }
    if (!status)
        status = ladders_climb(experiment, measure, ladders, count, "larger sizes");
    *findings = findings_of(&experiment->results);
    return status ? status : check_points(experiment, measure, *findings);
}
