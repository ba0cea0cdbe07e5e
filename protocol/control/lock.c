#include "protocol/control/lock.h"

#include <math.h>

// Readings come several times a second while audio runs.
#define TALKER_KNOWN_S 2.0

void gj_lock_note_talker(struct gj_control *control, const struct gj_meter_reading *reading)
{
    control->lock.talker_deg = reading->talker_deg;
    control->lock.talker_known_until_s =
        reading->talker_found ? control->observer.now_s() + TALKER_KNOWN_S : 0;
}

static void lock_beam(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    (void)params;
    const double now_s = control->observer.now_s();
    const bool found = now_s < control->lock.talker_known_until_s;
    struct gj_values values = control->values;
    struct gj_settings *beam = &values.globals;
    if (!values.free_beam.waiting) {
        if (!found) {
            gj_reply_refuse(reply, "no talker's direction is known");
            return;
        }
        values.free_beam.waiting = true;
        values.free_beam.steer_deg = beam->steer_deg;
        values.free_beam.width_deg = beam->width_deg;
        beam->width_deg = fmin(beam->width_deg, gj_settings_default().width_deg);
    }
    if (found)
        beam->steer_deg = round(control->lock.talker_deg);
    control->lock.until_s = now_s + GJ_LOCK_S;
    control->proposal = (struct gj_proposal){
        .values = values, .overruled_ramps = gj_parameters_flagged(GJ_PARAMETER_GOES_ROUND)};
    gj_reply_commit_proposal(reply, true);
    control->observer.ramp_started(control->observer.context);
}

static void free_beam(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    (void)params;
    control->lock.until_s = 0;
    control->proposal = (struct gj_proposal){.values = gj_values_unlocked(&control->values)};
    gj_reply_commit_proposal(reply, true);
}

const struct gj_command gj_command_lock = {
    .name = "lock", .members = "", .turn = GJ_TURN_WRITES, .run = lock_beam};

const struct gj_command gj_command_free = {
    .name = "free", .members = "", .turn = GJ_TURN_WRITES, .run = free_beam};

static void lapsed(void *context, const struct gj_outcome *outcome)
{
    (void)context;
    (void)outcome;
}

bool gj_lock_watch(struct gj_control *control)
{
    if (control->lock.until_s == 0)
        return false;
    if (control->observer.now_s() < control->lock.until_s)
        return true;
    control->lock.until_s = 0;
    json_t *params = json_object();
    gj_control_call(control,
                    &(struct gj_call){&gj_command_free, params, GJ_PLACE_LAST, lapsed, NULL});
    json_decref(params);
    return false;
}
