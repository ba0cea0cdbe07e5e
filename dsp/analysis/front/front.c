#include "dsp/analysis/front/front.h"

#include "dsp/base/scalar.h"

#include <string.h>

#define SOME_RIVAL 0.01F // share of recent frames

// Of all the sounds from elsewhere, one that rises this far above its own pauses may be a voice.
#define VOICE_RISE 10
#define VOICE_RISE_IN_BEAM 5
#define QUIETEST_RISE 1.03F

// The reference is heard this much ahead of the voice, where the delay allows.
#define REFERENCE_LEAD_S 0.0025

// For the make-up gain. The talker under the noise is cut hardest and cannot be seen: a multiple of
// the noise stands in for it. Frames count by their ratio of talker to noise, up to a limit, so one
// bang cannot outweigh a minute.
#define HIDDEN 1.2F
#define MOST_RATIO 50
#define IDLE_SHARE 0.003F
#define LEARNED_FRAMES 50

#define LEADING_TONE 0.2F // of the frame's power, in one bin
#define SPARED_HZ 500     // either side of a tone, which the short filter smears into it

enum { SETTLING_HOPS = 20 };

void gj_front_analysis_init(struct gj_front_analysis *front, struct gj_arena *arena,
                            const struct gj_grid *grid, const struct gj_gcc *gcc)
{
    *front = (struct gj_front_analysis){
        .grid = *grid,
        .reference = {GJ_TAKE(arena, float, grid->bins), GJ_TAKE(arena, float, grid->bins),
                      GJ_TAKE(arena, float, grid->bins)},
    };
    gj_tones_init(&front->tones, arena, gcc);
    // The window's peak is 2 ms from its end, so that a word's first sound opens the gain.
    gj_framer_init(&front->framer, arena, grid->rate, grid->hop, grid->hop / 8);
    gj_front_analysis_reset(front);
}

void gj_front_analysis_reset(struct gj_front_analysis *front)
{
    gj_wiener_reset(&front->wiener, front->wiener.floor);
    front->make_up = (struct gj_make_up){0};
}

static void fill(float *values, float value, size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        values[k] = value;
}

void gj_front_analysis_judge(struct gj_front_analysis *front, const struct gj_gcc *gcc,
                             const struct gj_correlogram *all, float spacing_m, bool in_beam,
                             struct gj_evidence *evidence)
{
    struct gj_presence *presence = &front->presence;
    gj_presence_judge(presence, gcc, all, spacing_m);
    gj_tones_find(&front->tones, &front->grid, gcc, gj_front_s(spacing_m));
    front->quietest = front->hops < SETTLING_HOPS ? gcc->power
                                                  : gj_clip(QUIETEST_RISE * front->quietest,
                                                            1e-3F * gcc->power, gcc->power);
    evidence->talker = presence->leading;
    evidence->steered = presence->leading;
    evidence->other = gcc->power > (in_beam ? VOICE_RISE_IN_BEAM : VOICE_RISE) * front->quietest
                          ? presence->elsewhere
                          : 0;
    evidence->single_talk = presence->leading / (1 + powf(presence->rival / SOME_RIVAL, 2));

    const size_t bins = front->grid.bins;
    fill(evidence->steered_share, presence->leading, bins);
    fill(evidence->other_share, evidence->other, gcc->bins);
    // The sum counts as well as the output, or cancelling the talker would hide the talker.
    fill(evidence->sum_weight, 1.5F * presence->alone, bins);
    fill(evidence->output_weight, presence->leading, bins);
}

void gj_front_analysis_spare(struct gj_front_analysis *front, const struct gj_gcc *gcc,
                             const struct gj_spare_frame *frame, float *desired)
{
    gcc->kernels->spare(desired, &front->reference, frame, front->grid.bins);
    for (int i = 0; i < front->tones.count; i++)
        fill(desired + front->tones.bins[i] - GJ_TONE_REACH, 1, 2 * GJ_TONE_REACH + 1);

    // A noise that was there from the start has no quiet past to rise from.
    if (front->hops < SETTLING_HOPS) {
        front->hops++;
        memcpy(front->reference.floor, front->reference.recent, front->grid.bins * sizeof(float));
    }
}

bool gj_front_analysis_loses_tone(struct gj_front_analysis *front, const float *sum,
                                  const float *output, float power)
{
    float lost = 0;
    for (int i = 0; i < front->tones.count; i++) {
        const size_t bin = front->tones.bins[i];
        if (sum[bin] > LEADING_TONE * power)
            lost = gj_larger(lost, 1 - output[bin] / sum[bin]);
    }
    front->tone_lost += 0.08F * (lost - front->tone_lost);
    return front->tone_lost > 0.5F;
}

// While the cut is still the one that the frame met.
static void learn_make_up(struct gj_front_analysis *front, float absent)
{
    const struct gj_wiener *wiener = &front->wiener;
    const float share = wiener->loudness / (wiener->loudness + wiener->noisiness + GJ_TINY_POWER);
    // Until the noise has been learned, it looks like a talker.
    const float learned = wiener->evidence / (wiener->evidence + LEARNED_FRAMES);
    const float present = learned * share * (1 - absent * (1 - share));
    float talker[GJ_MASK_BANDS];
#pragma omp simd
    for (int band = 0; band < GJ_MASK_BANDS; band++) {
        const float ratio = wiener->voice[band] / (wiener->noise[band] + GJ_TINY_POWER);
        talker[band] = present * (gj_clip(ratio - 1, 0, MOST_RATIO) + HIDDEN);
    }
    gj_make_up_learn(&front->make_up, talker, wiener->cut, 1, IDLE_SHARE);
}

static void apply_make_up(struct gj_front_analysis *front)
{
    const struct gj_wiener *wiener = &front->wiener;
    gj_make_up_gains(&front->make_up, front->gains);
#pragma omp simd
    for (int band = 0; band < GJ_MASK_BANDS; band++) {
        // A band that holds only noise must not end up louder than it came in.
        const float gain = front->gains[band], talker = wiener->talker[band];
        const float sure = talker / (talker + 2 * wiener->noise[band] + GJ_TINY_POWER);
        front->gains[band] = gj_smaller(wiener->cut[band] * gain, 1 + (gain - 1) * sure * sure);
    }
}

// Where there is no noise the reference holds only the talker's echoes, and the voice is left
// alone. So is a steady tone.
static void spare_bands(struct gj_front_analysis *front, const float *desired)
{
    const struct gj_filterbank *bank = &front->framer.bank;
    const size_t reach = gj_grid_bin(&front->grid, SPARED_HZ);
    for (size_t band = 0; band < bank->n_bands; band++) {
        // The grid has two bins for each of the framer's.
        const size_t middle = 2 * bank->spans[band].first + bank->spans[band].count - 1;
        front->gains[band] += desired[middle] * (1 - front->gains[band]);
        for (int i = 0; i < front->tones.count; i++)
            if (middle + reach >= front->tones.bins[i] && middle <= front->tones.bins[i] + reach)
                front->gains[band] = 1;
    }
}

void gj_front_analysis_step(struct gj_front_analysis *front, const struct gj_signals *signals,
                            const float *desired, bool learning)
{
    const size_t lead = gj_grid_frames(&front->grid, REFERENCE_LEAD_S) + signals->blocker;
    float output[GJ_MASK_BANDS], reference[GJ_MASK_BANDS];
    gj_framer_run(&front->framer, signals->guarded, 0, output);
    gj_framer_run(&front->framer, signals->reference,
                  signals->canceller > lead ? signals->canceller - lead : 0, reference);
    gj_wiener_listen(&front->wiener, output, reference);
    if (learning) {
        gj_wiener_learn(&front->wiener, front->presence.absent);
        learn_make_up(front, front->presence.absent);
    }
    gj_wiener_decide(&front->wiener);
    apply_make_up(front);
    spare_bands(front, desired);
}
