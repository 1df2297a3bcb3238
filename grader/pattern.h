/* Searches text that may hold any bytes, with Perl's regular expressions. In a pattern, ^ and $
 * match at every line. */
#ifndef GRADER_PATTERN_H
#define GRADER_PATTERN_H

#include <glib.h>

#define PATTERN_FLAGS (G_REGEX_RAW | G_REGEX_MULTILINE)

static inline gboolean matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, PATTERN_FLAGS, 0);
}

/* Returns a copy of what the pattern's first group holds in the first match, or NULL. */
static inline char *find_match(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, PATTERN_FLAGS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

#endif
