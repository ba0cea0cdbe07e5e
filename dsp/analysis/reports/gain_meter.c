#include "dsp/analysis/reports/gain_meter.h"

#include "dsp/base/scalar.h"

#include <sys/param.h>

#define KEEP 0.99F         // 1.6 s
#define BAND_EDGE 1.122462 // a sixth of an octave
#define MOST_DOUBT 0.99F   // of a pause in one bin, while the talker speaks in others
#define PAUSE_NOISE 0.8F   // of what a pause holds; the rest is the talker's reverberation
#define DISTORTION 2e-5F   // of the talker, by gains that move

// Noise this far below the talker cannot be told from the talker's own reverberation.
#define FAINTEST_NOISE 0.06F

void gj_gain_meter_listen(struct gj_gain_meter *meter, const struct gj_gain_frame *frame)
{
#pragma omp simd
    for (int k = 0; k < GJ_METER_BINS; k++) {
        const float output = frame->output[k], gain = frame->gain[k] * frame->gain[k];
        const float rest = gj_larger(0, 1 - frame->share[k]), absent = rest * rest * rest * rest;
        const float pause = absent * (1 - MOST_DOUBT * frame->talker);
        meter->pauses[k] = KEEP * meter->pauses[k] + pause;
        meter->pause_heard[k] = KEEP * meter->pause_heard[k] + pause * frame->heard[k];
        meter->pause_output[k] = KEEP * meter->pause_output[k] + pause * output;
        meter->pause_root[k] = KEEP * meter->pause_root[k] + pause * sqrtf(sqrtf(output));
        // Under the talker the noise is taken from the pauses, as a mean of fourth roots, which a
        // rival's few loud syllables do not rule.
        const float root = meter->pause_root[k] / (meter->pauses[k] + GJ_TINY_POWER);
        const float usual = PAUSE_NOISE * root * root * root * root;
        const float noise = gj_smaller(output, absent * output + (1 - rest) * usual);
        meter->talker_in[k] = KEEP * meter->talker_in[k] + (output - noise);
        meter->talker_out[k] = KEEP * meter->talker_out[k] + (output - noise) * gain;
        meter->noise_in[k] = KEEP * meter->noise_in[k] + noise;
        meter->noise_out[k] = KEEP * meter->noise_out[k] + noise * gain + rest * frame->added[k];
    }
    meter->talking += (1 - KEEP) * (frame->talker - meter->talking);
}

static float total(const float *values, size_t first, size_t end)
{
    float sum = GJ_TINY_POWER;
#pragma omp simd reduction(+ : sum)
    for (size_t k = first; k < end; k++)
        sum += values[k];
    return sum;
}

void gj_gain_meter_report(const struct gj_gain_meter *meter, const struct gj_grid *grid,
                          struct gj_report *report)
{
    // With nobody speaking it is the noise's fall, and so it tends to that in a long pause.
    const float heard = gj_smaller(1, 10 * meter->talking);
    double gain_db[GJ_BANDS] = {0}, noise_share[GJ_BANDS] = {0};
    for (int band = 0; band < gj_band_count(grid->rate); band++) {
        const size_t first = gj_grid_bin(grid, gj_band_centre_hz[band] / BAND_EDGE);
        const size_t end =
            MIN(gj_grid_bin(grid, gj_band_centre_hz[band] * BAND_EDGE) + 1, GJ_METER_BINS);
        const float talker_in = total(meter->talker_in, first, end);
        const float talker_out = total(meter->talker_out, first, end);
        const float cancelled =
            total(meter->pause_heard, first, end) / total(meter->pause_output, first, end);
        const float noise_in = cancelled * total(meter->noise_in, first, end);
        const float noise_out = total(meter->noise_out, first, end) + DISTORTION * talker_out;
        gain_db[band] =
            10 / M_LN10 * (heard * logf(talker_out / talker_in) + logf(noise_in / noise_out));
        noise_share[band] = noise_in / (noise_in + talker_in);
        report->band_gain_db[band] = (float)gain_db[band];
    }
    report->gain_db = (float)gj_bands_weigh(gain_db, grid->rate);
    report->gain_known = total(meter->noise_in, 0, GJ_METER_BINS) > 2 * GJ_TINY_POWER &&
                         gj_bands_weigh(noise_share, grid->rate) > FAINTEST_NOISE;
}
