/* Real submissions hold old drafts, test programs, and sources that other sources include. So each
 * source is compiled by itself, and a program is linked with only those whose names it needs. */
#include "grader/build.h"

#include <errno.h>
#include <sys/stat.h>

#include "grader/pattern.h"
#include "support/program.h"

enum { TOOL_SECONDS = 60, MAX_ERROR_BYTES = 300 };

/* Programs are built without optimisation, as students build them, and with line numbers. */
static const char COMMON_FLAGS[] = "-g -pthread -w";

/* New compilers refuse some C that older ones accept with a warning. These flags accept it too, so
 * that a mark does not depend on the compiler's age. */
static const char C_FLAGS[] =
    "-xc -std=gnu17 -fcommon -Wno-implicit-int -Wno-implicit-function-declaration "
    "-Wno-int-conversion -Wno-incompatible-pointer-types -Wno-return-type -Wno-return-mismatch";

/* A file that does not compile with those flags is tried with these too. They give it `bool`, as
 * GCC 15 does by default. They cannot come first, since older programs define `bool` themselves. */
static const char C23_FLAGS[] = "-std=gnu2x -include stdbool.h";

static const char CPP_FLAGS[] = "-xc++ -std=gnu++20";

/* GCC 13 and Clang make a C++ function crash if it ends without its `return`, which a thread's
 * function often does. Each has a flag against that, and refuses the other's. */
static const char *const RETURN_FLAGS[] = {"-fno-unreachable-traps", "-fno-strict-return", NULL};

/* This is the text of cancellable_waits.c, which the build with ThreadSanitizer includes. */
__asm__(".pushsection .rodata\n"
        "cancellable_waits: .incbin \"grader/preload/cancellable_waits.c\"\n"
        ".byte 0\n"
        ".popsection");
__attribute__((visibility("hidden"))) extern const char cancellable_waits[];
static const char WAITS_FLAGS[] =
    "-xc waits.c -Wl,--wrap=sem_wait,--wrap=sem_timedwait,--wrap=pause,"
    "--wrap=sleep,--wrap=usleep,--wrap=nanosleep";

/* How a source has a global name. A later one of these is the stronger claim to define it. */
enum symbol { SYMBOL_ABSENT, SYMBOL_USED, SYMBOL_WEAK, SYMBOL_COMMON, SYMBOL_DEFINED };

void build_set_environment(void)
{
    /* A submission could print a password from the environment into its report. So only the
     * variables that say where software is, or how OpenMP runs, are kept. */
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (!matches("PATH$|^[GK]?OMP_|^LD_", *name))
            unsetenv(*name);
    /* The tools' messages are searched for English words, and ccache could not write its cache. */
    g_setenv("LC_ALL", "C", true);
    g_setenv("CCACHE_DISABLE", "1", true);
}

static void add_each(GPtrArray *command, const char *const *words)
{
    while (*words)
        g_ptr_array_add(command, g_strdup(*words++));
}

/* Adds the words of a text, which spaces separate, to a command. It is not for paths. */
static void add_words(GPtrArray *command, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", 0);
    add_each(command, (const char **)words);
}

static GPtrArray *new_command(const char *text)
{
    GPtrArray *command = g_ptr_array_new();
    add_words(command, text);
    return command;
}

/* Runs a command in the build's folder, and frees it. Returns whether the tool succeeded. */
static bool run_tool(struct build *build, GPtrArray *command, struct process_result *result)
{
    g_ptr_array_add(command, NULL);
    g_auto(GStrv) argv = (char **)g_ptr_array_free(command, false);
    *result = (struct process_result){.end = CHILD_NOT_STARTED, .output = ""};
    g_autofree char *tool = g_find_program_in_path(argv[0]);
    struct launch launch = {.argv = argv, .folder = build->folder, .seconds = TOOL_SECONDS};
    if (!build->status)
        build->status = tool
                            ? sandbox_run(build->sandbox, &launch, result)
                            : fail(EXIT_USAGE, "--build needs %s, which is not on the PATH", *argv);
    return result->end == CHILD_EXITED && result->code == 0;
}

/* Notes the line of a tool's output that best says why it failed, unless an error is noted. */
static void note_error(struct build *build, const struct submitted_file *source,
                       const struct process_result *result)
{
    if (build->error)
        return;
    g_autofree char *line =
        find_match("((undefined reference|multiple definition).*)", result->output);
    line = line ? line : find_match("^(.*error: .*)", result->output);
    line = line ? line : find_match("(.+)", result->output);
    const char *reason = result->end == CHILD_HUNG ? "the compiler took too long"
                         : line                    ? line
                                                   : "the compiler gave no reason";
    if (g_str_has_prefix(reason, build->submission.copy))
        reason += strlen(build->submission.copy) + 1;
    build->error =
        result->limit
            ? text_format("%s does not compile within %s.", source->name, result->limit)
            : text_format("%s does not compile: %.*s.", source->name, MAX_ERROR_BYTES, reason);
    if (build->sandbox->readable && strstr(reason, strerror(EACCES)))
        text_add(&build->error, " The compiler may read only the submission; --allow adds a path.");
}

static struct phrase object_name(const struct build *build, const struct submitted_file *source,
                                 enum build_variant variant)
{
    return phrase("%td-%d.o", source - build->submission.files, variant);
}

static GPtrArray *compiler_command(const struct build *build, bool is_cpp,
                                   enum build_variant variant)
{
    GPtrArray *command = new_command(is_cpp ? "c++" : "cc");
    add_words(command, COMMON_FLAGS);
    add_words(command, build->uses_openmp ? "-fopenmp" : "");
    add_words(command, variant == BUILD_SANITIZED ? "-fsanitize=thread" : "");
    return command;
}

/* Returns a command that reads a source. It searches the folders of the submission's headers in
 * their order, or in the reverse of it. Last comes the source's original folder, from which a path
 * may lead to a file that --allow has named. */
static GPtrArray *source_command(const struct build *build, const struct submitted_file *source,
                                 enum build_variant variant, bool reversed)
{
    const struct submission *submission = &build->submission;
    GPtrArray *command = compiler_command(build, source->kind == FILE_CPP, variant);
    add_words(command, source->kind == FILE_CPP ? CPP_FLAGS : C_FLAGS);
    add_words(command, source->is_c23 ? C23_FLAGS : "");
    add_words(command, source->kind == FILE_CPP && build->return_flag ? build->return_flag : "");
    for (int i = 0; i < submission->count; i++) {
        struct submitted_file *file = &submission->files[reversed ? submission->count - 1 - i : i];
        g_autofree char *folder = g_path_get_dirname(file->path);
        if (file->kind == FILE_HEADER)
            add_each(command, (const char *[]){"-idirafter", folder, NULL});
    }
    g_autofree char *subfolder = g_path_get_dirname(source->name);
    g_autofree char *original = g_build_filename(submission->original, subfolder, NULL);
    add_each(command, (const char *[]){"-idirafter", submission->copy, "-idirafter", original,
                                       source->path, NULL});
    return command;
}

static bool compile(struct build *build, const struct submitted_file *source,
                    enum build_variant variant, struct process_result *result)
{
    GPtrArray *command = source_command(build, source, variant, false);
    add_each(command, (const char *[]){"-c", "-o", object_name(build, source, variant).text, NULL});
    return run_tool(build, command, result);
}

/* Compiles a source for the plain build, as C23 if need be. If that fails too, the first error is
 * the one to report, unless it is about `bool`. */
static bool compile_plain(struct build *build, struct submitted_file *source)
{
    struct process_result first, second;
    if (compile(build, source, BUILD_PLAIN, &first))
        return true;
    g_autofree char *first_output = g_strdup(first.output);
    first.output = first_output;
    source->is_c23 = source->kind == FILE_C && first.end == CHILD_EXITED;
    if (source->is_c23 && compile(build, source, BUILD_PLAIN, &second))
        return true;
    note_error(build, source, source->is_c23 && strstr(first_output, "'bool'") ? &second : &first);
    return false;
}

/* Returns the paths of the files that a source includes, each at the end of a line. */
static char *list_includes(struct build *build, const struct submitted_file *source, bool reversed)
{
    GPtrArray *command = source_command(build, source, BUILD_PLAIN, reversed);
    add_words(command, "-E -H -o /dev/null");
    struct process_result result;
    run_tool(build, command, &result);
    return g_strdup(result.output);
}

/* Notes an ambiguity if the headers that a source gets depend on which folder is searched first, as
 * they do with an old copy of one in backup/. */
static void check_headers(struct build *build, const struct submitted_file *source)
{
    g_autofree char *forward = list_includes(build, source, false);
    g_autofree char *reversed = list_includes(build, source, true);
    if (!build->ambiguity && strcmp(forward, reversed) != 0)
        build->ambiguity = text_format("%s includes a header that is in two of its folders. Remove "
                                       "the one that is not meant.",
                                       source->name);
}

/* Reads the global names of a compiled source. nm prints a line for each, with an address or
 * spaces, a letter for its kind, and the name. */
static void read_symbols(struct build *build, struct submitted_file *source)
{
    struct process_result result;
    run_tool(build,
             new_command(phrase("nm -gC %s", object_name(build, source, BUILD_PLAIN).text).text),
             &result);
    source->symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) lines = g_strsplit(result.output, "\n", 0);
    for (char **line = lines; *line; line++) {
        const char *kind = *line + strspn(*line, "0123456789abcdef ");
        enum symbol symbol = *kind == 'U'            ? SYMBOL_USED
                             : *kind == 'C'          ? SYMBOL_COMMON
                             : strchr("TDBR", *kind) ? SYMBOL_DEFINED
                                                     : SYMBOL_WEAK;
        if (*kind && kind[1] == ' ')
            g_hash_table_insert(source->symbols, g_strdup(kind + 2), GINT_TO_POINTER(symbol));
    }
}

void build_compile(struct build *build)
{
    struct submitted_file *files = build->submission.files, *end = files + build->submission.count;
    bool has_cpp = false, has_inner_headers = false;
    for (const struct submitted_file *file = files; file < end; file++) {
        has_cpp |= file->kind == FILE_CPP;
        has_inner_headers |= file->kind == FILE_HEADER && strchr(file->name, '/');
        build->uses_openmp |=
            file->kind != FILE_OTHER && matches("omp\\.h>|pragma\\s+omp", file->text);
    }
    struct process_result result;
    for (const char *const *flag = RETURN_FLAGS; has_cpp && *flag && !build->return_flag; flag++)
        if (run_tool(build, new_command(phrase("c++ %s -E -xc++ -", *flag).text), &result))
            build->return_flag = *flag;

    for (struct submitted_file *source = files; source < end; source++) {
        if (source->kind < FILE_C || !compile_plain(build, source))
            continue;
        build->uses_cpp |= source->kind == FILE_CPP;
        read_symbols(build, source);
        if (has_inner_headers)
            check_headers(build, source);
    }
}

static enum symbol symbol_in(const struct submitted_file *source, const char *name)
{
    if (source->symbols)
        return (enum symbol)GPOINTER_TO_INT(g_hash_table_lookup(source->symbols, name));
    g_autofree char *definition =
        g_strdup_printf("\\b\\Q%.*s\\E\\s*\\([^;(){}]*\\)\\s*\\{", (int)strcspn(name, "("), name);
    return source->kind >= FILE_C && matches(definition, source->text) ? SYMBOL_DEFINED
                                                                       : SYMBOL_ABSENT;
}

bool source_defines(const struct submitted_file *source, const char *function)
{
    return symbol_in(source, function) == SYMBOL_DEFINED;
}

/* Adds to a program's parts the source that has a stronger definition of a name than they have. If
 * two sources define it, a linker would silently take the first, so that is an ambiguity. */
static void add_part_for(struct build *build, GPtrArray *parts, const char *name)
{
    enum symbol held = SYMBOL_USED;
    for (guint i = 0; i < parts->len; i++)
        held = MAX(held, symbol_in(parts->pdata[i], name));
    struct submitted_file *best = NULL;
    for (int i = 0; i < build->submission.count && held < SYMBOL_DEFINED; i++) {
        struct submitted_file *source = &build->submission.files[i];
        enum symbol symbol = symbol_in(source, name);
        if (symbol <= held || source_defines(source, "main"))
            continue;
        if (!best || symbol > symbol_in(best, name))
            best = source;
        else if (symbol == SYMBOL_DEFINED && !build->ambiguity)
            build->ambiguity =
                text_format("Both %s and %s define '%s'. Remove the one that is not meant.",
                            best->name, source->name, name);
    }
    if (best && best->symbols)
        g_ptr_array_add(parts, best);
}

/* Returns the sources that make up a program, starting with the one that has its main. */
static GPtrArray *find_parts(struct build *build, struct submitted_file *program)
{
    GPtrArray *parts = g_ptr_array_new();
    g_ptr_array_add(parts, program);
    for (guint i = 0; i < parts->len; i++) {
        const struct submitted_file *part = parts->pdata[i];
        g_autoptr(GList) names =
            g_list_sort(g_hash_table_get_keys(part->symbols), (GCompareFunc)g_strcmp0);
        for (const GList *name = names; name; name = name->next)
            if (symbol_in(part, name->data) != SYMBOL_WEAK)
                add_part_for(build, parts, name->data);
    }
    return parts;
}

char *build_link(struct build *build, struct submitted_file *program, enum build_variant variant)
{
    g_autoptr(GPtrArray) parts = find_parts(build, program);
    if (build->ambiguity)
        return NULL;
    struct process_result result;
    GPtrArray *command = compiler_command(build, build->uses_cpp, variant);
    for (guint i = 0; i < parts->len; i++) {
        /* If this does not compile, the link fails. */
        if (variant != BUILD_PLAIN)
            compile(build, parts->pdata[i], variant, &result);
        add_words(command, object_name(build, parts->pdata[i], variant).text);
    }
    g_autofree char *executable = g_strdup_printf("%s/program-%d", build->folder, variant);
    add_each(command, (const char *[]){"-lm", "-o", executable, NULL});
    g_autofree char *waits = g_build_filename(build->folder, "waits.c", NULL);
    if (variant == BUILD_SANITIZED &&
        g_file_set_contents_full(waits, cancellable_waits, -1, G_FILE_SET_CONTENTS_NONE, S_IRWXU,
                                 NULL))
        add_words(command, WAITS_FLAGS);
    /* In the sandbox, the linker cannot make its output executable. */
    if (run_tool(build, command, &result) && chmod(executable, S_IRWXU) == 0)
        return g_steal_pointer(&executable);
    if (variant == BUILD_PLAIN)
        note_error(build, program, &result);
    return NULL;
}
