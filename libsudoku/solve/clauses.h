/* A partial assignment to a formula, and unit propagation over its groups and learned clauses.
 *
 * "At least one of a group" is an ordinary clause. "At most one" is never spelled out as clauses:
 * when a literal becomes true, propagation goes through its groups and makes the other literals
 * false. */
#ifndef SUDOKU_SOLVE_CLAUSES_H
#define SUDOKU_SOLVE_CLAUSES_H

#include "libsudoku/solve/formula.h"

/* A clause. All clauses lie in one array of ints, and each is identified by its offset there. */
struct sudoku_clause {
    int size;
    /* The number of decision levels that the clause spanned when it was learned, which is small for
     * a useful clause. It is 0 for a group's own clause. */
    int glue;
    int used; /* Whether it took part in a conflict since the last sudoku_clauses_forget. */
    /* The first two are watched. If the clause is the reason for a literal, that literal is
     * first. */
    int literals[];
};

/* The reason why a literal is true. Either `clause` implied it, or it forms a clause of two with
 * `rival`, which is false. For a decision, both are SUDOKU_NONE. */
struct sudoku_cause {
    int clause, rival;
};

struct sudoku_assignment {
    int level; /* The number of decisions in force when it was made. */
    struct sudoku_cause reason;
};

struct sudoku_clauses {
    const struct sudoku_formula *formula;
    int8_t *truth; /* For each literal: 1 if true, -1 if false, 0 if unassigned. */
    struct sudoku_assignment *assignments; /* For each variable. */
    int *trail;                            /* The true literals, oldest first. */
    int assigned, propagated, level;

    /* After a conflict, these are a false literal and the reason why it should be true. */
    int failed;
    struct sudoku_cause failed_reason;

    struct sudoku_uses *uses; /* Where each literal occurs. */
    /* The array that holds the clauses. */
    int *store;
    int stored, capacity;
    int learned;    /* The number of learned clauses in the store. */
    uint64_t steps; /* The effort spent, which the caller collects and resets. */
    /* Once its `out_of_memory` is set, the only safe call is sudoku_clauses_free. */
    struct sudoku_run *run;
};

/* Loads the formula, which must outlive the clauses. Returns false if memory runs out or the run
 * ends first. In either case, call sudoku_clauses_free to free the arrays that grow. */
bool sudoku_clauses_make(struct sudoku_clauses *clauses, const struct sudoku_formula *formula,
                         struct sudoku_run *run);
void sudoku_clauses_free(struct sudoku_clauses *clauses);

/* Adds a clause of at least two literals, and returns its offset, or SUDOKU_NONE if memory runs
 * out. */
int sudoku_clauses_add(struct sudoku_clauses *clauses, const int *literals, int size, int glue);

/* Assigns every literal that the trail implies. Returns false on a conflict. */
bool sudoku_clauses_propagate(struct sudoku_clauses *clauses);

/* Drops the less useful half of the learned clauses. It also clears the reason of every literal on
 * the trail, since clauses move. */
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
