#include "harness/results/case.h"

#include <stdlib.h>
#include <string.h>

#include "harness/base/program.h"
#include "harness/workload.h"
#include "strategies/registry.h"

bool workload_has_name(const struct workload *workload, const char *name)
{
    return workload->name ? strcmp(workload->name, name) == 0 : strchr(name, '/') != NULL;
}

struct bench_case case_new(const struct workload *workload, const char *workload_name)
{
    struct bench_case asked = {.workload = workload};
    for (int i = 0; i < MOST_CASE_AXES; i++)
        asked.values[i] = UNSET;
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

/* -1 if the workload lacks the axis. */
static int place_of(const struct bench_case *asked, const struct axis *axis)
{
    for (int i = 0; case_axis(asked, i); i++)
        if (case_axis(asked, i) == axis)
            return i;
    return -1;
}

static int default_of(const struct bench_case *asked, const struct axis *axis)
{
    return axis->fallback_of ? axis->fallback_of(asked) : axis->fallback;
}

bool case_has(const struct bench_case *asked, const struct axis *axis)
{
    int place = place_of(asked, axis);
    return place >= 0 && asked->values[place] >= 0;
}

int case_get(const struct bench_case *asked, const struct axis *axis)
{
    return case_has(asked, axis) ? asked->values[place_of(asked, axis)] : default_of(asked, axis);
}

void case_set(struct bench_case *asked, const struct axis *axis, int value)
{
    int place = place_of(asked, axis);
    if (place >= 0)
        asked->values[place] = value;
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

bool case_is_baseline(const struct bench_case *asked)
{
    return strcmp(asked->strategy, BASELINE_STRATEGY) == 0;
}

/* For two cases of one workload. */
static int compare_axes(const struct bench_case *a, const struct bench_case *b, bool of_workers,
                        const struct axis *but)
{
    const struct axis *axis;
    for (int i = 0; (axis = case_axis(a, i)); i++)
        if (axis != but && axis->of_workers == of_workers && a->values[i] != b->values[i] &&
            case_get(a, axis) != case_get(b, axis))
            return case_get(a, axis) < case_get(b, axis) ? -1 : 1;
    return 0;
}

static int compare_work(const struct bench_case *a, const struct bench_case *b,
                        const struct axis *but)
{
    int order = strcmp(a->workload_name, b->workload_name);
    if (!order && a->workload != b->workload)
        order = (uintptr_t)a->workload < (uintptr_t)b->workload ? -1 : 1;
    order = order ? order : compare_axes(a, b, false, but);
    order = order ? order : strverscmp(a->params, b->params);
    return order ? order : strcmp(a->input, b->input);
}

bool case_same_work(const struct bench_case *a, const struct bench_case *b)
{
    return compare_work(a, b, NULL) == 0;
}

bool case_equal_but(const struct bench_case *a, const struct bench_case *b, const struct axis *but)
{
    return strcmp(a->strategy, b->strategy) == 0 && compare_work(a, b, but) == 0 &&
           compare_axes(a, b, true, but) == 0;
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

char *case_title(const struct bench_case *asked, const struct axis *but)
{
    char *title = text_extend(NULL, "", asked->workload_name);
    const struct axis *axis;
    for (int i = 0; (axis = case_axis(asked, i)); i++)
        if (axis != but && !axis->of_workers && case_has(asked, axis) &&
            (axis->always_in_title || !case_has_default(asked, axis)))
            title = text_extend(title, ", ", axis_phrase(axis, case_get(asked, axis)).text);
    if (*asked->params)
        title = text_extend(title, ", ", asked->params);
    return case_has_usual_input(asked) ? title : text_extend(title, ", ", asked->input);
}

char *case_label(const struct bench_case *asked, const struct axis *but)
{
    char *label = text_extend(NULL, "", asked->strategy);
    const struct axis *axis;
    for (int i = 0; (axis = case_axis(asked, i)); i++)
        if (axis != but && axis->of_workers && !case_has_default(asked, axis))
            label = text_extend(label, " ", axis_phrase(axis, case_get(asked, axis)).text);
    return label;
}

char *case_name(const struct bench_case *asked, int workers)
{
    char *name = text_extend(text_extend(NULL, "", asked->workload_name), "/", asked->strategy);
    struct bench_case had = *asked;
    case_set(&had, &threads_axis, workers);
    const struct axis *axis;
    for (int i = 0; (axis = case_axis(&had, i)); i++)
        if (case_has(&had, axis) && !(axis->after_release_1 && case_has_default(&had, axis)))
            name = text_extend(name, phrase("/%s:", axis->column).text,
                               axis_text(axis, case_get(&had, axis)).text);
    if (*asked->params)
        name = text_extend(name, "/params:", asked->params);
    return *asked->input ? text_extend(name, "/input:", asked->input) : name;
}
