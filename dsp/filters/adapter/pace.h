// How strongly a model should learn from each moment, and at what level it should see it.
#pragma once

#include "dsp/filters/adapter/model.h"

// The peak level of the signals, rising at once and falling slowly.
struct gj_envelope {
    float peak;
    float release;
};

GJ_REALTIME void gj_envelope_init(struct gj_envelope *envelope, double rate);

// Writes the gain that keeps each new pair of samples within -1 to 1.
GJ_REALTIME void gj_envelope_follow(struct gj_envelope *envelope, const float *reference,
                                    const float *primary, size_t count, float *gain);

// Weighs each stretch of about 2 ms by the inverse of the output's recent power. That is the
// maximum-likelihood rule for a voice, and it makes a filter learn from the talker's pauses.
struct gj_pace {
    size_t stretch; // samples
    size_t done;    // of the present stretch
    float weight;
    float quick, slow; // shares of a new stretch in the two kinds of mean
    float primary_energy, output_energy, reference_energy;
    float output_power, mean_output_power, mean_reference_power;
};

GJ_REALTIME void gj_pace_init(struct gj_pace *pace, double rate);

// Takes a block that ends within the present stretch, after the model has run. `reference` is the
// block's newest samples.
GJ_REALTIME void gj_pace_observe(struct gj_pace *pace, const struct gj_block *block,
                                 const float *reference);
