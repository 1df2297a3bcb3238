/* Tests the table that a benchmark ends with, and the words beneath it, on scripted times. */
#include <string.h>

#include "harness/results/overview.h"
#include "tests/harness/scripted.h"

/* Returns the overview, with each line break as a space, and frees the results. It also requires
 * every line to fit a terminal. */
static char *overview_of(struct results *results)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    results_summarise(results);
    overview_print(out, results, TABLE_TEXT, false);
    fclose(out);
    results_free(results);
    for (char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
        assert_in_range(end - line, 0, 100);
        *end = ' ';
    }
    return text;
}

static void assert_says(struct results *results, const char *words)
{
    char *text = overview_of(results);
    if (!strstr(text, words))
        fail_msg("\"%s\" is not in: %s", words, text);
    free(text);
}

/* Adds a seq that takes 300 ns, and a pool with these runs in each round. */
static struct results *race(struct results *results, int rounds, int runs, const double *times)
{
    script_repeated(results, "seq", rounds, TIMES(300))->workers = 1;
    script_repeated(results, "pool", rounds, runs, times);
    return results;
}

TEST(the_sentence_names_a_winner_only_if_the_gain_is_clear_and_survives_stalls)
{
    struct results results = {0};
    assert_says(race(&results, 6, TIMES(200)),
                "pool gains most here: it is 1.5 times as fast as seq.");
    assert_says(race(&results, 6, TIMES(400)), "Nothing here clearly beats seq");
    assert_says(race(&results, 5, TIMES(200)), "More trials are needed");
    assert_says(race(&results, 6, TIMES(200, 200, 9000)), "Once stalls are counted, nothing");
    script_repeated(&results, "spec", 6, TIMES(5000));
    assert_says(&results, "A typical run takes 5.00 us; to see whether threads pay, add seq");
}

TEST(a_note_on_stalls_gives_the_total_only_if_there_was_a_gain_to_lose)
{
    struct results results = {0};
    script_repeated(&results, "seq", 6, TIMES(3e8));
    script_repeated(&results, "pool", 6, TIMES(2e8, 2e8, 14e8));
    assert_says(&results, "STALLS: 2.00x slower in total");
    assert_says(race(&results, 6, TIMES(200, 200, 1400)), "STALLS: gain in doubt");
    assert_says(race(&results, 6, TIMES(400, 400, 1400)), "  STALLS  ");
}

TEST(the_sentence_counts_the_tables_in_which_something_wins)
{
    struct results results = {0};
    race(&results, 6, TIMES(250));
    script_repeated(&results, "omp", 6, TIMES(200));
    race(&results, 6, TIMES(400));
    for (int i = 3; i < 5; i++)
        case_set(&results.records[i].asked, &gap_axis, 10);
    char *text = overview_of(&results);
    assert_non_null(strstr(text, "beaten in 1 of the 2 tables"));
    assert_non_null(strstr(text, "where omp is 1.5 times as fast."));
    free(text);
}

static bool mentions_round_trip(double pool_ns)
{
    struct results results = {0};
    race(&results, 1, TIMES(pool_ns));
    for (int i = 0; i < 2; i++)
        results.records[i].trials->metrics[METRIC_ROUND_TRIP] = 100;
    char *text = overview_of(&results);
    bool mentioned = strstr(text, "round trip") && strstr(text, "more than the interval");
    free(text);
    return mentioned;
}

TEST(the_round_trip_is_given_only_for_short_threaded_runs)
{
    assert_true(mentions_round_trip(19e3));
    assert_false(mentions_round_trip(21e3));
}

TEST(names_and_notes_of_any_length_fit_a_terminal_and_lose_nothing)
{
    for (int length = 1; length < 90; length++) {
        struct results results = {0};
        const struct phrase name = phrase("%0*d", length, 7);
        race(&results, 6, TIMES(200, 200, 9000));
        struct record *failed = script_repeated(&results, name.text, 6, TIMES(100));
        record_mark(failed, CASE_FAILED, "the trial crashed");
        char *text = overview_of(&results);
        assert_non_null(strstr(text, name.text));
        assert_non_null(strstr(text, "FAILED: the trial crashed"));
        assert_non_null(strstr(text, "STALLS: the median flatters"));
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sentence_names_a_winner_only_if_the_gain_is_clear_and_survives_stalls),
        cmocka_unit_test(a_note_on_stalls_gives_the_total_only_if_there_was_a_gain_to_lose),
        cmocka_unit_test(the_sentence_counts_the_tables_in_which_something_wins),
        cmocka_unit_test(the_round_trip_is_given_only_for_short_threaded_runs),
        cmocka_unit_test(names_and_notes_of_any_length_fit_a_terminal_and_lose_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
