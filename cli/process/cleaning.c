#include "cli/process/cleaning.h"

#include "cli/process/checkup.h"
#include "cli/process/mastering.h"
#include "cli/process/meter_log.h"
#include "cli/process/rehearsal.h"
#include "cli/process/replacing.h"
#include "cli/progress.h"
#include "dsp/base/clock.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { BLOCK_FRAMES = 8192 };

// Of the progress bar, for writing a sound that has waited for its loudness.
static const double LOUDNESS_SHARE = 0.2;

struct cleaning {
    _Alignas(64) float samples[MOST_PICKED][BLOCK_FRAMES];
    float voice[BLOCK_FRAMES], dry[GJ_MAX_CHUNK], cleaned[GJ_MAX_CHUNK];
    const struct cleaning_request *request;
    const struct job *job;
    struct audio_in in;
    struct channel_choice channels;
    struct tuning tuning;
    struct gj_driver *driver;
    struct opening opening;
    struct checkup checkup;
    struct meter_log meters;
    struct mastering mastering;
    struct audio_out out;
    size_t n_to_drop; // what is left of the delay at the output's start
    double work_per_frame, work_left;
    struct gj_error *error;
};

// Whether someone may be waiting for each block of a pipe.
static bool is_live(const struct cleaning *cleaning)
{
    const struct cleaning_request *request = cleaning->request;
    return cleaning->in.is_pipe &&
           (request->meters || (!cleaning->in.n_frames && request->target_lufs == 0));
}

static bool pass_block(struct cleaning *cleaning, float *const *samples, size_t at, size_t n_frames)
{
    struct meter_log *meters = cleaning->meters.file ? &cleaning->meters : NULL;
    struct gj_buffers buffers =
        buffers_of_channels(&cleaning->channels, samples, at, cleaning->voice);
    buffers.dry = meters ? cleaning->dry : NULL;
    buffers.cleaned = meters ? cleaning->cleaned : NULL;
    const double started_s = meters ? gj_thread_cpu_s() : 0;
    gj_driver_process(cleaning->driver, &buffers, n_frames);
    const struct gj_report *report = gj_driver_report(cleaning->driver);
    if (meters && !meter_log_take(meters, &buffers, n_frames, report, gj_thread_cpu_s() - started_s,
                                  cleaning->error))
        return false;
    checkup_take(&cleaning->checkup, &buffers, n_frames, report);

    const double work = fmin(cleaning->work_per_frame * (double)n_frames, cleaning->work_left);
    cleaning->work_left -= work;
    progress_add(work);
    const size_t dropped = MIN(cleaning->n_to_drop, n_frames);
    cleaning->n_to_drop -= dropped;
    return mastering_write(&cleaning->mastering, cleaning->voice + dropped, n_frames - dropped,
                           cleaning->error);
}

static bool pass(struct cleaning *cleaning, float *const *samples, size_t n_frames)
{
    const size_t most = cleaning->meters.file ? GJ_MAX_CHUNK : BLOCK_FRAMES;
    for (size_t at = 0; at < n_frames; at += most)
        if (!pass_block(cleaning, samples, at, MIN(most, n_frames - at)))
            return false;
    return true;
}

// Returns the work that is kept for the loudness.
static double plan_progress(struct cleaning *cleaning)
{
    const struct audio_in *in = &cleaning->in;
    if (in->seconds <= 0 && cleaning->request->is_alone) {
        progress_start("processing", 0);
        cleaning->work_per_frame = 1.0 / in->rate;
        cleaning->work_left = INFINITY;
        return 0;
    }
    const double kept = cleaning->mastering.loudness ? LOUDNESS_SHARE * cleaning->work_left : 0;
    cleaning->work_left -= kept;
    cleaning->work_per_frame = in->seconds > 0 ? cleaning->work_left / in->seconds / in->rate : 0;
    return kept;
}

static bool pass_all(struct cleaning *cleaning)
{
    struct audio_in *in = &cleaning->in;
    const struct channel_choice *channels = &cleaning->channels;
    const size_t delay = cleaning->request->keep_delay
                             ? 0
                             : gj_settings_delay_frames(&cleaning->tuning.settings, in->rate);
    cleaning->n_to_drop = delay;
    const double loudness_work = plan_progress(cleaning);

    struct opening *opening = &cleaning->opening;
    if (!cleaning->request->keep_delay && !is_live(cleaning) &&
        !(rehearse(opening, cleaning->driver, &cleaning->tuning.settings, in, channels,
                   cleaning->error) &&
          pass(cleaning, opening->samples, opening->n_frames)))
        return false;
    opening_free(opening);

    float *samples[MOST_PICKED];
    for (int i = 0; i < MOST_PICKED; i++)
        samples[i] = cleaning->samples[i];
    const size_t most = is_live(cleaning) ? GJ_MAX_CHUNK : BLOCK_FRAMES;
    for (long count; (count = audio_in_read(in, channels->picked, channels->count, samples, most,
                                            cleaning->error));)
        if (count < 0 || !pass(cleaning, samples, count))
            return false;
    _Static_assert((int)GJ_MAX_DELAY_MS * GJ_MAX_RATE / 1000 < BLOCK_FRAMES, "one block flushes");
    memset(cleaning->samples, 0, sizeof cleaning->samples);
    return pass(cleaning, samples, delay) &&
           mastering_finish(&cleaning->mastering, loudness_work, cleaning->error);
}

static void tell_of_tracks(const struct cleaning *cleaning)
{
    const struct contents *contents = &cleaning->in.contents;
    const struct checkup *checkup = &cleaning->checkup;
    if (contents->n_joined > 1)
        checkup_say(checkup, GJ_SEVERITY_INFO, "tracks",
                    "Its %d mono tracks were taken as channels; --stream picks one alone",
                    contents->n_joined);
    else if (contents->n_sound_tracks > 1 && !cleaning->request->reading.stream)
        checkup_say(checkup, GJ_SEVERITY_INFO, "tracks",
                    "Sound track %d of %d was cleaned; --stream picks another",
                    contents->sound->number, contents->n_sound_tracks);
    if (cleaning->out.left_out.text[0])
        checkup_say(checkup, GJ_SEVERITY_WARNING, "left_out", "The output has no place for %s",
                    cleaning->out.left_out.text);
}

static bool finish(struct cleaning *cleaning)
{
    const bool heard = checkup_finish(&cleaning->checkup, gj_driver_report(cleaning->driver));
    const bool muted = cleaning->tuning.settings.mute;
    const struct checkup *checkup = &cleaning->checkup;
    tell_of_tracks(cleaning);
    if (cleaning->in.damage.text[0])
        checkup_say(checkup, GJ_SEVERITY_WARNING, "undecodable",
                    "Some bytes were passed over, as damage or as the joint of two files: %s",
                    cleaning->in.damage.text);
    if (cleaning->mastering.is_unmeasured)
        checkup_say(checkup, GJ_SEVERITY_WARNING, "no_loudness",
                    "The result is too short or too faint to have a loudness, and keeps its level");
    if (muted)
        checkup_say(checkup, GJ_SEVERITY_WARNING, "muted",
                    "The output is silent, because mute is on");
    if (!heard && !muted)
        return gj_fail(
            cleaning->error, "the result for %s is silent%s", cleaning->in.name,
            cleaning->channels.n_microphones > 1 ? ", since its channels cancel each other" : "");
    return audio_out_commit(&cleaning->out, cleaning->error);
}

static bool open_output(struct cleaning *cleaning)
{
    const struct cleaning_request *request = cleaning->request;
    const struct job *job = cleaning->job;
    const struct audio_in *in = &cleaning->in;
    const struct channel_choice *channels = &cleaning->channels;
    const int rate = request->rate ? request->rate : in->rate;
    const struct audio_shape shape = {
        .rate = rate,
        .is_rate_fixed = request->rate != 0,
        .n_channels = 1,
        .samples = request->samples,
        .like = in->format,
        .n_frames = llround((double)in->n_frames * rate / in->rate),
        .seconds = in->seconds,
        .raw = request->raw_out,
        .keep_lossless =
            audio_format_bits(in->format) && file_kind_of(job->input) == file_kind_of(job->output),
        .microphones = channels->picked,
        .n_microphones = channels->n_microphones,
    };
    cleaning->mastering =
        (struct mastering){&cleaning->out, in->rate, .target_lufs = request->target_lufs};
    return (!request->makes_folders || batch_make_folders(job, cleaning->error)) &&
           audio_out_open(&cleaning->out, job->output, &shape, in, cleaning->error) &&
           mastering_open(&cleaning->mastering, cleaning->error);
}

static enum status run(struct cleaning *cleaning)
{
    const struct cleaning_request *request = cleaning->request;
    struct audio_in *in = &cleaning->in;
    struct gj_error *error = cleaning->error;
    if (!audio_in_open(in, cleaning->job->input, &request->reading, error) ||
        !fit_channels(&cleaning->channels, in, error))
        return STATUS_FAILED;
    if (!request->force &&
        !check_spares_recording(cleaning->job->output, in, request->reading.raw.samples, error))
        return STATUS_USAGE;
    struct tuning_request tuning = request->tuning;
    tuning.geometry = geometry_of_channels(&cleaning->channels);
    tuning.can_wait = !request->keep_delay;
    if (!tuning_resolve(&cleaning->tuning, &tuning, in->rate, error))
        return STATUS_USAGE;
    if (!open_output(cleaning))
        return STATUS_FAILED;
    const bool has_headroom = cleaning->out.format.has_headroom || cleaning->mastering.loudness;
    const struct gj_engine_setup setup = {.rate = in->rate,
                                          .n_paths = 1,
                                          .limiter = request->keep_delay || !has_headroom,
                                          .settings = &cleaning->tuning.settings,
                                          .weights = cleaning->tuning.weights,
                                          .geometry = tuning.geometry};
    cleaning->driver = gj_driver_create(&setup, error);
    if (!cleaning->driver)
        return STATUS_USAGE;
    if (request->meters &&
        !meter_log_open(&cleaning->meters, request->meters, in->rate, setup.settings, error))
        return STATUS_FAILED;
    cleaning->checkup = (struct checkup){in->name, in->rate, cleaning->channels.n_microphones,
                                         .limited = setup.limiter};
    return pass_all(cleaning) && finish(cleaning) ? STATUS_OK : STATUS_FAILED;
}

enum status clean_file(const struct cleaning_request *request, const struct job *job,
                       struct gj_error *error)
{
    struct cleaning cleaning = {.request = request,
                                .job = job,
                                .channels = request->channels,
                                .work_left = job->bytes,
                                .error = error};
    const enum status status = run(&cleaning);
    if (!request->is_alone)
        progress_add(cleaning.work_left);
    meter_log_close(&cleaning.meters);
    opening_free(&cleaning.opening);
    gj_driver_destroy(cleaning.driver);
    mastering_close(&cleaning.mastering);
    audio_out_close(&cleaning.out);
    tuning_free(&cleaning.tuning);
    audio_in_close(&cleaning.in);
    return status;
}
