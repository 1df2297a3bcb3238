/* Most of this file is read_verdict, which finds a verdict in English text. It cuts each line into
 * clauses at the punctuation, and each clause into words. A word such as "valid" or "wrong" counts
 * as a statement, unless it stands in a title, a prompt or an unanswered question.
 *
 * The strongest statement is the verdict. A statement about the whole grid outranks one about a row
 * or a thread, and one in brackets, which may be a legend. Within a rank, "invalid" outranks
 * "valid".
 *
 * The functions after read_verdict deal with crashes, and with the user's own rules. */
#include "grader/answer.h"

#include <ctype.h>
#include <signal.h>

#include "support/pattern.h"

/* In these lists every word has a space on both sides, which is what is_in looks for. */
static const char POSITIVE[] = " valid isvalid correct legal solved ";
static const char NEGATIVE[] = " invalid notvalid unvalid incorrect illegal unsolved ";
/* A weak word counts only if it stands alone, or on a line that names a grid or a part of one. */
static const char WEAK_POSITIVE[] = " ok good pass passed passes ";
static const char WEAK_NEGATIVE[] = " wrong bad fail failed fails duplicate duplicates ";
static const char YES[] = " yes true ", NO[] = " no false ";
static const char NEGATIONS[] = " not non never cannot isnt arent wasnt doesnt ";
static const char WRONG_MANNER[] = " incorrectly wrongly wrong ";
static const char CONJUNCTIONS[] = " and but so ";
static const char WHOLE_GRID[] =
    " sudoku puzzle solution board grid matrix result verdict answer validation ";
#define ONE_PART " row column col box subgrid block square region line thread worker cell entry "
#define MANY_PARTS " rows columns cols boxes subgrids blocks squares regions cells entries "
static const char PARTS[] = ONE_PART "sub" MANY_PARTS;
/* A verdict after one of these words only says what the program is about to do. */
static const char INTRODUCTIONS[] = " if whether enter please welcome checks checking verifying "
                                    "validating testing determines ";
/* A verdict before one of these words is part of a title, as in "Valid Sudoku Checker". */
static const char TITLES[] = " checker validator verifier tester ";

/* A clause is cut after MAX_WORDS. A "not" applies to the next NEGATION_REACH words. */
enum { MAX_WORDS = 48, NEGATION_REACH = 5 };

/* What a statement is about. A later rank outranks an earlier one. */
enum rank { RANK_NONE, RANK_PART, RANK_WHOLE };

/* What a "yes" or "no" after a clause would answer. */
enum topic { TOPIC_NONE, TOPIC_VERDICT, TOPIC_OTHER };

struct clause {
    struct phrase words[MAX_WORDS]; /* in lower case */
    int count;
    char end; /* the punctuation after it, or '\n' at the end of a line or of the output */
};

struct statement {
    enum rank rank;
    bool valid;
};

/* What the earlier clauses of a line have said. */
struct line_context {
    bool names_part, in_introduction, in_brackets;
    enum topic topic; /* the topic of the previous clause */
};

static bool is_in(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at += length)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

/* Returns word `i` of the clause, or "" if there is no such word. */
static const char *word_at(const struct clause *clause, int i)
{
    return i >= 0 && i < clause->count ? clause->words[i].text : "";
}

/* Returns whether any word from `first` up to, but not including, `end` is in the list. */
static bool has_any(const struct clause *clause, int first, int end, const char *list)
{
    for (int i = first; i < end; i++)
        if (is_in(list, word_at(clause, i)))
            return true;
    return false;
}

/* Returns the length of the colour code or apostrophe at `text`, or 0 if there is none. Both are
 * skipped, so that "isn't" is read as the one word "isnt". */
static size_t ignored_length(const char *text)
{
    if (text[0] == '\033' && text[1] == '[') {
        size_t length = 2 + strspn(text + 2, "0123456789;");
        return length + (isalpha((unsigned char)text[length]) != 0);
    }
    return *text == '\'' ? 1 : strncmp(text, "\u2019", 3) == 0 ? 3 : 0;
}

/* Reads a word, and returns the text after it. A slash does not end a word, nor does a dot before a
 * lower-case letter or a digit. So neither "valid/invalid" nor the file name valid.txt is taken for
 * a verdict. */
static const char *read_word(const char *text, struct phrase *word)
{
    *word = (struct phrase){0};
    for (size_t length = 0; *text; text++) {
        while (ignored_length(text))
            text += ignored_length(text);
        unsigned char c = (unsigned char)*text, next = c ? (unsigned char)text[1] : 0;
        if (!isalnum(c) && c != '/' && !(c == '.' && length && (islower(next) || isdigit(next))))
            break;
        if (length < sizeof word->text / 2)
            word->text[length++] = (char)tolower(c);
    }
    return text;
}

/* Reads a clause, and returns the text after it and after the marks that end it. */
static const char *read_clause(const char *text, struct clause *clause)
{
    static const char marks[] = ".,;:!?=()";
    for (clause->count = 0; clause->count < MAX_WORDS; text++) {
        text = read_word(text, &clause->words[clause->count]);
        clause->count += clause->words[clause->count].text[0] != '\0';
        if (!*text || *text == '\n') {
            clause->end = '\n';
            return text + (*text == '\n');
        }
        if (strchr(marks, *text)) {
            clause->end = *text;
            return text + strspn(text, marks);
        }
    }
    clause->end = ',';
    return text;
}

/* Returns whether the words before the one at `at` reverse its meaning. They do in "not a valid
 * grid", "no valid solution", "0 invalid entries" and "it is in-valid". They do not in "row 0
 * invalid" or "in valid range". */
static bool is_negated(const struct clause *clause, int at)
{
    const char *before = word_at(clause, at - 1);
    if (is_in(" no ", before) || (is_in(" 0 ", before) && is_in(PARTS, word_at(clause, at + 1))))
        return true;
    if (is_in(" in ", before) && at == clause->count - 1)
        return true;
    for (int i = at - 1; i >= at - NEGATION_REACH && !is_in(CONJUNCTIONS, word_at(clause, i)); i--)
        if (is_in(NEGATIONS, word_at(clause, i)))
            return true;
    return false;
}

/* Returns whether the words after the one at `at` reverse its meaning, as in "Valid no", "isValid
 * 0", "Valid Sudoku false" and "solved incorrectly". */
static bool is_denied_after(const struct clause *clause, int at, bool positive)
{
    const char *next = word_at(clause, at + 1);
    return is_in(NO, next) ||
           (is_in(WHOLE_GRID, next) && is_in(" false ", word_at(clause, at + 2))) ||
           (positive &&
            (is_in(WRONG_MANNER, next) || (is_in(" 0 ", next) && at + 2 == clause->count)));
}

/* Returns whether the clause names a part of the grid, or a thread. "Grid 4" counts as a part,
 * because many programs call a box a grid. */
static bool names_part(const struct clause *clause)
{
    for (int i = 0; i < clause->count; i++)
        if (is_in(" grid ", word_at(clause, i)) && isdigit((unsigned char)*word_at(clause, i + 1)))
            return true;
    return has_any(clause, 0, clause->count, PARTS);
}

/* Returns whether the word at `at` is mentioned without being claimed, as in "Enter a valid grid",
 * "Valid Sudoku Checker" and "prints valid or invalid". */
static bool is_only_mentioned(const struct clause *clause, int at)
{
    return has_any(clause, 0, at, INTRODUCTIONS) || has_any(clause, at, clause->count, TITLES) ||
           has_any(clause, at - 1, at + 2, " or ");
}

/* Returns the statement that the word at `at` makes. Its rank is RANK_NONE if it makes none. */
static struct statement judge_word(const struct clause *clause, int at, struct line_context earlier)
{
    const char *word = word_at(clause, at), *next = word_at(clause, at + 1);
    bool strong = is_in(POSITIVE, word) || is_in(NEGATIVE, word);
    bool weak = is_in(WEAK_POSITIVE, word) || is_in(WEAK_NEGATIVE, word);
    if (!(strong || weak) || earlier.in_introduction || is_only_mentioned(clause, at))
        return (struct statement){.rank = RANK_NONE};
    bool part = names_part(clause), whole = has_any(clause, 0, at + 2, WHOLE_GRID);
    if (weak &&
        (is_in(" to ", next) || !(clause->count == 1 || part || whole || earlier.names_part)))
        return (struct statement){.rank = RANK_NONE};

    bool positive = is_in(POSITIVE, word) || is_in(WEAK_POSITIVE, word);
    bool negated = is_negated(clause, at) || is_denied_after(clause, at, positive);
    bool about_whole = strong && !part && !earlier.in_brackets && (whole || !earlier.names_part);
    return (struct statement){.rank = about_whole ? RANK_WHOLE : RANK_PART,
                              .valid = positive != negated};
}

static bool outranks(struct statement a, struct statement b)
{
    return a.rank > b.rank || (a.rank == b.rank && a.rank != RANK_NONE && !a.valid && b.valid);
}

/* Returns what a "yes" or "no" after this clause would answer. "Result:" and "Checking if it is
 * valid..." ask for the verdict, but "Complete grid?" asks something else. */
static enum topic topic_of(const struct clause *clause)
{
    bool labels_whole = clause->end != '?' && is_in(WHOLE_GRID, word_at(clause, clause->count - 1));
    return labels_whole || has_any(clause, 0, clause->count, POSITIVE) ? TOPIC_VERDICT
                                                                       : TOPIC_OTHER;
}

/* Returns the statement that a bare "yes" or "no" makes. A "yes" to a question that is not about
 * the verdict does not make a grid valid. */
static struct statement judge_yes_or_no(bool yes, struct line_context earlier)
{
    enum rank rank = RANK_PART;
    if (!earlier.names_part && earlier.topic == TOPIC_VERDICT)
        rank = RANK_WHOLE;
    else if (!earlier.names_part && earlier.topic == TOPIC_OTHER && yes)
        rank = RANK_NONE;
    return (struct statement){.rank = rank, .valid = yes};
}

/* Returns the strongest statement that the clause makes. */
static struct statement judge_clause(const struct clause *clause, struct line_context earlier)
{
    const char *only = clause->count == 1 ? word_at(clause, 0) : "";
    if (is_in(YES, only) || is_in(NO, only))
        return judge_yes_or_no(is_in(YES, only), earlier);
    struct statement best = {.rank = RANK_NONE};
    for (int at = 0; at < clause->count; at++) {
        struct statement statement = judge_word(clause, at, earlier);
        best = outranks(statement, best) ? statement : best;
    }
    return best;
}

/* Returns whether the clause, which `text` follows, is a heading such as "Invalid rows:" with no
 * item under it. An item holds a number. It either names a place, as "Row 3" does, or starts with
 * something other than a letter, such as a space or a bracket. A line that gives a verdict of its
 * own is no item. */
static bool is_empty_heading(const struct clause *clause, const char *text)
{
    text += strspn(text, " \t\r");
    if (clause->end != ':' || (*text && *text != '\n') ||
        !has_any(clause, 0, clause->count, MANY_PARTS "digits values numbers "))
        return false;
    text += strspn(text, "\r\n");
    struct clause next;
    read_clause(text, &next);
    bool has_number = isdigit((unsigned char)text[strcspn(text, "0123456789\n")]);
    bool names_place = has_any(&next, 0, next.count, " row column col box subgrid block cell ");
    return !has_number || (isalpha((unsigned char)*text) && !names_place) ||
           has_any(&next, 0, next.count, POSITIVE) || has_any(&next, 0, next.count, NEGATIVE);
}

/* Applies the reply in "Valid? No" or "invalid entries: 0" to the statement before it. The reply
 * may be on the next line. Returns the text after the reply, or `text` if there is none.
 *
 * A question without a reply states nothing, and neither does a count such as "valid rows: 7". In
 * "invalid row: 0" the number is no reply: it says which row is meant. */
static const char *apply_reply(const char *text, struct clause *clause, struct statement *statement)
{
    struct clause reply;
    const char *rest = read_clause(text + strspn(text, " \r\n"), &reply);
    const char *word = reply.count == 1 ? word_at(&reply, 0) : "";
    bool denied = is_in(NO, word) || is_in(" 0 none ", word);
    const char *noun = isdigit((unsigned char)*word) ? word_at(clause, clause->count - 1) : "";
    if (is_in(ONE_PART, noun))
        return text;
    if (is_in(MANY_PARTS, noun) && statement->valid && !denied)
        statement->rank = RANK_NONE;
    if (denied || is_in(YES, word) || is_in(" 1 ", word)) {
        statement->valid ^= denied;
        clause->end = reply.end;
        return rest;
    }
    if (clause->end == '?' || is_empty_heading(clause, text))
        statement->rank = RANK_NONE;
    return text;
}

struct verdict_line read_verdict(const char *output)
{
    struct verdict_line verdict = {.result = RESULT_UNCLEAR};
    struct statement best = {.rank = RANK_NONE};
    struct line_context earlier = {0};
    for (const char *text = output, *line = output; *text;) {
        struct clause clause;
        text = read_clause(text, &clause);
        struct statement statement = judge_clause(&clause, earlier);
        if (statement.rank != RANK_NONE && strchr(":=?", clause.end))
            text = apply_reply(text, &clause, &statement);
        if (outranks(statement, best)) {
            best = statement;
            verdict = (struct verdict_line){.result = best.valid ? RESULT_VALID : RESULT_INVALID,
                                            .line = line};
        }

        earlier.topic = topic_of(&clause);
        earlier.names_part |= names_part(&clause);
        earlier.in_introduction |= has_any(&clause, 0, clause.count, INTRODUCTIONS);
        earlier.in_introduction &= clause.end == ',' || clause.end == '(';
        earlier.in_brackets = clause.end == '(' || (earlier.in_brackets && clause.end != ')');
        if (clause.end == '\n') {
            earlier = (struct line_context){0};
            line = text;
        }
    }
    return verdict;
}

const char *const validator_result_names[] = {
    [RESULT_VALID] = "valid", [RESULT_INVALID] = "invalid", [RESULT_UNCLEAR] = "unclear",
    [RESULT_CRASH] = "crash", [RESULT_TIMEOUT] = "timeout",
};

/* When a signal ends its command, a shell exits with this number plus the signal. */
enum { SHELL_SIGNAL_BASE = 128 };

/* Returns the signal if `status` is how a shell reports a crash, and otherwise 0. */
static int signal_reported_by_shell(int status)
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

/* Returns whether the output holds a crash report from Python, Java or a sanitizer. They exit with
 * an ordinary status, and their reports may well contain the word "invalid". Sets `line` to the
 * line that names the cause, or to NULL for Python, which names it last. */
static bool reports_crash(const char *output, const char **line)
{
    const char *mark = strstr(output, "Sanitizer: ");
    mark = mark ? mark : strstr(output, "Exception in thread \"");
    *line = mark ? start_of_line(output, mark) : NULL;
    return mark || strstr(output, "Traceback (most recent call last)");
}

/* Returns `result` with the first line that matches the pattern, which may be NULL. If none does,
 * the result is unclear. */
static struct verdict_line find_line(const regex_t *pattern, const char *output,
                                     enum validator_result result)
{
    for (const char *line = output; pattern; line++) {
        g_autofree char *copy = g_strndup(line, strcspn(line, "\n"));
        if (regexec(pattern, copy, 0, NULL, 0) == 0)
            return (struct verdict_line){.result = result, .line = line};
        if (!(line = strchr(line, '\n')))
            break;
    }
    return (struct verdict_line){.result = RESULT_UNCLEAR};
}

GStrv answer_lines(const char *output)
{
    enum { KEPT_BYTES = 1 << 14 };
    size_t length = strlen(output);
    g_autofree char *ends =
        g_strdup_printf("%.*s%s", KEPT_BYTES, output,
                        output + MAX(MIN(length, KEPT_BYTES), length - MIN(length, KEPT_BYTES)));
    g_autofree char *plain = replace_all(ends, "(?:^|[:=])\\h*\\d\\h*\r?$(*SKIP)(*FAIL)|\\d", "");
    GStrv lines = g_strsplit(plain, "\n", 0);
    for (char **line = lines; *line; line++)
        g_strstrip(*line);
    return lines;
}

/* A program says "valid" with all the lines of that answer, and "invalid" with none of them. If it
 * mixes its answers, as one does that reports on rows and columns apart, the result is unclear. */
static enum validator_result match_fixed_answers(GPtrArray *const fixed[2], const char *output)
{
    g_auto(GStrv) lines = answer_lines(output);
    guint printed[2] = {0};
    for (int verdict = 0; verdict < 2; verdict++)
        for (guint i = 0; i < fixed[verdict]->len; i++)
            printed[verdict] +=
                (guint)g_strv_contains((const char **)lines, fixed[verdict]->pdata[i]);
    if (printed[RESULT_VALID] == fixed[RESULT_VALID]->len && printed[RESULT_INVALID] == 0)
        return RESULT_VALID;
    return printed[RESULT_VALID] == 0 && *output ? RESULT_INVALID : RESULT_UNCLEAR;
}

static struct verdict_line apply_rules(const struct answer_rules *rules,
                                       const struct process_result *process)
{
    if (rules->fixed[RESULT_VALID])
        return (struct verdict_line){.result = match_fixed_answers(rules->fixed, process->output)};
    if (rules->by_status)
        return (struct verdict_line){.result = process->code == 0 ? RESULT_VALID : RESULT_INVALID};
    struct verdict_line verdict = find_line(rules->says_invalid, process->output, RESULT_INVALID);
    if (!verdict.line)
        verdict = find_line(rules->says_valid, process->output, RESULT_VALID);
    if (verdict.line)
        return verdict;
    /* If the user gave a pattern for one verdict, English words can give only the other. */
    verdict = read_verdict(process->output);
    if (verdict.result == RESULT_VALID ? rules->says_valid : rules->says_invalid)
        return (struct verdict_line){.result = RESULT_UNCLEAR};
    return verdict;
}

static void quote_line(struct program_answer *answer, const char *line)
{
    char start[QUOTED_BYTES];
    size_t length = strcspn(line, "\n");
    length -= length > 0 && line[length - 1] == '\r';
    snprintf(start, sizeof start, "%.*s", (int)length, line);
    escape_text(answer->lines[answer->line_count++], QUOTED_BYTES, start);
}

/* Quotes the last few lines of the output that are not blank. */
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

struct program_answer answer_of_program(const struct answer_rules *rules,
                                        const struct process_result *process)
{
    struct program_answer answer = {
        .end = process->end, .code = process->code, .limit = process->limit};
    int crash_signal = process->end == CHILD_EXITED ? signal_reported_by_shell(process->code) : 0;
    if (crash_signal) {
        answer.end = CHILD_CRASHED;
        answer.code = crash_signal;
    }
    struct verdict_line verdict = {.result = RESULT_UNCLEAR};
    if (answer.end == CHILD_HUNG || answer.end == CHILD_LEFT_CHILDREN)
        verdict.result = RESULT_TIMEOUT;
    else if (answer.end == CHILD_CRASHED || answer.end == CHILD_OVER_LIMIT ||
             (process->code != 0 && reports_crash(process->output, &verdict.line)))
        verdict.result = RESULT_CRASH;
    else if (answer.end == CHILD_EXITED)
        verdict = apply_rules(rules, process);

    answer.result = verdict.result;
    describe_fault(answer.fault, process->output, NULL);
    if (verdict.line)
        quote_line(&answer, verdict.line);
    else
        quote_last_lines(&answer, process->output);
    return answer;
}
