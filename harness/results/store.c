#include "harness/results/store.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "harness/base/atomic_file.h"
#include "harness/base/program.h"
#include "harness/results/write.h"

static const char *const endings[] = {".csv", ".summary.csv", ".json", ".breakeven.csv",
                                      ".explain.csv"};

static bool has_ending(const char *name, enum result_file file)
{
    size_t length = strlen(name), ending = strlen(endings[file]);
    return length > ending && strcmp(name + length - ending, endings[file]) == 0;
}

bool store_is_result_name(const char *name)
{
    return has_ending(name, FILE_RUNS) && !has_ending(name, FILE_BREAKEVEN) &&
           !has_ending(name, FILE_EXPLAIN);
}

char *store_path(const char *any_csv, enum result_file file)
{
    size_t length = strlen(any_csv), stem = length;
    for (enum result_file each = FILE_RUNS; each <= FILE_SUMMARY; each++)
        if (has_ending(any_csv, each))
            stem = length - strlen(endings[each]);
    return must_format("%.*s%s", (int)stem, any_csv,
                       stem == length && file == FILE_RUNS ? "" : endings[file]);
}

char *store_fresh_path(const char *folder, const char *kind)
{
    char stamp[32] = "";
    struct tm local;
    if (localtime_r(&(time_t){time(NULL)}, &local))
        strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", &local);
    return must_format("%s/%s-%s-%08llx.csv", folder, stamp, kind,
                       (unsigned long long)fresh_seed());
}

int store_probe(const char *runs_path)
{
    int status = 0;
    for (enum result_file file = FILE_RUNS; file <= FILE_JSON && !status; file++) {
        char *path = store_path(runs_path, file);
        status = atomic_file_probe(path);
        free(path);
    }
    return status;
}

int store_write(const struct results *results, const char *runs_path)
{
    struct atomic_file files[FILE_JSON + 1] = {0};
    int status = 0;
    for (enum result_file file = FILE_RUNS; file <= FILE_JSON && !status; file++) {
        char *path = store_path(runs_path, file);
        status = atomic_file_open(&files[file], path);
        free(path);
    }
    if (status) {
        for (enum result_file file = FILE_RUNS; file <= FILE_JSON; file++)
            atomic_file_discard(&files[file]);
        return status;
    }
    results_write_runs(files[FILE_RUNS].stream, results);
    results_write_summary(files[FILE_SUMMARY].stream, results);
    results_write_json(files[FILE_JSON].stream, results);
    return atomic_file_commit(files, FILE_JSON + 1);
}
