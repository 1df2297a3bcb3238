#include "support/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/program.h"

static int fail_to_write(const char *path)
{
    return fail(EXIT_UNFINISHED, "cannot write %s: %s", path, strerror(errno));
}

int atomic_file_open(struct atomic_file *file, const char *path)
{
    *file = (struct atomic_file){0};
    struct stat old;
    if (stat(path, &old) == 0) {
        /* Refuse a device or a read-only file here, because the rename would replace it. */
        if (!S_ISREG(old.st_mode))
            return fail(EXIT_UNFINISHED, "cannot write %s: it is not a regular file", path);
        if (access(path, W_OK) != 0)
            return fail_to_write(path);
    }
    g_autofree char *temporary_path = g_strconcat(path, ".XXXXXX.part", NULL);
    int fd = g_mkstemp_full(temporary_path, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_to_write(path);
    *file = (struct atomic_file){.stream = fdopen(fd, "w"),
                                 .path = g_strdup(path),
                                 .temporary_path = g_steal_pointer(&temporary_path)};
    if (!file->stream)
        out_of_memory();
    return 0;
}

void atomic_file_discard(struct atomic_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->temporary_path)
        unlink(file->temporary_path);
    free(file->path);
    free(file->temporary_path);
    *file = (struct atomic_file){0};
}

static int close_stream(struct atomic_file *file)
{
    FILE *stream = file->stream;
    file->stream = NULL;
    int status = fflush(stream) != 0 || ferror(stream) ? fail_to_write(file->path) : 0;
    return fclose(stream) != 0 && !status ? fail_to_write(file->path) : status;
}

int atomic_file_commit(struct atomic_file *files, int count)
{
    int status = 0;
    for (int i = 0; i < count && !status; i++)
        status = close_stream(&files[i]);
    for (int i = 0; i < count && !status; i++)
        if (rename(files[i].temporary_path, files[i].path) != 0)
            status = fail_to_write(files[i].path);
    for (int i = 0; i < count; i++)
        atomic_file_discard(&files[i]);
    return status;
}

int atomic_file_probe(const char *path)
{
    struct atomic_file file;
    int status = atomic_file_open(&file, path);
    if (!status) {
        /* Write a byte, because even a full disk has room for an empty file. */
        fputc('\n', file.stream);
        status = close_stream(&file);
    }
    atomic_file_discard(&file);
    return status;
}

bool file_begins_like(const char *path, const char *pattern)
{
    char beginning[1024] = "";
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool was_read = pread(fd, beginning, sizeof beginning - 1, 0) > 0;
    close(fd);
    return was_read && fnmatch(pattern, beginning, 0) == 0;
}

bool file_is_replaceable(const char *path, const char *pattern)
{
    struct stat file;
    return lstat(path, &file) != 0 || (S_ISREG(file.st_mode) && file.st_size == 0) ||
           file_begins_like(path, pattern);
}

int make_folder(const char *path)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST ? 0 : fail_to_write(path);
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *walk)
{
    (void)file, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void remove_folder(const char *path)
{
    enum { MOST_OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
