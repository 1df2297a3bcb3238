/* This part of the preloaded library keeps named semaphores and shared memory in the program's own
 * temporary folder. The C library would keep them in /dev/shm, which all processes share and which
 * the sandbox therefore closes. Students who work on macOS have no other kind of semaphore. */
#include <fcntl.h>
#include <limits.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SEMAPHORES = 1024 };

/* Opening a semaphore again must give the same address, so each is mapped once, and stays mapped.
 */
static struct {
    _Atomic ino_t file;
    sem_t *address;
} semaphores[MAX_SEMAPHORES];
static atomic_int semaphore_count;

static char *path_of(char path[PATH_MAX], const char *kind, const char *name)
{
    const char *folder = getenv("TMPDIR");
    snprintf(path, PATH_MAX, "%s/.%s.%s", folder ? folder : ".", kind, name + strspn(name, "/"));
    return path;
}

/* Maps the semaphore in a file that the caller has locked. An empty file gets a new one. */
static sem_t *map_semaphore(int file, unsigned value)
{
    struct stat status;
    if (fstat(file, &status) != 0 || ftruncate(file, sizeof(sem_t)) != 0)
        return SEM_FAILED;
    for (int i = 0; i < semaphore_count && i < MAX_SEMAPHORES; i++)
        if (semaphores[i].file == status.st_ino)
            return semaphores[i].address;
    sem_t *address = mmap(NULL, sizeof *address, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (address == MAP_FAILED || (status.st_size == 0 && sem_init(address, 1, value) != 0))
        return SEM_FAILED;
    int index = semaphore_count++ % MAX_SEMAPHORES;
    semaphores[index].address = address;
    semaphores[index].file = status.st_ino;
    return address;
}

/* The C library's headers give these parameters reserved names, which cannot be copied here. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

sem_t *sem_open(const char *name, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    unsigned value = flags & O_CREAT ? ((void)va_arg(rest, mode_t), va_arg(rest, unsigned)) : 0;
    va_end(rest);
    int file = openat(AT_FDCWD, path_of((char[PATH_MAX]){0}, "sem", name),
                      O_RDWR | O_CLOEXEC | (flags & (O_CREAT | O_EXCL)), S_IRUSR | S_IWUSR);
    if (file < 0)
        return SEM_FAILED;
    flock(file, LOCK_EX);
    sem_t *semaphore = map_semaphore(file, value);
    flock(file, LOCK_UN);
    close(file);
    return semaphore;
}

int sem_close(sem_t *semaphore)
{
    (void)semaphore;
    return 0;
}

int sem_unlink(const char *name)
{
    return unlink(path_of((char[PATH_MAX]){0}, "sem", name));
}

int shm_open(const char *name, int flags, mode_t mode)
{
    return openat(AT_FDCWD, path_of((char[PATH_MAX]){0}, "shm", name), flags | O_CLOEXEC, mode);
}

int shm_unlink(const char *name)
{
    return unlink(path_of((char[PATH_MAX]){0}, "shm", name));
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
