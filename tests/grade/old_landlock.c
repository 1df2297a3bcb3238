/* Preloading this library makes the kernel's Landlock seem to have the version in LANDLOCK_VERSION,
 * or to be missing if that is 0. The grader then asks the kernel only for what that version has.
 * If LD_RANDOM_ADDRESSES, which --build keeps, is set, `personality` fails too, as it does in
 * Docker. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/landlock.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>

long syscall(long number, ...);
int personality(unsigned long persona);

int personality(unsigned long persona)
{
    errno = EPERM;
    return getenv("LD_RANDOM_ADDRESSES") ? -1 : (int)syscall(SYS_personality, persona);
}

long syscall(long number, ...)
{
    long words[6];
    va_list rest;
    va_start(rest, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(rest, long);
    va_end(rest);
    long (*next)(long, ...) = __extension__(long (*)(long, ...)) dlsym(RTLD_NEXT, "syscall");
    long result = next(number, words[0], words[1], words[2], words[3], words[4], words[5]);
    const char *text = getenv("LANDLOCK_VERSION");
    if (!text || number != SYS_landlock_create_ruleset ||
        (unsigned)words[2] != LANDLOCK_CREATE_RULESET_VERSION)
        return result;
    long version = strtol(text, NULL, 10);
    errno = ENOSYS;
    return version == 0 ? -1 : version < result ? version : result;
}
