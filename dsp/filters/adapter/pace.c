#include "dsp/filters/adapter/pace.h"

#include "dsp/base/scalar.h"

#define QUIETEST 1e-7F
#define RELEASE_S 1.0
// The reference sets the level, unless the primary is more than four times as large.
#define PRIMARY_SHARE 0.25F

#define QUICK_S 0.01
#define SLOW_S 1.0
#define TALKER_DISCOUNT 0.95F
// No pause counts as quieter than these shares of the output's and the reference's mean power, or
// a few silent moments would outweigh all that follows them.
#define PAUSE_FLOOR 0.01F
#define DEPTH_FLOOR 0.1F

void gj_envelope_init(struct gj_envelope *envelope, double rate)
{
    *envelope = (struct gj_envelope){QUIETEST, (float)exp(-1 / (RELEASE_S * rate))};
}

void gj_envelope_follow(struct gj_envelope *envelope, const float *reference, const float *primary,
                        size_t count, float *gain)
{
    float peak = envelope->peak;
    for (size_t i = 0; i < count; i++) {
        const float now =
            gj_larger(fabsf(reference[i]), PRIMARY_SHARE * fabsf(primary[i]) + QUIETEST);
        peak = gj_larger(now, peak * envelope->release);
        gain[i] = 1 / peak;
    }
    envelope->peak = peak;
}

void gj_pace_init(struct gj_pace *pace, double rate)
{
    const size_t stretch = 32 * (size_t)ceil(rate / 16000);
    const double seconds = (double)stretch / rate;
    *pace = (struct gj_pace){
        .stretch = stretch,
        .quick = (float)-expm1(-seconds / QUICK_S),
        .slow = (float)-expm1(-seconds / SLOW_S),
    };
}

void gj_pace_observe(struct gj_pace *pace, const struct gj_block *block, const float *reference)
{
    float output_energy = pace->output_energy, reference_energy = pace->reference_energy;
    float primary_energy = pace->primary_energy;
    for (size_t i = 0; i < block->count; i++) {
        const float primary = block->primary[GJ_PATH_MAIN][i];
        const float output = primary - block->estimate[GJ_PATH_MAIN][i];
        primary_energy += primary * primary;
        output_energy += output * output;
        reference_energy += reference[i] * reference[i];
    }
    pace->output_energy = output_energy;
    pace->reference_energy = reference_energy;
    pace->primary_energy = primary_energy;
    pace->done += block->count;
    if (pace->done < pace->stretch)
        return;

    // A filter that has gone wrong must not be kept from learning by its own noise.
    output_energy = gj_smaller(output_energy, 2 * primary_energy);
    pace->output_power += pace->quick * (output_energy - pace->output_power);
    pace->mean_output_power += pace->slow * (output_energy - pace->mean_output_power);
    pace->mean_reference_power += pace->slow * (reference_energy - pace->mean_reference_power);
    const float recent = gj_larger(pace->output_power, output_energy);
    const float least =
        PAUSE_FLOOR * pace->mean_output_power + DEPTH_FLOOR * pace->mean_reference_power + 1e-20F;
    pace->weight =
        (1 - TALKER_DISCOUNT * block->talker) * pace->mean_reference_power / (recent + least);
    pace->done = 0;
    pace->primary_energy = pace->output_energy = pace->reference_energy = 0;
}
