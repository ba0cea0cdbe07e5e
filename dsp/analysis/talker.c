#include "dsp/analysis/talker.h"

#include "dsp/base/scalar.h"
#include "dsp/base/settings.h"

#include <string.h>

#define FRONT_SINE 0.225F        // "in front" reaches 13° either way
#define NARROWEST_FRONT_S 42e-6F // allows for microphones that are not quite level
#define WIDEST_FRONT_S 125e-6F
#define SWAY_S 30e-6F // from one frame to the next
#define EDGE_S 12e-6F
#define FIT_SOFTNESS 0.05F

enum { SETTLING_FRAMES = 20 };

void gj_talker_init(struct gj_talker *talker, struct gj_arena *arena, const struct gj_grid *grid,
                    const struct gj_direction *direction)
{
    const size_t bins = grid->bins;
    *talker = (struct gj_talker){
        .bins = {GJ_TAKE(arena, float, bins), GJ_TAKE(arena, float, bins),
                 GJ_TAKE(arena, float, bins), GJ_TAKE(arena, float, bins),
                 GJ_TAKE(arena, float, bins)},
        .grid = *grid,
    };
    gj_tones_init(&talker->tones, arena, direction);
}

// The best fit that a diffuse field gives by itself. Close microphones agree over more of the band.
static float diffuse_fit(const struct gj_direction *direction, float spacing_m)
{
    return gj_smaller(0.55F, 0.15F + 140 / ((float)direction->top_hz * spacing_m));
}

// Exactly 0 outside, since the least presence would in time teach the leak a steady noise.
static float within(float reach_s, float offset_s)
{
    return gj_clip(0.5F + (reach_s - fabsf(offset_s)) / EDGE_S, 0, 1);
}

// A source that never leads still shows as a narrow peak, where a diffuse field is flat.
static float judge_absence(struct gj_talker *talker, const struct gj_direction *direction,
                           float diffuse)
{
    const float *fit = direction->fit + gj_direction_step(direction, talker->usual_lead_s);
    const float height = gj_larger(fit[0], 0.5F * (fit[0] + gj_larger(fit[-1], fit[1])));
    talker->sharpness += 0.25F * (height - 0.5F * (fit[-3] + fit[3]) - talker->sharpness);
    return (1 - talker->presence.lately) *
           gj_soft_above(gj_larger(0.55F, diffuse + 0.15F), height, FIT_SOFTNESS) *
           gj_soft_above(0.28F, talker->sharpness, 0.02F);
}

void gj_talker_listen(struct gj_talker *talker, const struct gj_direction *direction,
                      float spacing_m, float doubt)
{
    const float lead_s = direction->lead_s, best = direction->best;
    const float front_s =
        gj_larger(NARROWEST_FRONT_S, FRONT_SINE * spacing_m / (float)GJ_SOUND_M_PER_S);
    const float in_front =
        gj_larger(within(front_s, lead_s), within(SWAY_S, lead_s - talker->lead_s));
    const float diffuse = diffuse_fit(direction, spacing_m);

    struct gj_presence *presence = &talker->presence;
    presence->leading = in_front * gj_soft_above(best, diffuse + 0.08F, FIT_SOFTNESS);
    presence->alone = in_front * gj_soft_above(best, (diffuse + 1) / 2, FIT_SOFTNESS);
    presence->other = (1 - in_front) * gj_soft_above(best, diffuse + 0.18F, FIT_SOFTNESS);
    presence->lately = gj_larger(0.96F * presence->lately, presence->leading);
    presence->absent = judge_absence(talker, direction, diffuse);
    gj_tones_find(&talker->tones, &talker->grid, direction, front_s);
    talker->rival += 0.007F * (presence->other - talker->rival);

    // While the spacing is in doubt, a talker is followed as far as the widest one would allow.
    const float reach_s = front_s + doubt * (WIDEST_FRONT_S - front_s) - SWAY_S / 2;
    talker->lead_s +=
        0.3F * presence->alone * (gj_clip(lead_s, -reach_s, reach_s) - talker->lead_s);
    talker->usual_lead_s += 0.02F * presence->alone * (talker->lead_s - talker->usual_lead_s);
}

void gj_talker_weigh(struct gj_talker *talker, const struct gj_protect_kernels *kernels,
                     const float *sum, const float *voice, const float *reference)
{
    // The sum counts as well as the voice, or cancelling the talker would hide the talker.
    const struct gj_talker_frame frame = {
        .sum = sum,
        .voice = voice,
        .reference = reference,
        .sum_share = 1.5F * talker->presence.alone,
        .voice_share = talker->presence.leading,
        .rival = 30 * talker->rival,
    };
    kernels->talker(&talker->bins, &frame, talker->grid.bins);

    for (int i = 0; i < talker->tones.count; i++) {
        const size_t bin = talker->tones.bins[i];
        for (size_t k = bin - GJ_TONE_REACH; k <= bin + GJ_TONE_REACH; k++)
            talker->bins.restraint[k] = 1;
    }

    // A noise that was there from the start has no quiet past to rise from.
    if (talker->frames < SETTLING_FRAMES) {
        talker->frames++;
        memcpy(talker->bins.floor, talker->bins.recent, talker->grid.bins * sizeof(float));
    }
}
