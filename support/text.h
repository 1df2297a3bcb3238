/* Builds text for people to read, and words the numbers in it.
 *
 * A sentence, a title or a list, which can be of any length, is a `char *` that grows:
 *
 *     char *text = text_format("For %s", sweep->name);
 *     if (baseline)
 *         text_add(&text, ", seq takes %s", duration_phrase(ns).text);
 *     ...
 *     free(text);
 *
 * text_format, text_add and text_add_item escape all that they write, as escape_text does, so a
 * user's file name or label can be passed to them as it is. Escaping text twice does no harm. They
 * end the program if memory runs out.
 *
 * A `struct phrase` is for one short value whose length has a known limit, such as a number with
 * its unit. It needs no freeing, but it is cut off at 127 bytes and is not escaped.
 *
 * Two things are not sentences. A path or a program's argument must keep its exact bytes, so it is
 * made by must_format (program.h). Output of several lines is printed to a FILE, since a line break
 * would be escaped here. */
#ifndef SUPPORT_TEXT_H
#define SUPPORT_TEXT_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

/* Returns a new text, formatted as by printf and then escaped. The caller frees it. */
__attribute__((returns_nonnull, format(printf, 1, 2))) char *text_format(const char *format, ...);

/* Adds to the end of `*text`, which is NULL or was allocated by malloc. The old `*text` may be one
 * of the arguments. Afterwards `*text` is never NULL. */
__attribute__((format(printf, 2, 3))) void text_add(char **text, const char *format, ...);

/* Does what text_add does, but first adds `separator` unless `*text` is still NULL or empty. */
__attribute__((format(printf, 3, 4))) void text_add_item(char **text, const char *separator,
                                                         const char *format, ...);

/* Returns what goes before item `i` of `count` in a list such as "a, b and c". */
const char *list_joint(int i, int count);

/* Returns the ending of a regular English noun: "" if `count` is 1, and otherwise "s". */
const char *plural(double count);

/* A short string that is returned by value. The `text` of a phrase that is not stored in a variable
 * lasts only to the end of the full expression. */
struct phrase {
    char text[128];
};

/* Formats a phrase as printf would. */
__attribute__((format(printf, 1, 2))) struct phrase phrase(const char *format, ...);

/* Words a whole number exactly: "65,536". */
struct phrase count_phrase(double count);

/* Words a number to three significant digits, without an exponent: "1.25" or "12,000". A number
 * that is not finite becomes "-". */
struct phrase number_phrase(double value);

/* Does what number_phrase does, but without decimals: "12" or "12,000". A count below 100 is
 * rounded up. */
struct phrase whole_phrase(double count);

/* Words a time to three significant digits, in the unit that suits it: "1.25 us". A time that is
 * not finite becomes "-". */
struct phrase duration_phrase(double ns);

/* Returns whether `at`, which points into `text`, is the "u" of a time such as "1.25 us". Pages and
 * figures show that letter as the micro sign. */
bool is_micro_sign(const char *text, const char *at);

/* Copies as much of `text` as fits in `room` bytes, writing each control code, and each byte that
 * is not UTF-8, as \xNN. The result is safe for a terminal, and is valid in JSON and SVG. */
void escape_text(char *out, size_t room, const char *text);

/* Returns a new JSON string that holds `text`, escaped as by escape_text. */
json_t *json_of_text(const char *text);

/* Returns the index of `name` in `names`, which ends with NULL, or -1 if it is not there. */
int find_name(const char *const *names, const char *name);

#endif
