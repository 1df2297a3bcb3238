#include "libsudoku/read/layout.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "libsudoku/read/splitter.h"

enum { LARGEST_PACKED = 9, LONGEST_COUNTER = 7 };

struct learner {
    struct layout *layout;
    const struct block *block;
    const char *fixed; /* the text that no step covers yet starts here */
    int cell;          /* the next one to find */
    bool record;       /* the words beside the grid may change */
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
    if (layout->count == layout->capacity) {
        int capacity = 2 * layout->capacity + 32;
        struct step *steps = realloc(layout->steps, (size_t)capacity * sizeof *steps);
        if (!steps)
            return false;
        layout->steps = steps;
        layout->capacity = capacity;
    }
    layout->steps[layout->count++] = step;
    return true;
}

/* Adds the fixed text up to `end`, then a step that stands for the text up to `next`. */
static bool add_step(struct learner *learner, const char *end, enum step_kind kind, int count,
                     const char *next)
{
    for (;;) {
        struct step step = {.kind = kind, .count = count};
        size_t length = (size_t)(end - learner->fixed);
        bool last = length <= sizeof step.text;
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
        if (last)
            return true;
    }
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
    /* The spaces that align a number change with its length. */
    while (at > learner->fixed && at[-1] == ' ' && (at - 1 == line || at[-2] == ' '))
        at--;
    return add_step(learner, at, STEP_NUMBERS, 1, next);
}

/* A word that is too long for an id would be a grid, unless the grid's field is named. */
static bool learn_word(struct learner *learner, const char *at, const char *next)
{
    const struct block *block = learner->block;
    int length = (int)(next - at), cells = sudoku_cell_count(block->shape);
    if (block->first.narrowed)
        return add_step(learner, at, STEP_WORD, INT_MAX, next);
    if (length < SHORTEST_RECORD)
        return add_step(learner, at, STEP_WORD, SHORTEST_RECORD - 1, next);
    for (int i = 0; i < learner->layout->count; i++)
        if (learner->layout->steps[i].kind == STEP_SOLUTION)
            return false;
    return learner->cell == cells && length == cells &&
           strspn(at, "0123456789.") == (size_t)cells &&
           add_step(learner, at, STEP_SOLUTION, cells, next);
}

/* The text from `at` up to a cell or the end of the line. Whether a word, a comment or a dot counts
 * as a cell can depend on the cells beside it, unless a bracket stands between them. */
static bool learn_between(struct learner *learner, const char *line, const char *at,
                          const char *end)
{
    const char *bracket = at == line ? memchr(at, '{', (size_t)(end - at)) : NULL;
    if (at == line && !bracket)
        bracket = memchr(at, '[', (size_t)(end - at));
    for (const char *next; at < end; at = next) {
        for (next = at; learner->record && next < end && is_word_character(*next);)
            next++;
        if (learner->record && !learner->block->first.narrowed && learner->cell && at[0] == '#' &&
            at[1] == ' ')
            return add_step(learner, at + 2, STEP_COMMENT, 0, end);
        if (next > at) {
            if (!learn_word(learner, at, next))
                return false;
        } else if (strchr(" \t,;:|\"", *next++) == NULL) {
            if (learner->record ||
                !(strchr("![]{}()'", *at) || (bracket && at < bracket && *at != '#' && *at != '/')))
                return false;
        }
    }
    return true;
}

/* The number in a title such as "Grid 07" or "int grid7[9][9] = {" may change. */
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

/* Whether the options leave digits and dots with their usual meaning, and spaces with none. */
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

    /* Only its values tell a 4x4 grid from an id, unless its field is named. */
    bool one_word = first->packed && block->one_line &&
                    block->cells[cells - 1].place - block->cells[0].place == cells - 1;
    struct learner learner = {
        .layout = layout,
        .block = block,
        .fixed = text,
        .record = one_word && !layout->lines_above &&
                  (first->narrowed ? !first->whole : cells > LONGEST_NUMBER),
    };
    bool learnt = block->regular && allows_layout(options) && (learner.record || !first->whole) &&
                  (!first->packed || size <= LARGEST_PACKED);
    while (learnt && *learner.fixed)
        learnt = learn_line(&learner, first_line + layout->lines);
    layout->bare = layout->lines == 1 && block->one_line && !first->whole && !first->narrowed;
    if (!learnt || learner.cell < cells || sudoku_grid_blank(&layout->grid, block->shape))
        layout->count = 0;
}

void sudoku_layout_free(struct layout *layout)
{
    free(layout->steps);
    sudoku_grid_free(&layout->grid);
}
