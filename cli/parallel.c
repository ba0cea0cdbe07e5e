#include "cli/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/param.h>

struct queue {
    atomic_size_t next;
    size_t n_jobs;
    void (*job)(void *context, size_t index);
    void *context;
};

static void *work(void *argument)
{
    struct queue *queue = argument;
    for (size_t index; (index = atomic_fetch_add(&queue->next, 1)) < queue->n_jobs;)
        queue->job(queue->context, index);
    return NULL;
}

static int count_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void run_in_parallel(size_t n_jobs, int most_threads, void (*job)(void *context, size_t index),
                     void *context)
{
    struct queue queue = {0, n_jobs, job, context};
    const size_t wanted = MIN(n_jobs, (size_t)(most_threads ? most_threads : count_cores()));
    // The caller works too, so the jobs are done even if no thread starts.
    pthread_t threads[CPU_SETSIZE];
    size_t n_started = 0;
    while (n_started + 1 < MIN(wanted, CPU_SETSIZE) &&
           pthread_create(&threads[n_started], NULL, work, &queue) == 0)
        n_started++;
    work(&queue);
    for (size_t i = 0; i < n_started; i++)
        pthread_join(threads[i], NULL);
}
