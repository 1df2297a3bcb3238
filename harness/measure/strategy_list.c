#include "harness/measure/strategy_list.h"

#include <stdlib.h>
#include <string.h>

#include "harness/base/inspect.h"
#include "harness/base/program.h"
#include "strategies/registry.h"

static bool read_facts(const char *name, void *answer, char *why, size_t room)
{
    struct listed_strategy *listed = answer;
    struct strategy strategy;
    if (!strategy_load(&strategy, name, why, room))
        return false;
    *listed = (struct listed_strategy){.cut = strategy.cut, .flags = strategy.flags};
    snprintf(listed->name, sizeof listed->name, "%s", strategy_find(name) ? strategy.name : name);
    return true;
}

static int add(struct strategy_list *strategies, const char *name, bool named)
{
    if (strategies->count == MAX_LIST || strlen(name) >= MAX_NAME)
        return fail(EXIT_USAGE, "--strategy names too many strategies, or too long a path");
    struct listed_strategy *listed = &strategies->of[strategies->count++];
    char why[512];
    int status = 0;
    if (strchr(name, '/'))
        status = plugin_inspect(name, read_facts, listed, sizeof *listed);
    else if (!read_facts(name, listed, why, sizeof why))
        status = fail(EXIT_USAGE, "%s", why);
    listed->named = named;
    return status;
}

int strategy_list_put_baseline_first(struct strategy_list *strategies)
{
    int others = 0;
    for (int i = 0; i < strategies->count; i++)
        if (strcmp(strategies->of[i].name, BASELINE_STRATEGY) != 0)
            strategies->of[others++] = strategies->of[i];
    strategies->count = others;
    int status = add(strategies, BASELINE_STRATEGY, false);
    if (!status) {
        const struct listed_strategy baseline = strategies->of[others];
        memmove(strategies->of + 1, strategies->of, (size_t)others * sizeof baseline);
        strategies->of[0] = baseline;
    }
    return status;
}

int strategy_list_parse(struct strategy_list *strategies, const char *list)
{
    char *copy = must_format("%s", list), *rest = copy;
    int status = 0;
    for (strategies->count = 0; rest && !status;) {
        const char *name = strsep(&rest, ",");
        if (strcmp(name, "all") != 0) {
            status = add(strategies, name, true);
            continue;
        }
        for (const struct strategy_entry *const *each = strategy_registry; *each && !status; each++)
            if ((*each)->strategy.run)
                status = add(strategies, (*each)->strategy.name, false);
    }
    free(copy);
    return status;
}
