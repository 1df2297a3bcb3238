#include "workloads/empty.h"

#include "harness/runtime/grain.h"

static uint64_t square(int task)
{
    return ((uint64_t)task + 1) * ((uint64_t)task + 1);
}

static int run_task(struct job *job, int task, int worker)
{
    struct empty *empty = (struct empty *)job;
    empty->tallies[worker].tasks++;
    empty->tallies[worker].squares += square(task);
    return empty->grain_steps ? grain_burn(empty->grain_steps, NULL) : 1;
}

/* For a strategy whose workers have one task each. */
static int run_range(struct job *job, int range, int worker)
{
    int tasks = ((struct empty *)job)->tasks, end = range_start(tasks, job->tasks, range + 1);
    for (int task = range_start(tasks, job->tasks, range); task < end; task++)
        run_task(job, task, worker);
    return 1;
}

struct empty *empty_new(struct team *team, int tasks, int64_t grain_steps)
{
    struct arena arena = team_arena(team);
    struct empty *empty = arena_alloc(&arena, 1, sizeof *empty);
    if (!empty)
        return NULL;
    int ranges = team_ranges(team, tasks, tasks);
    work_init(&empty->work, team, &arena, ranges, ranges == tasks ? run_task : run_range);
    work_arrange(&empty->work, (struct work_rules){.tasks = ranges, .first_cancellable = ranges});
    empty->tasks = tasks;
    empty->grain_steps = grain_steps;
    empty->tallies = arena_alloc(&arena, (size_t)team->setup.workers, sizeof *empty->tallies);
    empty->arena = arena;
    if (!arena.failed)
        return empty;
    arena_free(arena);
    return NULL;
}

void empty_free(struct empty *empty)
{
    if (empty)
        arena_free(empty->arena);
}

bool empty_verify(struct empty *empty, int runs)
{
    uint64_t tasks = 0, squares = 0, expected = 0;
    for (int worker = 0; worker < empty->work.team->setup.workers; worker++) {
        tasks += empty->tallies[worker].tasks;
        squares += empty->tallies[worker].squares;
        empty->tallies[worker] = (struct tally){0};
    }
    for (int task = 0; task < empty->tasks; task++)
        expected += square(task);
    return tasks == (uint64_t)runs * (uint64_t)empty->tasks && squares == (uint64_t)runs * expected;
}
