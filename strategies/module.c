#include "strategies/module.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Copies the module to a file in memory, and loads that. The descriptor is never closed: the loader
 * identifies a library by its path, so it would mistake a later module with the same descriptor
 * number for this one. */
void *module_open(struct module module, const char **why)
{
    size_t size = (size_t)(module.end - module.start);
    int fd = memfd_create("sudoku-bench-module", MFD_CLOEXEC);
    if (fd < 0 || write(fd, module.start, size) != (ssize_t)size) {
        *why = strerror(errno);
        return NULL;
    }
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    *why = library ? NULL : dlerror();
    return library;
}
