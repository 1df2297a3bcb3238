/* A file that is written under another name, and takes its own only when it is whole. */
#ifndef HARNESS_ATOMIC_FILE_H
#define HARNESS_ATOMIC_FILE_H

#include <stdio.h>

struct atomic_file {
    FILE *stream;
    char *path, *part;
};

int atomic_file_open(struct atomic_file *file, const char *path);

/* Gives all of `files` their names, in order, or none if a write to any failed. */
int atomic_file_commit(struct atomic_file *files, int count);

/* Leaves nothing behind. Harmless for a file that is {0}. */
void atomic_file_discard(struct atomic_file *file);

/* Finds out whether `path` could be written, so that a long job can fail before it starts. */
int atomic_file_probe(const char *path);

/* Makes a folder, unless it is there. */
int make_folder(const char *path);

#endif
