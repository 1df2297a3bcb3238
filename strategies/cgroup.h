/* Finds the control groups that limit this process, of version 1 or 2, and reads their files. */
#ifndef STRATEGIES_CGROUP_H
#define STRATEGIES_CGROUP_H

#include <stdbool.h>

struct cgroup {
    const char *folder;
    bool version_2;
};

/* Calls `visit` for the process's own group under a controller, such as "cpu", and for each of that
 * group's ancestors, since all their limits apply. `root` is put before every path, and is ""
 * except in tests. */
void cgroups_visit(const char *root, const char *controller,
                   void (*visit)(struct cgroup group, void *context), void *context);

/* Returns a number from the first line of the folder's file that starts with `key`. `position` is 0
 * for the first number after the key, and 1 for the second. A missing file or number, or a word
 * such as "max", is read as NAN. */
double file_number(const char *folder, const char *file, const char *key, int position);

#endif
