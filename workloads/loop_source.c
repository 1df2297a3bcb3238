#include "workloads/loop_source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/personality.h>
#include <unistd.h>

#include "strategies/module.h"
#include "support/atomic_file.h"
#include "support/command.h"
#include "support/pattern.h"
#include "support/program.h"
#include "workloads/axes.h"

/* The program carries these two, so that it can build a loop wherever it is copied or installed. */
EMBED_FILE(contract, "workloads/loop.h");
EMBED_FILE(sanitized_main, "workloads/sanitized/main.c");

enum { COMPILER_TIMEOUT_S = 300, KEPT_OUTPUT_BYTES = 1 << 16 };

/* This maps each source that has been built to the path of its shared object. Those are files in
 * memory, which every child inherits, so nothing is left on disk however the program ends. */
static GData *objects;

bool loop_is_source(const char *path)
{
    return matches("\\.(c|cc|cpp|cxx)\\z", path);
}

const char *loop_object_path(const char *path)
{
    const char *object = g_datalist_get_data(&objects, path);
    return object ? object : path;
}

/* One compilation, in a temporary folder. */
struct build {
    char *folder, *product;
    struct capture messages; /* what the last command printed */
};

static void build_free(struct build *build)
{
    if (build->folder)
        remove_folder(build->folder);
    if (build->messages.text)
        g_string_free(build->messages.text, true);
    g_free(build->folder);
    g_free(build->product);
}

static bool unpack(const struct build *build, const struct embedded_file *file)
{
    g_autofree char *path = g_build_filename(build->folder, strrchr(file->name, '/'), NULL);
    return g_file_set_contents_full(path, file->start, file->end - file->start,
                                    G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

/* Splits a command into words as a shell would, and runs it without one. */
static struct child_result run_line(struct build *build, const char *line, double timeout,
                                    int (*prepare)(void *context, const char *path))
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(line, NULL, &words, NULL))
        return (struct child_result){CHILD_NOT_STARTED, EINVAL, phrase("got an unclosed quote")};
    build->messages.limit = KEPT_OUTPUT_BYTES;
    struct command command = {.argv = words,
                              .prepare = prepare,
                              .child = {.hang_timeout_s = timeout,
                                        .output = &build->messages,
                                        .errors = &build->messages}};
    return command_run(&command).child;
}

/* Compiles the loop into `build->product`, with the compiler that $CC or $CXX names. The user's
 * flags come after -O2, which they may override, and after the source, since they may name
 * libraries. The folder's name is kept out of a shared object, so that equal builds have one hash.
 */
static struct child_result compile(struct build *build, const char *path, const char *cflags,
                                   bool sanitizes)
{
    interrupts_hold(); /* Otherwise Ctrl-C would leave the folder behind. */
    if (!(build->folder = g_dir_make_tmp("sudoku-bench-XXXXXX", NULL)) ||
        !unpack(build, &contract) || !unpack(build, &sanitized_main))
        return (struct child_result){CHILD_NOT_STARTED, EIO,
                                     phrase("has no temporary folder to work in; set TMPDIR")};
    build->product = g_build_filename(build->folder, "loop", NULL);
    bool is_c = g_str_has_suffix(path, ".c");
    const char *compiler = getenv(is_c ? "CC" : "CXX");
    g_autofree char *folder = g_shell_quote(build->folder), *source = g_shell_quote(path);
    g_autofree char *kind =
        sanitizes
            ? g_strdup_printf("-O1 -w -fsanitize=thread -Wl,--wrap=main %s/main.c", folder)
            : g_strdup_printf("-shared -fPIC -fno-semantic-interposition -fdebug-prefix-map=%s=.",
                              folder);
    g_autofree char *line = g_strdup_printf("%s %s -O2 -g -pthread -I%s -o %s/loop %s %s %s -lm",
                                            compiler && *compiler ? compiler
                                            : is_c                ? "cc"
                                                                  : "c++",
                                            is_c ? "" : "-std=gnu++17", folder, folder, source,
                                            cflags ? cflags : "", kind);
    return run_line(build, line, COMPILER_TIMEOUT_S, NULL);
}

static bool succeeded(struct child_result result)
{
    return result.end == CHILD_EXITED && result.status == 0;
}

/* Moves a shared object into memory, as the object of the source `path`. */
static int keep_object(const char *path, const char *object)
{
    g_autofree char *bytes = NULL;
    size_t size = 0;
    int fd = g_file_get_contents(object, &bytes, &size, NULL)
                 ? embedded_file_open(&(struct embedded_file){"loop", bytes, bytes + size})
                 : -1;
    if (fd < 0 || fcntl(fd, F_SETFD, 0) != 0)
        return fail(EXIT_UNFINISHED, "cannot keep the build of %s: %s", path, strerror(errno));
    g_datalist_set_data(&objects, path, g_strdup_printf("/proc/self/fd/%d", fd));
    return 0;
}

int loop_source_build(const char *path, const char *cflags)
{
    if (!loop_is_source(loop_object_path(path)))
        return 0;
    if (access(path, R_OK) != 0)
        return fail(EXIT_USAGE, "cannot read %s: %s", path, strerror(errno));
    struct build build = {0};
    struct child_result result = compile(&build, path, cflags, false);
    g_auto(GStrv) lines = g_strsplit(build.messages.text ? build.messages.text->str : "", "\n", 0);
    for (char **line = lines; *line; line++) {
        g_autofree char *safe = text_format("%s", *line);
        fprintf(stderr, "%s%s", safe, *safe ? "\n" : "");
    }
    int status = result.end == CHILD_INTERRUPTED ? EXIT_UNFINISHED : EXIT_USAGE;
    status = succeeded(result)
                 ? keep_object(path, build.product)
                 : fail(status, "cannot build %s: the compiler %s", path, result.description.text);
    build_free(&build);
    return status;
}

/* Some versions of ThreadSanitizer need addresses that are not random. A container may refuse. */
static int prepare_sanitizer(void *context, const char *path)
{
    (void)context, (void)path;
    personality((unsigned)personality(0xffffffff) | ADDR_NO_RANDOMIZE);
    g_setenv("TSAN_OPTIONS", "halt_on_error=1:report_thread_leaks=0:atexit_sleep_ms=0:color=never",
             true);
    return 0;
}

/* Runs the program that `build` has made. The loop's own output could crowd a report out, so the
 * end of what it prints is kept. */
static struct child_result run_sanitized(struct build *build, const struct bench_case *asked,
                                         int items, double timeout)
{
    g_autofree char *program = g_shell_quote(build->product);
    g_autoptr(GString) line = g_string_new(program);
    g_string_append_printf(line, " %d %d", items, case_get(asked, &items_axis));
    for (const char *at = asked->params; (at = strchr(at, '='));)
        g_string_append_printf(line, " %ld", strtol(++at, NULL, 10));
    build->messages.keeps_end = true;
    return run_line(build, line->str, timeout, prepare_sanitizer);
}

struct race_check loop_source_check_races(const struct bench_case *asked, int items,
                                          const char *cflags, double timeout)
{
    char *path = (char *)asked->workload_name;
    g_autofree char *text = NULL;
    if (!loop_is_source(path) || !g_file_get_contents(path, &text, NULL, NULL))
        return (struct race_check){.text =
                                       "that needs the loop's source, so give its .c or .cpp file"};
    if (cflags && matches("openmp(?!-simd)", cflags) &&
        matches("pragma\\s+omp\\s+(parallel|teams|target)", text))
        return (struct race_check){.text = "it cannot follow the loop's own OpenMP threads"};

    /* A report names the source as the compiler was given it, so that gets a full path. */
    g_autofree char *full_path = g_canonicalize_filename(path, NULL);
    struct race_check check = {.all_items = items};
    struct build build = {0};
    if (!succeeded(compile(&build, full_path, cflags, true))) {
        const char *messages = build.messages.text ? build.messages.text->str : "";
        snprintf(check.text, sizeof check.text, "the loop cannot be built with it (%.*s)",
                 (int)MIN(strcspn(messages, "\n"), 200), messages);
    } else {
        const double slowdown = 3;
        struct child_result result = run_sanitized(&build, asked, items, slowdown * timeout);
        g_autoptr(GHashTable) sources = g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_insert(sources, full_path, text);
        describe_fault(check.text, build.messages.text->str, sources);
        check.result = *check.text ? RACES_FOUND : succeeded(result) ? RACES_NONE : RACES_UNCHECKED;
        if (check.result == RACES_UNCHECKED)
            snprintf(check.text, sizeof check.text, "under it, the loop %s",
                     result.description.text);
    }
    build_free(&build);
    return check;
}
