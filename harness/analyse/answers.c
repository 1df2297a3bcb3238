#include "harness/analyse/answers.h"

#include <stdlib.h>
#include <string.h>

#include "harness/analyse/conclusions.h"
#include "harness/analyse/explain.h"
#include "harness/analyse/wording.h"
#include "harness/results/summary.h"
#include "support/program.h"

int fullest_source(const struct results *catalogue, const struct sweep *sweep)
{
    int best = 0, most = 0;
    for (int source = 0;
         source < (int)json_array_size(json_object_get(catalogue->context, "sources")); source++) {
        int count = 0;
        for (const struct record *each = catalogue->records;
             each < catalogue->records + catalogue->count; each++)
            count += each->source == source && sweep_includes(sweep, &each->asked, NULL);
        best = count > most ? source : best;
        most = count > most ? count : most;
    }
    return best;
}

/* Adds the words `before`, and then the case's strategy. */
static void add_strategy(char **text, const char *before, const struct record *record,
                         const struct axis *ignored)
{
    char *words = strategy_in_words(&record->asked, record->workers, ignored);
    text_add(text, "%s%s", before, words);
    free(words);
}

/* Gives the time of the baseline, and of the fastest and the slowest other strategy, on a sweep
 * that has no axis. It uses only the file that the report's table shows, so that the two agree. */
static char *answer_by_strategy(const struct results *catalogue, const struct sweep *sweep)
{
    const struct record *baseline = NULL, *best = NULL, *worst = NULL;
    int source = fullest_source(catalogue, sweep);
    for (const struct record *each = catalogue->records;
         each < catalogue->records + catalogue->count; each++) {
        if (each->source != source || !record_has_time(each) ||
            !sweep_includes(sweep, &each->asked, NULL))
            continue;
        if (case_is_baseline(&each->asked)) {
            baseline = each;
            continue;
        }
        best = best && best->summary.median.value <= each->summary.median.value ? best : each;
        worst = worst && worst->summary.median.value >= each->summary.median.value ? worst : each;
    }
    char *text = NULL;
    if (baseline)
        text_add(&text, "On one thread, %s takes %s.", sweep->name,
                 rounded_duration(baseline->summary.median).text);
    if (!best || !worst)
        return text;
    if (baseline)
        text_add(&text, " In parallel, it takes ");
    else
        text_add(&text, "Here, %s takes ", sweep->name);
    text_add(&text, "%s%s", best == worst ? "" : "from ",
             rounded_duration(best->summary.median).text);
    add_strategy(&text, " with ", best, NULL);
    if (worst != best) {
        text_add(&text, " up to %s", rounded_duration(worst->summary.median).text);
        add_strategy(&text, " with ", worst, NULL);
    }
    text_add(&text, ".");
    return text;
}

static const struct point *point_at(const struct curve *curve, int x)
{
    for (const struct point *point = curve->points; point < curve->points + curve->count; point++)
        if (point->x == x && isfinite(point->y.value))
            return point;
    return NULL;
}

/* Adds a sentence on what a change does to the strategy, other than seq, that it slows the most. */
static void add_contrast(char **text, const struct curves *curves, const struct sweep *sweep,
                         const struct contrast *contrast)
{
    const struct record *worst = NULL;
    struct estimate ratio = NO_ESTIMATE;
    for (const struct curve *curve = curves->of; curve < curves->of + curves->count; curve++) {
        const struct point *from = point_at(curve, contrast->from),
                           *to = point_at(curve, contrast->to);
        if (from && to && !case_is_baseline(&from->record->asked) &&
            (!worst || to->y.value / from->y.value > ratio.value)) {
            worst = from->record;
            ratio = estimate_ratio(to->y, from->y);
        }
    }
    if (!worst)
        return;
    text_add_item(text, " ", "%s", contrast->change);
    add_strategy(text, " makes a run with ", worst, sweep->along.axis);
    text_add(text, " %s.", slowdown_phrase(ratio).text);
}

/* Words a case's time against that of seq: "1.9 times faster". */
static struct phrase against_baseline(const struct record *record)
{
    return slowdown_phrase(estimate_ratio((struct estimate){1, 1, 1}, record_speedup(record)));
}

/* Names the strategy and the thread count that give the best speed-up. */
static char *answer_by_threads(const struct curves *curves, const struct sweep *sweep)
{
    const struct point *best = NULL;
    for (const struct curve *curve = curves->of; curve < curves->of + curves->count; curve++)
        for (const struct point *point = curve->points; point < curve->points + curve->count;
             point++)
            if (!case_is_baseline(&point->record->asked) &&
                (!best || point->y.value > best->y.value))
                best = point;
    if (!best)
        return NULL;
    char *text = text_format("At best, %s is %s than on one thread.", sweep->name,
                             against_baseline(best->record).text);
    add_strategy(&text, " That is with ", best->record, &threads_axis);
    if (best->record->cut == CUT_SHARED)
        text_add(&text, " on %.0f thread%s", best->x, plural(best->x));
    text_add(&text, ".");
    return text;
}

static double percent_in(const struct record *record, enum share share)
{
    return 100 * record->summary.of_trials[METRIC_SHARES + share];
}

/* Adds a sentence that gives an explained case's share of work, and its largest loss. The first
 * sentence of a text also says how much work that is. */
static void add_shares(char **text, const struct record *record)
{
    static const char *const losses[SHARE_COUNT] = {
        [SHARE_CONTENTION] = "tasks that slow each other down",
        [SHARE_IMBALANCE] = "waiting for the busiest CPU",
        [SHARE_DISPATCH] = "starting the workers and collecting their results"};
    enum share largest = SHARE_CONTENTION;
    for (enum share share = SHARE_CONTENTION; share < SHARE_COUNT; share++)
        largest = percent_in(record, share) > percent_in(record, largest) ? share : largest;
    double work_ns = record->summary.median.value * record->summary.speedup.value;
    if (!*text && isfinite(work_ns))
        text_add(text, "In a run with %s of work and ",
                 rounded_duration((struct estimate){work_ns, NAN, NAN}).text);
    else
        text_add_item(text, " ", "With ");
    add_strategy(text, "", record, NULL);
    text_add(text, ", %.0f%% of the CPUs' time goes to the work",
             fmin(percent_in(record, SHARE_WORK), 100));
    if (percent_in(record, largest) >= 1)
        text_add(text, ", and the largest loss is to %s", losses[largest]);
    text_add(text, ".");
}

/* The explained cases that spend the smallest and the largest share of their time on work. */
struct share_range {
    const struct record *least, *most;
};

static void share_range_add(struct share_range *range, const struct record *record)
{
    if (!record_is_explained(record) || case_is_baseline(&record->asked))
        return;
    double work = percent_in(record, SHARE_WORK);
    if (!range->least || work < percent_in(range->least, SHARE_WORK))
        range->least = record;
    if (!range->most || work > percent_in(range->most, SHARE_WORK))
        range->most = record;
}

static char *answer_by_shares(struct share_range range)
{
    char *text = NULL;
    if (range.least)
        add_shares(&text, range.least);
    if (range.most && range.most != range.least)
        add_shares(&text, range.most);
    return text;
}

/* Returns the kind of answer that suits the sweep, or NULL if the sweep has too little data. */
static char *answer_sweep(const struct results *catalogue, const struct findings *findings,
                          const struct sweep *sweep)
{
    bool shares = sweep->figures->form == FORM_SHARES;
    char *text = NULL;
    if (sweep->crossings->name) {
        for (int i = 0; !text && i < findings->count; i++)
            if (findings->of[i].sweep == sweep)
                text = advice_on_size(findings, &findings->of[i], NAME_EXTREMES);
        return text;
    }
    if (!sweep->along.axis && !shares)
        return answer_by_strategy(catalogue, sweep);
    struct curves curves = curves_of(catalogue, sweep, sweep->figures->measure);
    if (shares) {
        struct share_range range = {0};
        for (int i = 0; i < curves.count; i++)
            share_range_add(&range, curves.of[i].points->record);
        text = answer_by_shares(range);
    } else if (sweep->along.axis == &threads_axis) {
        text = answer_by_threads(&curves, sweep);
    } else {
        for (int i = 0; i < MOST_CONTRASTS && sweep->contrasts[i].change; i++)
            add_contrast(&text, &curves, sweep, &sweep->contrasts[i]);
    }
    free(curves.of);
    return text;
}

/* The cases that the user chose. */

static bool is_own_and_timed(const struct record *record)
{
    return record->chosen_by_user && record_has_time(record);
}

static bool measured_together(const struct record *a, const struct record *b)
{
    return a->source == b->source && case_same_work(&a->asked, &b->asked);
}

/* Returns a case of the work that the user's newest invocation measured in the most ways, or NULL.
 * For `advise`, that is the loop at the size that was asked about. A tie goes to the last in the
 * catalogue, which of several sizes is the largest. */
static const struct record *own_main_work(const struct results *catalogue)
{
    const struct record *chosen = NULL, *end = catalogue->records + catalogue->count;
    int most = 0;
    for (const struct record *each = catalogue->records; each < end; each++) {
        if (!is_own_and_timed(each) || (chosen && each->source > chosen->source))
            continue;
        int ways = 0;
        for (const struct record *other = catalogue->records; other < end; other++)
            ways += is_own_and_timed(other) && measured_together(each, other);
        if (!chosen || each->source < chosen->source || ways >= most) {
            chosen = each;
            most = ways;
        }
    }
    return chosen;
}

/* Returns the speed-up that a case has at the least, so that one lucky trial does not win. */
static double sure_speedup(const struct record *record)
{
    struct estimate speedup = record_speedup(record);
    return isnan(speedup.low) ? speedup.value : speedup.low;
}

/* Returns whether `a` is the better of two cases of the same work. `advise` measures its winner
 * last, beside a new baseline, and that counts for more than the brief trials that chose it. */
static bool is_better(const struct record *a, const struct record *b)
{
    if (a->summary.baseline != b->summary.baseline)
        return a->summary.baseline > b->summary.baseline;
    return sure_speedup(a) > sure_speedup(b);
}

/* Says how long the user's main work takes, and which strategy did best on it. */
static char *answer_own_speed(const struct results *catalogue)
{
    const struct record *work = own_main_work(catalogue), *best = NULL;
    if (!work)
        return NULL;
    const struct record *end = catalogue->records + catalogue->count;
    for (const struct record *each = catalogue->records; each < end; each++)
        if (is_own_and_timed(each) && measured_together(each, work) &&
            !case_is_baseline(&each->asked) && each->workers > 1 && isfinite(sure_speedup(each)) &&
            (!best || is_better(each, best)))
            best = each;
    for (const struct record *each = catalogue->records; best && each < end; each++)
        if (each->source == best->source && each->number == best->summary.baseline)
            work = each;
    char *title = case_title(&work->asked, NULL);
    char *text =
        text_format("One run (%s) takes %s", title, rounded_duration(work->summary.median).text);
    free(title);
    add_strategy(&text, " with ", work, NULL);
    text_add(&text, ".");
    if (best) {
        add_strategy(&text, " With ", best, NULL);
        text_add(&text, ", the best way found, it is %s than on one thread.",
                 against_baseline(best).text);
    }
    return text;
}

/* Says where the time went in the user's main work, or else how fast that was. */
static char *answer_own(const struct results *catalogue)
{
    const struct record *work = own_main_work(catalogue);
    struct share_range range = {0};
    for (int i = 0; work && i < catalogue->count; i++)
        if (measured_together(&catalogue->records[i], work))
            share_range_add(&range, &catalogue->records[i]);
    return range.least ? answer_by_shares(range) : answer_own_speed(catalogue);
}

char *answer_question(const struct results *catalogue, const struct findings *findings,
                      enum question question, bool details)
{
    char *text = question == QUESTION_OWN && !details ? answer_own(catalogue) : NULL;
    for (const struct sweep *sweep = catalogue->schema->sweeps; sweep->name; sweep++) {
        bool wanted = details ? sweep->role == ROLE_DETAIL : sweep->role >= ROLE_ANSWERS;
        char *sentence =
            sweep->question == question && wanted ? answer_sweep(catalogue, findings, sweep) : NULL;
        if (sentence)
            text_add_item(&text, " ", "%s", sentence);
        free(sentence);
    }
    return text ? text : text_format("%s", "");
}

/* Returns the first sentence on what sharing costs, or NULL if that was not measured. */
static char *conclusion_on_sharing(const struct results *catalogue)
{
    char *text = NULL;
    for (const struct sweep *sweep = catalogue->schema->sweeps; sweep->name; sweep++) {
        if (sweep->question != QUESTION_SHARING || sweep->role != ROLE_LEADS)
            continue;
        struct curves curves = curves_of(catalogue, sweep, sweep->figures->measure);
        add_contrast(&text, &curves, sweep, sweep->contrasts);
        free(curves.of);
    }
    return text;
}

/* Prints the break-even points of the first few pieces of work, from the sweeps that have at least
 * this role. Returns whether there were any. */
static bool put_sizes(FILE *out, const struct findings *findings, enum role role)
{
    enum { MOST_SIZES = 3 };
    int printed = 0;
    for (int i = 0; i < findings->count && printed < MOST_SIZES; i++)
        if (findings->of[i].sweep->role >= role)
            printed += put_advice(out, TABLE_HTML,
                                  advice_on_size(findings, &findings->of[i], NAME_FAMILIAR));
    return printed > 0;
}

void opening_print(FILE *out, const struct results *catalogue, const struct findings *findings)
{
    fputs("<ul class=\"opening\">\n", out);
    bool has_costs = put_advice(out, TABLE_HTML, advice_on_new_threads(findings));
    has_costs |= put_advice(out, TABLE_HTML, advice_on_pools(findings));
    bool has_times = has_costs || put_advice(out, TABLE_HTML, answer_own_speed(catalogue));
    if (!has_times) {
        char *cost = answer_question(catalogue, findings, QUESTION_COST, false);
        if (*cost)
            put_list_item(out, cost, TABLE_HTML);
        free(cost);
    }
    if (!put_sizes(out, findings, ROLE_ANSWERS))
        put_sizes(out, findings, ROLE_DETAIL);
    put_advice(out, TABLE_HTML, conclusion_on_sharing(catalogue));
    put_advice(out, TABLE_HTML, advice_on_choice(findings));
    fputs("</ul>\n", out);
}
