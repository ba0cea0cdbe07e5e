// A thread for work that may block or run long, so that the control thread always answers. Jobs run
// one at a time, in order. Control thread only.
#pragma once

#include "daemon/net/loop.h"

// The first member of a struct that holds the job's inputs and results. That struct belongs to
// the worker from worker_submit until `finish` is called.
struct job {
    void (*run)(struct job *job);    // on the worker
    void (*finish)(struct job *job); // afterwards, on the control thread; it may free or resubmit
    struct job *next;
};

struct worker;

// NULL, with the cause, on failure.
struct worker *worker_create(struct loop *loop, const char *thread_name, struct gj_error *error);

// Only once worker_wait has returned true. Accepts NULL.
void worker_destroy(struct worker *worker);

void worker_submit(struct worker *worker, struct job *job);

// For starting and stopping, while the loop does not run: finishes jobs until there are none.
// False if that takes longer than `timeout_s`. Accepts NULL.
bool worker_wait(struct worker *worker, double timeout_s);
