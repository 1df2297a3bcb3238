/* What cases run on. An input is made once, when it is first needed, and every trial maps the same
 * bytes. */
#ifndef HARNESS_INPUTS_H
#define HARNESS_INPUTS_H

#include <stdint.h>
#include <stdio.h>

struct input_file {
    char *name; /* the same for two inputs only if their bytes are */
    void (*write)(FILE *out, const void *argument, uint64_t seed);
    void *argument;
    int fd; /* of a file in memory; 0 until it is made */
    struct input_file *next;
};

/* The list's input of that name. If there is none, adds one with a copy of the argument. */
struct input_file *inputs_find_or_add(struct input_file **list, const char *name,
                                      void (*write)(FILE *, const void *, uint64_t),
                                      const void *argument, size_t size);

/* Does nothing for one that is made, or NULL. Returns an exit status. */
int input_make(struct input_file *input, uint64_t seed);

void inputs_free(struct input_file *list);

#endif
