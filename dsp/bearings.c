#include "dsp/bearings.h"

#include "dsp/front/steer.h"
#include "dsp/scalar.h"

#include <string.h>

#define NOISE_RATE 0.015F // about a second
#define LEAST_NOISE_VOTES 0.05F
#define AIM_S 3.0
#define CLEAR_FIT 0.4F
#define LEAST_AIM_SHARE 0.65F // two voices at once give no answer
enum { LEAST_AIM_FRAMES = 15 };

struct peak {
    double lead_s; // with the steering put back
    float votes, all_votes;
};

// Between the two nearest steps, so that the peak can be read more finely than a step.
static void vote(float *votes, const struct gj_direction *direction, float weight)
{
    const float place = direction->lead_s / direction->step_s + GJ_DIRECTION_REACH;
    const int below = (int)place;
    votes[below] += weight * ((float)below + 1 - place);
    votes[below + 1] += weight * (place - (float)below);
}

static struct peak find_peak(const float *votes, const struct gj_analysis *analysis)
{
    struct peak peak = {0};
    for (int i = 1; i < GJ_DIRECTION_STEPS - 1; i++) {
        const float near = votes[i - 1] + votes[i] + votes[i + 1];
        peak.all_votes += votes[i];
        if (near > peak.votes) {
            const float steps =
                (float)(i - GJ_DIRECTION_REACH) + (votes[i + 1] - votes[i - 1]) / near;
            peak.votes = near;
            peak.lead_s = analysis->steer_s + steps * analysis->direction.step_s;
        }
    }
    return peak;
}

void gj_bearings_start_aim(struct gj_bearings *bearings, const struct gj_grid *grid)
{
    memset(bearings->aim_votes, 0, sizeof bearings->aim_votes);
    bearings->aim_frames_heard = 0;
    bearings->aim_hops_left = (int)(AIM_S / grid->hop_s);
}

static void finish_aim(struct gj_bearings *bearings, const struct gj_analysis *analysis)
{
    const struct peak peak = find_peak(bearings->aim_votes, analysis);
    const double path_m = fabs(peak.lead_s) * GJ_SOUND_M_PER_S;
    const double spacing_m = gj_analysis_spacing_m(analysis);
    // A spacing that the user gave stands unless the talker is clearly beyond it.
    const bool too_small = path_m > (analysis->told_m > 0 ? 1.15 : 1) * spacing_m;
    bearings->aim = (struct gj_aim){
        .count = bearings->aim.count + 1,
        .found = bearings->aim_frames_heard >= LEAST_AIM_FRAMES &&
                 peak.votes > LEAST_AIM_SHARE * peak.all_votes && path_m * 100 < GJ_MAX_SPACING_CM,
        .steer_deg = (float)gj_steer_angle_deg(peak.lead_s, spacing_m),
        .spacing_cm = (float)(100 * (too_small ? path_m : analysis->told_m)),
    };
}

void gj_bearings_listen(struct gj_bearings *bearings, const struct gj_analysis *analysis)
{
    const struct gj_direction *direction = &analysis->direction;
    const struct gj_array_kernels *array = analysis->transform.array;
    array->scale(bearings->noise_votes, bearings->noise_votes, 1 - NOISE_RATE, GJ_DIRECTION_STEPS);
    vote(bearings->noise_votes, direction, NOISE_RATE * analysis->talker.presence.other);

    // A voice stands above the background, and so outvotes a steady noise that leads more often.
    const float level = direction->power;
    bearings->floor = gj_smaller(level, bearings->floor + 0.01F * (level - bearings->floor));
    if (bearings->aim_hops_left == 0)
        return;
    if (direction->best > CLEAR_FIT) {
        vote(bearings->aim_votes, direction, direction->best * (level - bearings->floor));
        bearings->aim_frames_heard++;
    }
    if (--bearings->aim_hops_left == 0)
        finish_aim(bearings, analysis);
}

void gj_bearings_report(const struct gj_bearings *bearings, const struct gj_analysis *analysis,
                        struct gj_report *report)
{
    const struct peak peak = find_peak(bearings->noise_votes, analysis);
    report->noise_found = peak.votes > LEAST_NOISE_VOTES;
    report->noise_deg = (float)gj_steer_angle_deg(peak.lead_s, gj_analysis_spacing_m(analysis));
    report->aim = bearings->aim;
}
