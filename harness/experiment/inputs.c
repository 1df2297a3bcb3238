#include "harness/experiment/inputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/child.h"
#include "harness/base/program.h"

struct input_file *inputs_find_or_add(struct input_file **list, const char *name,
                                      void (*write)(FILE *, const void *, uint64_t),
                                      const void *argument, size_t size)
{
    for (struct input_file *each = *list; each; each = each->next)
        if (strcmp(each->name, name) == 0)
            return each;
    struct input_file *input = must_alloc(1, sizeof *input);
    *input = (struct input_file){.name = must_format("%s", name),
                                 .write = write,
                                 .argument = memcpy(must_alloc(size, 1), argument, size),
                                 .next = *list};
    return *list = input;
}

int input_make(struct input_file *input, uint64_t seed)
{
    if (!input || input->fd > 0)
        return 0;
    input->fd = memory_file(0);
    FILE *out = input->fd < 0 ? NULL : fdopen(dup(input->fd), "w");
    if (out)
        input->write(out, input->argument, seed);
    if (!out || ferror(out) | fclose(out))
        return fail(EXIT_UNFINISHED, "cannot write the inputs to memory: %s", strerror(errno));
    return 0;
}

void inputs_free(struct input_file *list)
{
    for (struct input_file *next; list; list = next) {
        next = list->next;
        if (list->fd > 0)
            close(list->fd);
        free(list->name);
        free(list->argument);
        free(list);
    }
}
