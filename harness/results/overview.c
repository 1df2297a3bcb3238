#include "harness/results/overview.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/program.h"
#include "harness/workload.h"

struct phrase interval_phrase(struct estimate estimate, struct phrase (*word)(double))
{
    if (!isfinite(estimate.low) && !isfinite(estimate.high))
        return phrase("-");
    return phrase("%s to %s", word(estimate.low).text,
                  isfinite(estimate.high) ? word(estimate.high).text : "more");
}

static struct phrase speedup_phrase(const struct record *record)
{
    struct estimate speedup = record->summary.speedup;
    if (record->summary.baseline == record->number)
        return phrase("baseline");
    if (!isfinite(speedup.value))
        return phrase("-");
    if (speedup.low <= 1 && speedup.high >= 1)
        return phrase("no clear difference");
    return phrase("%sx %s%s", number_phrase(fmax(speedup.value, 1 / speedup.value)).text,
                  speedup.value >= 1 ? "faster" : "slower", isnan(speedup.low) ? " (unsure)" : "");
}

/* What else a reader of this row needs. The caller frees it. */
static char *note_on(const struct record *record)
{
    const struct summary *summary = &record->summary;
    switch (record->status) {
    case CASE_WRONG:
        return must_format("WRONG ANSWER%s%s", *record->reason ? ": " : "", record->reason);
    case CASE_FAILED:
        return must_format("FAILED%s%s", *record->reason ? ": " : "", record->reason);
    case CASE_PARTIAL:
        return must_format("partial: interrupted after %.0f runs", summary->runs);
    case CASE_TIMEOUT:
        return must_format("timeout in %.0f of %.0f runs", summary->timeouts, summary->runs);
    case CASE_BUDGET:
        return must_format("ended by --budget after %.0f runs", summary->runs);
    case CASE_OK:
        break;
    }
    const struct workload *workload = record->asked.workload;
    return must_format("%s", workload->note ? workload->note(summary).text : "");
}

static void add_row(struct table *table, const struct record *record)
{
    const struct summary *summary = &record->summary;
    bool timed = record_has_time(record);
    char *label = case_label(&record->asked, &threads_axis), *note = note_on(record);
    struct phrase none = phrase("-"), workers = phrase("%d", record->workers);
    struct phrase median = timed ? duration_phrase(summary->median.value) : none;
    struct phrase interval = timed ? interval_phrase(summary->median, duration_phrase) : none;
    struct phrase p99 =
        timed ? phrase("%s%s", summary->inner > 1 ? "~" : "", duration_phrase(summary->p99_ns).text)
              : none;
    struct phrase cpu = timed ? duration_phrase(summary->of_trials[METRIC_CPU]) : none;
    table_row(table, (const char *const[]){label, workers.text, median.text, interval.text,
                                           p99.text, cpu.text, speedup_phrase(record).text, note});
    free(label);
    free(note);
}

void overview_print(FILE *out, const struct results *results, enum table_style style)
{
    static const char *const headers[] = {"strategy",         ">workers", ">median",
                                          ">95% interval",    ">p99",     ">CPU time",
                                          "against baseline", "note",     NULL};
    struct table table = {headers};
    bool *shown = must_alloc((size_t)results->count, sizeof *shown), means = false;
    for (int first = 0; first < results->count; first++) {
        if (shown[first])
            continue;
        char *title = case_title(&results->records[first].asked, NULL);
        table_section(&table, title);
        free(title);
        for (int i = first; i < results->count; i++) {
            const struct record *record = &results->records[i];
            if (!case_same_work(&record->asked, &results->records[first].asked))
                continue;
            add_row(&table, record);
            shown[i] = true;
            means |= record->summary.inner > 1;
        }
    }
    free(shown);
    table_print(out, &table, style);
    if (means)
        fprintf(out, "\n%s~ Too short for the clock: a percentile of means over several runs.%s\n",
                style == TABLE_HTML ? "<p>" : "", style == TABLE_HTML ? "</p>" : "");
}
