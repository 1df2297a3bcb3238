/* Régin's filter for "all different". It first finds one perfect matching, by augmenting paths. Any
 * other differs from that one by cycles, in which each left vertex takes the right vertex that the
 * next one gives up. So an edge is in some perfect matching exactly if it is on such a cycle, or
 * matched. */
#include "libsudoku/solve/matching.h"

struct matching {
    const uint64_t *edges;
    uint64_t matched, visited;           /* Both are sets of right vertices. */
    int left_of[SUDOKU_MAX_SEARCH_SIZE]; /* The partner of each matched right vertex. */
};

/* Matches a left vertex, moving others along an augmenting path if it must. */
static bool augment(struct matching *matching, int left)
{
    for (uint64_t untried; (untried = matching->edges[left] & ~matching->visited);) {
        uint64_t unmatched = untried & ~matching->matched;
        int right = __builtin_ctzll(unmatched ? unmatched : untried);
        matching->visited |= sudoku_bit(right);
        if (unmatched || augment(matching, matching->left_of[right])) {
            matching->matched |= sudoku_bit(right);
            matching->left_of[right] = left;
            return true;
        }
    }
    return false;
}

/* Returns the right vertices that `start` leads to, itself included. A right vertex leads to all
 * that its partner could take instead. */
static uint64_t reachable(const struct matching *matching, int start)
{
    uint64_t reached = sudoku_bit(start);
    for (uint64_t done = 0; reached != done;) {
        int right = __builtin_ctzll(reached & ~done);
        done |= sudoku_bit(right);
        reached |= matching->edges[matching->left_of[right]];
    }
    return reached;
}

/* Returns the vertices of `among` that lead to `end`, itself included, without leaving `among`. */
static uint64_t leading_to(const struct matching *matching, int end, uint64_t among)
{
    uint64_t leading = sudoku_bit(end);
    for (uint64_t known = 0; leading != known;) {
        known = leading;
        for (uint64_t rest = among & ~known; rest; rest &= rest - 1)
            if (matching->edges[matching->left_of[__builtin_ctzll(rest)]] & leading)
                leading |= rest & -rest;
    }
    return leading;
}

bool sudoku_matching_filter(uint64_t *edges, int count)
{
    struct matching matching = {.edges = edges};
    for (int left = 0; left < count; left++) {
        matching.visited = 0;
        if (!augment(&matching, left))
            return false;
    }
    /* A cycle stays within one strongly connected component, so remove the edges between
     * components. */
    for (uint64_t rest = matching.matched; rest;) {
        int first = __builtin_ctzll(rest);
        uint64_t component = leading_to(&matching, first, reachable(&matching, first));
        rest &= ~component;
        for (uint64_t members = component; members; members &= members - 1)
            edges[matching.left_of[__builtin_ctzll(members)]] &= component;
    }
    return true;
}

/* A pairing is one matching problem, identified by a kind and a number `which`. For a kind of unit,
 * it pairs the digits of unit `which` with its cells. For DIGIT_PAIRING, it pairs the rows with the
 * columns in which they hold digit `which`. */
enum { DIGIT_PAIRING = SUDOKU_BOX + 1, PAIRING_KINDS };

static struct sudoku_constraint constraint_in_pairing(int kind, int which, int index)
{
    if (kind == DIGIT_PAIRING)
        return (struct sudoku_constraint){SUDOKU_ROW, (uint8_t)index, (uint8_t)which};
    return (struct sudoku_constraint){(uint8_t)kind, (uint8_t)which, (uint8_t)index};
}

static void filter_pairing(struct sudoku_board *board, int kind, int which)
{
    int n = board->shape.size;
    uint64_t edges[SUDOKU_MAX_SEARCH_SIZE];
    for (int i = 0; i < n; i++)
        edges[i] = sudoku_board_ways(board, constraint_in_pairing(kind, which, i));
    if (!sudoku_matching_filter(edges, n)) {
        board->contradiction = true;
        return;
    }
    for (int i = 0; i < n; i++) {
        struct sudoku_constraint constraint = constraint_in_pairing(kind, which, i);
        for (uint64_t rest = sudoku_board_ways(board, constraint) & ~edges[i]; rest;
             rest &= rest - 1)
            sudoku_board_eliminate(
                board, sudoku_board_candidate(board, constraint, __builtin_ctzll(rest)));
    }
}

bool sudoku_matching_deduce(struct sudoku_board *board)
{
    /* Go round the pairings until a whole round has eliminated nothing. */
    int n = board->shape.size, pairings = PAIRING_KINDS * n;
    for (int at = 0, unchanged = 0; unchanged < pairings; at = (at + 1) % pairings) {
        if (!sudoku_board_deduce(board) || sudoku_board_surplus(board) == 0)
            break;
        int mark = board->eliminated;
        filter_pairing(board, at / n, at % n);
        unchanged = board->eliminated == mark ? unchanged + 1 : 0;
    }
    return !board->contradiction;
}
