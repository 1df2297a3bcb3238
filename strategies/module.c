/* Carries the modules. A trial is given its module by its parent, and so does not link this file.
 */
#include "strategies/module.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "strategies/registry.h"

EMBED_FILE(omp, "omp.so");
#ifdef HAVE_LLVM_OMP
EMBED_FILE(llvm_omp, "llvm-omp.so");
#endif
#ifdef HAVE_TBB
EMBED_FILE(tbb, "tbb.so");
#endif

static struct embedded_file *const modules[] = {
    &omp,
#ifdef HAVE_LLVM_OMP
    &llvm_omp,
#endif
#ifdef HAVE_TBB
    &tbb,
#endif
};

/* From version 6.3 on, Linux can be set to execute only those files in memory that ask for it with
 * MFD_EXEC. Earlier versions refuse that flag, and the C library may not have its name. */
static int create_executable_file(const char *name)
{
    enum { EXECUTABLE = 0x10 };
    int fd = memfd_create(name, MFD_CLOEXEC | EXECUTABLE);
    return fd < 0 ? memfd_create(name, MFD_CLOEXEC) : fd;
}

int embedded_file_open(struct embedded_file *file)
{
    enum { LOWEST_FD = 10 };
    if (file->fd > 0)
        return file->fd;
    int fd = create_executable_file(file->name);
    if (fd < 0)
        return -1;
    const char *at = file->start;
    for (ssize_t written;
         at < file->end && (written = write(fd, at, (size_t)(file->end - at))) > 0;)
        at += written;
    file->fd = at == file->end ? fcntl(fd, F_DUPFD_CLOEXEC, LOWEST_FD) : -1;
    close(fd);
    return file->fd;
}

int module_file(const char *strategy)
{
    const struct strategy_entry *entry = strategy_find(strategy);
    for (size_t i = 0; entry && entry->module && i < sizeof modules / sizeof(void *); i++)
        if (strcmp(modules[i]->name, entry->module) == 0)
            return embedded_file_open(modules[i]);
    return 0;
}

bool strategy_load(struct strategy *strategy, const char *name, char *why, size_t room)
{
    return strategy_load_with(strategy, name, module_file(name), why, room);
}

const char *openmp_runtime(void)
{
    return openmp_runtime_of(module_open(module_file(omp_entry.strategy.name)));
}
