#include "harness/base/atomic_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/program.h"

static int fail_to_write(const char *path)
{
    return fail(EXIT_UNFINISHED, "cannot write %s: %s", path, strerror(errno));
}

int atomic_file_open(struct atomic_file *file, const char *path)
{
    *file = (struct atomic_file){0};
    struct stat old;
    if (stat(path, &old) == 0) {
        /* A rename would replace even a device, or a file that its owner has made read-only. */
        if (!S_ISREG(old.st_mode))
            return fail(EXIT_UNFINISHED, "cannot write %s: it is not a regular file", path);
        if (access(path, W_OK) != 0)
            return fail_to_write(path);
    }
    char *part = must_format("%s.%llx.part", path, (unsigned long long)fresh_seed());
    FILE *stream = fopen(part, "wxe");
    if (!stream) {
        int status = fail_to_write(path);
        free(part);
        return status;
    }
    *file = (struct atomic_file){stream, must_format("%s", path), part};
    return 0;
}

void atomic_file_discard(struct atomic_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->part)
        unlink(file->part);
    free(file->path);
    free(file->part);
    *file = (struct atomic_file){0};
}

static int finish(struct atomic_file *file)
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
        status = finish(&files[i]);
    for (int i = 0; i < count && !status; i++)
        if (rename(files[i].part, files[i].path) != 0)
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
        fputc('\n', file.stream); /* a full disk still has room for an empty file */
        status = finish(&file);
    }
    atomic_file_discard(&file);
    return status;
}

int make_folder(const char *path)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST ? 0 : fail_to_write(path);
}
