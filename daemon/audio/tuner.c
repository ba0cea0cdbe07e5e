#include "daemon/audio/tuner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A canceller can be large, so a flood of them must not fill the engine's ring: the newest waits.
enum { MOST_UPDATES_BEFORE_CANCELLER = 4 };

static const double stopping_s = 10;

// The one job that may be with the worker.
struct build {
    struct job job;
    struct tuner *tuner;
    struct build_target target;
    struct gj_settings settings;
    struct gj_calibration calibration;
    bool new_weights;

    struct gj_canceller *canceller;
    struct pipeline *pipeline;
    struct gj_error error; // empty if the settings were built as they are
};

struct tuner {
    struct tuner_setup setup;
    struct worker *worker;
    struct loop_watch *timer;
    struct build build;
    bool busy, stopping;

    struct build_target target;
    bool needs_pipeline;
    struct pipeline *pipeline;
    struct gj_error trouble;

    struct gj_values proposed; // needs a canceller
    struct gj_reply *reply;    // waits for `proposed`

    struct gj_settings sent;
    uint32_t n_sent;
    bool unsent;
    struct gj_canceller *unsent_canceller;
};

static void advance(struct tuner *tuner);

static struct gj_settings with_default_filter(struct gj_settings settings)
{
    settings.filter = gj_filters[0];
    settings.tuning = settings.filter->defaults;
    return settings;
}

static struct gj_settings chosen_settings(const struct tuner *tuner)
{
    return gj_values_settings(&tuner->setup.store->state.values);
}

static void drop_unsent_canceller(struct tuner *tuner)
{
    gj_canceller_destroy(tuner->unsent_canceller);
    tuner->unsent_canceller = NULL;
}

static void send_settings(struct tuner *tuner)
{
    struct gj_engine *engine = tuner->pipeline->engine;
    const struct gj_settings settings = tuner->trouble.text[0]
                                            ? with_default_filter(chosen_settings(tuner))
                                            : chosen_settings(tuner);
    if (!gj_settings_need_rebuild(&tuner->sent, &settings))
        drop_unsent_canceller(tuner);
    const uint32_t n_in_flight = tuner->n_sent - gj_engine_updates_taken(engine);
    if ((tuner->unsent_canceller && n_in_flight > MOST_UPDATES_BEFORE_CANCELLER) ||
        !gj_engine_update(engine, &settings, tuner->unsent_canceller))
        return;
    tuner->n_sent++;
    tuner->sent = settings;
    tuner->unsent = false;
    tuner->unsent_canceller = NULL;
    connection_set_delay(tuner->setup.connection,
                         gj_settings_delay_frames(&settings, tuner->pipeline->rate));
}

// Without a server the engine takes nothing, so only the newest values wait for it.
static void hand_over(void *context)
{
    struct tuner *tuner = context;
    const bool flowing = tuner->pipeline && connection_view(tuner->setup.connection)->connected;
    if (flowing && tuner->unsent)
        send_settings(tuner);
    for (struct gj_canceller *old; flowing && (old = gj_engine_collect(tuner->pipeline->engine));)
        gj_canceller_destroy(old);

    const double half_period_s = fmax(0.0005, 0.5 * tuner->target.period / tuner->target.rate);
    const bool hurry = tuner->unsent && !connection_is_stalled(tuner->setup.connection);
    loop_timer_set(tuner->timer, !flowing ? 0 : hurry ? half_period_s : 1);
}

static void accept_values(struct tuner *tuner, const struct gj_values *values)
{
    tuner->setup.store->state.values = *values;
    store_touch(tuner->setup.store, STATE_SETTINGS);
    tuner->unsent = true;
    hand_over(tuner);
}

static void send_build(struct tuner *tuner, void (*run)(struct job *), void (*finish)(struct job *))
{
    tuner->build.job = (struct job){.run = run, .finish = finish};
    tuner->busy = true;
    worker_submit(tuner->worker, &tuner->build.job);
}

static void build_canceller(struct job *job)
{
    struct build *build = (struct build *)job;
    if (!build->new_weights ||
        builder_shape_to_weights(build->target.state_dir, &build->settings, &build->error))
        build->canceller = builder_make_canceller(&build->target, &build->settings, &build->error);
}

// The values of the running filter that differ, but for lambda: the memory's time stays.
static json_t *change_between(const struct gj_values *before, const struct gj_values *after)
{
    json_t *old = gj_values_current(before, GUESSED_RATE);
    json_t *change = gj_values_current(after, GUESSED_RATE);
    const char *name;
    const json_t *value;
    json_object_foreach (old, name, value) {
        if (json_equal(value, json_object_get(change, name)))
            json_object_del(change, name);
    }
    json_object_del(change, gj_parameters[GJ_PARAMETER_LAMBDA].name);
    json_decref(old);
    return change;
}

static void accept_proposal(struct tuner *tuner, const struct build *build, struct gj_reply *reply)
{
    struct gj_values values = tuner->proposed;
    *values_tuning(&values, build->settings.filter) = build->settings.tuning;
    drop_unsent_canceller(tuner);
    tuner->unsent_canceller = build->canceller;
    tuner->trouble.text[0] = '\0';
    accept_values(tuner, &values);

    json_t *change = change_between(&tuner->proposed, &values);
    if (json_object_size(change) > 0)
        tuner->setup.on_reshape(tuner->setup.context, json_incref(change));
    json_decref(change);
    gj_reply_result(reply, NULL);
}

static void canceller_built(struct job *job)
{
    const struct build *build = (struct build *)job;
    struct tuner *tuner = build->tuner;
    struct gj_reply *reply = tuner->reply;
    tuner->busy = false;
    if (tuner->needs_pipeline && !tuner->stopping) { // it was built for the old rate
        gj_canceller_destroy(build->canceller);
        advance(tuner);
        return;
    }
    tuner->reply = NULL;
    const struct gj_error refusal = build->error;
    if (build->canceller)
        accept_proposal(tuner, build, reply);
    else
        gj_reply_refuse(reply, refusal.text);
}

static void build_pipeline(struct job *job)
{
    struct build *build = (struct build *)job;
    build->pipeline =
        builder_make_pipeline(&build->target, &build->settings, &build->calibration, &build->error);
    if (build->pipeline)
        return;
    struct gj_error cause;
    build->settings = with_default_filter(build->settings);
    build->pipeline =
        builder_make_pipeline(&build->target, &build->settings, &build->calibration, &cause);
    if (!build->pipeline)
        build->error = cause;
}

static void retire_pipeline(struct job *job)
{
    const struct build *build = (struct build *)job;
    client_wait_for_callback(connection_client(build->tuner->setup.connection));
    pipeline_destroy(build->pipeline);
}

static void pipeline_retired(struct job *job)
{
    struct tuner *tuner = ((struct build *)job)->tuner;
    tuner->busy = false;
    advance(tuner);
}

static void pipeline_built(struct job *job)
{
    struct build *build = (struct build *)job;
    struct tuner *tuner = build->tuner;
    struct pipeline *old = tuner->pipeline;
    tuner->pipeline = build->pipeline;
    tuner->trouble = build->error;
    tuner->sent = build->settings;
    tuner->n_sent = 0;
    tuner->unsent = true; // values that need no canceller may have changed meanwhile
    drop_unsent_canceller(tuner);
    hand_over(tuner);
    connection_client(tuner->setup.connection)->pipeline = tuner->pipeline;
    tuner->setup.on_pipeline(tuner->setup.context);

    build->pipeline = old;
    send_build(tuner, retire_pipeline, pipeline_retired);
}

static void advance(struct tuner *tuner)
{
    struct build *build = &tuner->build;
    if (tuner->busy)
        return;
    *build = (struct build){.tuner = tuner, .target = tuner->target};
    if (tuner->needs_pipeline) {
        tuner->needs_pipeline = false;
        build->settings = chosen_settings(tuner);
        const struct gj_report *report = tuner_report(tuner);
        build->calibration = report ? report->calibration : tuner->setup.store->state.calibration;
        send_build(tuner, build_pipeline, pipeline_built);
    } else if (tuner->reply) {
        build->settings = gj_values_settings(&tuner->proposed);
        const struct gj_tuning *before =
            values_tuning(&tuner->setup.store->state.values, build->settings.filter);
        build->new_weights = strcmp(before->weights, build->settings.tuning.weights) != 0;
        send_build(tuner, build_canceller, canceller_built);
    }
}

void tuner_commit(struct tuner *tuner, const struct gj_values *values, struct gj_reply *reply)
{
    const struct gj_settings before = chosen_settings(tuner), after = gj_values_settings(values);
    if (!gj_settings_need_rebuild(&before, &after)) {
        accept_values(tuner, values);
        gj_reply_result(reply, NULL);
        return;
    }
    if (tuner->stopping) {
        gj_reply_refuse(reply, "the daemon is stopping");
        return;
    }
    tuner->proposed = *values;
    tuner->reply = reply;
    advance(tuner);
}

int tuner_rate(const struct connection *connection)
{
    const int rate = connection_view(connection)->rate;
    return rate ? rate : GUESSED_RATE;
}

static void aim_at_jack(struct tuner *tuner)
{
    const int period = connection_view(tuner->setup.connection)->period;
    tuner->target.rate = tuner_rate(tuner->setup.connection);
    tuner->target.period = period ? period : GUESSED_PERIOD;
}

void tuner_follow_jack(struct tuner *tuner)
{
    const struct build_target before = tuner->target;
    const struct gj_settings settings = chosen_settings(tuner);
    struct gj_error ignored;
    aim_at_jack(tuner);
    if (tuner->target.rate != before.rate)
        tuner->needs_pipeline = true;
    else if (tuner->target.period != before.period && tuner->pipeline)
        tuner->needs_pipeline |=
            tuner->trouble.text[0] || !builder_can_run(&tuner->target, &settings, &ignored);
    advance(tuner);
    hand_over(tuner);
}

struct tuner *tuner_create(const struct tuner_setup *setup, struct gj_error *error)
{
    struct tuner *tuner = calloc(1, sizeof *tuner);
    if (!tuner) {
        gj_fail(error, "out of memory");
        return NULL;
    }
    tuner->setup = *setup;
    tuner->target = (struct build_target){.state_dir = setup->store->folder, .demo = setup->demo};
    tuner->timer = loop_timer(setup->loop, hand_over, tuner);
    if (!tuner->timer)
        gj_fail(error, "cannot make a timer");
    else
        tuner->worker = worker_create(setup->loop, "gjbeam-build", error);
    if (!tuner->worker) {
        tuner_destroy(tuner);
        return NULL;
    }
    aim_at_jack(tuner);
    tuner->needs_pipeline = true;
    advance(tuner);
    while (!worker_wait(tuner->worker, 1))
        continue;
    return tuner;
}

bool tuner_stop(struct tuner *tuner)
{
    if (!tuner)
        return true;
    tuner->stopping = true;
    return worker_wait(tuner->worker, stopping_s);
}

void tuner_destroy(struct tuner *tuner)
{
    if (!tuner)
        return;
    loop_cancel(tuner->timer);
    worker_destroy(tuner->worker);
    drop_unsent_canceller(tuner);
    pipeline_destroy(tuner->pipeline);
    free(tuner);
}

struct pipeline *tuner_pipeline(const struct tuner *tuner)
{
    return tuner->pipeline;
}

const struct gj_report *tuner_report(const struct tuner *tuner)
{
    const struct gj_report *report =
        tuner->pipeline ? gj_engine_report(tuner->pipeline->engine) : NULL;
    return report && report->frames > 0 ? report : NULL;
}

const char *tuner_trouble(const struct tuner *tuner)
{
    return tuner->trouble.text;
}
