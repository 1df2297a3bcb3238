#include "grader/answer.h"

#include <ctype.h>
#include <string.h>

#include "grader/verdict.h"
#include "harness/base/text.h"

const char *const outcome_names[] = {
    [OUTCOME_VALID] = "valid", [OUTCOME_INVALID] = "invalid", [OUTCOME_UNCLEAR] = "unclear",
    [OUTCOME_CRASH] = "crash", [OUTCOME_TIMEOUT] = "timeout",
};

/* A shell exits with this plus the signal that ended its command. */
enum { SHELL_SIGNAL_BASE = 128 };

/* Returns the signal, if the status is a shell's report of a crash; else 0. */
static int crash_behind_shell(int status)
{
    int number = status - SHELL_SIGNAL_BASE;
    return number == SIGSEGV || number == SIGBUS || number == SIGABRT || number == SIGFPE ||
                   number == SIGILL
               ? number
               : 0;
}

static const char *start_of_line(const char *output, const char *at)
{
    while (at > output && at[-1] != '\n')
        at--;
    return at;
}

/* Python, Java and the sanitizers exit with an ordinary status after a crash, and may well print
 * "invalid". Sets `line` where the mark stands on the line that names the cause. */
static bool reports_crash(const char *output, const char **line)
{
    const char *mark = strstr(output, "Sanitizer: ");
    mark = mark ? mark : strstr(output, "Exception in thread \"");
    *line = mark ? start_of_line(output, mark) : NULL;
    return mark || strstr(output, "Traceback (most recent call last)");
}

/* The start of the first line that matches, or NULL. */
static const char *find_line(const regex_t *pattern, const char *output)
{
    regmatch_t match;
    return pattern && regexec(pattern, output, 1, &match, 0) == 0
               ? start_of_line(output, output + match.rm_so)
               : NULL;
}

static struct reading apply_rules(const struct answer_rules *rules, const struct run *run)
{
    if (rules->by_status)
        return (struct reading){.verdict = run->code == 0 ? VERDICT_VALID : VERDICT_INVALID};
    const char *line = find_line(rules->says_invalid, run->output);
    if (line)
        return (struct reading){.verdict = VERDICT_INVALID, .line = line};
    line = find_line(rules->says_valid, run->output);
    if (line)
        return (struct reading){.verdict = VERDICT_VALID, .line = line};
    /* A verdict that has a pattern is given by that pattern alone. */
    struct reading reading = read_verdict(run->output);
    if (reading.verdict == VERDICT_VALID ? rules->says_valid : rules->says_invalid)
        return (struct reading){.verdict = VERDICT_UNCLEAR};
    return reading;
}

static void quote_line(struct program_answer *answer, const char *line)
{
    char start[QUOTED_BYTES];
    size_t length = strcspn(line, "\n");
    length -= length > 0 && line[length - 1] == '\r';
    snprintf(start, sizeof start, "%.*s", (int)length, line);
    escape_text(answer->lines[answer->line_count++], QUOTED_BYTES, start);
}

/* Leaves out blank lines. */
static void quote_last_lines(struct program_answer *answer, const char *output)
{
    const char *starts[QUOTED_LINES], *at = output + strlen(output);
    int count = 0;
    while (at > output && count < QUOTED_LINES) {
        if (!isspace((unsigned char)*--at))
            starts[count++] = at = start_of_line(output, at);
    }
    while (count > 0)
        quote_line(answer, starts[--count]);
}

struct program_answer answer_of_run(const struct answer_rules *rules, const struct run *run)
{
    struct program_answer answer = {.outcome = OUTCOME_UNCLEAR, .end = run->end, .code = run->code};
    struct reading reading = {.verdict = VERDICT_UNCLEAR};
    if (run->end == RUN_EXITED && crash_behind_shell(run->code)) {
        answer.end = RUN_SIGNALLED;
        answer.code = crash_behind_shell(run->code);
    }
    if (answer.end == RUN_TIMED_OUT || answer.end == RUN_LEFT_CHILDREN)
        answer.outcome = OUTCOME_TIMEOUT;
    else if (answer.end == RUN_SIGNALLED ||
             (run->code != 0 && reports_crash(run->output, &reading.line)))
        answer.outcome = OUTCOME_CRASH;
    else if (answer.end == RUN_EXITED)
        reading = apply_rules(rules, run);

    if (reading.verdict != VERDICT_UNCLEAR)
        answer.outcome = reading.verdict == VERDICT_VALID ? OUTCOME_VALID : OUTCOME_INVALID;
    if (reading.line)
        quote_line(&answer, reading.line);
    else
        quote_last_lines(&answer, run->output);
    return answer;
}
