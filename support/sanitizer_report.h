/* Turns a sanitizer's report of a data race or a memory fault into a sentence that a programmer can
 * act on. */
#ifndef SUPPORT_SANITIZER_REPORT_H
#define SUPPORT_SANITIZER_REPORT_H

#include <glib.h>

enum { FAULT_BYTES = 640 };

/* Describes the first fault that a text reports, with its variable and its lines. The description
 * is escaped, and is left alone if there is no fault. A program can put any path in a report, so
 * lines are quoted only from `sources`, which maps paths to their text and may be NULL. */
void describe_fault(char description[FAULT_BYTES], const char *output, GHashTable *sources);

#endif
