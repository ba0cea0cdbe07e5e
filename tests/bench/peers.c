#include "tests/bench/peers.h"

#include "dsp/base/random.h"
#include "dsp/kernels/isa.h"
#include "tests/bench/measure.h"

#include <cblas.h>
#include <dlfcn.h>
#include <liquid/liquid.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N_DRAWN = 4096 };

static double run_rls(void *openblas, int n)
{
    __typeof__(cblas_dsymv) *dsymv = dlsym(openblas, "cblas_dsymv");
    __typeof__(cblas_dsyr) *dsyr = dlsym(openblas, "cblas_dsyr");
    __typeof__(cblas_ddot) *ddot = dlsym(openblas, "cblas_ddot");
    __typeof__(cblas_daxpy) *daxpy = dlsym(openblas, "cblas_daxpy");
    double *inverse = allocate((size_t)n * n, sizeof(double));
    double *drawn = allocate(N_DRAWN + n + 1, sizeof(double));
    double *gain = allocate(n, sizeof(double)), *weights = allocate(n, sizeof(double));
    struct gj_random random = {1};
    for (int i = 0; i <= N_DRAWN + n; i++)
        drawn[i] = gj_random_gaussian(&random);
    for (int i = 0; i < n * n; i++)
        inverse[i] = i % (n + 1) == 0;

    const int n_samples = 500000000 / (n * n);
    const double start = thread_seconds();
    for (int s = 0; s < n_samples; s++) {
        const double *x = drawn + s % N_DRAWN;
        dsymv(CblasColMajor, CblasUpper, n, 1, inverse, n, x, 1, 0, gain, 1);
        const double scale = 1 / (1 + ddot(n, x, 1, gain, 1));
        daxpy(n, scale * (x[n] - ddot(n, x, 1, weights, 1)), gain, 1, weights, 1);
        dsyr(CblasColMajor, CblasUpper, n, -scale, gain, 1, inverse, n);
    }
    const double seconds = thread_seconds() - start;
    free(inverse);
    free(drawn);
    free(gain);
    free(weights);
    return seconds / n_samples;
}

// OpenBLAS picks its kernels once, as it loads, so each choice takes a process. NULL is its own.
static double time_kernels(const char *core_type, int n_weights)
{
    int ends[2];
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    double seconds = 0;
    if (child == 0) {
        setenv("OPENBLAS_NUM_THREADS", "1", true);
        if (core_type)
            setenv("OPENBLAS_CORETYPE", core_type, true);
        void *openblas = dlopen("libopenblas.so.0", RTLD_NOW);
        seconds = openblas ? run_rls(openblas, n_weights) : 0;
        _exit(write(ends[1], &seconds, sizeof seconds) < 0);
    }
    if (child < 0 || close(ends[1]) != 0 || read(ends[0], &seconds, sizeof seconds) <= 0 ||
        seconds == 0)
        give_up("cannot run OpenBLAS (libopenblas.so.0)");
    close(ends[0]);
    waitpid(child, NULL, 0);
    return seconds;
}

double time_openblas_rls(int n_weights)
{
    const enum gj_isa isa = gj_isa_best();
    const double seconds = time_kernels(isa == GJ_ISA_BASELINE ? NULL : "Haswell", n_weights);
    return isa == GJ_ISA_AVX512 ? fmin(seconds, time_kernels("SkylakeX", n_weights)) : seconds;
}

// liquid-dsp 1.5 attaches some of its deprecation marks to the wrong functions.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

double time_liquid_nlms(const float *const in[2], size_t n_frames, int taps)
{
    eqlms_rrrf equaliser = eqlms_rrrf_create(NULL, taps);
    eqlms_rrrf_set_bw(equaliser, 0.02F);
    const double start = thread_seconds();
    for (size_t i = 0; i < n_frames; i++) {
        float estimate;
        eqlms_rrrf_push(equaliser, (in[0][i] - in[1][i]) / 2);
        eqlms_rrrf_execute(equaliser, &estimate);
        eqlms_rrrf_step(equaliser, (in[0][i] + in[1][i]) / 2, estimate);
    }
    const double seconds = thread_seconds() - start;
    eqlms_rrrf_destroy(equaliser);
    return seconds / (double)n_frames;
}
