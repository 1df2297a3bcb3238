#include "harness/results/ratio.h"

#include <stdlib.h>

#include "harness/base/program.h"

/* Walks through the trials of a record, with their samples. */
struct cursor {
    const struct trial *trial, *end;
    const struct sample *samples;
};

static struct cursor cursor_on(const struct record *record)
{
    return (struct cursor){record->trials, record->trials + record->trial_count, record->samples};
}

static void step(struct cursor *cursor)
{
    cursor->samples += cursor->trial++->runs;
}

/* Moves both to the next round that they share. False if there is none. */
static bool meet(struct cursor *a, struct cursor *b)
{
    while (a->trial != a->end && b->trial != b->end && a->trial->round != b->trial->round)
        step(a->trial->round < b->trial->round ? a : b);
    return a->trial != a->end && b->trial != b->end;
}

enum { MOST_OF_A_TURN = 16 };

/* The times of one turn; or of a long turn, evenly spaced quantiles of them. */
struct turn {
    int count;
    double times[MOST_OF_A_TURN];
};

/* Takes the samples from `at` that belong to its turn, and moves `at` past them. */
static struct turn read_turn(const struct cursor *cursor, int *at, double *room)
{
    int count = 0;
    for (int number = cursor->samples[*at].turn;
         *at < cursor->trial->runs && cursor->samples[*at].turn == number; ++*at)
        room[count++] = sample_time(&cursor->samples[*at]);
    stats_sort(room, (size_t)count);
    struct turn turn = {.count = count < MOST_OF_A_TURN ? count : MOST_OF_A_TURN};
    for (int i = 0; i < turn.count; i++)
        turn.times[i] = room[(2 * i + 1) * (int64_t)count / (2 * turn.count)];
    return turn;
}

/* Setting each run against each of the other side, as Hodges and Lehmann do, wastes less than the
 * ratio of two medians would, and is as little moved by outliers. */
static double round_ratio(const struct cursor *a, const struct cursor *b)
{
    int most = a->trial->runs > b->trial->runs ? a->trial->runs : b->trial->runs;
    double *room = must_alloc((size_t)most, sizeof *room), *ratios = NULL;
    size_t count = 0;
    for (int i = 0, j = 0; i < a->trial->runs && j < b->trial->runs;) {
        int ahead = a->samples[i].turn - b->samples[j].turn;
        struct turn above = ahead <= 0 ? read_turn(a, &i, room) : (struct turn){0};
        struct turn below = ahead >= 0 ? read_turn(b, &j, room) : (struct turn){0};
        for (int pair = 0; pair < above.count * below.count; pair++) {
            double ratio = above.times[pair / below.count] / below.times[pair % below.count];
            ratios = must_grow(ratios, count, sizeof *ratios);
            ratios[count++] = isnan(ratio) ? 1 : ratio; /* two time-outs */
        }
    }
    double ratio = a->trial->median_ns / b->trial->median_ns;
    if (count) {
        stats_sort(ratios, count);
        ratio = stats_quantile(ratios, count, 0.5);
    }
    free(room);
    free(ratios);
    return ratio;
}

struct estimate ratio_of_medians(const struct record *a, const struct record *b,
                                 struct confidence confidence)
{
    double *ratios = must_alloc((size_t)a->trial_count, sizeof *ratios);
    size_t count = 0;
    bool timed = true;
    for (struct cursor x = cursor_on(a), y = cursor_on(b); meet(&x, &y); step(&x), step(&y)) {
        double ratio = ratios[count++] = round_ratio(&x, &y);
        timed &= isfinite(x.trial->median_ns) && isfinite(y.trial->median_ns) && isfinite(ratio) &&
                 ratio > 0;
    }
    struct estimate ratio = stats_median(ratios, timed ? count : 0, confidence);
    free(ratios);
    return ratio;
}

/* A mean is itself a ratio, of total time to runs. So the error of the result, in logarithms, is a
 * sum of one term for each round (the delta method), and the rounds are independent. */
struct estimate ratio_of_totals(const struct record *a, const struct record *b, double risk)
{
    double time[2] = {0}, runs[2] = {0}, squares = 0;
    int rounds = 0;
    for (struct cursor x = cursor_on(a), y = cursor_on(b ? b : a); meet(&x, &y);
         step(&x), step(&y)) {
        time[0] += x.trial->total_ns;
        time[1] += y.trial->total_ns;
        runs[0] += x.trial->runs;
        runs[1] += y.trial->runs;
        rounds++;
    }
    if (!rounds || !isfinite(time[0] + time[1]))
        return NO_ESTIMATE;
    for (struct cursor x = cursor_on(a), y = cursor_on(b ? b : a); meet(&x, &y);
         step(&x), step(&y)) {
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
