#include "grader/submission.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/atomic_file.h"
#include "support/pattern.h"
#include "support/program.h"

enum { MAX_FILES = 5000, MAX_MB = 64, MAX_OTHER_FILE_BYTES = 1 << 18 };
enum { MAX_ARCHIVES = 32, MAX_DEPTH = 3, UNPACK_SECONDS = 60 };

struct copier {
    struct submission *submission;
    const char *folder;
    struct sandbox *sandbox;
    int status;
    size_t bytes;
    int archives, depth; /* how many archives have been met, and how many are open */
};

static void add_folder(struct copier *copier, const char *folder, const char *name,
                       const char *inside);

bool write_temporary_file(const char *path, const char *bytes, gssize size)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, S_IRWXU);
    return g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, S_IRUSR | S_IWUSR,
                                    NULL);
}

static enum file_kind kind_of(const char *name)
{
    if (matches("\\.(h|hpp|hh|hxx)$", name))
        return FILE_HEADER;
    if (matches("\\.(cpp|cc|cxx|c\\+\\+|C|CPP)$", name))
        return FILE_CPP;
    return g_str_has_suffix(name, ".c") ? FILE_C : FILE_OTHER;
}

static void note_failure(struct submission *submission, const char *name)
{
    if (!submission->error)
        submission->error = text_format("%s cannot be copied: %s.", name, g_strerror(errno));
}

/* Unpacks an archive into a folder of its own, and copies that. It uses libarchive's program and
 * not the library, so that a stranger's bytes are parsed only in the sandbox, and within its
 * limits. The program itself refuses an entry that would land outside the folder. */
static void add_archive(struct copier *copier, char *path, const char *name)
{
    struct submission *submission = copier->submission;
    if (++copier->archives > MAX_ARCHIVES || copier->depth == MAX_DEPTH) {
        submission->error =
            text_format("It has more than %d archives, or more than %d inside each other.",
                        MAX_ARCHIVES, MAX_DEPTH);
        return;
    }
    g_autofree char *folder = g_strdup_printf("%s/archive-%d/", copier->folder, copier->archives);
    g_autofree char *tool = g_find_program_in_path("bsdtar"), *inner = g_strconcat(name, "/", NULL);
    g_autoptr(GPtrArray) readable = g_ptr_array_new();
    g_ptr_array_add(readable, path);
    const char *argv[] = {"env",
                          "LC_ALL=C.UTF-8",
                          "bsdtar",
                          "-x",
                          "--no-same-owner",
                          "--no-same-permissions",
                          "-f",
                          path,
                          NULL};
    struct launch launch = {.argv = (char **)argv,
                            .folder = folder,
                            .seconds = UNPACK_SECONDS,
                            .readable = readable,
                            .always_limited = true};
    struct process_result result = {.output = ""};
    mkdir(folder, S_IRWXU);
    copier->status =
        tool ? sandbox_run(copier->sandbox, &launch, &result)
             : fail(EXIT_USAGE, "%s needs bsdtar; run `make setup`, or install libarchive-tools",
                    name);
    if (copier->status || result.end != CHILD_EXITED || result.code != 0)
        submission->error =
            text_format("%s cannot be unpacked%s %.*s.", name, result.limit ? " within" : ":",
                        result.limit ? INT_MAX : (int)MIN(strcspn(result.output, "\n"), 200),
                        result.limit ? result.limit : result.output);
    copier->depth++;
    add_folder(copier, folder, inner, folder);
    copier->depth--;
    remove_folder(folder);
}

/* Copies a regular file, or what a link leads to if that is under `inside`. Any other link stays a
 * link, so that the sandbox decides whether the compiler may follow it. */
static void add_file(struct copier *copier, const char *path, const char *name, const char *inside)
{
    struct submission *submission = copier->submission;
    struct stat status;
    g_autofree char *real = realpath(path, NULL);
    if (submission->error || !real || stat(real, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    if (matches("(?i)\\.(zip|7z|rar|tgz|tar(\\.\\w+)?)$", name) && g_str_has_prefix(real, inside)) {
        add_archive(copier, real, name);
        return;
    }
    if (kind_of(name) == FILE_OTHER && status.st_size > MAX_OTHER_FILE_BYTES)
        return;
    copier->bytes += (size_t)status.st_size;
    if (submission->count == MAX_FILES || copier->bytes > (size_t)MAX_MB << 20) {
        submission->error = text_format("It has more than %d files or %d MB.", MAX_FILES, MAX_MB);
        return;
    }
    struct submitted_file file = {.path = g_build_filename(submission->copy, name, NULL),
                                  .kind = kind_of(name)};
    file.name = file.path + strlen(submission->copy) + 1;
    gsize size = 0;
    bool is_inside = g_str_has_prefix(real, inside);
    if ((is_inside && !g_file_get_contents(real, &file.text, &size, NULL)) ||
        !write_temporary_file(file.path, file.text, (gssize)size) ||
        (!is_inside && (unlink(file.path) != 0 || symlink(real, file.path) != 0)))
        note_failure(submission, name);
    file.text = file.text ? file.text : g_strdup("");
    submission->files =
        g_renew(struct submitted_file, submission->files, (size_t)submission->count + 1);
    submission->files[submission->count++] = file;
}

/* Leaves out hidden files, and the folders of macOS's archives and of CMake, which hold files that
 * only look like the student's sources. */
static int may_be_students(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && strcmp(entry->d_name, "__MACOSX") != 0 &&
           strcmp(entry->d_name, "CMakeFiles") != 0;
}

/* Copies a folder, whose `name` in the copy is "" or ends with a slash. A link to a folder is not
 * followed, since it may lead in a circle. */
static void add_folder(struct copier *copier, const char *folder, const char *name,
                       const char *inside)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, may_be_students, alphasort);
    if (count < 0)
        note_failure(copier->submission, folder);
    for (int i = 0; i < count; i++) {
        g_autofree struct dirent *entry = entries[i];
        g_autofree char *path = g_build_filename(folder, entry->d_name, NULL);
        struct stat status;
        bool is_folder = lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
        g_autofree char *inner = g_strconcat(name, entry->d_name, is_folder ? "/" : "", NULL);
        (is_folder ? add_folder : add_file)(copier, path, inner, inside);
    }
    free(entries);
}

/* Copies a single file, and the headers beside it. The other files there may be other students'. */
static void add_single_file(struct copier *copier, const char *path)
{
    const struct submission *submission = copier->submission;
    add_file(copier, path, strrchr(path, '/') + 1, path);
    g_autoptr(GDir) folder = g_dir_open(submission->original, 0, NULL);
    for (const char *name; folder && !copier->archives && (name = g_dir_read_name(folder));) {
        g_autofree char *header = g_build_filename(submission->original, name, NULL);
        if (kind_of(name) == FILE_HEADER && strcmp(header, path) != 0 && !access(header, R_OK))
            add_file(copier, header, name, header);
    }
}

int submission_copy(struct submission *submission, const char *path, const char *folder,
                    struct sandbox *sandbox)
{
    *submission = (struct submission){.copy = g_build_filename(folder, "submission", NULL)};
    struct copier copier = {.submission = submission, .folder = folder, .sandbox = sandbox};
    g_autofree char *real = realpath(path, NULL);
    if (!real) {
        note_failure(submission, path);
    } else if (g_file_test(real, G_FILE_TEST_IS_DIR)) {
        submission->original = g_build_filename(real, "/", NULL);
        add_folder(&copier, real, "", submission->original);
    } else {
        submission->original = g_path_get_dirname(real);
        add_single_file(&copier, real);
    }
    return copier.status;
}

void submission_free(struct submission *submission)
{
    for (int i = 0; i < submission->count; i++) {
        g_free(submission->files[i].path);
        g_free(submission->files[i].text);
        g_clear_pointer(&submission->files[i].symbols, g_hash_table_unref);
    }
    g_free(submission->files);
    g_free(submission->original);
    g_free(submission->copy);
    g_free(submission->error);
}
