/* A file that is written under another name, and takes its own only when it is whole. */
#ifndef HARNESS_ATOMIC_FILE_H
#define HARNESS_ATOMIC_FILE_H

#include <stdio.h>

struct staged {
    FILE *stream;
    char *path, *part;
};

int staged_open(struct staged *file, const char *path);

/* Gives all of `files` their names, in order, or none if a write to any failed. */
int staged_commit(struct staged *files, int count);

/* Leaves nothing behind. Harmless for a file that is {0}. */
void staged_discard(struct staged *file);

/* Finds out whether `path` could be written, so that a long job can fail before it starts. */
int staged_probe(const char *path);

/* Makes a folder, unless it is there. */
int make_folder(const char *path);

#endif
