/* Unit propagation with two watched literals. A clause is examined only when one of its two watched
 * literals becomes false. It then watches another literal that is not false or, if there is none,
 * implies its other watched literal. Backtracking needs no work here, since it only makes literals
 * unassigned again. */
#include "libsudoku/solve/clauses.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    HEADER = sizeof(struct sudoku_clause) / sizeof(int),
    /* The most groups that hold one literal: its cell's, and a line's and a box's in each
     * direction. */
    MAX_GROUPS = 5,
    PERMANENT_GLUE = 2,
    MAX_GLUE = 63, /* A higher glue is stored as this. */
    STEPS_PER_LITERAL = 40,
    STEPS_PER_WATCH = 6,
};

struct watch {
    int clause;
    /* Another literal of the clause. While that is true, the clause need not be fetched. */
    int blocker;
};

/* Where a literal occurs. */
struct sudoku_uses {
    struct watch *watches;
    int watch_count, watch_capacity;
    int group_count, groups[MAX_GROUPS]; /* The groups are given as offsets in the formula. */
};

static bool grow_watches(struct sudoku_clauses *clauses, struct sudoku_uses *uses)
{
    int capacity = 2 * uses->watch_capacity + 3;
    struct watch *watches = realloc(uses->watches, (size_t)capacity * sizeof *watches);
    if (!watches) {
        clauses->run->out_of_memory = true;
        return false;
    }
    uses->watches = watches;
    uses->watch_capacity = capacity;
    return true;
}

static inline void add_watch(struct sudoku_clauses *clauses, int literal, struct watch watch)
{
    struct sudoku_uses *uses = &clauses->uses[literal];
    if (uses->watch_count < uses->watch_capacity || grow_watches(clauses, uses))
        uses->watches[uses->watch_count++] = watch;
}

/* Starts to watch the clause that has been written at the end of the store. */
static int attach_clause(struct sudoku_clauses *clauses)
{
    int offset = clauses->stored;
    const struct sudoku_clause *clause = sudoku_clause_at(clauses, offset);
    add_watch(clauses, clause->literals[0], (struct watch){offset, clause->literals[1]});
    add_watch(clauses, clause->literals[1], (struct watch){offset, clause->literals[0]});
    clauses->stored += HEADER + clause->size;
    clauses->learned += clause->glue > 0;
    return offset;
}

int sudoku_clauses_add(struct sudoku_clauses *clauses, const int *literals, int size, int glue)
{
    int needed = clauses->stored + HEADER + size;
    if (needed > clauses->capacity) {
        int *store = needed < INT_MAX / 4
                         ? realloc(clauses->store, 2 * (size_t)needed * sizeof *store)
                         : NULL;
        if (!store) {
            clauses->run->out_of_memory = true;
            return SUDOKU_NONE;
        }
        clauses->store = store;
        clauses->capacity = 2 * needed;
    }
    struct sudoku_clause *clause = sudoku_clause_at(clauses, clauses->stored);
    *clause = (struct sudoku_clause){.size = size, .glue = glue < MAX_GLUE ? glue : MAX_GLUE};
    memcpy(clause->literals, literals, (size_t)size * sizeof *literals);
    return attach_clause(clauses);
}

static bool record_conflict(struct sudoku_clauses *clauses, int literal, int clause, int rival)
{
    clauses->failed = literal;
    clauses->failed_reason = (struct sudoku_cause){clause, rival};
    return false;
}

static inline bool exclude_rivals(struct sudoku_clauses *clauses, int literal)
{
    const struct sudoku_uses *uses = &clauses->uses[literal];
    const int8_t *truth = clauses->truth;
    for (int i = 0; i < uses->group_count; i++) {
        const int *group = clauses->formula->groups + uses->groups[i];
        for (const int *rival = group + *group; rival > group; rival--) {
            if (truth[*rival] < 0 || *rival == literal)
                continue;
            if (truth[*rival] > 0)
                return record_conflict(clauses, sudoku_negation(*rival), SUDOKU_NONE,
                                       sudoku_negation(literal));
            sudoku_clauses_assign(clauses, sudoku_negation(*rival), SUDOKU_NONE,
                                  sudoku_negation(literal));
        }
    }
    return true;
}

static inline bool visit_watches(struct sudoku_clauses *clauses, int falsified)
{
    struct sudoku_uses *uses = &clauses->uses[falsified];
    struct watch *watches = uses->watches;
    const int8_t *truth = clauses->truth;
    clauses->steps += STEPS_PER_LITERAL + STEPS_PER_WATCH * (uint64_t)uses->watch_count;
    for (int i = uses->watch_count - 1; i >= 0; i--) {
        struct watch *watch = &watches[i];
        if (truth[watch->blocker] > 0)
            continue;
        struct sudoku_clause *clause = sudoku_clause_at(clauses, watch->clause);
        int *literals = clause->literals, other = literals[0] ^ literals[1] ^ falsified;
        watch->blocker = other;
        if (truth[other] > 0)
            continue;
        int *spare = literals + 2, *end = literals + clause->size;
        while (spare < end && truth[*spare] < 0)
            spare++;
        if (spare < end && truth[*spare] > 0) {
            watch->blocker = *spare;
            continue;
        }
        literals[0] = other;
        literals[1] = falsified;
        if (spare < end) {
            literals[1] = *spare;
            *spare = falsified;
            add_watch(clauses, literals[1], *watch);
            *watch = watches[--uses->watch_count];
        } else if (truth[other] == 0) {
            sudoku_clauses_assign(clauses, other, watch->clause, SUDOKU_NONE);
        } else {
            return record_conflict(clauses, other, watch->clause, SUDOKU_NONE);
        }
    }
    return true;
}

bool sudoku_clauses_propagate(struct sudoku_clauses *clauses)
{
    while (clauses->propagated < clauses->assigned) {
        int literal = clauses->trail[clauses->propagated++];
        if (!exclude_rivals(clauses, literal) || !visit_watches(clauses, sudoku_negation(literal)))
            return false;
    }
    return true;
}

/* Returns how readily a clause should be dropped, from 0, which means never, to MAX_GLUE. */
static int badness(const struct sudoku_clause *clause)
{
    if (clause->glue <= PERMANENT_GLUE)
        return 0;
    return clause->used ? clause->glue / 2 : clause->glue;
}

void sudoku_clauses_forget(struct sudoku_clauses *clauses)
{
    int end = clauses->stored, with_badness[MAX_GLUE + 1] = {0};
    for (int at = 0; at < end; at += HEADER + sudoku_clause_at(clauses, at)->size)
        with_badness[badness(sudoku_clause_at(clauses, at))]++;
    /* Drop all the clauses whose badness is above `threshold`, and the oldest `excess` of those
     * that equal it. */
    int threshold = MAX_GLUE, excess = clauses->learned / 2;
    while (threshold > 1 && with_badness[threshold] < excess)
        excess -= with_badness[threshold--];

    for (int literal = 0; literal < 2 * clauses->formula->variable_count; literal++)
        clauses->uses[literal].watch_count = 0;
    for (int i = 0; i < clauses->assigned; i++)
        clauses->assignments[sudoku_variable(clauses->trail[i])].reason =
            (struct sudoku_cause){SUDOKU_NONE, SUDOKU_NONE};
    clauses->stored = clauses->learned = 0;
    for (int at = 0, length; at < end; at += length) {
        struct sudoku_clause *clause = sudoku_clause_at(clauses, at);
        length = HEADER + clause->size;
        if (badness(clause) > threshold || (badness(clause) == threshold && excess-- > 0))
            continue;
        clause->used = false;
        memmove(clauses->store + clauses->stored, clause, (size_t)length * sizeof(int));
        attach_clause(clauses);
    }
}

bool sudoku_clauses_make(struct sudoku_clauses *clauses, const struct sudoku_formula *formula,
                         struct sudoku_run *run)
{
    size_t count = (size_t)formula->variable_count;
    *clauses = (struct sudoku_clauses){
        .formula = formula,
        .run = run,
        .truth = sudoku_run_own(run, calloc(2 * count, sizeof *clauses->truth)),
        .assignments = sudoku_run_own(run, calloc(count, sizeof *clauses->assignments)),
        .trail = sudoku_run_own(run, calloc(count, sizeof *clauses->trail)),
        .uses = sudoku_run_own(run, calloc(2 * count, sizeof *clauses->uses)),
    };
    for (int at = 0; at < formula->length; at += 1 + formula->groups[at]) {
        int size = formula->groups[at];
        const int *literals = formula->groups + at + 1;
        if (run->out_of_memory || !sudoku_run_spend(run, (uint64_t)size * STEPS_PER_LITERAL))
            return false;
        sudoku_clauses_add(clauses, literals, size, 0);
        for (int i = 0; i < size; i++) {
            struct sudoku_uses *uses = &clauses->uses[literals[i]];
            uses->groups[uses->group_count++] = at;
        }
    }
    return !run->out_of_memory;
}

void sudoku_clauses_free(struct sudoku_clauses *clauses)
{
    if (clauses->uses)
        for (int literal = 0; literal < 2 * clauses->formula->variable_count; literal++)
            free(clauses->uses[literal].watches);
    free(clauses->store);
}
