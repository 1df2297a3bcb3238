/* `bench advise` answers "should I thread this loop, and how?", in words or as JSON. */
#include "commands/bench/advise.h"

#include <string.h>

#include "commands/bench/bench.h"
#include "commands/bench/invocation.h"
#include "harness/analyse/diagnose.h"
#include "harness/analyse/library.h"
#include "harness/analyse/wording.h"
#include "harness/results/summary.h"
#include "support/program.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/user_loop.h"

enum { FORMAT_TEXT, FORMAT_JSON };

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
    int chunk = case_get(&record->asked, &chunk_axis);
    text_add(&text, " with %d thread%s", record->workers, plural(record->workers));
    if (schedule_of(record))
        text_add(&text, "%s a %s schedule", chunk ? "," : " and", schedule_of(record));
    if (chunk)
        text_add(&text, " and chunks of %d item%s", chunk, plural(chunk));
    return text;
}

/* Words what to do, and the figures for it. */
static char *word_verdict(const struct advice *advice)
{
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
    if (advice->kind == ADVICE_THREADS)
        return text_format("Use %s. On %s it is %.2fx faster than sequential code (%s).", choice,
                           size.text, speedup.value, interval.text);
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
    return text_format("Stay with sequential code. On %s it takes %s, and no way of threading was "
                       "clearly faster. For example, %s ran at %.2fx its speed (%s).",
                       size.text, duration_phrase(advice->baseline->summary.median.value).text,
                       choice, speedup.value, interval.text);
}

/* Words the sizes from which threads pay. They come from too few trials for an interval. Returns
 * NULL if they were not measured. */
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
    char *text = text_format("%s from about %s if the loop runs constantly",
                             advice->kind == ADVICE_THREADS ? "It pays" : "Threads would pay",
                             rounded_count(no_interval(hot->at.value), "item").text);
    if (isfinite(idle->at.value))
        text_add(&text, ", and from %s after 10 ms idle",
                 rounded_count(no_interval(idle->at.value), "item").text);
    else if (isinf(idle->at.value))
        text_add(&text, ", but not even at %s after 10 ms idle", whole_phrase(idle->tried).text);
    text_add(&text, ".");
    return text;
}

/* Words the one thing that most needs saying beside the verdict. Returns NULL if there is none. */
static char *word_remark(const struct loop_answer *answer)
{
    const struct advice *advice = &answer->advice;
    double first = advice->first_speedup, last = record_speedup(advice->record).value;
    if (advice->has_failures)
        return text_format(
            "Some cases crashed or hung, as listed below. Find out why before you rely on this.");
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

void loop_answer_print(FILE *out, const struct loop_answer *answer)
{
    const struct advice *advice = &answer->advice;
    char *paragraphs[] = {word_verdict(advice), word_sizes(advice), word_remark(answer)};
    for (size_t i = 0; i < G_N_ELEMENTS(paragraphs); i++) {
        g_autofree char *paragraph = paragraphs[i];
        if (paragraph)
            put_wrapped(out, paragraph, 0, 0);
    }
    if (answer->diagnosis.count && answer->diagnosis.causes[0] == CAUSE_RACE) {
        fputs("To find the line:\n", out);
        print_race_commands(out, &advice->record->asked);
    }
    if (answer->code)
        fprintf(out, "Open `state` for %d workers, and replace your loop with this (needs %s):\n%s",
                advice->record->workers, library_of(&advice->record->asked)->needs, answer->code);
    else if (advice->kind == ADVICE_THREADS)
        fputs("There is no code to paste for that choice; docs/strategies.md describes it.\n", out);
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
    bool pays = advice->kind == ADVICE_THREADS, has_verdict = advice->kind != ADVICE_OVER_QUOTA;
    struct estimate speedup = record_speedup(record);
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
    json_dumpf(object, out, JSON_REAL_PRECISION(4));
    putc('\n', out);
}

static bool needs_cause(const struct advice *advice)
{
    const struct record *record = advice->record;
    if (advice->kind != ADVICE_THREADS && advice->kind != ADVICE_SEQUENTIAL)
        return advice->kind == ADVICE_WRONG;
    /* More threads than CPUs win only if the loop blocks, which is worth saying. */
    return record->workers > usable_cpus() ||
           record_speedup(record).value < GOOD_EFFICIENCY * record->workers;
}

static int search_and_report(struct invocation *invocation, struct request *request, int format)
{
    struct experiment *experiment = &invocation->experiment;
    struct loop_answer answer = {0};
    struct advice *advice = &answer.advice;
    bool fixed_threads = request_list(request, &threads_axis)->count > 0;
    int status = invocation_begin(invocation, "advise");
    if (status || (status = advise(experiment, experiment_run, fixed_threads, advice)))
        return status;
    if (advice->kind != ADVICE_NONE)
        json_object_set_new(experiment->results.context, "main_case",
                            json_integer(advice->record->number));
    if (needs_cause(advice) && !experiment->interrupted)
        diagnose(experiment, advice->record->number - 1, 1, &answer.diagnosis);
    if (advice->kind == ADVICE_THREADS)
        answer.code =
            library_code(advice->record, loop_has_finish(request_options(request, &loop_options)));
    status = invocation_save(invocation);
    if (advice->kind != ADVICE_NONE)
        (format == FORMAT_JSON ? loop_answer_print_json : loop_answer_print)(stdout, &answer);
    else if (!experiment->interrupted)
        status = fail(EXIT_UNFINISHED, "there is no advice, since too little could be measured");
    fflush(stdout);
    invocation_tell(invocation);
    diagnosis_free(&answer.diagnosis);
    g_free(answer.code);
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
    g_autofree char *path = NULL;
    if (status == OPTIONS_PARSED && argc != 1) {
        status = fail(EXIT_USAGE, "advise takes the path of one loop, such as ./mine.so");
    } else if (status == OPTIONS_PARSED) {
        /* A workload is taken for a file only if its name has a slash. */
        path = g_strdup_printf("%s%s", strchr(argv[0], '/') ? "" : "./", argv[0]);
        status = add_first_cases(&invocation, &request, path);
        status = status ? status : search_and_report(&invocation, &request, format);
    }
    request_free(&request);
    invocation_free(&invocation);
    return status;
}
