#include "harness/results/ratio.h"

#include <glib.h>
#include <stdlib.h>

/* A trial of a case, with its samples. */
struct side {
    const struct trial *trial;
    const struct sample *samples;
};

/* The trials of two cases in one round. */
struct round {
    struct side a, b;
};

static void next_trial(struct side *side)
{
    side->samples += side->trial++->runs;
}

/* Returns the rounds in which both cases had a trial, and sets `*count`. The caller frees them. */
static struct round *shared_rounds(const struct record *a, const struct record *b, int *count)
{
    struct round *rounds = g_new(struct round, (size_t)a->trial_count + 1);
    struct round at = {{a->trials, a->samples}, {b->trials, b->samples}};
    *count = 0;
    while (at.a.trial != a->trials + a->trial_count && at.b.trial != b->trials + b->trial_count) {
        if (at.a.trial->round == at.b.trial->round)
            rounds[(*count)++] = at;
        next_trial(at.a.trial->round < at.b.trial->round ? &at.a : &at.b);
    }
    return rounds;
}

enum { MOST_TIMES_PER_TURN = 16 };

/* The times of one turn. A long turn is represented by evenly spaced quantiles, which limits the
 * number of pairs. */
struct turn {
    int count;
    double times[MOST_TIMES_PER_TURN];
};

/* Reads the turn that starts at sample `*at` of the trial, and moves `*at` past it. */
static struct turn read_turn(const struct side *side, int *at, double *scratch)
{
    int count = 0;
    for (int number = side->samples[*at].turn;
         *at < side->trial->runs && side->samples[*at].turn == number; ++*at)
        scratch[count++] = sample_time(&side->samples[*at]);
    stats_sort(scratch, (size_t)count);
    struct turn turn = {.count = count < MOST_TIMES_PER_TURN ? count : MOST_TIMES_PER_TURN};
    for (int i = 0; i < turn.count; i++)
        turn.times[i] = scratch[(2 * i + 1) * (int64_t)count / (2 * turn.count)];
    return turn;
}

/* Returns the ratio for one round. Dividing each run by each run of the other case, as Hodges and
 * Lehmann do, is more precise than dividing two medians, and is just as robust against outliers. If
 * the trials share no turn, the ratio of their medians is used. */
static double round_ratio(const struct side *a, const struct side *b)
{
    int most = a->trial->runs > b->trial->runs ? a->trial->runs : b->trial->runs;
    g_autofree double *scratch = g_new(double, (size_t)most);
    g_autoptr(GArray) ratios = g_array_new(false, false, sizeof(double));
    for (int i = 0, j = 0; i < a->trial->runs && j < b->trial->runs;) {
        /* If one case is at an earlier turn, that turn is read alone and gives no pairs. */
        int ahead = a->samples[i].turn - b->samples[j].turn;
        struct turn above = ahead <= 0 ? read_turn(a, &i, scratch) : (struct turn){0};
        struct turn below = ahead >= 0 ? read_turn(b, &j, scratch) : (struct turn){0};
        for (int pair = 0; pair < above.count * below.count; pair++) {
            double ratio = above.times[pair / below.count] / below.times[pair % below.count];
            ratio = isnan(ratio) ? 1 : ratio; /* Two time-outs are a tie. */
            g_array_append_val(ratios, ratio);
        }
    }
    if (ratios->len == 0)
        return a->trial->median_ns / b->trial->median_ns;
    return stats_plain_median((double *)ratios->data, ratios->len);
}

struct estimate ratio_of_medians(const struct record *a, const struct record *b,
                                 struct confidence confidence)
{
    int count;
    g_autofree struct round *rounds = shared_rounds(a, b, &count);
    g_autofree double *ratios = g_new(double, (size_t)count + 1);
    bool timed = true;
    for (int i = 0; i < count; i++) {
        ratios[i] = round_ratio(&rounds[i].a, &rounds[i].b);
        timed &= isfinite(rounds[i].a.trial->median_ns) && isfinite(rounds[i].b.trial->median_ns) &&
                 isfinite(ratios[i]) && ratios[i] > 0;
    }
    return stats_median(ratios, timed ? (size_t)count : 0, confidence);
}

struct estimate ratio_of_first_runs(const struct record *a, const struct record *b)
{
    int count;
    g_autofree struct round *rounds = shared_rounds(a, b, &count);
    g_autofree double *ratios = g_new(double, (size_t)count + 1);
    size_t known = 0;
    for (const struct round *each = rounds; each < rounds + count; each++) {
        ratios[known] = each->a.trial->metrics[METRIC_FIRST] / each->b.trial->metrics[METRIC_FIRST];
        if (!isnan(ratios[known]))
            known++;
    }
    return stats_median(ratios, known, USUAL_CONFIDENCE);
}

/* The time and the runs of two cases, summed over some rounds. */
struct totals {
    double time_a, runs_a, time_b, runs_b;
};

static struct totals totals_of(const struct round *rounds, int count)
{
    struct totals sum = {0};
    for (int i = 0; i < count; i++) {
        sum.time_a += rounds[i].a.trial->total_ns;
        sum.runs_a += rounds[i].a.trial->runs;
        sum.time_b += rounds[i].b.trial->total_ns;
        sum.runs_b += rounds[i].b.trial->runs;
    }
    return sum;
}

/* A mean is itself a ratio: total time over the number of runs. By the delta method, the error in
 * the logarithm of the result is a sum with one term for each round. The rounds are independent, so
 * the spread of those terms gives the standard error. */
struct estimate ratio_of_totals(const struct record *a, const struct record *b, double risk)
{
    int count;
    g_autofree struct round *rounds = shared_rounds(a, b ? b : a, &count);
    const struct totals sum = totals_of(rounds, count);
    if (!count || !isfinite(sum.time_a + sum.time_b))
        return NO_ESTIMATE;
    double squares = 0;
    for (int i = 0; i < count; i++) {
        const struct trial *x = rounds[i].a.trial, *y = rounds[i].b.trial;
        double term = x->total_ns / sum.time_a - x->runs / sum.runs_a;
        term -= b ? y->total_ns / sum.time_b - y->runs / sum.runs_b : 0;
        squares += term * term;
    }
    double value = sum.time_a / sum.runs_a / (b ? sum.time_b / sum.runs_b : 1);
    if (count < FEWEST_TRIALS)
        return (struct estimate){value, NAN, NAN};
    double factor = exp(stats_student_bound(risk, count - 1) * sqrt(squares * count / (count - 1)));
    return (struct estimate){value, value / factor, value * factor};
}

static int by_mean_time_of_b(const void *left, const void *right)
{
    const struct trial *x = ((const struct round *)left)->b.trial;
    const struct trial *y = ((const struct round *)right)->b.trial;
    double mean_x = x->total_ns / x->runs, mean_y = y->total_ns / y->runs;
    return (mean_x > mean_y) - (mean_x < mean_y);
}

double ratio_without_slowest_rounds(const struct record *a, const struct record *b, int left_out)
{
    int count;
    g_autofree struct round *rounds = shared_rounds(a, b, &count);
    qsort(rounds, (size_t)count, sizeof *rounds, by_mean_time_of_b);
    const struct totals sum = totals_of(rounds, count - left_out);
    return count > left_out ? sum.time_a / sum.runs_a / (sum.time_b / sum.runs_b) : NAN;
}
