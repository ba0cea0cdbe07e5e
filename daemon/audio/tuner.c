#include "daemon/audio/tuner.h"

#include "daemon/audio/strain.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static const double tidying_s = 1;
static const double stopping_s = 10;

// The one job that may be with the worker.
struct build {
    struct job job;
    struct tuner *tuner;
    struct build_target target;
    struct gj_settings settings;
    struct gj_calibration calibration;
    bool new_weights;
    enum gj_demo_scene scene;

    struct pipeline *pipeline; // to retune, just built, or to retire
    struct gj_error error;     // empty if the settings were built as they are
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
    struct strain strain;
    bool lightened;

    struct gj_values proposed; // needs a new filter
    struct gj_reply *reply;    // waits for `proposed`

    enum gj_demo_scene scene, proposed_scene;
    struct gj_reply *scene_reply;
    uint64_t stale_frames; // reports up to this frame may have the calibration that was dropped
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

// The values in force have their filter already, so this is quick and cannot fail.
static void send_settings(struct tuner *tuner)
{
    if (!tuner->pipeline)
        return;
    struct gj_settings settings = chosen_settings(tuner);
    if (tuner->trouble.text[0])
        settings = with_default_filter(settings);
    if (tuner->lightened)
        settings.enhancer = GJ_ENHANCER_LIGHT;
    gj_driver_set(tuner->pipeline->driver, &settings, NULL, &(struct gj_error){0});
    backend_set_delay(tuner->setup.backend,
                      gj_settings_delay_frames(&settings, tuner->pipeline->rate));
}

// While the worker is busy, the driver is the worker's.
static void tidy(void *context)
{
    struct tuner *tuner = context;
    if (tuner->busy || (tuner->pipeline && !gj_driver_tidy(tuner->pipeline->driver)))
        loop_timer_set(tuner->timer, tidying_s);
}

static void accept_values(struct tuner *tuner, const struct gj_values *values)
{
    tuner->lightened &= values->globals.enhancer == GJ_ENHANCER_FULL;
    tuner->setup.store->state.values = *values;
    store_touch(tuner->setup.store, STATE_SETTINGS);
    send_settings(tuner);
}

static void send_build(struct tuner *tuner, void (*run)(struct job *), void (*finish)(struct job *))
{
    tuner->build.job = (struct job){.run = run, .finish = finish};
    tuner->busy = true;
    worker_submit(tuner->worker, &tuner->build.job);
}

static void build_filter(struct job *job)
{
    struct build *build = (struct build *)job;
    if (!build->new_weights ||
        builder_shape_to_weights(build->target.state_dir, &build->settings, &build->error))
        builder_retune(&build->target, build->pipeline, &build->settings, &build->error);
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
    *gj_values_tuning(&values) = build->settings.tuning;
    loop_timer_set(tuner->timer, tidying_s);
    tuner->trouble.text[0] = '\0';
    accept_values(tuner, &values);

    json_t *change = change_between(&tuner->proposed, &values);
    if (json_object_size(change) > 0)
        tuner->setup.on_reshape(tuner->setup.context, json_incref(change));
    json_decref(change);
    store_confirm(tuner->setup.store, reply);
}

static void filter_built(struct job *job)
{
    const struct build *build = (struct build *)job;
    struct tuner *tuner = build->tuner;
    struct gj_reply *reply = tuner->reply;
    tuner->busy = false;
    if (tuner->needs_pipeline && !tuner->stopping) { // it was built for the old rate
        advance(tuner);
        return;
    }
    tuner->reply = NULL;
    const struct gj_error refusal = build->error;
    if (!refusal.text[0])
        accept_proposal(tuner, build, reply);
    else
        gj_reply_refuse(reply, refusal.text);
    advance(tuner);
}

static void build_scene(struct job *job)
{
    struct build *build = (struct build *)job;
    if (build->pipeline)
        gj_demo_choose(build->pipeline->demo, build->scene, &build->error);
}

static void scene_built(struct job *job)
{
    const struct build *build = (struct build *)job;
    struct tuner *tuner = build->tuner;
    struct gj_reply *reply = tuner->scene_reply;
    const struct gj_error refusal = build->error;
    tuner->scene_reply = NULL;
    tuner->busy = false;
    if (refusal.text[0]) {
        gj_reply_refuse(reply, refusal.text);
    } else {
        tuner->scene = build->scene;
        gj_reply_result(reply, NULL);
    }
    advance(tuner);
}

static struct pipeline *make_pipeline(const struct build *build, struct gj_error *error)
{
    struct pipeline *pipeline =
        builder_make_pipeline(&build->target, &build->settings, &build->calibration, error);
    if (!pipeline || !pipeline->demo || gj_demo_choose(pipeline->demo, build->scene, error))
        return pipeline;
    pipeline_destroy(pipeline);
    return NULL;
}

static void build_pipeline(struct job *job)
{
    struct build *build = (struct build *)job;
    if ((build->pipeline = make_pipeline(build, &build->error)))
        return;
    struct gj_error cause;
    build->settings = with_default_filter(build->settings);
    if (!(build->pipeline = make_pipeline(build, &cause)))
        build->error = cause;
}

static void retire_pipeline(struct job *job)
{
    const struct build *build = (struct build *)job;
    backend_wait_for_cycle(build->tuner->setup.backend);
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
    send_settings(tuner); // values that need no new filter may have changed meanwhile
    if (!tuner->needs_pipeline)
        tuner->stale_frames = 0;
    backend_run(tuner->setup.backend, tuner->pipeline);
    tuner->setup.on_pipeline(tuner->setup.context);

    build->pipeline = old;
    send_build(tuner, retire_pipeline, pipeline_retired);
}

static void advance(struct tuner *tuner)
{
    struct build *build = &tuner->build;
    if (tuner->busy)
        return;
    *build = (struct build){.tuner = tuner, .target = tuner->target, .scene = tuner->scene};
    if (tuner->needs_pipeline) {
        tuner->needs_pipeline = false;
        build->settings = chosen_settings(tuner);
        build->calibration = *tuner_calibration(tuner);
        send_build(tuner, build_pipeline, pipeline_built);
    } else if (tuner->reply) {
        build->settings = gj_values_settings(&tuner->proposed);
        build->pipeline = tuner->pipeline;
        const struct gj_tuning *before =
            &tuner->setup.store->state.values.tunings[gj_values_filter(&tuner->proposed)];
        build->new_weights = strcmp(before->weights, build->settings.tuning.weights) != 0;
        send_build(tuner, build_filter, filter_built);
    } else if (tuner->scene_reply) {
        build->scene = tuner->proposed_scene;
        build->pipeline = tuner->pipeline;
        send_build(tuner, build_scene, scene_built);
    }
}

void tuner_commit(struct tuner *tuner, const struct gj_values *values, struct gj_reply *reply)
{
    const struct gj_settings before = chosen_settings(tuner), after = gj_values_settings(values);
    if (!gj_settings_need_rebuild(&before, &after)) {
        accept_values(tuner, values);
        store_confirm(tuner->setup.store, reply);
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

void tuner_set_scene(struct tuner *tuner, enum gj_demo_scene scene, struct gj_reply *reply)
{
    if (tuner->scene_reply || tuner->stopping) {
        gj_reply_refuse(reply, "another scene is being set up");
        return;
    }
    tuner->proposed_scene = scene;
    tuner->scene_reply = reply;
    advance(tuner);
}

enum gj_demo_scene tuner_scene(const struct tuner *tuner)
{
    return tuner->scene;
}

void tuner_reset(struct tuner *tuner)
{
    store_offer_calibration(tuner->setup.store, &(struct gj_calibration){0}, true);
    if (!tuner->pipeline)
        return;
    gj_driver_reset(tuner->pipeline->driver);
    // The engine learns of it in the cycle after the present one, whenever that comes.
    tuner->stale_frames = MAX(tuner->stale_frames, tuner->pipeline->frames + tuner->target.period);
}

// By a new engine, since all that the old one knows of the talker and the room is void as well.
void tuner_forget_talker(struct tuner *tuner)
{
    struct gj_calibration calibration = *tuner_calibration(tuner);
    if (!calibration.talker_established)
        return;
    calibration.talker_established = false;
    store_offer_calibration(tuner->setup.store, &calibration, true);
    tuner->stale_frames = UINT64_MAX;
    tuner->needs_pipeline = true;
    advance(tuner);
}

const struct gj_calibration *tuner_calibration(const struct tuner *tuner)
{
    const struct gj_report *report = tuner_report(tuner);
    return report && report->frames > tuner->stale_frames ? &report->calibration
                                                          : &tuner->setup.store->state.calibration;
}

int tuner_rate(const struct backend *backend)
{
    const int rate = backend_view(backend)->rate;
    return rate ? rate : GUESSED_RATE;
}

static void aim_at_jack(struct tuner *tuner)
{
    const int period = backend_view(tuner->setup.backend)->period;
    tuner->target.rate = tuner_rate(tuner->setup.backend);
    tuner->target.period = period ? period : GUESSED_PERIOD;
    tuner->target.geometry = backend_view(tuner->setup.backend)->layout.geometry;
}

static bool same_geometry(const struct gj_geometry *a, const struct gj_geometry *b)
{
    bool same = a->count == b->count;
    for (int i = 0; i < 3 * a->count && same; i++)
        same = a->places_m[i / 3][i % 3] == b->places_m[i / 3][i % 3];
    return same;
}

void tuner_follow_jack(struct tuner *tuner)
{
    const struct build_target before = tuner->target;
    const struct gj_settings settings = chosen_settings(tuner);
    struct gj_error ignored;
    aim_at_jack(tuner);
    const bool moved = !same_geometry(&tuner->target.geometry, &before.geometry);
    if (moved)
        tuner_forget_talker(tuner);
    if (moved || tuner->target.rate != before.rate)
        tuner->needs_pipeline = true;
    else if (tuner->target.period != before.period && tuner->pipeline)
        tuner->needs_pipeline |=
            tuner->trouble.text[0] || !builder_can_run(&tuner->target, &settings, &ignored);
    advance(tuner);
}

struct tuner *tuner_create(const struct tuner_setup *setup, struct gj_error *error)
{
    struct tuner *tuner = calloc(1, sizeof *tuner);
    if (!tuner) {
        gj_fail(error, "out of memory");
        return NULL;
    }
    tuner->setup = *setup;
    tuner->scene = setup->scene;
    tuner->target = (struct build_target){.state_dir = setup->store->folder, .demo = setup->demo};
    tuner->timer = loop_timer(setup->loop, tidy, tuner);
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
        tuner->pipeline ? gj_driver_report(tuner->pipeline->driver) : NULL;
    return report && report->frames > 0 ? report : NULL;
}

void tuner_watch_load(struct tuner *tuner)
{
    const struct pipeline *pipeline = tuner->pipeline;
    const struct gj_settings settings = chosen_settings(tuner);
    if (!pipeline || tuner->busy)
        return;
    const struct strain_totals totals = {.audio_s = (double)pipeline->frames / pipeline->rate,
                                         .late_s = (double)pipeline->frames_late / pipeline->rate,
                                         .busy_s = 1e-9 * (double)pipeline->busy_ns,
                                         .cpu_s = backend_pulse(tuner->setup.backend).cpu_s};
    if (strain_update(&tuner->strain, &totals) && !tuner->lightened &&
        gj_settings_enhance(&settings)) {
        tuner->lightened = true;
        send_settings(tuner);
    }
}

bool tuner_is_lightened(const struct tuner *tuner)
{
    return tuner->lightened;
}

const char *tuner_trouble(const struct tuner *tuner)
{
    return tuner->trouble.text;
}
