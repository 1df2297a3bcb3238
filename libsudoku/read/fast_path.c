#include "libsudoku/read/fast_path.h"

#include <limits.h>

#include "libsudoku/read/size.h"

enum { LARGEST_PACKED = 9, LONGEST_COUNTER = 7 };

struct learner {
    struct layout *layout;
    const struct block *block;
    const char *fixed; /* The text that no step covers yet starts here. */
    int cell;          /* This is the index of the next cell to find. */
    bool has_fields;   /* The grid is one field of its line, and the other fields may change. */
};

static bool append(struct layout *layout, struct step step)
{
    struct step *last = layout->count ? &layout->steps[layout->count - 1] : NULL;
    if (last && !last->ends_line && last->kind == step.kind &&
        (step.kind == STEP_NUMBERS ? step.text == last->text
                                   : step.kind == STEP_PACKED && !step.length)) {
        last->count += step.count;
        return true;
    }
    if (!MAKE_ROOM(layout->steps, layout->count, layout->capacity))
        return false;
    layout->steps[layout->count++] = step;
    return true;
}

/* Adds the fixed text up to `end`, then a step that stands for the text up to `next`. */
static bool add_step(struct learner *learner, const char *end, enum step_kind kind, int count,
                     const char *next)
{
    for (bool last = false; !last;) {
        struct step step = {.kind = kind, .count = count};
        size_t length = (size_t)(end - learner->fixed);
        last = length <= sizeof step.text;
        if (!last) {
            length = sizeof step.text;
            step.kind = STEP_TEXT;
        }
        step.length = (int)length;
        memcpy(&step.text, learner->fixed, length);
        memset(&step.mask, UCHAR_MAX, length);
        learner->fixed = last ? next : learner->fixed + length;
        if (!append(learner->layout, step))
            return false;
    }
    return true;
}

static bool end_line(struct learner *learner, const char *end)
{
    struct layout *layout = learner->layout;
    bool joins =
        end == learner->fixed && layout->count && !layout->steps[layout->count - 1].ends_line;
    if (!joins && !add_step(learner, end, STEP_TEXT, 0, end))
        return false;
    layout->steps[layout->count - 1].ends_line = true;
    layout->lines++;
    learner->fixed = end + 1;
    return true;
}

static bool learn_cell(struct learner *learner, const char *line, const char *at)
{
    if (learner->layout->packed)
        return add_step(learner, at, STEP_PACKED, 1, at + 1);
    const char *digits = at + (*at == '-'),
               *next = *at == '.' ? at + 1 : digits + strspn(digits, "0123456789");
    if (next == digits || !strchr(" \t\n,;|]})\"'", *next))
        return false;
    /* The spaces that align a number change with its length, so they are no part of the fixed
     * text. */
    while (at > learner->fixed && at[-1] == ' ' && (at - 1 == line || at[-2] == ' '))
        at--;
    return add_step(learner, at, STEP_NUMBERS, 1, next);
}

/* Adds a step for a word beside the grid. A word that is too long for an id would be read as a
 * grid, unless the grid's field is named, so the only long word allowed is the solution. */
static bool learn_word(struct learner *learner, const char *at, const char *next)
{
    const struct block *block = learner->block;
    int length = (int)(next - at), cells = sudoku_cell_count(block->shape);
    if (block->first.narrowed)
        return add_step(learner, at, STEP_WORD, INT_MAX, next);
    if (length < SHORTEST_GRID)
        return add_step(learner, at, STEP_WORD, SHORTEST_GRID - 1, next);
    for (int i = 0; i < learner->layout->count; i++)
        if (learner->layout->steps[i].kind == STEP_SOLUTION)
            return false;
    return learner->cell == cells && length == cells &&
           strspn(at, "0123456789.") == (size_t)cells &&
           add_step(learner, at, STEP_SOLUTION, cells, next);
}

/* Learns the text from `at` up to a cell or the end of the line, and gives false if the fast
 * path cannot take it. Most words, comments and dots are refused, because the cells beside them
 * decide whether they count as cells, unless a bracket stands between them. */
static bool learn_between(struct learner *learner, const char *line, const char *at,
                          const char *end)
{
    const char *bracket = at == line ? memchr(at, '{', (size_t)(end - at)) : NULL;
    if (at == line && !bracket)
        bracket = memchr(at, '[', (size_t)(end - at));
    for (const char *next; at < end; at = next) {
        for (next = at; learner->has_fields && next < end && is_word_character(*next);)
            next++;
        if (learner->has_fields && !learner->block->first.narrowed && learner->cell &&
            at[0] == '#' && at[1] == ' ')
            return add_step(learner, at + 2, STEP_COMMENT, 0, end);
        if (next > at) {
            if (!learn_word(learner, at, next))
                return false;
        } else if (strchr(" \t,;:|\"", *next++) == NULL) {
            if (learner->has_fields ||
                !(strchr("![]{}()'", *at) || (bracket && at < bracket && *at != '#' && *at != '/')))
                return false;
        }
    }
    return true;
}

/* Learns a line without cells. The number in a title such as "Grid 07" or "int grid7[9][9] = {"
 * may change from grid to grid. */
static bool learn_title(struct learner *learner, const char *line)
{
    const char *name = line + strspn(line, "# "), *digits = name + strcspn(name, "0123456789[{\n");
    const char *next = digits + strspn(digits, "0123456789");
    bool numbered = letter_rank(name[0]) >= 0 && letter_rank(name[1]) >= 0 &&
                    (*next == '\n' || *next == '[') && next - digits <= LONGEST_COUNTER &&
                    digits + strspn(digits, "0") < next;
    return !numbered || add_step(learner, digits, STEP_DIGITS, (int)(next - digits), next);
}

static bool learn_line(struct learner *learner, long number)
{
    const struct block *block = learner->block;
    const char *line = learner->fixed, *end = strchr(line, '\n');
    int size = block->shape.size;
    while (learner->cell < size * size && block->line[learner->cell / size] == number) {
        struct cell cell = block->cells[learner->cell];
        if (!cell.place || cell.kind == CELL_EMPTY ||
            !learn_between(learner, line, learner->fixed, line + cell.place - 1) ||
            !learn_cell(learner, line, line + cell.place - 1))
            return false;
        learner->cell++;
    }
    return (learner->fixed == line ? learn_title(learner, line)
                                   : learn_between(learner, line, learner->fixed, end)) &&
           end_line(learner, end);
}

/* Tells whether the options leave digits and dots with their usual meaning, and spaces with
 * none. */
static bool allows_layout(const struct sudoku_read_options *options)
{
    const char *blank = options->blank;
    return !options->symbols && (!blank || !strcmp(blank, "0") || !strcmp(blank, "."));
}

void sudoku_layout_learn(struct layout *layout, const struct block *block, const char *text,
                         long first_line, const struct sudoku_read_options *options)
{
    const struct row *first = &block->first;
    int size = block->shape.size, cells = size * size;
    layout->count = layout->lines = 0;
    layout->lines_above = (int)(block->line[0] - first_line);
    layout->packed = first->packed;
    layout->one_line = block->one_line;
    layout->ambiguous =
        !options->size && (block->one_line ? !first->packed || cells <= LONGEST_ALPHABET
                                           : is_grid_size(square_side(size)));
    layout->minus_one_is_blank = options->minus_one_is_blank;

    /* A 4x4 grid is not learnt among other fields unless its own is named, because only its values
     * tell it from an id. */
    bool one_word = first->packed && block->one_line &&
                    block->cells[cells - 1].place - block->cells[0].place == cells - 1;
    struct learner learner = {
        .layout = layout,
        .block = block,
        .fixed = text,
        .has_fields = one_word && !layout->lines_above &&
                      (first->narrowed ? !first->whole : cells > LONGEST_NUMBER),
    };
    bool learnt = block->regular && allows_layout(options) &&
                  (learner.has_fields || !first->whole) &&
                  (!first->packed || size <= LARGEST_PACKED);
    while (learnt && *learner.fixed)
        learnt = learn_line(&learner, first_line + layout->lines);
    layout->cells_only = layout->lines == 1 && block->one_line && !first->whole && !first->narrowed;
    if (!learnt || learner.cell < cells || sudoku_grid_blank(&layout->grid, block->shape))
        layout->count = 0;
}

void sudoku_layout_free(struct layout *layout)
{
    free(layout->steps);
    sudoku_grid_free(&layout->grid);
}

/* The rest of this file reads the grids that follow a layout, straight from the buffer. */

enum { LANES = 16, LONGEST_CELL = 3 };

_Static_assert((int)LANES <= (int)LINES_SLACK, "a vector may start at the end of the text");

/* The steps are always inlined, so that the state of a match stays in registers. */
#define INLINE static inline __attribute__((always_inline))

typedef uint8_t bytes __attribute__((vector_size(LANES)));
typedef uint64_t halves __attribute__((vector_size(LANES)));

/* This is the state of one attempt to read a grid. No step accepts the zero bytes that follow
 * the buffer's text, so the steps need few checks for its end. */
struct match {
    const char *at, *end;
    const char *packed; /* The last run of packed cells began here. */
    struct sudoku_grid grid;
    uint8_t *cell;        /* The next cell is stored here. */
    const uint8_t *limit; /* The room for all the grids ends here. */
    int wrong;            /* This many values are out of range. */
};

INLINE bytes load(const void *from)
{
    bytes lanes;
    memcpy(&lanes, from, LANES);
    return lanes;
}

INLINE bool all_set(bytes lanes)
{
    return (((halves)lanes)[0] & ((halves)lanes)[1]) == UINT64_MAX;
}

INLINE bool no_top_bit(bytes lanes)
{
    return !((((halves)lanes)[0] | ((halves)lanes)[1]) & UINT64_C(0x8080808080808080));
}

/* Converts 16 characters, and sets the top bit of each lane that held no dot or digit in range. */
INLINE bytes convert_lanes(const char *text, uint8_t size, uint8_t *cells)
{
    bytes characters = load(text), values = (characters - '0') & ~(bytes)(characters == '.');
    memcpy(cells, &values, LANES);
    return values | (values + (uint8_t)(INT8_MAX - size));
}

/* Converts 16 cells or more. The last vector overlaps the one before it, so that it ends at the
 * last cell. */
INLINE bool convert_long(const char *text, int count, uint8_t size, uint8_t *cells)
{
    bytes bad = convert_lanes(text + count - LANES, size, cells + count - LANES);
#pragma GCC unroll 5
    for (int at = 0; at + LANES < count; at += LANES)
        bad |= convert_lanes(text + at, size, cells + at);
    return no_top_bit(bad);
}

/* Converts fewer than 16 cells. It writes a whole vector if there is room before `limit`. */
INLINE bool convert_short(const char *text, int count, uint8_t size, uint8_t *cells,
                          const uint8_t *limit)
{
    static const uint8_t masks[2 * LANES] = {128, 128, 128, 128, 128, 128, 128, 128,
                                             128, 128, 128, 128, 128, 128, 128, 128};
    uint8_t values[LANES];
    bytes bad = convert_lanes(text, size, values);
    if (limit - cells >= LANES)
        memcpy(cells, values, LANES);
    else
        memcpy(cells, values, (size_t)count);
    return no_top_bit(bad & load(masks + LANES - count));
}

INLINE bool match_packed(struct match *match, int count)
{
    const char *text = match->packed = match->at;
    uint8_t *cells = match->cell, size = (uint8_t)match->grid.shape.size;
    if (match->end - text < count)
        return false;
    match->at += count;
    match->cell += count;
    if (count == USUAL_CELLS) /* A constant count lets the compiler unroll the loop. */
        return convert_long(text, USUAL_CELLS, size, cells);
    return count < LANES ? convert_short(text, count, size, cells, match->limit)
                         : convert_long(text, count, size, cells);
}

/* Matches a full grid after a puzzle, or a copy of the grid. */
INLINE bool match_solution(struct match *match, int count)
{
    const char *text = match->at;
    if (match->end - text < count)
        return false;
    match->at += count;
    bytes full = (bytes)(load(text + count - LANES) - '1' < 9);
    for (int at = 0; at + LANES < count; at += LANES)
        full &= (bytes)(load(text + at) - '1' < 9);
    return (all_set(full) && memchr(match->grid.cells, SUDOKU_BLANK, (size_t)count)) ||
           !memcmp(text, match->packed, (size_t)count);
}

INLINE bool match_word(struct match *match, int longest)
{
    const char *start = match->at, *at = start;
    while (all_set((bytes)(load(at) - '0' <= 9) | (bytes)(load(at) == '.')))
        at += LANES;
    while (is_word_character(*at))
        at++;
    match->at = at;
    return at > start && at - start <= longest;
}

INLINE bool match_digits(struct match *match, int count)
{
    bool counts = false;
    for (; count && is_digit(*match->at); count--)
        counts |= *match->at++ != '0';
    return counts && !count;
}

INLINE bool match_comment(struct match *match)
{
    while ((unsigned char)*match->at >= ' ' || *match->at == '\t')
        match->at++;
    return true;
}

INLINE bool match_text(struct match *match, const struct step *step)
{
    uint64_t text;
    memcpy(&text, match->at, sizeof text);
    match->at += step->length;
    return (text & step->mask) == step->text;
}

INLINE bool match_number(struct match *match, bool minus_one_is_blank)
{
    const char *at = match->at;
    while (*at == ' ')
        at++;
    const char *start = at;
    int value = 0, sign = *at == '-' ? -1 : 1;
    for (at += sign < 0; is_digit(*at) && at - start < LONGEST_CELL; at++)
        value = value * 10 + sign * (*at - '0');
    if (at == start + (sign < 0) && (sign < 0 || *at++ != '.'))
        return false;
    match->at = at;
    sudoku_grid_set(&match->grid, (int)(match->cell - match->grid.cells),
                    value == -1 && minus_one_is_blank ? SUDOKU_BLANK : value);
    match->wrong += *match->cell++ == SUDOKU_OUT_OF_RANGE;
    return true;
}

/* Matches eight cells at once, if each is one digit after a one-character separator. */
INLINE bool match_eight_digits(struct match *match, const struct step *step)
{
    const bytes odd = {0, 255, 0, 255, 0, 255, 0, 255, 0, 255, 0, 255, 0, 255, 0, 255};
    int size = match->grid.shape.size;
    uint8_t separator, values[LANES];
    memcpy(&separator, &step->text, 1);
    bytes bad = convert_lanes(match->at, (uint8_t)(size < 9 ? size : 9), values);
    if (!no_top_bit((bad & odd) | ((bytes)(load(match->at) != separator) & ~odd)) ||
        is_digit(match->at[LANES]))
        return false;
#pragma GCC unroll 8
    for (int i = 0; i < LANES / 2; i++)
        match->cell[i] = values[2 * i + 1];
    match->cell += LANES / 2;
    match->at += LANES;
    return true;
}

INLINE bool match_numbers(struct match *match, const struct step *step, bool minus_one_is_blank)
{
    for (int left = step->count; left > 0; left--) {
        if (step->length == 1 && left >= LANES / 2 && match_eight_digits(match, step)) {
            left -= LANES / 2 - 1;
            continue;
        }
        if (!match_text(match, step))
            return false;
        unsigned digit = (unsigned)(*match->at - '0');
        if (digit <= 9 && digit <= (unsigned)match->grid.shape.size && !is_digit(match->at[1])) {
            *match->cell++ = (uint8_t)digit;
            match->at++;
        } else if (!match_number(match, minus_one_is_blank)) {
            return false;
        }
    }
    return true;
}

INLINE bool match_line_end(struct match *match)
{
    char ending = *match->at++;
    if (ending == '\n')
        return true;
    match->at += ending == '\r' && match->at < match->end && *match->at == '\n';
    return ending == '\r';
}

INLINE bool match_step(struct match *match, const struct step *step, const struct layout *layout)
{
    enum step_kind kind = step->kind;
    if (kind == STEP_NUMBERS)
        return match_numbers(match, step, layout->minus_one_is_blank);
    if (step->length && !match_text(match, step))
        return false;
    if (kind == STEP_PACKED)
        return match_packed(match, step->count);
    if (kind == STEP_WORD)
        return match_word(match, step->count);
    if (kind == STEP_SOLUTION)
        return match_solution(match, step->count);
    if (kind == STEP_DIGITS)
        return match_digits(match, step->count);
    return kind == STEP_TEXT || match_comment(match);
}

/* Tells whether the first `count` of the cells that are `step` apart count upward, as labels do. */
static bool counts_upward(const struct sudoku_grid *grid, int step, int count)
{
    for (int i = 1; i < count; i++)
        if (sudoku_grid_get(grid, i * step) != sudoku_grid_get(grid, 0) + i)
            return false;
    return true;
}

/* Tells whether the stages would read these values as the layout does. They would not if the
 * values look like labels or a grid of another size. */
static bool is_ordinary(const struct layout *layout, struct sudoku_grid grid, int wrong)
{
    int size = grid.shape.size;
    if (wrong * 2 > size * size)
        return false;
    if (layout->one_line)
        return !layout->ambiguous || sudoku_is_surely_one_line(&grid, wrong);
    return !counts_upward(&grid, 1, size) &&
           (layout->packed || size == SUDOKU_MIN_SIZE || !counts_upward(&grid, size, size - 2)) &&
           (!layout->ambiguous || sudoku_is_surely_rows(&grid));
}

INLINE size_t take_grids(const struct layout *layout, struct lines *lines, uint8_t *cells,
                         size_t most)
{
    const char *text = lines->buffer + lines->start;
    text += lines->after_cr && *text == '\n';
    const struct step *first = layout->steps, *end = first + layout->count;
    bool always_ordinary = layout->packed && layout->one_line && !layout->ambiguous;
    struct match match = {.at = text,
                          .packed = text,
                          .end = lines->buffer + lines->end,
                          .grid = layout->grid,
                          .cell = cells};
    match.limit = cells + most * (size_t)sudoku_cell_count(layout->grid.shape);
    size_t taken = 0;
    for (; taken < most; taken++, text = match.at) {
        match.grid.cells = match.cell;
        match.wrong = 0;
        const struct step *step = first;
        while (step < end && match_step(&match, step, layout) &&
               (!step->ends_line || match_line_end(&match)))
            step++;
        if (step < end || match.at > match.end ||
            !(always_ordinary || is_ordinary(layout, match.grid, match.wrong)))
            break;
    }
    if (taken) {
        lines->after_cr = text[-1] == '\r';
        lines->start = (size_t)(text - lines->buffer);
        lines->number += (long)taken * layout->lines;
    }
    return taken;
}

size_t sudoku_take_alike(const struct layout *layout, struct lines *lines, uint8_t *cells,
                         size_t most)
{
    if (!layout->count || lines->start == lines->end)
        return 0;
    /* The commonest layout is spelled out, so that the compiler makes a loop for it alone. */
    struct step line = {.kind = STEP_PACKED, .count = USUAL_CELLS, .ends_line = true};
    const struct layout plain = {.steps = &line,
                                 .count = 1,
                                 .lines = 1,
                                 .packed = true,
                                 .one_line = true,
                                 .grid.shape = {.size = USUAL_SIZE}};
    if (layout->count == 1 && layout->packed && layout->steps->count == USUAL_CELLS &&
        !layout->steps->length)
        return take_grids(&plain, lines, cells, most);
    return take_grids(layout, lines, cells, most);
}
