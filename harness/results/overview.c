#include "harness/results/overview.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/program.h"
#include "harness/results/summary.h"
#include "harness/workload.h"

struct phrase interval_phrase(struct estimate estimate, struct phrase (*word)(double))
{
    if (!isfinite(estimate.low) && !isfinite(estimate.high))
        return phrase("-");
    return phrase("%s to %s", word(estimate.low).text,
                  isfinite(estimate.high) ? word(estimate.high).text : "more");
}

/* With fewer runs than this, the 99th percentile is only the maximum, and is not shown. */
static const double RUNS_FOR_P99 = 100;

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

/* Returns the text of a case's "note" column. The caller frees it. */
static char *note_on(const struct record *record, double precision)
{
    const struct summary *summary = &record->summary;
    const struct workload *workload = record->asked.workload;
    if (record->status >= CASE_FAILED)
        return text_format("%s%s%s", record->status == CASE_WRONG ? "WRONG ANSWER" : "FAILED",
                           *record->reason ? ": " : "", record->reason);
    char *note = text_format("%s", status_note(record, precision).text);
    bool total_is_clear = summary->sustained.low > 1 || summary->sustained.high < 1;
    if (summary->caveats & CAVEAT_STALLS && !total_is_clear)
        text_add_item(&note, "; ", "STALLS: any gain may be lost in total");
    else if (summary->caveats & CAVEAT_STALLS)
        text_add_item(&note, "; ", "STALLS: in total it is %s",
                      factor_phrase(summary->sustained.value).text);
    if (summary->caveats & CAVEAT_OTHER_WORK)
        text_add_item(&note, "; ", "NOT THE SAME WORK as the baseline");
    if (summary->caveats & CAVEAT_ABOVE_CPUS)
        text_add_item(&note, "; ", "MORE THAN ITS CPUS can give, so not from threads alone");
    if (workload->note && record_has_time(record) && *workload->note(summary).text)
        text_add_item(&note, "; ", "%s", workload->note(summary).text);
    if (summary->repaid_runs > 1)
        text_add_item(&note, "; ", "start-up repaid after %s runs",
                      whole_phrase(summary->repaid_runs).text);
    return note;
}

static void add_row(struct table *table, const struct record *record, double precision,
                    bool shows_runs)
{
    const struct summary *summary = &record->summary;
    bool timed = record_has_time(record);
    char *label = case_label(&record->asked, &threads_axis), *note = note_on(record, precision);
    const struct phrase none = phrase("-");
    struct phrase p99 =
        phrase("%s%s", summary->inner > 1 ? "~" : "", duration_phrase(summary->p99_ns).text);
    table_row(table, (const char *const[]){
                         label, phrase("%d", record->workers).text,
                         shows_runs ? whole_phrase(summary->runs).text : "",
                         (timed ? duration_phrase(summary->median.value) : none).text,
                         (timed ? interval_phrase(summary->median, duration_phrase) : none).text,
                         (timed && summary->runs >= RUNS_FOR_P99 ? p99 : none).text,
                         (timed ? duration_phrase(summary->of_trials[METRIC_CPU]) : none).text,
                         (timed ? duration_phrase(summary->of_trials[METRIC_FIRST]) : none).text,
                         speedup_phrase(record).text,
                         isnan(summary->baseline) ? "" : sustained_phrase(record).text, note});
    free(label);
    free(note);
}

static void put_footnote(FILE *out, const char *text, enum table_style style)
{
    fprintf(out,
            style == TABLE_HTML   ? "<p class=\"aside\">%s</p>\n"
            : style == TABLE_TEXT ? "%s\n"
                                  : "%s\n\n",
            text);
}

static void put_footnotes(FILE *out, const struct results *results, enum table_style style)
{
    bool has_batched_runs = false;
    double least = NAN, most = NAN;
    for (const struct record *each = results->records; each < results->records + results->count;
         each++) {
        has_batched_runs |= each->summary.inner > 1 && each->summary.runs >= RUNS_FOR_P99;
        if (each->workers > 1) {
            least = fmin(least, each->summary.of_trials[METRIC_ROUND_TRIP]);
            most = fmax(most, each->summary.of_trials[METRIC_ROUND_TRIP]);
        }
    }
    fputs(has_batched_runs || isfinite(least) ? "\n" : "", out);
    if (has_batched_runs)
        put_footnote(out, "~ Too short for the clock: a percentile of means over several runs.",
                     style);
    if (isfinite(least)) {
        struct phrase range = interval_phrase((struct estimate){NAN, least, most}, duration_phrase);
        char *text =
            text_format("A cache line's round trip between two CPUs took %s. Short runs of "
                        "pools depend on it.",
                        most < 1.2 * least ? duration_phrase(most).text : range.text);
        put_footnote(out, text, style);
        free(text);
    }
}

void overview_print(FILE *out, const struct results *results, enum table_style style)
{
    static const char *const headers[] = {"strategy",  ">workers",      ">runs",
                                          ">median",   ">95% interval", ">p99",
                                          ">CPU time", ">first run",    "against baseline",
                                          "sustained", "note",          NULL};
    struct table table = {.headers = headers};
    for (int first = 0; first < results->count; first++) {
        if (results_first_of_work(results, first) != first)
            continue;
        char *title = case_title(&results->records[first].asked, NULL);
        table_section(&table, title);
        free(title);
        for (int i = first; i < results->count; i++) {
            const struct record *record = &results->records[i];
            if (!case_same_work(&record->asked, &results->records[first].asked))
                continue;
            add_row(&table, record, results->precision, style == TABLE_HTML);
        }
    }
    table_print(out, &table, style);
    put_footnotes(out, results, style);
}
