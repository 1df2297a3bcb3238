/* These are small grids, and a way to check a table of texts against what the reader must make
 * of them. */
#ifndef TESTS_LIBRARY_TEST_READ_EXAMPLES_H
#define TESTS_LIBRARY_TEST_READ_EXAMPLES_H

#include "tests/library/test_read.h"

#define GRID "2004041000434300\n"
#define ROWS "2 0 0 4\n0 4 1 0\n0 0 4 3\n4 3 0 0\n"
#define FIELDS "2,,,4\n,4,1,\n,,4,3\n4,3,,\n"
#define LISTS "[[2,0,0,4],[0,4,1,0],[0,0,4,3],[4,3,0,0]]"
#define FULL "1234341221434321"
#define FULL_ROWS "1 2 3 4\n3 4 1 2\n2 1 4 3\n4 3 2 1\n"
#define SIX "650000000001000000000000000000000020"
#define SIX_ROWS "650000\n000001\n000000\n000000\n000000\n000020\n"
#define OTHER "1..4.41...4343.."
#define FULL9 "579283146816574239324169857257346981148925763693817425462731598735498612981652374"
#define PUZZLE9 "579080006000004000020100000000000080000005000003000420002000008000490600080650070"
#define TWICE(text) text text
#define TIMES_14(text) TWICE(TWICE(TWICE(text))) TWICE(TWICE(text)) TWICE(text)

struct example {
    const char *text, *expected;
    struct sudoku_read_options options;
};

/* This lets a table leave out the options where there are none. */
/* clang-format off */
#define READS(...) {.text = __VA_ARGS__}
/* clang-format on */

static inline void check_examples(const struct example *examples, size_t count)
{
    int failures = 0;
    for (const struct example *e = examples; e < examples + count; e++) {
        if (!reads_as(file_of(e->text, strlen(e->text)), e->options, e->expected)) {
            print_error("    from: %s\n", e->text);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}

#endif
