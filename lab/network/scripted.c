#include "lab/network/scripted.h"

#include "dsp/base/denormals.h"

#include <math.h>
#include <stdlib.h>

// The tracker makes small moves itself, and is placed when it is further than this from the script.
#define ASTRAY_S 60e-6

bool scripted_init(struct scripted *self, const char *filter, const char *delay_ms)
{
    struct gj_settings settings = gj_settings_default();
    if (!(settings.filter = gj_filter_find(filter)))
        return false;
    settings.tuning = settings.filter->defaults;
    settings.delay_ms = fmax(0, fmin(strtod(delay_ms, NULL), GJ_MAX_DELAY_MS));
    settings.postfilter_db = 0;
    struct gj_error error;
    struct gj_canceller *canceller = gj_canceller_create(SCRIPTED_RATE, 2, &settings, NULL, &error);
    if (!canceller)
        return false;
    gj_handover_init(&self->handover);
    gj_chain_init(&self->chain, &self->arena,
                  &(struct gj_engine_setup){SCRIPTED_RATE, 2, .settings = &settings}, canceller);
    self->chain.analysis.tracker.guided = true;
    gj_denormals_flush();
    return !self->arena.failed;
}

void scripted_direct(struct scripted *self, float lead_s, bool keep_every_voice)
{
    struct gj_tracker *tracker = &self->chain.analysis.tracker;
    tracker->keep_every_voice = keep_every_voice;
    if (fabs(tracker->lead_s - lead_s) > ASTRAY_S)
        gj_tracker_place(tracker, lead_s);
}

void scripted_run(struct scripted *self, const struct gj_buffers *paths, size_t offset)
{
    gj_chain_run(&self->chain, paths, offset, SCRIPTED_TICK, &self->handover);
    gj_chain_tick(&self->chain);
}
