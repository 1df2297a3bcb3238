/* The context is a JSON object that describes the machine and the build. It is stored with every
 * result, so that a reader can tell which results are comparable. */
#ifndef HARNESS_CONTEXT_H
#define HARNESS_CONTEXT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "harness/results/results.h"

/* Returns a new context for this machine and this program. A commit does not identify a build,
 * because the tree may have had edits, so the key `build` holds a hash of the program itself. */
json_t *context_capture(const struct schema *schema);

/* If `name` is the path of a plug-in, records a hash of its shared object, `file`, under the key
 * `plugins`. */
void context_add_plugin(json_t *context, const char *name, const char *file);

/* Returns a hash of the file as a new JSON string, or JSON's null if the file cannot be read. */
json_t *file_hash(const char *path);

/* Returns the name of the processor that a file such as /proc/cpuinfo describes, as a new JSON
 * string. If the file names none, the name is that of the architecture. */
json_t *processor_name(const char *cpuinfo, const char *architecture);

/* Returns whether both results were measured on the same CPUs of the same kind of machine. */
bool context_same_machine(const json_t *a, const json_t *b);

/* Returns whether they were also measured by the same program. */
bool context_same_build(const json_t *a, const json_t *b);

/* Returns the string under `key`, or "unknown" if there is none. */
const char *context_text(const json_t *context, const char *key);

/* Returns the number of CPUs that the program was allowed to run on, or 1 if that is unknown. */
int context_cpus(const json_t *context);

/* Returns the CPU quota, in CPUs, or 0 if there was none. */
double context_quota(const json_t *context);

/* Returns context_cpus, or the quota if it is lower. The result is never below 1. */
double context_usable_cpus(const json_t *context);

/* Returns context_usable_cpus, but counts the SMT siblings of a core as one. */
double context_usable_cores(const json_t *context);

/* Returns a line such as "AMD EPYC, 2 CPUs; gcc 12.2.0, libgomp.so.1; commit 1a2b3c4". The caller
 * frees it. */
char *context_line(const json_t *context);

/* Returns what sets `context` apart among the contexts in the array `all`, for example "clang
 * 14.0.6, -O3". The text is empty if they all describe one build on one machine. The caller frees
 * it. */
char *context_difference(const json_t *context, const json_t *all);

/* Adds bytes to an FNV-1a hash, and returns the new hash. Pass HASH_START to begin one. */
#define HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count);

#endif
