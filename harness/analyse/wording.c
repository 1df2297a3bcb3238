#include "harness/analyse/wording.h"

#include <glib.h>
#include <string.h>

#include "strategies/registry.h"

const char *intern(char *text)
{
    g_autofree char *owned = text;
    return g_intern_string(owned);
}

bool makes_new_workers(const struct bench_case *asked)
{
    const struct strategy_entry *entry = strategy_find(asked->strategy);
    return entry && !(entry->groups & GROUP_POOLS) && !case_is_baseline(asked);
}

const char *strategy_in_words(const struct bench_case *asked, int workers)
{
    const struct strategy_entry *entry = strategy_find(asked->strategy);
    const char *label = intern(case_label(asked, NULL));
    if (!entry || strcmp(entry->key, label) == 0)
        return label;
    if (case_is_baseline(asked))
        return intern(text_format("sequential code (%s)", label));
    if (entry->strategy.cut != CUT_SHARED && workers > 1)
        return intern(text_format("%d new threads (%s)", workers, label));
    /* "Spinning pool" is a common noun and needs an article, while "OpenMP" is a name. */
    const char *article = strstr(entry->key, " pool") ? "a " : "";
    return intern(text_format("%s%s (%s)", article, entry->key, label));
}

/* Returns the value, rounded to the digits that its interval supports. */
static double supported_digits(struct estimate estimate)
{
    if (!(estimate.value > 0) || isinf(estimate.value))
        return estimate.value;
    double first_digit = pow(10, floor(log10(estimate.value)));
    double rounded = round(estimate.value / first_digit) * first_digit;
    if (estimate.high - estimate.low > first_digit && estimate.low <= rounded &&
        rounded <= estimate.high)
        return rounded;
    return round(10 * estimate.value / first_digit) * first_digit / 10;
}

struct estimate no_interval(double value)
{
    return (struct estimate){value, NAN, NAN};
}

struct estimate one_digit(double value)
{
    return (struct estimate){value, 0, INFINITY};
}

struct phrase rounded_number(struct estimate number)
{
    double value = supported_digits(number);
    return value < 1000 ? phrase("%g", value) : count_phrase(value);
}

struct phrase rounded_duration(struct estimate ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double value = supported_digits(ns);
    int unit = 0;
    for (; unit < 3 && value >= 1000; unit++)
        value /= 1000;
    return phrase("%g %s", value, units[unit]);
}

struct phrase rounded_count(struct estimate count, const char *noun)
{
    count.value = ceil(count.value); /* The tables also round a count up. */
    double whole = round(supported_digits(count));
    return phrase("%s %s%s", count_phrase(whole).text, noun, plural(whole));
}

struct estimate estimate_ratio(struct estimate above, struct estimate below)
{
    return (struct estimate){above.value / below.value, above.low / below.high,
                             above.high / below.low};
}

struct phrase slowdown_phrase(struct estimate ratio)
{
    bool slower = ratio.value > 1;
    const char *direction = slower ? "slower" : "faster";
    struct estimate factor = slower ? ratio : estimate_ratio((struct estimate){1, 1, 1}, ratio);
    if (factor.low <= 1 || factor.value < 1.01)
        return phrase("neither clearly slower nor faster");
    /* Rounding a small factor could make it 1, so it is given as a percentage. */
    if (factor.value < 1.5) {
        const struct estimate percent = {100 * (factor.value - 1), 100 * (factor.low - 1),
                                         100 * (factor.high - 1)};
        return phrase("%s%% %s", rounded_number(percent).text, direction);
    }
    return phrase("%s times %s", rounded_number(factor).text, direction);
}
