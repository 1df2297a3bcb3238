#include "support/inspect.h"

#include <stdalign.h>
#include <string.h>
#include <unistd.h>

#include "support/child.h"
#include "support/program.h"

enum { LOAD_TIMEOUT_S = 10 };

/* This is in shared memory. The parent fills in the first two fields, and the child the rest. */
struct inspection {
    const char *path;
    bool (*read)(const char *path, void *answer, char *why, size_t room);
    bool answered;
    char why[1536];
    alignas(max_align_t) char answer[];
};

static int inspect(void *argument)
{
    struct inspection *inspection = argument;
    /* Keep whatever the plug-in prints out of the command's own output. */
    dup2(STDERR_FILENO, STDOUT_FILENO);
    inspection->answered = inspection->read(inspection->path, inspection->answer, inspection->why,
                                            sizeof inspection->why);
    return 0;
}

int plugin_inspect(const char *path,
                   bool (*read)(const char *path, void *answer, char *why, size_t room),
                   void *answer, size_t size)
{
    struct inspection *inspection = shared_alloc(sizeof *inspection + size);
    inspection->path = path;
    inspection->read = read;
    struct child_result result = child_run(
        &(struct child){.main = inspect, .argument = inspection, .hang_timeout_s = LOAD_TIMEOUT_S});
    int status = 0;
    if (inspection->answered)
        memcpy(answer, inspection->answer, size);
    else if (*inspection->why)
        status = fail(EXIT_USAGE, "%s", inspection->why);
    else
        status = fail(EXIT_UNFINISHED, "loading %s %s", path, result.description.text);
    shared_free(inspection, sizeof *inspection + size);
    return status;
}
