// The two routines that training takes from BLAS and LAPACKE. They are loaded when first asked
// for, because OpenBLAS starts threads and maps buffers in every program that links it.
#pragma once

#include "dsp/base/error.h"

#include <cblas.h>
#include <lapacke.h>

struct gj_lapack {
    __typeof__(cblas_dsyrk) *add_products;
    __typeof__(LAPACKE_dposv) *solve_positive;
};

// NULL, with the cause, if they are not installed. Any thread.
const struct gj_lapack *gj_lapack_load(struct gj_error *error);
