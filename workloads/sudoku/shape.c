#include "workloads/sudoku/shape.h"

#include <stdlib.h>

#include "support/options.h"
#include "support/program.h"

static bool read_box(const char *text, struct sudoku_shape *shape)
{
    char *end;
    long height = strtol(text, &end, 10);
    if (*end != 'x' && *end != 'X')
        return false;
    long width = strtol(end + 1, &end, 10);
    return !*end && height > 0 && height <= SUDOKU_MAX_SIZE && width > 0 &&
           width <= SUDOKU_MAX_SIZE && sudoku_shape_for_box((int)height, (int)width, shape);
}

int shape_from_options(int size, const char *box, struct sudoku_shape *shape)
{
    if (!box) {
        if (sudoku_shape_for_size(size ? size : 9, shape))
            return 0;
        return fail(EXIT_USAGE,
                    "--size %d has no boxes of at least 2x2; try 4, 6, 8, 9, 12, 16 or 25", size);
    }
    if (!read_box(box, shape))
        return fail(EXIT_USAGE,
                    "--box takes HxW, from 2x2 up to %d cells, such as 2x3; not '%.80s'",
                    SUDOKU_MAX_SIZE, box);
    if (size && size != shape->size)
        return fail(EXIT_USAGE, "--box=%s makes size %d, not --size %d", box, shape->size, size);
    return 0;
}

int shape_require_searchable(struct sudoku_shape shape, const char *what)
{
    if (shape.size <= SUDOKU_MAX_SEARCH_SIZE)
        return 0;
    return fail(EXIT_USAGE, "%s takes sizes up to %d, not %d", what, SUDOKU_MAX_SEARCH_SIZE,
                shape.size);
}

const char *solver_missing(int solver)
{
    return sudoku_solver_available((enum sudoku_solver)solver)
               ? NULL
               : "CaDiCaL was not found; run `make setup`";
}

int errors_from_options(const struct int_list *list, struct sudoku_shape shape, int count,
                        struct error_kinds *kinds)
{
    int room = (int)(sizeof kinds->kind / sizeof *kinds->kind);
    if (list->count > room)
        return fail(EXIT_USAGE, "--errors takes at most %d kinds", room);
    *kinds = list->count ? (struct error_kinds){.count = list->count} : default_error_kinds;
    for (int i = 0; i < list->count; i++)
        kinds->kind[i] = (enum error_kind)list->values[i];
    const char *obstacle = inject_obstacle(shape, count, kinds);
    return obstacle ? fail(EXIT_USAGE, "--invalid %d at size %d: %s", count, shape.size, obstacle)
                    : 0;
}
