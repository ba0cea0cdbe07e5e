#include "dsp/analysis/front/presence.h"

#include "dsp/base/scalar.h"
#include "dsp/base/settings.h"

#define FRONT_SINE 0.225F        // 13° either way
#define NARROWEST_FRONT_S 42e-6F // allows for microphones that are not quite level
#define EDGE_S 12e-6F
#define FIT_SOFTNESS 0.05F

float gj_front_s(float spacing_m)
{
    return gj_larger(NARROWEST_FRONT_S, FRONT_SINE * spacing_m / (float)GJ_SOUND_M_PER_S);
}

// A source that never leads still shows as a narrow peak, where a diffuse field is flat.
static float judge_absence(struct gj_presence *presence, const float *fit, float diffuse)
{
    const float height = gj_larger(fit[0], 0.5F * (fit[0] + gj_larger(fit[-1], fit[1])));
    presence->sharpness += 0.25F * (height - 0.5F * (fit[-3] + fit[3]) - presence->sharpness);
    return (1 - presence->lately) *
           gj_soft_above(gj_larger(0.55F, diffuse + 0.15F), height, FIT_SOFTNESS) *
           gj_soft_above(0.28F, presence->sharpness, 0.02F);
}

void gj_presence_judge(struct gj_presence *presence, const struct gj_gcc *gcc,
                       const struct gj_correlogram *all, float spacing_m)
{
    // Exactly 0 outside, since the least presence would in time teach the leak a steady noise.
    const float offset_s =
        (float)fabs(gj_compass_way_s(&gcc->compass, gcc->steer_s, all->peak.lead_s));
    const float best = all->peak.height;
    const float in_front = gj_clip(0.5F + (gj_front_s(spacing_m) - offset_s) / EDGE_S, 0, 1);
    // The best fit that a diffuse field gives. Close microphones agree over more of the band.
    const float diffuse = gj_smaller(0.55F, 0.15F + 140 / ((float)gcc->top_hz * spacing_m));

    const float clear = gj_soft_above(best, diffuse + 0.08F, FIT_SOFTNESS);
    presence->leading = in_front * clear;
    presence->elsewhere = clear - presence->leading;
    presence->alone = in_front * gj_soft_above(best, (diffuse + 1) / 2, FIT_SOFTNESS);
    presence->other = (1 - in_front) * gj_soft_above(best, diffuse + 0.18F, FIT_SOFTNESS);
    presence->lately = gj_larger(0.96F * presence->lately, presence->leading);
    presence->absent = judge_absence(presence, all->fit + gj_gcc_step(gcc, gcc->steer_s), diffuse);
    presence->rival += 0.007F * (presence->other - presence->rival);
}
