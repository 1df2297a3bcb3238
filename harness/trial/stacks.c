#include "harness/trial/stacks.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

#include "support/phrase.h"

/* As much as Linux keeps free below a process's first stack, so that an overflow is a crash. */
enum { GUARD_BYTES = 1 << 20 };

/* glibc gives a new thread as much stack as `ulimit -s` says, but only 2 MB if that is unlimited.
 * LLVM's OpenMP runtime ignores glibc's default, so it is told the same size in its own way. */
static int raise_default_stack(size_t size)
{
    pthread_attr_t attributes;
    int error = pthread_getattr_default_np(&attributes);
    if (error)
        return error;
    size_t usual = 0;
    pthread_attr_getstacksize(&attributes, &usual);
    size = size > usual ? size : usual;
    error = pthread_attr_setstacksize(&attributes, size);
    if (!error)
        error = pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
    if (!error && setenv("OMP_STACKSIZE", phrase("%zuK", size / 1024).text, 0) != 0)
        error = errno;
    return error;
}

/* The shell's `ulimit -s` also lowers the hard limit, so the main thread's own stack cannot be made
 * to grow. The thread moves to another stack instead. A second thread would not do, because the
 * trial would take it for a worker. glibc's makecontext can pass a pointer as an argument. */
static int call_on_new_stack(size_t size, void (*function)(void *), void *argument)
{
    char *memory = mmap(NULL, GUARD_BYTES + size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED)
        return errno;
    ucontext_t caller, callee;
    bool failed = mprotect(memory, GUARD_BYTES, PROT_NONE) != 0 || getcontext(&callee) != 0;
    if (!failed) {
        callee.uc_stack = (stack_t){.ss_sp = memory + GUARD_BYTES, .ss_size = size};
        callee.uc_link = &caller;
        makecontext(&callee, (void (*)(void))function, 1, argument);
        failed = swapcontext(&caller, &callee) != 0;
    }
    int error = failed ? errno : 0;
    munmap(memory, GUARD_BYTES + size);
    return error;
}

int call_with_stacks(size_t size, void (*function)(void *), void *argument)
{
    int error = size ? raise_default_stack(size) : 0;
    if (error)
        return error;
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < size)
        return call_on_new_stack(size, function, argument);
    function(argument);
    return 0;
}
