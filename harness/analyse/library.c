#include "harness/analyse/library.h"

#include "harness/workload.h"

int chunks_a_worker(const struct record *record)
{
    double chunk = case_get(&record->asked, &chunk_axis);
    int items = case_get(&record->asked, record->asked.workload->items);
    return chunk > 0 ? (int)ceil(items / chunk / record->workers) : 0;
}

/* Only a loop that mostly waits gains from more threads than CPUs, and it does so on any machine.
 */
static bool exceeds_cpus(const struct record *record)
{
    return record->workers > affinity_count(affinity_allowed());
}

/* Returns whether the case had a thread for each CPU, or for each item if those were fewer. */
static bool uses_every_cpu(const struct record *record)
{
    return record->default_threads && usable_cpus() == affinity_count(affinity_allowed());
}

/* The code gives `run` the ranges that strategies/modules/omp.c gave it. */
static void write_openmp(GString *code, const struct record *record)
{
    bool is_static = case_get(&record->asked, &schedule_axis) == SCHEDULE_STATIC;
    int chunks = chunks_a_worker(record);
    g_string_append_printf(
        code,
        "    const size_t chunk = (items - 1) / %s + 1;\n"
        "    #pragma omp parallel for schedule(%s) num_threads(workers)\n"
        "    for (size_t first = 0; first < items; first += chunk)\n"
        "        run(state, first, first + chunk < items ? first + chunk : items, "
        "omp_get_thread_num());\n",
        chunks ? phrase("(%d * (size_t)workers)", chunks).text : "(size_t)workers",
        is_static ? "static, 1" : "dynamic");
}

/* A worker's number is its slot in the arena. The code makes an arena of its own, since that of the
 * caller may have more slots than there are workers.
 *
 * More threads than CPUs also need oneTBB's limit raised. That limit holds for the whole program,
 * so the code never sets it below the default. */
static void write_tbb(GString *code, const struct record *record)
{
    bool is_static = case_get(&record->asked, &schedule_axis) == SCHEDULE_STATIC;
    if (exceeds_cpus(record))
        g_string_append(
            code,
            "    static tbb::global_control limit(tbb::global_control::max_allowed_parallelism,\n"
            "        std::max(workers, tbb::info::default_concurrency()));\n");
    g_string_append_printf(
        code,
        "    static tbb::task_arena arena(workers);\n"
        "    arena.execute([&] { tbb::parallel_for(tbb::blocked_range<size_t>(0, items), "
        "[&](auto &range) {\n"
        "        run(state, range.begin(), range.end(), "
        "tbb::this_task_arena::current_thread_index());\n"
        "    }%s); });\n",
        is_static ? ", tbb::static_partitioner()" : "");
}

/* Given 0, libsteal counts the CPUs that it may use, which are never more than `workers`. */
static void write_steal(GString *code, const struct record *record)
{
    g_string_append_printf(
        code,
        "    static struct steal_pool *pool; /* made once, and used for every run */\n"
        "    if (!pool && !(pool = steal_create(%s))) abort();\n"
        "    steal_for(pool, items, 0, run, state);\n",
        uses_every_cpu(record) ? "0" : "workers");
}

const struct library libraries[] = {
    {&omp_entry, SCHEDULE_STATIC, .is_openmp = true, .write = write_openmp,
     .cpus = "omp_get_max_threads()", .needs = "<omp.h> and -fopenmp"},
    {&llvm_omp_entry, SCHEDULE_STATIC, .is_openmp = true, .write = write_openmp,
     .cpus = "omp_get_max_threads()", .needs = "<omp.h> and Clang's -fopenmp"},
    {&tbb_entry, SCHEDULE_DYNAMIC, .finds_own_chunks = true, .write = write_tbb,
     .cpus = "tbb::info::default_concurrency()", .needs = "C++, <tbb/tbb.h> and -ltbb"},
    {&steal_entry, .finds_own_chunks = true, .write = write_steal,
     .cpus = "(int)sysconf(_SC_NPROCESSORS_ONLN)",
     .needs = "<stdlib.h>, <unistd.h>, and libsteal's steal.h and steal.c"},
    {.usual_schedule = SCHEDULE_STATIC},
};

const struct library *library_of(const struct bench_case *asked)
{
    const struct library *library = libraries;
    while (library->entry && library->entry != strategy_find(asked->strategy))
        library++;
    return library;
}

char *library_code(const struct record *record, double least_items, bool has_finish)
{
    const struct library *library = library_of(&record->asked);
    if (!library->write)
        return NULL;
    GString *code = g_string_new("const int workers = ");
    if (exceeds_cpus(record))
        g_string_append_printf(code, "%d;", record->workers);
    else if (uses_every_cpu(record))
        g_string_append_printf(code, "%s;", library->cpus);
    else
        g_string_append_printf(code, "%s < %d\n    ? %s : %d;", library->cpus, record->workers,
                               library->cpus, record->workers);
    g_string_append_printf(code,
                           " /* `state` needs this many slots. */\n"
                           "if (workers > 1 && items >= %.0f) {\n",
                           ceil(least_items));
    library->write(code, record);
    g_string_append_printf(code, "} else if (items > 0) {\n    run(state, 0, items, 0);\n}\n%s",
                           has_finish ? "finish(state);\n" : "");
    return g_string_free(code, false);
}
