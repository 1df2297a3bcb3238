/* A partial assignment to a formula, and unit propagation over its groups and learned clauses.
 *
 * "At least one of a group" is an ordinary clause. "At most one" is never spelled out as clauses: a
 * literal that becomes true walks its groups and makes the others false. */
#ifndef SUDOKU_SOLVE_CLAUSES_H
#define SUDOKU_SOLVE_CLAUSES_H

#include "libsudoku/solve/formula.h"

/* Lies in an array of ints, and is known by its offset there. */
struct sudoku_clause {
    int size;
    int glue; /* the levels that it spanned when learned, few in a useful one; 0 for a group's */
    int used; /* it took part in a conflict since the last sudoku_clauses_forget */
    int literals[]; /* the first two are watched; as a reason, it implied the first */
};

/* Why a literal is true: by a clause, or because `rival` is false and they form a clause of two,
 * or, with SUDOKU_NONE in both, by decision. */
struct sudoku_cause {
    int clause, rival;
};

struct sudoku_assignment {
    int level; /* the number of decisions in force when it was made */
    struct sudoku_cause reason;
};

struct sudoku_clauses {
    const struct sudoku_formula *formula;
    int8_t *truth;                         /* by literal: 1, -1, or 0 while open */
    struct sudoku_assignment *assignments; /* by variable */
    int *trail;                            /* the true literals, oldest first */
    int assigned, propagated, level;

    /* After a conflict: a false literal, and the reason for which it should be true. */
    int failed;
    struct sudoku_cause failed_reason;

    struct sudoku_uses *uses; /* by literal */
    int *store;
    int stored, capacity;
    int learned;        /* clauses with a glue */
    uint64_t steps;     /* effort, for the caller to collect */
    bool out_of_memory; /* once set, only sudoku_clauses_free may be trusted */
};

/* Loads the formula, which must outlive the clauses. False if memory or the run ended first. Either
 * way, end with sudoku_clauses_free. */
bool sudoku_clauses_make(struct sudoku_clauses *clauses, const struct sudoku_formula *formula,
                         struct sudoku_run *run);
void sudoku_clauses_free(struct sudoku_clauses *clauses);

/* Adds a clause of at least two literals, and returns its offset, or SUDOKU_NONE without memory. */
int sudoku_clauses_add(struct sudoku_clauses *clauses, const int *literals, int size, int glue);

/* Assigns all that the trail implies. False on a conflict. */
bool sudoku_clauses_propagate(struct sudoku_clauses *clauses);

/* Drops the less useful half of the learned clauses. All that is on the trail loses its reason. */
void sudoku_clauses_forget(struct sudoku_clauses *clauses);

static inline struct sudoku_clause *sudoku_clause_at(const struct sudoku_clauses *clauses,
                                                     int offset)
{
    return (struct sudoku_clause *)(clauses->store + offset);
}

static inline void sudoku_clauses_assign(struct sudoku_clauses *clauses, int literal, int clause,
                                         int rival)
{
    clauses->truth[literal] = 1;
    clauses->truth[sudoku_negation(literal)] = -1;
    clauses->assignments[sudoku_variable(literal)] =
        (struct sudoku_assignment){clauses->level, {clause, rival}};
    clauses->trail[clauses->assigned++] = literal;
}

#endif
