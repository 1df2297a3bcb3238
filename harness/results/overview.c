#include "harness/results/overview.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

#include "harness/results/summary.h"
#include "harness/workload.h"
#include "support/program.h"

struct phrase interval_phrase(struct estimate estimate, struct phrase (*word)(double))
{
    if (!isfinite(estimate.low) && !isfinite(estimate.high))
        return phrase("-");
    return phrase("%s to %s", word(estimate.low).text,
                  isfinite(estimate.high) ? word(estimate.high).text : "more");
}

/* With fewer runs than this, the 99th percentile is only the maximum, and is not shown. */
static const double RUNS_FOR_P99 = 100;

/* A run of a pool passes a few cache lines between CPUs, and each round trip can take most of a
 * microsecond. That is a tenth or more of any run that is shorter than this. */
static const double SHORT_RUN_NS = 20e3;

static struct phrase factor_phrase(double speedup)
{
    if (!isfinite(speedup))
        return phrase("-");
    return phrase("%sx %s", number_phrase(fmax(speedup, 1 / speedup)).text,
                  speedup >= 1 ? "faster" : "slower");
}

struct phrase speedup_phrase(const struct record *record)
{
    struct estimate speedup = record->summary.speedup;
    if (record->summary.baseline == record->number)
        return phrase("baseline");
    if (!isfinite(speedup.value))
        return phrase(record->summary.caveats & CAVEAT_RACY ? "RACY" : "-");
    if (isnan(speedup.low))
        return phrase("%s (unsure)", factor_phrase(speedup.value).text);
    double percent = 100 * stats_uncertainty(speedup);
    if (percent >= 100 && speedup.low <= 1 && speedup.high >= 1)
        return phrase("no clear difference");
    if (percent >= 100)
        return phrase("at least %s",
                      factor_phrase(speedup.low > 1 ? speedup.low : speedup.high).text);
    return phrase("%s +/-%.*f%%",
                  speedup.low <= 1 && speedup.high >= 1 ? "no clear difference"
                                                        : factor_phrase(speedup.value).text,
                  percent < 9.95, percent);
}

static struct phrase sustained_phrase(const struct record *record)
{
    struct estimate sustained = record->summary.sustained;
    if (record->summary.baseline == record->number)
        return (struct phrase){""};
    return sustained.low <= 1 && sustained.high >= 1 ? phrase("unclear")
                                                     : factor_phrase(sustained.value);
}

static struct phrase status_note(const struct record *record, double precision)
{
    const struct summary *summary = &record->summary;
    if (record->status == CASE_PARTIAL)
        return phrase("partial: interrupted after %.0f runs", summary->runs);
    if (record->status == CASE_TIMEOUT)
        return phrase("timeout in %.0f of %.0f runs", summary->timeouts, summary->runs);
    if (record->status == CASE_BUDGET)
        return phrase("ended by --budget after %.0f runs%s", summary->runs,
                      100 * record_uncertainty(record) <= precision || precision == 0
                          ? ""
                          : ", short of --precision");
    if (precision > 0 && summary->baseline != record->number)
        return phrase("reached --precision in %.0f trials", summary->trials);
    return (struct phrase){""};
}

/* Words what stalls leave of a case's gain. A case that is slower anyway gets no figure, because
 * that would change no decision. */
static struct phrase stalls_note(const struct summary *summary)
{
    if (summary->speedup.value <= 1)
        return phrase("STALLS");
    if (summary->sustained.low > 1 || summary->sustained.high < 1)
        return phrase("STALLS: %s in total", factor_phrase(summary->sustained.value).text);
    return phrase("STALLS: gain in doubt");
}

/* Returns the text of a case's "note" column. The caller frees it. */
static char *note_on(const struct record *record, double precision, bool wide)
{
    const struct summary *summary = &record->summary;
    const struct workload *workload = record->asked.workload;
    if (record->status >= CASE_FAILED)
        return text_format("%s%s%s", record->status == CASE_WRONG ? "WRONG ANSWER" : "FAILED",
                           *record->reason ? ": " : "", record->reason);
    char *note = text_format("%s", status_note(record, precision).text);
    if (summary->caveats & CAVEAT_STALLS)
        text_add_item(&note, "; ", "%s", stalls_note(summary).text);
    if (summary->caveats & CAVEAT_OVER_QUOTA)
        text_add_item(&note, "; ", "OVER QUOTA");
    if (summary->caveats & CAVEAT_OTHER_WORK)
        text_add_item(&note, "; ", "OTHER WORK");
    if (summary->caveats & CAVEAT_ABOVE_CPUS)
        text_add_item(&note, "; ", "ABOVE ITS CPUS");
    if (workload->note && record_has_time(record) && *workload->note(summary).text)
        text_add_item(&note, "; ", "%s", workload->note(summary).text);
    if (wide && summary->repaid_runs > 1)
        text_add_item(&note, "; ", "start-up repaid after %s runs",
                      whole_phrase(summary->repaid_runs).text);
    return note;
}

static bool has_p99(const struct record *record)
{
    return record_has_time(record) && record->summary.runs >= RUNS_FOR_P99;
}

/* Adds a case's row. Unless the table is wide, the cells of the extra columns are left empty, and
 * the table then leaves those columns out. */
static void add_row(struct table *table, const struct record *record, double precision, bool wide)
{
    const struct summary *summary = &record->summary;
    bool timed = record_has_time(record);
    g_autofree char *label = case_label(&record->asked, &threads_axis);
    g_autofree char *note = note_on(record, precision, wide);
    const struct phrase none = phrase("-");
    struct phrase p99 =
        phrase("%s%s", summary->inner > 1 ? "~" : "", duration_phrase(summary->p99_ns).text);
    struct phrase cpu = timed ? duration_phrase(summary->of_trials[METRIC_CPU]) : none;
    struct phrase first = timed ? duration_phrase(summary->of_trials[METRIC_FIRST]) : none;
    table_row(
        table,
        (const char *const[]){
            label, phrase("%d", record->workers).text, wide ? whole_phrase(summary->runs).text : "",
            (timed ? duration_phrase(summary->median.value) : none).text,
            (timed ? interval_phrase(summary->median, duration_phrase) : none).text,
            wide ? (has_p99(record) ? p99 : none).text : "", wide ? cpu.text : "",
            wide ? first.text : "", isnan(summary->baseline) ? "" : speedup_phrase(record).text,
            wide && !isnan(summary->baseline) ? sustained_phrase(record).text : "", note});
}

static void put_table(FILE *out, const struct results *results, enum table_style style, bool wide)
{
    static const char *const headers[] = {"strategy",  ">workers",      ">runs",
                                          ">median",   ">95% interval", ">p99",
                                          ">CPU time", ">first run",    "against baseline",
                                          "sustained", "note",          NULL};
    struct table table = {.headers = headers, .fits_terminal = !wide};
    for (int first = 0; first < results->count; first++) {
        if (results_first_of_work(results, first) != first)
            continue;
        g_autofree char *title = case_title(&results->records[first].asked, NULL);
        table_section(&table, title);
        for (int i = first; i < results->count; i++)
            if (case_same_work(&results->records[i].asked, &results->records[first].asked))
                add_row(&table, &results->records[i], results->precision, wide);
    }
    table_print(out, &table, style);
}

/* What the sentence beneath the table is made from. A rival is a case that has a speed-up against a
 * baseline other than itself, and it wins if it is clearly faster, even once stalls are counted. */
struct standings {
    int sections, sections_won;
    const struct record *quickest, *slowest; /* by their medians; NULL if no case has a time */
    const struct record *rival;  /* any rival, but one with an interval if there is one */
    const struct record *winner; /* the winner with the greatest speed-up, or NULL */
    bool has_seq, stalls_undid_a_gain, is_over_quota;
};

static void add_to_standings(struct standings *standings, const struct record *record)
{
    const struct summary *summary = &record->summary;
    if (!standings->quickest || summary->median.value < standings->quickest->summary.median.value)
        standings->quickest = record;
    if (!standings->slowest || summary->median.value > standings->slowest->summary.median.value)
        standings->slowest = record;
    if (summary->baseline == record->number || !isfinite(summary->speedup.value))
        return;
    if (!standings->rival || !isnan(summary->speedup.low))
        standings->rival = record;
    struct estimate speedup = record_speedup(record);
    if (speedup.low > 1 &&
        (!standings->winner || speedup.value > record_speedup(standings->winner).value))
        standings->winner = record;
    standings->is_over_quota |= summary->caveats & CAVEAT_OVER_QUOTA;
    standings->stalls_undid_a_gain |= summary->speedup.low > 1 && !(speedup.low > 1);
}

static struct standings standings_of(const struct results *results)
{
    struct standings standings = {0};
    g_autofree bool *won = g_new0(bool, (size_t)results->count); /* by a section's first case */
    for (int i = 0; i < results->count; i++) {
        const struct record *record = &results->records[i];
        int first = results_first_of_work(results, i);
        standings.sections += first == i;
        standings.has_seq |= case_is_baseline(&record->asked);
        if (!record_has_time(record))
            continue;
        add_to_standings(&standings, record);
        if (record->summary.baseline != record->number && record_speedup(record).low > 1) {
            standings.sections_won += !won[first];
            won[first] = true;
        }
    }
    return standings;
}

/* Words a table that has no speed-ups. The caller frees the text. */
static char *word_times(const struct standings *standings)
{
    if (!standings->quickest)
        return text_format("No case has a time to show.");
    char *text = text_format("A typical run takes %s%s",
                             standings->quickest == standings->slowest ? "" : "from ",
                             duration_phrase(standings->quickest->summary.median.value).text);
    if (standings->quickest != standings->slowest)
        text_add(&text, " to %s", duration_phrase(standings->slowest->summary.median.value).text);
    if (!standings->has_seq)
        text_add(&text, "; to see whether threads pay, add seq to --strategy");
    text_add(&text, ".");
    return text;
}

/* Words a table in which some case beats its baseline. The caller frees the text. */
static char *word_win(const struct standings *standings, const char *baseline)
{
    const struct record *winner = standings->winner;
    g_autofree char *label = case_label(&winner->asked, NULL);
    char *text = NULL;
    double speedup = record_speedup(winner).value;
    int decimals = speedup < 1.1 ? 2 : speedup < 10;
    if (standings->sections > 1) {
        g_autofree char *title = case_title(&winner->asked, NULL);
        text_add(&text,
                 "The baseline is beaten in %d of the %d tables, most of all in \"%s\", where %s "
                 "is %.*f times as fast",
                 standings->sections_won, standings->sections, title, label, decimals, speedup);
    } else {
        text_add(&text, "%s gains most here: it is %.*f times as fast as %s", label, decimals,
                 speedup, baseline);
    }
    if (winner->summary.caveats & CAVEAT_STALLS)
        text_add(&text, ", with its stalls counted");
    if (winner->summary.caveats & CAVEAT_OTHER_WORK)
        text_add(&text, ", though it did a different amount of work");
    text_add(&text, ".");
    return text;
}

/* Returns one sentence that says what the table means. The caller frees it. */
static char *word_meaning(const struct results *results)
{
    const struct standings standings = standings_of(results);
    const struct record *rival = standings.winner ? standings.winner : standings.rival;
    const struct record *base = rival ? results_baseline(results, rival) : NULL;
    if (!base)
        return word_times(&standings);
    g_autofree char *baseline = case_label(&base->asked, NULL);
    if (standings.winner)
        return word_win(&standings, baseline);
    if (standings.is_over_quota)
        return text_format("Under this CPU quota, it is unknown whether anything beats %s.",
                           baseline);
    if (isnan(rival->summary.speedup.low))
        return text_format("More trials are needed to say whether anything beats %s.", baseline);
    if (standings.stalls_undid_a_gain)
        return text_format("Once stalls are counted, nothing here clearly beats %s.", baseline);
    return text_format("Nothing here clearly beats %s%s.", baseline,
                       case_is_baseline(&base->asked) ? ", which uses no extra threads" : "");
}

/* Explains each caveat that the table has. */
static void put_caveats(FILE *out, const struct results *results, enum table_style style)
{
    static const struct {
        enum caveat caveat;
        const char *text;
    } footnotes[] = {
        {CAVEAT_STALLS, "STALLS: the median flatters this case. Some of its runs are held up, by "
                        "other programs for example, so it does worse in total."},
        {CAVEAT_OTHER_WORK, "OTHER WORK: this case did more or less work than the baseline, so "
                            "threads alone do not explain its time."},
        {CAVEAT_ABOVE_CPUS, "ABOVE ITS CPUS: the speed-up is greater than the number of CPUs in "
                            "use, so threads alone do not explain it."},
        {CAVEAT_OVER_QUOTA,
         "OVER QUOTA: this case has more threads than the CPU quota can keep busy. "
         "Its gain might not last in a real program, so it gets no verdict."},
        {CAVEAT_RACY, "RACY: this case has a data race on purpose. Its answer cannot be trusted, "
                      "so it gets no speed-up."},
    };
    unsigned caveats = 0;
    for (int i = 0; i < results->count; i++)
        caveats |= results->records[i].summary.caveats;
    for (size_t i = 0; i < sizeof footnotes / sizeof *footnotes; i++)
        if (caveats & footnotes[i].caveat)
            put_paragraph(out, footnotes[i].text, style);
}

void put_round_trip(FILE *out, const struct results *results, enum table_style style)
{
    double least = NAN, most = NAN;
    for (const struct record *each = results->records; each < results->records + results->count;
         each++) {
        if (each->workers > 1 && record_has_time(each) &&
            each->summary.median.value < SHORT_RUN_NS) {
            least = fmin(least, each->summary.of_trials[METRIC_ROUND_TRIP]);
            most = fmax(most, each->summary.of_trials[METRIC_ROUND_TRIP]);
        }
    }
    if (!isfinite(least))
        return;
    struct phrase range = interval_phrase((struct estimate){NAN, least, most}, duration_phrase);
    g_autofree char *text = text_format(
        "If you measure again, threaded runs of under %.0f us may differ by more than the "
        "intervals allow. They depend on the round trip of data from one CPU to another and back, "
        "which took %s here but can change on a virtual machine.",
        SHORT_RUN_NS / 1e3, most < 1.2 * least ? duration_phrase(most).text : range.text);
    put_paragraph(out, text, style);
}

void overview_print(FILE *out, const struct results *results, enum table_style style, bool wide)
{
    put_table(out, results, style, wide);
    if (style != TABLE_HTML) {
        g_autofree char *meaning = word_meaning(results);
        put_paragraph(out, meaning, style);
    }
    put_caveats(out, results, style);
    bool has_p99_of_means = false;
    for (int i = 0; i < results->count; i++)
        has_p99_of_means |= has_p99(&results->records[i]) && results->records[i].summary.inner > 1;
    if (wide && has_p99_of_means)
        put_paragraph(out,
                      "~ These runs are too short to time singly, so the percentile is of means "
                      "over several runs.",
                      style);
    put_round_trip(out, results, style);
}
