#include "grader/layout.h"

#include <inttypes.h>

#include "support/pattern.h"

/* A few numbers, such as a size, may come before a grid. */
enum { SIZE = 9, CELLS = SIZE * SIZE, MAX_LEADING_NUMBERS = 3, MAX_SAMPLE_BYTES = 2000 };

#define COMMENT "//.*|/\\*[\\s\\S]*?\\*/"
#define SKIPPING(pattern) "(?:" pattern ")(*SKIP)(*FAIL)|"

/* In a longer run of digits, each is a number of its own. */
static const char NUMBER[] = SKIPPING(COMMENT) "(?<!\\d)-?\\d\\d?(?!\\d)|\\d";

/* This matches braces that hold nothing but numbers and more such braces, or else a single brace.
 */
static const char BRACES[] = SKIPPING(
    COMMENT
    "|\"(?:\\\\.|[^\"\\\\\n])*+\"|'(?:\\\\.|[^'\\\\\n])'") "(\\{(?:[-\\s\\d,'\"]++|(?>" COMMENT
                                                           ")|(?1))*+\\})|[{}]";

/* This goes before a changed source. Its name for getenv cannot clash with the source's own. */
static const char PREAMBLE[] =
    "extern char *sudoku_grade_getenv(const char *) __asm__(\"getenv\");\n"
    "#define SUDOKU_GRADE_CELL(k) "
    "(sudoku_grade_getenv(\"" CELLS_VARIABLE "\")[k] - " G_STRINGIFY(CELL_OFFSET) ")\n"
                                                                                  "#line 1\n";

char *layout_of_separators(const char *between_cells, const char *between_rows)
{
    GString *layout = g_string_new(LAYOUT_CELL);
    for (int cell = 1; cell < CELLS; cell++)
        g_string_append_printf(layout, "%s" LAYOUT_CELL,
                               cell % SIZE ? between_cells : between_rows);
    return g_string_free(g_string_append(layout, "\n"), false);
}

/* Returns where the numbers of a text start and end, in pairs. It may leave out 0 and less. */
static GArray *find_numbers(const char *text, bool only_positive)
{
    GArray *places = g_array_new(false, false, sizeof(int[2]));
    g_autoptr(GRegex) number = g_regex_new(NUMBER, PATTERN_FLAGS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(number, text, 0, &match);
    for (int place[2]; g_match_info_matches(match); g_match_info_next(match, NULL))
        if (g_match_info_fetch_pos(match, 0, &place[0], &place[1]) &&
            !(only_positive && strchr("0-", text[place[0]])))
            g_array_append_vals(places, place, 1);
    return places;
}

/* Returns the layout of a text that holds one grid, or NULL. Numbers may come before the grid, and
 * its rows and columns may be padded, as in an array of 10 by 10 that is counted from 1. */
static char *layout_of_text(const char *text)
{
    g_autoptr(GArray) all = find_numbers(text, false);
    g_autoptr(GArray) places = find_numbers(text, all->len > CELLS + MAX_LEADING_NUMBERS);
    if (places->len < CELLS || places->len > CELLS + MAX_LEADING_NUMBERS ||
        strstr(text, LAYOUT_CELL))
        return NULL;
    GString *layout = g_string_new(text);
    for (guint i = places->len; i > places->len - CELLS; i--) {
        const int *place = &g_array_index(places, int, 2 * (size_t)(i - 1));
        g_string_insert(g_string_erase(layout, place[0], place[1] - place[0]), place[0],
                        LAYOUT_CELL);
    }
    return g_string_free(layout, false);
}

char *layout_of_sample(const struct submitted_file *file)
{
    /* A report may show a grid in this layout, so it must have no control code. */
    bool is_plain = strlen(file->text) <= MAX_SAMPLE_BYTES && !matches("[^ -~\t\r\n]", file->text);
    return file->kind == FILE_OTHER && is_plain ? layout_of_text(file->text) : NULL;
}

char *layout_fill(const char *layout, const struct sudoku_grid *grid)
{
    GString *text = g_string_new("");
    for (int cell = 0; *layout; layout++) {
        if (*layout != *LAYOUT_CELL)
            g_string_append_c(text, *layout);
        else if (grid)
            g_string_append_printf(text, "%" PRId64, sudoku_grid_get(grid, cell++));
        else if (layout[1] == '\'') /* The cell is a character, such as '5'. */
            g_string_append_printf(text, "0' + SUDOKU_GRADE_CELL(%d) + '\\0", cell++);
        else
            g_string_append_printf(text, "SUDOKU_GRADE_CELL(%d)", cell++);
    }
    return g_string_free(text, false);
}

static int line_of(const char *text, const char *at)
{
    int line = 1;
    while (text < at)
        line += *text++ == '\n';
    return line;
}

/* Returns the source with the initialiser from `start` to `end` replaced, or NULL. C++ allows calls
 * in any initialiser, but C not in that of a global or static array. Such an array keeps its own,
 * stops being const, and is then overwritten: a global one by a function that runs before main. */
static char *replace_initialiser(const char *text, int start, int end, bool is_cpp, bool is_global)
{
    g_autofree char *before = g_strndup(text, (size_t)start);
    g_autofree char *original = g_strndup(text + start, (size_t)(end - start));
    g_autofree char *with_characters =
        replace_all(original, "\"(\\d)(\\d)(\\d)(\\d)(\\d)(\\d)(\\d)(\\d)(\\d)\"",
                    "{'\\1','\\2','\\3','\\4','\\5','\\6','\\7','\\8','\\9'}");
    g_autofree char *layout = layout_of_text(with_characters);
    g_autofree char *cells = layout ? layout_fill(layout, NULL) : NULL;
    bool is_static = !is_cpp && (is_global || matches("\\bstatic\\b[^;{}]*\\z", before));
    g_autofree char *declaration =
        is_static ? replace_all(before, "\\bconst\\b(?=[^;{}()]*\\z)", "")
                  : replace_all(before, "\\bconstexpr\\b(?=[^;{}]*\\z)", "const");
    if (cells && !is_static)
        return g_strconcat(PREAMBLE, declaration, cells, text + end, NULL);
    g_autofree char *name =
        find_match("(\\w+)\\s*(\\[[^]]*\\]\\s*)*=(\\s|" COMMENT ")*\\z", before);
    const char *rest = strchr(text + end, ';');
    if (!cells || !name || !rest)
        return NULL;
    return g_strdup_printf(
        "%s%s%.*s; %s { __typeof__(%s) sudoku_grade_grid = %s;\n"
        "__builtin_memcpy(&%s, &sudoku_grade_grid, sizeof sudoku_grade_grid); }\n#line %d\n%s",
        PREAMBLE, declaration, (int)(rest - text - start), text + start,
        is_global ? "__attribute__((constructor)) static void sudoku_grade_fill(void)" : "", name,
        cells, name, line_of(text, rest), rest + 1);
}

int replace_grid_in_source(const char *text, bool is_cpp, char **changed, int *line)
{
    text += g_str_has_prefix(text, "\uFEFF") ? strlen("\uFEFF") : 0; /* a byte-order mark */
    g_autoptr(GRegex) braces = g_regex_new(BRACES, PATTERN_FLAGS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(braces, text, 0, &match);
    int count = 0;
    for (int depth = 0, start, end; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *found = g_match_info_fetch(match, 0);
        depth += (strcmp(found, "{") == 0) - (strcmp(found, "}") == 0);
        /* An array of zeros, or a table of indices from 0 to 8, is no grid. */
        g_autoptr(GArray) numbers = find_numbers(strchr(found, '9') ? found : "", false);
        if (numbers->len < CELLS || count++ > 0 || *changed)
            continue;
        g_match_info_fetch_pos(match, 0, &start, &end);
        *changed = replace_initialiser(text, start, end, is_cpp, depth == 0);
        *line = line_of(text, text + start);
    }
    return count;
}
