/* Searches text that may hold any bytes, with Perl's regular expressions. In a pattern, ^ and $
 * match at every line. */
#ifndef SUPPORT_PATTERN_H
#define SUPPORT_PATTERN_H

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

/* Returns a copy of the text with each match replaced. \1 in the replacement is the first group. */
static inline char *replace_all(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, PATTERN_FLAGS, 0, NULL);
    char *replaced = g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
    return replaced ? replaced : g_strdup(text);
}

#endif
