// Independent jobs on all cores.
#pragma once

#include <stddef.h>

// Calls `job` once for each index below `n_jobs`, starting them in order, and waits for them all.
// `most_threads` of 0 means one for each core that this process may use.
void run_in_parallel(size_t n_jobs, int most_threads, void (*job)(void *context, size_t index),
                     void *context);
