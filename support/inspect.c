#include "support/inspect.h"

#include <stdalign.h>
#include <string.h>
#include <unistd.h>

#include "support/child.h"
#include "support/program.h"

/* This is in shared memory. The child's exit status would not do, since a plug-in may call exit. */
struct call {
    int (*function)(void *data);
    bool returned;
    int status;
    alignas(max_align_t) char data[];
};

static int make_call(void *argument)
{
    struct call *call = argument;
    /* Keep whatever the plug-in prints out of the command's own output. */
    dup2(STDERR_FILENO, STDOUT_FILENO);
    call->status = call->function(call->data);
    call->returned = true;
    return 0;
}

int plugin_inspect(struct inspection inspection)
{
    struct call *call = shared_alloc(sizeof *call + inspection.size);
    call->function = inspection.function;
    memcpy(call->data, inspection.data, inspection.size);
    struct child_result result = child_run(
        &(struct child){.main = make_call, .argument = call, .hang_timeout_s = inspection.timeout});
    memcpy(inspection.data, call->data, inspection.size);
    int status = call->status;
    if (result.end == CHILD_INTERRUPTED)
        status = fail(EXIT_UNFINISHED, "interrupted");
    else if (!call->returned && inspection.action)
        status = fail(EXIT_UNFINISHED, "%s %s %s", inspection.action, inspection.subject,
                      result.description.text);
    shared_free(call, sizeof *call + inspection.size);
    return status;
}
