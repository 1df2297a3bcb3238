/* Knuth's Algorithm X with Dancing Links. Sudoku is an exact cover problem: in the words of
 * board.h, pick choices so that every need is met once. Each need heads a circular list of its
 * ways. A node that is unlinked keeps its own links, so relinking in reverse order undoes a step.
 *
 * The nodes are one array: the root, a head for each need, then four for each choice. Those four
 * start at a multiple of 4, so a node finds its siblings by arithmetic and has no sideways links.
 */
#include <stdlib.h>
#include <string.h>

#include "libsudoku/solve/methods.h"

enum { ROOT = 0, FIRST_NEED = SUDOKU_NEED_KINDS };
enum { STEPS_PER_CHOICE = 15, STEPS_PER_UNLINK = 4, STEPS_PER_LOOK = 2 };

struct node {
    int up, down, need;
};

struct head {
    int left, right; /* in the ring of unmet needs, through ROOT */
    int ways;
};

struct links {
    struct sudoku_shape shape;
    struct node *nodes;
    struct head *heads;
    int *path; /* the node tried at each depth */
    uint64_t steps;
};

/* The node that lies `offset` after this one, round the four of its choice. */
static int sibling(int node, int offset)
{
    return (node & ~3) | ((node + offset) & 3);
}

/* Marks a need as met, and takes its ways out of all other needs. */
static void cover(struct links *links, int need)
{
    struct node *nodes = links->nodes;
    struct head *heads = links->heads;
    heads[heads[need].left].right = heads[need].right;
    heads[heads[need].right].left = heads[need].left;
    for (int way = nodes[need].down; way != need; way = nodes[way].down) {
        for (int offset = 1; offset < SUDOKU_NEED_KINDS; offset++) {
            struct node node = nodes[sibling(way, offset)];
            nodes[node.up].down = node.down;
            nodes[node.down].up = node.up;
            heads[node.need].ways--;
        }
    }
    links->steps += (uint64_t)heads[need].ways * SUDOKU_NEED_KINDS * STEPS_PER_UNLINK;
}

static void uncover(struct links *links, int need)
{
    struct node *nodes = links->nodes;
    struct head *heads = links->heads;
    for (int way = nodes[need].up; way != need; way = nodes[way].up) {
        for (int offset = SUDOKU_NEED_KINDS - 1; offset > 0; offset--) {
            int index = sibling(way, offset);
            struct node node = nodes[index];
            nodes[node.up].down = nodes[node.down].up = index;
            heads[node.need].ways++;
        }
    }
    heads[heads[need].left].right = heads[heads[need].right].left = need;
}

/* The unmet need with the fewest ways, or ROOT if all are met. */
static int tightest(struct links *links)
{
    const struct head *heads = links->heads;
    int best = ROOT, fewest = links->shape.size + 1;
    uint64_t looks = 0;
    for (int need = heads[ROOT].right; need != ROOT; need = heads[need].right, looks++) {
        if (heads[need].ways < fewest) {
            best = need;
            fewest = heads[need].ways;
            if (fewest <= 1)
                break;
        }
    }
    links->steps += (looks + 1) * STEPS_PER_LOOK;
    return best;
}

/* A choice's first node belongs to its cell's need, and the second to its digit's in its row. */
static void write_path(const struct links *links, int depth, uint8_t *solution)
{
    for (int i = 0; i < depth; i++) {
        const struct node *choice = &links->nodes[links->path[i] & ~3];
        int digit = (choice[1].need - FIRST_NEED) % links->shape.size;
        solution[choice[0].need - FIRST_NEED] = (uint8_t)(1 + digit);
    }
}

/* Moves on to the next way at the deepest depth that has one, and returns the new depth, or 0 when
 * all has been tried. A depth whose node is still its need's head has tried no way yet. */
static int advance(struct links *links, int depth)
{
    for (; depth > 0; depth--) {
        int *node = &links->path[depth - 1], need = links->nodes[*node].need;
        if (*node != need)
            for (int offset = SUDOKU_NEED_KINDS - 1; offset > 0; offset--)
                uncover(links, links->nodes[sibling(*node, offset)].need);
        *node = links->nodes[*node].down;
        if (*node != need) {
            for (int offset = 1; offset < SUDOKU_NEED_KINDS; offset++)
                cover(links, links->nodes[sibling(*node, offset)].need);
            break;
        }
        uncover(links, need);
    }
    return depth;
}

static void search(struct links *links, const uint8_t *cells, struct sudoku_run *run)
{
    for (int depth = 0; sudoku_run_spend(run, links->steps);) {
        links->steps = 0;
        int need = tightest(links);
        if (need != ROOT) {
            cover(links, need);
            links->path[depth++] = need;
        } else {
            if (sudoku_run_wants_grid(run)) {
                memcpy(run->solution, cells, (size_t)sudoku_cell_count(links->shape));
                write_path(links, depth, run->solution);
            }
            if (!sudoku_run_count(run))
                return;
        }
        depth = advance(links, depth);
        if (depth == 0) {
            run->outcome.finished = true;
            return;
        }
        struct node tried = links->nodes[links->path[depth - 1]];
        run->outcome.guesses += tried.down != tried.need;
    }
}

static void list_needs(struct sudoku_shape shape, int cell, int digit, int *needs)
{
    int n = shape.size;
    needs[0] = FIRST_NEED + cell;
    needs[1] = FIRST_NEED + (n + cell / n) * n + digit;
    needs[2] = FIRST_NEED + (2 * n + cell % n) * n + digit;
    needs[3] = FIRST_NEED + (3 * n + sudoku_box_of(shape, cell)) * n + digit;
}

/* Links the needs that the clues leave unmet, and the choices that meet only such needs. False if
 * the run ends first. */
static bool link_puzzle(struct links *links, const uint8_t *cells, int head_count,
                        struct sudoku_run *run)
{
    enum { MET = -1 };
    struct node *nodes = links->nodes;
    struct head *heads = links->heads;
    int cell_count = sudoku_cell_count(links->shape), needs[SUDOKU_NEED_KINDS];
    for (int cell = 0; cell < cell_count; cell++) {
        if (cells[cell] == SUDOKU_BLANK)
            continue;
        list_needs(links->shape, cell, cells[cell] - 1, needs);
        for (int i = 0; i < SUDOKU_NEED_KINDS; i++)
            heads[needs[i]].ways = MET;
    }
    for (int need = FIRST_NEED; need < head_count; need++) {
        if (heads[need].ways == MET)
            continue;
        nodes[need] = (struct node){need, need, need};
        heads[need] = (struct head){heads[ROOT].left, ROOT, 0};
        heads[heads[ROOT].left].right = need;
        heads[ROOT].left = need;
    }
    for (int cell = 0, used = head_count; cell < cell_count; cell++) {
        if (cells[cell] != SUDOKU_BLANK)
            continue;
        if (!sudoku_run_spend(run, (uint64_t)links->shape.size * STEPS_PER_CHOICE))
            return false;
        for (int digit = 0; digit < links->shape.size; digit++) {
            list_needs(links->shape, cell, digit, needs);
            if (heads[needs[1]].ways == MET || heads[needs[2]].ways == MET ||
                heads[needs[3]].ways == MET)
                continue;
            for (int i = 0; i < SUDOKU_NEED_KINDS; i++, used++) {
                int need = needs[i], last = nodes[need].up;
                nodes[used] = (struct node){last, need, need};
                nodes[last].down = nodes[need].up = used;
                heads[need].ways++;
            }
        }
    }
    return true;
}

enum sudoku_status sudoku_dlx(struct sudoku_shape shape, const uint8_t *cells,
                              struct sudoku_run *run)
{
    size_t cell_count = (size_t)sudoku_cell_count(shape);
    size_t head_count = FIRST_NEED + SUDOKU_NEED_KINDS * cell_count;
    size_t node_count = head_count + SUDOKU_NEED_KINDS * cell_count * (size_t)shape.size;
    struct links links = {
        .shape = shape,
        .nodes = malloc(node_count * sizeof *links.nodes),
        .heads = calloc(head_count, sizeof *links.heads),
        .path = malloc(cell_count * sizeof *links.path),
    };
    bool allocated = links.nodes && links.heads && links.path;
    if (allocated && link_puzzle(&links, cells, (int)head_count, run))
        search(&links, cells, run);
    free(links.nodes);
    free(links.heads);
    free(links.path);
    return allocated ? SUDOKU_OK : SUDOKU_NO_MEMORY;
}
