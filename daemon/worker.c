#include "daemon/worker.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct queue {
    struct job *first, *last;
};

struct worker {
    pthread_t thread;
    int done_fd;
    struct loop_watch *watch;
    size_t n_unfinished;

    pthread_mutex_t mutex; // guards the rest, and is never held during a job
    pthread_cond_t wake;
    struct queue waiting, done;
    bool stopping;
};

static void queue_push(struct queue *queue, struct job *job)
{
    job->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = job;
    queue->last = job;
}

static struct job *queue_pop(struct queue *queue)
{
    struct job *job = queue->first;
    if (job)
        queue->first = job->next;
    return job;
}

static void *work(void *context)
{
    struct worker *worker = context;
    pthread_mutex_lock(&worker->mutex);
    while (!worker->stopping) {
        struct job *job = queue_pop(&worker->waiting);
        if (!job) {
            pthread_cond_wait(&worker->wake, &worker->mutex);
            continue;
        }
        pthread_mutex_unlock(&worker->mutex);
        job->run(job);
        pthread_mutex_lock(&worker->mutex);
        queue_push(&worker->done, job);
        eventfd_write(worker->done_fd, 1);
    }
    pthread_mutex_unlock(&worker->mutex);
    return NULL;
}

static void finish_jobs(void *context)
{
    struct worker *worker = context;
    eventfd_read(worker->done_fd, &(eventfd_t){0});
    pthread_mutex_lock(&worker->mutex);
    struct queue done = worker->done;
    worker->done.first = NULL;
    pthread_mutex_unlock(&worker->mutex);
    for (struct job *job; (job = queue_pop(&done));) {
        worker->n_unfinished--;
        job->finish(job);
    }
}

struct worker *worker_create(struct loop *loop, const char *thread_name, struct gj_error *error)
{
    struct worker *worker = malloc(sizeof *worker);
    if (!worker) {
        gj_fail(error, "out of memory");
        return NULL;
    }
    *worker = (struct worker){.done_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                              .mutex = PTHREAD_MUTEX_INITIALIZER,
                              .wake = PTHREAD_COND_INITIALIZER};
    if (worker->done_fd >= 0 &&
        (worker->watch = loop_watch(loop, worker->done_fd, finish_jobs, worker)) &&
        (errno = pthread_create(&worker->thread, NULL, work, worker)) == 0) {
        pthread_setname_np(worker->thread, thread_name);
        return worker;
    }
    gj_fail(error, "cannot start a thread: %s", strerror(errno));
    loop_cancel(worker->watch);
    close(worker->done_fd);
    free(worker);
    return NULL;
}

void worker_destroy(struct worker *worker)
{
    if (!worker)
        return;
    pthread_mutex_lock(&worker->mutex);
    worker->stopping = true;
    pthread_cond_signal(&worker->wake);
    pthread_mutex_unlock(&worker->mutex);
    pthread_join(worker->thread, NULL);
    loop_cancel(worker->watch);
    close(worker->done_fd);
    free(worker);
}

void worker_submit(struct worker *worker, struct job *job)
{
    worker->n_unfinished++;
    pthread_mutex_lock(&worker->mutex);
    queue_push(&worker->waiting, job);
    pthread_cond_signal(&worker->wake);
    pthread_mutex_unlock(&worker->mutex);
}

bool worker_wait(struct worker *worker, double timeout_s)
{
    const double deadline_s = loop_now_s() + timeout_s;
    while (worker && worker->n_unfinished > 0) {
        const double left_s = deadline_s - loop_now_s();
        if (left_s <= 0)
            return false;
        poll(&(struct pollfd){.fd = worker->done_fd, .events = POLLIN}, 1,
             (int)(left_s * 1000) + 1);
        finish_jobs(worker);
    }
    return true;
}
