// Clocks and order statistics for the benchmark.
#pragma once

#include <stddef.h>

// Each figure is the median of this many runs, taken in turn with its peer's.
enum { ROUNDS = 5 };

double thread_seconds(void);

// Sorts the values. `share` is 0.5 for the median.
double quantile(double *values, size_t count, double share);

// Zeroed. Ends the program if out of memory.
void *allocate(size_t count, size_t size);

_Noreturn void give_up(const char *cause);
