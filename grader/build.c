/* Real submissions hold old drafts, test programs, and sources that other sources include. So each
 * source is compiled by itself, and those without a main go into an archive. The linker then takes
 * from the archive only what a program needs. */
#include "grader/build.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/program.h"
#include "support/text.h"

enum { TOOL_SECONDS = 60, MAX_ERROR_BYTES = 300 };

/* Programs are built without optimisation, as students build them, and with line numbers. */
static const char *const COMMON_FLAGS[] = {"-g", "-pthread", "-w", NULL};

/* New compilers refuse some C that older ones accept with a warning. These flags accept it too, so
 * that a mark does not depend on the compiler's age. */
static const char *const C_FLAGS[] = {"-xc",
                                      "-std=gnu17",
                                      "-fcommon",
                                      "-Wno-implicit-int",
                                      "-Wno-implicit-function-declaration",
                                      "-Wno-int-conversion",
                                      "-Wno-incompatible-pointer-types",
                                      "-Wno-return-type",
                                      "-Wno-return-mismatch",
                                      NULL};

/* A file that does not compile with those flags is tried with these too. They give it `bool`, as
 * GCC 15 does by default. They cannot come first, since older programs define `bool` themselves. */
static const char *const C23_FLAGS[] = {"-std=gnu2x", "-include", "stdbool.h", NULL};

static const char *const CPP_FLAGS[] = {"-xc++", "-std=gnu++20", NULL};

/* GCC 13 and Clang make a C++ function crash if it ends without its `return`, which a thread's
 * function often does. Each has a flag against that, and refuses the other's. */
static const char *const RETURN_FLAGS[] = {"-fno-unreachable-traps", "-fno-strict-return", NULL};

/* This is the text of cancellable_waits.c, which the build with ThreadSanitizer includes. */
__asm__(".pushsection .rodata\n"
        "cancellable_waits: .incbin \"grader/preload/cancellable_waits.c\"\n"
        ".byte 0\n"
        ".popsection");
__attribute__((visibility("hidden"))) extern const char cancellable_waits[];
#define WAITS_FILE "cancellable_waits.c"
static const char *const WAITS_FLAGS[] = {"-xc", WAITS_FILE,
                                          "-Wl,--wrap=sem_wait,--wrap=sem_timedwait,--wrap=pause",
                                          "-Wl,--wrap=sleep,--wrap=usleep,--wrap=nanosleep", NULL};

void build_set_environment(void)
{
    /* A submission could print a password from the environment into its report. So only the
     * variables that say where software is, or how OpenMP runs, are kept. */
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (!g_regex_match_simple("PATH$|^[GK]?OMP_|^LD_", *name, 0, 0))
            unsetenv(*name);
    /* The tools' messages are searched for English words, and ccache could not write its cache. */
    if (setenv("LC_ALL", "C", true) != 0 || setenv("CCACHE_DISABLE", "1", true) != 0)
        out_of_memory();
}

static void note_error(struct build *build, char *error)
{
    if (build->error)
        free(error);
    else
        build->error = error;
}

static bool mentions_openmp(const char *path)
{
    FILE *file = fopen(path, "re");
    char *line = NULL;
    bool found = false;
    for (size_t room = 0; file && !found && getline(&line, &room, file) >= 0;)
        found = strstr(line, "omp.h>") || (strstr(line, "pragma") && strstr(line, "omp "));
    free(line);
    if (file)
        fclose(file);
    return found;
}

static bool is_header_name(const char *path)
{
    return g_regex_match_simple("\\.(h|hpp|hh|hxx)$", path, G_REGEX_RAW, 0);
}

/* Adds a file if it is a source. Returns whether it is a header. */
static bool add_file(struct build *build, const char *path)
{
    static const char *const c[] = {".c", NULL};
    static const char *const cpp[] = {".cpp", ".cc", ".cxx", ".c++", ".C", ".CPP", NULL};
    const char *extension = strrchr(path, '.') ? strrchr(path, '.') : "";
    bool is_cpp = find_name(cpp, extension) >= 0, is_header = is_header_name(path);
    if (!is_cpp && !is_header && find_name(c, extension) < 0)
        return false;
    build->uses_openmp |= mentions_openmp(path);
    if (!is_header) {
        char *copy = must_format("%s", path);
        build->sources =
            must_grow(build->sources, (size_t)build->source_count, sizeof *build->sources);
        build->sources[build->source_count++] = (struct source_file){
            .path = copy,
            .name = copy + strlen(build->root) + 1,
            .is_cpp = is_cpp,
            .defined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
            .used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    }
    return is_header;
}

/* Leaves out hidden files, and the folders of macOS's archives and of CMake, which hold files that
 * only look like the student's sources. */
static int may_be_students(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && strcmp(entry->d_name, "__MACOSX") != 0 &&
           strcmp(entry->d_name, "CMakeFiles") != 0;
}

static void add_folder(struct build *build, const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, may_be_students, alphasort);
    if (count < 0) {
        note_error(build,
                   text_format("The folder %s cannot be read: %s.", folder, strerror(errno)));
        return;
    }
    bool has_headers = false;
    for (int i = 0; i < count; i++) {
        char *path = must_format("%s/%s", folder, entries[i]->d_name);
        struct stat file;
        /* A link to a folder is not followed, since it may lead in a circle. */
        if (lstat(path, &file) == 0 && S_ISDIR(file.st_mode))
            add_folder(build, path);
        else if (stat(path, &file) == 0 && S_ISREG(file.st_mode))
            has_headers |= add_file(build, path);
        free(path);
        free(entries[i]);
    }
    free(entries);
    if (has_headers || folder == build->root) {
        build->header_folders =
            must_grow(build->header_folders, (size_t)build->header_folder_count, sizeof(char *));
        build->header_folders[build->header_folder_count++] = must_format("%s", folder);
    }
}

/* Lets the compiler read the headers beside a submission that is a single file. The other files
 * there may be other students', and a link may lead anywhere. */
static void allow_headers_beside(struct build *build)
{
    g_autoptr(GDir) folder = g_dir_open(*build->root ? build->root : "/", 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_strdup_printf("%s/%s", build->root, name);
        struct stat file;
        if (is_header_name(name) && lstat(path, &file) == 0 && S_ISREG(file.st_mode))
            g_ptr_array_add(build->readable, g_steal_pointer(&path));
    }
}

void build_find_sources(struct build *build, const char *submission)
{
    struct stat file;
    char *path = realpath(submission, NULL);
    build->readable = g_ptr_array_new_with_free_func(g_free);
    if (!path || stat(path, &file) != 0) {
        note_error(build, text_format("It cannot be read: %s.", strerror(errno)));
    } else if (S_ISDIR(file.st_mode)) {
        build->root = must_format("%s", path);
        add_folder(build, build->root);
    } else if (S_ISREG(file.st_mode)) {
        build->root = must_format("%.*s", (int)(strrchr(path, '/') - path), path);
        add_file(build, path);
        allow_headers_beside(build);
    }
    if (path)
        g_ptr_array_add(build->readable, path);
    if (build->source_count == 0)
        note_error(build, text_format("It has no C or C++ source file to compile."));
}

static void add_word(GPtrArray *command, const char *word)
{
    g_ptr_array_add(command, g_strdup(word));
}

static void add_words(GPtrArray *command, const char *const *words)
{
    while (*words)
        add_word(command, *words++);
}

static GPtrArray *new_command(const char *const *words)
{
    GPtrArray *command = g_ptr_array_new_with_free_func(g_free);
    add_words(command, words);
    return command;
}

/* Runs a command in the build's folder, and frees it. */
static int run_tool(const struct build *build, GPtrArray *command, struct process_result *result)
{
    add_word(command, NULL);
    *result = (struct process_result){.end = PROCESS_TIMED_OUT, .output = ""};
    struct launch launch = {.argv = (char **)command->pdata,
                            .input = open("/dev/null", O_RDONLY | O_CLOEXEC),
                            .seconds = TOOL_SECONDS,
                            .readable = build->readable};
    g_autofree char *tool = g_find_program_in_path(launch.argv[0]);
    int status;
    if (!tool)
        status = fail(EXIT_USAGE, "--build needs %s, which is not on the PATH", launch.argv[0]);
    else if (launch.input < 0 || chdir(build->folder) != 0)
        status = fail(EXIT_UNFINISHED, "cannot build in %s: %s", build->folder, strerror(errno));
    else
        status = supervisor_run(build->supervisor, &launch, result);
    if (launch.input >= 0)
        close(launch.input);
    g_ptr_array_unref(command);
    return status;
}

static bool succeeded(const struct process_result *result)
{
    return result->end == PROCESS_EXITED && result->code == 0;
}

/* Returns a sentence with the line of a tool's output that best says why it failed. */
static char *explain_tool_error(const struct build *build, const struct source_file *source,
                                const struct process_result *result)
{
    if (result->limit)
        return text_format("%s does not compile within %s.", source->name,
                           limit_names[result->limit]);
    const char *line = strstr(result->output, "undefined reference");
    line = line ? line : strstr(result->output, "multiple definition");
    if (!line && (line = strstr(result->output, "error: ")))
        while (line > result->output && line[-1] != '\n')
            line--;
    if (!line)
        line = result->end == PROCESS_TIMED_OUT ? "the compiler took too long" : result->output;
    line = *line ? line : "the compiler gave no reason";
    size_t root_length = strlen(build->root);
    if (strncmp(line, build->root, root_length) == 0 && line[root_length] == '/')
        line += root_length + 1;
    size_t length = strcspn(line, "\n");
    char *error = text_format("%s does not compile: %.*s.", source->name,
                              (int)MIN(length, MAX_ERROR_BYTES), line);
    if (build->supervisor->sandbox && strstr(error, strerror(EACCES)))
        text_add(&error, " The compiler may read only the submission; --allow adds a path.");
    return error;
}

static struct phrase object_name(int source, enum build_variant variant)
{
    return phrase("%d-%d.o", source, variant);
}

static GPtrArray *compiler_command(const struct build *build, bool is_cpp,
                                   enum build_variant variant)
{
    GPtrArray *command = new_command((const char *[]){is_cpp ? "c++" : "cc", NULL});
    add_words(command, COMMON_FLAGS);
    if (build->uses_openmp)
        add_word(command, "-fopenmp");
    if (variant == BUILD_SANITIZED)
        add_word(command, "-fsanitize=thread");
    return command;
}

/* Returns a command that reads a source. It searches the folders of headers in their order, or in
 * the reverse of it. */
static GPtrArray *source_command(const struct build *build, const struct source_file *source,
                                 enum build_variant variant, bool reversed)
{
    GPtrArray *command = compiler_command(build, source->is_cpp, variant);
    add_words(command, source->is_cpp ? CPP_FLAGS : C_FLAGS);
    if (source->is_c23)
        add_words(command, C23_FLAGS);
    if (source->is_cpp && build->return_flag)
        add_word(command, build->return_flag);
    for (int i = 0, count = build->header_folder_count; i < count; i++) {
        add_word(command, "-idirafter");
        add_word(command, build->header_folders[reversed ? count - 1 - i : i]);
    }
    add_word(command, source->path);
    return command;
}

static int compile(const struct build *build, int index, enum build_variant variant,
                   struct process_result *result)
{
    GPtrArray *command = source_command(build, &build->sources[index], variant, false);
    add_words(command, (const char *[]){"-c", "-o", object_name(index, variant).text, NULL});
    return run_tool(build, command, result);
}

static int find_return_flag(struct build *build)
{
    int status = 0;
    for (const char *const *flag = RETURN_FLAGS; *flag && !build->return_flag && !status; flag++) {
        struct process_result result;
        const char *words[] = {"c++", *flag, "-fsyntax-only", "-xc++", "/dev/null", NULL};
        status = run_tool(build, new_command(words), &result);
        build->return_flag = succeeded(&result) ? *flag : NULL;
    }
    return status;
}

/* Compiles a source for the plain build, as C23 if need be. If that fails too, the first error is
 * the one to report, unless it is about `bool`. */
static int compile_plain(struct build *build, int index)
{
    struct source_file *source = &build->sources[index];
    struct process_result result;
    int status = compile(build, index, BUILD_PLAIN, &result);
    g_autofree char *first_error = explain_tool_error(build, source, &result);
    source->is_c23 = !status && !source->is_cpp && result.end == PROCESS_EXITED && result.code != 0;
    if (source->is_c23)
        status = compile(build, index, BUILD_PLAIN, &result);
    source->compiled = !status && succeeded(&result);
    if (!source->compiled)
        note_error(build, strstr(first_error, "'bool'") ? explain_tool_error(build, source, &result)
                                                        : g_steal_pointer(&first_error));
    return status;
}

/* Notes an ambiguity if the headers that a source gets depend on which folder is searched first, as
 * they do with an old copy of one in backup/. */
static int check_headers(struct build *build, const struct source_file *source)
{
    g_autofree char *first_list = NULL;
    int status = 0;
    for (int reversed = 0; reversed < 2 && build->header_folder_count > 1 && !status; reversed++) {
        GPtrArray *command = source_command(build, source, BUILD_PLAIN, reversed);
        add_word(command, "-M");
        struct process_result result;
        status = run_tool(build, command, &result);
        if (!reversed)
            first_list = g_strdup(result.output);
        else if (!build->ambiguity && g_strcmp0(first_list, result.output) != 0)
            build->ambiguity = text_format("%s includes a header that is in two of its folders. "
                                           "Remove the one that is not meant.",
                                           source->name);
    }
    return status;
}

/* Reads the global names of a compiled source. nm prints a line for each, with an address or
 * spaces, a letter for its kind, and the name. Weak and common names may be defined many times. */
static int read_names(struct build *build, int index)
{
    struct source_file *source = &build->sources[index];
    struct process_result result;
    int status = run_tool(
        build,
        new_command((const char *[]){"nm", "-gC", object_name(index, BUILD_PLAIN).text, NULL}),
        &result);
    g_auto(GStrv) lines = g_strsplit(result.output, "\n", 0);
    for (char **line = lines; *line; line++) {
        const char *kind = *line + strspn(*line, "0123456789abcdef ");
        if (*kind && strchr("UTDBR", *kind) && kind[1] == ' ')
            g_hash_table_add(*kind == 'U' ? source->used : source->defined, g_strdup(kind + 2));
    }
    source->has_main = g_hash_table_contains(source->defined, "main");
    build->program_count += source->has_main;
    return status;
}

int build_compile(struct build *build)
{
    int status = 0;
    for (int i = 0; i < build->source_count && !status; i++) {
        struct source_file *source = &build->sources[i];
        if (source->is_cpp && !build->uses_cpp)
            status = find_return_flag(build);
        if (!status)
            status = compile_plain(build, i);
        build->uses_cpp |= source->compiled && source->is_cpp;
        if (source->compiled)
            status = read_names(build, i);
        if (source->compiled && !status)
            status = check_headers(build, source);
    }
    if (build->program_count == 0)
        note_error(build,
                   text_format("It does not compile to a program: no file has a main function."));
    return status;
}

static bool is_library(const struct source_file *source)
{
    return source->compiled && !source->has_main;
}

/* Returns whether a source could give a name to a program. One that does not compile may still be
 * the student's latest, so its text is searched for a definition. */
static bool could_define(const struct source_file *source, const char *name)
{
    if (source->compiled)
        return is_library(source) && g_hash_table_contains(source->defined, name);
    g_autofree char *pattern =
        g_strdup_printf("\\b\\Q%.*s\\E\\s*\\([^;(){}]*\\)\\s*\\{", (int)strcspn(name, "("), name);
    g_autofree char *text = NULL;
    return g_file_get_contents(source->path, &text, NULL, NULL) &&
           g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* Returns whether the linker may have to find a name for a program, in the archive. */
static bool is_needed(const struct build *build, const struct source_file *program,
                      const char *name)
{
    bool used = g_hash_table_contains(program->used, name);
    for (int i = 0; i < build->source_count; i++)
        used |=
            is_library(&build->sources[i]) && g_hash_table_contains(build->sources[i].used, name);
    return used && !g_hash_table_contains(program->defined, name);
}

/* Notes an ambiguity if a program needs a name from `library` that another file defines too. The
 * linker would silently take the first. */
static void check_definitions(struct build *build, const struct source_file *program,
                              const struct source_file *library)
{
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(library->defined), (GCompareFunc)g_strcmp0);
    for (const GList *name = names; name; name = name->next) {
        int count = is_needed(build, program, name->data) ? build->source_count : 0;
        for (int i = 0; i < count && !build->ambiguity; i++)
            if (&build->sources[i] != library && could_define(&build->sources[i], name->data))
                build->ambiguity =
                    text_format("Both %s and %s define '%s'. Remove the one that is not meant.",
                                library->name, build->sources[i].name, (char *)name->data);
    }
}

/* Makes an archive of the sources that have no main. It may be empty. */
static int make_archive(const struct build *build, const char *name, enum build_variant variant)
{
    GPtrArray *command = new_command((const char *[]){"ar", "rcs", name, NULL});
    for (int i = 0; i < build->source_count; i++)
        if (is_library(&build->sources[i]))
            add_word(command, object_name(i, variant).text);
    struct process_result result;
    return run_tool(build, command, &result);
}

int build_link(struct build *build, int program, enum build_variant variant, char **executable)
{
    *executable = NULL;
    for (int i = 0; i < build->source_count; i++)
        if (is_library(&build->sources[i]))
            check_definitions(build, &build->sources[program], &build->sources[i]);
    if (build->ambiguity)
        return 0;
    struct process_result result;
    int status = 0;
    /* If one of these does not compile, the link fails. */
    for (int i = 0; i < build->source_count && variant == BUILD_SANITIZED && !status; i++)
        if (i == program || is_library(&build->sources[i]))
            status = compile(build, i, variant, &result);
    struct phrase archive = phrase("parts-%d.a", variant),
                  name = phrase("program-%d-%d", program, variant);
    if (!status)
        status = make_archive(build, archive.text, variant);
    if (status)
        return status;

    GPtrArray *command = compiler_command(build, build->uses_cpp, variant);
    add_words(command, (const char *[]){"-o", name.text, object_name(program, variant).text,
                                        archive.text, "-lm", NULL});
    if (variant == BUILD_SANITIZED) {
        /* If this cannot be written, the link fails. */
        g_file_set_contents_full(WAITS_FILE, cancellable_waits, -1, G_FILE_SET_CONTENTS_NONE,
                                 S_IRUSR | S_IWUSR, NULL);
        add_words(command, WAITS_FLAGS);
    }
    status = run_tool(build, command, &result);
    /* In the sandbox, the linker cannot make its output executable. */
    if (!status && succeeded(&result) && chmod(name.text, S_IRWXU) == 0)
        *executable = must_format("%s/%s", build->folder, name.text);
    else if (variant == BUILD_PLAIN)
        note_error(build, explain_tool_error(build, &build->sources[program], &result));
    return status;
}

void build_free(struct build *build)
{
    for (int i = 0; i < build->source_count; i++) {
        free(build->sources[i].path);
        g_hash_table_unref(build->sources[i].defined);
        g_hash_table_unref(build->sources[i].used);
    }
    for (int i = 0; i < build->header_folder_count; i++)
        free(build->header_folders[i]);
    free(build->sources);
    free(build->header_folders);
    free(build->root);
    free(build->error);
    free(build->ambiguity);
    g_ptr_array_unref(build->readable);
}
