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
static const char *const CPP_FLAGS[] = {"-xc++", "-std=gnu++20", NULL};

void build_set_environment(void)
{
    /* Tools run in a temporary folder, so their own temporary files are removed with it. Their
     * messages are searched for English words. */
    if (setenv("TMPDIR", ".", true) != 0 || setenv("LC_ALL", "C", true) != 0 ||
        setenv("TSAN_OPTIONS", "exitcode=0:report_thread_leaks=0:atexit_sleep_ms=0:color=never",
               true) != 0)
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

/* Adds a file if it is a source. Returns whether it is a header. */
static bool add_file(struct build *build, const char *path)
{
    static const char *const c[] = {".c", NULL};
    static const char *const cpp[] = {".cpp", ".cc", ".cxx", ".c++", ".C", ".CPP", NULL};
    static const char *const headers[] = {".h", ".hpp", ".hh", ".hxx", NULL};
    const char *extension = strrchr(path, '.') ? strrchr(path, '.') : "";
    bool is_cpp = find_name(cpp, extension) >= 0, is_header = find_name(headers, extension) >= 0;
    if (!is_cpp && !is_header && find_name(c, extension) < 0)
        return false;
    build->uses_openmp |= mentions_openmp(path);
    if (!is_header) {
        char *copy = must_format("%s", path);
        build->sources =
            must_grow(build->sources, (size_t)build->source_count, sizeof *build->sources);
        build->sources[build->source_count++] = (struct source_file){
            .path = copy, .name = copy + strlen(build->root) + 1, .is_cpp = is_cpp};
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

void build_find_sources(struct build *build, const char *submission)
{
    struct stat file;
    char *path = realpath(submission, NULL);
    if (!path || stat(path, &file) != 0) {
        note_error(build, text_format("It cannot be read: %s.", strerror(errno)));
    } else if (S_ISDIR(file.st_mode)) {
        build->root = must_format("%s", path);
        add_folder(build, build->root);
    } else if (S_ISREG(file.st_mode)) {
        build->root = must_format("%.*s", (int)(strrchr(path, '/') - path), path);
        add_file(build, path);
    }
    free(path);
    if (build->source_count == 0)
        note_error(build, text_format("It has no C or C++ source file to compile."));
}

/* A command that is being put together. It owns its words. */
struct command {
    char **words;
    size_t count;
};

static void add_word(struct command *command, const char *word)
{
    command->words = must_grow(command->words, command->count, sizeof *command->words);
    command->words[command->count++] = word ? must_format("%s", word) : NULL;
}

static void add_words(struct command *command, const char *const *words)
{
    while (*words)
        add_word(command, *words++);
}

/* Runs a command in the build's folder, and frees it. */
static int run_tool(const struct build *build, struct command *command,
                    struct process_result *result)
{
    add_word(command, NULL);
    *result = (struct process_result){.end = PROCESS_TIMED_OUT, .output = ""};
    int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    int status =
        input >= 0 && chdir(build->folder) == 0
            ? supervisor_run(build->supervisor, command->words, input, TOOL_SECONDS, result)
            : fail(EXIT_UNFINISHED, "cannot build in %s: %s", build->folder, strerror(errno));
    if (status == EXIT_USAGE)
        tell("--build needs cc, nm and ar, and c++ for submissions in C++");
    if (input >= 0)
        close(input);
    for (size_t i = 0; i < command->count; i++)
        free(command->words[i]);
    free(command->words);
    return status;
}

static bool succeeded(const struct process_result *result)
{
    return result->end == PROCESS_EXITED && result->code == 0;
}

/* Notes the line of a tool's output that best says why it failed. */
static void note_tool_error(struct build *build, const struct source_file *source,
                            const struct process_result *result)
{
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
    note_error(build, text_format("%s does not compile: %.*s.", source->name,
                                  length < MAX_ERROR_BYTES ? (int)length : MAX_ERROR_BYTES, line));
}

static struct phrase object_name(int source, enum build_variant variant)
{
    return phrase("%d-%d.o", source, variant);
}

static struct command compiler_command(const struct build *build, bool is_cpp,
                                       enum build_variant variant)
{
    struct command command = {0};
    add_word(&command, is_cpp ? "c++" : "cc");
    add_words(&command, COMMON_FLAGS);
    if (build->uses_openmp)
        add_word(&command, "-fopenmp");
    if (variant == BUILD_SANITIZED)
        add_word(&command, "-fsanitize=thread");
    return command;
}

static int compile(const struct build *build, int index, enum build_variant variant,
                   struct process_result *result)
{
    const struct source_file *source = &build->sources[index];
    struct command command = compiler_command(build, source->is_cpp, variant);
    add_words(&command, source->is_cpp ? CPP_FLAGS : C_FLAGS);
    for (int i = 0; i < build->header_folder_count; i++)
        add_words(&command, (const char *[]){"-idirafter", build->header_folders[i], NULL});
    add_words(&command,
              (const char *[]){"-c", source->path, "-o", object_name(index, variant).text, NULL});
    return run_tool(build, &command, result);
}

static int look_for_main(struct build *build, int index)
{
    struct command command = {0};
    add_words(&command, (const char *[]){"nm", "-g", object_name(index, BUILD_PLAIN).text, NULL});
    struct process_result result;
    int status = run_tool(build, &command, &result);
    build->sources[index].has_main = strstr(result.output, " T main\n") != NULL;
    build->program_count += build->sources[index].has_main;
    return status;
}

int build_compile(struct build *build)
{
    int status = 0;
    for (int i = 0; i < build->source_count && !status; i++) {
        struct source_file *source = &build->sources[i];
        struct process_result result;
        status = compile(build, i, BUILD_PLAIN, &result);
        source->compiled = !status && succeeded(&result);
        build->uses_cpp |= source->compiled && source->is_cpp;
        if (source->compiled)
            status = look_for_main(build, i);
        else
            note_tool_error(build, source, &result);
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

/* Makes an archive of the sources that have no main. It may be empty. */
static int make_archive(const struct build *build, const char *name, enum build_variant variant)
{
    struct command command = {0};
    add_words(&command, (const char *[]){"ar", "rcs", name, NULL});
    for (int i = 0; i < build->source_count; i++)
        if (is_library(&build->sources[i]))
            add_word(&command, object_name(i, variant).text);
    struct process_result result;
    return run_tool(build, &command, &result);
}

int build_link(struct build *build, int program, enum build_variant variant, char **executable)
{
    *executable = NULL;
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

    struct command command = compiler_command(build, build->uses_cpp, variant);
    add_words(&command, (const char *[]){"-o", name.text, object_name(program, variant).text,
                                         archive.text, "-lm", NULL});
    status = run_tool(build, &command, &result);
    if (!status && succeeded(&result))
        *executable = must_format("%s/%s", build->folder, name.text);
    else if (variant == BUILD_PLAIN)
        note_tool_error(build, &build->sources[program], &result);
    return status;
}

void build_free(struct build *build)
{
    for (int i = 0; i < build->source_count; i++)
        free(build->sources[i].path);
    for (int i = 0; i < build->header_folder_count; i++)
        free(build->header_folders[i]);
    free(build->sources);
    free(build->header_folders);
    free(build->root);
    free(build->error);
}
