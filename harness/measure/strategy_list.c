#include "harness/measure/strategy_list.h"

#include <stdlib.h>
#include <string.h>

#include "harness/base/child.h"
#include "harness/base/program.h"
#include "strategies/registry.h"

enum { LOAD_PATIENCE_SECONDS = 10 };

struct inspection {
    struct contender contender;
    bool loaded;
    char why[1536];
};

static int inspect(void *argument)
{
    struct inspection *inspection = argument;
    struct contender *contender = &inspection->contender;
    const struct strategy *strategy =
        strategy_load(contender->name, inspection->why, sizeof inspection->why);
    if (!strategy)
        return 0;
    if (strategy_find(contender->name))
        snprintf(contender->name, sizeof contender->name, "%s", strategy->name);
    contender->cut = strategy->cut;
    contender->flags = strategy->flags;
    inspection->loaded = true;
    return 0;
}

static int add(struct lineup *lineup, const char *name)
{
    size_t length = strlen(name);
    if (lineup->count == MAX_LIST || length >= MAX_STRATEGY_NAME)
        return fail(EXIT_USAGE, "--strategy names too many strategies, or too long a path");
    struct inspection *inspection = shared_alloc(sizeof *inspection);
    memcpy(inspection->contender.name, name, length + 1);
    struct child_result result = {CHILD_EXITED};
    if (strchr(name, '/'))
        result = child_run(&(struct child){inspect, inspection, .patience = LOAD_PATIENCE_SECONDS});
    else
        inspect(inspection);

    int status = 0;
    if (inspection->loaded)
        lineup->contenders[lineup->count++] = inspection->contender;
    else if (*inspection->why)
        status = fail(EXIT_USAGE, "%s", inspection->why);
    else
        status = fail(EXIT_UNFINISHED, "loading %s %s", name, result.what.text);
    shared_free(inspection, sizeof *inspection);
    return status;
}

int lineup_parse(struct lineup *lineup, const char *list)
{
    char *copy = must_format("%s", list), *rest = copy;
    int status = 0;
    for (lineup->count = 0; rest && !status;) {
        const char *name = strsep(&rest, ",");
        if (strcmp(name, "all") != 0) {
            status = add(lineup, name);
            continue;
        }
        for (const struct strategy *const *each = strategy_registry; *each && !status; each++)
            if ((*each)->run)
                status = add(lineup, (*each)->name);
    }
    free(copy);
    return status;
}
