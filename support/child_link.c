#include "support/child_link.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* This loops because the SIGCONT that ends a Ctrl-Z also wakes a child that has just paused. Such a
 * child has not been resumed, so it must stop again. */
void child_pause(struct child_link *link)
{
    for (int pauses = ++link->pauses; link->resumes < pauses;)
        kill(0, SIGSTOP);
}

int memory_file(size_t size)
{
    int created = memfd_create("sudoku-bench", MFD_CLOEXEC);
    if (created < 0)
        return -1;
    int fd =
        ftruncate(created, (off_t)size) == 0 ? fcntl(created, F_DUPFD_CLOEXEC, FIRST_FREE_FD) : -1;
    close(created);
    return fd;
}

void *memory_file_map(int fd, bool writable)
{
    struct stat file;
    if (fstat(fd, &file) != 0 || file.st_nlink != 0)
        return NULL;
    void *memory = mmap(NULL, (size_t)file.st_size, PROT_READ | (writable ? PROT_WRITE : 0),
                        MAP_SHARED, fd, 0);
    return memory == MAP_FAILED ? NULL : memory;
}
