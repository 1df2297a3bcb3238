/* The machine and the build, as they are stored with every result. */
#ifndef HARNESS_CONTEXT_H
#define HARNESS_CONTEXT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* Describes this machine and this program, now. */
json_t *context_capture(void);

/* Whether both ran on the same CPUs of the same kind of machine; and by the same program too. */
bool context_same_machine(const json_t *a, const json_t *b);
bool context_same_build(const json_t *a, const json_t *b);

/* A string's value, or "unknown". */
const char *context_text(const json_t *context, const char *key);
int context_cpus(const json_t *context);

/* "AMD EPYC, 2 CPUs; gcc 12.2.0, libgomp.so.1; commit 1a2b3c4". The caller frees it. */
char *context_line(const json_t *context);

/* Continues an FNV-1a hash that starts at HASH_START. */
#define HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count);

#endif
