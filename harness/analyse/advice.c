#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "harness/analyse/breakeven.h"
#include "harness/base/program.h"

enum { REGIONS = 27, TEXT_WIDTH = 98 };

struct adviser {
    FILE *out;
    enum table_style style;
    int said;
};

static void put_wrapped(FILE *out, const char *text)
{
    for (int column = fprintf(out, "  -"); *text; text += strspn(text, " ")) {
        int length = (int)strcspn(text, " ");
        if (column + 1 + length > TEXT_WIDTH)
            column = fprintf(out, "\n   ") - 1;
        column += fprintf(out, " %.*s", length, text);
        text += length;
    }
}

__attribute__((format(printf, 2, 3))) static void say(struct adviser *adviser, const char *format,
                                                      ...)
{
    char text[4 * MAX_STRATEGY_NAME];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (adviser->style == TABLE_TEXT) {
        put_wrapped(adviser->out, text);
    } else {
        fputs(adviser->style == TABLE_HTML ? "<li>" : "- ", adviser->out);
        put_styled(adviser->out, text, adviser->style);
    }
    putc('\n', adviser->out);
    adviser->said++;
}

static double hot_cost(const struct breakeven *breakeven)
{
    return breakeven->hot.value;
}

static double negated_cost(const struct breakeven *breakeven)
{
    return -breakeven->hot.value;
}

/* Advice rests only on a clear win. */
static double if_clear(struct estimate at)
{
    return isfinite(at.high) ? at.value : NAN;
}

static double paying_batch(const struct breakeven *breakeven)
{
    return if_clear(breakeven->thresholds[CROSSING_BATCH].at);
}

static double paying_grain(const struct breakeven *breakeven)
{
    return if_clear(breakeven->thresholds[CROSSING_GRAIN].at);
}

/* Of all but seq, the one with the least finite figure; NULL if none has one. */
static const struct breakeven *least(const struct breakevens *breakevens,
                                     double (*figure)(const struct breakeven *))
{
    const struct breakeven *best = NULL;
    for (const struct breakeven *each = breakevens->of; each < breakevens->of + breakevens->count;
         each++)
        if (strcmp(each->strategy, "seq") != 0 && isfinite(figure(each)) &&
            (!best || figure(each) < figure(best)))
            best = each;
    return best;
}

/* What seq takes for one grid, or NAN. */
static double baseline_cost(const struct breakevens *breakevens)
{
    for (const struct breakeven *each = breakevens->of; each < breakevens->of + breakevens->count;
         each++)
        if (strcmp(each->strategy, "seq") == 0)
            return each->hot.value;
    return NAN;
}

/* All the work of the run from which a strategy pays: the check itself, and its grain. */
static struct phrase paying_work(const struct breakevens *breakevens,
                                 const struct breakeven *breakeven)
{
    return duration_phrase(fmax(baseline_cost(breakevens), 0) + REGIONS * paying_grain(breakeven));
}

static void advise_on_cost(struct adviser *adviser, const struct breakevens *breakevens)
{
    const struct breakeven *cheapest = least(breakevens, hot_cost),
                           *dearest = least(breakevens, negated_cost);
    if (!cheapest || !dearest)
        return;
    if (isfinite(baseline_cost(breakevens)))
        say(adviser, "One grid takes seq %s. The cheapest other way, %s, takes %s.",
            duration_phrase(baseline_cost(breakevens)).text, cheapest->name,
            duration_phrase(cheapest->hot.value).text);
    if (cheapest->cold.value > 2 * cheapest->hot.value)
        say(adviser,
            "That is while it is kept busy. After %s idle a run of %s takes %s, so work that comes "
            "in bursts must be larger to pay.",
            duration_phrase(cheapest->gap_us * 1e3).text, cheapest->name,
            duration_phrase(cheapest->cold.value).text);
    if (dearest != cheapest && isfinite(paying_grain(dearest)))
        say(adviser, "The dearest is %s, at %s a run. It pays from about %s of work a run.",
            dearest->name, duration_phrase(dearest->hot.value).text,
            paying_work(breakevens, dearest).text);
    else if (dearest != cheapest)
        say(adviser, "The dearest is %s, at %s a run.", dearest->name,
            duration_phrase(dearest->hot.value).text);
}

void advice_print(FILE *out, const struct breakevens *breakevens, enum table_style style)
{
    struct adviser adviser = {out, style, 0};
    fputs(style == TABLE_HTML ? "<ul>\n" : "", out);
    advise_on_cost(&adviser, breakevens);
    const struct breakeven *by_grain = least(breakevens, paying_grain);
    const struct breakeven *by_batch = least(breakevens, paying_batch);
    if (by_grain)
        say(&adviser,
            "Below about %s of work a run, stay with seq. From there, %s is the first to pay.",
            paying_work(breakevens, by_grain).text, by_grain->name);
    if (by_batch)
        say(&adviser, "To check many grids, give %s at least %s at a time.", by_batch->name,
            grids_phrase(paying_batch(by_batch)).text);
    if (!by_grain && !by_batch && adviser.said)
        say(&adviser, "Nothing clearly beat seq in the range tried, so stay with it.");
    if (breakevens->cpus == 1)
        say(&adviser,
            "With one CPU, threads can only take turns: more CPUs are needed for any to pay.");
    if (!adviser.said)
        say(&adviser, "These results hold too little for advice. Run `bench breakeven`.");
    fputs(style == TABLE_HTML ? "</ul>\n" : "", out);
}
