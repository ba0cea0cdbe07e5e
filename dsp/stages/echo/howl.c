#include "dsp/stages/echo/howl.h"

#include "dsp/base/scalar.h"

#include <string.h>

#define OVER_TALKER 1.35F
#define LEAST_CREST 1.5F
#define RECENT_KEEP 0.85F
#define RELIEF 0.3F
#define MOST_TALKER_PEAK 0.6F
#define RELEASE_S 0.1

// By 0.8 dB a second, and only while the talker speaks, so that a pause does not lower it.
#define PEAK_FALL 0.9985F
#define PEAK_RISE 1.01F
#define SPEAKING_SHARE 0.1F

// The share of the power in one tone. A slow howl is such a tone, and must not raise the ceiling.
#define PURE_SHARE 0.97F

enum { PRESSING_HOPS = 6, PURE_HOPS = 6 };

void gj_howl_init(struct gj_howl *howl, struct gj_arena *arena, const struct gj_grid *grid)
{
    *howl = (struct gj_howl){
        .grid = *grid,
        .frame = gj_spectrum_take(arena, grid->bins),
        .window = gj_window_take(arena, 2 * grid->hop, grid->hop),
        .release = (float)exp(-1 / (RELEASE_S * grid->rate)),
    };
    gj_transform_init(&howl->transform, arena, 2 * grid->hop);
    gj_history_init(&howl->offered, arena, 2 * grid->hop);
}

void gj_howl_reset(struct gj_howl *howl, float talker_peak)
{
    const float peak = gj_smaller(talker_peak, MOST_TALKER_PEAK);
    howl->talker = (struct gj_loudness){peak, peak / LEAST_CREST};
    howl->pressure = 0;
    memset(howl->waiting, 0, sizeof howl->waiting);
}

void gj_howl_scale(struct gj_howl *howl, float factor)
{
    howl->talker.peak = gj_smaller(factor * howl->talker.peak, MOST_TALKER_PEAK);
    howl->talker.rms = gj_smaller(factor * howl->talker.rms, MOST_TALKER_PEAK / LEAST_CREST);
}

void gj_howl_limit(struct gj_howl *howl, float *samples, size_t n_frames)
{
    const float ceiling = OVER_TALKER * howl->talker.peak;
    gj_history_push(&howl->offered, samples, n_frames);
    for (size_t i = 0; i < n_frames; i++) {
        howl->envelope = gj_larger(howl->release * howl->envelope, fabsf(samples[i]));
        if (howl->envelope > ceiling)
            samples[i] *= ceiling / howl->envelope;
    }
}

static bool is_pure(const struct gj_howl *howl)
{
    const size_t bins = howl->grid.bins;
    float power[GJ_MOST_BINS], total = 0, most = 0;
    gj_transform_frame(&howl->transform, gj_history_last(&howl->offered, 2 * howl->grid.hop),
                       howl->window, howl->frame, bins);
    howl->transform.kernels->power(power, howl->frame, bins);
    for (size_t k = 1; k + 1 < bins; k++) {
        total += power[k];
        most = gj_larger(most, power[k - 1] + power[k] + power[k + 1]);
    }
    return most > PURE_SHARE * total;
}

static void learn(struct gj_loudness *talker, struct gj_loudness hop, float rise)
{
    const float fall = hop.peak > SPEAKING_SHARE * talker->peak ? PEAK_FALL : 1;
    talker->peak =
        gj_clip(hop.peak, fall * talker->peak, gj_smaller(rise * talker->peak, MOST_TALKER_PEAK));
    talker->rms = gj_clip(hop.rms, fall * talker->rms,
                          gj_smaller(rise * talker->rms, MOST_TALKER_PEAK / LEAST_CREST));
}

enum gj_howl_sign gj_howl_watch(struct gj_howl *howl, bool trusting)
{
    const struct gj_array_kernels *array = howl->transform.array;
    const size_t hop = howl->grid.hop;
    const float *samples = gj_history_last(&howl->offered, hop);
    const struct gj_loudness now = {array->peak(samples, hop),
                                    sqrtf(array->dot(samples, samples, hop) / (float)hop)};
    howl->recent.peak = gj_larger(now.peak, RECENT_KEEP * howl->recent.peak);
    howl->recent.rms = gj_larger(now.rms, RECENT_KEEP * howl->recent.rms);
    if (trusting && howl->pressure == 0)
        learn(&howl->talker, howl->waiting[GJ_HOWL_WAIT_HOPS - 1], PEAK_RISE);
    memmove(howl->waiting + 1, howl->waiting, sizeof howl->waiting - sizeof *howl->waiting);
    const bool doubtful = trusting && now.rms > howl->talker.rms && is_pure(howl);
    howl->pure_hops = doubtful ? howl->pure_hops + 1 : 0;
    howl->waiting[0] = doubtful || !trusting ? (struct gj_loudness){0} : now;

    const bool pressing =
        now.rms > OVER_TALKER * howl->talker.rms || now.peak > OVER_TALKER * howl->talker.peak;
    howl->pressure = gj_larger(0, howl->pressure + (pressing ? 1 : -RELIEF));
    if (!trusting)
        howl->pressure = 0;
    if (howl->pressure < PRESSING_HOPS)
        return GJ_HOWL_CALM;
    const bool beyond_any_voice = now.rms > OVER_TALKER * MOST_TALKER_PEAK / LEAST_CREST;
    return howl->pure_hops >= PURE_HOPS || beyond_any_voice ? GJ_HOWL_TONE : GJ_HOWL_LOUD;
}

void gj_howl_accept(struct gj_howl *howl, struct gj_loudness sound)
{
    learn(&howl->talker, sound, INFINITY);
}

void gj_howl_give_way(struct gj_howl *howl)
{
    learn(&howl->talker, (struct gj_loudness){INFINITY, INFINITY}, OVER_TALKER);
    howl->pressure = 0;
}
