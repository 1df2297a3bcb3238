#include "workloads/loop/plugin.h"

#include <dlfcn.h>
#include <string.h>

#include "harness/base/inspect.h"
#include "harness/base/program.h"
#include "workloads/axes.h"

#define END_OF(field) (offsetof(struct bench_loop, field) + sizeof((struct bench_loop *)0)->field)

/* How many bytes of a struct bench_loop each version of the contract has. */
static const size_t size_in_version[] = {[1] = END_OF(close)};

_Static_assert(sizeof size_in_version / sizeof *size_in_version == BENCH_LOOP_VERSION + 1,
               "each version of the contract needs its size");

static struct phrase flaw_of_params(const struct bench_loop_param *params)
{
    for (int i = 0; params && params[i].name; i++) {
        const char *name = params[i].name;
        if (i == MOST_PARAMS)
            return phrase("has more than %d params, or no null name after the last", MOST_PARAMS);
        if (!*name || strlen(name) > LONGEST_PARAM_NAME || strpbrk(name, "=,;"))
            return phrase("has the param '%.40s'; a name takes 1 to %d characters, none of = , ;",
                          name, LONGEST_PARAM_NAME);
        for (int earlier = 0; earlier < i; earlier++)
            if (strcmp(params[earlier].name, name) == 0)
                return phrase("has the param '%s' twice", name);
    }
    return (struct phrase){""};
}

/* "" for a loop that can be run. */
static struct phrase flaw_of(const struct bench_loop *loop)
{
    const char *lacking = !loop->open     ? "open"
                          : !loop->run    ? "run"
                          : !loop->verify ? "verify"
                                          : NULL;
    if (lacking)
        return phrase("lacks the hook `%s`", lacking);
    if (loop->items > (size_t)items_axis.most)
        return phrase("asks for more than %d items", items_axis.most);
    return flaw_of_params(loop->params);
}

bool loop_load(struct bench_loop *loop, const char *path, char *why, size_t room)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const struct bench_loop *declared = library ? dlsym(library, "sudoku_bench_loop") : NULL;
    if (!library) {
        snprintf(why, room, "cannot load the loop: %s", dlerror());
    } else if (!declared && dlsym(library, "sudoku_bench_strategy")) {
        snprintf(why, room, "%s is a strategy, not a loop; name it with --strategy", path);
    } else if (!declared) {
        snprintf(why, room, "%s is no loop: it does not define sudoku_bench_loop", path);
    } else if (declared->version < 1 || declared->version > BENCH_LOOP_VERSION) {
        snprintf(why, room, "%s has contract version %d, but this program takes up to version %d",
                 path, declared->version, BENCH_LOOP_VERSION);
    } else {
        *loop = (struct bench_loop){0};
        memcpy(loop, declared, size_in_version[declared->version]);
        if (!*flaw_of(loop).text)
            return true;
        snprintf(why, room, "%s %s", path, flaw_of(loop).text);
    }
    return false;
}

static bool read_facts(const char *path, void *answer, char *why, size_t room)
{
    struct loop_facts *facts = answer;
    struct bench_loop loop;
    if (!loop_load(&loop, path, why, room))
        return false;
    *facts = (struct loop_facts){.flags = loop.flags,
                                 .items = loop.items ? (int)loop.items : items_axis.fallback};
    for (const struct bench_loop_param *each = loop.params; each && each->name; each++) {
        struct param_facts *param = &facts->params[facts->param_count++];
        snprintf(param->name, sizeof param->name, "%s", each->name);
        snprintf(param->help, sizeof param->help, "%s", each->help ? each->help : "");
        param->fallback = each->fallback;
    }
    return true;
}

int loop_inspect(struct loop_facts *facts, const char *path)
{
    return plugin_inspect(path, read_facts, facts, sizeof *facts);
}
