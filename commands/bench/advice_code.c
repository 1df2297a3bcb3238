#include "commands/bench/advice_code.h"

#include <stdlib.h>
#include <string.h>

#include "strategies/registry.h"
#include "support/program.h"

static bool is_strategy(const struct record *record, const struct strategy_entry *entry)
{
    return strcmp(record->asked.strategy, entry->strategy.name) == 0;
}

/* The code calls `run` once for each chunk, as the measurement did. A call for each item could be
 * several times slower. A comment gives the pragma that does the same for a loop written in place.
 */
static void write_openmp(FILE *out, const struct record *record)
{
    int schedule = case_get(&record->asked, &schedule_axis), threads = record->workers;
    int chunk = case_get(&record->asked, &chunk_axis), step = chunk ? chunk : 1;
    const char *kind = schedule_axis.choices[schedule];
    fprintf(out, "#pragma omp parallel for schedule(%s%s) num_threads(%d)\n", kind,
            schedule == SCHEDULE_STATIC && chunk ? ", 1" : "", threads);
    if (schedule == SCHEDULE_STATIC && !chunk)
        fprintf(
            out,
            "for (size_t part = 0; part < %d; part++)\n"
            "    run(state, items * part / %d, items * (part + 1) / %d, omp_get_thread_num());\n",
            threads, threads, threads);
    else
        fprintf(out,
                "for (size_t first = 0; first < items; first += %d)\n"
                "    run(state, first, first + %d < items ? first + %d : items, "
                "omp_get_thread_num());\n",
                step, step, step);
    fprintf(
        out,
        "/* Or, above your old loop: #pragma omp parallel for schedule(%s%s) num_threads(%d) */\n",
        kind, chunk ? phrase(", %d", chunk).text : "", threads);
}

/* oneTBB's own arena has a thread for each CPU. Any other number needs an arena of its own, and
 * more than that also needs the limit raised. */
static void write_tbb(FILE *out, const struct record *record)
{
    bool is_static = case_get(&record->asked, &schedule_axis) == SCHEDULE_STATIC;
    if (!record->default_threads)
        fprintf(
            out,
            "static tbb::global_control limit(tbb::global_control::max_allowed_parallelism, %d);\n"
            "static tbb::task_arena arena(%d); arena.execute([&] {\n",
            record->workers, record->workers);
    fprintf(out,
            "tbb::parallel_for(tbb::blocked_range<size_t>(0, items), [&](const auto &range) {\n"
            "    run(state, range.begin(), range.end(), "
            "tbb::this_task_arena::current_thread_index());\n"
            "}%s);%s\n",
            is_static ? ", tbb::static_partitioner()" : "", record->default_threads ? "" : " });");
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
                                                  : "steal.h and steal.c from libsteal/";
}
