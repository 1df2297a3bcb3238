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
 */
#include "grader/race_report.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support/program.h"
#include "support/text.h"

enum { MAX_FRAME_BYTES = 4096, QUOTED_CODE_BYTES = 80 };

static bool may_quote(const char *path, const GPtrArray *quotable)
{
    g_autofree char *real = realpath(path, NULL);
    for (guint i = 0; real && quotable && i < quotable->len; i++) {
        size_t length = strlen(quotable->pdata[i]);
        if (g_str_has_prefix(real, quotable->pdata[i]) && (!real[length] || real[length] == '/'))
            return true;
    }
    return false;
}

/* Adds the start of line `number` of a source file, in brackets, if the file can be read. That
 * shows the name of a local variable, which ThreadSanitizer does not know. */
static void add_code(char **text, const char *path, long number)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return;
    char *line = NULL;
    size_t room = 0;
    while (number > 0 && getline(&line, &room, file) >= 0)
        number--;
    if (line && number == 0) {
        const char *code = line + strspn(line, " \t");
        size_t length = strcspn(code, "\t\r\n");
        text_add(text, " (%.*s%s)", length > QUOTED_CODE_BYTES ? QUOTED_CODE_BYTES : (int)length,
                 code, length > QUOTED_CODE_BYTES ? "..." : "");
    }
    free(line);
    fclose(file);
}

/* If a frame of a call stack lies in the student's own code, adds its place and returns true. */
static bool add_frame(char **text, char *frame, const regex_t *line_number,
                      const GPtrArray *quotable)
{
    regmatch_t match;
    if (regexec(line_number, frame, 1, &match, 0) != 0 || strstr(frame, "(libtsan") ||
        strstr(frame, "(libc.") || strstr(frame, "compiler-rt") || strstr(frame, "/include/c++/"))
        return false;
    frame[match.rm_so] = '\0';
    long number = strtol(frame + match.rm_so + 1, NULL, 10);
    /* A full path may hold spaces, and so may the name of a C++ function before it. */
    const char *space = strstr(frame, " /") ? strstr(frame, " /") : strrchr(frame, ' ');
    const char *path = space ? space + 1 : frame, *slash = strrchr(path, '/');
    text_add(text, "%s:%ld", slash ? slash + 1 : path, number);
    if (may_quote(path, quotable))
        add_code(text, path, number);
    return true;
}

/* Adds the innermost place in the student's code from the call stack in a paragraph. */
static void add_place(char **text, const char *paragraph, const GPtrArray *quotable)
{
    regex_t line_number;
    if (regcomp(&line_number, ":[0-9]+(:[0-9]+)? \\([^ ]*\\+0x", REG_EXTENDED) != 0)
        out_of_memory();
    bool found = false;
    for (const char *end = paragraph; !found && (end = strchr(end, '\n')) && *++end != '\n';) {
        char frame[MAX_FRAME_BYTES];
        snprintf(frame, sizeof frame, "%.*s", (int)strcspn(end, "\n"), end);
        found = add_frame(text, frame, &line_number, quotable);
    }
    if (!found)
        text_add(text, "an unknown line");
    regfree(&line_number);
}

static void add_variable(char **text, const char *report, const GPtrArray *quotable)
{
    const char *location = strstr(report, "Location is ");
    char name[128];
    if (location && sscanf(location, "Location is global '%127[^'\n]", name) == 1) {
        text_add(text, "the variable '%s'", name);
    } else if (location && location == strstr(report, "Location is heap")) {
        text_add(text, "the memory allocated at ");
        add_place(text, location, quotable);
    } else if (location && location == strstr(report, "Location is stack")) {
        text_add(text, "a local variable");
    } else {
        text_add(text, "shared memory");
    }
}

/* Adds an access, whose paragraph starts with a line such as "Previous write of size 4". */
static void add_access(char **text, const char *paragraph, const GPtrArray *quotable)
{
    bool writes = memmem(paragraph, strcspn(paragraph, "\n"), "rite of", strlen("rite of"));
    text_add(text, "%s it at ", writes ? "writes" : "reads");
    add_place(text, paragraph, quotable);
}

void describe_race(char description[RACE_BYTES], const char *output, const GPtrArray *quotable)
{
    *description = '\0';
    const char *start = strstr(output, "WARNING: ThreadSanitizer: data race");
    const char *end = start ? strstr(start, "SUMMARY: ThreadSanitizer") : NULL;
    if (!end)
        return;
    char *report = must_format("%.*s", (int)(end - start), start);
    const char *first = strchr(report, '\n'), *second = strstr(report, "Previous ");
    char *text = text_format("It has a data race on ");
    add_variable(&text, report, quotable);
    if (first && second) {
        text_add(&text, ". One thread ");
        add_access(&text, second, quotable);
        text_add(&text, ", another ");
        add_access(&text, first + 1, quotable);
        text_add(&text, ", and nothing makes either wait for the other");
    }
    text_add(&text, ".");
    escape_text(description, RACE_BYTES, text);
    free(text);
    free(report);
}
