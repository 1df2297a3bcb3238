#include "workloads/registry.h"

#include "libsudoku/verdict.h"

static void describe(json_t *context)
{
    json_object_set_new(context, "vector_kernel", json_boolean(sudoku_vector_available()));
}

#define CASE_COLUMNS                                                                               \
    "case,strategy,input,workload,size,invalid,cancel,permits,solver,difficulty,batch,kernel,"     \
    "tasks,grain_ns,threads,pin,schedule,wait,gap_us,"

const struct schema bench_schema = {
    .workloads =
        (const struct workload *const[]){&check_workload, &batch_workload, &repair_workload,
                                         &solve_workload, &empty_workload, &tally_workload,
                                         &loop_workload, &program_workload, NULL},
    /* These lists fix the order of the columns that have been released. A new column appears
     * without being listed. Before a release, add it at the end of its list, so that it keeps its
     * place when further columns are added. */
    .runs_columns = CASE_COLUMNS
    "trial,run,inner,wall_ns,cancelled,ok,plan_ns,apply_ns,guesses,"
    "default_threads,status,params,asked_threads,busy,turn,skew,items,sync,lost,cut,chunk",
    .summary_columns = CASE_COLUMNS
    "runs,trials,median_ns,ci_low_ns,ci_high_ns,mean_ns,min_ns,p95_ns,p99_ns,max_ns,speedup,"
    "speedup_low,speedup_high,cpu_ns,switches,setup_ns,max_rss_kb,plan_ns,apply_ns,guesses,"
    "timeouts,inner,alone,baseline,default_threads,pinned,status,params,asked_threads,busy,"
    "sustained,sustained_low,sustained_high,mean_low_ns,mean_high_ns,repaid_runs,first_ns,"
    "round_trip_ns,work,contention,imbalance,dispatch,caveats,skew,items,sync,lost,cut,chunk",
    .sweeps = bench_sweeps,
    .describe = describe,
};
