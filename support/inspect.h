/* Reads facts about a plug-in in a child process, so that none of the plug-in's code runs in the
 * calling process. */
#ifndef SUPPORT_INSPECT_H
#define SUPPORT_INSPECT_H

#include <stdbool.h>
#include <stddef.h>

/* Calls `read` in a child process, and copies its answer back to `answer`.
 *
 * `read` loads the plug-in at `path`, fills in an answer of `size` bytes that holds no pointers,
 * and returns true. If it cannot, it writes the reason in `why`, which has `room` bytes, and
 * returns false.
 *
 * This returns 0 on success. If `read` fails, crashes or hangs, it reports that and returns an exit
 * status. */
int plugin_inspect(const char *path,
                   bool (*read)(const char *path, void *answer, char *why, size_t room),
                   void *answer, size_t size);

#endif
