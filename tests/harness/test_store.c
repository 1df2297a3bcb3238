/* Tests the CSV reader and writer, and that result files can be written and read back. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/results/store.h"
#include "harness/results/summary.h"
#include "support/csv.h"
#include "support/program.h"
#include "tests/unit.h"
#include "workloads/registry.h"

enum { TRIALS = 6, RUNS_EACH = 3 };

TEST(fields_are_quoted_when_they_must_be_and_unknown_numbers_are_empty)
{
    char text[128] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    csv_put_text(out, "plain");
    csv_put_text(out, "a,\"b\"");
    csv_put_text(out, "two\nlines");
    csv_put_text(out, "=1+1");
    csv_put_text(out, "'@a");
    csv_put_number(out, NAN);
    csv_put_number(out, INFINITY);
    csv_put_number(out, 0.25);
    csv_put_number(out, 123456789012.0);
    fclose(out);
    assert_string_equal(text,
                        ",plain,\"a,\"\"b\"\"\",two\\x0alines,'=1+1,''@a,,,0.25,123456789012");
}

TEST(a_spreadsheets_dialect_is_read)
{
    char text[] = "\xef\xbb\xbf\"name\";ns\r\n;\r\n\"a;\"\"b\"\"\r\nc\";1,5\r\nlast;";
    struct csv_reader reader = {.stream = fmemopen(text, strlen(text), "r")};
    double value;
    assert_true(csv_read(&reader));
    assert_string_equal(reader.fields[0], "name");
    assert_true(csv_read(&reader) && reader.line == 3 && reader.count == 2);
    assert_string_equal(reader.fields[0], "a;\"b\"\nc");
    assert_true(csv_number(reader.fields[1], &value) && value == 1.5);
    assert_true(csv_read(&reader) && reader.line == 5 && !reader.ended_line);
    assert_true(csv_number(reader.fields[1], &value) && isnan(value));
    assert_false(csv_read(&reader));
    assert_null(reader.error);
    fclose(reader.stream);
    assert_false(csv_number("12 ns", &value) || csv_number("-1", &value) ||
                 csv_number("inf", &value));
}

static void add_case(struct results *results, const char *strategy, double ns)
{
    struct bench_case asked = case_new(&check_workload, "check");
    snprintf(asked.strategy, sizeof asked.strategy, "%s", strategy);
    snprintf(asked.input, sizeof asked.input, " a \"b\", c");
    case_set(&asked, &threads_axis, 3);
    struct record *record = results_add(results, &asked);
    record->workers = 2;
    record->cut = CUT_COURSE;
    record->samples = g_new0(struct sample, TRIALS * RUNS_EACH);
    record->trials = g_new0(struct trial, TRIALS);
    for (int round = 0; round < TRIALS; round++)
        record->trials[record->trial_count++] =
            (struct trial){.round = round, .runs = RUNS_EACH, .inner = 1};
    for (int run = 0; run < TRIALS * RUNS_EACH; run++)
        record->samples[record->sample_count++] = sample_new(ns * (8 + run));
}

struct fixture {
    char folder[sizeof "/tmp/sudoku-bench-XXXXXX"];
    char *paths[FILE_JSON + 1];
    struct results results;
    int real_stderr;
    FILE *messages;
};

static int write_results(void **state)
{
    struct fixture *fixture = *state = g_new0(struct fixture, 1);
    *fixture = (struct fixture){"/tmp/sudoku-bench-XXXXXX",
                                .results = {.schema = &bench_schema, .context = json_object()},
                                .real_stderr = dup(STDERR_FILENO), .messages = tmpfile()};
    assert_non_null(mkdtemp(fixture->folder));
    fixture->paths[FILE_RUNS] = g_strdup_printf("%s/run.csv", fixture->folder);
    fixture->paths[FILE_SUMMARY] = g_strdup_printf("%s/run.summary.csv", fixture->folder);
    fixture->paths[FILE_JSON] = g_strdup_printf("%s/run.json", fixture->folder);
    json_object_set_new(fixture->results.context, "format_version", json_integer(FORMAT_VERSION));
    add_case(&fixture->results, "seq", 100);
    add_case(&fixture->results, "-/my, pool.so", 25);
    results_summarise(&fixture->results);
    return store_write(&fixture->results, fixture->paths[FILE_RUNS]);
}

/* Fails if anything but the three files was left in the folder. */
static int remove_results(void **state)
{
    struct fixture *fixture = *state;
    for (enum result_file file = FILE_RUNS; file <= FILE_JSON; file++) {
        unlink(fixture->paths[file]);
        free(fixture->paths[file]);
    }
    int status = rmdir(fixture->folder);
    results_free(&fixture->results);
    fclose(fixture->messages);
    close(fixture->real_stderr);
    free(fixture);
    return status;
}

static void either_csv_gives_back_the_cases_and_their_summary(void **state)
{
    struct fixture *fixture = *state;
    for (enum result_file file = FILE_RUNS; file <= FILE_SUMMARY; file++) {
        struct results loaded = {.schema = &bench_schema};
        assert_int_equal(store_load(&loaded, fixture->paths[file]), 0);
        assert_int_equal(loaded.count, 2);
        assert_non_null(loaded.context);
        for (int i = 0; i < 2; i++)
            assert_true(case_equal(&loaded.records[i].asked, &fixture->results.records[i].asked));
        const struct summary *summary = &loaded.records[1].summary;
        assert_true(summary->runs == TRIALS * RUNS_EACH && summary->trials == (double)TRIALS);
        assert_true(summary->median.value == 412.5 && summary->mean.value == 412.5);
        assert_true(summary->median.low == 225 && summary->median.high == 600);
        assert_true(summary->min_ns == 200 && summary->max_ns == 625);
        assert_true(summary->speedup.value == 4 && loaded.records[1].workers == 2);
        assert_int_equal(loaded.records[1].cut, CUT_COURSE);
        results_free(&loaded);
    }
}

static void lines_above_the_header_change_nothing(void **state)
{
    static const char *const lines[] = {"sep=,\r\n", "Results; by strategy\n\n",
                                        "strategy,,,\n,,,\n",
                                        "\xef\xbb\xbf\"Monday's \"\"run\"\"\nof two\"\t\n"};
    struct fixture *fixture = *state;
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        for (enum result_file file = FILE_RUNS; file <= FILE_SUMMARY; file++) {
            char text[16384];
            FILE *stream = fopen(fixture->paths[file], "r+");
            assert_non_null(stream);
            size_t length = fread(text, 1, sizeof text, stream);
            assert_true(feof(stream));
            assert_int_equal(fseek(stream, 0, SEEK_SET), 0);
            fputs(lines[i], stream);
            fwrite(text, 1, length, stream);
            fclose(stream);
        }
        either_csv_gives_back_the_cases_and_their_summary(state);
    }
}

/* Loads a runs file that has two times, and returns the first, or NAN if the file is refused. */
static double first_of_two_times(struct fixture *fixture, char separator, const char *first,
                                 const char *second)
{
    char *text = g_strdup_printf("case|strategy|trial|inner|ok|wall_ns\n1|seq|1|1|1|\"%s\"\n"
                                 "1|seq|2|1|1|\"%s\"\n",
                                 first, second);
    FILE *stream = fopen(fixture->paths[FILE_RUNS], "w");
    assert_non_null(stream);
    for (const char *at = text; *at; at++)
        putc(*at == '|' ? separator : *at, stream);
    fclose(stream);
    free(text);
    struct results loaded = {.schema = &bench_schema};
    dup2(fileno(fixture->messages), STDERR_FILENO);
    int status = store_load(&loaded, fixture->paths[FILE_RUNS]);
    dup2(fixture->real_stderr, STDERR_FILENO);
    double time = status ? NAN : loaded.records[0].samples[0].wall_ns;
    results_free(&loaded);
    return time;
}

static void a_thousands_separator_is_not_taken_for_a_decimal_mark(void **state)
{
    struct fixture *fixture = *state;
    unlink(fixture->paths[FILE_SUMMARY]);
    unlink(fixture->paths[FILE_JSON]);
    assert_true(isnan(first_of_two_times(fixture, ',', "2,125", "590")));
    assert_true(isnan(first_of_two_times(fixture, ',', "2,125", "590.5")));
    assert_true(isnan(first_of_two_times(fixture, ';', "2.125", "590")));
    assert_true(isnan(first_of_two_times(fixture, ';', "2.125", "590,5")));
    assert_true(first_of_two_times(fixture, ',', "2.125", "590") == 2.125);
    assert_true(first_of_two_times(fixture, ',', "2,125", "590,5") == 2.125);
    assert_true(first_of_two_times(fixture, ';', "2,125", "590,5") == 2.125);
    assert_true(first_of_two_times(fixture, ';', "2.125", "590.5") == 2.125);
}

/* The test starts two bytes short, because a file may lack its last line end. Spreadsheets leave
 * that out. */
static void a_csv_cut_short_at_any_byte_is_refused_by_name(void **state)
{
    struct fixture *fixture = *state;
    for (enum result_file file = FILE_RUNS; file <= FILE_SUMMARY; file++) {
        FILE *stream = fopen(fixture->paths[file], "r+");
        assert_non_null(stream);
        fseek(stream, 0, SEEK_END);
        for (long length = ftell(stream) - 2; length >= 0; length--) {
            assert_int_equal(ftruncate(fileno(stream), length), 0);
            struct results loaded = {.schema = &bench_schema};
            lseek(fileno(fixture->messages), 0, SEEK_SET);
            dup2(fileno(fixture->messages), STDERR_FILENO);
            int status = store_load(&loaded, fixture->paths[file]);
            dup2(fixture->real_stderr, STDERR_FILENO);
            assert_int_equal(status, EXIT_USAGE);
            assert_int_equal(loaded.count, 0);
            char message[256] = "";
            assert_true(pread(fileno(fixture->messages), message, sizeof message - 1, 0) > 0);
            assert_non_null(strstr(message, fixture->paths[file]));
        }
        fclose(stream);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_are_quoted_when_they_must_be_and_unknown_numbers_are_empty),
        cmocka_unit_test(a_spreadsheets_dialect_is_read),
        cmocka_unit_test_setup_teardown(either_csv_gives_back_the_cases_and_their_summary,
                                        write_results, remove_results),
        cmocka_unit_test_setup_teardown(lines_above_the_header_change_nothing, write_results,
                                        remove_results),
        cmocka_unit_test_setup_teardown(a_thousands_separator_is_not_taken_for_a_decimal_mark,
                                        write_results, remove_results),
        cmocka_unit_test_setup_teardown(a_csv_cut_short_at_any_byte_is_refused_by_name,
                                        write_results, remove_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
