/* Real submissions hold old drafts, test programs, and sources that other sources include. So each
 * source is compiled by itself, and a program is linked with only those whose names it needs. */
#include "grader/build.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/pattern.h"
#include "support/program.h"

enum { TOOL_SECONDS = 60, MAX_ERROR_BYTES = 300 };

/* Programs are built without optimisation, as students build them, and with line numbers. Some
 * systems would add a stack protector, with which a memory fault would cost every point. */
static const char COMMON_FLAGS[] = "-g -pthread -w -fno-stack-protector";

/* An executable at a random address may lie where its sanitizer cannot start. */
static const char *const VARIANT_FLAGS[] = {
    [BUILD_PLAIN] = "",
    [BUILD_RACES] = "-fsanitize=thread -no-pie",
    [BUILD_MEMORY] = "-fsanitize=address -fsanitize-recover=address -no-pie"};

/* New compilers refuse some C that older ones accept with a warning. These flags accept it too, so
 * that a mark does not depend on the compiler's age. */
static const char C_FLAGS[] =
    "-xc -std=gnu17 -fcommon -Wno-implicit-int -Wno-implicit-function-declaration "
    "-Wno-int-conversion -Wno-incompatible-pointer-types -Wno-return-type -Wno-return-mismatch";

/* A file that does not compile with those flags is tried with these too. They give it `bool`, as
 * GCC 15 does by default. They cannot come first, since older programs define `bool` themselves. */
static const char C23_FLAGS[] = "-std=gnu2x -include stdbool.h";

static const char CPP_FLAGS[] = "-xc++ -std=gnu++20 -Wno-narrowing";

/* GCC 13 and Clang make a C++ function crash if it ends without its `return`, which a thread's
 * function often does. Each has a flag against that, and refuses the other's. */
static const char *const RETURN_FLAGS[] = {"-fno-unreachable-traps", "-fno-strict-return", NULL};

/* This is the text of linked_in.c, which the builds with a sanitizer include. */
__asm__(".pushsection .rodata\n"
        "linked_in: .incbin \"grader/preload/linked_in.c\"\n"
        ".byte 0\n"
        ".popsection");
__attribute__((visibility("hidden"))) extern const char linked_in[];
static const char LINKED_IN_FLAGS[] =
    "-xc linked_in.c -Wl,--wrap=sem_wait,--wrap=sem_timedwait,--wrap=pause,"
    "--wrap=sleep,--wrap=usleep,--wrap=nanosleep,--wrap=pthread_join";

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

/* The objects of the plain build are kept, and those of every other are used once. */
static struct phrase object_name(const struct build *build, const struct submitted_file *source,
                                 bool is_kept)
{
    return phrase("%td%s.o", source - build->submission.files, is_kept ? "" : "-variant");
}

static GPtrArray *compiler_command(const struct build *build, bool is_cpp,
                                   enum build_variant variant)
{
    GPtrArray *command = new_command(is_cpp ? "c++" : "cc");
    add_words(command, COMMON_FLAGS);
    add_words(command, build->uses_openmp ? "-fopenmp" : "");
    add_words(command, VARIANT_FLAGS[variant]);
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
    add_each(command, (const char *[]){"-idirafter", submission->copy, source->path, NULL});
    if (g_file_test(original, G_FILE_TEST_IS_DIR)) /* It is not, if the source was in an archive. */
        add_each(command, (const char *[]){"-idirafter", original, NULL});
    return command;
}

static bool compile(struct build *build, const struct submitted_file *source,
                    struct process_result *result)
{
    GPtrArray *command = source_command(build, source, BUILD_PLAIN, false);
    add_words(command, phrase("-c -o %s", object_name(build, source, true).text).text);
    return run_tool(build, command, result);
}

/* Compiles a source for the plain build, as C23 if need be. If that fails too, the first error is
 * the one to report, unless it is about `bool`. */
static bool compile_plain(struct build *build, struct submitted_file *source)
{
    struct process_result first, second;
    if (compile(build, source, &first))
        return true;
    g_autofree char *first_output = g_strdup(first.output);
    first.output = first_output;
    source->is_c23 = source->kind == FILE_C && first.end == CHILD_EXITED;
    if (source->is_c23 && compile(build, source, &second))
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
    run_tool(build, new_command(phrase("nm -gC %s", object_name(build, source, true).text).text),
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

GPtrArray *build_list_files(struct build *build, struct submitted_file *program)
{
    GPtrArray *files = find_parts(build, program);
    for (guint part = 0, parts = files->len; part < parts && build->submission.count > 1; part++) {
        g_autofree char *includes = list_includes(build, files->pdata[part], false);
        g_auto(GStrv) lines = g_strsplit(includes, "\n", 0);
        for (char **line = lines; *line; line++) {
            g_autofree char *real = realpath(*line + strspn(*line, ". "), NULL);
            for (int i = 0; i < build->submission.count; i++) {
                struct submitted_file *file = &build->submission.files[i];
                if (g_strcmp0(real, file->path) == 0 && !g_ptr_array_find(files, file, NULL))
                    g_ptr_array_add(files, file);
            }
        }
    }
    return files;
}

/* Returns whether two parts define the same variable, as they do if a header of C does. */
static bool share_a_variable(const GPtrArray *parts)
{
    g_autoptr(GHashTable) defined = g_hash_table_new(g_str_hash, g_str_equal);
    bool shared = false;
    for (guint i = 0; i < parts->len; i++) {
        const struct submitted_file *part = parts->pdata[i];
        g_autoptr(GList) names = g_hash_table_get_keys(part->symbols);
        for (const GList *name = names; name; name = name->next)
            shared |= symbol_in(part, name->data) >= SYMBOL_COMMON &&
                      !g_hash_table_add(defined, name->data);
    }
    return shared;
}

static bool link_parts(struct build *build, const GPtrArray *parts, enum build_variant variant,
                       bool is_plain, const char *executable)
{
    struct process_result result;
    bool compiled = true;
    GPtrArray *command = compiler_command(build, build->uses_cpp, variant);
    for (guint i = 0; i < parts->len; i++) {
        struct phrase object = object_name(build, parts->pdata[i], is_plain);
        add_words(command, object.text);
        if (is_plain)
            continue;
        GPtrArray *compiler = source_command(build, parts->pdata[i], variant, false);
        /* AddressSanitizer does not guard a variable that other files may define too. */
        add_words(compiler,
                  variant == BUILD_MEMORY && !share_a_variable(parts) ? "-fno-common" : "");
        add_words(compiler, phrase("-c -o %s", object.text).text);
        compiled &= run_tool(build, compiler, &result);
    }
    add_each(command, (const char *[]){"-lm", "-o", executable, NULL});
    g_autofree char *addition = g_build_filename(build->folder, "linked_in.c", NULL);
    if (variant != BUILD_PLAIN && write_temporary_file(addition, linked_in, -1))
        add_words(command, LINKED_IN_FLAGS);
    bool linked = run_tool(build, command, &result) && compiled;
    if (!linked && is_plain)
        note_error(build, parts->pdata[0], &result);
    return linked;
}

char *build_link(struct build *build, struct submitted_file *program, enum build_variant variant,
                 struct source_change change)
{
    g_autoptr(GPtrArray) parts = find_parts(build, program);
    g_autofree char *executable =
        g_strdup_printf("%s/program-%td-%d-%d", build->folder, program - build->submission.files,
                        variant, change.file != NULL);
    if (access(executable, X_OK) == 0)
        return g_steal_pointer(&executable);
    bool linked =
        !build->ambiguity &&
        (!change.file || write_temporary_file(change.file->path, change.text, -1)) &&
        link_parts(build, parts, variant, variant == BUILD_PLAIN && !change.file, executable);
    if (change.file)
        write_temporary_file(change.file->path, change.file->text, -1);
    /* In the sandbox, the linker cannot make its output executable. */
    return linked && chmod(executable, S_IRWXU) == 0 ? g_steal_pointer(&executable) : NULL;
}
