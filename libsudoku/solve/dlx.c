/* Knuth's Algorithm X with Dancing Links. Sudoku is an exact cover problem: in the terms of
 * board.h, pick candidates so that every constraint is met once. Each constraint heads a circular
 * list of its ways. A node that is unlinked keeps its own links, so relinking in reverse order
 * undoes a step.
 *
 * The nodes are one array: the root, a head for each constraint, and then four nodes for each
 * candidate. Those four start at a multiple of 4, so a node finds its siblings by arithmetic and
 * has no sideways links. */
#include <stdlib.h>
#include <string.h>

#include "libsudoku/solve/methods.h"

enum { ROOT = 0, FIRST_CONSTRAINT = SUDOKU_CONSTRAINT_KINDS };
enum { STEPS_PER_CANDIDATE = 15, STEPS_PER_UNLINK = 4, STEPS_PER_SCAN_ITEM = 2 };

struct node {
    int up, down, constraint;
};

struct head {
    int left, right; /* The neighbours in the ring of unmet constraints, which includes ROOT. */
    int ways;
};

struct links {
    struct sudoku_shape shape;
    struct node *nodes;
    struct head *heads;
    int *path; /* The node that is being tried at each depth. */
    uint64_t steps;
};

/* Returns the node that lies `offset` after this one, wrapping round within the four of its
 * candidate. */
static int sibling(int node, int offset)
{
    return (node & ~3) | ((node + offset) & 3);
}

/* Marks a constraint as met, and takes its ways out of all other constraints. */
static void cover(struct links *links, int constraint)
{
    struct node *nodes = links->nodes;
    struct head *heads = links->heads;
    heads[heads[constraint].left].right = heads[constraint].right;
    heads[heads[constraint].right].left = heads[constraint].left;
    for (int way = nodes[constraint].down; way != constraint; way = nodes[way].down) {
        for (int offset = 1; offset < SUDOKU_CONSTRAINT_KINDS; offset++) {
            struct node node = nodes[sibling(way, offset)];
            nodes[node.up].down = node.down;
            nodes[node.down].up = node.up;
            heads[node.constraint].ways--;
        }
    }
    links->steps += (uint64_t)heads[constraint].ways * SUDOKU_CONSTRAINT_KINDS * STEPS_PER_UNLINK;
}

static void uncover(struct links *links, int constraint)
{
    struct node *nodes = links->nodes;
    struct head *heads = links->heads;
    for (int way = nodes[constraint].up; way != constraint; way = nodes[way].up) {
        for (int offset = SUDOKU_CONSTRAINT_KINDS - 1; offset > 0; offset--) {
            int index = sibling(way, offset);
            struct node node = nodes[index];
            nodes[node.up].down = nodes[node.down].up = index;
            heads[node.constraint].ways++;
        }
    }
    heads[heads[constraint].left].right = heads[heads[constraint].right].left = constraint;
}

/* Returns the unmet constraint with the fewest ways, or ROOT if all are met. */
static int most_constrained(struct links *links)
{
    const struct head *heads = links->heads;
    int best = ROOT, fewest = links->shape.size + 1;
    uint64_t scanned = 0;
    for (int constraint = heads[ROOT].right; constraint != ROOT;
         constraint = heads[constraint].right, scanned++) {
        if (heads[constraint].ways < fewest) {
            best = constraint;
            fewest = heads[constraint].ways;
            if (fewest <= 1)
                break;
        }
    }
    links->steps += (scanned + 1) * STEPS_PER_SCAN_ITEM;
    return best;
}

/* Writes the candidates on the path into `solution`. A candidate's first node gives its cell, and
 * its second node, which belongs to a row's constraint, gives its digit. */
static void write_path(const struct links *links, int depth, uint8_t *solution)
{
    for (int i = 0; i < depth; i++) {
        const struct node *candidate = &links->nodes[links->path[i] & ~3];
        int digit = (candidate[1].constraint - FIRST_CONSTRAINT) % links->shape.size;
        solution[candidate[0].constraint - FIRST_CONSTRAINT] = (uint8_t)(1 + digit);
    }
}

/* Moves on to the next way at the deepest depth that has one, and returns the new depth, or 0 when
 * all has been tried. A depth whose node is still its constraint's head has tried no way yet. */
static int advance(struct links *links, int depth)
{
    for (; depth > 0; depth--) {
        int *node = &links->path[depth - 1], constraint = links->nodes[*node].constraint;
        if (*node != constraint)
            for (int offset = SUDOKU_CONSTRAINT_KINDS - 1; offset > 0; offset--)
                uncover(links, links->nodes[sibling(*node, offset)].constraint);
        *node = links->nodes[*node].down;
        if (*node != constraint) {
            for (int offset = 1; offset < SUDOKU_CONSTRAINT_KINDS; offset++)
                cover(links, links->nodes[sibling(*node, offset)].constraint);
            break;
        }
        uncover(links, constraint);
    }
    return depth;
}

static void search(struct links *links, const uint8_t *cells, struct sudoku_run *run)
{
    for (int depth = 0; sudoku_run_spend(run, links->steps);) {
        links->steps = 0;
        int constraint = most_constrained(links);
        if (constraint != ROOT) {
            cover(links, constraint);
            links->path[depth++] = constraint;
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
        run->outcome.guesses += tried.down != tried.constraint;
    }
}

static void list_constraints(struct sudoku_shape shape, int cell, int digit, int *constraints)
{
    int n = shape.size;
    constraints[0] = FIRST_CONSTRAINT + cell;
    constraints[1] = FIRST_CONSTRAINT + (n + cell / n) * n + digit;
    constraints[2] = FIRST_CONSTRAINT + (2 * n + cell % n) * n + digit;
    constraints[3] = FIRST_CONSTRAINT + (3 * n + sudoku_box_of(shape, cell)) * n + digit;
}

/* Links the constraints that the clues leave unmet, and the candidates that meet only such
 * constraints. Returns false if the run ends first. */
static bool link_puzzle(struct links *links, const uint8_t *cells, int head_count,
                        struct sudoku_run *run)
{
    enum { MET = -1 };
    struct node *nodes = links->nodes;
    struct head *heads = links->heads;
    int cell_count = sudoku_cell_count(links->shape), constraints[SUDOKU_CONSTRAINT_KINDS];
    for (int cell = 0; cell < cell_count; cell++) {
        if (cells[cell] == SUDOKU_BLANK)
            continue;
        list_constraints(links->shape, cell, cells[cell] - 1, constraints);
        for (int i = 0; i < SUDOKU_CONSTRAINT_KINDS; i++)
            heads[constraints[i]].ways = MET;
    }
    for (int constraint = FIRST_CONSTRAINT; constraint < head_count; constraint++) {
        if (heads[constraint].ways == MET)
            continue;
        nodes[constraint] = (struct node){constraint, constraint, constraint};
        heads[constraint] = (struct head){heads[ROOT].left, ROOT, 0};
        heads[heads[ROOT].left].right = constraint;
        heads[ROOT].left = constraint;
    }
    for (int cell = 0, used = head_count; cell < cell_count; cell++) {
        if (cells[cell] != SUDOKU_BLANK)
            continue;
        if (!sudoku_run_spend(run, (uint64_t)links->shape.size * STEPS_PER_CANDIDATE))
            return false;
        for (int digit = 0; digit < links->shape.size; digit++) {
            list_constraints(links->shape, cell, digit, constraints);
            if (heads[constraints[1]].ways == MET || heads[constraints[2]].ways == MET ||
                heads[constraints[3]].ways == MET)
                continue;
            for (int i = 0; i < SUDOKU_CONSTRAINT_KINDS; i++, used++) {
                int constraint = constraints[i], last = nodes[constraint].up;
                nodes[used] = (struct node){last, constraint, constraint};
                nodes[last].down = nodes[constraint].up = used;
                heads[constraint].ways++;
            }
        }
    }
    return true;
}

void sudoku_dlx(struct sudoku_shape shape, const uint8_t *cells, struct sudoku_run *run)
{
    size_t cell_count = (size_t)sudoku_cell_count(shape);
    size_t head_count = FIRST_CONSTRAINT + SUDOKU_CONSTRAINT_KINDS * cell_count;
    size_t node_count = head_count + SUDOKU_CONSTRAINT_KINDS * cell_count * (size_t)shape.size;
    struct links links = {
        .shape = shape,
        .nodes = sudoku_run_own(run, malloc(node_count * sizeof *links.nodes)),
        .heads = sudoku_run_own(run, calloc(head_count, sizeof *links.heads)),
        .path = sudoku_run_own(run, malloc(cell_count * sizeof *links.path)),
    };
    if (!run->out_of_memory && link_puzzle(&links, cells, (int)head_count, run))
        search(&links, cells, run);
}
