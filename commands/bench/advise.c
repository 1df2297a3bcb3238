/* `bench advise` answers "should I thread this loop, and how?", in words or as JSON. */
#include "commands/bench/advise.h"

#include <errno.h>
#include <string.h>

#include "commands/bench/bench.h"
#include "commands/bench/invocation.h"
#include "commands/bench/loop_argument.h"
#include "harness/analyse/diagnose.h"
#include "harness/analyse/library.h"
#include "harness/analyse/wording.h"
#include "harness/results/context.h"
#include "harness/results/summary.h"
#include "support/clock.h"
#include "support/pattern.h"
#include "support/program.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/user_loop.h"

enum { FORMAT_TEXT, FORMAT_JSON };
enum { DEFAULT_BUDGET_S = 60 };

static const char PINNING[] = "OMP_PROC_BIND=true";

/* A size whose interval spans more than this factor is given only as a range. */
static const double VAGUE_FACTOR = 4;

/* Below this efficiency, the advice also names the weightiest cause. */
static const double GOOD_EFFICIENCY = 0.8;

/* Two measurements of the winner that differ by more than this get a warning. */
static const double UNSTEADY_FACTOR = 1.25;

static const char *schedule_of(const struct record *record)
{
    return case_has(&record->asked, &schedule_axis)
               ? schedule_axis.choices[case_get(&record->asked, &schedule_axis)]
               : NULL;
}

/* Words a way of threading, such as "OpenMP (omp) with 2 threads and a static schedule". */
static char *word_choice(const struct record *record)
{
    /* The threads and settings are spelled out below, so the name is that of a case with one worker
     * and no settings. */
    struct bench_case plain = case_new(record->asked.workload, record->asked.workload_name);
    memcpy(plain.strategy, record->asked.strategy, sizeof plain.strategy);
    char *text = text_format("%s", strategy_in_words(&plain, 1));
    int chunks = chunks_a_worker(record);
    text_add(&text, " with %d thread%s", record->workers, plural(record->workers));
    if (schedule_of(record))
        text_add(&text, "%s a %s schedule", chunks ? "," : " and", schedule_of(record));
    if (chunks)
        text_add(&text, " and %s chunk%s for each thread", count_phrase(chunks).text,
                 plural(chunks));
    return text;
}

/* Words what to do, and the figures for it. */
static char *word_verdict(const struct loop_answer *answer)
{
    if (answer->races.result == RACES_FOUND)
        return text_format("Do not thread this loop yet. %s If that is a total or scratch memory, "
                           "give each worker its own, and merge "
                           "the totals in `finish`. If one item needs another's result, the loop "
                           "cannot be shared as it is.",
                           answer->races.text);
    const struct advice *advice = &answer->advice;
    const struct record *record = advice->record;
    struct estimate speedup = record_speedup(record);
    int items = case_get(&record->asked, &items_axis);
    const struct phrase size = phrase("%s item%s", count_phrase(items).text, plural(items));
    const struct phrase interval = phrase("95%% interval: %.2f to %.2f", speedup.low, speedup.high);
    g_autofree char *choice = word_choice(record);
    if (advice->kind == ADVICE_WRONG && case_is_baseline(&record->asked))
        return text_format("Mend this loop first. On %s it gave a wrong answer: %s.", size.text,
                           record->reason);
    if (advice->kind == ADVICE_WRONG)
        return text_format(
            "Do not thread this loop yet. On %s it gave a wrong answer under %s: %s.", size.text,
            choice, record->reason);
    double once = record->summary.once.value;
    if (advice->kind == ADVICE_THREADS && once < 1)
        return text_format("Do not thread this loop if your program runs it only once: starting "
                           "the threads then makes it %.2fx slower. "
                           "If it runs constantly, use %s. On %s it is then %.2fx faster than "
                           "sequential code (%s).",
                           1 / once, choice, size.text, speedup.value, interval.text);
    if (advice->kind == ADVICE_THREADS)
        return text_format("Use %s. On %s it is %.2fx faster than sequential code (%s) if the loop "
                           "runs constantly, and %.2fx faster in a program that runs it only once.",
                           choice, size.text, speedup.value, interval.text, once);
    if (advice->kind == ADVICE_UNSURE && isnan(speedup.low))
        return text_format("The search ended too soon for a verdict. On %s, %s ran at %.2fx the "
                           "speed of sequential code, in too few trials to be sure.",
                           size.text, choice, speedup.value);
    if (advice->kind == ADVICE_OVER_QUOTA)
        return text_format(
            "The CPU quota prevents a verdict. On %s, %s gained in short bursts, but "
            "the quota cannot keep that many threads busy. Ask again without it.",
            size.text, choice);
    if (advice->kind == ADVICE_UNSURE)
        return text_format(
            "The times varied too much to be sure. On %s, %s ran at %.2fx the speed of "
            "sequential code (%s). Ask again on a quieter machine, or with more --trials.",
            size.text, choice, speedup.value, interval.text);
    if (record->workers == 1)
        return text_format("Stay with sequential code, since %s.",
                           items == 1 ? "one item cannot be shared among threads"
                                      : "there is only one CPU");
    return text_format("Stay with sequential code. On %s no way of threading that was tried was "
                       "clearly faster. For example, %s ran at %.2fx its speed (%s).",
                       size.text, choice, speedup.value, interval.text);
}

/* Words what the gain depends on outside the code. Returns NULL if it depends on nothing. */
static char *word_conditions(const struct advice *advice)
{
    if (advice->kind != ADVICE_THREADS)
        return NULL;
    if (advice->unpinned)
        return text_format("Run your program with %s, which pins the threads. Without it, the loop "
                           "ran at %.2fx the speed of sequential code, and at %.2fx when run once.",
                           PINNING, record_speedup(advice->unpinned).value,
                           advice->unpinned->summary.once.value);
    if (library_of(&advice->record->asked)->is_openmp)
        return NULL;
    return text_format("If other loops of your program use OpenMP, its waiting threads will "
                       "compete with these, so ask again with --strategy=omp.");
}

/* Words the time of the loop as it was wrapped, for the user to compare with the original. */
static char *word_cost(const struct advice *advice)
{
    if (!advice->baseline)
        return NULL;
    double ns = advice->baseline->summary.median.value;
    return text_format(
        "Sequential code takes %s, or %s an item. If the loop is quicker in your program, the "
        "wrapper has lost an optimisation, such as vectorisation: check its --cflags.",
        duration_phrase(ns).text,
        duration_phrase(ns / case_get(&advice->baseline->asked, &items_axis)).text);
}

/* Words a break-even size by the upper end of its interval, from which the code uses threads, or as
 * a range if the interval is too wide to name one size. */
static struct phrase size_phrase(struct estimate size)
{
    const struct phrase items = rounded_count(no_interval(size.value), "item");
    const struct phrase low = whole_phrase(fmax(size.low, 1)), high = whole_phrase(size.high);
    if (isinf(size.high))
        return phrase("%s or more (the times were too noisy for an upper limit)", items.text);
    if (size.high > VAGUE_FACTOR * fmax(size.low, 1))
        return phrase("somewhere between %s and %s items", low.text, high.text);
    return phrase("%s item%s (95%% interval: %s to %s)", high.text, plural(ceil(size.high)),
                  low.text, high.text);
}

/* Words the sizes from which threads pay. Returns NULL if they were not measured. */
static char *word_sizes(const struct advice *advice)
{
    const struct break_even *hot = &advice->hot, *idle = &advice->idle;
    if (hot->is_over_quota)
        return text_format("The CPU quota prevents a verdict on other numbers of items, at which "
                           "threads gained in short bursts.");
    if (isnan(hot->at.value))
        return NULL;
    if (isinf(hot->at.value))
        return text_format("Threads did not pay at any size up to %s item%s.",
                           count_phrase(hot->tried).text, plural(hot->tried));
    char *text = text_format("%s from %s if the loop runs constantly",
                             advice->kind == ADVICE_THREADS ? "It pays" : "Threads would pay",
                             size_phrase(hot->at).text);
    if (isfinite(idle->at.value))
        text_add(&text, ", and from %s after 10 ms idle", size_phrase(idle->at).text);
    else if (isinf(idle->at.value))
        text_add(&text, ", but not even at %s after 10 ms idle", whole_phrase(idle->tried).text);
    if (advice->unpinned && advice->kind != ADVICE_THREADS)
        text_add(&text, ", with %s", PINNING);
    text_add(&text, ".");
    return text;
}

/* Words the one thing that most needs saying beside the verdict. Returns NULL if there is none. */
static char *word_remark(const struct loop_answer *answer)
{
    const struct advice *advice = &answer->advice;
    double first = advice->first_speedup, last = record_speedup(advice->record).value;
    if (advice->has_failures)
        return text_format("Some cases crashed or hung. Find out why before you rely on this.");
    if (advice->is_cut_short)
        return text_format(
            "The search was cut short to keep to --budget. Raise that for a full one.");
    /* Two figures that both show a loss lead to the same advice, however they differ. Beyond a
     * quota, they differ because of the quota. */
    if (fmax(first / last, last / first) > UNSTEADY_FACTOR && fmax(first, last) > 1 &&
        advice->kind != ADVICE_OVER_QUOTA)
        return text_format(
            "Seconds earlier the same case measured %.2fx, so this machine is unsteady. Ask again.",
            first);
    if (!answer->diagnosis.texts[0] && advice->kind == ADVICE_THREADS)
        return text_format("Of the strategies and schedules tried, this is the simplest that was "
                           "within 5%% of the fastest.");
    return g_strdup(answer->diagnosis.texts[0]);
}

static char *word_races(const struct loop_answer *answer)
{
    int items = case_get(&answer->advice.record->asked, &items_axis);
    if (answer->advice.kind != ADVICE_WRONG && answer->races.result == RACES_NONE)
        return items < answer->races.all_items
                   ? text_format("ThreadSanitizer found no race among about %s of the loop's %s "
                                 "items, which was all that fitted --budget.",
                                 count_phrase(items).text,
                                 count_phrase(answer->races.all_items).text)
                   : text_format("ThreadSanitizer found no race.");
    if (answer->races.result != RACES_UNCHECKED)
        return NULL;
    if (answer->diagnosis.count && answer->diagnosis.causes[0] == CAUSE_RACE &&
        !loop_is_source(answer->advice.record->asked.workload_name))
        return text_format("%s", HOW_TO_FIND_A_RACE);
    return text_format("Races were not looked for with ThreadSanitizer: %s.", answer->races.text);
}

/* Prints the command that shows whether the user's whole program has gained. */
static void print_last_check(FILE *out, const struct advice *advice)
{
    g_autofree char *name = text_format("%s", program_invocation_name);
    g_autofree char *quoted = g_shell_quote(name);
    fprintf(out,
            "\nThen build your program before and after the change. This shows whether all of it "
            "gained, and\n"
            "whether it still prints the same:\n    %s%s%s program ./before ./after\n",
            advice->unpinned ? PINNING : "", advice->unpinned ? " " : "",
            matches("^[\\w./+-]+\\z", name) ? name : quoted);
}

void loop_answer_print(FILE *out, const struct loop_answer *answer)
{
    const struct advice *advice = &answer->advice;
    char *paragraphs[] = {word_verdict(answer), word_conditions(advice), word_sizes(advice),
                          word_cost(advice),    word_remark(answer),     word_races(answer)};
    for (size_t i = 0; i < G_N_ELEMENTS(paragraphs); i++) {
        g_autofree char *paragraph = paragraphs[i];
        if (paragraph)
            put_wrapped(out, paragraph, 0, 0);
    }
    if (advice->kind != ADVICE_THREADS)
        return;
    if (answer->code)
        fprintf(out,
                "\nReplace your loop with the code below. `run`, `finish`, `state` and `items` "
                "stand for yours.\nIt needs %s.\n%s",
                library_of(&advice->record->asked)->needs, answer->code);
    else
        fputs("There is no code to paste for that choice; docs/strategies.md describes it.\n", out);
    print_last_check(out, advice);
}

static json_t *number_or_null(bool applies, double value)
{
    return applies && isfinite(value) ? json_real(value) : json_null();
}

static json_t *count_or_null(bool applies, double value)
{
    return applies && isfinite(value) ? json_integer((json_int_t)ceil(value)) : json_null();
}

void loop_answer_print_json(FILE *out, const struct loop_answer *answer)
{
    const struct advice *advice = &answer->advice;
    const struct record *record = advice->record;
    struct estimate speedup = record_speedup(record);
    bool pays = advice->kind == ADVICE_THREADS;
    bool has_verdict =
        advice->kind != ADVICE_OVER_QUOTA && !(advice->kind == ADVICE_UNSURE && isnan(speedup.low));
    json_t *causes = json_array();
    for (int i = 0; i < answer->diagnosis.count; i++)
        json_array_append_new(causes, json_string(cause_names[answer->diagnosis.causes[i]]));
    json_auto_t *object = json_pack(
        "{so? so ss? so si so so so so so so ss?}", "strategy",
        has_verdict ? json_of_text(pays ? record->asked.strategy : BASELINE_STRATEGY) : NULL,
        "threads", count_or_null(has_verdict, pays ? record->workers : 1), "schedule",
        pays ? schedule_of(record) : NULL, "chunk",
        count_or_null(pays && case_has(&record->asked, &chunk_axis),
                      case_get(&record->asked, &chunk_axis)),
        "items", case_get(&record->asked, &items_axis), "speedup",
        number_or_null(pays, speedup.value), "speedup_low", number_or_null(pays, speedup.low),
        "speedup_high", number_or_null(pays, speedup.high), "from_items",
        count_or_null(true, advice->hot.at.value), "from_items_idle",
        count_or_null(true, advice->idle.at.value), "causes", causes, "code", answer->code);
    static const char *const race_names[] = {
        [RACES_UNCHECKED] = "unchecked", [RACES_NONE] = "none", [RACES_FOUND] = "found"};
    const struct estimate size = advice->hot.at;
    json_object_update_new(
        object,
        json_pack("{ss so ss? so so}", "races", race_names[answer->races.result], "speedup_once",
                  number_or_null(pays, record->summary.once.value), "environment",
                  (pays || isfinite(size.value)) && advice->unpinned ? PINNING : NULL,
                  "from_items_low", count_or_null(isfinite(size.value), fmax(size.low, 1)),
                  "from_items_high", count_or_null(isfinite(size.value), size.high)));
    json_dumpf(object, out, JSON_REAL_PRECISION(4));
    putc('\n', out);
}

static bool needs_cause(const struct advice *advice, const json_t *context)
{
    const struct record *record = advice->record;
    if (advice->kind != ADVICE_THREADS && advice->kind != ADVICE_SEQUENTIAL)
        return advice->kind == ADVICE_WRONG;
    if (advice->is_cut_short)
        return false;
    /* More threads than CPUs win only if the loop blocks, which is worth saying. */
    return record->workers > usable_cpus() ||
           record_speedup(record).value <
               GOOD_EFFICIENCY * fmin(record->workers, context_usable_cores(context));
}

static void print_answer(const struct loop_answer *answer, int format)
{
    (format == FORMAT_JSON ? loop_answer_print_json : loop_answer_print)(stdout, answer);
    fflush(stdout);
}

/* Ends the advice with the race that `answer` holds. Nothing has been measured. */
static int report_race(struct loop_answer *answer, const struct record *loop, int format)
{
    answer->advice = advice_new(ADVICE_WRONG, loop);
    answer->diagnosis = (struct diagnosis){.count = 1, .causes = {CAUSE_RACE}};
    print_answer(answer, format);
    if (format == FORMAT_JSON)
        tell("%s", answer->races.text);
    return EXIT_BAD_ANSWER;
}

/* Stores the verdict with the results, so that the report says the same. */
static void store_answer(json_t *context, const struct loop_answer *answer)
{
    const struct advice *advice = &answer->advice;
    g_autofree char *text = text_format("For %s: %s", advice->record->asked.workload_name,
                                        intern(word_verdict(answer)));
    char *sentences[] = {word_conditions(advice), word_sizes(advice), word_remark(answer),
                         word_races(answer)};
    for (size_t i = 0; i < G_N_ELEMENTS(sentences); i++)
        if (sentences[i])
            text_add(&text, " %s", intern(sentences[i]));
    json_object_update_new(
        context, json_pack("{si ss}", "main_case", advice->record->number, "answer", text));
}

/* `all_items` is the loop's size if fewer items are measured, and otherwise 0. */
static int search_and_report(struct invocation *invocation, struct request *request,
                             struct advice_limits limits, int all_items, int format)
{
    struct experiment *experiment = &invocation->experiment;
    const void *options = request_options(request, &loop_options);
    const struct bench_case *loop = &experiment->results.records->asked;
    struct loop_answer answer = {
        .races = loop_source_check_races(loop, MAX(all_items, case_get(loop, &items_axis)),
                                         loop_cflags(options), experiment->plans->effort.timeout)};
    if (answer.races.result == RACES_FOUND)
        return report_race(&answer, experiment->results.records, format);
    struct advice *advice = &answer.advice;
    int status = invocation_begin(invocation, "advise");
    if (status || (status = advise(experiment, experiment_run, limits, advice)))
        return status;
    if (needs_cause(advice, experiment->results.context) && !experiment->interrupted)
        diagnose(experiment, advice->record->number - 1, 1, &answer.diagnosis);
    if (advice->kind != ADVICE_NONE)
        store_answer(experiment->results.context, &answer);
    /* Where no smaller size is known to pay, the code threads only the one that was measured. */
    if (advice->kind == ADVICE_THREADS)
        answer.code =
            library_code(advice->record,
                         fmin(advice->hot.at.value, case_get(&advice->record->asked, &items_axis)),
                         loop_has_finish(options));
    status = invocation_save(invocation);
    if (advice->kind != ADVICE_NONE)
        print_answer(&answer, format);
    else if (!experiment->interrupted)
        status = fail(EXIT_UNFINISHED, "there is no advice, since too little could be measured");
    invocation_tell(invocation);
    diagnosis_free(&answer.diagnosis);
    g_free(answer.code);
    return status ? status : experiment_status(experiment, false);
}

/* Gives a slow loop fewer items, so that the whole search fits the budget. It keeps two for each
 * CPU if the shortest search has time for them, and that search tries only OpenMP. This takes the
 * time that it needed off the budget, and sets `*all_items` to the loop's own size. */
static int fit_to_budget(struct request *request, double *budget, int *all_items)
{
    double longest_run_ns = *budget * 1e9 / (double)SEARCH_RUNS;
    if (!request->timeout_given)
        request->effort.timeout = MAX(*budget / 4, DEFAULT_TIMEOUT_SECONDS);
    request->timeout_given = true;
    int64_t start = now_ns();
    struct item_time time;
    int status = time_an_item(*request, longest_run_ns, &time);
    double spent = (double)(now_ns() - start) / 1e9, item_seconds = time.item_ns / 1e9;
    double needed = spent + fmin(time.own_items, 2) * item_seconds * (double)SHORTEST_SEARCH_RUNS;
    if (!status && needed - spent > 1 && needed > *budget)
        return fail(EXIT_UNFINISHED,
                    "an item takes %s, so even the shortest search needs about --budget %.0f",
                    duration_phrase(time.item_ns).text, ceil(1.1 * needed));
    *budget = fmax(*budget - spent, *budget / 2);
    double least =
        CLAMP(*budget / item_seconds / (double)SHORTEST_SEARCH_RUNS, 2, 2 * usable_cpus());
    double items = fmin(floor(fmax(longest_run_ns / time.item_ns, least)), time.own_items);
    if (!request->strategies && items * item_seconds * 2 * (double)SHORTEST_SEARCH_RUNS > *budget) {
        tell("trying only omp, since more strategies would not fit --budget");
        request->strategies = "omp";
    }
    if (status || items == time.own_items)
        return status;
    tell("measuring %s items, since %s would not fit --budget", count_phrase(items).text,
         count_phrase(time.own_items).text);
    *request_list(request, &items_axis) = (struct int_list){.count = 1, .values = {(int)items}};
    *all_items = (int)time.own_items;
    return 0;
}

/* Adds the loop under seq and under each strategy. */
static int add_first_cases(struct invocation *invocation, struct request *request, double *budget,
                           int *all_items)
{
    enum { MOST_RUNS = 9000 };
    const struct results *results = &invocation->experiment.results;
    const struct int_list *threads = request_list(request, &threads_axis);
    for (int i = 0; i < threads->count; i++)
        if (threads->values[i] == 1)
            return fail(EXIT_USAGE,
                        "advise compares threads with seq, so --threads must be at least 2");
    if (invocation->experiment.trials < FEWEST_TRIALS)
        return fail(EXIT_USAGE, "advise needs an interval, so at least --trials %d", FEWEST_TRIALS);
    request->effort.runs = MOST_RUNS;
    request->runs_given = request->adds_baseline = request->of_a_sweep = true;
    int status = *budget > 0 && request_list(request, &items_axis)->count < 2
                     ? fit_to_budget(request, budget, all_items)
                     : 0;
    if (!request->strategies)
        request->strategies = strategy_is_built(&tbb_entry) ? "omp,tbb,steal" : "omp,steal";
    status = status ? status : request_add_cases(request, &invocation->experiment);
    if (!status && results->count < 2)
        return fail(EXIT_USAGE, "--strategy must name something to compare with seq");
    for (int i = 1; i < results->count && !status; i++)
        if (!case_same_work(&results->records[i].asked, &results->records[0].asked))
            status =
                fail(EXIT_USAGE, "advise takes one value for --items, and one for each --param");
    return status;
}

int advise_command(int argc, char **argv)
{
    struct invocation invocation = invocation_new("advise", DEFAULT_TRIALS, argc, argv);
    struct request request = request_new(&bench_schema);
    request.strategies = NULL;
    int format = FORMAT_TEXT, all_items = 0;
    struct advice_limits limits = {.budget = DEFAULT_BUDGET_S};
    struct command_line line = {
        .usage = "% advise FILE.c|FILE.cpp|./FILE.so [options]",
        .about =
            "Finds whether your loop is worth threading, and how. It tries strategies, threads, "
            "schedules and\nchunks, and prints the best with its speed-up, the size from which it "
            "pays, and code to paste.\nGiven the source, it builds the loop, and first looks for "
            "races with ThreadSanitizer.",
        .examples = "  % advise mine.c\n  % advise mine.c --cflags '-O3 -march=native' --items "
                    "5000 --param rounds=8\n",
    };
    const struct option table[] = {
        {.help = "Options:"},
        {"strategy", "LIST", "the strategies to try (default omp,tbb,steal)",
         .text = &request.strategies},
        {"format", NULL, "of the answer", .integer = &format,
         .choices = (const char *const[]){"text", "json", NULL}},
        {"budget", "SECONDS",
         "measure fewer items or cases to keep to this (default 60; 0 for none)",
         .real = &limits.budget, .most = MAX_SECONDS},
        {"timeout", "SECONDS",
         "a run that takes longer has hung (default 10, or --budget / 4 if more; 0 for none)",
         .real = &request.effort.timeout, .most = MAX_SECONDS, .given = &request.timeout_given},
        {0},
    };
    options_add(&line, table);
    request_add_axis_option(&request, &line, &items_axis);
    request_add_workload_options(&request, &line, &loop_options);
    request_add_axis_option(&request, &line, &threads_axis);
    invocation.has_own_format = true;
    invocation_add_options(&invocation, &line);
    int status = options_parse(&line, &argc, argv);
    if (status == OPTIONS_PARSED && argc != 1) {
        status = fail(EXIT_USAGE, "advise takes the path of one loop, such as mine.c");
    } else if (status == OPTIONS_PARSED) {
        limits.fixed_threads = request_list(&request, &threads_axis)->count > 0;
        status = request_set_loop(&request, argv[0]);
        status =
            status ? status : add_first_cases(&invocation, &request, &limits.budget, &all_items);
        status =
            status ? status : search_and_report(&invocation, &request, limits, all_items, format);
    }
    request_free(&request);
    invocation_free(&invocation);
    return status;
}
