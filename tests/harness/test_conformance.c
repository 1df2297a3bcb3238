/* The conformance suite, as a test for each registered strategy. */
#include "strategies/registry.h"
#include "tests/unit.h"
#include "workloads/sudoku/conformance.h"

enum { MOST_STRATEGIES = 32 };

static void conforms(void **state)
{
    struct conformance record = {0};
    if (!conformance_run(&record, *state, 0, 1, 1))
        fail_msg("%s: %s", record.stage, record.fault);
    assert_true(record.runs > 300);
}

int main(void)
{
    struct CMUnitTest tests[MOST_STRATEGIES];
    size_t count = 0;
    for (const struct strategy_entry *const *each = strategy_registry; *each; each++)
        if ((*each)->strategy.run)
            tests[count++] = (struct CMUnitTest){(*each)->strategy.name, conforms,
                                                 .initial_state = (void *)&(*each)->strategy};
    return _cmocka_run_group_tests("conformance", tests, count, NULL, NULL);
}
