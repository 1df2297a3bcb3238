#include "harness/experiment/strategy_list.h"

#include <string.h>

#include "strategies/registry.h"
#include "support/inspect.h"
#include "support/program.h"

static void describe(struct listed_strategy *listed, const struct strategy *strategy)
{
    listed->cut = strategy->cut;
    listed->flags = strategy->flags;
    listed->divides_loops = strategy->run_loop;
}

/* Runs in a child process, and describes the plug-in that a struct listed_strategy names. */
static int read_plugin(void *listed)
{
    struct strategy strategy;
    char why[2 * MAX_NAME];
    if (!strategy_load(&strategy, ((struct listed_strategy *)listed)->name, why, sizeof why))
        return fail(EXIT_USAGE, "%s", why);
    describe(listed, &strategy);
    return 0;
}

static int add(struct strategy_list *strategies, const char *name, bool named)
{
    const struct strategy_entry *entry = strategy_find(name);
    if (strategies->baseline_first && strategies->count > 0 && entry == &seq_entry)
        return 0;
    if (strategies->count == MAX_LIST || strlen(name) >= MAX_NAME)
        return fail(EXIT_USAGE, "--strategy names too many strategies, or too long a path");
    struct listed_strategy *listed = &strategies->of[strategies->count++];
    *listed = (struct listed_strategy){.named = named};
    g_strlcpy(listed->name, entry ? entry->strategy.name : name, sizeof listed->name);
    if (strategies->only_names && (entry || strchr(name, '/')))
        return 0;
    if (strchr(name, '/'))
        return plugin_inspect((struct inspection){.function = read_plugin,
                                                  .data = listed,
                                                  .size = sizeof *listed,
                                                  .action = "loading",
                                                  .subject = name,
                                                  .timeout = LOAD_TIMEOUT_S});
    char why[512];
    if (!strategy_require(name, why, sizeof why) || !entry)
        return fail(EXIT_USAGE, "%s%s", why, entry ? "" : "; or a group: all, course, pools");
    describe(listed, &entry->strategy);
    listed->divides_loops |= entry->module != NULL; /* Every module has the hook. */
    return 0;
}

bool strategy_list_has(const struct strategy_list *strategies, const char *name)
{
    for (int i = 0; i < strategies->count; i++)
        if (strcmp(strategies->of[i].name, name) == 0)
            return true;
    return false;
}

int strategy_list_parse(struct strategy_list *strategies, const char *list)
{
    g_auto(GStrv) names = g_strsplit(list, ",", 0);
    strategies->count = 0;
    int status = strategies->baseline_first ? add(strategies, BASELINE_STRATEGY, false) : 0;
    for (int i = 0; names[i] && !status; i++) {
        const char *name = names[i];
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
    return status;
}
