/* `bench advise` answers "should I thread this loop, and how?", in words or as JSON. */
#include "harness/analyse/advise.h"

#include <stdlib.h>
#include <string.h>

#include "commands/bench/advice_code.h"
#include "commands/bench/bench.h"
#include "commands/bench/invocation.h"
#include "harness/analyse/diagnose.h"
#include "harness/base/program.h"
#include "harness/base/table.h"
#include "harness/results/summary.h"
#include "strategies/registry.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/user_loop.h"

enum { FORMAT_TEXT, FORMAT_JSON };

/* Below this efficiency, the advice also names the weightiest cause. */
static const double GOOD_EFFICIENCY = 0.8;

/* Two measurements of the winner that differ by more than this get a warning. */
static const double UNSTEADY_FACTOR = 1.25;

struct answer {
    struct advice advice;
    const struct record *record, *baseline;
    struct diagnosis diagnosis;
    char *code; /* NULL if there is none to paste */
};

static const char *schedule_of(const struct record *record)
{
    return case_has(&record->asked, &schedule_axis)
               ? schedule_axis.choices[case_get(&record->asked, &schedule_axis)]
               : NULL;
}

/* Words a way of threading, such as "OpenMP (omp) with 2 threads and a static schedule". */
static char *word_choice(const struct record *record)
{
    const struct strategy_entry *entry = strategy_find(record->asked.strategy);
    char *text = entry ? text_format("%s (%s)", entry->key, record->asked.strategy)
                       : text_format("%s", record->asked.strategy);
    int chunk = case_get(&record->asked, &chunk_axis);
    text_add(&text, " with %d thread%s", record->workers, plural(record->workers));
    if (schedule_of(record))
        text_add(&text, "%s a %s schedule", chunk ? "," : " and", schedule_of(record));
    if (chunk)
        text_add(&text, " and chunks of %d item%s", chunk, plural(chunk));
    return text;
}

/* A break-even point is known only to within some tens of percent, so it gets two digits. */
static double two_digits(double value)
{
    double unit = pow(10, fmax(floor(log10(value)) - 1, 0));
    return isfinite(value) ? round(value / unit) * unit : value;
}

static void print_sizes(const struct advice *advice)
{
    if (isinf(advice->hot.items))
        printf("It did not pay at any size up to %s items.\n",
               whole_phrase(advice->hot.tried).text);
    if (!isfinite(advice->hot.items))
        return;
    printf("%s from about %s items if the loop runs constantly",
           advice->pays ? "It pays" : "It would pay",
           whole_phrase(two_digits(advice->hot.items)).text);
    if (isfinite(advice->idle.items))
        printf(", and from %s after 10 ms idle.\n",
               whole_phrase(two_digits(advice->idle.items)).text);
    else if (isinf(advice->idle.items))
        printf(", but not by %s after 10 ms idle.\n", whole_phrase(advice->idle.tried).text);
    else
        puts(".");
}

/* Prints a text in lines of at most 100 columns. */
static void print_wrapped(const char *text)
{
    enum { WIDTH = 100 };
    while (strlen(text) > WIDTH && memchr(text, ' ', WIDTH)) {
        const char *space = memrchr(text, ' ', WIDTH + 1);
        printf("%.*s\n", (int)(space - text), text);
        text = space + 1;
    }
    puts(text);
}

static void print_words(const struct answer *answer)
{
    const struct record *record = answer->record;
    struct estimate speedup = record_speedup(record);
    char *choice = word_choice(record);
    int items = case_get(&record->asked, &items_axis);
    struct phrase size = phrase("On %s item%s", count_phrase(items).text, plural(items));
    if (record->status == CASE_WRONG && case_is_baseline(&record->asked)) {
        printf("Mend this loop first: %s.\n", record->reason);
    } else if (record->status == CASE_WRONG) {
        printf("Do not thread this loop yet: it gave a wrong answer under\n%s.\n", choice);
    } else if (answer->advice.pays) {
        printf(
            "Use %s.\n%s it is %.2fx faster than sequential code (95%% interval: %.2f to %.2f).\n",
            choice, size.text, speedup.value, speedup.low, speedup.high);
    } else {
        char *text =
            text_format("Stay with sequential code. %s it takes %s, and no way of threading was "
                        "clearly faster. The "
                        "best, %s, ran at %.2fx its speed (95%% interval: %.2f to %.2f).",
                        size.text, duration_phrase(answer->baseline->summary.median.value).text,
                        choice, speedup.value, speedup.low, speedup.high);
        print_wrapped(text);
        free(text);
    }
    print_sizes(&answer->advice);
    const struct diagnosis *diagnosis = &answer->diagnosis;
    double first = answer->advice.first_speedup;
    if (fmax(first / speedup.value, speedup.value / first) > UNSTEADY_FACTOR)
        printf("Seconds earlier the same measured %.2fx, so this machine is unsteady. Ask again.\n",
               first);
    else if (diagnosis->count || diagnosis->remark)
        print_wrapped(diagnosis->count ? diagnosis->texts[0] : diagnosis->remark);
    if (diagnosis->count && diagnosis->causes[0] == CAUSE_RACE) {
        puts("To find the line:");
        print_race_commands(stdout, &record->asked);
    }
    if (answer->code)
        printf("Paste this (it needs %s):\n%s", advice_code_needs(record), answer->code);
    else if (answer->advice.pays)
        puts("That strategy is no library, so there is no code to paste; see docs/strategies.md.");
    free(choice);
}

static json_t *number_or_null(bool applies, double value)
{
    return applies && isfinite(value) ? json_real(value) : json_null();
}

static json_t *count_or_null(bool applies, double value)
{
    return applies && isfinite(value) ? json_integer((json_int_t)value) : json_null();
}

static void print_json(const struct answer *answer)
{
    const struct record *record = answer->record;
    bool pays = answer->advice.pays;
    struct estimate speedup = record_speedup(record);
    json_t *causes = json_array();
    for (int i = 0; i < answer->diagnosis.count; i++)
        json_array_append_new(causes, json_string(cause_names[answer->diagnosis.causes[i]]));
    json_t *object = json_pack(
        "{so si ss? so si so so so so so so ss?}", "strategy",
        json_of_text(pays ? record->asked.strategy : BASELINE_STRATEGY), "threads",
        pays ? record->workers : 1, "schedule", pays ? schedule_of(record) : NULL, "chunk",
        count_or_null(pays && case_has(&record->asked, &chunk_axis),
                      case_get(&record->asked, &chunk_axis)),
        "items", case_get(&record->asked, &items_axis), "speedup",
        number_or_null(pays, speedup.value), "speedup_low", number_or_null(pays, speedup.low),
        "speedup_high", number_or_null(pays, speedup.high), "from_items",
        count_or_null(true, answer->advice.hot.items), "from_items_idle",
        count_or_null(true, answer->advice.idle.items), "causes", causes, "code", answer->code);
    json_dumpf(object, stdout, JSON_REAL_PRECISION(4));
    putchar('\n');
    json_decref(object);
}

static int search_and_report(struct invocation *invocation, struct request *request, int format)
{
    struct experiment *experiment = &invocation->experiment;
    struct answer answer = {0};
    int status = invocation_begin(invocation, "advise");
    if (status ||
        (status = advise(experiment, experiment_run,
                         request_list(request, &threads_axis)->count > 0, &answer.advice)))
        return status;
    if (answer.advice.record >= 0) {
        const struct record *record = answer.record =
            &experiment->results.records[answer.advice.record];
        answer.baseline = results_baseline(&experiment->results, record);
        /* More threads than CPUs win only if the loop blocks, which is worth saying. */
        if (!(record_speedup(record).value >= GOOD_EFFICIENCY * record->workers) ||
            record->workers > usable_cpus())
            diagnose(experiment, answer.advice.record, 1, &answer.diagnosis);
        if (answer.advice.pays)
            answer.code =
                advice_code(record, loop_has_finish(request_options(request, &loop_options)));
    }
    status = invocation_save(invocation);
    if (answer.record)
        (format == FORMAT_JSON ? print_json : print_words)(&answer);
    else if (!experiment->interrupted)
        status = fail(EXIT_UNFINISHED, "there is no advice, since too little could be measured");
    fflush(stdout);
    invocation_tell(invocation);
    diagnosis_free(&answer.diagnosis);
    free(answer.code);
    return status ? status : experiment_status(experiment, false);
}

/* Adds the loop under seq and under each strategy. */
static int add_first_cases(struct invocation *invocation, struct request *request, const char *path)
{
    enum { MOST_RUNS = 9000 };
    const struct results *results = &invocation->experiment.results;
    if (!strchr(path, '/') || strchr(path, ','))
        return fail(EXIT_USAGE,
                    "advise takes the path of one loop, which needs a slash, as in ./mine.so");
    if (invocation->experiment.trials < FEWEST_TRIALS)
        return fail(EXIT_USAGE, "advise needs an interval, so at least --trials %d", FEWEST_TRIALS);
    request->workloads = path;
    request->effort.runs = MOST_RUNS;
    request->runs_given = request->adds_baseline = request->of_a_sweep = true;
    int status = request_add_cases(request, &invocation->experiment);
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
    request.strategies = strategy_is_built(&tbb_entry) ? "omp,tbb,steal" : "omp,steal";
    int format = FORMAT_TEXT;
    struct command_line line = {
        .usage = "% advise ./FILE.so [options]",
        .about =
            "Finds whether your loop is worth threading, and how. It tries strategies, threads, "
            "schedules and\nchunks, and prints the best with its speed-up, the size from which it "
            "pays, and code to paste.",
        .examples = "  % advise ./mine.so\n  % advise ./mine.so --items 5000 --param rounds=8\n",
    };
    const struct option table[] = {
        {.help = "Options:"},
        {"strategy", "LIST", "the strategies to try (default omp,tbb,steal)",
         .text = &request.strategies},
        {"format", NULL, "of the answer", .integer = &format,
         .choices = (const char *const[]){"text", "json", NULL}},
        {"timeout", "SECONDS", "a run that takes longer has hung (default 10; 0 for none)",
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
    if (status == OPTIONS_PARSED) {
        status = add_first_cases(&invocation, &request, argc == 1 ? argv[0] : "");
        status = status ? status : search_and_report(&invocation, &request, format);
    }
    request_free(&request);
    invocation_free(&invocation);
    return status;
}
