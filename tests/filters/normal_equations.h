// Thesis eq. 5.9 to 5.11 as they are written, solved afresh at every sample: the reference for RLS.
#pragma once

#include <string.h>

enum { MOST_UNKNOWNS = 80 };

struct normal_equations {
    int n;
    double sums[MOST_UNKNOWNS][MOST_UNKNOWNS + 1]; // R, then P as the last column
    double weights[MOST_UNKNOWNS];
};

static inline double predict(const struct normal_equations *equations, const double *x)
{
    double y = 0;
    for (int i = 0; i < equations->n; i++)
        y += equations->weights[i] * x[i];
    return y;
}

static inline void take_sample(struct normal_equations *equations, const double *x, double target,
                               double weight, double lambda)
{
    const int n = equations->n;
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= n; j++)
            equations->sums[i][j] =
                lambda * equations->sums[i][j] + weight * x[i] * (j < n ? x[j] : target);

    double rows[MOST_UNKNOWNS][MOST_UNKNOWNS + 1];
    memcpy(rows, equations->sums, n * sizeof rows[0]);
    for (int pivot = 0; pivot < n; pivot++)
        for (int i = pivot + 1; i < n; i++)
            for (int j = n; j >= pivot; j--)
                rows[i][j] -= rows[i][pivot] / rows[pivot][pivot] * rows[pivot][j];
    for (int i = n - 1; i >= 0; i--) {
        for (int j = i + 1; j < n; j++)
            rows[i][n] -= rows[i][j] * equations->weights[j];
        equations->weights[i] = rows[i][n] / rows[i][i];
    }
}
