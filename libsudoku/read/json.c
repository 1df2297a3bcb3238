/* A report can be a hundred times as long as its grid. So the object is only skimmed, and Jansson
 * parses just the members that matter. */
#include "libsudoku/read/json.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "libsudoku/read/cell.h"
#include "libsudoku/read/error.h"

enum { VALUE_LIMIT = 2 << 20, NOT_WANTED = 100 };

/* The members that may hold the grid, best first. */
static const char *const grid_keys[] = {"result", "grid", "puzzle", "board"};

struct object {
    struct lines *lines;
    char *at;
    const struct sudoku_read_options *options;
    struct row *row;
    struct sudoku_read_error *error;
    char *text; /* the value last skimmed, if it was wanted */
    size_t length;
    json_t *grid, *box;
    int grid_rank;
    char likely_key[64]; /* of the first other member that starts as a grid does, or "" */
};

/* The length of the string at `text` with its quotes, or 0 if it does not close. */
static size_t string_length(const char *text)
{
    for (size_t i = 1; text[i]; i++) {
        if (text[i] == '"')
            return i + 1;
        i += text[i] == '\\' && text[i + 1];
    }
    return 0;
}

bool sudoku_starts_member(const char *text)
{
    text += strspn(text, " \t");
    size_t length = *text == '"' ? string_length(text) : 0;
    return length && text[length + strspn(text + length, " \t")] == ':';
}

static enum sudoku_status refuse(const struct object *object, const char *cause)
{
    return sudoku_fault(object->error, object->row->line, "the JSON object %s", cause);
}

static enum sudoku_status skip_space(struct object *object)
{
    while (!*(object->at += strspn(object->at, " \t"))) {
        enum sudoku_status status = sudoku_lines_next(object->lines, &object->at, object->error);
        if (status)
            return status == SUDOKU_END ? refuse(object, "is cut short") : status;
    }
    return SUDOKU_OK;
}

static enum sudoku_status keep(struct object *object, size_t length)
{
    if (object->length + length >= VALUE_LIMIT)
        return refuse(object, "holds a grid above the size limit");
    if (!object->text && !(object->text = malloc(VALUE_LIMIT)))
        return SUDOKU_NO_MEMORY;
    memcpy(object->text + object->length, object->at, length);
    object->length += length;
    object->text[object->length++] = ' ';
    return SUDOKU_OK;
}

/* Moves to the comma or brace after a value, and copies the value if it is `wanted`. */
static enum sudoku_status skim_value(struct object *object, bool wanted)
{
    object->length = 0;
    for (long depth = 0;;) {
        enum sudoku_status status = skip_space(object);
        if (status)
            return status;
        char c = *object->at;
        if (!depth && (c == ',' || c == '}'))
            return SUDOKU_OK;
        depth += (c == '[' || c == '{') - (c == ']' || c == '}');
        size_t length = c == '"'             ? string_length(object->at)
                        : strchr("[]{},", c) ? 1
                                             : strcspn(object->at, depth ? "[]{}\"" : "[]{}\",");
        if (!length || depth < 0)
            return refuse(object, "is damaged");
        if (wanted && (status = keep(object, length)))
            return status;
        object->at += length;
    }
}

static bool is_key(struct span key, const char *name)
{
    return strlen(name) == (size_t)key.length && !strncasecmp(key.text, name, strlen(name));
}

static int rank_key(struct span key, long number, const char *column)
{
    if (column)
        return is_key(key, column) || strtol(column, NULL, 10) == number ? 0 : NOT_WANTED;
    for (int rank = 0; rank < (int)(sizeof grid_keys / sizeof *grid_keys); rank++)
        if (is_key(key, grid_keys[rank]))
            return rank;
    return NOT_WANTED;
}

/* Whether a value starts with as many characters of a list or a string of cells as the least grid
 * has, or opens a list that goes on below. A list of grids does not count. */
static bool starts_like_grid(const char *value)
{
    value += strspn(value, " \t");
    size_t length = strspn(value, "[]\"0123456789.,-_* nul");
    if (!strncmp(value, "[[[", 3) ||
        (!strncmp(value, "[\"", 2) && strcspn(value + 2, "\"") > LONGEST_ALPHABET))
        return false;
    return (*value == '[' || *value == '"') &&
           (length >= (size_t)SUDOKU_MIN_SIZE * SUDOKU_MIN_SIZE ||
            (*value == '[' && !value[length]));
}

static enum sudoku_status read_member(struct object *object, long number)
{
    enum sudoku_status status = skip_space(object);
    if (status)
        return status;
    if (!sudoku_starts_member(object->at))
        return refuse(object, "is damaged");
    struct span key = {object->at + 1, (int)string_length(object->at) - 2};
    int rank = rank_key(key, number, object->options->column);
    bool is_grid = rank < object->grid_rank, wanted = is_grid || is_key(key, "box");
    object->at = strchr(key.text + key.length, ':') + 1;
    if (!wanted && !object->likely_key[0] && key.length < (int)sizeof object->likely_key &&
        starts_like_grid(object->at))
        memcpy(object->likely_key, key.text, (size_t)key.length);
    status = skim_value(object, wanted);
    if (status || !wanted)
        return status;

    json_error_t why;
    json_t *value =
        json_loadb(object->length ? object->text : "", object->length, JSON_DECODE_ANY, &why);
    if (!value)
        return sudoku_fault(object->error, object->row->line, "bad JSON: %s", why.text);
    if (json_is_null(value))
        return SUDOKU_OK;
    json_t **place = is_grid ? &object->grid : &object->box;
    json_decref(*place);
    *place = value;
    object->grid_rank = is_grid ? rank : object->grid_rank;
    return SUDOKU_OK;
}

/* A list holds a cell in each item, and a string one in each character. */
static size_t count_cells(const json_t *list)
{
    return json_is_string(list) ? json_string_length(list) : json_array_size(list);
}

static enum sudoku_status store_cells(const struct object *object, const json_t *list)
{
    struct row *row = object->row;
    for (size_t i = 0; i < count_cells(list); i++) {
        const json_t *item = json_array_get(list, i);
        char number[32];
        struct span word = {number, 0};
        if (json_is_string(list))
            word = (struct span){json_string_value(list) + i, 1};
        else if (json_is_string(item))
            word = (struct span){json_string_value(item), (int)json_string_length(item)};
        else if (json_is_number(item))
            word.length = (int)json_dumpb(item, number, sizeof number, JSON_ENCODE_ANY);
        else if (!json_is_null(item))
            return refuse(object, "has a cell that is no number, string or null");
        if (sudoku_expect_cell(word, object->options, &row->cells[row->count++], row->line,
                               object->error))
            return SUDOKU_BAD_INPUT;
    }
    return SUDOKU_OK;
}

static enum sudoku_status store_grid(const struct object *object)
{
    const json_t *grid = object->grid, *first = json_array_get(grid, 0);
    size_t size = count_cells(grid);
    if (!size && object->likely_key[0])
        return sudoku_fault(
            object->error, object->row->line,
            "the JSON object holds no grid under a known key; if \"%s\" is one, give --column='%s'",
            object->likely_key, object->likely_key);
    if (!size)
        return refuse(object, "holds no grid as a list or a string of its own; an object for each "
                              "cell, an inner object or a list of grids is not read");
    bool nested = json_is_array(first) || count_cells(first) >= SUDOKU_MIN_SIZE;
    for (size_t i = 0; nested && i < size; i++)
        if (count_cells(json_array_get(grid, i)) != size)
            return sudoku_fault(object->error, object->row->line,
                                "row %zu has %zu cells, but the grid has %zu rows", i + 1,
                                count_cells(json_array_get(grid, i)), size);
    object->row->whole = true;
    object->row->cells = malloc((nested ? size * size : size) * sizeof(struct cell));
    if (!object->row->cells)
        return SUDOKU_NO_MEMORY;
    enum sudoku_status status = SUDOKU_OK;
    for (size_t i = 0; !status && i < (nested ? size : 1); i++)
        status = store_cells(object, nested ? json_array_get(grid, i) : grid);
    return status;
}

static enum sudoku_status store_box(const struct object *object)
{
    json_int_t height = json_integer_value(json_array_get(object->box, 0));
    json_int_t width = json_integer_value(json_array_get(object->box, 1));
    if (height < 2 || width < 2 || height > SUDOKU_MAX_SIZE || width > SUDOKU_MAX_SIZE ||
        height * width != square_side(object->row->count))
        return refuse(object, "has a \"box\" that is no [height, width] for its grid");
    object->row->box_width = (int)width;
    return SUDOKU_OK;
}

enum sudoku_status sudoku_read_object(struct lines *lines, char **cursor,
                                      const struct sudoku_read_options *options, struct row *row,
                                      struct sudoku_read_error *error)
{
    struct object object = {lines, *cursor, options, row, error, .grid_rank = NOT_WANTED};
    enum sudoku_status status;
    long number = 1;
    do
        status = read_member(&object, number++);
    while (!status && *object.at++ == ',');
    *cursor = object.at;
    if (!status)
        status = store_grid(&object);
    if (!status && object.box)
        status = store_box(&object);
    if (status) {
        free(row->cells);
        row->cells = NULL;
    }
    json_decref(object.grid);
    json_decref(object.box);
    free(object.text);
    return status;
}
