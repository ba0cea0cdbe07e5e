#include "cli/process/resampler.h"

enum { BLOCK_FRAMES = 8192 };

bool resampler_open(struct resampler *resampler, int from_rate, int to_rate,
                    enum resampling purpose, struct gj_error *error)
{
    soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
    soxr_runtime_spec_t runtime = soxr_runtime_spec(1);
    if (purpose == RESAMPLE_FOR_PEAKS) {
        quality.passband_end = 0.95;
        quality.stopband_begin = 2 - quality.passband_end;
    } else {
        runtime.log2_min_dft_size = 8;
    }
    soxr_error_t failure;
    resampler->soxr = soxr_create(from_rate, to_rate, 1, &failure, NULL, &quality, &runtime);
    return !failure || gj_fail(error, "cannot resample: %s", failure);
}

bool resampler_run(struct resampler *resampler, const float *samples, size_t count,
                   struct gj_error *error)
{
    float resampled[BLOCK_FRAMES];
    size_t n_made;
    do {
        const soxr_error_t failure =
            soxr_process(resampler->soxr, samples, count, NULL, resampled, BLOCK_FRAMES, &n_made);
        if (failure)
            return gj_fail(error, "cannot resample: %s", failure);
        if (!resampler->give(resampler->context, resampled, n_made, error))
            return false;
        count = 0;
    } while (n_made == BLOCK_FRAMES);
    return true;
}

void resampler_close(struct resampler *resampler)
{
    soxr_delete(resampler->soxr);
}
