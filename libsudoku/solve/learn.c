/* Conflict-driven clause learning. The search decides variables and propagates until a clause
 * fails. It then traces the failure back to a single literal of the latest level, and learns a
 * clause that forbids that literal together with the literals of earlier levels that took part. It
 * jumps back to the latest of those, where the new clause implies the opposite literal.
 *
 * Counting stores no solutions (the scheme of Gebser, Kaufmann, Neumann and Schaub). After each
 * solution, the last decision is flipped, as in plain depth-first search, and its level becomes the
 * *floor*. No jump or restart goes below the floor, so the flipped literals keep the search out of
 * what has been counted; a conflict at the floor flips the decision before. Flipped literals have
 * no reason, so a clause that depends on one names it, and stays true when the floor is lowered. */
#include <stdlib.h>

#include "libsudoku/solve/clauses.h"
#include "libsudoku/solve/methods.h"

enum {
    /* The conflicts between two restarts are this many times a term of Luby's sequence. */
    CONFLICTS_PER_RESTART = 30,
    FIRST_MAX_LEARNED = 2000,
    /* The limit on learned clauses rises by this much each time that some are forgotten. */
    MAX_LEARNED_STEP = 300,
    MAX_TRACE_DEPTH = 64,
    STEPS_PER_MARK = 40,
    STEPS_PER_TAKE = 60,
};

/* Ranks variables by their part in recent conflicts (the VSIDS of Moskewicz and others). */
struct activity {
    int variable_count;
    double *score;
    /* What a conflict adds to a variable's score. It grows with each conflict, which makes all
     * earlier bumps count for less. */
    double bump;
    int *heap;  /* The variables that may be decided, the highest score first. */
    int *place; /* Each variable's place in the heap, or -1 if it is not there. */
    int heap_size;
};

static const double DECAY = 0.98; /* The weight that a bump keeps after one more conflict. */
static const double RESCALE_ABOVE = 1e100;

static void put_in_heap(struct activity *activity, int variable, int place)
{
    activity->heap[place] = variable;
    activity->place[variable] = place;
}

static void sift_up(struct activity *activity, int variable, int place)
{
    for (; place > 0; place = (place - 1) / 2) {
        int parent = activity->heap[(place - 1) / 2];
        if (activity->score[parent] >= activity->score[variable])
            break;
        put_in_heap(activity, parent, place);
    }
    put_in_heap(activity, variable, place);
}

static void sift_down_from_top(struct activity *activity, int variable)
{
    const double *score = activity->score;
    const int *heap = activity->heap;
    int place = 0;
    for (int child = 1; child < activity->heap_size; place = child, child = 2 * place + 1) {
        child += child + 1 < activity->heap_size && score[heap[child + 1]] > score[heap[child]];
        if (score[heap[child]] <= score[variable])
            break;
        put_in_heap(activity, heap[child], place);
    }
    put_in_heap(activity, variable, place);
}

/* Puts all variables in the heap, by their ranks for the run's order, unless memory runs out. */
static void activity_make(struct activity *activity, const struct sudoku_formula *formula,
                          struct sudoku_run *run)
{
    int variable_count = formula->variable_count;
    size_t count = (size_t)variable_count;
    *activity = (struct activity){
        .variable_count = variable_count,
        .score = sudoku_run_own(run, calloc(count, sizeof *activity->score)),
        .bump = 1,
        .heap = sudoku_run_own(run, calloc(count, sizeof *activity->heap)),
        .place = sudoku_run_own(run, calloc(count, sizeof *activity->place)),
        .heap_size = variable_count,
    };
    if (run->out_of_memory)
        return;
    /* All first scores are below one bump, so that the first conflict outweighs them. */
    for (int variable = 0; variable < variable_count; variable++) {
        int rank = sudoku_formula_rank(formula, variable, run->search.order);
        activity->score[variable] = 1.0 / (2 + rank);
        put_in_heap(activity, variable, rank);
    }
}

static void activity_bump(struct activity *activity, int variable)
{
    activity->score[variable] += activity->bump;
    if (activity->place[variable] > 0)
        sift_up(activity, variable, activity->place[variable]);
}

static void activity_age(struct activity *activity)
{
    activity->bump /= DECAY;
    if (activity->bump < RESCALE_ABOVE)
        return;
    for (int variable = 0; variable < activity->variable_count; variable++)
        activity->score[variable] /= RESCALE_ABOVE;
    activity->bump /= RESCALE_ABOVE;
}

/* Takes the most active variable out of the heap, which must not be empty. */
static int activity_take(struct activity *activity)
{
    int top = activity->heap[0];
    sift_down_from_top(activity, activity->heap[--activity->heap_size]);
    activity->place[top] = -1;
    return top;
}

/* Puts a variable back in the heap, if it was taken. */
static void activity_insert(struct activity *activity, int variable)
{
    if (activity->place[variable] < 0)
        sift_up(activity, variable, activity->heap_size++);
}

/* A variable's part in the analysis of a conflict. It is IMPLIED if it is in the new clause or
 * follows from it, and NEEDED if it is known not to follow. */
enum mark { UNMARKED, IMPLIED, NEEDED };

struct learner {
    const struct sudoku_formula *formula;
    struct sudoku_clauses clauses;
    struct activity activity;
    int floor;
    int *level_starts; /* For each level, the place on the trail of the decision that follows it. */

    uint64_t conflicts, restarts, next_restart;
    int max_learned;

    /* The remaining fields describe the conflict that is being analysed. */
    int *new_clause, new_size;
    uint8_t *marks; /* An enum mark for each variable. */
    int *marked, marked_count;
    /* For each level, the last conflict whose clause had a literal of that level. */
    uint64_t *level_seen;
};

static int level_of(const struct learner *learner, int literal)
{
    return learner->clauses.assignments[sudoku_variable(literal)].level;
}

static void backtrack(struct learner *learner, int level)
{
    struct sudoku_clauses *clauses = &learner->clauses;
    if (level == clauses->level)
        return;
    int start = learner->level_starts[level];
    for (int i = start; i < clauses->assigned; i++) {
        int literal = clauses->trail[i];
        clauses->truth[literal] = clauses->truth[sudoku_negation(literal)] = 0;
        activity_insert(&learner->activity, sudoku_variable(literal));
    }
    clauses->assigned = clauses->propagated = start;
    clauses->level = level;
}

static void set_mark(struct learner *learner, int variable, enum mark mark)
{
    learner->marks[variable] = (uint8_t)mark;
    learner->marked[learner->marked_count++] = variable;
}

/* Points `causes` to the false literals that make up a reason, and returns their number. */
static int list_causes(const struct learner *learner, const struct sudoku_cause *reason,
                       const int **causes)
{
    if (reason->clause == SUDOKU_NONE) {
        *causes = &reason->rival;
        return reason->rival != SUDOKU_NONE;
    }
    const struct sudoku_clause *clause = sudoku_clause_at(&learner->clauses, reason->clause);
    *causes = clause->literals + 1;
    return clause->size - 1;
}

/* Takes a false literal into the analysis. Returns true if it is new and of the latest level, and
 * so has yet to be traced. */
static inline bool analyse_literal(struct learner *learner, int literal)
{
    int variable = sudoku_variable(literal), level = level_of(learner, literal);
    if (learner->marks[variable] || level == 0)
        return false;
    set_mark(learner, variable, IMPLIED);
    activity_bump(&learner->activity, variable);
    if (level == learner->clauses.level)
        return true;
    learner->new_clause[learner->new_size++] = literal;
    learner->level_seen[level] = learner->conflicts;
    return false;
}

/* Replaces literals of the latest level by their causes, newest first, until one is left. */
static void trace_conflict(struct learner *learner)
{
    struct sudoku_clauses *clauses = &learner->clauses;
    const struct sudoku_cause *reason = &clauses->failed_reason;
    learner->new_size = 1;
    int untraced = analyse_literal(learner, clauses->failed), at = clauses->assigned;
    do {
        if (reason->clause != SUDOKU_NONE)
            sudoku_clause_at(clauses, reason->clause)->used = true;
        const int *causes;
        for (int count = list_causes(learner, reason, &causes); count > 0; count--)
            untraced += analyse_literal(learner, *causes++);
        do
            at--;
        while (!learner->marks[sudoku_variable(clauses->trail[at])]);
        reason = &clauses->assignments[sudoku_variable(clauses->trail[at])].reason;
    } while (--untraced > 0);
    learner->new_clause[0] = sudoku_negation(clauses->trail[at]);
}

/* Returns whether the causes of a variable's value all follow from the new clause. A cause on a
 * level where that clause has no literal is not worth tracing, because it leads back to that
 * level's decision. */
static bool causes_are_implied(struct learner *learner, int variable, int depth)
{
    const int *causes;
    int count = list_causes(learner, &learner->clauses.assignments[variable].reason, &causes);
    for (int i = 0; i < count; i++) {
        int cause = sudoku_variable(causes[i]), level = level_of(learner, causes[i]);
        if (level == 0)
            continue;
        if (!learner->marks[cause]) {
            if (depth == MAX_TRACE_DEPTH || learner->level_seen[level] != learner->conflicts)
                return false;
            set_mark(learner, cause,
                     causes_are_implied(learner, cause, depth + 1) ? IMPLIED : NEEDED);
        }
        if (learner->marks[cause] == NEEDED)
            return false;
    }
    return count > 0;
}

static void minimise_clause(struct learner *learner)
{
    int kept = 1;
    for (int i = 1; i < learner->new_size; i++)
        if (!causes_are_implied(learner, sudoku_variable(learner->new_clause[i]), 0))
            learner->new_clause[kept++] = learner->new_clause[i];
    learner->new_size = kept;
}

static void learn_from_conflict(struct learner *learner)
{
    learner->conflicts++;
    trace_conflict(learner);
    minimise_clause(learner);
    learner->clauses.steps += STEPS_PER_MARK * (uint64_t)learner->marked_count;
    while (learner->marked_count > 0)
        learner->marks[learner->marked[--learner->marked_count]] = UNMARKED;
    activity_age(&learner->activity);

    /* Put the literal of the highest level second, where it is watched, because backtracking will
     * unassign it soonest. */
    int *new_clause = learner->new_clause, glue = 1, jump = 0, clause = SUDOKU_NONE;
    for (int i = 1; i < learner->new_size; i++) {
        int literal = new_clause[i], level = level_of(learner, literal);
        glue += learner->level_seen[level] != 0;
        learner->level_seen[level] = 0;
        if (level > jump) {
            jump = level;
            new_clause[i] = new_clause[1];
            new_clause[1] = literal;
        }
    }
    backtrack(learner, jump > learner->floor ? jump : learner->floor);
    if (learner->new_size > 1)
        clause = sudoku_clauses_add(&learner->clauses, new_clause, learner->new_size, glue);
    sudoku_clauses_assign(&learner->clauses, new_clause[0], clause, SUDOKU_NONE);
}

/* Returns term `index` of Luby's sequence 1 1 2 1 1 2 4 1 ..., counted from 1. */
static uint64_t luby(uint64_t index)
{
    while (index & (index + 1))
        index -= sudoku_bit(63 - __builtin_clzll(index)) - 1;
    return (index + 1) / 2;
}

static void restart_if_due(struct learner *learner)
{
    if (learner->clauses.learned > learner->max_learned) {
        backtrack(learner, learner->floor);
        sudoku_clauses_forget(&learner->clauses);
        learner->max_learned += MAX_LEARNED_STEP;
    }
    if (learner->conflicts >= learner->next_restart) {
        backtrack(learner, learner->floor);
        learner->next_restart =
            learner->conflicts + CONFLICTS_PER_RESTART * luby(++learner->restarts);
    }
}

/* Sets the most active unassigned variable to true. Placing a digit implies far more than ruling
 * one out, and here that is worth more than the usual practice of restoring a variable's last
 * value. */
static void decide(struct learner *learner)
{
    struct sudoku_clauses *clauses = &learner->clauses;
    int literal;
    do {
        literal = sudoku_literal(activity_take(&learner->activity));
        clauses->steps += STEPS_PER_TAKE;
    } while (clauses->truth[literal]);
    learner->level_starts[clauses->level++] = clauses->assigned;
    sudoku_clauses_assign(clauses, literal, SUDOKU_NONE, SUDOKU_NONE);
}

/* Undoes the last decision and asserts its opposite, once everything below that decision has been
 * searched. Returns false if there is no decision left. */
static bool flip_decision(struct learner *learner)
{
    struct sudoku_clauses *clauses = &learner->clauses;
    if (clauses->level == 0)
        return false;
    learner->floor = clauses->level - 1;
    int decision = clauses->trail[learner->level_starts[learner->floor]];
    backtrack(learner, learner->floor);
    sudoku_clauses_assign(clauses, sudoku_negation(decision), SUDOKU_NONE, SUDOKU_NONE);
    return true;
}

static void write_solution(const struct learner *learner, const struct sudoku_board *board,
                           uint8_t *solution)
{
    sudoku_board_write(board, solution);
    for (int variable = 0; variable < learner->formula->candidate_count; variable++)
        if (learner->clauses.truth[sudoku_literal(variable)] > 0)
            sudoku_formula_write(learner->formula, variable, board->shape.size, solution);
}

static void search(struct learner *learner, const struct sudoku_board *board,
                   struct sudoku_run *run)
{
    struct sudoku_clauses *clauses = &learner->clauses;
    while (!run->outcome.finished && sudoku_run_spend(run, clauses->steps)) {
        clauses->steps = 0;
        bool consistent = sudoku_clauses_propagate(clauses);
        if (run->out_of_memory)
            return;
        if (!consistent && clauses->level > learner->floor) {
            learn_from_conflict(learner);
        } else if (consistent && clauses->assigned < learner->formula->variable_count) {
            restart_if_due(learner);
            decide(learner);
        } else {
            if (consistent && sudoku_run_wants_grid(run))
                write_solution(learner, board, run->solution);
            if (!consistent || sudoku_run_count(run))
                run->outcome.finished = !flip_decision(learner);
        }
    }
}

void sudoku_learn(const struct sudoku_board *board, const struct sudoku_formula *formula,
                  struct sudoku_run *run)
{
    size_t count = (size_t)formula->variable_count;
    struct learner learner = {
        .formula = formula,
        .max_learned = FIRST_MAX_LEARNED,
        .level_starts = sudoku_run_own(run, calloc(count, sizeof *learner.level_starts)),
        .new_clause = sudoku_run_own(run, calloc(count, sizeof *learner.new_clause)),
        .marks = sudoku_run_own(run, calloc(count, sizeof *learner.marks)),
        .marked = sudoku_run_own(run, calloc(count, sizeof *learner.marked)),
        .level_seen = sudoku_run_own(run, calloc(count + 1, sizeof *learner.level_seen)),
    };
    activity_make(&learner.activity, formula, run);
    if (sudoku_clauses_make(&learner.clauses, formula, run))
        search(&learner, board, run);
    sudoku_clauses_free(&learner.clauses);
}
