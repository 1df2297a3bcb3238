#include "harness/results/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/program.h"

const char *const outcome_names[] = {"ok", "timeout", "wrong", NULL};
const char *const case_status_names[] = {"ok",     "budget", "timeout", "partial",
                                         "failed", "wrong",  NULL};

const struct summary_column summary_columns[] = {
    {"runs", offsetof(struct summary, runs)},
    {"trials", offsetof(struct summary, trials)},
    {"median_ns", offsetof(struct summary, median.value)},
    {"ci_low_ns", offsetof(struct summary, median.low)},
    {"ci_high_ns", offsetof(struct summary, median.high)},
    {"mean_ns", offsetof(struct summary, mean_ns)},
    {"min_ns", offsetof(struct summary, min_ns)},
    {"p95_ns", offsetof(struct summary, p95_ns)},
    {"p99_ns", offsetof(struct summary, p99_ns)},
    {"max_ns", offsetof(struct summary, max_ns)},
    {"speedup", offsetof(struct summary, speedup.value)},
    {"speedup_low", offsetof(struct summary, speedup.low)},
    {"speedup_high", offsetof(struct summary, speedup.high)},
    {"cpu_ns", offsetof(struct summary, cpu_ns)},
    {"switches", offsetof(struct summary, switches)},
    {"setup_ns", offsetof(struct summary, setup_ns)},
    {"max_rss_kb", offsetof(struct summary, max_rss_kb)},
    {"plan_ns", offsetof(struct summary, plan_ns)},
    {"apply_ns", offsetof(struct summary, apply_ns)},
    {"guesses", offsetof(struct summary, guesses)},
    {"timeouts", offsetof(struct summary, timeouts)},
    {"inner", offsetof(struct summary, inner)},
    {"alone", offsetof(struct summary, alone)},
    {"baseline", offsetof(struct summary, baseline)},
    {NULL, 0},
};

struct record *results_add(struct results *results, const struct bench_case *asked)
{
    results->records =
        must_grow(results->records, (size_t)results->count, sizeof *results->records);
    struct record *record = &results->records[results->count++];
    *record = (struct record){.asked = *asked, .number = results->count};
    return record;
}

void results_free(struct results *results)
{
    for (int i = 0; i < results->count; i++) {
        free(results->records[i].samples);
        free(results->records[i].trials);
    }
    free(results->records);
    json_decref(results->context);
    *results = (struct results){0};
}

struct record *results_counterpart(const struct results *in, const struct results *of, int index)
{
    const struct bench_case *asked = &of->records[index].asked;
    int earlier = 0;
    for (int i = 0; i < index; i++)
        earlier += case_equal(&of->records[i].asked, asked);
    for (int i = 0; i < in->count; i++)
        if (case_equal(&in->records[i].asked, asked) && earlier-- == 0)
            return &in->records[i];
    return NULL;
}

bool record_has_time(const struct record *record)
{
    return record->status < CASE_FAILED && isfinite(record->summary.median.value) &&
           record->summary.median.value > 0;
}

struct estimate record_ratio(const struct record *a, const struct record *b, double risk)
{
    double *ratios = must_alloc((size_t)a->trial_count, sizeof *ratios);
    size_t count = 0;
    bool timed = true;
    for (int i = 0, j = 0; i < a->trial_count; i++) {
        while (j < b->trial_count && b->trials[j].round < a->trials[i].round)
            j++;
        if (j < b->trial_count && b->trials[j].round == a->trials[i].round) {
            timed &= isfinite(a->trials[i].median_ns) && isfinite(b->trials[j].median_ns);
            ratios[count++] = a->trials[i].median_ns / b->trials[j].median_ns;
        }
    }
    /* Leaving out only the rounds with a time-out would flatter the slower side. */
    struct estimate ratio = stats_median(ratios, timed ? count : 0, risk);
    free(ratios);
    return ratio;
}

/* A time-out is slower than any time, so it still counts in a median. */
static double wall_of(const struct sample *sample)
{
    return sample->outcome == OUTCOME_TIMEOUT ? INFINITY : sample->wall_ns;
}

static double plan_of(const struct sample *sample)
{
    return sample->plan_ns;
}

static double apply_of(const struct sample *sample)
{
    return sample->apply_ns;
}

static double guesses_of(const struct sample *sample)
{
    return sample->guesses;
}

/* Sorts one figure of the samples into `room`, and returns how many have it. */
static size_t gather(const struct sample *samples, size_t count,
                     double (*figure)(const struct sample *), double *room)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(figure(&samples[i])))
            room[kept++] = figure(&samples[i]);
    stats_sort(room, kept);
    return kept;
}

static double median_of(const struct sample *samples, size_t count,
                        double (*figure)(const struct sample *), double *room)
{
    return stats_quantile(room, gather(samples, count, figure, room), 0.5);
}

static void summarise_runs(struct record *record, double *room)
{
    struct summary *summary = &record->summary;
    summary->plan_ns = median_of(record->samples, record->sample_count, plan_of, room);
    summary->apply_ns = median_of(record->samples, record->sample_count, apply_of, room);
    summary->guesses = median_of(record->samples, record->sample_count, guesses_of, room);
    size_t count = gather(record->samples, record->sample_count, wall_of, room);
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += room[i];
        summary->timeouts += isinf(room[i]) != 0;
    }
    summary->mean_ns = count ? total / (double)count : NAN;
    summary->min_ns = stats_quantile(room, count, 0);
    summary->p95_ns = stats_quantile(room, count, 0.95);
    summary->p99_ns = stats_quantile(room, count, 0.99);
    summary->max_ns = stats_quantile(room, count, 1);
}

static double median_over_trials(const struct record *record, size_t offset, double *room)
{
    size_t count = 0;
    for (int i = 0; i < record->trial_count; i++) {
        memcpy(&room[count], (const char *)&record->trials[i] + offset, sizeof *room);
        count += isnan(room[count]) ? 0 : 1;
    }
    return stats_median(room, count, INTERVAL_RISK).value;
}

static void summarise_trials(struct record *record, double *room)
{
    struct summary *summary = &record->summary;
    const struct sample *samples = record->samples;
    summary->inner = summary->max_rss_kb = NAN;
    for (int i = 0; i < record->trial_count; i++) {
        struct trial *trial = &record->trials[i];
        trial->median_ns = median_of(samples, (size_t)trial->runs, wall_of, room);
        samples += trial->runs;
        summary->inner = fmax(summary->inner, trial->inner);
        summary->max_rss_kb = fmax(summary->max_rss_kb, trial->max_rss_kb);
    }
    summary->cpu_ns = median_over_trials(record, offsetof(struct trial, cpu_ns), room);
    summary->switches = median_over_trials(record, offsetof(struct trial, switches), room);
    summary->alone = median_over_trials(record, offsetof(struct trial, alone), room);
    summary->setup_ns = median_over_trials(record, offsetof(struct trial, setup_ns), room);
    for (int i = 0; i < record->trial_count; i++)
        room[i] = record->trials[i].median_ns;
    summary->median = stats_median(room, (size_t)record->trial_count, INTERVAL_RISK);
}

/* The first seq on the same work, else the first case on it; NULL if only one strategy did it. */
static const struct record *find_baseline(const struct results *results, const struct record *of)
{
    const struct record *first = NULL, *seq = NULL;
    bool several = false;
    for (const struct record *each = results->records; each < results->records + results->count;
         each++) {
        if (!case_same_work(&each->asked, &of->asked))
            continue;
        first = first ? first : each;
        if (!seq && strcmp(each->asked.strategy, "seq") == 0)
            seq = each;
        several |= each->slot != of->slot || strcmp(each->asked.strategy, of->asked.strategy) != 0;
    }
    return !several ? NULL : seq ? seq : first;
}

void results_summarise(struct results *results)
{
    for (int i = 0; i < results->count; i++) {
        struct record *record = &results->records[i];
        record->summary = (struct summary){.runs = (double)record->sample_count,
                                           .trials = record->trial_count,
                                           .speedup = {NAN, NAN, NAN},
                                           .baseline = NAN};
        double *room = must_alloc(record->sample_count, sizeof *room);
        summarise_runs(record, room);
        summarise_trials(record, room);
        free(room);
    }
    for (int i = 0; i < results->count; i++) {
        struct record *record = &results->records[i];
        const struct record *baseline = find_baseline(results, record);
        if (baseline && record_has_time(baseline) && record_has_time(record)) {
            record->summary.speedup = record_ratio(baseline, record, INTERVAL_RISK);
            record->summary.baseline = baseline->number;
        }
    }
}
