#include "harness/analyse/answers.h"

#include <glib.h>

#include "harness/analyse/conclusions.h"
#include "harness/analyse/wording.h"
#include "harness/results/context.h"
#include "harness/results/summary.h"

int source_count(const struct results *catalogue)
{
    return (int)json_array_size(json_object_get(catalogue->context, "sources"));
}

const char *source_name(const struct results *catalogue, int source)
{
    return json_string_value(
        json_array_get(json_object_get(catalogue->context, "sources"), (size_t)source));
}

struct results *cases_of_source(const struct results *catalogue, int source,
                                const struct sweep *sweep)
{
    /* The records follow the struct in the same block of memory. */
    struct results *cases =
        g_malloc(sizeof *cases + (size_t)catalogue->count * sizeof(struct record));
    *cases = (struct results){.records = (struct record *)(cases + 1)};
    for (int i = 0; i < catalogue->count; i++) {
        const struct record *record = &catalogue->records[i];
        if (record->source == source && (!sweep || sweep_includes(sweep, &record->asked, NULL)))
            cases->records[cases->count++] = *record;
    }
    return cases;
}

struct results *cases_of_sweep(const struct results *catalogue, const struct sweep *sweep)
{
    int fullest = 0, most = 0;
    for (int source = 0; source < source_count(catalogue); source++) {
        g_autofree struct results *cases = cases_of_source(catalogue, source, sweep);
        fullest = cases->count > most ? source : fullest;
        most = MAX(cases->count, most);
    }
    return cases_of_source(catalogue, fullest, sweep);
}

static const char *strategy_of(const struct record *record)
{
    return strategy_in_words(&record->asked, record->workers);
}

/* The cases, other than those of seq, that have the least and the most of some figure. */
struct range {
    const struct record *least, *most; /* NULL while there is none */
    double low, high;
};

static void range_add(struct range *range, const struct record *record, double figure)
{
    if (isnan(figure) || case_is_baseline(&record->asked))
        return;
    if (!range->least || figure < range->low) {
        range->least = record;
        range->low = figure;
    }
    if (!range->most || figure > range->high) {
        range->most = record;
        range->high = figure;
    }
}

/* Gives the time of the baseline, and of the fastest and the slowest other strategy, on a sweep
 * that has no axis. It uses only the file that the report's table shows, so that the two agree. */
static char *answer_by_strategy(const struct results *catalogue, const struct sweep *sweep)
{
    g_autofree struct results *cases = cases_of_sweep(catalogue, sweep);
    struct range times = {0};
    char *text = NULL;
    for (const struct record *each = cases->records; each < cases->records + cases->count; each++) {
        range_add(&times, each, record_has_time(each) ? each->summary.median.value : NAN);
        if (!text && record_has_time(each) && case_is_baseline(&each->asked))
            text = text_format("On one thread, %s takes %s.", sweep->name,
                               rounded_duration(each->summary.median).text);
    }
    const struct record *best = times.least, *worst = times.most;
    if (!best || !worst)
        return text;
    text_add_item(&text, " ", "%s, %s takes %s%s with %s", text ? "In parallel" : "Here",
                  text ? "it" : sweep->name, best == worst ? "" : "from ",
                  rounded_duration(best->summary.median).text, strategy_of(best));
    if (worst != best)
        text_add(&text, " up to %s with %s", rounded_duration(worst->summary.median).text,
                 strategy_of(worst));
    text_add(&text, ".");
    return text;
}

/* Adds a sentence on what a change does to the strategy, other than seq, that it slows the most. */
static void add_contrast(char **text, const struct results *catalogue, const struct sweep *sweep,
                         const struct contrast *contrast)
{
    g_autofree struct curve *curves = curves_of(catalogue, sweep, sweep->figures->measure);
    const struct curve *worst = NULL;
    struct estimate largest = {0};
    for (const struct curve *curve = curves; curve->count; curve++) {
        struct estimate ratio =
            estimate_ratio(curve_at(curve, contrast->to), curve_at(curve, contrast->from));
        if (ratio.value > largest.value && !case_is_baseline(&curve->like)) {
            worst = curve;
            largest = ratio;
        }
    }
    if (worst)
        text_add_item(text, " ", "%s makes a run with %s %s.", contrast->change,
                      strategy_in_words(&worst->like, worst->points->record->workers),
                      slowdown_phrase(largest).text);
}

/* Words a case's time against that of seq: "1.9 times faster". */
static struct phrase against_baseline(const struct record *record)
{
    return slowdown_phrase(estimate_ratio((struct estimate){1, 1, 1}, record_speedup(record)));
}

/* Names the strategy and the thread count that give the best speed-up. */
static char *answer_by_threads(const struct results *catalogue, const struct sweep *sweep)
{
    g_autofree struct curve *curves = curves_of(catalogue, sweep, MEASURE_SPEEDUP);
    struct range speedups = {0};
    for (const struct curve *curve = curves; curve->count; curve++)
        for (int i = 0; i < curve->count; i++)
            range_add(&speedups, curve->points[i].record, curve->points[i].y.value);
    if (!speedups.most)
        return NULL;
    struct record best = *speedups.most;
    case_set(&best.asked, &threads_axis, UNSET); /* The sentence gives the number itself. */
    const struct phrase threads = phrase(" on %d thread%s", best.workers, plural(best.workers));
    return text_format("At best, %s is %s than on one thread. That is with %s%s.", sweep->name,
                       against_baseline(&best).text, strategy_of(&best),
                       best.cut == CUT_SHARED ? threads.text : "");
}

/* Returns a share of an explained case, in percent, and NAN for any other case. */
static double percent_in(const struct record *record, enum share share)
{
    return record_is_explained(record) ? 100 * record->summary.of_trials[METRIC_SHARES + share]
                                       : NAN;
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
        text_add(text, "In a run with %s of work and", rounded_duration(no_interval(work_ns)).text);
    else
        text_add_item(text, " ", "With");
    text_add(text, " %s, %.0f%% of the CPUs' time goes to the work", strategy_of(record),
             fmin(percent_in(record, SHARE_WORK), 100));
    if (percent_in(record, largest) >= 1)
        text_add(text, ", and the largest loss is to %s", losses[largest]);
    text_add(text, ".");
}

/* Words the two cases that spend the smallest and the largest share of their time on work. */
static char *word_shares(struct range work)
{
    char *text = NULL;
    if (work.least)
        add_shares(&text, work.least);
    if (work.most && work.most != work.least)
        add_shares(&text, work.most);
    return text;
}

static char *answer_by_shares(const struct results *catalogue, const struct sweep *sweep)
{
    g_autofree struct curve *curves = curves_of(catalogue, sweep, MEASURE_TIME);
    struct range work = {0};
    for (const struct curve *curve = curves; curve->count; curve++)
        range_add(&work, curve->points->record, percent_in(curve->points->record, SHARE_WORK));
    return word_shares(work);
}

/* Returns the main case of the user's newest invocation, or NULL. */
static const struct record *main_case(const struct results *catalogue)
{
    const struct record *newest = NULL;
    for (int i = 0; i < catalogue->count; i++)
        if (catalogue->records[i].is_main &&
            (!newest || catalogue->records[i].source < newest->source))
            newest = &catalogue->records[i];
    return newest;
}

/* Quotes what `advise` said of one loop, and adds the break-even size of the first other loop. */
static char *answer_by_advice(const struct finding *findings, const struct sweep *sweep,
                              const struct record *advised)
{
    g_autofree char *other = NULL;
    for (const struct finding *each = findings; !other && each->sweep; each++)
        if (each->sweep == sweep &&
            strcmp(each->asked.workload_name, advised->asked.workload_name) != 0)
            other = advice_on_size(findings, each, NAME_EXTREMES);
    return text_format("%s%s%s", advised->answer, other ? " " : "", other ? other : "");
}

/* Returns the kind of answer that suits the sweep, or NULL if the sweep has too little data. */
static char *answer_sweep(const struct results *catalogue, const struct finding *findings,
                          const struct sweep *sweep)
{
    if (sweep->figures->form == FORM_SHARES)
        return answer_by_shares(catalogue, sweep);
    const struct record *own = main_case(catalogue);
    if (own && own->answer && own->asked.workload == sweep->workload)
        return answer_by_advice(findings, sweep, own);
    if (!sweep->along.axis)
        return answer_by_strategy(catalogue, sweep);
    if (sweep->along.axis == &threads_axis)
        return answer_by_threads(catalogue, sweep);
    char *text = NULL;
    for (int i = 0; i < MOST_CONTRASTS && sweep->contrasts[i].change; i++)
        add_contrast(&text, catalogue, sweep, &sweep->contrasts[i]);
    for (const struct finding *each = findings; !text && each->sweep; each++)
        if (each->sweep == sweep)
            text = advice_on_size(findings, each, NAME_EXTREMES);
    return text;
}

bool record_is_rival(const struct record *record)
{
    return !case_is_baseline(&record->asked) && record->workers > 1 &&
           isfinite(record_speedup(record).value);
}

/* Says how long the work of the user's main case takes, and what that case gains. */
static char *answer_own_speed(const struct results *catalogue)
{
    const struct record *best = main_case(catalogue);
    if (!best)
        return NULL;
    if (best->answer || best->asked.workload->is_user_program)
        return best->answer ? text_format("%s", best->answer) : NULL;
    const struct record *baseline =
        record_is_rival(best) ? results_baseline(catalogue, best) : NULL;
    const struct record *timed = baseline ? baseline : best;
    g_autofree char *work = case_title(&timed->asked, NULL);
    char *text = text_format("One run (%s) takes %s with %s.", work,
                             rounded_duration(timed->summary.median).text, strategy_of(timed));
    if (record_is_rival(best))
        text_add(&text, " With %s, the best way found, it is %s than on one thread.",
                 strategy_of(best), against_baseline(best).text);
    return text;
}

/* Says where the time went in the work of the user's main case, or else how fast that was. */
static char *answer_own(const struct results *catalogue)
{
    const struct record *best = main_case(catalogue);
    struct range work = {0};
    for (int i = 0; best && i < catalogue->count; i++) {
        const struct record *each = &catalogue->records[i];
        if (each->source == best->source && case_same_work(&each->asked, &best->asked))
            range_add(&work, each, percent_in(each, SHARE_WORK));
    }
    return work.least ? word_shares(work) : answer_own_speed(catalogue);
}

char *answer_question(const struct results *catalogue, const struct finding *findings,
                      enum question question, bool details)
{
    char *text = question == QUESTION_OWN && !details ? answer_own(catalogue) : NULL;
    for (const struct sweep *sweep = catalogue->schema->sweeps; sweep->name; sweep++) {
        bool wanted = details ? sweep->role == ROLE_DETAIL : sweep->role >= ROLE_ANSWERS;
        g_autofree char *sentence =
            sweep->question == question && wanted ? answer_sweep(catalogue, findings, sweep) : NULL;
        if (sentence)
            text_add_item(&text, " ", "%s", sentence);
    }
    return text;
}

/* Adds a sentence to the list, unless it is NULL. Returns whether it added one. */
static bool add_advice(GPtrArray *list, char *sentence)
{
    if (sentence)
        g_ptr_array_add(list, sentence);
    return sentence != NULL;
}

/* Adds the break-even points of at most `most` pieces of work, from the sweeps that have at least
 * this role. Returns whether there were any. */
static bool add_sizes(GPtrArray *list, const struct finding *findings, enum role role, int most)
{
    int added = 0;
    for (const struct finding *each = findings; each->sweep && added < most; each++)
        if (each->sweep->role >= role)
            added += add_advice(list, advice_on_size(findings, each, NAME_FAMILIAR));
    return added > 0;
}

/* Returns the times of the report's first figure as fixed costs, so that its opening can speak of
 * the same cases. Returns NULL unless that figure has seq and another strategy. The caller frees
 * them. */
static struct finding *costs_in_first_figure(const struct results *catalogue)
{
    const struct sweep *sweep = catalogue->schema->sweeps;
    g_autofree struct results *cases = cases_of_sweep(catalogue, sweep);
    GArray *costs = g_array_new(true, true, sizeof(struct finding));
    bool has_baseline = false;
    for (const struct record *each = cases->records; each < cases->records + cases->count; each++) {
        if (!record_has_time(each))
            continue;
        const struct finding cost = {.sweep = sweep,
                                     .asked = each->asked,
                                     .workers = each->workers,
                                     .conditions = "",
                                     .strategy = strategy_of(each),
                                     .hot = each->summary.median,
                                     .cold = NO_ESTIMATE};
        has_baseline |= case_is_baseline(&each->asked);
        g_array_append_val(costs, cost);
    }
    return (void *)g_array_free(costs, !has_baseline || costs->len < 2);
}

void advice_print(FILE *out, const struct results *results, const struct finding *findings,
                  enum table_style style)
{
    enum { MOST_SIZES_IN_A_REPORT = 3 }; /* Its sections have the others. */
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(g_free);
    bool has_costs = findings->sweep && isfinite(findings->hot.value); /* They come first. */
    g_autofree struct finding *costs =
        style == TABLE_HTML && has_costs ? costs_in_first_figure(results) : NULL;
    add_advice(list, advice_on_new_threads(costs ? costs : findings));
    add_advice(list, advice_on_pools(costs ? costs : findings));
    bool is_answered = main_case(results) && main_case(results)->answer;
    if ((!list->len || is_answered) && !add_advice(list, answer_own_speed(results)))
        add_advice(list, answer_question(results, findings, QUESTION_COST, false));
    int most = style == TABLE_HTML ? MOST_SIZES_IN_A_REPORT : INT_MAX;
    if (style != TABLE_HTML || !add_sizes(list, findings, ROLE_ANSWERS, most))
        add_sizes(list, findings, ROLE_DETAIL, most);
    char *sharing = NULL;
    for (const struct sweep *sweep = results->schema->sweeps; sweep->name; sweep++)
        if (sweep->question == QUESTION_SHARING && sweep->role == ROLE_LEADS)
            add_contrast(&sharing, results, sweep, sweep->contrasts);
    add_advice(list, sharing);
    if (findings->sweep || !is_answered)
        add_advice(list, advice_on_choice(findings, context_cpus(results->context)));
    for (unsigned i = 0; i < list->len; i++)
        put_list_item(out, list->pdata[i], style);
}
