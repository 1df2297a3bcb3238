/* A line is taken apart into its numbers and its pattern, which is the text around them. Lines with
 * one pattern are the rows of a table, and each of its columns can be disregarded by itself. */
#include "profiler/output.h"

#include <math.h>
#include <string.h>

#include "harness/results/context.h"

/* An output that is longer than the first limit is compared only by its hash. The second limit is
 * for all the outputs of one case together. */
enum { MOST_COMPARED_BYTES = 4 << 20, MOST_KEPT_BYTES = 16 << 20 };

static uint64_t mix_in(uint64_t hash, const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    hash = (hash + word + 1) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

static void mix_in_rest(struct output *output)
{
    output->line_hash = mix_in(output->line_hash, output->rest);
    memset(output->rest, 0, sizeof output->rest);
    output->rest_count = 0;
}

/* This goes a word at a time, since a program that prints much would otherwise wait for it. */
static void hash_part_of_line(struct output *output, const char *at, const char *end)
{
    uint64_t word_size = sizeof output->rest;
    while (at < end) {
        uint64_t hash = output->line_hash;
        for (; !output->rest_count && (size_t)(end - at) >= word_size; at += word_size)
            hash = mix_in(hash, at);
        output->line_hash = hash;
        size_t count = MIN(word_size - output->rest_count, (size_t)(end - at));
        memcpy(output->rest + output->rest_count, at, count);
        at += count;
        if ((output->rest_count += count) == word_size)
            mix_in_rest(output);
    }
}

static void end_line(struct output *output)
{
    mix_in_rest(output);
    mix_in_rest(output); /* The second time spreads the line's last word over all the bits. */
    output->hash += output->line_hash;
    output->line_hash = 0;
}

void output_append(struct output *output, const char *bytes, size_t count)
{
    if (!output->start)
        output->start = g_byte_array_new();
    g_byte_array_append(output->start, (const guint8 *)bytes,
                        (guint)MIN(count, MOST_COMPARED_BYTES - output->start->len));
    output->size += count;
    for (const char *end = bytes + count, *line_end; bytes < end;
         bytes = line_end ? line_end + 1 : end) {
        line_end = memchr(bytes, '\n', (size_t)(end - bytes));
        hash_part_of_line(output, bytes, line_end ? line_end : end);
        if (line_end)
            end_line(output);
    }
}

static const struct output *output_at(const struct outputs *outputs, guint index)
{
    return &g_array_index(outputs->kept, struct output, index);
}

static bool has_output(const struct outputs *outputs, const struct output *output)
{
    for (guint i = 0; i < outputs->kept->len; i++)
        if (output_at(outputs, i)->hash == output->hash &&
            output_at(outputs, i)->size == output->size)
            return true;
    return false;
}

static void clear_output(void *output)
{
    g_byte_array_unref(((struct output *)output)->start);
}

void outputs_add(struct outputs *outputs, struct output *output, bool is_whole)
{
    output_append(output, "", 0);
    end_line(output);
    if (!is_whole) {
        clear_output(output);
        return;
    }
    if (!outputs->kept) {
        outputs->kept = g_array_new(false, false, sizeof *output);
        g_array_set_clear_func(outputs->kept, clear_output);
    }
    outputs->runs++;
    bool is_new = !has_output(outputs, output),
         fits = outputs->bytes + output->start->len <= MOST_KEPT_BYTES;
    outputs->has_more |= is_new && !fits;
    if (is_new && fits) {
        outputs->bytes += output->start->len;
        g_array_append_val(outputs->kept, *output);
    } else {
        clear_output(output);
    }
}

void outputs_free(struct outputs *outputs)
{
    g_clear_pointer(&outputs->kept, g_array_unref);
}

/* ---- Lines ---- */

struct number {
    const char *text; /* It points into its line, and is `length` bytes long. */
    size_t length;
    double value;
    double tolerance; /* how much its last digits may differ by; 0 for a whole number */
};

struct line {
    char *text;
    char *pattern; /* the text, with a line break in the place of each number */
    GArray *numbers;
    const bool *ignored; /* for each number, whether it is disregarded */
};

static const struct number *number_at(const struct line *line, guint column)
{
    return &g_array_index(line->numbers, struct number, column);
}

/* Reads a number, with any minus sign. A fraction may differ in its sixth digit, or else in its
 * last one, provided that two digits come before that. Digits within a word, as in a checksum, must
 * match exactly. */
static struct number read_number(const char *text, bool is_in_word)
{
    char *end;
    struct number number = {.text = text, .value = g_ascii_strtod(text, &end)};
    number.length = (size_t)(end - text) - (end[-1] == '.');
    const char *point = text + strspn(text, "-0123456789");
    if (point < text + number.length && strchr(".eE", *point) && !is_in_word &&
        isfinite(number.value)) {
        size_t decimals = *point == '.' ? strspn(point + 1, "0123456789") : 0;
        const char *exponent = point + decimals + (*point == '.');
        double last_digit =
            pow(10, (exponent < end ? g_ascii_strtod(exponent + 1, NULL) : 0) - (double)decimals);
        double size = fabs(number.value);
        number.tolerance = fmax(1e-5 * size, size >= 100 * last_digit ? 1.5 * last_digit : 0);
    }
    return number;
}

static bool ends_with(const GString *text, const char *end)
{
    return text->len >= strlen(end) && strcmp(text->str + text->len - strlen(end), end) == 0;
}

static struct line parse_line(char *text)
{
    g_autoptr(GString) pattern = g_string_new("");
    struct line line = {.text = text, .numbers = g_array_new(false, false, sizeof(struct number))};
    for (const char *at = text; *at;) {
        bool is_in_word = at > text && g_ascii_isalnum(at[-1]);
        if (g_ascii_isdigit(at[*at == '-' && !is_in_word])) {
            struct number number = read_number(at, is_in_word);
            g_array_append_val(line.numbers, number);
            /* A wider number takes the place of the padding before it. */
            g_string_truncate(pattern, pattern->len - ends_with(pattern, " "));
            g_string_append_c(pattern, '\n');
            at += number.length;
        } else if ((*at == ' ' && ends_with(pattern, " ")) ||
                   (*at == 's' && ends_with(pattern, "hread"))) {
            /* Spaces in a row count as one, and "threads" counts as "thread". */
            at++;
        } else {
            g_string_append_c(pattern, *at++);
        }
    }
    line.pattern = g_strdup(pattern->str);
    return line;
}

static void clear_line(void *argument)
{
    struct line *line = argument;
    g_free(line->text);
    g_free(line->pattern);
    g_array_unref(line->numbers);
}

/* Returns a table of the output's lines, with an array of struct line under each pattern. */
static GHashTable *parse_output(const struct output *output, const GRegex *ignore)
{
    GHashTable *tables =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    const char *bytes = (const char *)output->start->data;
    for (size_t at = 0, length; at < output->start->len; at += length + 1) {
        const char *end = memchr(bytes + at, '\n', output->start->len - at);
        length = end ? (size_t)(end - bytes) - at : output->start->len - at;
        struct line line = parse_line(g_strndup(bytes + at, length));
        if (ignore && g_regex_match(ignore, line.text, 0, NULL)) {
            clear_line(&line);
            continue;
        }
        GArray *rows = g_hash_table_lookup(tables, line.pattern);
        if (!rows) {
            g_hash_table_insert(tables, line.pattern,
                                rows = g_array_new(false, false, sizeof line));
            g_array_set_clear_func(rows, clear_line);
        }
        g_array_append_val(rows, line);
    }
    return tables;
}

/* ---- Tables ---- */

static struct line *row_at(const GArray *rows, guint index)
{
    return &g_array_index(rows, struct line, index);
}

/* Returns a hash of the pairs of numbers in two columns, whatever the order of the rows. */
static uint64_t hash_of_columns(const GArray *rows, guint left, guint right)
{
    uint64_t sum = 0;
    for (guint i = 0; i < rows->len; i++) {
        const struct number *a = number_at(row_at(rows, i), left);
        const struct number *b = number_at(row_at(rows, i), right);
        uint64_t hash = hash_bytes(~hash_bytes(HASH_START, a->text, a->length), b->text, b->length);
        sum += hash ^ hash >> 29;
    }
    return sum;
}

static bool column_is_within(const GArray *rows, guint column, double low, double high)
{
    for (guint i = 0; i < rows->len; i++) {
        double value = number_at(row_at(rows, i), column)->value;
        if (value < low || value > high)
            return false;
    }
    return true;
}

/* Orders rows by the columns that count. With `tolerant`, it disregards their last digits. */
static int compare_rows(const void *left, const void *right, void *tolerant)
{
    const struct line *a = left, *b = right;
    for (guint column = 0; column < a->numbers->len; column++) {
        const struct number *x = number_at(a, column), *y = number_at(b, column);
        double tolerance = tolerant ? fmax(x->tolerance, y->tolerance) : 0;
        if (a->ignored[column] || (tolerance > 0 && fabs(x->value - y->value) <= tolerance))
            continue;
        /* A long whole number has more digits than a double holds. */
        int order = x->value != y->value     ? (x->value > y->value) - (x->value < y->value)
                    : x->length == y->length ? memcmp(x->text, y->text, x->length)
                                             : 0;
        if (order)
            return order;
    }
    return 0;
}

/* These find words in a line's pattern. A time that is printed with few digits can be the same in
 * all the baseline's runs, so it must be known by the text around it. */
static const char TIME_WORDS[] =
    "\n:\n:\n|\n ?\\(?([mun]?s|µs|m?secs?|(milli|micro|nano)?seconds?)(?![a-z])(?!\n)|"
    "(^ ?time|elapsed( time)?|(wall|cpu|run|execution) ?time)( taken)?[ :=]*\n";
static const char ROUNDING_WORDS[] = "residual|error|diff|norm";
static const char THREAD_WORDS[] = "thread|worker|\\btid\\b";

/* A residual below this is made only of the last digits of other numbers. */
static const double ROUNDING_ERROR = 1e-8;

/* The baseline's outputs, as parse_output gives them, and what a comparison with them has found. */
struct comparison {
    GPtrArray *baseline;
    int threads;
    const GRegex *time_words, *rounding_words, *thread_words;
    bool has_checked;     /* whether something was compared that does not vary */
    bool has_disregarded; /* whether some number or line was left out */
    const struct line *expected, *got;
};

/* Returns the rows that the baseline's first output has with this pattern, or NULL. `*is_steady`
 * becomes whether all its outputs have as many. */
static GArray *expected_rows(const struct comparison *comparison, const char *pattern,
                             bool *is_steady)
{
    GArray *first = g_hash_table_lookup(comparison->baseline->pdata[0], pattern);
    *is_steady = true;
    for (guint i = 1; i < comparison->baseline->len; i++) {
        const GArray *rows = g_hash_table_lookup(comparison->baseline->pdata[i], pattern);
        *is_steady &= (rows ? rows->len : 0) == (first ? first->len : 0);
    }
    return first;
}

/* Marks the columns that hold times. */
static void mark_times(const struct comparison *comparison, const char *pattern, bool *ignored)
{
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(comparison->time_words, pattern, 0, &match);
    for (int at = 0, column = 0, start, end;
         g_match_info_matches(match) && g_match_info_fetch_pos(match, 0, &start, &end);
         g_match_info_next(match, NULL))
        for (; at < end; at++)
            if (pattern[at] == '\n')
                ignored[column++] = at >= start;
}

/* Returns whether the baseline's runs differ in what two columns hold together. */
static bool columns_vary(const struct comparison *comparison, const GArray *expected, guint left,
                         guint right)
{
    const GPtrArray *baseline = comparison->baseline;
    uint64_t first = baseline->len > 1 ? hash_of_columns(expected, left, right) : 0;
    for (guint i = 1; i < baseline->len; i++)
        if (hash_of_columns(g_hash_table_lookup(baseline->pdata[i], row_at(expected, 0)->pattern),
                            left, right) != first)
            return true;
    return false;
}

/* Marks the columns that are disregarded, and returns how many are not. A column is taken with the
 * last one that counts, since only their pairing may vary, as in "thread 2 took row 5". */
static guint mark_ignored_columns(const struct comparison *comparison, const GArray *expected,
                                  const GArray *got, bool *ignored)
{
    const struct line *first = row_at(expected, 0);
    int threads = comparison->threads;
    bool has_residuals = g_regex_match(comparison->rounding_words, first->pattern, 0, NULL);
    mark_times(comparison, first->pattern, ignored);
    guint counted = 0, last_counted = 0;
    for (guint column = 0; column < first->numbers->len; column++) {
        bool is_thread_count = threads > 1 && column_is_within(expected, column, 1, 1) &&
                               column_is_within(got, column, threads, threads);
        bool is_rounding =
            has_residuals && column_is_within(expected, column, -ROUNDING_ERROR, ROUNDING_ERROR) &&
            column_is_within(got, column, -ROUNDING_ERROR, ROUNDING_ERROR) &&
            !(column_is_within(expected, column, 0, 0) && column_is_within(got, column, 0, 0));
        ignored[column] |=
            is_thread_count || is_rounding ||
            columns_vary(comparison, expected, counted ? last_counted : column, column);
        last_counted = ignored[column] ? last_counted : column;
        counted += !ignored[column];
    }
    return counted;
}

/* Lines that hold only a number share a pattern, though one may be the answer and another a time.
 * Returns whether each that is the same in all the baseline's runs is among `got`, and otherwise
 * notes it. */
static bool steady_numbers_agree(struct comparison *comparison, const GArray *expected, GArray *got)
{
    static const bool not_ignored = false;
    for (guint i = 0; i < expected->len; i++) {
        struct line wanted = *row_at(expected, i);
        wanted.ignored = &not_ignored;
        bool is_steady = true, is_found = false;
        for (guint run = 1; run < comparison->baseline->len; run++) {
            const GArray *rows = g_hash_table_lookup(comparison->baseline->pdata[run], "\n");
            is_steady &= strcmp(row_at(rows, i)->text, wanted.text) == 0;
        }
        for (guint j = 0; j < got->len; j++)
            is_found |= compare_rows(&wanted, row_at(got, j), comparison) == 0;
        comparison->has_checked |= is_steady;
        comparison->expected = row_at(expected, i);
        comparison->got = i < got->len ? row_at(got, i) : NULL;
        if (is_steady && !is_found)
            return false;
    }
    comparison->expected = comparison->got = NULL;
    return true;
}

/* Returns whether two tables of one pattern agree, and otherwise notes a row of each. */
static bool tables_agree(struct comparison *comparison, GArray *expected, GArray *got)
{
    enum { FEW_ROWS = 8 };
    const char *pattern = row_at(expected, 0)->pattern;
    /* Lines that each thread prints about itself are a form of the number of threads. */
    if (got->len != expected->len && got->len == expected->len * (guint)comparison->threads &&
        g_regex_match(comparison->thread_words, pattern, 0, NULL)) {
        comparison->has_disregarded = true;
        return true;
    }
    guint columns = row_at(expected, 0)->numbers->len;
    g_autofree bool *ignored = g_new0(bool, columns + 1);
    guint counted = mark_ignored_columns(comparison, expected, got, ignored);
    comparison->has_checked |= counted || (!columns && *pattern);
    comparison->has_disregarded |= counted < columns;
    if (!counted && strcmp(pattern, "\n") == 0 && expected->len > 1 && expected->len <= FEW_ROWS &&
        expected->len == got->len)
        return steady_numbers_agree(comparison, expected, got);
    for (GArray *rows = expected; rows; rows = rows == expected ? got : NULL) {
        for (guint i = 0; i < rows->len; i++)
            row_at(rows, i)->ignored = ignored;
        g_array_sort_with_data(rows, compare_rows, NULL);
    }
    for (guint i = 0; i < MAX(expected->len, got->len); i++) {
        comparison->expected = i < expected->len ? row_at(expected, i) : NULL;
        comparison->got = i < got->len ? row_at(got, i) : NULL;
        if (!comparison->expected || !comparison->got ||
            compare_rows(comparison->expected, comparison->got, comparison) != 0)
            return false;
    }
    comparison->expected = comparison->got = NULL;
    return true;
}

/* Returns whether an output agrees with the baseline's, and otherwise notes a line of either or
 * both. Where the baseline's own runs differ in their words, as in a date, the output may have as
 * many lines of its own. */
static bool output_agrees(struct comparison *comparison, GHashTable *tables)
{
    GHashTableIter each;
    void *pattern, *rows;
    bool is_steady;
    long spare_lines = 0;
    const struct line *missing = NULL, *extra = NULL;
    for (g_hash_table_iter_init(&each, comparison->baseline->pdata[0]);
         g_hash_table_iter_next(&each, &pattern, &rows);) {
        GArray *expected = expected_rows(comparison, pattern, &is_steady),
               *got = g_hash_table_lookup(tables, pattern);
        comparison->has_disregarded |= !is_steady;
        if (!is_steady)
            spare_lines += got ? 0 : expected->len;
        else if (!got)
            missing = row_at(expected, 0);
        else if (!tables_agree(comparison, expected, got))
            return false;
    }
    for (g_hash_table_iter_init(&each, tables); g_hash_table_iter_next(&each, &pattern, &rows);) {
        if (!expected_rows(comparison, pattern, &is_steady) && is_steady) {
            spare_lines -= ((GArray *)rows)->len;
            extra = row_at(rows, 0);
        }
    }
    comparison->expected = missing;
    comparison->got = missing || spare_lines < 0 ? extra : NULL;
    return !comparison->expected && !comparison->got;
}

static bool is_short_text(const struct outputs *outputs)
{
    for (guint i = 0; i < outputs->kept->len; i++) {
        const GByteArray *start = output_at(outputs, i)->start;
        if (output_at(outputs, i)->size > start->len ||
            (start->len && memchr(start->data, '\0', start->len)))
            return false;
    }
    return true;
}

static struct output_check check_exactly(const struct outputs *baseline,
                                         const struct outputs *outputs)
{
    if (baseline->kept->len > 1 || baseline->has_more)
        return (struct output_check){
            OUTPUT_UNCHECKED,
            "the baseline's output varies, and is binary or too long to compare line by line"};
    if (outputs->kept->len > 1 || !has_output(baseline, output_at(outputs, 0)))
        return (struct output_check){OUTPUT_DIFFERS,
                                     "It is binary or over 4 MB, so it was compared exactly, and "
                                     "may be right all the same."};
    return (struct output_check){OUTPUT_SAME};
}

static struct output_check check_by_lines(const struct outputs *baseline,
                                          const struct outputs *outputs, int threads,
                                          const GRegex *ignore)
{
    g_autoptr(GPtrArray) parsed =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    for (guint i = 0; i < baseline->kept->len; i++)
        g_ptr_array_add(parsed, parse_output(output_at(baseline, i), ignore));
    const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_CASELESS;
    g_autoptr(GRegex) time_words = g_regex_new(TIME_WORDS, flags, 0, NULL);
    g_autoptr(GRegex) rounding_words = g_regex_new(ROUNDING_WORDS, flags, 0, NULL);
    g_autoptr(GRegex) thread_words = g_regex_new(THREAD_WORDS, flags, 0, NULL);
    struct comparison comparison = {.baseline = parsed,
                                    .threads = threads,
                                    .time_words = time_words,
                                    .rounding_words = rounding_words,
                                    .thread_words = thread_words};
    for (guint i = 0; i < outputs->kept->len; i++) {
        g_autoptr(GHashTable) tables = parse_output(output_at(outputs, i), ignore);
        if (!output_agrees(&comparison, tables))
            return (struct output_check){
                .verdict = OUTPUT_DIFFERS,
                .expected = comparison.expected ? g_strdup(comparison.expected->text) : NULL,
                .got = comparison.got ? g_strdup(comparison.got->text) : NULL};
    }
    if (!comparison.has_checked)
        return (struct output_check){OUTPUT_UNCHECKED,
                                     baseline->bytes ? "all that it prints varies or is ignored"
                                                     : "it prints nothing"};
    return outputs->has_more
               ? (struct output_check){OUTPUT_UNCHECKED,
                                       "its runs print too many different outputs to keep"}
               : (struct output_check){OUTPUT_SAME,
                                       .is_partial = comparison.has_disregarded || ignore};
}

struct output_check outputs_check(const struct outputs *baseline, const struct outputs *outputs,
                                  int threads, const GRegex *ignore)
{
    struct output_check check = is_short_text(baseline) && is_short_text(outputs)
                                    ? check_by_lines(baseline, outputs, threads, ignore)
                                    : check_exactly(baseline, outputs);
    if (check.verdict != OUTPUT_DIFFERS || baseline->runs > 1)
        return check;
    g_free(check.expected);
    g_free(check.got);
    return (struct output_check){
        OUTPUT_UNCHECKED, "the baseline ran only once, which cannot show what varies anyway"};
}
