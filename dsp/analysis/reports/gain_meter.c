#include "dsp/analysis/reports/gain_meter.h"

#include "dsp/base/scalar.h"

#define KEEP 0.99F         // 1.6 s
#define BAND_EDGE 1.122462 // a sixth of an octave

#define MOST_OVER_PAUSES 1.1F
#define DISTORTION 2e-5F // of the talker, by gains that move

// Noise this far below the talker cannot be told from the talker's own reverberation.
#define FAINTEST_NOISE 0.06F

// Without the network, the talker's share is by the Wiener filter's estimate or else by direction.
static void split_by_direction(struct gj_band_split *split, const struct gj_analysis *analysis)
{
    const struct gj_filterbank *bank = &analysis->voice.features.frame.bank;
    const struct gj_wiener *wiener = &analysis->front.wiener;
    gj_filterbank_gather(bank, split->sum, analysis->sum_power);
    gj_filterbank_gather(bank, split->output, analysis->output_power);
    for (int band = 0; band < GJ_MASK_BANDS; band++) {
        const float talker = wiener->talker[band];
        split->share[band] = analysis->cues.gains
                                 ? talker / (talker + wiener->noise[band] + GJ_TINY_POWER)
                                 : analysis->presence.lately;
        split->gain[band] = analysis->front.gains[band];
    }
}

void gj_gain_meter_listen(struct gj_gain_meter *meter, const struct gj_analysis *analysis)
{
    struct gj_band_split frame = analysis->split, *split = &frame;
    if (!analysis->by_voice)
        split_by_direction(split, analysis);
    for (int band = 0; band < GJ_MASK_BANDS && !analysis->cues.gains; band++)
        split->gain[band] = 1;
    const float silent =
        analysis->by_voice ? 1 - analysis->evidence.talker : analysis->presence.absent;
#pragma omp simd
    for (int band = 0; band < GJ_MASK_BANDS; band++) {
        const float share = split->share[band], output = split->output[band];
        const float gain = split->gain[band] * split->gain[band], rest = silent * (1 - share);
        const float fourth = rest * rest * rest * rest, pause = fourth * fourth * fourth;
        meter->pauses[band] = KEEP * meter->pauses[band] + pause;
        meter->pause_sum[band] = KEEP * meter->pause_sum[band] + pause * split->sum[band];
        meter->pause_output[band] = KEEP * meter->pause_output[band] + pause * output;
        // A share is never quite 1, so under a loud talker the noise is taken from the pauses.
        const float usual = meter->pause_output[band] / (meter->pauses[band] + GJ_TINY_POWER);
        const float noise =
            gj_smaller((1 - share) * output, MOST_OVER_PAUSES * usual + pause * output);
        meter->talker_in[band] = KEEP * meter->talker_in[band] + share * output;
        meter->talker_out[band] = KEEP * meter->talker_out[band] + share * output * gain;
        meter->noise_in[band] = KEEP * meter->noise_in[band] + noise;
        meter->noise_out[band] = KEEP * meter->noise_out[band] + noise * gain;
        meter->echo[band] = KEEP * meter->echo[band] + split->echo[band];
    }
    meter->talking += (1 - KEEP) * (analysis->evidence.talker - meter->talking);
}

void gj_gain_meter_report(const struct gj_gain_meter *meter, double rate, struct gj_report *report)
{
    // With nobody speaking it is the noise's fall, and so it tends to that in a long pause.
    const float heard = gj_smaller(1, 10 * meter->talking);
    double gain_db[GJ_BANDS] = {0}, noise_share[GJ_BANDS] = {0};
    for (int third = 0; third < gj_band_count(rate); third++) {
        const int first = gj_filterbank_band(gj_band_centre_hz[third] / BAND_EDGE);
        const int last = gj_filterbank_band(gj_band_centre_hz[third] * BAND_EDGE);
        float talker_in = GJ_TINY_POWER, talker_out = GJ_TINY_POWER;
        float noise_in = GJ_TINY_POWER, noise_out = GJ_TINY_POWER;
        for (int band = first; band <= last; band++) {
            talker_in += meter->talker_in[band];
            talker_out += meter->talker_out[band];
            noise_in += meter->echo[band] +
                        meter->noise_in[band] * ((meter->pause_sum[band] + GJ_TINY_POWER) /
                                                 (meter->pause_output[band] + GJ_TINY_POWER));
            noise_out += meter->noise_out[band] + DISTORTION * meter->talker_out[band];
        }
        gain_db[third] =
            10 / M_LN10 * (heard * logf(talker_out / talker_in) + logf(noise_in / noise_out));
        noise_share[third] = noise_in / (noise_in + talker_in);
        report->band_gain_db[third] = (float)gain_db[third];
    }
    report->gain_db = (float)gj_bands_weigh(gain_db, rate);
    report->gain_known =
        meter->noise_in[0] > GJ_TINY_POWER && gj_bands_weigh(noise_share, rate) > FAINTEST_NOISE;
}
