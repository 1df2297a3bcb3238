#include "commands/bench/program_report.h"

#include <string.h>

#include "harness/analyse/wording.h"
#include "harness/results/overview.h"
#include "support/program.h"
#include "support/table.h"

enum { MOST_LINES = 25, MOST_LISTED_REGIONS = 3 };

/* How much the text says. Each level also has what those before it have. */
enum detail {
    DETAIL_LEAST,      /* the times on one thread and on the most, and the first cause */
    DETAIL_ALL_TIMES,  /* the times on the other numbers of threads */
    DETAIL_REGION,     /* the weightiest OpenMP region, and what the serial part allows */
    DETAIL_TWO_CAUSES, /* the second cause */
    DETAIL_MORE_REGIONS,
    DETAIL_ALL_CAUSES,
};

static int longest_first(const void *left, const void *right)
{
    double a = (*(struct site *const *)left)->region_ns,
           b = (*(struct site *const *)right)->region_ns;
    return (a < b) - (a > b);
}

/* What is said of an OpenMP region, on the most threads. */
struct region_row {
    struct place place;
    double calls, share, speedup;
};

/* Returns a new array of struct region_row, the weightiest first. */
static GArray *regions_of(const struct studied_command *command)
{
    GArray *rows = g_array_new(false, false, sizeof(struct region_row));
    const struct scaling *scaling = &command->scaling;
    const struct profile *profile = &scaling->most->profile;
    if (!command->has_losses || !profile->runs)
        return rows;
    g_ptr_array_sort(profile->sites, longest_first);
    for (guint i = 0;
         i < profile->sites->len && ((struct site *)profile->sites->pdata[i])->calls > 0; i++) {
        const struct site *site = profile->sites->pdata[i];
        double alone_ns =
            ns_a_run(scaling->one, profile_site(&scaling->one->profile, site->place)->region_ns);
        const struct region_row row = {
            .place = site->place,
            .calls = round(site->calls / profile->runs),
            .share = site->region_ns / profile->wall_ns,
            .speedup = alone_ns > 0 ? alone_ns / ns_a_run(scaling->most, site->region_ns) : NAN};
        g_array_append_val(rows, row);
    }
    return rows;
}

/* ---- Sentences. The caller frees each, and NULL means that there is nothing to say. ---- */

static char *word_gain(const struct studied_command *command)
{
    const struct measured_case *most = command->scaling.most;
    int cores = command->scaling.cores;
    if (most == command->scaling.baseline)
        return text_format("%s ran only on one thread, so nothing shows what threads gain.",
                           command->text);
    char *text = text_format(
        "%s runs at %.2f times the baseline's speed with %d thread%s on %d core%s", command->text,
        most->speedup.value, most->threads, plural(most->threads), cores, plural(cores));
    if (command->losses.is_healthy && !command->losses.is_efficient)
        text_add(&text, ". No loss is beyond the noise of its times.");
    else if (command->losses.is_healthy)
        text_add(&text, "%s", cores > 1 ? ". That is about as much as they allow." : ".");
    else if (command->losses.count && most->profile.runs && most->profile.ticks == 0)
        text_add(&text, ".");
    else if (command->losses.count)
        text_add(&text, ". Its losses, as shares of the CPUs' time:");
    else if (command->why_unwatched)
        text_add(&text, ". It could not be watched, since %s.", command->why_unwatched);
    else if (command->losses.is_disturbed)
        text_add(&text, ". Other processes took too much of its CPUs for a cause to be named.");
    else if (most->profile.ticks > 0)
        text_add(&text, ". Nothing that was seen accounts for the loss.");
    else
        text_add(&text, ". It is too brief to be sampled.");
    return text;
}

static char *word_brief_run(const struct studied_command *command)
{
    const struct measured_case *most = command->scaling.most;
    const struct profile *profile = &most->profile;
    if (!profile->runs || profile->ticks > 0)
        return NULL;
    double threads = round(profile->threads_made / profile->runs), whole_ms = most->median_ns / 1e6;
    /* Preloading lengthens the start, so that is found from the timed runs. */
    double starting_ms = fmax(whole_ms - profile_median(profile, profile->inner_ns) / 1e6, 0);
    if (threads == 0)
        return text_format("It makes no threads. Starting the process takes %.2f of its %.2f ms.",
                           starting_ms, whole_ms);
    return text_format(
        "Making and joining %s thread%s takes %.2f of its %.2f ms, and starting the process %.2f.",
        count_phrase(threads).text, plural(threads), thread_cost_ns(most) / 1e6, whole_ms,
        starting_ms);
}

/* While one thread works, the other CPUs are idle, so their idle time shows how long that lasts. */
static char *word_serial_bound(const struct studied_command *command)
{
    const struct measured_case *most = command->scaling.most;
    double serial_ns =
        ns_a_run(most, profile_total(&most->profile, USE_SERIAL)) / (most->profile.cpus - 1);
    if (command->losses.is_disturbed || !(serial_ns > 0.02 * most->median_ns) ||
        serial_ns > 0.9 * most->median_ns)
        return NULL;
    return text_format("Its serial part takes %s, so no number of CPUs can make it "
                       "more than %.1f times as fast as the baseline.",
                       duration_phrase(serial_ns).text,
                       command->scaling.baseline->median_ns / serial_ns);
}

static char *word_hint(const struct studied_command *command)
{
    const struct losses *losses = &command->losses;
    if (command->why_unwatched && losses->count)
        return text_format("It could not be watched, since %s.", command->why_unwatched);
    return losses->count && !losses->named->site->place.line
               ? text_format("Build it with -g to get files and lines.")
               : NULL;
}

/* ---- Text ---- */

/* Prints a line of each side. Of long lines, it shows the part where they begin to differ. */
static void print_both_lines(FILE *out, const char *expected, const char *got)
{
    enum { SHOWN_BYTES = 80 };
    size_t same = 0;
    while (expected && got && expected[same] && expected[same] == got[same])
        same++;
    size_t skipped = same > SHOWN_BYTES * 3 / 4 ? same - SHOWN_BYTES / 2 : 0;
    for (int side = 0; side < 2; side++) {
        const char *line = side ? got : expected;
        g_autofree char *text =
            text_format("  %-13s%s%.*s", side ? "this:" : "baseline:", skipped ? "..." : "",
                        SHOWN_BYTES, line ? line + skipped : "(has no such line)");
        fprintf(out, "%s\n", text);
    }
}

static void print_difference(FILE *out, const struct studied_command *command)
{
    const struct studied_case *studied = command->differing;
    int threads = studied->measured.threads;
    g_autofree char *text = text_format("THE OUTPUT DIFFERS. With %d thread%s, %s ", threads,
                                        plural(threads), command->text);
    if (studied->failing_status)
        text_add(&text, "exits with status %d, where the baseline exits with 0.",
                 studied->failing_status);
    else
        text_add(&text, "does not print what the baseline does. %s",
                 command->output.remark ? command->output.remark
                                        : "If a line may differ, name it with --ignore.");
    put_wrapped(out, text, 0, 0);
    if (command->output.expected || command->output.got)
        print_both_lines(out, command->output.expected, command->output.got);
}

static void print_sanitizer_command(FILE *out, const struct studied_case *studied)
{
    g_autofree char *arguments = NULL;
    for (char **word = studied->argv + 1; *word; word++) {
        g_autofree char *quoted = g_shell_quote(*word);
        text_add(&arguments, " %s", quoted);
    }
    fprintf(out,
            "If that is not meant, threads may race. With the SOURCES, ThreadSanitizer finds the "
            "line:\n"
            "  clang -g -O1 -fsanitize=thread -fopenmp SOURCES -lm -o checked\n"
            "  TSAN_OPTIONS=ignore_noninstrumented_modules=1 OMP_NUM_THREADS=%d ./checked%s\n\n",
            MAX(studied->measured.threads, 2), arguments ? arguments : "");
}

/* Says of each command whose output differs how it does, or else what was checked. */
static void print_check(FILE *out, const struct study *study)
{
    const struct studied_command *differing = NULL, *unchecked = NULL;
    bool is_partial = false;
    for (int i = 0; i < study->count; i++) {
        const struct studied_command *command = &study->commands[i];
        if (command->differing)
            print_difference(out, differing = command);
        if (!unchecked && command->output.verdict == OUTPUT_UNCHECKED)
            unchecked = command;
        is_partial |= command->output.is_partial;
    }
    if (differing) {
        print_sanitizer_command(out, differing->differing);
    } else if (unchecked) {
        g_autofree char *text = text_format("Nothing was checked of what %s prints, since %s.",
                                            unchecked->text, unchecked->output.remark);
        put_wrapped(out, text, 0, 0);
    } else {
        fprintf(out, "Every run printed the same as the baseline%s.\n",
                is_partial ? ", apart from what may vary, such as times" : "");
    }
}

static void print_times(FILE *out, const struct study *study, enum detail detail)
{
    static const char *const headers[] = {"command",       ">threads",         ">median",
                                          ">95% interval", "against baseline", NULL};
    struct table table = {.headers = headers, .fits_terminal = true};
    for (int i = 0; i < study->count; i++) {
        g_autofree char *command = text_format("%s", study->commands[i].text);
        for (int j = 0; j < study->threads.count; j++) {
            const struct record *record = study_record(study, i, j);
            if (detail < DETAIL_ALL_TIMES && j > 0 && j < study->threads.count - 1 &&
                record->status != CASE_FAILED)
                continue;
            struct estimate time = record_has_time(record) ? record->summary.median : NO_ESTIMATE;
            table_row(&table,
                      (const char *const[]){
                          j ? "" : command, phrase("%d", study->threads.values[j]).text,
                          duration_phrase(time.value).text,
                          interval_phrase(time, duration_phrase).text,
                          record->status == CASE_FAILED ? "FAILED" : speedup_phrase(record).text});
        }
    }
    table_print(out, &table, TABLE_TEXT);
}

static void print_regions(FILE *out, const struct studied_command *command, int most)
{
    static const char *const headers[] = {"OpenMP region", ">calls", ">share of the run",
                                          ">speed-up", NULL};
    struct table table = {.headers = headers};
    g_autoptr(GArray) regions = regions_of(command);
    for (int i = 0; i < (int)regions->len && i < most; i++) {
        const struct region_row *row = &g_array_index(regions, struct region_row, i);
        g_autofree char *where = place_words(row->place);
        table_row(&table, (const char *const[]){where, count_phrase(row->calls).text,
                                                phrase("%.0f%%", 100 * row->share).text,
                                                number_phrase(row->speedup).text});
    }
    table_print(out, &table, TABLE_TEXT);
}

/* Prints a text as an item of a list, unless it is NULL, and frees it. */
static void print_item(FILE *out, char *text)
{
    if (text)
        put_list_item(out, text, TABLE_TEXT);
    g_free(text);
}

static void print_losses(FILE *out, const struct studied_command *command, enum detail detail)
{
    g_autofree char *gain = word_gain(command);
    put_paragraph(out, gain, TABLE_TEXT);
    char *brief = word_brief_run(command);
    int causes = detail >= DETAIL_ALL_CAUSES   ? LOSS_KIND_COUNT
                 : detail >= DETAIL_TWO_CAUSES ? 2
                                               : 1;
    /* The sentence about a brief run has the evidence for dispatch already. */
    for (int i = 0; i < MIN(command->losses.count, causes); i++)
        if (!brief || command->losses.named[i].kind != LOSS_DISPATCH || detail >= DETAIL_TWO_CAUSES)
            print_item(out, loss_words(&command->scaling, &command->losses.named[i]));
    print_item(out, brief);
    print_item(out, word_hint(command));
    if (detail >= DETAIL_REGION) {
        print_item(out, word_serial_bound(command));
        print_regions(out, command, detail >= DETAIL_MORE_REGIONS ? MOST_LISTED_REGIONS : 1);
    }
}

/* A command whose output is wrong gets its times, but its losses only if there is room. */
static void print_answer(FILE *out, const struct study *study, enum detail detail)
{
    print_check(out, study);
    print_times(out, study, detail);
    for (int i = 0; i < study->count; i++)
        if (study->commands[i].has_losses &&
            (!study->commands[i].differing || detail >= DETAIL_REGION))
            print_losses(out, &study->commands[i], detail);
}

static int count_lines(const struct study *study, enum detail detail)
{
    g_autofree char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);
    if (!memory)
        out_of_memory();
    print_answer(memory, study, detail);
    fclose(memory);
    int lines = 0;
    for (size_t i = 0; i < size; i++)
        lines += text[i] == '\n';
    return lines;
}

void study_print(FILE *out, const struct study *study)
{
    enum detail detail = DETAIL_ALL_CAUSES;
    while (detail > DETAIL_LEAST && count_lines(study, detail) > MOST_LINES)
        detail--;
    print_answer(out, study, detail);
}

/* ---- JSON ---- */

static json_t *json_of_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

/* Adds the fields of a place to an object, and returns the object. */
static json_t *with_place(json_t *object, struct place place)
{
    json_object_update_new(
        object, json_pack("{so? so? so?}", "file", place.file ? json_of_text(place.file) : NULL,
                          "line", place.line ? json_integer(place.line) : NULL, "function",
                          place.function ? json_of_text(place.function) : NULL));
    return object;
}

/* Returns the spans of the first threads, as far as a figure has room for them. */
static json_t *json_of_timeline(const GArray *spans)
{
    enum { MOST_LANES = 32, MOST_SPANS = 1000 };
    json_t *list = json_array();
    for (guint i = 0; spans && i < spans->len && json_array_size(list) < MOST_SPANS; i++) {
        const struct span *span = &g_array_index(spans, struct span, i),
                          *run = &g_array_index(spans, struct span, 0);
        if (span->worker < MOST_LANES)
            json_array_append_new(list, json_pack("[siII]", span_name(span->kind), span->worker,
                                                  (json_int_t)(span->start_ns - run->start_ns),
                                                  (json_int_t)(span->end_ns - run->start_ns)));
    }
    return list;
}

static void add_for_report(json_t *object, const struct studied_command *command)
{
    g_autofree char *answer = word_gain(command), *brief = word_brief_run(command);
    if (command->differing)
        answer = text_format("The output of %s differs from the baseline's. %s", command->text,
                             intern(answer));
    for (int i = 0; i < command->losses.count; i++)
        text_add(&answer, " %s", intern(loss_words(&command->scaling, &command->losses.named[i])));
    if (brief)
        text_add(&answer, " %s", brief);
    json_t *shares = json_pack("{sf}", "work", command->losses.work_share);
    for (enum loss_kind kind = 0; kind < LOSS_KIND_COUNT; kind++)
        json_object_set_new(shares, loss_names[kind], json_real(command->losses.shares[kind]));
    if (command->why_unwatched || command->losses.is_disturbed)
        g_clear_pointer(&shares, json_decref);
    json_object_update_new(object, json_pack("{ss so* so}", "answer", answer, "shares", shares,
                                             "timeline", json_of_timeline(command->timeline)));
}

json_t *study_json(const struct study *study, bool for_report)
{
    static const char *const verdicts[] = {
        [OUTPUT_SAME] = "same", [OUTPUT_UNCHECKED] = "unchecked", [OUTPUT_DIFFERS] = "differs"};
    json_t *programs = json_array();
    for (const struct studied_command *command = study->commands;
         command < study->commands + study->count; command++) {
        json_t *cases = json_array(), *causes = json_array(), *regions = json_array();
        for (int i = 0; i < study->threads.count; i++) {
            const struct measured_case *each = &command->cases[i].measured;
            json_array_append_new(cases,
                                  json_pack("{si so so so so}", "threads", each->threads,
                                            "median_ns", json_of_number(each->median_ns), "speedup",
                                            json_of_number(each->speedup.value), "speedup_low",
                                            json_of_number(each->speedup.low), "speedup_high",
                                            json_of_number(each->speedup.high)));
        }
        for (const struct loss *loss = command->losses.named;
             loss < command->losses.named + command->losses.count; loss++)
            json_array_append_new(causes,
                                  with_place(json_pack("{ss sf}", "cause", loss_names[loss->kind],
                                                       "share", loss->share),
                                             loss->site->place));
        g_autoptr(GArray) rows = regions_of(command);
        for (guint i = 0; i < rows->len; i++) {
            const struct region_row *row = &g_array_index(rows, struct region_row, i);
            json_array_append_new(
                regions,
                with_place(json_pack("{sI sf so}", "calls", (json_int_t)row->calls, "share",
                                     row->share, "speedup", json_of_number(row->speedup)),
                           row->place));
        }
        json_t *object = json_pack("{so ss so so so}", "command", json_of_text(command->text),
                                   "output", verdicts[command->output.verdict], "cases", cases,
                                   "causes", causes, "regions", regions);
        if (for_report && command->has_losses)
            add_for_report(object, command);
        json_array_append_new(programs, object);
    }
    return programs;
}
