#include "dsp/analysis/localiser.h"

#include "dsp/base/scalar.h"

#define KEEP 0.85F // of a correlogram, each hop

// Heights of a peak, and of its rise over the fit an eighth of a millisecond to either side.
#define CLEAR 0.25F
#define VERY_CLEAR 0.35F
enum { SHOULDER_STEPS = 4 };

// A voice elsewhere is looked for on less evidence than the talker, since it must also stay put.
#define SOME_OTHER 0.35F

void gj_localiser_init(struct gj_localiser *localiser, struct gj_arena *arena,
                       const struct gj_gcc *gcc)
{
    *localiser = (struct gj_localiser){
        .voices.match = gj_gcc_take_match(gcc, arena),
        .others.match = gj_gcc_take_match(gcc, arena),
        .voice_share = GJ_TAKE(arena, float, gcc->bins),
        .other_share = GJ_TAKE(arena, float, gcc->bins),
    };
}

void gj_localiser_forget(struct gj_localiser *localiser)
{
    localiser->voices.weight = localiser->others.weight = 0;
}

// The talker is looked for among all voices, since the bins picked as theirs would fit the steering
// whoever spoke. The cubes leave out the bins that noise has a part in. A talker who has
// moved is partly cancelled too, so the search for other voices passes over a rival only by half.
static void weigh_bins(struct gj_localiser *localiser, const struct gj_evidence *evidence,
                       bool past_rival, size_t bins)
{
    const float *steered = evidence->steered_share, *other = evidence->other_share;
    const float *left = evidence->uncancelled, least = past_rival ? 0 : 1;
    float *voices = localiser->voice_share, *others = localiser->other_share;
#pragma omp simd
    for (size_t k = 0; k < bins; k++) {
        const float elsewhere = other[k] * gj_larger(left[k], (1 + least) / 2);
        const float anywhere = steered[k] * left[k] + other[k] * gj_larger(left[k], least);
        voices[k] = anywhere * anywhere * anywhere;
        others[k] = elsewhere * elsewhere * elsewhere;
    }
}

// Returns whether it has a clear peak.
static bool gather(const struct gj_gcc *gcc, struct gj_correlogram *correlogram, const float *share,
                   bool sounding)
{
    gj_gcc_add(gcc, correlogram, share, correlogram->weight > 0 ? KEEP : 0);
    if (sounding)
        gj_gcc_solve(gcc, correlogram);
    return sounding && correlogram->peak.height > CLEAR;
}

// Diffuse sound, such as a voice's own reverberation, peaks at no delay too, but broadly.
static bool is_sharp(const struct gj_gcc *gcc, const struct gj_correlogram *correlogram,
                     double lead_s)
{
    const int step = gj_gcc_step(gcc, lead_s);
    if (step < SHOULDER_STEPS || step + SHOULDER_STEPS >= GJ_GCC_STEPS)
        return false;
    const float *fit = correlogram->fit + step;
    const float top = gj_larger(fit[0], gj_larger(fit[-1], fit[1]));
    return top - (fit[-SHOULDER_STEPS] + fit[SHOULDER_STEPS]) / 2 > CLEAR;
}

static bool peaks_near(const struct gj_gcc *gcc, const struct gj_correlogram *correlogram,
                       double lead_s)
{
    return fabs(gj_compass_way_s(&gcc->compass, lead_s, correlogram->peak.lead_s)) <
           GJ_SAME_PLACE_S;
}

// The fit at a delay, as a share of the best.
static float share_at(const struct gj_gcc *gcc, const struct gj_correlogram *correlogram,
                      double lead_s)
{
    return correlogram->fit[gj_gcc_step(gcc, lead_s)] / correlogram->peak.height;
}

static float judge_clarity(struct gj_localiser *localiser, const struct gj_gcc *gcc,
                           const struct gj_evidence *evidence)
{
    const float *steered = evidence->steered_share, *other = evidence->other_share;
    const float *weight = gcc->frame.weight;
    const size_t bins = gcc->bins;
    float sound = 0, speech = 0;
#pragma omp simd reduction(+ : sound, speech)
    for (size_t k = 0; k < bins; k++) {
        const float voice = gj_smaller(1, steered[k] + other[k]);
        sound += weight[k];
        speech += weight[k] * voice * voice * voice;
    }
    localiser->sound = KEEP * localiser->sound + sound;
    localiser->speech = KEEP * localiser->speech + speech;
    return localiser->speech / (localiser->sound + GJ_TINY_POWER);
}

static float power_of(const struct gj_gcc *gcc, const float *share)
{
    gcc->transform.array->multiply(gcc->scratch, share, gcc->frame.mask, gcc->bins);
    return gcc->transform.array->dot(gcc->scratch, gcc->frame.power, gcc->bins);
}

// A faint sound takes no credit for the clarity of a louder voice.
static struct gj_sighting sighting(bool found, const struct gj_correlogram *correlogram,
                                   float clarity, float power, float all_voices)
{
    const float share = gj_smaller(1, 3 * power / (all_voices + GJ_TINY_POWER));
    return (struct gj_sighting){found, share * clarity, correlogram->peak.lead_s, power};
}

struct gj_sightings gj_localiser_listen(struct gj_localiser *localiser, const struct gj_gcc *gcc,
                                        struct gj_evidence *evidence, double lead_s,
                                        bool past_rival)
{
    struct gj_correlogram *voices = &localiser->voices, *others = &localiser->others;
    weigh_bins(localiser, evidence, past_rival, gcc->bins);
    const float clarity = judge_clarity(localiser, gcc, evidence);
    const bool any =
        gather(gcc, voices, localiser->voice_share, evidence->steered + evidence->other > 0.5F);
    const bool other = gather(gcc, others, localiser->other_share, evidence->other > SOME_OTHER);
    const bool near = peaks_near(gcc, voices, lead_s);
    const bool sounding =
        any && is_sharp(gcc, voices, lead_s) &&
        (near || (evidence->steered > 0.5F && share_at(gcc, voices, lead_s) > 0.5F));
    const bool misplaced = any && !near && !sounding;
    const bool elsewhere = other && !peaks_near(gcc, others, lead_s);
    const float other_power = power_of(gcc, evidence->other_share) +
                              (misplaced ? power_of(gcc, evidence->steered_share) : 0);
    if (misplaced)
        evidence->steered = 0;
    // Until the leak is learned, the talker leaks into the reference as another voice would.
    if (sounding && near && other && !elsewhere) {
        evidence->steered = gj_smaller(1, evidence->steered + evidence->other);
        gcc->transform.array->add_scaled(evidence->steered_share, evidence->other_share, 1,
                                         gcc->bins);
    }

    const struct gj_correlogram *apart = elsewhere ? others : voices;
    const bool placed = (elsewhere || misplaced) &&
                        apart->peak.height > (elsewhere && !past_rival ? CLEAR : VERY_CLEAR) &&
                        is_sharp(gcc, apart, apart->peak.lead_s);
    // With no other voice to draw it off, a peak that the steering still half fits is the talker's.
    const bool beside = !other && fabs(gj_compass_way_s(&gcc->compass, lead_s,
                                                        voices->peak.lead_s)) < 2 * GJ_SAME_PLACE_S;
    const float power = power_of(gcc, evidence->steered_share);
    const float both = power + (elsewhere ? other_power : 0);
    return (struct gj_sightings){
        sounding,
        sighting(sounding && (near || beside), voices, clarity, power, both),
        sighting(placed, apart, clarity, other_power, misplaced ? other_power : both),
    };
}
