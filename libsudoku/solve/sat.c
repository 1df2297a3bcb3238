/* Hands the formula of formula.h to CaDiCaL. To count, it forbids each solution and asks again.
 * CaDiCaL throws when memory runs out, which C cannot catch, so that aborts the process. */
#include "libsudoku/solve/methods.h"

#ifdef HAVE_CADICAL

#include <ccadical.h>

enum { SATISFIABLE = 10, UNSATISFIABLE = 20 };
enum { LONGEST_PAIRWISE = 9, STEPS_PER_LITERAL = 500, STEPS_PER_SOLVER = 100000 };

struct encoding {
    CCaDiCaL *solver;
    const struct sudoku_formula *formula;
    unsigned order;
    int numbered; /* The number of CaDiCaL variables so far, including the helper variables. */
};

/* Returns CaDiCaL's number for a variable. The number is the variable's rank, because in its stable
 * mode CaDiCaL breaks ties by deciding the lowest number first. */
static int number_of(const struct encoding *encoding, int variable)
{
    return 1 + sudoku_formula_rank(encoding->formula, variable, encoding->order);
}

static void add_pair(CCaDiCaL *solver, int first, int second)
{
    ccadical_add(solver, first);
    ccadical_add(solver, second);
    ccadical_add(solver, 0);
}

static void forbid_pairs(CCaDiCaL *solver, const int *literals, int count)
{
    for (int i = 1; i < count; i++)
        for (int j = 0; j < i; j++)
            add_pair(solver, -literals[i], -literals[j]);
}

/* Adds clauses which say that at most one of the literals is true. A long list is laid out as a
 * table, with a helper variable for each row and column. A literal implies its two helpers, and at
 * most one row and one column may be true. That is Chen's product encoding: 64 literals take 184
 * clauses, where their pairs would take 2016. */
static void add_at_most_one(struct encoding *encoding, const int *literals, int count)
{
    if (count <= LONGEST_PAIRWISE) {
        forbid_pairs(encoding->solver, literals, count);
        return;
    }
    int width = 1, helpers[SUDOKU_MAX_SEARCH_SIZE] = {0};
    while (width * width < count)
        width++;
    int height = (count + width - 1) / width;
    for (int i = 0; i < width + height; i++)
        helpers[i] = ++encoding->numbered;
    for (int i = 0; i < count; i++) {
        add_pair(encoding->solver, -literals[i], helpers[i % width]);
        add_pair(encoding->solver, -literals[i], helpers[width + i / width]);
    }
    forbid_pairs(encoding->solver, helpers, width);
    forbid_pairs(encoding->solver, helpers + width, height);
}

/* Adds all the formula's groups to CaDiCaL. Returns false if the run ends first. */
static bool add_groups(struct encoding *encoding, struct sudoku_run *run)
{
    const int *group = encoding->formula->groups, *end = group + encoding->formula->length;
    for (; group < end; group += 1 + *group) {
        int size = *group, literals[SUDOKU_MAX_SEARCH_SIZE];
        if (!sudoku_run_spend(run, (uint64_t)size * STEPS_PER_LITERAL))
            return false;
        for (int i = 0; i < size; i++) {
            int variable = sudoku_variable(group[1 + i]), number = number_of(encoding, variable);
            literals[i] = group[1 + i] == sudoku_literal(variable) ? number : -number;
            ccadical_add(encoding->solver, literals[i]);
        }
        ccadical_add(encoding->solver, 0);
        add_at_most_one(encoding, literals, size);
    }
    return true;
}

static int must_end(void *run)
{
    return !sudoku_run_spend(run, SUDOKU_STEPS_PER_POLL);
}

static void search(struct encoding *encoding, const struct sudoku_board *board,
                   struct sudoku_run *run)
{
    CCaDiCaL *solver = encoding->solver;
    ccadical_set_terminate(solver, run, must_end);
    /* The variables of the candidates that a solution uses. */
    int chosen[SUDOKU_MAX_SEARCH_SIZE * SUDOKU_MAX_SEARCH_SIZE];
    int answer;
    while ((answer = ccadical_solve(solver)) == SATISFIABLE) {
        /* Adding a literal discards the model, so all of it is read first. */
        int count = 0;
        for (int variable = 0; variable < encoding->formula->candidate_count; variable++)
            if (ccadical_val(solver, number_of(encoding, variable)) > 0)
                chosen[count++] = variable;
        if (sudoku_run_wants_grid(run)) {
            sudoku_board_write(board, run->solution);
            for (int i = 0; i < count; i++)
                sudoku_formula_write(encoding->formula, chosen[i], board->shape.size,
                                     run->solution);
        }
        if (!sudoku_run_count(run) || must_end(run))
            return;
        for (int i = 0; i < count; i++)
            ccadical_add(solver, -number_of(encoding, chosen[i]));
        ccadical_add(solver, 0);
    }
    run->outcome.finished = answer == UNSATISFIABLE;
}

static void configure(CCaDiCaL *solver)
{
    static const struct {
        const char *name;
        int value;
    } options[] = {
        {"quiet", 1},
        /* The formula is already reduced, and most searches are too short to gain from simplifying
         * it further. */
        {"inprocessing", 0},
        {"eagersubsume", 0},
        /* Neither trivial assignments nor a random walk come near to solving a Sudoku. */
        {"lucky", 0},
        {"walk", 0},
        /* Use only the mode that suits satisfiable formulas, which restarts seldom and steers
         * towards the best assignment so far. */
        {"stabilizeonly", 1},
    };
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        ccadical_set_option(solver, options[i].name, options[i].value);
}

void sudoku_sat(const struct sudoku_board *board, const struct sudoku_formula *formula,
                struct sudoku_run *run)
{
    if (!sudoku_run_spend(run, STEPS_PER_SOLVER))
        return;
    struct encoding encoding = {
        .formula = formula,
        .order = run->search.order,
        .numbered = formula->variable_count,
    };
    /* CaDiCaL 1.5 rewrites a static option table and tracing flag here, but always with the
     * same values, so threads may do this at once. */
    encoding.solver = ccadical_init();
    configure(encoding.solver);
    if (add_groups(&encoding, run))
        search(&encoding, board, run);
    ccadical_release(encoding.solver);
}

#endif
