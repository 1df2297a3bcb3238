/* The temporary folder in which one case runs, and a command line that works from there. */
#ifndef GRADER_FOLDER_H
#define GRADER_FOLDER_H

#include "commands/output/format.h"

/* The grid's file, for which {} stands. It is short, since students' buffers for names are. */
#define GRID_FILE "grid.txt"

struct folder_plan {
    char *parent;           /* an absolute path */
    const char *extra_file; /* a second name for the grid, or NULL */
    enum format layout;
    char **argv; /* with {} replaced, and the paths of the user's files made absolute */
};

/* Call it from the user's folder. Refuses an `extra_file` that would lie outside the new folder. */
int folder_plan_make(struct folder_plan *plan, char *const *command, const char *extra_file,
                     enum format layout);
void folder_plan_free(struct folder_plan *plan);

/* Makes a folder that holds the grid, and makes it the current one. Sets `path` whenever there is
 * something for folder_remove to do, even after a failure. */
int folder_enter(const struct folder_plan *plan, const struct sudoku_grid *grid, char **path);

/* Removes the folder with all that is in it, and frees `path`, which may be NULL. */
void folder_remove(char *path);

#endif
