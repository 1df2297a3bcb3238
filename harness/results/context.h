/* The machine and the build, as they are stored with every result. */
#ifndef HARNESS_CONTEXT_H
#define HARNESS_CONTEXT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "harness/results/results.h"

/* Describes this machine and this program, now. A commit does not name a build, whose tree may have
 * edits, so `build` is a hash of the program's own bytes. */
json_t *context_capture(const struct schema *schema);

/* If `name` is a plug-in's path, records a hash of its file under "plugins". */
void context_add_plugin(json_t *context, const char *name);

/* A new string, or null if the file cannot be read. */
json_t *file_hash(const char *path);

/* Whether both ran on the same CPUs of the same kind of machine; and by the same program too. */
bool context_same_machine(const json_t *a, const json_t *b);
bool context_same_build(const json_t *a, const json_t *b);

/* A string's value, or "unknown". */
const char *context_text(const json_t *context, const char *key);
int context_cpus(const json_t *context);

/* The same, but no more than a quota allows, if that is at least one. */
double context_usable_cpus(const json_t *context);

/* "AMD EPYC, 2 CPUs; gcc 12.2.0, libgomp.so.1; commit 1a2b3c4". The caller frees it. */
char *context_line(const json_t *context);

/* Those of its facts in which some context of the array differs: "clang 14.0.6, -O3". It is "" if
 * they are all one build on one machine. The caller frees it. */
char *context_difference(const json_t *context, const json_t *all);

/* Continues an FNV-1a hash that starts at HASH_START. */
#define HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count);

#endif
