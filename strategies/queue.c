/* The strategy `queue` is the thread pool of the textbooks. It has one queue behind a mutex, a
 * condition variable on which the workers wait for tasks, and another on which the caller waits for
 * the end. The caller runs no tasks itself. The code is deliberately neither slowed nor tuned. */
#include <errno.h>
#include <stdlib.h>

#include "strategies/job.h"
#include "strategies/registry.h"
#include "strategies/spawner.h"

struct item {
    struct job *job;
    int task;
    struct item *next;
};

struct worker {
    struct queue *queue;
    int number;
    pthread_t thread;
};

struct queue {
    pthread_mutex_t lock; /* Guards `head`, `tail`, `unfinished` and `closing`. */
    pthread_cond_t has_work, all_done;
    struct item *head, *tail;
    int unfinished; /* The number of tasks that are queued or running. */
    bool closing;
    int started;
    struct worker workers[];
};

static void *worker_main(void *argument)
{
    struct worker *self = argument;
    struct queue *queue = self->queue;
    pthread_mutex_lock(&queue->lock);
    for (;;) {
        while (!queue->head && !queue->closing)
            pthread_cond_wait(&queue->has_work, &queue->lock);
        struct item *item = queue->head;
        if (!item)
            break;
        queue->head = item->next;
        pthread_mutex_unlock(&queue->lock);

        item->job->run(item->job, item->task, self->number);
        free(item);

        pthread_mutex_lock(&queue->lock);
        if (--queue->unfinished == 0)
            pthread_cond_signal(&queue->all_done);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

static int submit(struct queue *queue, struct job *job, int task)
{
    struct item *item = malloc(sizeof *item);
    if (!item)
        return ENOMEM;
    *item = (struct item){.job = job, .task = task};
    pthread_mutex_lock(&queue->lock);
    *(queue->head ? &queue->tail->next : &queue->head) = item;
    queue->tail = item;
    queue->unfinished++;
    pthread_cond_signal(&queue->has_work);
    pthread_mutex_unlock(&queue->lock);
    return 0;
}

static int queue_run(void *state, struct job *job)
{
    struct queue *queue = state;
    int error = 0;
    for (int task = 0; task < job->tasks && !error; task++)
        error = submit(queue, job, task);
    pthread_mutex_lock(&queue->lock);
    while (queue->unfinished > 0)
        pthread_cond_wait(&queue->all_done, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
    return error;
}

static void queue_close(void *state)
{
    struct queue *queue = state;
    pthread_mutex_lock(&queue->lock);
    queue->closing = true;
    pthread_cond_broadcast(&queue->has_work);
    pthread_mutex_unlock(&queue->lock);
    for (int i = 0; i < queue->started; i++)
        pthread_join(queue->workers[i].thread, NULL);
    pthread_cond_destroy(&queue->has_work);
    pthread_cond_destroy(&queue->all_done);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}

static int start_workers(struct queue *queue, const struct strategy_setup *setup)
{
    struct spawner spawner;
    int error = spawner_open(&spawner, setup);
    if (error)
        return error;
    while (!error && queue->started < setup->workers) {
        struct worker *worker = &queue->workers[queue->started];
        *worker = (struct worker){.queue = queue, .number = queue->started};
        error = spawner_start(&spawner, worker->number, &worker->thread, worker_main, worker);
        queue->started += !error;
    }
    spawner_close(&spawner);
    return error;
}

static int queue_open(struct strategy_setup *setup, void **state)
{
    struct queue *queue = malloc(sizeof *queue + (size_t)setup->workers * sizeof *queue->workers);
    if (!queue)
        return ENOMEM;
    *queue = (struct queue){.lock = PTHREAD_MUTEX_INITIALIZER,
                            .has_work = PTHREAD_COND_INITIALIZER,
                            .all_done = PTHREAD_COND_INITIALIZER};
    int error = start_workers(queue, setup);
    if (error)
        queue_close(queue);
    else
        *state = queue;
    return error;
}

const struct strategy_entry queue_entry = {
    .strategy.name = "queue",
    .strategy.summary = "--threads workers, made once, on one queue behind a mutex",
    .strategy.open = queue_open,
    .strategy.run = queue_run,
    .strategy.close = queue_close,
    .groups = GROUP_POOLS,
    .colour = 0x8c564b,
    .key = "textbook pool",
};
