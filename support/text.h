/* Builds text for people to read. A sentence, a title or a list, which can be of any length, is a
 * `char *` that grows:
 *
 *     g_autofree char *text = text_format("For %s", sweep->name);
 *     if (baseline)
 *         text_add(&text, ", seq takes %s", duration_phrase(ns).text);
 *
 * text_format, text_add and text_add_item escape all that they write, as escape_text does, so a
 * user's file name or label can be passed to them as it is. Escaping text twice does no harm.
 *
 * Two things are not sentences. A path or a program's argument must keep its exact bytes, so it is
 * made by g_strdup_printf. Output of several lines is printed to a FILE, since a line break would
 * be escaped here. */
#ifndef SUPPORT_TEXT_H
#define SUPPORT_TEXT_H

#include <glib.h>
#include <jansson.h>

#include "support/phrase.h"

/* Returns a new text, formatted as by printf and then escaped. The caller frees it. */
__attribute__((returns_nonnull, format(printf, 1, 2))) char *text_format(const char *format, ...);

/* Adds to the end of `*text`, which is NULL or was allocated by malloc. The old `*text` may be one
 * of the arguments. Afterwards `*text` is never NULL. */
__attribute__((format(printf, 2, 3))) void text_add(char **text, const char *format, ...);

/* Does what text_add does, but first adds `separator` unless `*text` is still NULL or empty. */
__attribute__((format(printf, 3, 4))) void text_add_item(char **text, const char *separator,
                                                         const char *format, ...);

/* Copies as much of `text` as fits in `room` bytes, writing each control code, and each byte that
 * is not UTF-8, as \xNN. The result is safe for a terminal, and is valid in JSON and SVG. */
void escape_text(char *out, size_t room, const char *text);

/* Returns a new JSON string that holds `text`, escaped as by escape_text. */
json_t *json_of_text(const char *text);

/* Returns the object that `parent` has under `key`. If it has none, an empty one is added. */
json_t *json_object_in(json_t *parent, const char *key);

/* Returns a new JSON integer, or null if the value is negative. */
json_t *json_of_optional(int64_t value);

#endif
