/* JSON and XML are both trees of named elements, and one rule finds the grids in either:
 *
 *   - An element that holds one cell, or nothing, is a cell in its parent's line. Any other element
 *     has lines of its own.
 *   - An element that is too small for a grid counts only if it is named like the sibling before or
 *     after it, as cells and rows are, or has no sibling. That drops ids, dates and settings.
 *   - Of the other siblings, those with the best name count. That drops solutions.
 *
 *      {"id": 7, "rows": [[2, null, 0, 4], ".41.", ...], "solution": ...}      2 null 0 4
 *      <s id="7"><r><c>2</c><c/><c>0</c><c>4</c></r><r>.41.</r> ... </s>       .41.
 *
 * The two parsers below the rule only open and close elements. They are our own because they must
 * give line numbers, accept HTML, and pass over what a strict parser would refuse in a member that
 * holds no grid, such as NaN or a 64-bit seed. */
#include "libsudoku/read/nested.h"

#include <jansson.h>
#include <limits.h>
#include <stdio.h>

enum { DEEPEST = 256 };   /* Elements may be nested this deep. */
enum { MOST_JOINED = 4 }; /* At most this many grids are joined into one line. */

/* These limit the bytes of a name, of an id such as a hash, and of any one text. */
enum { LONGEST_NAME = 64, LONGEST_ID = 64, LONGEST_TEXT = 2 << 20 };

/* A name's rank is its index in `grid_names`, or one of these. A lower rank is a better one. */
enum { RANK_OTHER = 4, RANK_SOLUTION };
static const char *const grid_names[RANK_OTHER] = {"result", "grid", "puzzle", "board"};

struct element {
    struct element *parent;
    char name[LONGEST_NAME];
    int depth, rank;
    int first;       /* Its fragments are those from this index on. */
    bool wanted;     /* No sibling outranks it so far, and it lies in any column that was named. */
    bool has_puzzle; /* A child is named as a puzzle is. */
    bool has_text;   /* It has text of its own, and not only children. */
    int children, best; /* These are the number of its children, and the best rank among them. */
    int box[2];         /* These are the numbers in a child named "box", or 0. */
    int position;       /* Attributes here or on an ancestor give this; see note_position. */

    /* The children that hold cells are its parts, and the fields that follow are about those. */
    int parts, last_cells;    /* These count the parts, and the cells of the last one. */
    bool ragged;              /* The parts differ in their number of cells. */
    int last_first, last_end; /* The fragments of the last part lie between these. */
    bool last_pending;        /* That part is dropped unless the next one is named like it. */
    bool last_packed;         /* That part is one packed grid, and among the first few parts. */
    char last_name[LONGEST_NAME];
};

struct parser {
    struct nested *nested;
    struct lines *lines;
    char *at; /* This is the rest of the line. It is NULL at the end, or after a failure. */
    struct splitter *splitter; /* It has the options and the error, and counts cells. */
    enum sudoku_status status;
};

/* Notes a failure, unless there already is one. The parsers stop at their next step. */
static void refuse(struct parser *parser, long line, const char *message)
{
    if (!parser->status)
        parser->status = sudoku_fail(parser->splitter->error, line, "%s", message);
}

/* Tells whether `name` is one of the words of `list`, which each have a space on both sides. */
static bool is_listed(const char *name, const char *list)
{
    char word[LONGEST_NAME + 2];
    snprintf(word, sizeof word, " %s ", name);
    return strcasestr(list, word);
}

/* Adds a fragment. One with no text, or an empty one, starts a line. */
static void add(struct parser *parser, const char *text, size_t length, int cells)
{
    struct nested *nested = parser->nested;
    struct fragment fragment = {
        .line = parser->lines->number, .cells = cells, .starts_line = !length};
    if (!MAKE_ROOM(nested->fragments, nested->count, nested->capacity) ||
        (text && !(fragment.text = strndup(text, length))))
        parser->status = SUDOKU_NO_MEMORY;
    else
        nested->fragments[nested->count++] = fragment;
}

/* Adds some of an element's own text. It is one cell if it is too short for a row, or is a word for
 * a blank, such as None. Blanks alone, as before the clue in ". . . <b>4</b>", are never prose. */
static void add_text(struct parser *parser, struct element *element, const char *text,
                     size_t length)
{
    struct splitter *splitter = parser->splitter;
    struct span span = {splitter->line = text, (int)length};
    element->has_text = true;
    if (!element->wanted)
        return;
    bool one = length < SUDOKU_MIN_SIZE || (!is_digit(*text) && sudoku_is_cell(splitter, span));
    if (length > LONGEST_TEXT)
        refuse(parser, parser->lines->number, "this text is longer than any grid");
    int cells = one || parser->status ? length > 0 : sudoku_count_cells(splitter, span, true);
    add(parser, text, length, cells ? cells : length && strspn(text, "._ ") >= length);
}

/* Ends a line. A list of rows is followed by a `gap`, which is an empty line. */
static void end_line(struct parser *parser, bool gap)
{
    add(parser, gap ? "" : NULL, 0, 0);
    if (gap)
        add(parser, NULL, 0, 0);
}

/* Empties some fragments. They keep their places, so that no index changes. */
static void drop(struct nested *nested, int first, int end)
{
    for (int i = first; i < end; i++) {
        free(nested->fragments[i].text);
        nested->fragments[i] = (struct fragment){0};
    }
}

/* Makes one line of the fragments from `first` on. */
static void join_lines(struct nested *nested, int first)
{
    for (int i = first; i < nested->count; i++)
        nested->fragments[i].starts_line = false;
}

/* Starts a child of `parent`, and decides from its name whether its text is worth keeping. */
static struct element open_element(struct parser *parser, struct element *parent, const char *name,
                                   size_t length)
{
    struct element element = {.parent = parent, .depth = parent->depth + 1, .best = RANK_SOLUTION};
    element.first = parser->nested->count;
    element.position = parent->position;
    memcpy(element.name, name, length < LONGEST_NAME ? length : LONGEST_NAME - 1);
    while (element.rank < RANK_OTHER && strcasecmp(element.name, grid_names[element.rank]) != 0)
        element.rank++;
    element.rank += length && sudoku_role_of((struct span){name, (int)length}) == ROLE_SOLUTION;
    element.wanted = parent->wanted && element.rank <= parent->best;
    parent->children++;
    parent->has_puzzle |= element.rank > 0 && element.rank < RANK_OTHER;
    const char *column = parser->splitter->options->column;
    bool named = column && !parent->wanted &&
                 (!strcasecmp(element.name, column) ||
                  (parent->depth == 1 && strtol(column, NULL, 10) == parent->children));
    element.rank = named ? 0 : element.rank;
    element.wanted |= named || (!parser->nested->xml && !strcasecmp(element.name, "box"));
    if (element.depth == DEEPEST)
        refuse(parser, parser->lines->number, "these elements are nested too deeply");
    return element;
}

/* This is what an element holds once its children have been compared. */
struct content {
    struct fragment *first, *second; /* These are the first two fragments that have cells. */
    int cells, blanks;
    int digits, largest; /* These count the cells from 1 to 9, and give the largest. */
};

static struct content content_of(const struct nested *nested, const struct element *element)
{
    struct content content = {0};
    for (int i = element->first; i < nested->count && content.cells < INT_MAX / 2; i++) {
        struct fragment *fragment = &nested->fragments[i];
        if (!fragment->cells)
            continue;
        if (!content.second)
            *(content.first ? &content.second : &content.first) = fragment;
        int digit = fragment->text[1] || !is_digit(*fragment->text) ? 0 : *fragment->text - '0';
        content.cells += fragment->cells;
        content.blanks += !strcmp(fragment->text, "null");
        content.digits += digit > 0;
        content.largest = MAX(content.largest, digit);
    }
    return content;
}

/* Gives the reason why an element's cells would be misread, or NULL. */
static const char *find_fault(const struct element *element, struct content content, bool xml)
{
    int cells = content.cells, side = square_side(cells);
    struct sudoku_shape shape;
    bool only_clues = *element->last_name && element->parts == cells && content.digits == cells &&
                      content.largest > side;
    if (cells >= SHORTEST_GRID &&
        (only_clues || (xml && element->depth == 1 && content.blanks == cells)))
        return "these elements leave out the blanks, or keep their values in attributes; give each "
               "cell an element, with its value as the text";
    if (cells >= SHORTEST_GRID && element->has_puzzle && element->best == RANK_SOLUTION)
        return "this object or element has a solution, but its puzzle is missing";
    if (cells >= SUDOKU_MIN_SIZE &&
        is_listed(element->name, " box boxes block blocks column columns col cols "))
        return "these cells are listed by box or by column; list them by row";
    if (element->box[1] && content.first->whole &&
        !(sudoku_shape_for_box(element->box[0], element->box[1], &shape) && shape.size == side))
        return "the \"box\" beside this grid is no [height, width] for it";
    return NULL;
}

/* Compares two names up to their first digits, so that row2 is named like row1. With `in_row`, all
 * the tags that HTML puts around the cells of a row are alike too, such as <b>, <i> and <span>. */
static bool are_alike(const char *a, const char *b, bool in_row)
{
    const char *tags = " span strong font em ";
    size_t stem = strcspn(a, "0123456789"), other = strcspn(b, "0123456789");
    return (stem == other && !strncmp(a, b, stem)) ||
           (in_row && (stem == 1 || is_listed(a, tags)) && (other == 1 || is_listed(b, tags)));
}

/* Compares an element with its siblings, and drops those that lose. `text` is all that the element
 * holds, or NULL if it has several fragments. */
static void compare_with_siblings(struct nested *nested, const struct element *element, int cells,
                                  const char *text)
{
    struct element *parent = element->parent;
    bool alike = parent->parts && are_alike(element->name, parent->last_name,
                                            nested->xml && cells <= LONGEST_ALPHABET);
    bool is_id = text && element->rank >= RANK_OTHER &&
                 ((cells <= LONGEST_ID && strpbrk(text, "abcdefT")) ||
                  (cells <= LONGEST_NUMBER && strpbrk(text, "56789")));
    /* A row among rows, a text with cells marked up in it and a JSON grid count whatever their
     * size. */
    bool exempt = (element->has_text && element->parts > 1) ||
                  (cells > 1 && (alike || (element->rank < RANK_OTHER && !nested->xml)));
    bool small = (cells < SHORTEST_GRID || is_id) && !exempt;
    bool packed = text && cells > LONGEST_ALPHABET && strlen(text) == (size_t)cells;
    if (parent->last_pending && !alike && !parent->has_text)
        drop(nested, parent->last_first, parent->last_end);
    if (!small && element->rank < parent->best) {
        if (!parent->has_text)
            drop(nested, parent->first, alike ? parent->last_first : element->first);
        parent->best = element->rank;
    } else if (!alike && packed && parent->last_packed) {
        /* Packed grids under unlike names become one line, where stage 3 tells a puzzle from its
         * solution. */
        join_lines(nested, parent->last_first + 1);
    }
    parent->ragged |= parent->parts++ && cells != parent->last_cells;
    parent->last_cells = cells;
    parent->last_first = element->first;
    parent->last_end = nested->count;
    parent->last_pending = small && !alike && parent->depth;
    parent->last_packed = packed && parent->parts < MOST_JOINED;
    memcpy(parent->last_name, element->name, LONGEST_NAME);
}

/* Applies the rule at the top of this file to an element whose end has been read. */
static void close_element(struct parser *parser, struct element *element)
{
    struct nested *nested = parser->nested;
    if (element->last_pending && element->parts > 1 && !element->has_text)
        drop(nested, element->last_first, element->last_end);
    if (element->wanted && !element->children && !element->has_text && !element->parent->has_text)
        add(parser, "null", strlen("null"), 1);
    struct content content = content_of(nested, element);
    struct fragment *first = content.first;
    int cells = content.cells, side = square_side(cells);
    bool is_box = !nested->xml && !strcasecmp(element->name, "box");
    for (int i = 0; is_box && content.second && i < 2; i++)
        element->parent->box[i] = (int)strtol((i ? content.second : first)->text, NULL, 10);
    if (!first || is_box) {
        drop(nested, element->first, nested->count);
        nested->count = element->first;
        return;
    }
    first->fault = first->fault ? first->fault : find_fault(element, content, nested->xml);
    first->position = first->position ? first->position : element->position;

    /* If a JSON key says that this is a grid, and its lists have the shape of one, it becomes one
     * whole line. The later stages then need not guess whether it has labels, or is many small
     * grids. */
    bool named = element->rank < RANK_OTHER && cells > 1 && !nested->xml;
    bool whole = named && is_grid_size(side) && !element->ragged &&
                 (!content.second || element->parts == side || element->parts == cells);
    if (whole || cells == 1)
        join_lines(nested, element->first);
    first->whole |= whole;
    first->starts_grid |= named;
    nested->fragments[element->first].starts_line = cells > 1;
    first->box_width = element->box[1] ? element->box[1] : first->box_width;
    compare_with_siblings(nested, element, cells, content.second ? NULL : first->text);
    if (cells > 1)
        end_line(parser, element->parts > 1 && element->last_cells > 1);
}

/* Refuses a document if the cells that are left in it would be misread. Their positions may go back
 * only to where they began, as they do when another grid starts. */
static void refuse_faults(struct parser *parser)
{
    for (int i = 0, first = 0, last = 0; i < parser->nested->count; i++) {
        const struct fragment *fragment = &parser->nested->fragments[i];
        if (fragment->fault)
            refuse(parser, fragment->line, fragment->fault);
        if (fragment->position && fragment->position < last && fragment->position != first)
            refuse(parser, fragment->line,
                   "the row and column of this cell are out of order; list the cells row by row");
        last = fragment->position ? fragment->position : last;
        first = first ? first : last;
    }
}

static void next_line(struct parser *parser)
{
    enum sudoku_status status = parser->status;
    if (status || (status = sudoku_lines_next(parser->lines, &parser->at, parser->splitter->error)))
        parser->at = NULL;
    parser->status = status == SUDOKU_END ? SUDOKU_OK : status;
}

/* Moves past spaces and line ends, and gives the next character, or '\0' if there is none. */
static int peek(struct parser *parser)
{
    while (parser->at && (parser->status || !*(parser->at += strspn(parser->at, " \t"))))
        next_line(parser);
    return parser->at ? *parser->at : '\0';
}

/* Moves past the next character if it is `expected`. */
static bool skip(struct parser *parser, int expected)
{
    return peek(parser) == expected && parser->at++;
}

/* Gives the length of the JSON string at `text` with its quotes, or 0 if there is none. */
static size_t string_length(const char *text)
{
    for (size_t i = 1; *text == '"' && text[i]; i += text[i] == '\\' && text[i + 1] ? 2 : 1)
        if (text[i] == '"')
            return i + 1;
    return 0;
}

bool sudoku_starts_json_member(const char *text)
{
    text += strspn(text, " \t");
    size_t length = string_length(text);
    return length && text[length + strspn(text + length, " \t")] == ':';
}

/* Decodes any escapes in the JSON string at `text`, which has `length` bytes with its quotes. The
 * result starts after the opening quote, and its length is returned. */
static size_t decode_string(char *text, size_t length)
{
    json_t *string =
        memchr(text, '\\', length) ? json_loadb(text, length, JSON_DECODE_ANY, NULL) : NULL;
    if (!string)
        return length - 2;
    sudoku_fold_line(memcpy(text + 1, json_string_value(string), json_string_length(string) + 1));
    json_decref(string);
    return strlen(text + 1);
}

/* Reads a number, a word or a string. It gives false if there is none. */
static bool read_json_scalar(struct parser *parser, struct element *element)
{
    int first = peek(parser);
    size_t length = first == '"' ? string_length(parser->at)
                    : first      ? strcspn(parser->at, " \t,[]{}\"")
                                 : 0;
    if (first == '"' && length > 2)
        add_text(parser, element, parser->at + 1, decode_string(parser->at, length));
    else if (first != '"' && length && element->wanted) /* The words true and false are no cells. */
        add(parser, parser->at, length, first != 't' && first != 'f');
    element->has_text |= first != '"';
    if (length)
        parser->at += length;
    return length;
}

/* Reads the items of a list or the members of an object, and the `closing` bracket after them. It
 * gives false if they are damaged. */
static bool read_json_items(struct parser *parser, struct element *parent, char closing)
{
    do {
        if (peek(parser) == closing)
            break;
        if (!parser->at || (closing == '}' && !sudoku_starts_json_member(parser->at)))
            return false;
        size_t length = closing == '}' ? string_length(parser->at) - 2 : 0;
        struct element element = open_element(parser, parent, parser->at + 1, length);
        parser->at = closing == '}' ? strchr(parser->at + length + 1, ':') + 1 : parser->at;
        if (!(skip(parser, '[')   ? read_json_items(parser, &element, ']')
              : skip(parser, '{') ? read_json_items(parser, &element, '}')
                                  : read_json_scalar(parser, &element)))
            return false;
        close_element(parser, &element);
    } while (skip(parser, ','));
    return skip(parser, closing);
}

static void read_json(struct parser *parser, struct element *root)
{
    long line = parser->lines->number;
    struct element object = open_element(parser, root, "", 0);
    if (!read_json_items(parser, &object, '}'))
        refuse(parser, parser->at ? parser->lines->number : line,
               parser->at ? "the JSON object is damaged" : "the JSON object is cut short");
    close_element(parser, &object);
    if (root->last_cells < SUDOKU_MIN_SIZE)
        refuse(parser, line,
               parser->splitter->options->column
                   ? "the JSON object holds no grid under the key that --column names"
                   : "the JSON object holds no grid; an object for each cell is read only below a "
                     "key, and with one member");
}

static bool starts_tag(const char *at)
{
    return at[0] == '<' && strncmp(at, "<NA>", 4) != 0 &&
           (at[1] == '?' || at[1] == '!' || letter_rank(at[1 + (at[1] == '/')]) >= 0);
}

bool sudoku_starts_xml(const char *line, const struct sudoku_read_options *options)
{
    const char *tag = line + strcspn(line, "<#");
    return starts_tag(tag) && !(options->blank && *options->blank == '<') &&
           (tag == line || (!options->column && (strstr(tag, "</") || strstr(tag, "<br"))));
}

/* Moves past the next `ending`, on whichever line it stands. The text before it is added to
 * `element`, unless that is NULL. */
static void read_until(struct parser *parser, const char *ending, struct element *element)
{
    long line = parser->lines->number;
    for (; parser->at; next_line(parser)) {
        char *end = strstr(parser->at, ending);
        if (element && end != parser->at) {
            add_text(parser, element, parser->at,
                     end ? (size_t)(end - parser->at) : strlen(parser->at));
            end_line(parser, false);
        }
        if (end) {
            parser->at = end + strlen(ending);
            return;
        }
    }
    refuse(parser, line, "this tag or comment is never closed");
}

/* Notes an attribute such as row="3" or data-col="3". A position has the row in its high byte and
 * the column in its low one. Each is stored plus 1, so that 0 means that it was not given. */
static void note_position(struct element *element, const char *name, const char *value)
{
    name += strncmp(name, "data-", strlen("data-")) ? 0 : strlen("data-");
    int number = is_digit(*value) ? (int)(strtol(value, NULL, 10) % 255) + 1 : 0;
    if (!strcasecmp(name, "row"))
        element->position = number << 8 | (element->position & 0xff);
    if (!strcasecmp(name, "col") || !strcasecmp(name, "column"))
        element->position = (element->position & 0xff00) | number;
}

/* Reads the rest of an opening tag, and tells whether it also closes the element. An attribute is a
 * child only if it is long enough for a grid, spans lines, or is named as the value of a cell is.
 */
static bool read_attributes(struct parser *parser, struct element *element)
{
    bool closed = false;
    while (peek(parser) && *parser->at != '<' && !skip(parser, '>')) {
        const char *name = parser->at;
        size_t length = *name == '/' ? 1 : 1 + strcspn(name + 1, " \t=/>");
        parser->at += length + strspn(name + length, " \t=");
        closed = *name == '/';
        const char quote[] = {*parser->at, '\0'};
        if (*quote != '"' && *quote != '\'')
            continue;
        struct element attribute = open_element(parser, element, name, length);
        size_t size = strcspn(++parser->at, quote);
        note_position(element, attribute.name, parser->at);
        bool is_child = size >= SHORTEST_GRID || !parser->at[size] ||
                        is_listed(attribute.name, " value val v ");
        read_until(parser, quote, is_child ? &attribute : NULL);
        if (is_child)
            close_element(parser, &attribute);
        element->children = element->parts; /* Other attributes leave an element empty. */
    }
    return closed;
}

/* Tells whether the text after the < or </ of a tag starts with this name. */
static bool is_named(const char *tag, const char *name)
{
    return strcspn(tag, " \t/>") == strlen(name) && !strncasecmp(tag, name, strlen(name));
}

/* Adds the text up to the next tag, without the spaces around it. */
static void read_xml_text(struct parser *parser, struct element *element)
{
    const char *start = parser->at + strspn(parser->at, " \t");
    const char *end = parser->at += 1 + strcspn(parser->at + 1, "<");
    while (end > start && strchr(" \t", end[-1]))
        end--;
    if (start < end &&
        !same_text((struct span){start, (int)(end - start)}, (struct span){"&nbsp;", 6}))
        add_text(parser, element, start, (size_t)(end - start));
}

/* Reads text and children, up to a tag that closes `element` or its parent. HTML may leave out a
 * closing tag, as in <td>5<td>3<tr>, so after some text an opening tag can close them too. It gives
 * true if the parent is closed in that way. */
static bool read_xml_content(struct parser *parser, struct element *element)
{
    int earlier_parts = 0; /* This many parts stand on earlier lines. */
    for (bool ended = false; !ended && parser->at && !parser->status;) {
        char *at = parser->at;
        bool closing = *at && at[1] == '/',
             may_close = element->depth && (closing || element->has_text);
        if (!*at) {
            if (!(ended = !element->depth))
                next_line(parser);
            if (element->has_text || element->parts - earlier_parts >= SUDOKU_MIN_SIZE)
                end_line(parser, !ended && parser->at && !*parser->at);
            earlier_parts = element->parts;
        } else if (!starts_tag(at)) {
            read_xml_text(parser, element);
        } else if (!strncmp(at, "<![CDATA[", 9)) {
            parser->at += 9;
            read_until(parser, "]]>", element);
        } else if (may_close && is_named(at + 1 + closing, element->name)) {
            read_until(parser, closing ? ">" : "", NULL);
            ended = true;
        } else if (may_close && is_named(at + 1 + closing, element->parent->name)) {
            return !closing;
        } else if (strchr("?!/", at[1]) || is_named(at + 1, "br")) {
            if (letter_rank(at[1]) >= 0)
                end_line(parser, false);
            read_until(parser, strncmp(at, "<!--", 4) ? ">" : "-->", NULL);
        } else {
            size_t length = strcspn(at + 1, " \t/>");
            struct element child = open_element(parser, element, at + 1, length);
            parser->at += 1 + length;
            ended = !read_attributes(parser, &child) && read_xml_content(parser, &child);
            close_element(parser, &child);
        }
    }
    return false;
}

enum sudoku_status sudoku_nested_read(struct nested *nested, struct lines *lines, char **cursor,
                                      struct splitter *splitter)
{
    struct parser parser = {.nested = nested, .lines = lines, .at = *cursor, .splitter = splitter};
    struct element root = {.wanted = !splitter->options->column, .best = RANK_SOLUTION};
    drop(nested, 0, nested->count);
    nested->count = nested->taken = 0;
    if (nested->xml)
        read_xml_content(&parser, &root);
    else
        read_json(&parser, &root);
    refuse_faults(&parser);
    *cursor = nested->xml ? NULL : parser.at;
    return parser.status;
}

struct fragment *sudoku_nested_next(struct nested *nested)
{
    while (nested->taken < nested->count && !nested->fragments[nested->taken].text)
        nested->taken++;
    if (nested->taken == nested->count)
        return NULL;
    struct fragment *first = &nested->fragments[nested->taken], *end = first + 1;
    size_t size = 2 * strlen(first->text) + 1;
    for (; ++nested->taken < nested->count && !end->starts_line; end++)
        size += end->text ? 2 * strlen(end->text) + 1 : 0;
    free(nested->text);
    char *to = nested->text = calloc(size, 1);
    for (const struct fragment *each = first; to && each < end; each++) {
        /* In a whole grid, a packed row is cut into its cells, since other rows may be lists. */
        bool cut = first->whole && each->text && each->cells <= LONGEST_ALPHABET &&
                   strlen(each->text) == (size_t)each->cells;
        for (const char *from = each->text; from && *from; *to++ = *from++)
            if (to > nested->text && (cut || from == each->text))
                *to++ = nested->xml ? ' ' : ',';
    }
    return first;
}

void sudoku_nested_free(struct nested *nested)
{
    drop(nested, 0, nested->count);
    free(nested->fragments);
    free(nested->text);
}
