/* The library is part of this executable, and is handed over as a file in memory, by its name under
 * /proc. So nothing needs installing or removing, and the name has no space or colon, which
 * LD_PRELOAD could not hold. */
#include "grader/probe.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/base/program.h"
#include "harness/base/text.h"
#include "strategies/module.h"

/* grader.mk builds the file, and tells the assembler where it is. */
EMBED_FILE(preload, "interpose.so");

/* Returns a descriptor, or -1. */
static int memory_file(const char *name, const void *bytes, size_t size)
{
    int file = memfd_create(name, MFD_CLOEXEC);
    if (file >= 0 && write(file, bytes, size) != (ssize_t)size) {
        close(file);
        return -1;
    }
    return file;
}

static struct phrase path_of(int file)
{
    return phrase("/proc/%d/fd/%d", getpid(), file);
}

/* Puts an item first in a variable that holds a list with colons. */
static void prepend_to(const char *variable, const char *item)
{
    const char *old = getenv(variable);
    char *list = old && *old ? must_format("%s:%s", item, old) : must_format("%s", item);
    if (setenv(variable, list, true) != 0)
        out_of_memory();
    free(list);
}

int probe_open(struct probe *probe)
{
    const struct thread_record empty = {0};
    size_t library_size = (uintptr_t)preload_end - (uintptr_t)preload_start;
    *probe =
        (struct probe){.library_file = memory_file("interpose.so", preload_start, library_size),
                       .record_file = memory_file("record", &empty, sizeof empty)};
    if (probe->library_file < 0 || probe->record_file < 0)
        return fail(EXIT_UNFINISHED, "cannot make a file in memory: %s", strerror(errno));
    probe->record =
        mmap(NULL, sizeof empty, PROT_READ | PROT_WRITE, MAP_SHARED, probe->record_file, 0);
    if (probe->record == MAP_FAILED ||
        setenv(RECORD_VARIABLE, path_of(probe->record_file).text, true) != 0)
        out_of_memory();
    prepend_to("LD_PRELOAD", path_of(probe->library_file).text);
    /* A program built with AddressSanitizer would refuse to start behind another library, and
     * would count a leak as a crash. The user's own options come later, and overrule these. */
    prepend_to("ASAN_OPTIONS", "verify_asan_link_order=0:detect_leaks=0");
    return 0;
}

void probe_close(struct probe *probe)
{
    munmap(probe->record, sizeof *probe->record);
    close(probe->record_file);
    close(probe->library_file);
}

void probe_reset(const struct probe *probe, enum delay delay, uint64_t seed)
{
    *probe->record = (struct thread_record){.delay = delay, .seed = seed};
}

static void raise_to(int *most, int value)
{
    *most = value > *most ? value : *most;
}

void probe_collect(const struct probe *probe, bool should_join_all, struct thread_use *use)
{
    struct thread_record *record = probe->record;
    use->seen |= record->loaded != 0;
    raise_to(&use->made, record->made);
    raise_to(&use->at_once, record->at_once);
    if (should_join_all)
        raise_to(&use->never_joined, record->unjoined);
    for (int tool = 0; tool < TOOL_COUNT; tool++)
        use->used[tool] |= record->used[tool] != 0;
}
