/* Writes a file under a temporary name, and renames it only when it is complete. So a failed or
 * interrupted write never damages an older file of the same name.
 *
 * Each function that returns an int reports its own failure and returns an exit status, which is 0
 * for success. */
#ifndef SUPPORT_ATOMIC_FILE_H
#define SUPPORT_ATOMIC_FILE_H

#include <stdbool.h>
#include <stdio.h>

struct atomic_file {
    FILE *stream; /* The caller writes to this, and does not close it. */
    char *path, *temporary_path;
};

/* Starts a file that is to be called `path`. After success, the caller must commit or discard it.
 * After failure, `file` is all zero. */
int atomic_file_open(struct atomic_file *file, const char *path);

/* Closes all of `files` and renames them, in order. If a write to any of them failed, none is
 * renamed. In either case they are all released. */
int atomic_file_commit(struct atomic_file *files, int count);

/* Closes and deletes the temporary file. It does nothing to a `file` that is all zero, as one is
 * after it has been committed or discarded. */
void atomic_file_discard(struct atomic_file *file);

/* Checks that `path` could be written, without changing it, so that a long job can fail before it
 * starts. */
int atomic_file_probe(const char *path);

/* Returns whether the file exists, and begins with text that matches the shell pattern. */
bool file_begins_like(const char *path, const char *pattern);

/* Returns whether writing `path` would destroy nothing but an earlier output of the same kind,
 * which is a file that begins like `pattern`. It is also true if there is no such file, or an empty
 * one. */
bool file_is_replaceable(const char *path, const char *pattern);

/* Creates a folder unless it already exists. Its parent must exist. */
int make_folder(const char *path);

/* Removes a temporary folder, with all that is in it. It follows no link. */
void remove_folder(const char *path);

#endif
