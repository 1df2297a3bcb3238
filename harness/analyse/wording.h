/* Words strategies and measurements for the sentences of the report and of the advice. Tables give
 * three digits and an interval; a sentence gives only as many digits as a reader can rely on. */
#ifndef HARNESS_WORDING_H
#define HARNESS_WORDING_H

#include "harness/results/results.h"

/* Frees `text`, and returns an equal string that lasts until the program ends. This is for names
 * and titles, of which there are few, so that they can be shared and used within a format. */
const char *intern(char *text);

/* Returns whether the case's strategy is a built-in one that makes new workers for every run. */
bool makes_new_workers(const struct bench_case *asked);

/* Returns what people call the case's strategy, followed by the name that --strategy takes: "OpenMP
 * (omp)" or "11 new threads (spec)". A plug-in has only its path. The text is interned. */
const char *strategy_in_words(const struct bench_case *asked, int workers);

/* Returns an estimate of `value` that has no interval, and so is worded with two digits. */
struct estimate no_interval(double value);

/* Words a number to two significant digits: "1.4" or "360". It gives only one, as in "2,000", if
 * the interval is wider than a unit of the first digit and includes that rounder number. */
struct phrase rounded_number(struct estimate number);

/* Returns an estimate of `value` whose interval is so wide that it is worded with one digit. */
struct estimate one_digit(double value);

/* Words a time in nanoseconds with the same digits: "36 us". */
struct phrase rounded_duration(struct estimate ns);

/* Words a number of things with the same digits, but as a whole number: "1 item" or "680 grids". */
struct phrase rounded_count(struct estimate count, const char *noun);

/* Returns the ratio of two positive estimates, with an interval that allows for both of theirs. */
struct estimate estimate_ratio(struct estimate above, struct estimate below);

/* Words the ratio of a time to another: "7 times slower", "1.9 times faster" or "12% slower". If
 * the interval includes 1, it returns "neither clearly slower nor faster". */
struct phrase slowdown_phrase(struct estimate ratio);

#endif
