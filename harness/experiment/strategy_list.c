#include "harness/experiment/strategy_list.h"

#include <stdlib.h>
#include <string.h>

#include "strategies/registry.h"
#include "support/inspect.h"
#include "support/program.h"

static void describe(struct listed_strategy *listed, const struct strategy *strategy,
                     const char *name)
{
    *listed = (struct listed_strategy){
        .cut = strategy->cut, .flags = strategy->flags, .divides_loops = strategy->run_loop};
    snprintf(listed->name, sizeof listed->name, "%s", name);
}

static bool read_plugin(const char *path, void *answer, char *why, size_t room)
{
    struct strategy strategy;
    if (!strategy_load(&strategy, path, why, room))
        return false;
    describe(answer, &strategy, path);
    return true;
}

static int add(struct strategy_list *strategies, const char *name, bool named)
{
    if (strategies->count == MAX_LIST || strlen(name) >= MAX_NAME)
        return fail(EXIT_USAGE, "--strategy names too many strategies, or too long a path");
    struct listed_strategy *listed = &strategies->of[strategies->count++];
    const struct strategy_entry *entry;
    char why[512];
    int status = 0;
    if (strategies->only_names && (strchr(name, '/') || strategy_find(name)))
        describe(listed, &(struct strategy){0},
                 strategy_find(name) ? strategy_find(name)->strategy.name : name);
    else if (strchr(name, '/'))
        status = plugin_inspect(name, read_plugin, listed, sizeof *listed);
    else if ((entry = strategy_require(name, why, sizeof why))) {
        describe(listed, &entry->strategy, entry->strategy.name);
        listed->divides_loops |= entry->module.start != NULL; /* Every module has the hook. */
    } else
        status = fail(EXIT_USAGE, "%s%s", why,
                      strategy_find(name) ? "" : "; or a group: all, course, pools");
    listed->named = named;
    return status;
}

bool strategy_list_has(const struct strategy_list *strategies, const char *name)
{
    for (int i = 0; i < strategies->count; i++)
        if (strcmp(strategies->of[i].name, name) == 0)
            return true;
    return false;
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
        int group = find_name(strategy_group_names, name);
        if (group < 0 && strcmp(name, "all") != 0) {
            status = add(strategies, name, true);
            continue;
        }
        for (const struct strategy_entry *const *each = strategy_registry; *each && !status;
             each++) {
            const char *member = (*each)->strategy.name;
            bool belongs = group < 0 || ((*each)->groups & 1U << group &&
                                         !strategy_list_has(strategies, member));
            if (belongs && (strategy_is_built(*each) || strategies->only_names))
                status = add(strategies, member, false);
        }
    }
    free(copy);
    return status;
}
