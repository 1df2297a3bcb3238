#include "workloads/loop_compare.h"

#include <unistd.h>

#include "support/child.h"
#include "support/program.h"
#include "workloads/axes.h"
#include "workloads/loop_state.h"

/* Each loop runs in a process of its own, so that both start alike even if they call `rand`. */
struct loop_answer {
    const struct bench_case *asked;
    uint64_t seed;
    /* The child writes the rest. */
    atomic_long progress;
    bool has_verify, is_known;
    uint64_t checksum;
    struct phrase fault;
};

static int run_loop(void *argument)
{
    struct loop_answer *answer = argument;
    struct loop_state state = {.setup = {.items = (size_t)case_get(answer->asked, &items_axis),
                                         .workers = 1,
                                         .seed = answer->seed}};
    dup2(STDERR_FILENO, STDOUT_FILENO);
    if (!loop_code_load(&state.code, answer->asked, answer->fault.text, sizeof answer->fault.text))
        return 0;
    answer->has_verify = state.code.hooks.verify;
    if (loop_state_open(&state) != 0) {
        answer->fault = state.fault;
        return 0;
    }
    answer->progress++;
    answer->checksum = loop_state_checksum_of_a_run(&state);
    answer->is_known = true;
    return 0;
}

int loops_compare_outputs(const struct bench_case *old, const struct bench_case *new, uint64_t seed,
                          double timeout, bool *differ)
{
    struct loop_answer *answers = shared_alloc(2 * sizeof *answers);
    int status = 0;
    for (struct loop_answer *answer = answers; answer < answers + 2 && !status; answer++) {
        *answer = (struct loop_answer){.asked = answer == answers ? old : new, .seed = seed};
        struct child_result result = child_run(&(struct child){.main = run_loop,
                                                               .argument = answer,
                                                               .progress = &answer->progress,
                                                               .hang_timeout_s = timeout});
        if (!answer->is_known)
            status = fail(EXIT_UNFINISHED, "%s could not run on one thread: %s%s",
                          answer->asked->workload_name, *answer->fault.text ? "" : "it ",
                          *answer->fault.text ? answer->fault.text : result.description.text);
    }
    *differ = answers[0].checksum != answers[1].checksum &&
              !(answers[0].has_verify && answers[1].has_verify);
    shared_free(answers, 2 * sizeof *answers);
    return status;
}
