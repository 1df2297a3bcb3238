#include "workloads/sudoku/solve.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "support/clock.h"
#include "support/program.h"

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

static struct sudoku_search search_for(const struct solve_options *options, struct stop_rule *rule)
{
    return (struct sudoku_search){
        .solver = options->solver, .limit = options->limit, .stop = {should_stop, rule}};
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
    struct sudoku_search search = search_for(options, &rule);
    search.brief = brief;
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
    struct sudoku_search search = search_for(&solve->options, &rule);
    search.order = race ? (unsigned)piece : 0;
    struct sudoku_outcome outcome = {0};
    uint8_t solution[SUDOKU_MAX_SEARCH_SIZE * SUDOKU_MAX_SEARCH_SIZE];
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
    struct sudoku_search search = search_for(&solve->options, &rule);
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
    if (!work->arena.failed && mutex_init(&solve->lock, work->arena.shared) == 0)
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
