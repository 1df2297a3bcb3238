#include "workloads/sudoku/solve.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "generator/puzzle.h"
#include "support/clock.h"
#include "support/program.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/sudoku/grid_cases.h"
#include "workloads/sudoku/grid_set.h"
#include "workloads/sudoku/reference.h"

/* Subtrees differ in size by orders of magnitude, so it takes many of them to keep all the workers
 * busy to the end. Counting solutions visits every subtree, so it gains from a finer cut than a
 * search for one solution does. */
enum { SUBTREES_PER_WORKER = 16, COUNTED_SUBTREES_PER_WORKER = 256, MOST_SUBTREES = 8192 };

const char *const solver_names[] = {"auto", "brute", "dlx", "propagate", "sat", NULL};

/* A search stops at the deadline, or when another worker ends the run. */
struct stop_rule {
    int64_t deadline;
    const atomic_bool *ended; /* may be NULL */
};

static bool should_stop(void *context)
{
    const struct stop_rule *rule = context;
    return (rule->ended && *rule->ended) || now_ns() >= rule->deadline;
}

static enum solve_status status_of(bool finished, uint64_t solutions)
{
    return !finished ? SOLVE_TIMEOUT : solutions ? SOLVE_SOLVED : SOLVE_UNSOLVABLE;
}

static struct answer search_alone(struct sudoku_shape shape, const uint8_t *puzzle,
                                  const struct solve_options *options, bool brief,
                                  uint8_t *solution)
{
    int64_t start = now_ns();
    struct stop_rule rule = {
        .deadline = options->timeout > 0 ? start + (int64_t)(options->timeout * 1e9) : INT64_MAX};
    struct sudoku_search search = {.solver = options->solver,
                                   .limit = options->limit,
                                   .brief = brief,
                                   .stop = {should_stop, &rule}};
    struct sudoku_outcome outcome = {0};
    enum sudoku_status status = sudoku_solve(shape, puzzle, &search, solution, &outcome);
    return (struct answer){
        .status =
            status == SUDOKU_OK ? status_of(outcome.finished, outcome.solutions) : SOLVE_NO_MEMORY,
        .method = METHOD_CALLER,
        .worker = NOBODY,
        .solutions = outcome.solutions,
        .guesses = outcome.guesses,
        .time_ns = now_ns() - start,
    };
}

struct answer solve_alone(struct sudoku_shape shape, const uint8_t *puzzle,
                          const struct solve_options *options, uint8_t *solution)
{
    return search_alone(shape, puzzle, options, false, solution);
}

bool solve_briefly(struct sudoku_shape shape, const uint8_t *puzzle,
                   const struct solve_options *options, uint8_t *solution, struct answer *answer)
{
    *answer = (struct answer){0};
    if (options->solver == SUDOKU_SOLVER_AUTO)
        *answer = search_alone(shape, puzzle, options, true, solution);
    return answer->status == SOLVE_SOLVED || answer->status == SOLVE_UNSOLVABLE;
}

static void solve_whole(struct solve *solve, int puzzle, int worker)
{
    size_t at = (size_t)puzzle * (size_t)sudoku_cell_count(solve->shape);
    struct answer answer =
        solve_alone(solve->shape, solve->puzzles + at, &solve->options, solve->solutions + at);
    answer.method = METHOD_WHOLE;
    answer.worker = worker;
    solve->answers[puzzle] = answer;
}

/* Adds the outcome of one piece to the answer, and returns whether the whole search is over.
 * Subtrees have no solution in common, so their counts are added. The entrants of a race all search
 * the same puzzle, so the largest count is kept. The caller holds the lock. */
static bool merge(struct solve *solve, const struct sudoku_outcome *outcome,
                  const uint8_t *solution, int worker)
{
    struct answer *answer = solve->answers;
    if (outcome->solutions && !answer->solutions) {
        memcpy(solve->solutions, solution, (size_t)sudoku_cell_count(solve->shape));
        answer->worker = worker;
    }
    answer->guesses += outcome->guesses;
    if (solve->method == METHOD_SUBTREES)
        answer->solutions += outcome->solutions;
    else if (outcome->solutions > answer->solutions)
        answer->solutions = outcome->solutions;
    solve->pieces_finished += outcome->finished;
    solve->pieces_stopped += !outcome->finished;
    return answer->solutions >= solve->options.limit || !outcome->finished ||
           solve->method == METHOD_RACE;
}

/* Searches one subtree, or runs one entrant of a race. Returns false if the whole search is
 * over. */
static bool search_piece(struct solve *solve, int piece, int task, int worker)
{
    size_t cells = (size_t)sudoku_cell_count(solve->shape);
    bool race = solve->method == METHOD_RACE;
    struct stop_rule rule = {.deadline = solve->deadline, .ended = &solve->work.ended};
    struct sudoku_search search = {.solver = solve->options.solver,
                                   .limit = solve->options.limit,
                                   .order = race ? (unsigned)piece : 0,
                                   .stop = {should_stop, &rule}};
    struct sudoku_outcome outcome = {0};
    uint8_t *solution = solve->scratch + (size_t)worker * cells;
    enum sudoku_status status = SUDOKU_OK;
    if (!should_stop(&rule))
        status = sudoku_solve(solve->shape, solve->puzzles + (race ? 0 : (size_t)piece * cells),
                              &search, solution, &outcome);
    if (!outcome.finished && solve->work.ended)
        work_give_up(&solve->work, task);

    work_lock(&solve->work, worker, &solve->lock);
    if (status != SUDOKU_OK)
        solve->answers->status = SOLVE_NO_MEMORY;
    bool over = merge(solve, &outcome, solution, worker);
    pthread_mutex_unlock(&solve->lock);
    if (over)
        work_end(&solve->work, worker);
    return !over;
}

/* The task function. A strategy with a fixed number of workers may have fewer tasks than there are
 * pieces. Task t of T then takes the pieces t, t + T, t + 2T, and so on. */
static int run_pieces(struct job *job, int task, int worker)
{
    struct solve *solve = (struct solve *)job;
    for (int piece = task; piece < solve->pieces; piece += job->tasks) {
        if (solve->method == METHOD_WHOLE)
            solve_whole(solve, piece, worker);
        else if (!search_piece(solve, piece, task, worker))
            break;
    }
    return 1;
}

static int run_on_team(struct solve *solve, enum solve_method method, const uint8_t *puzzles,
                       int pieces)
{
    solve->method = method;
    solve->puzzles = puzzles;
    solve->pieces = pieces;
    int tasks = team_ranges(solve->work.team, pieces, pieces);
    bool whole = method == METHOD_WHOLE;
    work_arrange(&solve->work, (struct work_rules){.tasks = tasks,
                                                   .first_cancellable = whole ? tasks : 0,
                                                   .may_end = !whole});
    return work_run(&solve->work);
}

/* Returns how many workers enter a race. Each needs the memory of a whole solver, so a strategy
 * that makes a worker for every region enters no more than there are CPUs. */
static int count_racers(const struct team *team)
{
    int workers = team->setup.workers, cpus = team->setup.cpu_count;
    return team->strategy->cut != CUT_SHARED && cpus < workers ? cpus : workers;
}

static int share_one_search(struct solve *solve, const uint8_t *puzzle)
{
    struct stop_rule rule = {.deadline = solve->deadline};
    struct sudoku_search search = {.solver = solve->options.solver,
                                   .limit = solve->options.limit,
                                   .stop = {should_stop, &rule}};
    if (sudoku_search_races(solve->shape, &search))
        return run_on_team(solve, METHOD_RACE, puzzle, count_racers(solve->work.team));
    size_t count;
    if (sudoku_split(solve->shape, puzzle, &search, (size_t)solve->most_subtrees, solve->subtrees,
                     &count) != SUDOKU_OK)
        return ENOMEM;
    return run_on_team(solve, METHOD_SUBTREES, solve->subtrees, (int)count);
}

/* Solves one puzzle with several workers, unless the calling thread can solve it sooner than they
 * would start. */
static int solve_one(struct solve *solve, const uint8_t *puzzle)
{
    struct answer *answer = solve->answers;
    int64_t start = now_ns();
    solve->deadline = deadline_after(solve->options.timeout);
    if (solve_briefly(solve->shape, puzzle, &solve->options, solve->solutions, answer)) {
        work_arrange(&solve->work, (struct work_rules){0});
        return 0;
    }
    *answer = (struct answer){.worker = NOBODY, .guesses = answer->guesses};
    solve->pieces_finished = solve->pieces_stopped = 0;
    int error = share_one_search(solve, puzzle);

    int needed = solve->method == METHOD_RACE ? 1 : solve->pieces;
    bool finished = answer->solutions >= solve->options.limit || solve->pieces_finished >= needed;
    if (answer->solutions > solve->options.limit)
        answer->solutions = solve->options.limit;
    if (answer->status == SOLVE_PENDING && (finished || solve->pieces_stopped))
        answer->status = status_of(finished, answer->solutions);
    answer->method = solve->method;
    answer->time_ns = now_ns() - start;
    return error;
}

int solve_run(struct solve *solve, const uint8_t *puzzles, int count)
{
    for (int i = 0; i < count; i++)
        solve->answers[i].status = SOLVE_PENDING;
    int error = count == 1 && solve->work.team->setup.workers > 1
                    ? solve_one(solve, puzzles)
                    : run_on_team(solve, METHOD_WHOLE, puzzles, count);
    for (int i = 0; i < count && !error; i++) {
        if (solve->answers[i].status == SOLVE_PENDING)
            error = EPROTO;
        if (solve->answers[i].status == SOLVE_NO_MEMORY)
            error = ENOMEM;
    }
    return error;
}

struct solve *solve_new(struct team *team, struct sudoku_shape shape, int most_puzzles,
                        const struct solve_options *options)
{
    size_t cells = (size_t)sudoku_cell_count(shape);
    int subtrees = team->setup.workers *
                   (options->limit > 1 ? COUNTED_SUBTREES_PER_WORKER : SUBTREES_PER_WORKER);
    subtrees = subtrees < MOST_SUBTREES ? subtrees : MOST_SUBTREES;
    struct solve *solve = work_new(team, sizeof *solve,
                                   most_puzzles > subtrees ? most_puzzles : subtrees, run_pieces);
    if (!solve)
        return NULL;
    struct work *work = &solve->work;
    solve->options = *options;
    solve->shape = shape;
    solve->most_subtrees = subtrees;
    solve->subtrees = work_alloc(work, (size_t)subtrees, cells);
    solve->answers = work_alloc(work, (size_t)most_puzzles, sizeof *solve->answers);
    solve->solutions = work_alloc(work, (size_t)most_puzzles, cells);
    solve->scratch = work_alloc(work, (size_t)team->setup.workers, cells);
    if (!work->arena.failed && work_lock_init(work, &solve->lock) == 0)
        return solve;
    work_free(work);
    return NULL;
}

void solve_free(struct solve *solve)
{
    if (solve) {
        pthread_mutex_destroy(&solve->lock);
        work_free(&solve->work);
    }
}

static void on_cadical_abort(int signal_number)
{
    static const char message[] = "CaDiCaL gave up, most likely for lack of memory; try fewer "
                                  "--threads, or --solver=auto\n";
    (void)signal_number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_UNFINISHED);
}

void guard_cadical(void)
{
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_cadical_abort}, NULL);
}

/* The rest of this file is the benchmark's workload for --workload=solve. */

static const char *missing_solver(int solver)
{
    return sudoku_solver_available((enum sudoku_solver)solver)
               ? NULL
               : "CaDiCaL was not found; run `make setup`";
}

const struct axis solver_axis = {
    .option = "solver",
    .column = "solver",
    .help = "the solver that the solve workload uses (default auto)",
    .choices = solver_names,
    .fallback = SUDOKU_SOLVER_AUTO,
    .always_in_title = true,
    .missing = missing_solver,
};

/* These are the indexes of the workload's metrics in a sample. */
enum { CANCELLED, GUESSES, ALONE };
static const struct metric guesses_metric = {
    .column = "guesses", .in_runs = true, .in_summary = true, .counts_work = true};
static const struct metric alone_metric = {
    .column = "alone", .reduction = REDUCE_MEAN, .in_summary = true};

struct instance {
    struct solve *solve;
    const struct trial_setup *setup;
    const struct grid_ring *ring;
    size_t first;
};

static struct needs needs(const struct bench_case *asked)
{
    int puzzles = case_get(asked, &batch_axis);
    return (struct needs){.tasks = grid_case_tasks(asked, puzzles > 1 ? puzzles : MAX_THREADS),
                          .stack_size = SOLVER_STACK,
                          .ends_early = true,
                          .time_limits = puzzles};
}

static int open_instance(struct trial_setup *setup, void **context)
{
    const struct solve_options options = {
        .solver = (enum sudoku_solver)case_get(setup->asked, &solver_axis), .limit = 1};
    struct instance *instance = *context = calloc(1, sizeof *instance);
    if (instance && (instance->ring = grid_ring_of(setup)) &&
        (instance->solve =
             solve_new(setup->team, instance->ring->shape, instance->ring->batch, &options))) {
        instance->setup = setup;
        return 0;
    }
    free(instance);
    return ENOMEM;
}

static void load(void *context, size_t run)
{
    struct instance *instance = context;
    instance->first = grid_ring_first(instance->ring, run);
    instance->solve->options.timeout = instance->setup->timeout;
}

static int run(void *context)
{
    const struct instance *instance = context;
    return solve_run(instance->solve, grid_ring_cells(instance->ring, instance->first),
                     instance->ring->batch);
}

/* Tests the claim that a puzzle has no solution, which cannot be checked against the rules as a
 * solution can. A generated puzzle always has a solution. A user's puzzle is given to a different
 * solver. */
static bool has_solution(const struct instance *instance, const uint8_t *puzzle)
{
    if (case_has(instance->setup->asked, &difficulty_axis))
        return true;
    struct solve_options other = instance->solve->options;
    other.solver = other.solver == SUDOKU_SOLVER_AUTO ? SUDOKU_SOLVER_DLX : SUDOKU_SOLVER_AUTO;
    uint8_t solution[SUDOKU_MAX_SEARCH_SIZE * SUDOKU_MAX_SEARCH_SIZE];
    return solve_alone(instance->ring->shape, puzzle, &other, solution).solutions > 0;
}

static const char *verify(void *context, struct sample *sample)
{
    const struct instance *instance = context;
    struct solve *solve = instance->solve;
    const char *fault = NULL;
    sample->metrics[CANCELLED] = work_count_cancellations(&solve->work);
    sample->metrics[GUESSES] = solve->options.solver == SUDOKU_SOLVER_SAT ? NAN : 0;
    sample->metrics[ALONE] = solve->answers->method == METHOD_CALLER;
    for (size_t i = 0; i < (size_t)instance->ring->batch && !fault; i++) {
        const struct answer *answer = &solve->answers[i];
        const uint8_t *puzzle = grid_ring_cells(instance->ring, instance->first + i);
        uint8_t *solution = solve->solutions + i * (size_t)sudoku_cell_count(solve->shape);
        sample->metrics[GUESSES] += (double)answer->guesses;
        if (answer->status == SOLVE_TIMEOUT)
            sample->outcome = OUTCOME_TIMEOUT;
        else if (answer->status == SOLVE_SOLVED)
            fault = reference_judge_solution(solve->shape, puzzle, solution);
        else if (has_solution(instance, puzzle))
            fault = "a puzzle with a solution was called unsolvable";
        /* A solution that the next run fails to write will then be wrong. */
        *solution = SUDOKU_BLANK;
    }
    return fault;
}

static void close_instance(void *context)
{
    struct instance *instance = context;
    solve_free(instance->solve);
    free(instance);
}

static struct phrase note(const struct summary *summary)
{
    double guesses = summary->of_runs[GUESSES], alone = summary->of_runs[ALONE];
    if (alone > 0)
        return phrase("%.0f guesses; %.0f%% of runs were too quick to use the workers", guesses,
                      100 * alone);
    return isfinite(guesses) ? phrase("%.0f guess%s", guesses, guesses == 1 ? "" : "es")
                             : (struct phrase){""};
}

const struct workload solve_workload = {
    .name = "solve",
    .axes = {&size_axis, &solver_axis, &difficulty_axis, &batch_axis},
    .metrics =
        {[CANCELLED] = &cancelled_metric, [GUESSES] = &guesses_metric, [ALONE] = &alone_metric},
    .options = &grid_options,
    .timeout = DEFAULT_SOLVE_SECONDS,
    .uneven = true,
    .add_cases = grid_add_search_cases,
    .needs = needs,
    .open = open_instance,
    .load = load,
    .run = run,
    .verify = verify,
    .close = close_instance,
    .note = note,
};
