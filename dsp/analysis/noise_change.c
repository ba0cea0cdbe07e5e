#include "dsp/analysis/noise_change.h"

#include <math.h>

// A share of one half is a noise left as it was.
#define CANCELLED 0.4F
#define MADE_LOUDER 0.53F

#define JUMP_S 50e-6F
enum { JUMP_HOPS = 3, QUIET_HOPS = 120 };

bool gj_noise_changed(struct gj_noise_change *change, bool noise_leads, float lead_s, float share)
{
    if (!noise_leads) {
        change->quiet_hops += change->quiet_hops < QUIET_HOPS;
        return false;
    }
    const bool moved =
        change->known && share > MADE_LOUDER && fabsf(lead_s - change->lead_s) > JUMP_S;
    const bool started = change->quiet_hops == QUIET_HOPS && share > CANCELLED;
    change->stray_hops += moved || started ? 1 : -(change->stray_hops > 0);
    const bool changed = change->stray_hops >= JUMP_HOPS;
    if (changed || share < CANCELLED)
        *change = (struct gj_noise_change){.lead_s = lead_s, .known = !changed};
    if (change->quiet_hops < QUIET_HOPS)
        change->quiet_hops = 0;
    return changed;
}
