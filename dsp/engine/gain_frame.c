#include "dsp/engine/gain_frame.h"

#include <math.h>
#include <sys/param.h>

_Static_assert((int)GJ_METER_BINS == (int)GJ_ENHANCER_BINS, "the meter reads the enhancer's bins");

static void take_enhanced(struct gj_gain_frame *frame, const struct gj_enhancer *enhancer)
{
    const struct gj_enhancer_spectra *spectra = &enhancer->spectra[GJ_PATH_MAIN];
    const struct gj_spectrum output = spectra->parts[GJ_PART_OUTPUT], echo = spectra->echo;
    const struct gj_spectrum removed = spectra->parts[GJ_PART_REMOVED];
    const float *gains = enhancer->network.outputs + GJ_NOW_GAINS * GJ_ENHANCER_BINS;
    const float floor = enhancer->floor;
#pragma omp simd
    for (int k = 0; k < GJ_METER_BINS; k++) {
        const float re = output.re[k] + removed.re[k], im = output.im[k] + removed.im[k];
        frame->heard[k] = re * re + im * im + echo.re[k] * echo.re[k] + echo.im[k] * echo.im[k];
        frame->output[k] = enhancer->power[k];
        frame->share[k] = gains[k];
        frame->gain[k] = floor + (1 - floor) * gains[k];
    }
}

// `late` has gains of its own, and also mixes in two signals that hold little of the talker.
static void take_late(struct gj_gain_frame *frame, const struct gj_enhancer *enhancer)
{
    const float *gains = enhancer->network.outputs + GJ_LATE_GAINS * GJ_ENHANCER_BINS;
    const float floor = enhancer->floor;
#pragma omp simd
    for (int k = 0; k < GJ_METER_BINS; k++) {
        frame->share[k] = (frame->share[k] + gains[k]) / 2;
        frame->gain[k] = floor + (1 - floor) * gains[k];
    }
    const struct gj_spectrum *parts = enhancer->spectra[GJ_PATH_MAIN].parts;
    for (int part = GJ_PART_REMOVED; part <= GJ_PART_DIFFERENCE; part++) {
        const float *re = enhancer->network.outputs + (GJ_PART_WEIGHTS + 2 * part) * GJ_METER_BINS;
        const float *im = re + GJ_METER_BINS;
        const struct gj_spectrum z = parts[part];
#pragma omp simd
        for (int k = 0; k < GJ_METER_BINS; k++)
            frame->added[k] +=
                (re[k] * re[k] + im[k] * im[k]) * (z.re[k] * z.re[k] + z.im[k] * z.im[k]);
    }
}

static void take_analysed(struct gj_gain_frame *frame, const struct gj_chain *chain)
{
    const struct gj_analysis *analysis = &chain->analysis;
    const struct gj_filterbank *bank = &analysis->voice.features.frame.bank;
    const struct gj_transform *transform = &analysis->transform;
    const size_t bins = MIN(GJ_METER_BINS, chain->grid.bins);
    const float *gains = analysis->cues.gains;
    const struct gj_wiener *wiener = &analysis->front.wiener;
    float shares[GJ_MASK_BANDS];
    for (int band = 0; band < GJ_MASK_BANDS; band++) {
        const float talker = wiener->talker[band];
        shares[band] = analysis->by_voice ? analysis->voice.network.outputs.bands[GJ_GAIN_NOW][band]
                       : gains            ? talker / (talker + wiener->noise[band] + GJ_TINY_POWER)
                                          : 1 - analysis->front.presence.absent;
    }
    gj_filterbank_spread(bank, frame->share, shares, bins);
    if (gains)
        gj_filterbank_spread(bank, frame->gain, gains, bins);
    float re[GJ_METER_BINS] = {0}, im[GJ_METER_BINS] = {0};
    if (chain->echo_frames > 0)
        gj_transform_frame(transform, gj_history_last(&chain->removed_echo, transform->size),
                           analysis->window, (struct gj_spectrum){re, im}, bins);
    for (size_t k = 0; k < bins; k++) {
        frame->heard[k] = analysis->sum_power[k] + re[k] * re[k] + im[k] * im[k];
        frame->output[k] = analysis->output_power[k];
        frame->gain[k] = gains ? frame->gain[k] : 1;
    }
}

void gj_gain_frame_take(struct gj_gain_frame *frame, const struct gj_chain *chain)
{
    *frame = (struct gj_gain_frame){.talker = chain->analysis.evidence.talker};
    if (chain->postfilter.enhancing)
        take_enhanced(frame, &chain->postfilter.enhancer);
    else
        take_analysed(frame, chain);
    if (gj_postfilter_is_late(&chain->postfilter))
        take_late(frame, &chain->postfilter.enhancer);
}
