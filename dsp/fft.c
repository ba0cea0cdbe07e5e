#include "dsp/fft.h"

#include <fftw3.h>
#include <pthread.h>
#include <stdlib.h>

struct gj_fft {
    fftwf_plan forward, inverse;
};

static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;

struct gj_fft *gj_fft_create(size_t size)
{
    struct gj_fft *fft = calloc(1, sizeof *fft);
    float *samples = fftwf_alloc_real(size);
    float complex *spectrum = fftwf_alloc_complex(size / 2 + 1);
    if (fft && samples && spectrum) {
        // Estimated plans are the same in every run, and so is their rounding.
        pthread_mutex_lock(&planner);
        fft->forward = fftwf_plan_dft_r2c_1d((int)size, samples, spectrum, FFTW_ESTIMATE);
        fft->inverse = fftwf_plan_dft_c2r_1d((int)size, spectrum, samples, FFTW_ESTIMATE);
        pthread_mutex_unlock(&planner);
    }
    fftwf_free(samples);
    fftwf_free(spectrum);
    if (fft && fft->forward && fft->inverse)
        return fft;
    gj_fft_destroy(fft);
    return NULL;
}

void gj_fft_destroy(struct gj_fft *fft)
{
    if (!fft)
        return;
    pthread_mutex_lock(&planner);
    fftwf_destroy_plan(fft->forward);
    fftwf_destroy_plan(fft->inverse);
    pthread_mutex_unlock(&planner);
    free(fft);
}

void gj_fft_forward(const struct gj_fft *fft, const float *samples, float complex *spectrum)
{
    fftwf_execute_dft_r2c(fft->forward, (float *)samples, spectrum);
}

void gj_fft_inverse(const struct gj_fft *fft, float complex *spectrum, float *samples)
{
    fftwf_execute_dft_c2r(fft->inverse, spectrum, samples);
}
