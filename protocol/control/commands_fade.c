#include "protocol/control/commands.h"

#include "dsp/parameters/parse.h"
#include "protocol/control/lock.h"

// The value is worked out only now, so a step that had to wait is not stale.
static void step(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    const size_t row = (size_t)json_integer_value(json_object_get(params, "row"));
    struct gj_ramp *ramp = &control->ramps[row];
    if (!ramp->running) {
        gj_reply_result(reply, NULL);
        return;
    }
    const double elapsed_s = control->observer.now_s() - ramp->start_s;
    ramp->running = elapsed_s < ramp->length_s;
    control->proposal = (struct gj_proposal){.values = control->values};
    control->proposal.values.free_beam.waiting &=
        !(gj_parameters[row].flags & GJ_PARAMETER_GOES_ROUND);
    gj_values_store(&control->proposal.values, &gj_parameters[row], ramp->filter,
                    gj_ramp_value(ramp, row, ramp->running ? elapsed_s / ramp->length_s : 1,
                                  control->rate, control->values.round));
    gj_reply_commit_proposal(reply, false);
}

static void stepped(void *context, const struct gj_outcome *outcome)
{
    struct gj_ramp *ramp = context;
    ramp->stepping = false;
    ramp->running = ramp->running && !outcome->refusal;
}

bool gj_control_advance_ramps(struct gj_control *control)
{
    static const struct gj_command command = {.name = "fade", .turn = GJ_TURN_WRITES, .run = step};
    bool any = gj_lock_watch(control);
    for (size_t row = 0; row < gj_parameter_count; row++) {
        struct gj_ramp *ramp = &control->ramps[row];
        if (ramp->running && !ramp->stepping) {
            json_t *params = json_pack("{si}", "row", (int)row);
            ramp->stepping = true;
            gj_control_call(control,
                            &(struct gj_call){&command, params, GJ_PLACE_LAST, stepped, ramp});
            json_decref(params);
        }
        any = any || ramp->running;
    }
    return any;
}

static bool read_length(const json_t *given, double *length_s, struct gj_error *error)
{
    *length_s = json_number_value(given);
    const bool is_number = json_is_string(given)
                               ? gj_text_number(json_string_value(given), length_s)
                               : json_is_number(given);
    return (is_number && *length_s >= 0 && *length_s <= GJ_LONGEST_RAMP_S) ||
           gj_fail(error, "a fade takes from 0 to %d seconds", GJ_LONGEST_RAMP_S);
}

static bool start_ramp(struct gj_control *control, const json_t *params, struct gj_error *error)
{
    const char *name = gj_params_text(params, "name");
    struct gj_target target;
    if (!gj_target_find(name, &target, error))
        return false;
    if (!gj_parameter_is_numeric(target.parameter))
        return gj_fail(error, "%s is no number, so it cannot fade", target.parameter->name);
    double length_s;
    struct gj_values end = control->values;
    json_t *change = json_pack("{sO?}", name, json_object_get(params, "value"));
    const bool valid = gj_values_apply(&end, change, control->rate, error) &&
                       read_length(json_object_get(params, "seconds"), &length_s, error);
    json_decref(change);
    const size_t row = gj_ramp_row(target.parameter), filter = gj_ramp_filter(&target, &end);
    if (!valid || !gj_parameter_check_applies(target.parameter, gj_filters[filter], error))
        return false;

    control->ramps[row] = (struct gj_ramp){
        .running = true,
        .stepping = control->ramps[row].stepping,
        .filter = filter,
        .from = target.parameter->tunable
                    ? gj_values_stored(&control->values, &gj_parameters[row], filter)
                    : gj_values_number(&control->values, target.parameter, control->rate),
        .to = gj_values_stored(&end, &gj_parameters[row], filter),
        .start_s = control->observer.now_s(),
        .length_s = length_s,
    };
    return true;
}

static void fade(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    struct gj_error error;
    if (!start_ramp(control, params, &error)) {
        gj_reply_invalid(reply, error.text);
        return;
    }
    control->observer.ramp_started(control->observer.context);
    gj_reply_result(reply, NULL);
}

const struct gj_command gj_command_fade = {
    .name = "fade", .members = " name value seconds ", .turn = GJ_TURN_WRITES, .run = fade};
