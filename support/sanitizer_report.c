/* GCC and Clang both report a race in paragraphs like these. Clang adds a column to each line
 * number.
 *
 *     WARNING: ThreadSanitizer: data race (pid=7)
 *       Read of size 4 at 0x55555555820c by thread T2:
 *         #0 work /home/ann/main.c:14 (program+0x1582)
 *
 *       Previous write of size 4 at 0x55555555820c by thread T1:
 *         #0 work /home/ann/main.c:15 (program+0x15e4)
 *
 *       Location is global 'cursor' of size 4 at 0x55555555820c (program+0x420c)
 *
 * AddressSanitizer's paragraphs are much the same, but its frames end with the line number. */
#include "support/sanitizer_report.h"

#include "support/pattern.h"
#include "support/text.h"

enum { QUOTED_CODE_BYTES = 80 };

/* This matches a frame of a call stack that lies in the program's own code. Its group is the path
 * and the line number. A full path may hold spaces, and so may the name of a C++ function. */
static const char OWN_FRAME[] =
    "^ *#\\d+ (?!.*(?:\\(libtsan|\\(libc\\.|compiler-rt|sudoku_bench_alloc|libsanitizer|"
    "/include/c\\+\\+/|sysdeps/| in _IO_|__wrap_| in __))"
    "(?:.*? (?=/)|.* )(.+?:\\d+)(?::\\d+)?(?: \\(|$)";

/* Adds the innermost place in the program's code from the call stack in a paragraph, with the start
 * of that line. The line shows the name of a local variable, which ThreadSanitizer does not know.
 */
static void add_place(char **text, const char *paragraph, GHashTable *sources)
{
    g_autofree char *path = find_match(OWN_FRAME, paragraph);
    if (!path) {
        text_add(text, "an unknown line");
        return;
    }
    text_add(text, "%s", strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
    char *colon = strrchr(path, ':');
    *colon = '\0';
    const char *code = sources ? g_hash_table_lookup(sources, path) : NULL;
    if (!code)
        return;
    for (long line = strtol(colon + 1, NULL, 10); line > 1 && *code; line--)
        code += strcspn(code, "\n") + (strchr(code, '\n') != NULL);
    code += strspn(code, " \t");
    int length = (int)strcspn(code, "\t\r\n");
    if (length > 0)
        text_add(text, " (%.*s%s)", MIN(length, QUOTED_CODE_BYTES), code,
                 length > QUOTED_CODE_BYTES ? "..." : "");
}

static void add_variable(char **text, const char *report, GHashTable *sources)
{
    g_autofree char *name = find_match(
        "(?|(?:is global|global variable) '(?!<null>)([^'\n]+)|'([^'\n]+)'.*<== Memory)", report);
    g_autofree char *heap = find_match("((?:Location is heap|allocated by thread)(.+\n)+)", report);
    if (name)
        text_add(text, "the variable '%s'", name);
    else if (heap)
        text_add(text, "the memory allocated at ");
    else
        text_add(text, matches("is stack|in stack|\\[stack\\]", report) ? "a local variable"
                                                                        : "shared memory");
    if (heap && !name)
        add_place(text, heap, sources);
}

static char *describe_race(const char *report, GHashTable *sources)
{
    g_autofree char *earlier = find_match("(Previous (.+\n)+)", report);
    g_autofree char *later = find_match("\n((.+\n)+)", report);
    char *text = text_format("It has a data race on ");
    add_variable(&text, report, sources);
    if (earlier && later) {
        text_add(&text, ". One thread %s it at ", strstr(earlier, "rite of") ? "writes" : "reads");
        add_place(&text, earlier, sources);
        text_add(&text, ", another %s it at ", strstr(later, "rite of") ? "writes" : "reads");
        add_place(&text, later, sources);
        text_add(&text, ", and nothing makes either wait for the other");
    }
    return text;
}

static char *describe_memory_fault(const char *report, GHashTable *sources)
{
    g_autofree char *kind = find_match("AddressSanitizer: (?:attempting )?([\\w-]+)", report);
    g_autofree char *stack = find_match("(^ *#0 (.+\n)+)", report);
    const char *access = matches("^WRITE|a WRITE", report) ? "writes" : "reads";
    char *text = text_format("It has a memory fault (%s)", kind);
    if (strcmp(kind, "SEGV") == 0) {
        text_add(&text, ": it %s at a bad address", access);
    } else if (matches("^(READ|WRITE) of", report)) {
        text_add(&text, ": it %s %s", access,
                 strstr(kind, "use-after") ? "what is left of " : "outside ");
        add_variable(&text, report, sources);
    }
    text_add(&text, ", at ");
    add_place(&text, stack ? stack : "", sources);
    return text;
}

void describe_fault(char description[FAULT_BYTES], const char *output, GHashTable *sources)
{
    const char *race = strstr(output, "WARNING: ThreadSanitizer: data race");
    const char *start = race ? race : strstr(output, "ERROR: AddressSanitizer: ");
    const char *end = start ? strstr(start, "SUMMARY: ") : NULL;
    g_autofree char *report = end ? g_strndup(start, (size_t)(end - start)) : NULL;
    if (!report || !matches("\\A\\w+: \\w+Sanitizer: \\w", report))
        return;
    g_autofree char *text = (race ? describe_race : describe_memory_fault)(report, sources);
    text_add(&text, ".");
    escape_text(description, FAULT_BYTES, text);
}
