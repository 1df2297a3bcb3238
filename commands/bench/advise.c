/* `bench advise` answers "should I thread this loop, and how?", in words or as JSON. */
#include "commands/bench/advise.h"

#include <stdlib.h>
#include <string.h>

#include "commands/bench/advice_code.h"
#include "commands/bench/bench.h"
#include "commands/bench/invocation.h"
#include "harness/analyse/diagnose.h"
#include "harness/analyse/wording.h"
#include "harness/results/summary.h"
#include "strategies/registry.h"
#include "support/program.h"
#include "support/table.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/user_loop.h"

enum { FORMAT_TEXT, FORMAT_JSON };
enum { MOST_LINES = 12, WIDTH = 100 };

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
    char *text = strategy_in_words(&plain, 1, NULL);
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

/* Words what to do, and the figures for it. */
static char *word_verdict(const struct loop_answer *answer)
{
    const struct record *record = answer->record;
    struct estimate speedup = record_speedup(record);
    int items = case_get(&record->asked, &items_axis);
    const struct phrase size = phrase("%s item%s", count_phrase(items).text, plural(items));
    const struct phrase interval = phrase("95%% interval: %.2f to %.2f", speedup.low, speedup.high);
    char *choice = word_choice(record), *text = NULL;
    if (record->status == CASE_WRONG && case_is_baseline(&record->asked))
        text_add(&text, "Mend this loop first. On %s it gave a wrong answer: %s.", size.text,
                 record->reason);
    else if (record->status == CASE_WRONG)
        text_add(&text, "Do not thread this loop yet. On %s it gave a wrong answer under %s: %s.",
                 size.text, choice, record->reason);
    else if (answer->advice.pays)
        text_add(&text, "Use %s. On %s it is %.2fx faster than sequential code (%s).", choice,
                 size.text, speedup.value, interval.text);
    else if (answer->advice.is_unsure)
        text_add(&text,
                 "The times varied too much to be sure. On %s, %s ran at %.2fx the speed of "
                 "sequential code (%s). Ask again on a quieter machine, or with more --trials.",
                 size.text, choice, speedup.value, interval.text);
    else if (record->workers > 1)
        text_add(&text,
                 "Stay with sequential code. On %s it takes %s, and no way of threading was "
                 "clearly faster. For example, %s ran at %.2fx its speed (%s).",
                 size.text, duration_phrase(answer->baseline->summary.median.value).text, choice,
                 speedup.value, interval.text);
    else
        text_add(&text, "Stay with sequential code, since %s.",
                 items == 1 ? "one item cannot be shared among threads" : "there is only one CPU");
    free(choice);
    return text;
}

/* Words the sizes from which threads pay. Returns NULL if they were not measured. */
static char *word_sizes(const struct advice *advice)
{
    if (isnan(advice->hot.items))
        return NULL;
    if (isinf(advice->hot.items))
        return text_format("Threads did not pay at any size up to %s item%s.",
                           count_phrase(advice->hot.tried).text, plural(advice->hot.tried));
    char *text = text_format("%s from about %s items if the loop runs constantly",
                             advice->pays ? "It pays" : "Threads would pay",
                             whole_phrase(two_digits(advice->hot.items)).text);
    if (isfinite(advice->idle.items))
        text_add(&text, ", and from %s after 10 ms idle",
                 whole_phrase(two_digits(advice->idle.items)).text);
    else if (isinf(advice->idle.items))
        text_add(&text, ", but not even at %s after 10 ms idle",
                 whole_phrase(advice->idle.tried).text);
    text_add(&text, ".");
    return text;
}

/* Words the one thing that most needs saying beside the verdict. Returns NULL if there is none. */
static char *word_remark(const struct loop_answer *answer)
{
    const struct diagnosis *diagnosis = &answer->diagnosis;
    double first = answer->advice.first_speedup, last = record_speedup(answer->record).value;
    if (answer->has_failures && answer->record->status != CASE_WRONG)
        return text_format(
            "Some cases crashed or hung, as listed below. Find out why before you rely on this.");
    /* Two figures that both show a loss lead to the same advice, however they differ. */
    if (fmax(first / last, last / first) > UNSTEADY_FACTOR && fmax(first, last) > 1)
        return text_format(
            "Seconds earlier the same case measured %.2fx, so this machine is unsteady. Ask again.",
            first);
    const char *remark = diagnosis->count ? diagnosis->texts[0] : diagnosis->remark;
    if (!remark && answer->advice.pays)
        remark =
            "Of the strategies and schedules tried, this is the simplest that was within 5% of "
            "the fastest.";
    return remark ? text_format("%s", remark) : NULL;
}

/* Prints a text in lines of at most WIDTH columns, unless `out` is NULL. Returns how many lines
 * that takes, which is 0 for a NULL text. */
static int wrap(FILE *out, const char *text)
{
    int lines = 0;
    for (; text && *text; lines++) {
        const char *space = strlen(text) > WIDTH ? memrchr(text, ' ', WIDTH + 1) : NULL;
        size_t length =
            space ? (size_t)(space - text) : strcspn(text, strlen(text) > WIDTH ? " " : "");
        if (out)
            fprintf(out, "%.*s\n", (int)length, text);
        text += length + (text[length] == ' ');
    }
    return lines;
}

/* Prints as many of a text's first sentences as fit in `room` lines. It cuts the others off. */
static void print_what_fits(FILE *out, char *text, int room)
{
    while (wrap(NULL, text) > room) {
        char *last = text;
        for (char *stop = text; (stop = strstr(stop, ". ")); stop++)
            last = stop + 1;
        *last = '\0';
    }
    wrap(out, text);
}

void loop_answer_print(FILE *out, const struct loop_answer *answer)
{
    const struct diagnosis *diagnosis = &answer->diagnosis;
    char *verdict = word_verdict(answer), *sizes = word_sizes(&answer->advice),
         *remark = word_remark(answer);
    int room = MOST_LINES - wrap(out, verdict);
    room -= wrap(out, sizes) + answer->advice.pays; /* One line comes before the code. */
    for (const char *at = answer->code; at && *at; at++)
        room -= *at == '\n';
    bool is_race = diagnosis->count && diagnosis->causes[0] == CAUSE_RACE;
    room -= is_race ? 1 + MOST_RACE_COMMAND_LINES : 0;
    print_what_fits(out, remark, room > 0 ? room : 0);
    if (is_race) {
        fputs("To find the line:\n", out);
        print_race_commands(out, &answer->record->asked);
    }
    if (answer->code)
        fprintf(out, "Open `state` for %d workers, and replace your loop with this (needs %s):\n%s",
                answer->record->workers, advice_code_needs(answer->record), answer->code);
    else if (answer->advice.pays)
        fputs("There is no code to paste for that choice; docs/strategies.md describes it.\n", out);
    free(verdict);
    free(sizes);
    free(remark);
}

static json_t *number_or_null(bool applies, double value)
{
    return applies && isfinite(value) ? json_real(value) : json_null();
}

static json_t *count_or_null(bool applies, double value)
{
    return applies && isfinite(value) ? json_integer((json_int_t)value) : json_null();
}

static void print_json(const struct loop_answer *answer)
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
    struct loop_answer answer = {0};
    int status = invocation_begin(invocation, "advise");
    if (status ||
        (status = advise(experiment, experiment_run,
                         request_list(request, &threads_axis)->count > 0, &answer.advice)))
        return status;
    if (answer.advice.record >= 0) {
        const struct record *record = answer.record =
            &experiment->results.records[answer.advice.record];
        answer.baseline = results_baseline(&experiment->results, record);
        for (int i = 0; i < experiment->results.count; i++)
            answer.has_failures |= experiment->results.records[i].status == CASE_FAILED;
        /* More threads than CPUs win only if the loop blocks, which is worth saying. */
        bool needs_cause = record->status == CASE_WRONG || record->workers > usable_cpus() ||
                           record_speedup(record).value < GOOD_EFFICIENCY * record->workers;
        if (needs_cause && !answer.advice.is_unsure && !experiment->interrupted)
            diagnose(experiment, answer.advice.record, 1, &answer.diagnosis);
        if (answer.advice.pays)
            answer.code =
                advice_code(record, loop_has_finish(request_options(request, &loop_options)));
    }
    status = invocation_save(invocation);
    if (answer.record && format == FORMAT_JSON)
        print_json(&answer);
    else if (answer.record)
        loop_answer_print(stdout, &answer);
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
    const struct int_list *threads = request_list(request, &threads_axis);
    if (strchr(path, ','))
        return fail(EXIT_USAGE, "advise takes one loop, whose path must have no comma");
    for (int i = 0; i < threads->count; i++)
        if (threads->values[i] == 1)
            return fail(EXIT_USAGE,
                        "advise compares threads with seq, so --threads must be at least 2");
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
    char *path = NULL;
    if (status == OPTIONS_PARSED && argc != 1) {
        status = fail(EXIT_USAGE, "advise takes the path of one loop, such as ./mine.so");
    } else if (status == OPTIONS_PARSED) {
        /* A workload is taken for a file only if its name has a slash. */
        path = must_format("%s%s", strchr(argv[0], '/') ? "" : "./", argv[0]);
        status = add_first_cases(&invocation, &request, path);
        status = status ? status : search_and_report(&invocation, &request, format);
    }
    request_free(&request);
    free(path);
    invocation_free(&invocation);
    return status;
}
