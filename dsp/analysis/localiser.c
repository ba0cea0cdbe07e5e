#include "dsp/analysis/localiser.h"

#include "dsp/base/scalar.h"

#include <stdlib.h>

#define KEEP 0.85F // of a correlogram, each hop

// Heights of a peak, and of its rise over the fit an eighth of a millisecond to either side.
#define CLEAR 0.25F
#define VERY_CLEAR 0.35F
enum { SHOULDER_STEPS = 4 };
#define RUNNER_UP 0.85F // of a peak

// Of all the sound from one direction, the share that must be a voice. A loud noise has some bins
// that are mistaken for one.
#define VOICED 0.08F

// A voice elsewhere is looked for on less evidence than the talker, since it must also stay put.
#define SOME_OTHER 0.35F

void gj_localiser_init(struct gj_localiser *localiser, struct gj_arena *arena,
                       const struct gj_gcc *gcc)
{
    *localiser = (struct gj_localiser){
        .everything.match = gj_spectrum_take(arena, gcc->bins),
        .voices.match = gj_spectrum_take(arena, gcc->bins),
        .others.match = gj_spectrum_take(arena, gcc->bins),
        .voice_share = GJ_TAKE(arena, float, gcc->bins),
        .other_share = GJ_TAKE(arena, float, gcc->bins),
    };
}

void gj_localiser_forget(struct gj_localiser *localiser)
{
    localiser->everything.weight = localiser->voices.weight = localiser->others.weight = 0;
}

// The talker is looked for among all voices, since the bins picked as theirs would fit the steering
// whoever spoke. The cubes leave out the bins that noise has a part in. A talker who has
// moved is partly cancelled too, so the search for other voices unmasks only by half.
static void weigh_bins(struct gj_localiser *localiser, const struct gj_evidence *evidence,
                       bool unmasking, size_t bins)
{
    const float *steered = evidence->steered_share, *other = evidence->other_share;
    const float *left = evidence->uncancelled, least = unmasking ? 0 : 1;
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

static bool peaks_near(const struct gj_correlogram *correlogram, double lead_s)
{
    return fabs(correlogram->peak.lead_s - lead_s) < GJ_SAME_PLACE_S;
}

// The fit at a delay, as a share of the best.
static float share_at(const struct gj_gcc *gcc, const struct gj_correlogram *correlogram,
                      double lead_s)
{
    return correlogram->fit[gj_gcc_step(gcc, lead_s)] / correlogram->peak.height;
}

// A narrow band of sound, such as a sibilant, fits several delays.
static bool is_ambiguous(const struct gj_gcc *gcc, const struct gj_correlogram *correlogram)
{
    const int top = gj_gcc_step(gcc, correlogram->peak.lead_s);
    for (int step = 0; step < GJ_GCC_STEPS; step++)
        if (abs(step - top) > SHOULDER_STEPS &&
            correlogram->fit[step] > RUNNER_UP * correlogram->peak.height)
            return true;
    return false;
}

static bool is_voiced(const struct gj_gcc *gcc, struct gj_correlogram *everything,
                      const struct gj_correlogram *voice)
{
    gj_gcc_solve(gcc, everything);
    const float sound = everything->weight * everything->fit[gj_gcc_step(gcc, voice->peak.lead_s)];
    return voice->weight * voice->peak.height > VOICED * sound;
}

struct gj_sighting gj_localiser_listen(struct gj_localiser *localiser, const struct gj_gcc *gcc,
                                       struct gj_evidence *evidence, double lead_s, bool unmasking)
{
    struct gj_correlogram *voices = &localiser->voices, *others = &localiser->others;
    weigh_bins(localiser, evidence, unmasking, gcc->bins);
    gather(gcc, &localiser->everything, NULL, false);
    const bool any =
        gather(gcc, voices, localiser->voice_share, evidence->steered + evidence->other > 0.5F);
    const bool other = gather(gcc, others, localiser->other_share, evidence->other > SOME_OTHER);
    const bool near = peaks_near(voices, lead_s);

    struct gj_sighting seen = {.talker_lead_s = voices->peak.lead_s};
    seen.talker = any && is_sharp(gcc, voices, lead_s) &&
                  (near || (evidence->steered > 0.5F && share_at(gcc, voices, lead_s) > 0.5F));
    seen.leading = seen.talker && near;
    const bool misplaced = any && !near && !seen.talker;
    if (misplaced)
        evidence->steered = 0;
    // Until the leak is learned, the talker leaks into the reference as another voice would.
    if (seen.leading && other && peaks_near(others, lead_s)) {
        evidence->steered = gj_smaller(1, evidence->steered + evidence->other);
        gcc->transform.array->add_scaled(evidence->steered_share, evidence->other_share, 1,
                                         gcc->bins);
    }

    const bool elsewhere = other && !peaks_near(others, lead_s);
    const struct gj_correlogram *found = elsewhere ? others : voices;
    seen.other_lead_s = found->peak.lead_s;
    seen.other = (elsewhere || misplaced) &&
                 found->peak.height > (elsewhere && !unmasking ? CLEAR : VERY_CLEAR) &&
                 is_sharp(gcc, found, seen.other_lead_s) && !is_ambiguous(gcc, found) &&
                 (unmasking || is_voiced(gcc, &localiser->everything, found));
    return seen;
}
