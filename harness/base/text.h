/* Text and numbers made fit to show. */
#ifndef HARNESS_TEXT_H
#define HARNESS_TEXT_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

/* A short string that is returned by value. Its `text` lasts to the end of the full expression. */
struct phrase {
    char text[128];
};

__attribute__((format(printf, 1, 2))) struct phrase phrase(const char *format, ...);

/* "1.25 us", in three digits and the unit that suits; "-" for what is not a finite number. */
struct phrase duration_phrase(double ns);

/* Whether `at`, within `text`, is the u of such a time, which a page or a figure shows as micro. */
bool is_micro_sign(const char *text, const char *at);

/* "12,000", or "1.25": three digits, with no exponent. */
struct phrase number_phrase(double value);

/* "12", or "12,000": a whole number, in three digits. */
struct phrase whole_phrase(double count);

/* "" for one, else "s". */
const char *plural(double count);

/* What goes before item `i` of `count` in a sentence: "", ", " or " and ". */
const char *list_joint(int i, int count);

/* Copies `text` as far as there is room, with each control code, and each byte that is not UTF-8,
 * written as \xNN. The result is safe for a terminal, and valid in JSON and SVG. */
void escape_text(char *out, size_t room, const char *text);

/* Frees `text`, which may be NULL, and returns it with `joint` and the escaped `more` at its end.
 */
char *text_extend(char *text, const char *joint, const char *more);

/* A new JSON string of any bytes, escaped in that way. */
json_t *json_of_text(const char *text);

/* The place of `name` in a list that NULL ends, or -1. */
int find_name(const char *const *names, const char *name);

#endif
