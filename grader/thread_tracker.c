/* The library to preload is embedded in this executable. It is copied to a file in memory, which
 * LD_PRELOAD names by its path under /proc. So nothing needs to be installed or removed, and the
 * path has no space or colon, which LD_PRELOAD could not hold. The sandbox hides this process's
 * descriptors, so the path leads through the first process of the program. */
#include "grader/thread_tracker.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/child_link.h"
#include "support/program.h"
#include "support/text.h"

/* The bytes of the library lie between these two symbols. grader.mk builds the file, and tells the
 * assembler where it is. */
__asm__(".pushsection .rodata\n"
        "preload_start: .incbin \"interpose.so\"\n"
        "preload_end:\n"
        ".popsection");
__attribute__((visibility("hidden"))) extern const char preload_start[], preload_end[];

/* Keeps a descriptor open across exec, and returns the path by which a child can open it too. */
static struct phrase pass_on(int file)
{
    fcntl(file, F_SETFD, 0);
    return phrase("/proc/%d/fd/%d", getpid(), file);
}

/* Returns a file in memory that holds these bytes, or -1. It gets the `seals` and a fixed size, so
 * that one program cannot damage it for the next. */
static int sealed_file(const void *bytes, size_t size, int seals)
{
    int created = memfd_create("sudoku-grade", MFD_ALLOW_SEALING);
    bool ready =
        created >= 0 && write(created, bytes, size) == (ssize_t)size &&
        fcntl(created, F_ADD_SEALS, seals | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0;
    int file = ready ? fcntl(created, F_DUPFD_CLOEXEC, FIRST_FREE_FD) : -1;
    close(created);
    return file;
}

/* Puts an entry first in an environment variable that holds a list separated by colons. */
static void prepend_to(const char *variable, const char *entry)
{
    const char *old = getenv(variable);
    g_autofree char *list = g_strjoin(":", entry, old && *old ? old : NULL, NULL);
    g_setenv(variable, list, true);
}

int thread_tracker_open(struct thread_tracker *tracker)
{
    size_t library_size = (uintptr_t)preload_end - (uintptr_t)preload_start;
    *tracker = (struct thread_tracker){
        .library_file = sealed_file(preload_start, library_size, F_SEAL_WRITE),
        .counters_file = sealed_file(&(struct thread_counters){0}, sizeof *tracker->counters, 0)};
    if (tracker->library_file < 0 || tracker->counters_file < 0 ||
        !(tracker->counters = memory_file_map(tracker->counters_file, true)))
        return fail(EXIT_UNFINISHED, "cannot make a file in memory: %s", strerror(errno));
    return 0;
}

void thread_tracker_attach(const struct thread_tracker *tracker)
{
    g_setenv(COUNTERS_VARIABLE, pass_on(tracker->counters_file).text, true);
    prepend_to("LD_PRELOAD", pass_on(tracker->library_file).text);
    /* Without these options, a program built with AddressSanitizer would refuse to start when
     * another library is preloaded, and a leak would count as a crash. The user's own options come
     * later in the list, and so overrule these. */
    prepend_to("ASAN_OPTIONS", "verify_asan_link_order=0:detect_leaks=0");
}

void thread_tracker_collect(const struct thread_tracker *tracker, bool finished_valid_grid,
                            struct thread_use *use)
{
    struct thread_counters *counters = tracker->counters;
    /* A program that was started and did not load the library may be the one that makes threads. */
    use->seen |= counters->loaded > counters->executed || counters->made > 0;
    use->openmp |= counters->openmp_made > 0;
    use->interpreted |= counters->interpreted != 0;
    use->argument_changed |= counters->argument_changed != 0;
    int team = counters->openmp_made > 0 ? counters->openmp_made + 1 : 0;
    use->made = MAX(use->made, counters->made + team);
    use->at_once = MAX(use->at_once, counters->at_once + team);
    use->first_phase = MAX(use->first_phase, counters->first_phase);
    if (finished_valid_grid) {
        use->made_on_valid = MAX(use->made_on_valid, counters->made + team);
        use->never_joined = MAX(use->never_joined, counters->interpreted ? 0 : counters->unjoined);
        use->joined_as_made = MAX(use->joined_as_made, counters->joined_as_made);
    }
    for (int feature = 0; feature < FEATURE_COUNT; feature++)
        use->used[feature] |= counters->used[feature] != 0;
}
