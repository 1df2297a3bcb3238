#include "harness/results/case.h"

#include <string.h>

#include "harness/workload.h"
#include "strategies/registry.h"

/* A case has this in place of a value on each axis that its workload lacks. */
enum { LACKED = NOT_APPLICABLE - 1 };

bool workload_has_name(const struct workload *workload, const char *name)
{
    return workload->is_user_loop ? strchr(name, '/') != NULL : strcmp(workload->name, name) == 0;
}

bool workload_is_listed(const struct workload *workload, const char *list)
{
    g_auto(GStrv) names = g_strsplit(list, ",", 0);
    for (char **name = names; *name; name++)
        if (workload_has_name(workload, *name))
            return true;
    return false;
}

struct bench_case case_new(const struct workload *workload, const char *workload_name)
{
    struct bench_case asked = {.workload = workload};
    for (int id = 0; id < MOST_AXES; id++)
        asked.values[id] = LACKED;
    for (int i = 0; case_axis(&asked, i); i++)
        asked.values[case_axis(&asked, i)->id] = UNSET;
    snprintf(asked.workload_name, sizeof asked.workload_name, "%s", workload_name);
    return asked;
}

const struct axis *case_axis(const struct bench_case *asked, int index)
{
    int own = 0;
    while (asked->workload->axes[own])
        own++;
    return index < own ? asked->workload->axes[index] : common_axes[index - own];
}

static int default_of(const struct bench_case *asked, const struct axis *axis)
{
    return axis->fallback_of ? axis->fallback_of(asked) : axis->fallback;
}

bool case_has(const struct bench_case *asked, const struct axis *axis)
{
    return axis && asked->values[axis->id] >= 0;
}

int case_get(const struct bench_case *asked, const struct axis *axis)
{
    return case_has(asked, axis) ? asked->values[axis->id] : default_of(asked, axis);
}

void case_set(struct bench_case *asked, const struct axis *axis, int value)
{
    if (axis && asked->values[axis->id] != LACKED)
        asked->values[axis->id] = value;
}

bool case_has_default(const struct bench_case *asked, const struct axis *axis)
{
    return case_get(asked, axis) == default_of(asked, axis);
}

bool case_has_usual_input(const struct bench_case *asked)
{
    const char *usual = asked->workload->usual_input;
    return !*asked->input || (usual && strcmp(asked->input, usual) == 0);
}

struct trial_case case_for_trial(const struct bench_case *asked)
{
    struct trial_case seen = {.runner = asked->workload->runner,
                              .needs = asked->workload->needs(asked)};
    const struct axis *axis;
    for (int i = 0; (axis = case_axis(asked, i)); i++)
        if (asked->values[axis->id] != NOT_APPLICABLE)
            seen.values[axis->id] = case_get(asked, axis);
    const char *name = asked->workload_name;
    g_strlcpy(seen.workload_name,
              asked->workload->file_to_load ? asked->workload->file_to_load(name) : name,
              sizeof seen.workload_name);
    memcpy(seen.strategy, asked->strategy, sizeof seen.strategy);
    memcpy(seen.params, asked->params, sizeof seen.params);
    return seen;
}

bool case_is_baseline(const struct bench_case *asked)
{
    return strcmp(asked->strategy, BASELINE_STRATEGY) == 0;
}

/* Compares two cases of one workload, either on the axes that describe the workers or on all the
 * others. */
static int compare_axes(const struct bench_case *a, const struct bench_case *b, bool of_workers,
                        const struct axis *ignored)
{
    const struct axis *axis;
    for (int i = 0; (axis = case_axis(a, i)); i++)
        if (axis != ignored && axis->of_workers == of_workers &&
            case_get(a, axis) != case_get(b, axis))
            return case_get(a, axis) < case_get(b, axis) ? -1 : 1;
    return 0;
}

static int compare_work(const struct bench_case *a, const struct bench_case *b,
                        const struct axis *ignored)
{
    int order = strcmp(a->workload_name, b->workload_name);
    if (!order && a->workload != b->workload)
        order = (uintptr_t)a->workload < (uintptr_t)b->workload ? -1 : 1;
    order = order ? order : compare_axes(a, b, false, ignored);
    order = order ? order : strverscmp(a->params, b->params);
    return order ? order : strcmp(a->input, b->input);
}

bool case_same_work(const struct bench_case *a, const struct bench_case *b)
{
    return compare_work(a, b, NULL) == 0;
}

bool case_equal_but(const struct bench_case *a, const struct bench_case *b,
                    const struct axis *ignored)
{
    return strcmp(a->strategy, b->strategy) == 0 && compare_work(a, b, ignored) == 0 &&
           compare_axes(a, b, true, ignored) == 0;
}

bool case_equal(const struct bench_case *a, const struct bench_case *b)
{
    return case_equal_but(a, b, NULL);
}

int case_order(const struct bench_case *a, const struct bench_case *b)
{
    int order = compare_work(a, b, NULL);
    order = order ? order : strategy_rank(a->strategy) - strategy_rank(b->strategy);
    order = order ? order : strcmp(a->strategy, b->strategy);
    return order ? order : compare_axes(a, b, true, NULL);
}

char *case_title(const struct bench_case *asked, const struct axis *ignored)
{
    char *title = text_format("%s", asked->workload_name);
    const struct axis *axis;
    for (int i = 0; (axis = case_axis(asked, i)); i++)
        if (axis != ignored && axis != asked->workload->untitled && !axis->of_workers &&
            case_has(asked, axis) && (axis->always_in_title || !case_has_default(asked, axis)))
            text_add(&title, ", %s", axis_phrase(axis, case_get(asked, axis)).text);
    if (*asked->params)
        text_add(&title, ", %s", asked->params);
    if (!case_has_usual_input(asked))
        text_add(&title, ", %s", asked->input);
    return title;
}

char *case_label(const struct bench_case *asked, const struct axis *ignored)
{
    char *label = text_format("%s", asked->strategy);
    const struct axis *axis;
    for (int i = 0; (axis = case_axis(asked, i)); i++)
        if (axis != ignored && axis->of_workers && !case_has_default(asked, axis))
            text_add(&label, " %s", axis_phrase(axis, case_get(asked, axis)).text);
    return label;
}

char *case_name(const struct bench_case *asked, int workers)
{
    char *name = text_format("%s/%s", asked->workload_name, asked->strategy);
    struct bench_case actual = *asked;
    case_set(&actual, &threads_axis, workers);
    const struct axis *axis;
    for (int i = 0; (axis = case_axis(&actual, i)); i++)
        if (case_has(&actual, axis) &&
            !(axis->omit_default_from_name && case_has_default(&actual, axis)))
            text_add(&name, "/%s:%s", axis->column, axis_text(axis, case_get(&actual, axis)).text);
    if (*asked->params)
        text_add(&name, "/params:%s", asked->params);
    if (*asked->input)
        text_add(&name, "/input:%s", asked->input);
    return name;
}
