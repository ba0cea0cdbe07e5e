// An instance's life, its audio, and every change to it.
#include "dsp/interface/instance.h"

#include "dsp/interface/calibration_text.h"
#include "dsp/parameters/assign.h"
#include "dsp/parameters/builtin_presets.h"
#include "dsp/parameters/parse.h"

#include <stdlib.h>
#include <string.h>

// Why this thread could not create an instance.
static _Thread_local struct gj_error creation_error;

const char *gjbeam_version(void)
{
    return PACKAGE_VERSION;
}

static struct gj_driver *create_driver(gjbeam *beam, const struct gj_settings *settings,
                                       const struct gj_calibration *calibration)
{
    const struct gj_engine_setup setup = {
        .rate = beam->rate,
        .n_paths = 1,
        .limiter = true,
        .settings = settings,
        .calibration = calibration,
        .geometry = beam->array.geometry.count ? &beam->array.geometry : NULL};
    return gj_driver_create(&setup, &beam->error);
}

static bool start(gjbeam *beam, double rate, const char *array)
{
    if (!(rate >= GJ_MIN_RATE && rate <= GJ_MAX_RATE))
        return gj_fail(&beam->error, "the sample rate must be from %d to %d Hz, not %g",
                       GJ_MIN_RATE, GJ_MAX_RATE, rate);
    if (array && !gj_array_parse(array, &beam->array, &beam->error))
        return false;
    beam->rate = rate;
    beam->values = gj_values_default();
    beam->values.round = array && gj_geometry_extent(&beam->array.geometry).round;
    const struct gj_settings settings = gj_values_settings(&beam->values);
    beam->delay = gj_settings_delay_frames(&settings, rate);
    beam->unstarted = beam->driver = create_driver(beam, &settings, NULL);
    return beam->driver;
}

gjbeam *gjbeam_create_array(double rate, const char *array)
{
    gjbeam *beam = calloc(1, sizeof *beam);
    if (beam && start(beam, rate, array))
        return beam;
    creation_error = beam ? beam->error : (struct gj_error){"out of memory"};
    free(beam);
    return NULL;
}

gjbeam *gjbeam_create(double rate)
{
    return gjbeam_create_array(rate, NULL);
}

GJ_REALTIME size_t gjbeam_microphones(const gjbeam *beam)
{
    return beam->array.geometry.count ? beam->array.geometry.count : 2;
}

int gjbeam_first_channel(gjbeam *beam, int channels)
{
    struct gj_array array = beam->array;
    array.geometry.count = (int)gjbeam_microphones(beam);
    return gj_array_first_channel(&array, channels, &beam->error);
}

void gjbeam_destroy(gjbeam *beam)
{
    if (!beam)
        return;
    gj_driver_destroy(beam->driver);
    free(beam->calibration_text);
    free(beam);
}

const char *gjbeam_error(const gjbeam *beam)
{
    return beam ? beam->error.text : creation_error.text;
}

GJ_REALTIME void gjbeam_process_array(gjbeam *beam, const float *const *in,
                                      const float *const *speakers, float *out, size_t frames)
{
    if (!beam->running)
        beam->running = atomic_exchange(&beam->unstarted, NULL);
    struct gj_buffers buffers = {.out = out};
    for (size_t i = 0; in && i < gjbeam_microphones(beam); i++)
        buffers.in[i] = in[i];
    for (size_t i = 0; speakers && i < 2; i++)
        buffers.speakers[i] = speakers[i];
    // An array does without any of its microphones, but a pair only without its second.
    if (out && !buffers.in[0] && gjbeam_microphones(beam) <= 2) {
        buffers.in[0] = buffers.in[1] ? buffers.in[1] : memset(out, 0, frames * sizeof *out);
        buffers.in[1] = NULL;
    }
    gj_driver_process(beam->running, &buffers, out ? frames : 0);
}

GJ_REALTIME void gjbeam_process_with_speakers(gjbeam *beam, const float *in_1, const float *in_2,
                                              const float *speaker_1, const float *speaker_2,
                                              float *out, size_t frames)
{
    const float *const in[GJ_MOST_MICROPHONES] = {in_1, in_2};
    gjbeam_process_array(beam, in, (const float *const[]){speaker_1, speaker_2}, out, frames);
}

GJ_REALTIME void gjbeam_process(gjbeam *beam, const float *in_1, const float *in_2, float *out,
                                size_t frames)
{
    gjbeam_process_with_speakers(beam, in_1, in_2, NULL, NULL, out, frames);
}

GJ_REALTIME size_t gjbeam_delay(const gjbeam *beam)
{
    return beam->delay;
}

// Starts again from the first frame, with nothing to fade from. False if that cannot be built, or
// if the audio has started, which it may do at any moment.
static bool restart(gjbeam *beam, const struct gj_settings *settings,
                    const struct gj_calibration *calibration)
{
    struct gj_driver *fresh = beam->unstarted ? create_driver(beam, settings, calibration) : NULL;
    struct gj_driver *old = beam->driver;
    if (!fresh || !atomic_compare_exchange_strong(&beam->unstarted, &old, fresh)) {
        gj_driver_destroy(fresh);
        return false;
    }
    gj_driver_destroy(old);
    beam->driver = fresh;
    return true;
}

void gjbeam_reset(gjbeam *beam)
{
    const struct gj_settings settings = gj_values_settings(&beam->values);
    beam->calibration = (struct gj_calibration){0};
    if (!restart(beam, &settings, &beam->calibration))
        gj_driver_reset(beam->driver);
}

static bool adopt(gjbeam *beam, const struct gj_values *values)
{
    for (size_t i = 0; i < gj_filter_count; i++)
        if (values->tunings[i].weights[0])
            return gj_fail(&beam->error, "the library reads no files, so trained weights are for "
                                         "gjbeamd and gjbeam process");
    const struct gj_settings settings = gj_values_settings(values);
    if (gj_values_differences(&beam->values, beam->rate, values, beam->rate) &&
        !restart(beam, &settings, &beam->calibration) &&
        (beam->unstarted || !gj_driver_set(beam->driver, &settings, NULL, &beam->error)))
        return false;
    beam->values = *values;
    beam->delay = gj_settings_delay_frames(&settings, beam->rate);
    return true;
}

static bool assign(gjbeam *beam, const char *name, struct gj_given value)
{
    if (!name)
        return gj_fail(&beam->error, "the parameter's name is NULL");
    struct gj_values values = beam->values;
    const struct gj_assignment assignment = {name, value};
    return gj_values_assign(&values, &assignment, 1, beam->rate, &beam->error) &&
           adopt(beam, &values);
}

int gjbeam_set(gjbeam *beam, const char *name, const char *value)
{
    gj_driver_tidy(beam->driver);
    const struct gj_given given = {.kind = value ? GJ_GIVEN_TEXT : GJ_GIVEN_OTHER,
                                   .text = value ? value : "NULL"};
    return gj_instance_status(assign(beam, name, given));
}

int gjbeam_set_number(gjbeam *beam, const char *name, double value)
{
    const struct gj_given given = {.kind = GJ_GIVEN_NUMBER, .number = value};
    return gj_instance_status(assign(beam, name, given));
}

int gjbeam_load_preset(gjbeam *beam, const char *name)
{
    const struct gj_builtin_preset *preset = name ? gj_builtin_preset_find(name) : NULL;
    if (!preset) {
        char known[256] = "";
        for (size_t i = 0; i < gj_builtin_preset_count; i++)
            gj_text_list(known, sizeof known, gj_builtin_presets[i].name);
        return gj_instance_status(
            gj_fail(&beam->error, "unknown preset '%.64s'; there are %s", name ? name : "", known));
    }
    struct gj_values values = beam->values;
    gj_builtin_preset_apply(preset, &values);
    return gj_instance_status(adopt(beam, &values));
}

const char *gjbeam_save_calibration(gjbeam *beam)
{
    free(beam->calibration_text);
    beam->calibration_text = gj_calibration_to_text(&gj_driver_report(beam->driver)->calibration);
    if (!beam->calibration_text)
        gj_fail(&beam->error, "out of memory");
    return beam->calibration_text;
}

int gjbeam_load_calibration(gjbeam *beam, const char *text)
{
    struct gj_calibration calibration;
    const struct gj_settings settings = gj_values_settings(&beam->values);
    if (!gj_calibration_from_text(text ? text : "", &calibration, &beam->error))
        return gj_instance_status(false);
    const bool loaded = restart(beam, &settings, &calibration);
    if (loaded)
        beam->calibration = calibration;
    else if (!beam->unstarted)
        gj_fail(&beam->error, "a calibration can be loaded only before the first gjbeam_process");
    return gj_instance_status(loaded);
}
