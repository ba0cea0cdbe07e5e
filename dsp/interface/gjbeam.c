// An instance's life, its audio, and every change to it.
#include "dsp/interface/instance.h"

#include "dsp/interface/calibration_text.h"
#include "dsp/parameters/assign.h"
#include "dsp/parameters/builtin_presets.h"
#include "dsp/parameters/parse.h"

#include <stdlib.h>
#include <string.h>

const char *gjbeam_version(void)
{
    return PACKAGE_VERSION;
}

static struct gj_driver *create_driver(gjbeam *beam, const struct gj_settings *settings,
                                       const struct gj_calibration *calibration)
{
    const struct gj_engine_setup setup = {.rate = beam->rate,
                                          .n_paths = 1,
                                          .limiter = true,
                                          .settings = settings,
                                          .calibration = calibration};
    return gj_driver_create(&setup, &beam->error);
}

gjbeam *gjbeam_create(double rate)
{
    gjbeam *beam = rate >= GJ_MIN_RATE && rate <= GJ_MAX_RATE ? calloc(1, sizeof *beam) : NULL;
    if (!beam)
        return NULL;
    beam->rate = rate;
    beam->values = gj_values_default();
    const struct gj_settings settings = gj_values_settings(&beam->values);
    beam->delay = gj_settings_delay_frames(&settings, rate);
    beam->unstarted = beam->driver = create_driver(beam, &settings, NULL);
    if (beam->driver)
        return beam;
    free(beam);
    return NULL;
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
    _Static_assert(GJ_MIN_RATE == 8000 && GJ_MAX_RATE == 192000, "as the text says");
    return beam ? beam->error.text
                : "the sample rate is not from 8000 to 192000 Hz, or there is no memory left";
}

GJ_REALTIME void gjbeam_process_with_speakers(gjbeam *beam, const float *in_1, const float *in_2,
                                              const float *speaker_1, const float *speaker_2,
                                              float *out, size_t frames)
{
    if (!beam->running)
        beam->running = atomic_exchange(&beam->unstarted, NULL);
    if (!out)
        frames = 0;
    else if (!in_1 && !in_2)
        in_1 = memset(out, 0, frames * sizeof *out);
    const struct gj_buffers buffers[] = {
        {{in_1 ? in_1 : in_2, in_1 ? in_2 : NULL}, out, .speakers = {speaker_1, speaker_2}}};
    gj_driver_process(beam->running, buffers, frames);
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
