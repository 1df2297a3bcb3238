#include "harness/analyse/explain.h"

#include "harness/results/overview.h"
#include "harness/workload.h"
#include "support/csv.h"
#include "support/program.h"

static const double *shares_in(const struct record *record)
{
    return &record->summary.of_trials[METRIC_SHARES];
}

bool record_is_explained(const struct record *record)
{
    return record_has_time(record) && !isnan(*shares_in(record));
}

static void add_row(struct table *table, const struct record *record)
{
    struct phrase shares[SHARE_COUNT];
    for (int i = 0; i < SHARE_COUNT; i++)
        shares[i] = record_is_explained(record) ? phrase("%.0f%%", 100 * shares_in(record)[i])
                                                : phrase("-");
    g_autofree char *label = case_label(&record->asked, &threads_axis);
    table_row(
        table,
        (const char *const[]){
            label, phrase("%d", record->workers).text,
            duration_phrase(record_has_time(record) ? record->summary.median.value : NAN).text,
            speedup_phrase(record).text, shares[0].text, shares[1].text, shares[2].text,
            shares[3].text});
}

/* Prints one sentence of case `index`, unless an earlier case of the same work has the same. Those
 * that come from a shared experiment are then printed once, after the names of all their cases. */
static void print_sentence(FILE *out, const struct results *results,
                           const struct diagnosis *diagnoses, int index, const char *sentence,
                           enum table_style style)
{
    g_autofree char *text = NULL;
    for (int i = 0; i < results->count; i++) {
        if (!g_strv_contains((const char *const *)diagnoses[i].texts, sentence) ||
            !case_same_work(&results->records[i].asked, &results->records[index].asked))
            continue;
        if (i < index)
            return;
        g_autofree char *label = case_label(&results->records[i].asked, NULL);
        text_add_item(&text, ", ", "%s", label);
    }
    text_add(&text, ": %s", sentence);
    put_list_item(out, text, style);
}

/* Prints the table and the sentences for all the cases that do the same work as case `first`. */
static void print_work(FILE *out, const struct results *results, const struct diagnosis *diagnoses,
                       int first, enum table_style style)
{
    static const char *const headers[] = {"strategy",         ">workers",  ">median",
                                          "against baseline", ">work",     ">contention",
                                          ">imbalance",       ">dispatch", NULL};
    const struct bench_case *work = &results->records[first].asked;
    struct table table = {.headers = headers};
    g_autofree char *title = case_title(work, NULL);
    table_section(&table, title);
    for (int i = first; i < results->count; i++)
        if (case_same_work(&results->records[i].asked, work))
            add_row(&table, &results->records[i]);
    table_print(out, &table, style);
    putc('\n', out);
    bool has_race = false;
    for (int i = first; i < results->count; i++) {
        const struct diagnosis *diagnosis = &diagnoses[i];
        if (!case_same_work(&results->records[i].asked, work))
            continue;
        for (char *const *text = diagnosis->texts; *text; text++)
            print_sentence(out, results, diagnoses, i, *text, style);
        has_race |= diagnosis->count && diagnosis->causes[0] == CAUSE_RACE;
    }
    if (has_race && work->workload->is_user_loop) {
        fputs("\nThreadSanitizer will find the line of the race:\n\n", out);
        print_race_commands(out, work);
    }
}

void explain_print(FILE *out, const struct results *results, const struct diagnosis *diagnoses,
                   enum table_style style)
{
    for (int i = 0; i < results->count; i++) {
        if (results_first_of_work(results, i) == i) {
            fputs(i ? "\n" : "", out);
            print_work(out, results, diagnoses, i, style);
        }
    }
}

void explain_write_csv(FILE *out, const struct results *results, const struct diagnosis *diagnoses)
{
    fputs("case,strategy", out);
    for (int i = 0; i < SHARE_COUNT; i++)
        csv_put_text(out, trial_metrics[METRIC_SHARES + i].column);
    fputs(",causes\n", out);
    for (const struct record *each = results->records; each < results->records + results->count;
         each++) {
        fprintf(out, "%d", each->number);
        csv_put_text(out, each->asked.strategy);
        for (int i = 0; i < SHARE_COUNT; i++)
            csv_put_number(out, record_is_explained(each) ? shares_in(each)[i] : NAN);
        const struct diagnosis *diagnosis = &diagnoses[each - results->records];
        putc(',', out);
        for (int i = 0; i < diagnosis->count; i++)
            fprintf(out, "%s%s", i ? ";" : "", cause_names[diagnosis->causes[i]]);
        putc('\n', out);
    }
}
