#include "grader/submission.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "grader/pattern.h"
#include "support/text.h"

enum { MAX_FILES = 5000, MAX_MB = 64, MAX_OTHER_FILE_BYTES = 1 << 18 };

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

/* Copies a regular file, or what a link leads to if that is under `inside`. Any other link stays a
 * link, so that the sandbox decides whether the compiler may follow it. */
static void add_file(struct submission *submission, const char *path, const char *name,
                     const char *inside)
{
    struct stat status;
    g_autofree char *real = realpath(path, NULL);
    if (submission->error || !real || stat(real, &status) != 0 || !S_ISREG(status.st_mode) ||
        (kind_of(name) == FILE_OTHER && status.st_size > MAX_OTHER_FILE_BYTES))
        return;
    submission->bytes += (size_t)status.st_size;
    if (submission->count == MAX_FILES || submission->bytes > (size_t)MAX_MB << 20) {
        submission->error = text_format("It has more than %d files or %d MB.", MAX_FILES, MAX_MB);
        return;
    }
    struct submitted_file file = {.path = g_build_filename(submission->copy, name, NULL),
                                  .kind = kind_of(name)};
    file.name = file.path + strlen(submission->copy) + 1;
    g_autofree char *folder = g_path_get_dirname(file.path);
    g_mkdir_with_parents(folder, S_IRWXU);
    gsize size = 0;
    if (g_str_has_prefix(real, inside)
            ? !g_file_get_contents(real, &file.text, &size, NULL) ||
                  !g_file_set_contents_full(file.path, file.text, (gssize)size,
                                            G_FILE_SET_CONTENTS_NONE, S_IRUSR | S_IWUSR, NULL)
            : symlink(real, file.path) != 0)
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
static void add_folder(struct submission *submission, const char *folder, const char *name,
                       const char *inside)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, may_be_students, alphasort);
    if (count < 0)
        note_failure(submission, folder);
    for (int i = 0; i < count; i++) {
        g_autofree struct dirent *entry = entries[i];
        g_autofree char *path = g_build_filename(folder, entry->d_name, NULL);
        struct stat status;
        bool is_folder = lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
        g_autofree char *inner = g_strconcat(name, entry->d_name, is_folder ? "/" : "", NULL);
        (is_folder ? add_folder : add_file)(submission, path, inner, inside);
    }
    free(entries);
}

/* Copies a single file, and the headers beside it. The other files there may be other students'. */
static void add_single_file(struct submission *submission, const char *path)
{
    add_file(submission, path, strrchr(path, '/') + 1, path);
    g_autoptr(GDir) folder = g_dir_open(submission->original, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *header = g_build_filename(submission->original, name, NULL);
        if (kind_of(name) == FILE_HEADER && strcmp(header, path) != 0 && !access(header, R_OK))
            add_file(submission, header, name, header);
    }
}

struct submission submission_copy(const char *path, const char *folder)
{
    struct submission submission = {.copy = g_build_filename(folder, "submission", NULL)};
    g_autofree char *real = realpath(path, NULL);
    if (!real) {
        note_failure(&submission, path);
    } else if (g_file_test(real, G_FILE_TEST_IS_DIR)) {
        submission.original = g_build_filename(real, "/", NULL);
        add_folder(&submission, real, "", submission.original);
    } else {
        submission.original = g_path_get_dirname(real);
        add_single_file(&submission, real);
    }
    return submission;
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
