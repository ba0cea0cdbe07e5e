#include "dsp/stages/echo/supervisor.h"

#include "dsp/base/scalar.h"

// The finder's gain includes the reverberation.
#define FIRST_GAIN 0.7F

// The gain moves only for an error this many variances from chance.
#define GAIN_SURPRISE 12.0F
#define LEAST_CHANCE 0.3F // of the energy, so that faint frames decide nothing
#define LEAST_GAIN 1e-3F
#define GOOD_GAIN_RATE 0.02F
#define BENEFIT_RATE 0.15F

// Page's cumulative sum test.
#define EVIDENCE_COST 0.02F
#define ENOUGH_EVIDENCE 0.3F
#define MOST_EVIDENCE 3.0F

// Shares of the good gain.
#define HELD 0.9F
#define FALLEN 0.7F
#define HALVED 0.5F
#define GONE 0.2F

#define ALONE_BENEFIT 0.65F
#define POOR_BENEFIT 0.5F
#define FAIR_BENEFIT 0.2F
#define NO_BENEFIT 0.05F
enum { ENOUGH_FAILURES = 3 };

#define MOVED_S 1e-4
#define ASTRAY_S 3e-3 // the peak may have left the first partition

static void follow_gain(struct gj_supervisor *supervisor, const struct gj_regression *gain)
{
    const float chance = gj_larger(gain->chance, LEAST_CHANCE * gain->energy) + GJ_TINY_POWER;
    const float surprise = gain->product * gain->product / chance;
    if (!(surprise > GAIN_SURPRISE))
        return;
    const float change = gain->product / gain->energy * (1 - GAIN_SURPRISE / surprise);
    supervisor->gain = gj_larger(supervisor->gain * gj_clip(1 + change, 0.1F, 10),
                                 LEAST_GAIN * supervisor->good_gain);
}

void gj_supervisor_observe(struct gj_supervisor *supervisor, const struct gj_echo_fit *fit,
                           float playing)
{
    const float benefit = fit->benefit;
    supervisor->benefit += BENEFIT_RATE * playing * (benefit - supervisor->benefit);
    supervisor->alone =
        gj_clip((gj_smaller(benefit, supervisor->benefit) - ALONE_BENEFIT) / 0.15F, 0, 1);
    supervisor->evidence =
        gj_clip(supervisor->evidence + playing * (benefit - EVIDENCE_COST), 0, MOST_EVIDENCE);
    supervisor->helping = supervisor->evidence > (supervisor->helping ? 0 : ENOUGH_EVIDENCE);
    supervisor->good_gain +=
        GOOD_GAIN_RATE * gj_larger(0, benefit) * (supervisor->gain - supervisor->good_gain);
    follow_gain(supervisor, &fit->gain);
}

bool gj_supervisor_content(const struct gj_supervisor *supervisor)
{
    return supervisor->benefit > POOR_BENEFIT ||
           (supervisor->benefit > FAIR_BENEFIT && supervisor->gain > HELD * supervisor->good_gain);
}

void gj_supervisor_restart(struct gj_supervisor *supervisor, const struct gj_delay_finder *finder)
{
    supervisor->gain = supervisor->good_gain = FIRST_GAIN * finder->gain;
    supervisor->benefit = 0;
    supervisor->failures = 0;
}

enum gj_remedy gj_supervisor_advise(struct gj_supervisor *supervisor,
                                    const struct gj_delay_finder *finder, double offset_s)
{
    // A gain that has fallen with the benefit as high as before is only a turned knob.
    const float kept = supervisor->gain / supervisor->good_gain;
    const bool poor = kept < FALLEN && supervisor->benefit < POOR_BENEFIT;
    const bool astray = fabs(offset_s) > ASTRAY_S && supervisor->benefit < NO_BENEFIT;
    const int failures = poor || astray ? supervisor->failures + 1 : 0;
    supervisor->failures = 0;
    if (failures > 0 && fabs(offset_s) > MOVED_S && (kept < HALVED || astray)) {
        supervisor->gain = supervisor->good_gain;
        return GJ_REMEDY_SHIFT;
    }
    if (failures < ENOUGH_FAILURES) {
        supervisor->failures = failures;
        return GJ_REMEDY_NONE;
    }
    if (kept < GONE)
        return GJ_REMEDY_RESTART;
    supervisor->gain = supervisor->good_gain =
        gj_clip(FIRST_GAIN * finder->gain, supervisor->gain, supervisor->good_gain);
    return GJ_REMEDY_RELEARN;
}
