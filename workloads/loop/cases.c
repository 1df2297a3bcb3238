#include "workloads/loop/cases.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/program.h"
#include "harness/measure/request.h"
#include "workloads/axes.h"

struct loop_values {
    struct text_list given; /* each is NAME=V1,V2 */
    bool used[MAX_LIST];
    char known[1024];    /* the params of the loops so far, for a message */
    char path[MAX_NAME]; /* of the loop that was inspected last */
    struct loop_facts facts;
};

static void declare(void *values, struct command_line *line)
{
    const struct option table[] = {
        {"param", "NAME=LIST", "values for one of a loop's own parameters; may be given again",
         .texts = &((struct loop_values *)values)->given},
        {0},
    };
    options_add(line, table);
}

static int refuse_unknown_params(const void *argument)
{
    const struct loop_values *values = argument;
    for (int i = 0; i < values->given.count; i++) {
        const char *given = values->given.values[i];
        if (!values->used[i])
            return fail(EXIT_USAGE, "unknown --param '%.*s'; %s%s", (int)strcspn(given, "="), given,
                        *values->known ? "choose from " : "the workload has none", values->known);
    }
    return 0;
}

const struct workload_options loop_options = {
    .size = sizeof(struct loop_values),
    .declare = declare,
    .check = refuse_unknown_params,
};

/* Takes "10000" and "1e4" alike, and moves past the comma after it. */
static bool read_value(const char **at, long *value)
{
    char *end;
    errno = 0;
    *value = strtol(*at, &end, 10);
    if (end != *at && (*end == 'e' || *end == 'E' || *end == '.')) {
        double real = strtod(*at, &end);
        if (!(real > -0x1p53 && real < 0x1p53) || real != (double)(*value = (long)real))
            return false;
    }
    bool good = end != *at && !errno && (!*end || (*end == ',' && end[1]));
    *at = end + (*end == ',');
    return good;
}

/* Goes through every combination of values for the params from `index` onward. */
static int expand_params(struct expansion *expansion, struct loop_values *values,
                         const struct bench_case *draft, int index)
{
    if (index == values->facts.param_count)
        return expansion_add(expansion, draft, NULL);
    const struct param_facts *param = &values->facts.params[index];
    const struct phrase fallback = phrase("%ld", param->fallback);
    const char *list = fallback.text;
    for (int i = 0; i < values->given.count; i++) {
        const char *given = values->given.values[i];
        size_t length = strcspn(given, "=");
        if (length == strlen(param->name) && strncmp(given, param->name, length) == 0) {
            if (list != fallback.text)
                return fail(EXIT_USAGE, "--param %s is given twice; list its values with commas",
                            param->name);
            list = given + length + (given[length] == '=');
            values->used[i] = true;
        }
    }
    int status = 0;
    const char *at = list;
    do {
        long value;
        if (!read_value(&at, &value))
            return fail(EXIT_USAGE, "--param %s= takes whole numbers with commas, not '%.80s'",
                        param->name, list);
        struct bench_case next = *draft;
        size_t used = strlen(next.params);
        snprintf(next.params + used, sizeof next.params - used, "%s%s=%ld", used ? ";" : "",
                 param->name, value);
        status = expand_params(expansion, values, &next, index + 1);
    } while (*at && !status);
    return status;
}

void loop_read_params(const struct bench_case *asked, long values[MOST_PARAMS])
{
    const char *at = asked->params;
    for (int i = 0; i < MOST_PARAMS && (at = strchr(at, '=')); i++)
        values[i] = strtol(++at, NULL, 10);
}

static int inspect(struct loop_values *values, const char *path)
{
    int status = loop_inspect(&values->facts, path);
    if (status)
        return status;
    snprintf(values->path, sizeof values->path, "%s", path);
    for (int i = 0; i < values->facts.param_count; i++) {
        const struct param_facts *param = &values->facts.params[i];
        size_t used = strlen(values->known);
        snprintf(values->known + used, sizeof values->known - used, "%s%s (%s%sdefault %ld)",
                 used ? ", " : "", param->name, param->help, *param->help ? "; " : "",
                 param->fallback);
    }
    return 0;
}

static int leave_out_processes(struct strategy_list *strategies, const char *path, bool say_so)
{
    static const char why[] = "a child process's writes are lost unless the loop declares "
                              "BENCH_LOOP_PROCESSES, and writes only memory from `alloc`";
    for (int i = 0; i < strategies->count; i++) {
        struct listed_strategy *strategy = &strategies->of[i];
        if (!(strategy->flags & STRATEGY_PROCESSES))
            continue;
        if (strategy->named)
            return fail(EXIT_USAGE, "%s cannot run %s: %s", strategy->name, path, why);
        if (say_so)
            tell("leaving out %s for %s: %s", strategy->name, path, why);
        strategy->left_out = true;
    }
    return 0;
}

int loop_add_cases(struct expansion *expansion, struct bench_case *draft)
{
    struct loop_values *values = request_options(expansion->request, &loop_options);
    bool is_new = strcmp(values->path, draft->workload_name) != 0;
    int status = is_new ? inspect(values, draft->workload_name) : 0;
    if (!status && !(values->facts.flags & BENCH_LOOP_PROCESSES))
        status = leave_out_processes(&expansion->strategies, draft->workload_name, is_new);
    if (!case_has(draft, &items_axis))
        case_set(draft, &items_axis, values->facts.items);
    return status ? status : expand_params(expansion, values, draft, 0);
}
