#include "harness/measure/strategy_list.h"

#include <stdlib.h>
#include <string.h>

#include "harness/base/child.h"
#include "harness/base/program.h"
#include "strategies/registry.h"

enum { LOAD_PATIENCE_SECONDS = 10 };

struct inspection {
    struct listed_strategy listed;
    bool loaded;
    char why[1536];
};

static int inspect(void *argument)
{
    struct inspection *inspection = argument;
    struct listed_strategy *listed = &inspection->listed;
    struct strategy strategy;
    if (!strategy_load(&strategy, listed->name, inspection->why, sizeof inspection->why))
        return 0;
    if (strategy_find(listed->name))
        snprintf(listed->name, sizeof listed->name, "%s", strategy.name);
    listed->cut = strategy.cut;
    listed->flags = strategy.flags;
    inspection->loaded = true;
    return 0;
}

static int add(struct strategy_list *strategies, const char *name)
{
    size_t length = strlen(name);
    if (strategies->count == MAX_LIST || length >= MAX_STRATEGY_NAME)
        return fail(EXIT_USAGE, "--strategy names too many strategies, or too long a path");
    struct inspection *inspection = shared_alloc(sizeof *inspection);
    memcpy(inspection->listed.name, name, length + 1);
    struct child_result result = {CHILD_EXITED};
    if (strchr(name, '/'))
        result = child_run(&(struct child){inspect, inspection, .patience = LOAD_PATIENCE_SECONDS});
    else
        inspect(inspection);

    int status = 0;
    if (inspection->loaded)
        strategies->of[strategies->count++] = inspection->listed;
    else if (*inspection->why)
        status = fail(EXIT_USAGE, "%s", inspection->why);
    else
        status = fail(EXIT_UNFINISHED, "loading %s %s", name, result.what.text);
    shared_free(inspection, sizeof *inspection);
    return status;
}

int strategy_list_parse(struct strategy_list *strategies, const char *list)
{
    char *copy = must_format("%s", list), *rest = copy;
    int status = 0;
    for (strategies->count = 0; rest && !status;) {
        const char *name = strsep(&rest, ",");
        if (strcmp(name, "all") != 0) {
            status = add(strategies, name);
            continue;
        }
        for (const struct strategy_entry *const *each = strategy_registry; *each && !status; each++)
            if ((*each)->strategy.run)
                status = add(strategies, (*each)->strategy.name);
    }
    free(copy);
    return status;
}
