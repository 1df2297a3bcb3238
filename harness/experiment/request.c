#include "harness/experiment/request.h"

#include <assert.h>
#include <string.h>

#include "harness/experiment/warnings.h"
#include "harness/sweep.h"
#include "strategies/registry.h"
#include "support/program.h"

enum { DEFAULT_RUNS = 1000, MOST_RUNS = 100000000 };

struct int_list *request_list(struct request *request, const struct axis *axis)
{
    return &request->lists[axis->id];
}

void *request_options(const struct request *request, const struct workload_options *kind)
{
    for (int i = 0; i < request->set_count; i++)
        if (request->sets[i].kind == kind)
            return request->sets[i].values;
    return NULL;
}

/* Returns whether a workload in the comma list has the axis. */
static bool listed_workload_has(const struct request *request, const char *list,
                                const struct axis *axis)
{
    for (const struct workload *const *each = request->schema->workloads; *each; each++)
        if (workload_is_listed(*each, list) &&
            (axis_is_among(axis, (*each)->axes) || axis_is_among(axis, common_axes)))
            return true;
    return false;
}

static int check_workload_name(const struct schema *schema, const char *name)
{
    const char *known[MAX_LIST] = {NULL};
    int count = 0;
    if (strlen(name) >= MAX_NAME)
        return fail(EXIT_USAGE, "--workload names too long a path");
    for (const struct workload *const *each = schema->workloads; *each; each++) {
        if (workload_has_name(*each, name))
            return 0;
        if (find_name(known, (*each)->name) < 0)
            known[count++] = (*each)->name;
    }
    return fail_unknown("--workload", name, known);
}

/* Adds the axes to those of the request, unless it has them. */
static void add_axes(struct request *request, const struct axis *const *axes)
{
    for (; *axes; axes++) {
        const struct axis **place = request->axes;
        while (*place && (*place)->id != (*axes)->id)
            place++;
        assert((*axes)->id > 0 && (!*place || *place == *axes)); /* Each needs an ID of its own. */
        *place = *axes;
    }
}

struct request request_new(const struct schema *schema)
{
    struct request request = {.schema = schema,
                              .strategies = "all",
                              .workloads = schema->workloads[0]->name,
                              .effort = {.runs = DEFAULT_RUNS},
                              .told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (const struct workload *const *each = schema->workloads; *each; each++) {
        add_axes(&request, (*each)->axes);
        const struct workload_options *kind = (*each)->options;
        if (kind && !request_options(&request, kind)) {
            assert(request.set_count < MOST_OPTION_SETS);
            request.sets[request.set_count++] = (struct option_set){kind, g_malloc0(kind->size)};
        }
    }
    add_axes(&request, common_axes);
    return request;
}

void request_free(struct request *request)
{
    for (struct option_set *set = request->sets; set < request->sets + request->set_count; set++) {
        if (set->kind->free)
            set->kind->free(set->values);
        g_free(set->values);
    }
    g_hash_table_unref(request->told);
}

void request_add_common_options(struct request *request, struct command_line *line)
{
    const struct option table[] = {
        {"strategy", "LIST",
         "ways of threading: names or groups from `list`, or plug-ins (default all)",
         .text = &request->strategies},
        {"workload", "LIST",
         "the work: names from `list` (default: the first), or paths of your loops",
         .text = &request->workloads},
        {"n", "RUNS", "number of timed runs of each case (default 1000)",
         .integer = &request->effort.runs, .least = 1, .most = MOST_RUNS,
         .given = &request->runs_given},
        {0},
    };
    options_add(line, table);
}

void request_add_axis_option(struct request *request, struct command_line *line,
                             const struct axis *axis)
{
    const struct option table[] = {
        {axis->option, axis->value, axis->help, .list = request_list(request, axis),
         .least = axis->least, .most = axis->most, .choices = axis->choices},
        {0},
    };
    options_add(line, table);
}

void request_add_workload_options(struct request *request, struct command_line *line,
                                  const struct workload_options *kind)
{
    kind->declare(request_options(request, kind), line);
}

int request_shorten_help(struct request *request, const char *workloads)
{
    request->short_help = true;
    if (!workloads || !*workloads)
        return 0;
    request->help_workloads = workloads;
    int status = 0;
    g_auto(GStrv) names = g_strsplit(workloads, ",", 0);
    for (char **name = names; *name && !status; name++)
        status = check_workload_name(request->schema, *name);
    return status;
}

static bool help_lists_axis(const struct request *request, const struct axis *axis)
{
    return !request->short_help || axis->in_short_help ||
           (request->help_workloads && listed_workload_has(request, request->help_workloads, axis));
}

static bool help_lists_set(const struct request *request, const struct workload_options *kind)
{
    for (const struct workload *const *each = request->schema->workloads; *each; each++)
        if ((*each)->options == kind && request->help_workloads &&
            workload_is_listed(*each, request->help_workloads))
            return true;
    return !request->short_help;
}

void request_add_other_options(struct request *request, struct command_line *line)
{
    options_add_heading(line,
                        "What to vary (each takes a comma list; every combination is a case):");
    for (const struct axis *const *axis = request->axes; *axis; axis++) {
        request_add_axis_option(request, line, *axis);
        if (!help_lists_axis(request, *axis))
            options_hide(line, line->count - 1);
    }
    options_add_heading(line, "Inputs:");
    for (int i = 0; i < request->set_count; i++) {
        int first = line->count;
        request_add_workload_options(request, line, request->sets[i].kind);
        if (!help_lists_set(request, request->sets[i].kind))
            options_hide(line, first);
    }
    struct effort *effort = &request->effort;
    const struct option limits[] = {
        {.help = "Limits:"},
        {"timeout", "SECONDS",
         "time limit for one run (default 10, or 60 for a search; 0 for none)",
         .real = &effort->timeout, .most = MAX_SECONDS, .given = &request->timeout_given},
        {"budget", "SECONDS", "end a case early, and mark it (default 60; none with --n)",
         .real = &effort->budget, .most = MAX_SECONDS, .given = &request->budget_given},
        {"slice", "SECONDS", "time each trial for this long, with --n runs at most",
         .real = &effort->slice, .most = MAX_SECONDS},
        {0},
    };
    int first_limit = line->count;
    options_add(line, limits);
    if (request->short_help && !request->help_workloads)
        options_hide(line, first_limit);
}

/* The rest of this file expands the lists of a request into cases. */

enum { DEFAULT_BUDGET_SECONDS = 60, MOST_CASES = 4096, MOST_CHUNKS = 10000000 };
static const double SLOW_SLICE_FACTOR = 8;
enum { UNNAMED_SLOT = -1 }; /* the slot of a baseline that a workload adds by itself */

/* A request while it is being expanded. A workload sees only the first member. */
struct expander {
    struct expansion expansion;
    struct request *request;
    struct experiment *experiment;
    struct strategy_list strategies;
    int first_record; /* the index of the first case that this request adds */
};

static struct effort effort_for(const struct expander *expander, const struct bench_case *asked)
{
    const struct request *request = expander->request;
    struct effort effort = request->effort;
    effort.timeout = expander->expansion.timeout;
    if (!request->budget_given && (!request->runs_given || expander->experiment->precision > 0))
        effort.budget = DEFAULT_BUDGET_SECONDS;
    /* A sweep's usual slice is too short for two gaps, or for a time slice of a busy process. */
    if (request->of_a_sweep && (case_get(asked, &gap_axis) || case_get(asked, &busy_axis)))
        effort.slice *= SLOW_SLICE_FACTOR;
    return effort;
}

/* A strategy that does not divide a loop itself gets a task for each chunk. That makes no
 * difference under a static schedule, where each worker does one unbroken range of the tasks. */
static bool takes_chunks(const struct listed_strategy *strategy, const struct bench_case *asked)
{
    bool is_static =
        strategy->flags & STRATEGY_SCHEDULES && case_get(asked, &schedule_axis) == SCHEDULE_STATIC;
    return strategy->cut == CUT_SHARED && !(strategy->flags & STRATEGY_SERIAL) &&
           (strategy->divides_loops || !is_static);
}

/* Returns the draft as a case of the strategy. The axes that the strategy ignores are blanked, so
 * that their values do not make several cases that are all the same. */
static struct bench_case case_under(const struct bench_case *draft,
                                    const struct listed_strategy *strategy)
{
    struct bench_case asked = *draft;
    memcpy(asked.strategy, strategy->name, sizeof asked.strategy);
    if (!(strategy->flags & STRATEGY_SCHEDULES))
        case_set(&asked, &schedule_axis, NOT_APPLICABLE);
    if (!(strategy->flags & STRATEGY_WAITS))
        case_set(&asked, &wait_axis, NOT_APPLICABLE);
    if (!takes_chunks(strategy, &asked))
        case_set(&asked, &chunk_axis, NOT_APPLICABLE);
    int threads = case_get(&asked, &threads_axis), most = asked.workload->needs(&asked).tasks.most;
    bool takes_threads =
        threads && strategy->cut == CUT_SHARED && !(strategy->flags & STRATEGY_SERIAL);
    case_set(&asked, &threads_axis,
             !takes_threads   ? NOT_APPLICABLE
             : threads < most ? threads
                              : most);
    return asked;
}

/* Returns the index of an equal case that is already there, or -1. A strategy that one request
 * names twice is meant to be measured twice, so within a request the slots must be equal too. */
static int find_added(const struct expander *expander, const struct bench_case *asked, int slot)
{
    const struct results *results = &expander->experiment->results;
    for (int i = 0; i < results->count; i++)
        if ((i < expander->first_record || results->records[i].slot == slot ||
             results->records[i].slot == UNNAMED_SLOT) &&
            case_equal(&results->records[i].asked, asked))
            return i;
    return -1;
}

static int add_under(struct expander *expander, const struct bench_case *whole,
                     struct input_file *input, const struct listed_strategy *strategy, int slot)
{
    struct experiment *experiment = expander->experiment;
    const struct bench_case asked = case_under(whole, strategy);
    if (case_get(&asked, &schedule_axis) == SCHEDULE_GUIDED && !(strategy->flags & STRATEGY_GUIDED))
        return 0;
    int chunk = case_get(&asked, &chunk_axis);
    if (chunk && !strategy->divides_loops &&
        asked.workload->needs(&asked).tasks.most / chunk > MOST_CHUNKS)
        return fail(EXIT_USAGE, "--chunk %d would give %s more than %d tasks; raise it", chunk,
                    strategy->name, MOST_CHUNKS);
    int added = find_added(expander, &asked, slot);
    if (added >= 0) {
        experiment->plans[added].explained |= expander->request->explained;
        return 0;
    }
    if (experiment->results.count == MOST_CASES)
        return fail(EXIT_USAGE, "the lists make more than %d cases", MOST_CASES);
    const struct plan plan = {.effort = effort_for(expander, &asked),
                              .input = input,
                              .cut = strategy->cut,
                              .flags = strategy->flags,
                              .of_a_sweep = expander->request->of_a_sweep,
                              .explained = expander->request->explained};
    experiment_add(experiment, &asked, slot, &plan);
    return 0;
}

/* Gives each axis that is UNSET its default, and refuses a value that this build lacks. */
static int fill_defaults(struct bench_case *asked)
{
    const struct axis *axis;
    for (int i = 0; (axis = case_axis(asked, i)); i++) {
        if (asked->values[axis->id] == NOT_APPLICABLE)
            continue;
        int value = asked->values[axis->id] = case_get(asked, axis);
        if (axis->missing && axis->missing(value))
            return fail(EXIT_USAGE, "--%s is missing from this build: %s",
                        axis_phrase(axis, value).text, axis->missing(value));
    }
    return 0;
}

/* Says, only once, that a strategy of processes is left out of a workload that needs threads. It is
 * an error if the user asked for that strategy by name. */
static int leave_out(const struct request *request, const struct listed_strategy *strategy,
                     struct new_case new_case)
{
    const char *workload = new_case.asked->workload_name, *why = new_case.why_no_processes;
    if (strategy->named)
        return fail(EXIT_USAGE, "%s cannot run %s: %s", strategy->name, workload, why);
    char *note = g_strdup_printf("leaving out %s for %s: %s", strategy->name, workload, why);
    if (g_hash_table_add(request->told, note) && !request->quiet)
        tell("%s", note);
    return 0;
}

/* This is the hook `add` of a struct expansion. */
static int add_new_case(struct expansion *expansion, struct new_case new_case)
{
    static const struct listed_strategy baseline = {.name = BASELINE_STRATEGY,
                                                    .flags = STRATEGY_SERIAL};
    struct expander *expander = (struct expander *)expansion;
    struct experiment *experiment = expander->experiment;
    if (new_case.warning && experiment->warnings)
        warn_once(experiment->warnings, "%s", new_case.warning);
    struct input_file *input =
        new_case.input ? inputs_find_or_add(&experiment->inputs, new_case.input) : NULL;
    struct bench_case whole = *new_case.asked;
    int status = fill_defaults(&whole);
    if (!status && new_case.is_baseline)
        return add_under(expander, &whole, input, &baseline, UNNAMED_SLOT);
    for (int slot = 0; slot < expander->strategies.count && !status; slot++) {
        const struct listed_strategy *strategy = &expander->strategies.of[slot];
        status = new_case.why_no_processes && strategy->flags & STRATEGY_PROCESSES
                     ? leave_out(expander->request, strategy, new_case)
                     : add_under(expander, &whole, input, strategy, slot);
    }
    return status;
}

/* Adds the cases for every combination of values on the axes from number `index` onward. */
static int expand_axes(struct expander *expander, struct bench_case *draft, int index)
{
    const struct workload *workload = draft->workload;
    const struct axis *axis = case_axis(draft, index);
    if (!axis) {
        struct bench_case copy = *draft;
        return !workload->accepts || workload->accepts(draft)
                   ? workload->add_cases(&expander->expansion, &copy)
                   : 0;
    }
    const struct int_list *list = request_list(expander->request, axis);
    int status = 0;
    for (int i = 0; i < (list->count ? list->count : 1) && !status; i++) {
        case_set(draft, axis, list->count ? list->values[i] : UNSET);
        status = expand_axes(expander, draft, index + 1);
    }
    return status;
}

static int expand_workload(struct expander *expander, const char *name)
{
    const struct request *request = expander->request;
    int status = check_workload_name(request->schema, name);
    for (const struct workload *const *each = request->schema->workloads; *each && !status;
         each++) {
        if (!workload_has_name(*each, name))
            continue;
        double usual_timeout =
            (*each)->timeout > 0 ? (*each)->timeout : (double)DEFAULT_TIMEOUT_SECONDS;
        expander->expansion = (struct expansion){
            .options = request_options(request, (*each)->options),
            .lists = request->lists,
            .workloads = request->workloads,
            .runs = request->effort.runs,
            .timeout = request->timeout_given ? request->effort.timeout : usual_timeout,
            .add = add_new_case};
        struct bench_case draft = case_new(*each, name);
        status = expand_axes(expander, &draft, 0);
    }
    return status;
}

static void tell_ignored_axes(const struct request *request)
{
    for (const struct axis *const *axis = request->axes; *axis; axis++)
        if (request->lists[(*axis)->id].count &&
            !listed_workload_has(request, request->workloads, *axis))
            tell("--%s is ignored, since --workload=%.80s has no use for it", (*axis)->option,
                 request->workloads);
}

static bool list_has_other(const struct int_list *list, int value)
{
    for (int i = 0; i < list->count; i++)
        if (list->values[i] != value && list->values[i] != UNSET)
            return true;
    return false;
}

static bool list_has(const struct int_list *list, int value)
{
    for (int i = 0; i < list->count; i++)
        if (list->values[i] == value)
            return true;
    return false;
}

/* Says which strategies lack the guided schedule or the chunk size that was asked for. */
static void tell_missing_settings(struct request *request, const struct strategy_list *strategies)
{
    const struct int_list *schedules = request_list(request, &schedule_axis);
    bool guided = list_has(schedules, SCHEDULE_GUIDED);
    bool chunks = list_has_other(request_list(request, &chunk_axis), 0) &&
                  listed_workload_has(request, request->workloads, &chunk_axis);
    g_autofree char *left_out = NULL;
    g_autofree char *unscheduled = NULL;
    g_autofree char *unchunked = NULL;
    for (int i = 0; i < strategies->count; i++) {
        const struct listed_strategy *strategy = &strategies->of[i];
        bool schedules_tasks = strategy->flags & STRATEGY_SCHEDULES;
        if (strategy->flags & STRATEGY_SERIAL)
            continue;
        if (guided && !(strategy->flags & STRATEGY_GUIDED))
            text_add_item(schedules_tasks ? &left_out : &unscheduled, ", ", "%s", strategy->name);
        if (chunks && strategy->cut != CUT_SHARED)
            text_add_item(&unchunked, ", ", "%s", strategy->name);
        else if (chunks && !strategy->divides_loops && schedules_tasks &&
                 (!schedules->count || list_has(schedules, SCHEDULE_STATIC)))
            text_add_item(&unchunked, ", ", "%s (under a static schedule)", strategy->name);
    }
    if (left_out)
        tell("these have no guided schedule, and are left out of the cases with one: %s", left_out);
    if (unscheduled)
        tell("these share out work in their own way, and ignore --schedule=guided: %s",
             unscheduled);
    if (unchunked)
        tell("these have no chunk size, and ignore --chunk: %s", unchunked);
}

int request_add_cases(struct request *request, struct experiment *experiment)
{
    struct expander expander = {.request = request,
                                .experiment = experiment,
                                .strategies.baseline_first = request->adds_baseline,
                                .first_record = experiment->results.count};
    int status = strategy_list_parse(&expander.strategies, request->strategies);
    g_auto(GStrv) names = g_strsplit(request->workloads, ",", 0);
    for (char **name = names; *name && !status; name++)
        status = expand_workload(&expander, *name);
    for (int i = 0; i < request->set_count && !status; i++)
        if (request->sets[i].kind->check)
            status = request->sets[i].kind->check(request->sets[i].values);
    if (!status && !request->of_a_sweep && !request->quiet)
        tell_ignored_axes(request);
    if (!status && !request->quiet)
        tell_missing_settings(request, &expander.strategies);
    if (!status && experiment->results.count == 0)
        status = fail(EXIT_USAGE, "no strategy is left to measure; omp has every schedule");
    return status;
}
