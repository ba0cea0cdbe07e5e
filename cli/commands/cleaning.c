#include "cli/commands/cleaning.h"

#include "cli/commands/checkup.h"
#include "cli/files/audio_out.h"
#include "cli/progress.h"
#include "dsp/engine/engine.h"

#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

enum { BLOCK_FRAMES = 8192 };

struct cleaning {
    _Alignas(64) float samples[MOST_PICKED][BLOCK_FRAMES];
    const struct cleaning_request *request;
    struct audio_in in;
    struct channel_choice channels;
    struct tuning tuning;
    struct audio_out out;
    struct gj_engine *engine;
    struct checkup checkup;
    size_t n_to_drop; // what is left of the delay at the output's start
    struct gj_error *error;
};

static bool pass_block(struct cleaning *cleaning, size_t n_frames)
{
    float *const first = cleaning->samples[0];
    struct gj_buffers buffers = {.in = {first, cleaning->samples[1]}, .out = first};
    for (int i = N_MICROPHONES; i < cleaning->channels.count; i++)
        buffers.speakers[i - N_MICROPHONES] = cleaning->samples[i];
    checkup_take_input(&cleaning->checkup, buffers.in, n_frames);
    gj_engine_process(cleaning->engine, &buffers, n_frames);
    checkup_take_output(&cleaning->checkup, first, n_frames, gj_engine_report(cleaning->engine));
    const size_t dropped = MIN(cleaning->n_to_drop, n_frames);
    cleaning->n_to_drop -= dropped;
    return audio_out_write(&cleaning->out, &(const float *){first + dropped}, n_frames - dropped,
                           cleaning->error);
}

static bool pass_all(struct cleaning *cleaning)
{
    struct audio_in *in = &cleaning->in;
    const size_t delay = cleaning->request->keep_delay
                             ? 0
                             : gj_settings_delay_frames(&cleaning->tuning.settings, in->rate);
    cleaning->n_to_drop = delay;
    // A pipe may be live, so it is not kept waiting for a long block.
    const size_t most = in->is_pipe && !in->n_frames ? GJ_MAX_CHUNK : BLOCK_FRAMES;
    const double frames_per_unit = (in->seconds > 0 ? in->seconds : 1) * in->rate;
    if (cleaning->request->is_alone)
        progress_start("processing", in->seconds > 0);

    float *samples[MOST_PICKED];
    for (int i = 0; i < MOST_PICKED; i++)
        samples[i] = cleaning->samples[i];
    const struct channel_choice *channels = &cleaning->channels;
    for (long count; (count = audio_in_read(in, channels->picked, channels->count, samples, most,
                                            cleaning->error));) {
        if (count < 0 || !pass_block(cleaning, count))
            return false;
        progress_add((double)count / frames_per_unit);
    }
    _Static_assert((int)GJ_MAX_DELAY_MS * GJ_MAX_RATE / 1000 < BLOCK_FRAMES, "one block flushes");
    memset(cleaning->samples, 0, sizeof cleaning->samples);
    return pass_block(cleaning, delay);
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
    const bool heard = checkup_finish(&cleaning->checkup, gj_engine_report(cleaning->engine));
    const bool muted = cleaning->tuning.settings.mute;
    const struct checkup *checkup = &cleaning->checkup;
    tell_of_tracks(cleaning);
    if (cleaning->in.damage.text[0])
        checkup_say(checkup, GJ_SEVERITY_WARNING, "undecodable",
                    "Some bytes were passed over, as damage or as the joint of two files: %s",
                    cleaning->in.damage.text);
    if (muted)
        checkup_say(checkup, GJ_SEVERITY_WARNING, "muted",
                    "The output is silent, because mute is on");
    if (!heard && !muted)
        return gj_fail(cleaning->error,
                       "the result for %s is silent, since its two channels cancel each other",
                       cleaning->in.name);
    return audio_out_commit(&cleaning->out, cleaning->error);
}

// With the folder forgotten, `gjbeam process takes/*.wav` names the last take as the output.
static bool check_spares_recording(const struct cleaning_request *request, const char *output,
                                   struct gj_error *error)
{
    struct stat old;
    if (request->force || !strcmp(output, "-") || stat(output, &old) != 0 ||
        !S_ISREG(old.st_mode) || old.st_size == 0)
        return true;
    const int n_channels = count_channels(output);
    if (n_channels > 1)
        return gj_fail(error,
                       "%s is a recording of %d channels, and the output is mono; name another "
                       "file or a folder, or add --force to replace it",
                       output, n_channels);
    if (n_channels == 0 && request->reading.raw.samples)
        return gj_fail(error,
                       "%s may be a recording of bare samples; name another file or a folder, or "
                       "add --force to replace it",
                       output);
    return true;
}

static enum status run(struct cleaning *cleaning, const char *input, const char *output)
{
    const struct cleaning_request *request = cleaning->request;
    struct audio_in *in = &cleaning->in;
    struct gj_error *error = cleaning->error;
    if (!check_spares_recording(request, output, error))
        return STATUS_USAGE;
    if (!audio_in_open(in, input, &request->reading, error) ||
        !fit_channels(&cleaning->channels, in, error))
        return STATUS_FAILED;
    if (!tuning_resolve(&cleaning->tuning, &request->tuning, in->rate, error))
        return STATUS_USAGE;
    const struct audio_shape shape = {
        .rate = in->rate,
        .n_channels = 1,
        .samples = request->samples,
        .like = in->format,
        .n_frames = in->n_frames,
        .seconds = in->seconds,
        .microphones = {cleaning->channels.picked[0], cleaning->channels.picked[1]},
        .raw = request->raw_out,
        .keep_lossless =
            audio_format_bits(in->format) && file_kind_of(input) == file_kind_of(output),
    };
    if (!audio_out_open(&cleaning->out, output, &shape, in, error))
        return STATUS_FAILED;
    const struct gj_engine_setup setup = {.rate = in->rate,
                                          .n_paths = 1,
                                          .limiter = request->keep_delay ||
                                                     !cleaning->out.format.has_headroom,
                                          .settings = &cleaning->tuning.settings,
                                          .weights = cleaning->tuning.weights};
    cleaning->engine = gj_engine_create(&setup, error);
    if (!cleaning->engine)
        return STATUS_USAGE;
    cleaning->checkup = (struct checkup){in->name, in->rate, .limited = setup.limiter};
    return pass_all(cleaning) && finish(cleaning) ? STATUS_OK : STATUS_FAILED;
}

enum status clean_file(const struct cleaning_request *request, const char *input,
                       const char *output, struct gj_error *error)
{
    struct cleaning cleaning = {.request = request, .channels = request->channels, .error = error};
    const enum status status = run(&cleaning, input, output);
    gj_engine_destroy(cleaning.engine);
    audio_out_close(&cleaning.out);
    tuning_free(&cleaning.tuning);
    audio_in_close(&cleaning.in);
    return status;
}
