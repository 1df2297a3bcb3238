#include "harness/analyse/library.h"

/* The code gives `run` the ranges that strategies/modules/omp.c gave it. That module calls `run`
 * once for each shrinking range of a guided schedule, which no pragma can do, so that schedule gets
 * no code. */
static void write_openmp(GString *code, const struct record *record)
{
    int schedule = case_get(&record->asked, &schedule_axis), threads = record->workers;
    int chunk = case_get(&record->asked, &chunk_axis);
    if (schedule == SCHEDULE_GUIDED)
        return;
    if (schedule == SCHEDULE_STATIC && !chunk)
        g_string_append_printf(code, "const size_t chunk = (items - 1) / %d + 1;\n", threads);
    else
        g_string_append_printf(code, "const size_t chunk = %d;\n", chunk ? chunk : 1);
    g_string_append_printf(code,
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
static void write_tbb(GString *code, const struct record *record)
{
    bool is_static = case_get(&record->asked, &schedule_axis) == SCHEDULE_STATIC;
    if (record->workers > affinity_count(affinity_allowed()))
        g_string_append_printf(
            code,
            "static tbb::global_control limit(tbb::global_control::max_allowed_parallelism,\n"
            "    std::max(%d, tbb::info::default_concurrency())); ",
            record->workers);
    g_string_append_printf(
        code,
        "static tbb::task_arena arena(%d);\n"
        "arena.execute([&] { tbb::parallel_for(tbb::blocked_range<size_t>(0, items), "
        "[&](auto &range) {\n"
        "    run(state, range.begin(), range.end(), "
        "tbb::this_task_arena::current_thread_index());\n"
        "}%s); });\n",
        record->workers, is_static ? ", tbb::static_partitioner()" : "");
}

static void write_steal(GString *code, const struct record *record)
{
    g_string_append_printf(
        code,
        "static struct steal_pool *pool; /* made once, and used for every run */\n"
        "if (!pool && !(pool = steal_create(%d))) abort();\n"
        "steal_for(pool, items, 0, run, state);\n",
        record->workers);
}

const struct library libraries[] = {
    {&omp_entry, SCHEDULE_STATIC, .write = write_openmp, .needs = "<omp.h> and -fopenmp"},
    {&llvm_omp_entry, SCHEDULE_STATIC, .write = write_openmp,
     .needs = "<omp.h> and Clang's -fopenmp"},
    {&tbb_entry, SCHEDULE_DYNAMIC, .finds_own_chunks = true, .write = write_tbb,
     .needs = "<tbb/tbb.h> and -ltbb"},
    {&steal_entry, .finds_own_chunks = true, .write = write_steal,
     .needs = "libsteal/steal.h and steal.c"},
    {.usual_schedule = SCHEDULE_STATIC},
};

const struct library *library_of(const struct bench_case *asked)
{
    const struct library *library = libraries;
    while (library->entry && library->entry != strategy_find(asked->strategy))
        library++;
    return library;
}

char *library_code(const struct record *record, bool has_finish)
{
    const struct library *library = library_of(&record->asked);
    g_autoptr(GString) code = g_string_new(NULL);
    if (library->write)
        library->write(code, record);
    return code->len ? g_strconcat(code->str, has_finish ? "finish(state);\n" : "", NULL) : NULL;
}
