#include "harness/experiment/headroom.h"

#include <glob.h>
#include <math.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "strategies/cgroup.h"
#include "support/text.h"

/* The folder /proc/PID/task has a folder in it for each thread. Like any folder, it has two links
 * and one more for each folder in it. */
static int threads_in(const struct stat *task_folder)
{
    return (int)task_folder->st_nlink - 2;
}

int threads_of_process(int pid)
{
    struct stat folder;
    return stat(phrase("/proc/%d/task", pid).text, &folder) == 0 ? threads_in(&folder) : 0;
}

/* `ulimit -u` counts the threads of all the user's processes, and not only ours. */
static double threads_left_to_user(const char *root)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NPROC, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    double left = (double)limit.rlim_cur;
    glob_t found = {0};
    glob(phrase("%s/proc/[0-9]*/task", root).text, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat folder;
        if (stat(found.gl_pathv[i], &folder) == 0 && folder.st_uid == getuid())
            left -= threads_in(&folder);
    }
    globfree(&found);
    return left;
}

/* In these two functions a group with no limit gives NAN, which fmin ignores. */
static void apply_thread_limit(struct cgroup group, void *context)
{
    struct headroom *room = context;
    room->threads = fmin(room->threads, file_number(group.folder, "pids.max", "", 0) -
                                            file_number(group.folder, "pids.current", "", 0));
}

/* The group's own figure for its usage includes cached files, which the kernel drops when memory is
 * needed. So only private and shared memory count as used here. */
static void apply_memory_limit(struct cgroup group, void *context)
{
    struct headroom *room = context;
    bool version_2 = group.version_2;
    double limit =
        file_number(group.folder, version_2 ? "memory.max" : "memory.limit_in_bytes", "", 0);
    double private =
        file_number(group.folder, "memory.stat", version_2 ? "anon " : "total_rss ", 0);
    double shared =
        file_number(group.folder, "memory.stat", version_2 ? "shmem " : "total_shmem ", 0);
    room->memory_kb = fmin(room->memory_kb, (limit - fmax(private, 0) - fmax(shared, 0)) / 1024);
}

struct headroom headroom_read(const char *root)
{
    struct headroom room = {.threads = threads_left_to_user(root), .memory_kb = INFINITY};
    cgroups_visit(root, "pids", apply_thread_limit, &room);
    cgroups_visit(root, "memory", apply_memory_limit, &room);
    return (struct headroom){.threads = fmax(room.threads, 0),
                             .memory_kb = fmax(room.memory_kb, 0)};
}
