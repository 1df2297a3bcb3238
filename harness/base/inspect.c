#include "harness/base/inspect.h"

#include <stdalign.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/child.h"
#include "harness/base/program.h"

enum { LOAD_PATIENCE_SECONDS = 10 };

/* In shared memory. */
struct inspection {
    const char *path;
    bool (*read)(const char *path, void *answer, char *why, size_t room);
    bool answered;
    char why[1536];
    alignas(max_align_t) char answer[];
};

static int inspect(void *argument)
{
    struct inspection *it = argument;
    dup2(STDERR_FILENO, STDOUT_FILENO); /* a plug-in's prints stay out of the results */
    it->answered = it->read(it->path, it->answer, it->why, sizeof it->why);
    return 0;
}

int plugin_inspect(const char *path,
                   bool (*read)(const char *path, void *answer, char *why, size_t room),
                   void *answer, size_t size)
{
    struct inspection *it = shared_alloc(sizeof *it + size);
    it->path = path;
    it->read = read;
    struct child_result result = child_run(
        &(struct child){.main = inspect, .argument = it, .patience = LOAD_PATIENCE_SECONDS});
    int status = 0;
    if (it->answered)
        memcpy(answer, it->answer, size);
    else if (*it->why)
        status = fail(EXIT_USAGE, "%s", it->why);
    else
        status = fail(EXIT_UNFINISHED, "loading %s %s", path, result.what.text);
    shared_free(it, sizeof *it + size);
    return status;
}
