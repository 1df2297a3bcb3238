/* The memory through which a parent and its child talk, and the child's means of pausing. Nothing
 * here needs GLib, so a trial may use it. The parent's side is in child.h. */
#ifndef SUPPORT_CHILD_LINK_H
#define SUPPORT_CHILD_LINK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* The descriptors below this one are kept for the files that a child is given. */
enum { FIRST_FREE_FD = 10 };

/* The state that a parent shares with a child that pauses itself. The child is paused while
 * `pauses` exceeds `resumes`. The layout must not change, because `bench compare --against` shares
 * this struct with other builds of the program. */
struct child_link {
    atomic_int pauses;         /* The child adds 1 each time it pauses. */
    atomic_int resumes;        /* The parent adds 1 each time it resumes the child. */
    atomic_llong suspended_ns; /* The parent adds the time for which Ctrl-Z stopped the child. */
};

/* The child calls this to stop itself, with all its threads and processes, until the parent calls
 * child_resume. */
void child_pause(struct child_link *link);

/* Creates a nameless file of `size` zero bytes in memory, and returns a descriptor that exec
 * closes. The descriptor is 10 or more, so it cannot collide with the fixed, low numbers on which a
 * child is given its files. On failure, this returns -1 and sets errno. */
int memory_file(size_t size);

/* Maps the whole of a memory file as shared memory. It returns NULL on failure, and also for a file
 * that has a name, so that a wrong descriptor cannot damage a file on disk. */
void *memory_file_map(int fd, bool writable);

#endif
