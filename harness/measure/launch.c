/* The parent's side of a trial. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/base/program.h"
#include "harness/measure/trial.h"
#include "harness/runtime/work.h"

struct launch {
    const struct trial_request *recipe;
    int order_fd;
};

static size_t order_size(const struct trial_request *recipe)
{
    return sizeof(struct trial_report) + (size_t)recipe->runs * sizeof(struct sample);
}

/* OpenMP reads these only as it loads, which is one reason for the exec. Others are a fresh heap
 * and address layout, and no threads left over from another strategy. */
static void set_openmp_environment(const struct bench_case *asked)
{
    if (asked->axis[AXIS_WAIT] == WAIT_SPIN || asked->axis[AXIS_WAIT] == WAIT_SLEEP) {
        setenv("OMP_WAIT_POLICY", asked->axis[AXIS_WAIT] == WAIT_SPIN ? "active" : "passive", 1);
        unsetenv("GOMP_SPINCOUNT");
        unsetenv("KMP_BLOCKTIME");
    }
    if (asked->axis[AXIS_CANCEL] == CANCEL_ALL || asked->axis[AXIS_WORKLOAD] == WORKLOAD_SOLVE)
        setenv("OMP_CANCELLATION", "true", 0);
}

static int exec_trial(void *argument)
{
    const struct launch *launch = argument;
    set_openmp_environment(&launch->recipe->asked);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* a plug-in's prints stay out of the results */
    if (dup2(launch->order_fd, TRIAL_ORDER_FD) >= 0 &&
        (!launch->recipe->inputs.count || dup2(launch->recipe->inputs_fd, TRIAL_INPUTS_FD) >= 0))
        execl("/proc/self/exe", program_invocation_name, "trial", (char *)NULL);
    return fail(EXIT_UNFINISHED, "cannot start a trial: %s", strerror(errno));
}

/* How long one run may take before its trial has hung. */
static double patience(const struct trial_request *recipe)
{
    const int *axis = recipe->asked.axis;
    if (recipe->timeout == 0)
        return 0;
    double grids = fmax(axis[AXIS_BATCH], 1), seconds = fmax(recipe->timeout, 1);
    if (axis[AXIS_WORKLOAD] == WORKLOAD_REPAIR || axis[AXIS_WORKLOAD] == WORKLOAD_SOLVE)
        seconds = 2 * recipe->timeout * grids + 5; /* those stop by themselves */
    double regions = fmax(axis[AXIS_TASKS], 6.0 * axis[AXIS_SIZE] * grids);
    return seconds + axis[AXIS_GAP] / 1e6 + 4 * regions * (fmax(axis[AXIS_GRAIN], 0) + 10) / 1e9;
}

struct trial_report *trial_launch(const struct trial_request *recipe, void (*tick)(void *),
                                  void *context)
{
    struct launch launch = {recipe, memory_file(order_size(recipe))};
    struct trial_report *order = launch.order_fd < 0
                                     ? MAP_FAILED
                                     : mmap(NULL, order_size(recipe), PROT_READ | PROT_WRITE,
                                            MAP_SHARED, launch.order_fd, 0);
    if (order == MAP_FAILED) {
        const char *why = strerror(errno);
        order = shared_alloc(sizeof *order);
        snprintf(order->fault, sizeof order->fault, "no room for a trial's samples: %s", why);
    } else {
        order->recipe = *recipe;
        struct child_result result = child_run(
            &(struct child){exec_trial, &launch, &order->pulse, patience(recipe), tick, context});
        order->recipe.runs = recipe->runs; /* a plug-in may have written anywhere */
        order->fault[sizeof order->fault - 1] = '\0';
        if (result.end != CHILD_EXITED || result.status || (!order->finished && !*order->fault)) {
            order->finished = false;
            snprintf(order->fault, sizeof order->fault, "the trial %s", result.what.text);
        }
        if (result.end == CHILD_INTERRUPTED) {
            trial_report_free(order);
            order = NULL;
        }
    }
    if (launch.order_fd >= 0)
        close(launch.order_fd);
    return order;
}

void trial_report_free(struct trial_report *order)
{
    munmap(order, order_size(&order->recipe));
}
