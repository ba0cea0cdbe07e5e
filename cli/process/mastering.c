#include "cli/process/mastering.h"

#include "cli/process/loudness.h"
#include "cli/progress.h"

#include <math.h>

enum { BLOCK_FRAMES = 8192 };

static const double TOLERANCE_LU = 0.2; // leaves some of half a unit to a codec

static bool pass_on(void *context, const float *samples, size_t count, struct gj_error *error)
{
    struct mastering *mastering = context;
    return mastering->loudness ? loudness_take(mastering->loudness, samples, count, error)
                               : audio_out_write(mastering->out, &samples, count, error);
}

bool mastering_open(struct mastering *mastering, struct gj_error *error)
{
    const int rate = mastering->out->format.info.samplerate;
    mastering->resampler = (struct resampler){pass_on, .context = mastering};
    if (rate != mastering->rate &&
        !resampler_open(&mastering->resampler, mastering->rate, rate, RESAMPLE_SOUND, error))
        return false;
    if (mastering->target_lufs == 0)
        return true;
    const int scratch = output_file_scratch(&mastering->out->file, error);
    mastering->loudness = scratch >= 0 ? loudness_create(rate, scratch, error) : NULL;
    return mastering->loudness;
}

bool mastering_write(struct mastering *mastering, const float *samples, size_t count,
                     struct gj_error *error)
{
    return mastering->resampler.soxr ? resampler_run(&mastering->resampler, samples, count, error)
                                     : pass_on(mastering, samples, count, error);
}

static bool write_at_loudness(struct mastering *mastering, double work, struct gj_error *error)
{
    struct audio_out *out = mastering->out;
    const bool is_lossy = out->format.codec && out->format.codec == out->format.kind->lossy;
    double lufs;
    if (!loudness_aim(mastering->loudness, mastering->target_lufs, is_lossy, &lufs, error))
        return false;
    mastering->is_unmeasured = !isfinite(lufs);
    if (isfinite(lufs) && fabs(lufs - mastering->target_lufs) > TOLERANCE_LU)
        return gj_fail(error,
                       "cannot write %s: with its peaks under -1 dB the sound reaches only %.1f "
                       "LUFS; lower --loudness",
                       out->file.name, lufs);
    const double work_per_frame = work / (double)loudness_frames(mastering->loudness);
    float samples[BLOCK_FRAMES];
    for (long count; (count = loudness_give(mastering->loudness, samples, BLOCK_FRAMES, error));) {
        if (count < 0 || !audio_out_write(out, &(const float *){samples}, count, error))
            return false;
        progress_add(work_per_frame * (double)count);
    }
    return true;
}

bool mastering_finish(struct mastering *mastering, double work, struct gj_error *error)
{
    return (!mastering->resampler.soxr || resampler_run(&mastering->resampler, NULL, 0, error)) &&
           (!mastering->loudness || write_at_loudness(mastering, work, error));
}

void mastering_close(struct mastering *mastering)
{
    resampler_close(&mastering->resampler);
    loudness_destroy(mastering->loudness);
}
