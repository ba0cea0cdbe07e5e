#include "dsp/analysis/voice/voice.h"

#include "dsp/base/scalar.h"

#include <string.h>

enum { MEAN_FRAMES = 250, PAUSE_FRAMES = 30 };

// The network was trained on scenes of 10 s. With a longer memory it grows sure, in a long pause,
// that nobody will speak, and misses the next word.
enum { MEMORY_FRAMES = 500 };

#define RELEASE 0.98F // of the talker's peak, each frame

#define SUM_WEIGHT 3 // of a wanted voice in the sum, as the canceller's observation noise

// The talker's magnitude over the noise's, from which a room is quiet.
#define QUIET_RATIO 6

void gj_voice_analysis_init(struct gj_voice_analysis *voice, struct gj_arena *arena,
                            const struct gj_grid *grid)
{
    gj_voice_features_init(&voice->features, arena, grid);
    gj_network_init(&voice->network, arena);
}

void gj_voice_analysis_retune(struct gj_voice_analysis *voice, float floor, size_t look_ahead)
{
    voice->floor = floor;
    voice->hindsight = gj_smaller(1, (float)look_ahead / (float)voice->features.grid.hop);
}

static void remember_frame(struct gj_voice_analysis *voice)
{
    memmove(voice->past + 1, voice->past, GJ_HINDSIGHT_FRAMES * sizeof *voice->past);
    memcpy(voice->past->output, voice->features.output_power, sizeof voice->past->output);
    memcpy(voice->past->sum, voice->features.sum_power, sizeof voice->past->sum);
}

// Frames count against the talker's recent peak, so that one bang cannot outweigh a minute.
static void learn_talker(struct gj_voice_analysis *voice)
{
    const struct gj_network_outputs *outputs = &voice->network.outputs;
    const float *output = voice->past[GJ_HINDSIGHT_FRAMES].output;
    const float speaking =
        outputs->frame[GJ_WANTED_VOICE_NOW] * outputs->frame[GJ_WANTED_VOICE_NOW];
    float talker[GJ_MASK_BANDS], total = GJ_TINY_POWER;
#pragma omp simd reduction(+ : total)
    for (int band = 0; band < GJ_MASK_BANDS; band++) {
        talker[band] = outputs->bands[GJ_WANTED_SHARE][band] * output[band];
        total += talker[band];
    }
    voice->envelope = gj_larger(total, RELEASE * voice->envelope);
    voice->spoken += speaking * (1 - voice->spoken / MEAN_FRAMES);
    const float rate = speaking / (voice->spoken + 1e-6F), inverse = 1 / voice->envelope;
    voice->log_level += rate * (logf(voice->envelope) - voice->log_level);
    const float level = expf(voice->log_level);
#pragma omp simd
    for (int band = 0; band < GJ_MASK_BANDS; band++) {
        voice->shape[band] += rate * (inverse * talker[band] - voice->shape[band]);
        voice->talker_power[band] = level * voice->shape[band];
    }
}

// 1 where the noise is well below the talker by QUIET_RATIO, and 0 where it is well
// above.
static float is_faint(float noise, float talker)
{
    const float over = gj_smaller(100, QUIET_RATIO * noise / talker),
                fourth = over * over * over * over;
    return 1 / (1 + fourth * fourth);
}

static void learn_noise(struct gj_voice_analysis *voice)
{
    const struct gj_network_outputs *outputs = &voice->network.outputs;
    const struct gj_past_frame *frame = &voice->past[GJ_HINDSIGHT_FRAMES];
    const float silent = 1 - outputs->frame[GJ_WANTED_VOICE_NOW];
    float noise = 0, talker = GJ_TINY_POWER;
#pragma omp simd reduction(+ : noise, talker)
    for (int band = 0; band < GJ_MASK_BANDS; band++) {
        const float rest = silent * (1 - outputs->bands[GJ_WANTED_SHARE][band]);
        const float pause = rest * rest * rest * rest;
        voice->pauses[band] += pause * (1 - voice->pauses[band] / PAUSE_FRAMES);
        const float rate = pause / (voice->pauses[band] + 1e-6F);
        voice->noise_power[band] += rate * (frame->sum[band] - voice->noise_power[band]);
        noise += sqrtf(voice->noise_power[band]);
        talker += sqrtf(voice->talker_power[band]);
    }
    // A rival is a noise, however quiet the pauses.
    voice->quiet = voice->features.inputs.frame[GJ_KEEP_EVERY_VOICE] * is_faint(noise, talker);
}

static void choose_gains(struct gj_voice_analysis *voice)
{
    const float *now = voice->network.outputs.bands[GJ_GAIN_NOW];
    const float *past = voice->network.outputs.bands[GJ_GAIN_PAST];
    const float hindsight = voice->hindsight, floor = voice->floor;
    float *gains = voice->gains;
#pragma omp simd
    for (int band = 0; band < GJ_MASK_BANDS; band++)
        gains[band] = gj_larger(floor, now[band] + hindsight * (past[band] - now[band]));
}

const float *gj_voice_analysis_step(struct gj_voice_analysis *voice,
                                    const struct gj_signals *signals, bool keep_every_voice)
{
    gj_voice_features_take(&voice->features, signals, keep_every_voice);
    if (voice->features.frames == 1)
        gj_network_restart(&voice->network);
    gj_network_fade(&voice->network, 1 - 1.0F / MEMORY_FRAMES);
    gj_network_step(&voice->network, &voice->features.inputs);
    remember_frame(voice);

    choose_gains(voice);
    learn_talker(voice);
    learn_noise(voice);
    return voice->gains;
}

void gj_voice_analysis_judge(const struct gj_voice_analysis *voice, struct gj_evidence *evidence)
{
    const struct gj_network_outputs *outputs = &voice->network.outputs;
    float steered[GJ_MASK_BANDS], other[GJ_MASK_BANDS];
    const float every = voice->features.inputs.frame[GJ_KEEP_EVERY_VOICE];
    float sum_weight[GJ_MASK_BANDS], output_weight[GJ_MASK_BANDS];
#pragma omp simd
    for (int band = 0; band < GJ_MASK_BANDS; band++) {
        const float wanted = outputs->bands[GJ_WANTED_SHARE][band];
        const float at_steering = outputs->bands[GJ_STEERED_SHARE][band];
        const float elsewhere = outputs->bands[GJ_OTHER_SHARE][band];
        steered[band] = at_steering;
        other[band] = elsewhere;
        // The sum counts as well as the output, or cancelling the talker would hide the talker.
        const float kept = gj_smaller(1, at_steering + every * elsewhere);
        sum_weight[band] = SUM_WEIGHT * kept * kept;
        output_weight[band] = wanted / (1.1F - wanted);
    }
    evidence->talker = outputs->frame[GJ_WANTED_VOICE_NOW];
    evidence->steered = outputs->frame[GJ_STEERED_VOICE_NOW];
    evidence->other = outputs->frame[GJ_OTHER_VOICE_NOW];
    evidence->single_talk = evidence->talker * voice->quiet;

    const struct gj_filterbank *bank = &voice->features.frame.bank;
    const size_t bins = voice->features.grid.bins;
    gj_filterbank_spread(bank, evidence->steered_share, steered, bins);
    gj_filterbank_spread(bank, evidence->other_share, other, bins);
    gj_filterbank_spread(bank, evidence->sum_weight, sum_weight, bins);
    gj_filterbank_spread(bank, evidence->output_weight, output_weight, bins);
    // With next to no noise, a canceller could only change the talker's own reverberation.
    for (size_t k = 0; k < bins; k++)
        evidence->desired[k] = voice->quiet;
}
