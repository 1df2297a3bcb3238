/* The workload of a user's whole program. A case's strategy is its command, and `bench program`
 * makes the cases and runs them. This file declares what result files and reports need to know
 * about such cases. */
#include <errno.h>

#include "support/program.h"
#include "workloads/registry.h"

static int add_cases(struct expansion *expansion, struct bench_case *draft)
{
    (void)expansion, (void)draft;
    return fail(EXIT_USAGE, "to measure a whole program, run `%s program COMMAND`",
                program_invocation_name);
}

static struct needs needs(const struct bench_case *asked)
{
    (void)asked;
    return (struct needs){.tasks.most = MAX_THREADS};
}

const struct workload program_workload = {
    .name = "program", .is_user_program = true, .add_cases = add_cases, .needs = needs};
