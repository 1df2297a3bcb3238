#include "commands/bench/advice_code.h"

#include <stdlib.h>
#include <string.h>

#include "strategies/cpus.h"
#include "strategies/registry.h"
#include "support/program.h"

static bool is_strategy(const struct record *record, const struct strategy_entry *entry)
{
    return strcmp(record->asked.strategy, entry->strategy.name) == 0;
}

/* The code gives `run` the ranges that strategies/modules/omp.c gave it. That module calls `run`
 * once for each shrinking range of a guided schedule, which no pragma can do, so that schedule gets
 * no code. */
static void write_openmp(FILE *out, const struct record *record)
{
    int schedule = case_get(&record->asked, &schedule_axis), threads = record->workers;
    int chunk = case_get(&record->asked, &chunk_axis);
    if (schedule == SCHEDULE_GUIDED)
        return;
    if (schedule == SCHEDULE_STATIC && !chunk)
        fprintf(out, "const size_t chunk = (items - 1) / %d + 1;\n", threads);
    else
        fprintf(out, "const size_t chunk = %d;\n", chunk ? chunk : 1);
    fprintf(out,
            "#pragma omp parallel for schedule(%s) num_threads(%d)\n"
            "for (size_t first = 0; first < items; first += chunk)\n"
            "    run(state, first, first + chunk < items ? first + chunk : items, "
            "omp_get_thread_num());\n",
            schedule == SCHEDULE_STATIC ? "static, 1" : "dynamic", threads);
}

/* A worker's number is its slot in the arena. oneTBB's own arena has a slot for each CPU of
 * whatever machine the code runs on, so the code always makes an arena of the measured size.
 *
 * More threads than CPUs also need oneTBB's limit raised. That limit holds for the whole program,
 * so the code never sets it below the default. */
static void write_tbb(FILE *out, const struct record *record)
{
    bool is_static = case_get(&record->asked, &schedule_axis) == SCHEDULE_STATIC;
    if (record->workers > affinity_count(affinity_allowed()))
        fprintf(out,
                "static tbb::global_control limit(tbb::global_control::max_allowed_parallelism,\n"
                "    std::max(%d, tbb::info::default_concurrency())); ",
                record->workers);
    fprintf(out,
            "static tbb::task_arena arena(%d);\n"
            "arena.execute([&] { tbb::parallel_for(tbb::blocked_range<size_t>(0, items), "
            "[&](auto &range) {\n"
            "    run(state, range.begin(), range.end(), "
            "tbb::this_task_arena::current_thread_index());\n"
            "}%s); });\n",
            record->workers, is_static ? ", tbb::static_partitioner()" : "");
}

char *advice_code(const struct record *record, bool has_finish)
{
    char *code = NULL;
    size_t size;
    FILE *out = open_memstream(&code, &size);
    if (!out)
        out_of_memory();
    if (is_strategy(record, &omp_entry) || is_strategy(record, &llvm_omp_entry))
        write_openmp(out, record);
    else if (is_strategy(record, &tbb_entry))
        write_tbb(out, record);
    else if (is_strategy(record, &steal_entry))
        fprintf(out,
                "static struct steal_pool *pool; /* made once, and used for every run */\n"
                "if (!pool && !(pool = steal_create(%d))) abort();\n"
                "steal_for(pool, items, 0, run, state);\n",
                record->workers);
    if (ftell(out) > 0 && has_finish)
        fputs("finish(state);\n", out);
    fclose(out);
    if (*code)
        return code;
    free(code);
    return NULL;
}

const char *advice_code_needs(const struct record *record)
{
    return is_strategy(record, &omp_entry)        ? "<omp.h> and -fopenmp"
           : is_strategy(record, &llvm_omp_entry) ? "<omp.h> and Clang's -fopenmp"
           : is_strategy(record, &tbb_entry)      ? "<tbb/tbb.h> and -ltbb"
                                                  : "libsteal/steal.h and steal.c";
}
