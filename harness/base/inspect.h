/* Looks into a plug-in from a child process, so that none of its code runs in the one that asks. */
#ifndef HARNESS_INSPECT_H
#define HARNESS_INSPECT_H

#include <stdbool.h>
#include <stddef.h>

/* `read` loads the file and fills in `size` bytes of answer, which hold no pointers; or else it
 * words why not, and returns false. Returns an exit status. */
int plugin_inspect(const char *path,
                   bool (*read)(const char *path, void *answer, char *why, size_t room),
                   void *answer, size_t size);

#endif
