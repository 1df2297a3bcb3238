#include "harness/results/ratio.h"

#include <glib.h>
#include <stdlib.h>

/* A cursor walks through the trials of a record. `samples` points to those of the current trial. */
struct cursor {
    const struct trial *trial, *end;
    const struct sample *samples;
};

static struct cursor cursor_on(const struct record *record)
{
    return (struct cursor){record->trials, record->trials + record->trial_count, record->samples};
}

static void next_trial(struct cursor *cursor)
{
    cursor->samples += cursor->trial++->runs;
}

/* Moves both cursors on until they are at the same round. Returns false if no such round is
 * left. */
static bool find_shared_round(struct cursor *a, struct cursor *b)
{
    while (a->trial != a->end && b->trial != b->end && a->trial->round != b->trial->round)
        next_trial(a->trial->round < b->trial->round ? a : b);
    return a->trial != a->end && b->trial != b->end;
}

enum { MOST_TIMES_PER_TURN = 16 };

/* The times of one turn. A long turn is represented by evenly spaced quantiles, which limits the
 * number of pairs. */
struct turn {
    int count;
    double times[MOST_TIMES_PER_TURN];
};

/* Reads the turn that starts at sample `*at` of the current trial, and moves `*at` past it. */
static struct turn read_turn(const struct cursor *cursor, int *at, double *scratch)
{
    int count = 0;
    for (int number = cursor->samples[*at].turn;
         *at < cursor->trial->runs && cursor->samples[*at].turn == number; ++*at)
        scratch[count++] = sample_time(&cursor->samples[*at]);
    stats_sort(scratch, (size_t)count);
    struct turn turn = {.count = count < MOST_TIMES_PER_TURN ? count : MOST_TIMES_PER_TURN};
    for (int i = 0; i < turn.count; i++)
        turn.times[i] = scratch[(2 * i + 1) * (int64_t)count / (2 * turn.count)];
    return turn;
}

/* Returns the ratio for one round. Dividing each run by each run of the other case, as Hodges and
 * Lehmann do, is more precise than dividing two medians, and is just as robust against outliers. If
 * the trials share no turn, the ratio of their medians is used. */
static double round_ratio(const struct cursor *a, const struct cursor *b)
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
    stats_sort((double *)ratios->data, ratios->len);
    return stats_quantile((double *)ratios->data, ratios->len, 0.5);
}

struct estimate ratio_of_medians(const struct record *a, const struct record *b,
                                 struct confidence confidence)
{
    g_autofree double *ratios = g_new(double, (size_t)a->trial_count + 1);
    size_t count = 0;
    bool timed = true;
    for (struct cursor x = cursor_on(a), y = cursor_on(b); find_shared_round(&x, &y);
         next_trial(&x), next_trial(&y)) {
        double ratio = ratios[count++] = round_ratio(&x, &y);
        timed &= isfinite(x.trial->median_ns) && isfinite(y.trial->median_ns) && isfinite(ratio) &&
                 ratio > 0;
    }
    return stats_median(ratios, timed ? count : 0, confidence);
}

/* A mean is itself a ratio: total time over the number of runs. By the delta method, the error in
 * the logarithm of the result is a sum with one term for each round. The rounds are independent, so
 * the spread of those terms gives the standard error. */
struct estimate ratio_of_totals(const struct record *a, const struct record *b, double risk)
{
    double time[2] = {0}, runs[2] = {0}, squares = 0;
    int rounds = 0;
    for (struct cursor x = cursor_on(a), y = cursor_on(b ? b : a); find_shared_round(&x, &y);
         next_trial(&x), next_trial(&y)) {
        time[0] += x.trial->total_ns;
        time[1] += y.trial->total_ns;
        runs[0] += x.trial->runs;
        runs[1] += y.trial->runs;
        rounds++;
    }
    if (!rounds || !isfinite(time[0] + time[1]))
        return NO_ESTIMATE;
    for (struct cursor x = cursor_on(a), y = cursor_on(b ? b : a); find_shared_round(&x, &y);
         next_trial(&x), next_trial(&y)) {
        double term = x.trial->total_ns / time[0] - x.trial->runs / runs[0];
        term -= b ? y.trial->total_ns / time[1] - y.trial->runs / runs[1] : 0;
        squares += term * term;
    }
    double value = time[0] / runs[0] / (b ? time[1] / runs[1] : 1);
    if (rounds < FEWEST_TRIALS)
        return (struct estimate){value, NAN, NAN};
    double factor =
        exp(stats_student_bound(risk, rounds - 1) * sqrt(squares * rounds / (rounds - 1)));
    return (struct estimate){value, value / factor, value * factor};
}

/* The trials of two cases in one round. */
struct round_pair {
    const struct trial *a, *b;
};

static int by_mean_time_of_b(const void *left, const void *right)
{
    const struct trial *x = ((const struct round_pair *)left)->b;
    const struct trial *y = ((const struct round_pair *)right)->b;
    double mean_x = x->total_ns / x->runs, mean_y = y->total_ns / y->runs;
    return (mean_x > mean_y) - (mean_x < mean_y);
}

double ratio_without_slowest_rounds(const struct record *a, const struct record *b, int left_out)
{
    g_autofree struct round_pair *rounds = g_new(struct round_pair, (size_t)a->trial_count + 1);
    int count = 0;
    for (struct cursor x = cursor_on(a), y = cursor_on(b); find_shared_round(&x, &y);
         next_trial(&x), next_trial(&y))
        rounds[count++] = (struct round_pair){x.trial, y.trial};
    qsort(rounds, (size_t)count, sizeof *rounds, by_mean_time_of_b);
    double time_a = 0, time_b = 0, runs_a = 0, runs_b = 0;
    for (int i = 0; i < count - left_out; i++) {
        time_a += rounds[i].a->total_ns;
        time_b += rounds[i].b->total_ns;
        runs_a += rounds[i].a->runs;
        runs_b += rounds[i].b->runs;
    }
    return count > left_out ? time_a / runs_a / (time_b / runs_b) : NAN;
}
