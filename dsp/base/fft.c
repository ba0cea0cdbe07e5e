#include "dsp/base/fft.h"

#include <dlfcn.h>
#include <fftw3.h>
#include <pthread.h>
#include <stdlib.h>

struct gj_fft {
    fftwf_plan forward, inverse;
};

// FFTW has one planner for the whole process. This has FFTW lock it for all of its users, as early
// as we can. The lock lives in libfftw3f_threads, which therefore must never be unloaded.
__attribute__((constructor)) static void share_planner(void)
{
    fftwf_make_planner_thread_safe();
    // That calls the function below, whose empty twin in libfftw3f_omp wins where it is linked.
    void *threads = dlopen("libfftw3f_threads.so.3", RTLD_LAZY | RTLD_NOLOAD);
    void (*add_lock)(void) =
        threads ? dlsym(threads, "fftwf_threads_register_planner_hooks") : NULL;
    if (add_lock)
        add_lock();
}

// Estimated plans are the same in every run, and so is their rounding.
static void plan(struct gj_fft *fft, int size, bool real, float complex *samples,
                 float complex *spectrum)
{
    // The first call into FFTW builds its planner, and only making a plan does that under the lock.
    fftwf_destroy_plan(fftwf_plan_dft_1d(1, samples, spectrum, FFTW_FORWARD, FFTW_ESTIMATE));

    // Another user may have asked for plans that start threads, which the audio thread must not do.
    static pthread_mutex_t thread_count_lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&thread_count_lock);
    const int n_threads = fftwf_planner_nthreads();
    if (n_threads > 1)
        fftwf_plan_with_nthreads(1);
    if (real) {
        fft->forward = fftwf_plan_dft_r2c_1d(size, (float *)samples, spectrum, FFTW_ESTIMATE);
        fft->inverse = fftwf_plan_dft_c2r_1d(size, spectrum, (float *)samples, FFTW_ESTIMATE);
    } else {
        fft->forward = fftwf_plan_dft_1d(size, samples, spectrum, FFTW_FORWARD, FFTW_ESTIMATE);
        fft->inverse = fftwf_plan_dft_1d(size, spectrum, samples, FFTW_BACKWARD, FFTW_ESTIMATE);
    }
    if (n_threads > 1)
        fftwf_plan_with_nthreads(n_threads);
    pthread_mutex_unlock(&thread_count_lock);
}

static struct gj_fft *create(size_t size, bool real)
{
    const size_t count = real ? size / 2 + 1 : size;
    struct gj_fft *fft = calloc(1, sizeof *fft);
    float complex *samples = fftwf_alloc_complex(count), *spectrum = fftwf_alloc_complex(count);
    if (fft && samples && spectrum)
        plan(fft, (int)size, real, samples, spectrum);
    fftwf_free(samples);
    fftwf_free(spectrum);
    if (fft && fft->forward && fft->inverse)
        return fft;
    gj_fft_destroy(fft);
    return NULL;
}

struct gj_fft *gj_fft_create(size_t size)
{
    return create(size, true);
}

struct gj_fft *gj_fft_create_complex(size_t size)
{
    return create(size, false);
}

void gj_fft_destroy(struct gj_fft *fft)
{
    if (!fft)
        return;
    fftwf_destroy_plan(fft->forward);
    fftwf_destroy_plan(fft->inverse);
    free(fft);
}

static void destroy_adopted(void *fft)
{
    gj_fft_destroy(fft);
}

struct gj_fft *gj_fft_adopt(struct gj_arena *arena, struct gj_fft *fft)
{
    return gj_arena_adopt(arena, fft, destroy_adopted);
}

void gj_fft_forward(const struct gj_fft *fft, const float *samples, float complex *spectrum)
{
    GJ_TRUST_REALTIME(fftwf_execute_dft_r2c(fft->forward, (float *)samples, spectrum);)
}

void gj_fft_inverse(const struct gj_fft *fft, float complex *spectrum, float *samples)
{
    GJ_TRUST_REALTIME(fftwf_execute_dft_c2r(fft->inverse, spectrum, samples);)
}

void gj_fft_complex(const struct gj_fft *fft, bool inverse, const float complex *from,
                    float complex *to)
{
    GJ_TRUST_REALTIME(
        fftwf_execute_dft(inverse ? fft->inverse : fft->forward, (float complex *)from, to);)
}
