/* Runs the conformance suite on each strategy that is built, as one test for each. */
#include "strategies/registry.h"
#include "tests/unit.h"
#include "workloads/sudoku/conformance.h"

enum { MOST_STRATEGIES = 32 };

static void conforms(void **state)
{
    struct conformance suite = {0};
    struct strategy strategy;
    assert_true(strategy_load(&strategy, *state, suite.fault, sizeof suite.fault));
    if (!conformance_run(&suite, &strategy, 0, 1, 1))
        fail_msg("%s: %s", suite.stage, suite.fault);
    assert_true(suite.runs > 300);
}

int main(void)
{
    struct CMUnitTest tests[MOST_STRATEGIES];
    size_t count = 0;
    for (const struct strategy_entry *const *each = strategy_registry; *each; each++)
        if (strategy_is_built(*each))
            tests[count++] = (struct CMUnitTest){(*each)->strategy.name, conforms,
                                                 .initial_state = (void *)(*each)->strategy.name};
    return _cmocka_run_group_tests("conformance", tests, count, NULL, NULL);
}
