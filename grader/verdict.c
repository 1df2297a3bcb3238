/* A line is cut into clauses at its punctuation, and a clause into words. Each word of verdict is a
 * statement, unless it stands in a title, a prompt or a question. A statement about the whole grid
 * outranks one about a row or a thread, or one in brackets, which may be a legend. Within a rank,
 * "invalid" outranks "valid". */
#include "grader/verdict.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "harness/base/text.h"

/* Each list has a space on both sides of every word. */
static const char POSITIVE[] = " valid isvalid correct legal solved ";
static const char NEGATIVE[] = " invalid notvalid unvalid incorrect illegal unsolved ";
/* These count only alone, or on a line that names a grid or a part of one. */
static const char WEAK_POSITIVE[] = " ok good pass passed passes ";
static const char WEAK_NEGATIVE[] = " wrong bad fail failed fails duplicate duplicates ";
static const char YES[] = " yes true ", NO[] = " no false ";
static const char NEGATIONS[] = " not non never cannot isnt arent wasnt doesnt ";
static const char BADLY[] = " incorrectly wrongly wrong ";
static const char CONJUNCTIONS[] = " and but so ";
static const char WHOLES[] =
    " sudoku puzzle solution board grid matrix result verdict answer validation ";
#define ONE_PART " row column col box subgrid block square region line thread worker cell entry "
#define MANY_PARTS " rows columns cols boxes subgrids blocks squares regions cells entries "
static const char PARTS[] = ONE_PART "sub" MANY_PARTS;
/* A verdict after one of these only says what the program is about to do. */
static const char INTRODUCTIONS[] = " if whether enter please welcome checks checking verifying "
                                    "validating testing determines ";
/* A verdict before one of these is part of a title. */
static const char TITLES[] = " checker validator verifier tester ";

enum { MOST_WORDS = 48, NEGATION_REACH = 5 };

enum rank { RANK_NONE, RANK_PART, RANK_WHOLE };

/* What a "yes" or "no" after a clause would answer. */
enum topic { TOPIC_NONE, TOPIC_VERDICT, TOPIC_OTHER };

struct clause {
    struct phrase words[MOST_WORDS]; /* in lower case */
    int count;
    char end; /* the mark after it; '\n' at the end of a line or of the output */
};

struct statement {
    enum rank rank;
    bool valid;
};

/* What the earlier clauses of a line have said. */
struct context {
    bool names_part, in_introduction, in_brackets;
    enum topic topic; /* of the last clause */
};

static bool is_in(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at += length)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

/* "" outside the clause. */
static const char *word_at(const struct clause *clause, int i)
{
    return i >= 0 && i < clause->count ? clause->words[i].text : "";
}

static bool has_any(const struct clause *clause, int first, int end, const char *list)
{
    for (int i = first; i < end; i++)
        if (is_in(list, word_at(clause, i)))
            return true;
    return false;
}

/* The length of a colour code or an apostrophe at `text`, which are no part of any word; or 0. */
static size_t ignored_length(const char *text)
{
    if (text[0] == '\033' && text[1] == '[') {
        size_t length = 2 + strspn(text + 2, "0123456789;");
        return length + (isalpha((unsigned char)text[length]) != 0);
    }
    return *text == '\'' ? 1 : strncmp(text, "\u2019", 3) == 0 ? 3 : 0;
}

/* Reads a word, and returns the text after it. A dot before a lower-case letter or a digit does not
 * end it, so the file name valid.txt is no verdict; nor is "valid/invalid". */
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
    for (clause->count = 0; clause->count < MOST_WORDS; text++) {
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

/* "Not a valid grid", "no valid solution", "0 invalid entries" and "it is in-valid"; but neither
 * "row 0 invalid" nor "in valid range". */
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

/* "Valid no", "isValid 0", "Valid Sudoku false" and "solved incorrectly". */
static bool is_denied_after(const struct clause *clause, int at, bool positive)
{
    const char *next = word_at(clause, at + 1);
    return is_in(NO, next) || (is_in(WHOLES, next) && is_in(" false ", word_at(clause, at + 2))) ||
           (positive && (is_in(BADLY, next) || (is_in(" 0 ", next) && at + 2 == clause->count)));
}

/* "Grid 4" is as likely to be a box as the whole. */
static bool names_part(const struct clause *clause)
{
    for (int i = 0; i < clause->count; i++)
        if (is_in(" grid ", word_at(clause, i)) && isdigit((unsigned char)*word_at(clause, i + 1)))
            return true;
    return has_any(clause, 0, clause->count, PARTS);
}

/* "Enter a valid grid", "Valid Sudoku Checker" and "prints valid or invalid". */
static bool is_only_mentioned(const struct clause *clause, int at)
{
    return has_any(clause, 0, at, INTRODUCTIONS) || has_any(clause, at, clause->count, TITLES) ||
           has_any(clause, at - 1, at + 2, " or ");
}

/* The statement that the word at `at` makes, if any. */
static struct statement judge_word(const struct clause *clause, int at, struct context context)
{
    const char *word = word_at(clause, at), *next = word_at(clause, at + 1);
    bool strong = is_in(POSITIVE, word) || is_in(NEGATIVE, word);
    bool weak = is_in(WEAK_POSITIVE, word) || is_in(WEAK_NEGATIVE, word);
    if (!(strong || weak) || context.in_introduction || is_only_mentioned(clause, at))
        return (struct statement){.rank = RANK_NONE};
    bool part = names_part(clause), whole = has_any(clause, 0, at + 2, WHOLES);
    if (weak &&
        (is_in(" to ", next) || !(clause->count == 1 || part || whole || context.names_part)))
        return (struct statement){.rank = RANK_NONE};

    bool positive = is_in(POSITIVE, word) || is_in(WEAK_POSITIVE, word);
    bool negated = is_negated(clause, at) || is_denied_after(clause, at, positive);
    bool about_whole = strong && !part && !context.in_brackets && (whole || !context.names_part);
    return (struct statement){.rank = about_whole ? RANK_WHOLE : RANK_PART,
                              .valid = positive != negated};
}

static bool outranks(struct statement a, struct statement b)
{
    return a.rank > b.rank || (a.rank == b.rank && a.rank != RANK_NONE && !a.valid && b.valid);
}

/* "Result:" and "Checking if it is valid..." ask for the verdict; "Complete grid?" does not. */
static enum topic topic_of(const struct clause *clause)
{
    bool labels_whole = clause->end != '?' && is_in(WHOLES, word_at(clause, clause->count - 1));
    return labels_whole || has_any(clause, 0, clause->count, POSITIVE) ? TOPIC_VERDICT
                                                                       : TOPIC_OTHER;
}

/* A bare "yes" to some other question does not make a grid valid. */
static struct statement judge_yes_or_no(bool yes, struct context context)
{
    enum rank rank = RANK_PART;
    if (!context.names_part && context.topic == TOPIC_VERDICT)
        rank = RANK_WHOLE;
    else if (!context.names_part && context.topic == TOPIC_OTHER && yes)
        rank = RANK_NONE;
    return (struct statement){.rank = rank, .valid = yes};
}

/* The strongest statement of a clause. */
static struct statement judge_clause(const struct clause *clause, struct context context)
{
    const char *only = clause->count == 1 ? word_at(clause, 0) : "";
    if (is_in(YES, only) || is_in(NO, only))
        return judge_yes_or_no(is_in(YES, only), context);
    struct statement best = {.rank = RANK_NONE};
    for (int at = 0; at < clause->count; at++) {
        struct statement statement = judge_word(clause, at, context);
        best = outranks(statement, best) ? statement : best;
    }
    return best;
}

/* Applies the answer in "Valid? No" or "invalid entries: 0" to the statement before it, and returns
 * the text after the answer, which may be on the next line. A question with no answer states
 * nothing, nor does "valid rows: 7"; and the number in "invalid row: 0" only says which. */
static const char *take_answer(const char *text, struct clause *clause, struct statement *statement)
{
    struct clause answer;
    const char *rest = read_clause(text + strspn(text, " \r\n"), &answer);
    const char *word = answer.count == 1 ? word_at(&answer, 0) : "";
    bool denied = is_in(NO, word) || is_in(" 0 none ", word);
    const char *noun = isdigit((unsigned char)*word) ? word_at(clause, clause->count - 1) : "";
    if (is_in(ONE_PART, noun))
        return text;
    if (is_in(MANY_PARTS, noun) && statement->valid && !denied)
        statement->rank = RANK_NONE;
    if (denied || is_in(YES, word) || is_in(" 1 ", word)) {
        statement->valid ^= denied;
        clause->end = answer.end;
        return rest;
    }
    if (clause->end == '?')
        statement->rank = RANK_NONE;
    return text;
}

struct reading read_verdict(const char *output)
{
    struct reading reading = {.verdict = VERDICT_UNCLEAR};
    struct statement best = {.rank = RANK_NONE};
    struct context context = {0};
    for (const char *text = output, *line = output; *text;) {
        struct clause clause;
        text = read_clause(text, &clause);
        struct statement statement = judge_clause(&clause, context);
        if (statement.rank != RANK_NONE && strchr(":=?", clause.end))
            text = take_answer(text, &clause, &statement);
        if (outranks(statement, best)) {
            best = statement;
            reading = (struct reading){.verdict = best.valid ? VERDICT_VALID : VERDICT_INVALID,
                                       .line = line};
        }

        context.topic = topic_of(&clause);
        context.names_part |= names_part(&clause);
        context.in_introduction |= has_any(&clause, 0, clause.count, INTRODUCTIONS);
        context.in_introduction &= clause.end == ',' || clause.end == '(';
        context.in_brackets = clause.end == '(' || (context.in_brackets && clause.end != ')');
        if (clause.end == '\n') {
            context = (struct context){0};
            line = text;
        }
    }
    return reading;
}
