#include "daemon/audio/strain.h"

#include <math.h>

static const double patience_s = 2.5;
static const double most_load = 0.8;
static const double most_late_share = 0.05;
static const double least_own_share = 0.9; // of the callback's time; the rest it waited for a core

bool strain_update(struct strain *strain, const struct strain_totals *totals)
{
    const double audio_s = totals->audio_s - strain->seen.audio_s;
    const double late_s = totals->late_s - strain->seen.late_s;
    const double busy_s = totals->busy_s - strain->seen.busy_s;
    // The thread also works outside the callback.
    const double own_s = fmin(busy_s, totals->cpu_s - strain->seen.cpu_s);
    // The work comes in bursts, so short periods overrun long before the mean load is high.
    const bool strained =
        audio_s > 0 && (own_s > most_load * audio_s ||
                        (late_s > most_late_share * audio_s && own_s > least_own_share * busy_s));
    strain->lasted_s = strained ? strain->lasted_s + fmax(audio_s, busy_s) : 0;
    strain->seen = *totals;
    return strain->lasted_s >= patience_s;
}
