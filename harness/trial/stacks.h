/* Gives all the threads of a trial stacks that are large enough for its workload, whatever
 * `ulimit -s` says. */
#ifndef HARNESS_STACKS_H
#define HARNESS_STACKS_H

#include <stddef.h>

/* Calls function(argument) on the calling thread, with a stack of at least `size` bytes. Threads
 * that libraries make from then on get as much, unless the user has set OMP_STACKSIZE. Call this
 * before any thread starts, and before an OpenMP runtime is loaded. Returns 0, or an errno value if
 * the function could not be called. */
int call_with_stacks(size_t size, void (*function)(void *), void *argument);

#endif
