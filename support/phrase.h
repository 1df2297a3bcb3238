/* Words numbers and other short values for people to read.
 *
 * A `struct phrase` is for one value whose length has a known limit, such as a number with its
 * unit. It needs no freeing, but it is cut off at 127 bytes and is not escaped. Nothing here needs
 * GLib, so a trial may use it. For sentences, see text.h. */
#ifndef SUPPORT_PHRASE_H
#define SUPPORT_PHRASE_H

#include <stdbool.h>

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

/* Returns what goes before item `i` of `count` in a list such as "a, b and c". */
const char *list_joint(int i, int count);

/* Returns the ending of a regular English noun: "" if `count` is 1, and otherwise "s". */
const char *plural(double count);

/* Returns the index of `name` in `names`, which ends with NULL, or -1 if it is not there. */
int find_name(const char *const *names, const char *name);

#endif
