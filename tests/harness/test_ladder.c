/* Tests which sizes the search for a break-even point tries, with scripted speed-ups in place of
 * measured ones. */
#include "harness/analyse/ladder.h"
#include "tests/harness/scripted.h"
#include "workloads/sudoku/grid_cases.h"

/* The experiment comes first, so that the scripted measurement can find the rest from it. */
struct scripted_search {
    struct experiment experiment;
    struct estimate (*speedup_at)(int batch);
    double ns_per_grid; /* the baseline's time */
    char *batches;      /* the batches that were measured, in order */
};

/* Stands in for experiment_run. Only the batches get a time, so no other ladder is climbed. */
static int measure_by_script(struct experiment *experiment)
{
    struct scripted_search *search = (struct scripted_search *)experiment;
    int baseline = 0;
    for (; experiment->measured < experiment->results.count; experiment->measured++) {
        struct record *record = &experiment->results.records[experiment->measured];
        int batch = case_get(&record->asked, &batch_axis);
        if (record->asked.workload != &batch_workload || case_has(&record->asked, &threads_axis)) {
            record->status = CASE_FAILED;
        } else if (case_is_baseline(&record->asked)) {
            baseline = record->number;
        } else {
            record->summary.baseline = baseline;
            record->summary.speedup = search->speedup_at(batch);
            record->summary.caveats = isnan(record->summary.speedup.low) ? CAVEAT_OVER_QUOTA : 0;
            record->summary.median.value =
                search->ns_per_grid * batch / record->summary.speedup.value;
            text_add_item(&search->batches, " ", "%d", batch);
        }
    }
    return 0;
}

/* Requires that the search measures exactly `batches`, and returns what it found. The
 * batch of 65,536 always comes second, because the sweep over thread counts measures it. */
static struct finding search_tries(struct estimate (*speedup_at)(int), double ns_per_grid,
                                   const char *batches)
{
    struct scripted_search search = {
        .experiment = {.trials = FEWEST_TRIALS, .results.schema = &bench_schema},
        .speedup_at = speedup_at,
        .ns_per_grid = ns_per_grid};
    struct request request = request_new(&bench_schema);
    request.strategies = "pool";
    assert_int_equal(ladder_begin(&search.experiment, &request), 0);
    g_autofree struct finding *findings = NULL;
    assert_int_equal(ladder_search(&search.experiment, measure_by_script, &findings), 0);
    assert_string_equal(search.batches, batches);
    struct finding found = {0};
    for (const struct finding *each = findings; each->sweep; each++)
        if (each->crossing)
            found = *each;
    free(search.batches);
    experiment_free(&search.experiment);
    request_free(&request);
    return found;
}

/* Two CPUs share the work, and a run has a fixed cost of 20 grids. That breaks even at 40. */
static struct estimate exact(int batch)
{
    double speedup = batch / (20 + batch / 2.0);
    return (struct estimate){speedup, speedup, speedup};
}

static struct estimate doubtful_at_256(int batch)
{
    struct estimate speedup = exact(batch);
    speedup.low = batch == 256 ? 0.9 : speedup.low;
    return speedup;
}

static struct estimate over_quota(int batch)
{
    struct estimate speedup = exact(batch);
    return speedup.value > 1 ? (struct estimate){speedup.value, NAN, NAN} : speedup;
}

static struct estimate never_faster(int batch)
{
    (void)batch;
    return (struct estimate){0.5, 0.5, 0.5};
}

TEST(the_search_climbs_past_two_wins_then_measures_the_point_and_checks_either_side)
{
    struct finding found = search_tries(exact, 5, "4 65536 16 64 256 40 10 160");
    assert_close(found.at.value, 40);
    assert_close(found.quarter.value, 0.4);
    assert_close(found.fourfold.value, 1.6);
    assert_true(finding_confirmed(&found));
}

TEST(the_last_win_must_be_clear)
{
    search_tries(doubtful_at_256, 5, "4 65536 16 64 256 1024 40 10 160");
}

TEST(a_gain_beyond_a_cpu_quota_ends_the_ladder_and_is_not_checked)
{
    search_tries(over_quota, 5, "4 65536 16 64 256");
}

TEST(the_ladder_ends_once_the_baseline_takes_over_10_ms)
{
    assert_true(isinf(search_tries(never_faster, 200000, "4 65536 16 64").at.value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            the_search_climbs_past_two_wins_then_measures_the_point_and_checks_either_side),
        cmocka_unit_test(the_last_win_must_be_clear),
        cmocka_unit_test(a_gain_beyond_a_cpu_quota_ends_the_ladder_and_is_not_checked),
        cmocka_unit_test(the_ladder_ends_once_the_baseline_takes_over_10_ms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
