#include "tests/bench/ours.h"

#include "dsp/engine/engine.h"
#include "dsp/parameters/arrays.h"
#include "lab/measure/meters.h"
#include "lab/scene/demo.h"
#include "protocol/control/presets.h"
#include "protocol/control/values.h"
#include "tests/bench/measure.h"

#include <math.h>
#include <sndfile.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORDS = 16, MOST_PERIOD = 256, METER_READINGS_PER_S = 30 };

struct words {
    char text[256];
    char *word[MOST_WORDS];
    int count;
};

static void split(struct words *words, const char *tuning)
{
    snprintf(words->text, sizeof words->text, "%s", tuning);
    words->count = 0;
    for (char *word = strtok(words->text, " "); word; word = strtok(NULL, " "))
        words->word[words->count++] = word;
}

struct sound sound_create(int rate, double seconds, const char *array)
{
    struct sound sound = {.rate = rate,
                          .n_frames = (size_t)(rate * seconds) / MOST_PERIOD * MOST_PERIOD,
                          .array = array};
    struct gj_error error;
    struct gj_array parsed = {.geometry.count = 2};
    if (array && !gj_array_parse(array, &parsed, &error))
        give_up(error.text);
    struct gj_demo *demo = gj_demo_create_array(rate, array ? &parsed.geometry : NULL, &error);
    if (!demo)
        give_up(error.text);
    for (int mic = 0; mic < parsed.geometry.count; mic++)
        sound.in[mic] = allocate(sound.n_frames, sizeof(float));
    float noise[GJ_MOST_MICROPHONES][MOST_PERIOD];
    for (size_t at = 0; at < sound.n_frames; at += MOST_PERIOD) {
        struct gj_demo_buffers buffers = {0};
        for (int mic = 0; mic < parsed.geometry.count; mic++) {
            buffers.mixture[mic] = sound.in[mic] + at;
            buffers.noise[mic] = noise[mic];
        }
        gj_demo_play(demo, &buffers, MOST_PERIOD);
    }
    gj_demo_destroy(demo);
    return sound;
}

void sound_free(struct sound *sound)
{
    for (int mic = 0; mic < GJ_MOST_MICROPHONES; mic++)
        free(sound->in[mic]);
}

struct gj_settings settings_from(const char *tuning, int rate)
{
    struct words words;
    split(&words, tuning);
    struct gj_values values = gj_values_default();
    struct gj_error error;
    for (int i = 0; i < words.count; i++) {
        const char *word = words.word[i];
        json_t *change = strchr(word, '=') ? json_object() : gj_preset_find(NULL, word, &error);
        if (!change || (strchr(word, '=') && !gj_change_add_text(change, word, &error)) ||
            !gj_values_apply(&values, change, rate, &error))
            give_up(error.text);
        json_decref(change);
    }
    return gj_values_settings(&values);
}

static struct gj_engine *start_engine(const struct gj_settings *settings, int rate)
{
    const struct gj_engine_setup setup = {
        .rate = rate, .n_paths = 1, .limiter = true, .settings = settings};
    struct gj_error error;
    struct gj_engine *engine = gj_engine_create(&setup, &error);
    if (!engine)
        give_up(error.text);
    return engine;
}

double time_engine(const struct sound *sound, const char *tuning, size_t period, bool meters)
{
    const struct gj_settings settings = settings_from(tuning, sound->rate);
    struct gj_engine *engine = start_engine(&settings, sound->rate);
    struct gj_meters *metering = meters ? gj_meters_create(sound->rate) : NULL;
    float out[MOST_PERIOD], noise[MOST_PERIOD], dry[MOST_PERIOD];
    const size_t frames_per_reading = sound->rate / METER_READINGS_PER_S;

    const double start = thread_seconds();
    for (size_t at = 0; at < sound->n_frames; at += period) {
        const float *in_1 = sound->in[0] + at, *in_2 = sound->in[1] + at;
        gj_engine_process(engine, &(struct gj_buffers){{in_1, in_2}, out, noise, .dry = dry},
                          period);
        if (!metering)
            continue;
        gj_meters_feed(metering,
                       &(struct gj_meter_block){period, {in_1, in_2}, dry, out, .cleaned = out});
        if (at % frames_per_reading < period) {
            gj_meters_read(metering);
            gj_engine_report(engine);
        }
    }
    const double seconds = thread_seconds() - start;
    gj_meters_destroy(metering);
    gj_engine_destroy(engine);
    return seconds;
}

double time_echo_stage(const struct call *call, size_t period)
{
    struct call_stage stage = call_stage_create(call);
    const double start = thread_seconds();
    while (stage.at < call->n_frames)
        call_stage_run(&stage, call, period);
    const double seconds = thread_seconds() - start;
    if (!(call_reduction_db(call, &stage, 5, INFINITY) > 20))
        give_up("the echo stage did not cancel");
    call_stage_free(&stage);
    return seconds;
}

// A WAV file in memory, which a child can open by its descriptor.
static int write_sound(const struct sound *sound)
{
    const int descriptor = memfd_create("sound", 0);
    SF_INFO info = {
        .samplerate = sound->rate, .channels = 2, .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
    SNDFILE *file = sf_open_fd(descriptor, SFM_WRITE, &info, false);
    if (!file)
        give_up(sf_strerror(NULL));
    for (size_t at = 0; at < sound->n_frames; at += MOST_PERIOD) {
        float frames[2 * MOST_PERIOD];
        for (size_t i = 0; i < 2 * MOST_PERIOD; i++)
            frames[i] = sound->in[i % 2][at + i / 2];
        sf_writef_float(file, frames, MOST_PERIOD);
    }
    sf_close(file);
    return descriptor;
}

double time_program(const struct sound *sound, const char *tuning)
{
    const int descriptor = write_sound(sound);
    char input[32], output[] = P_tmpdir "/gjbeam-bench-XXXXXX.wav";
    snprintf(input, sizeof input, "/dev/fd/%d", descriptor);
    close(mkstemps(output, (int)strlen(".wav")));

    struct words words;
    split(&words, tuning);
    const char *arguments[2 * MOST_WORDS + 5] = {"./gjbeam", "process", input, output};
    for (int i = 0; i < words.count; i++) {
        arguments[4 + 2 * i] = strchr(words.word[i], '=') ? "--set" : "--preset";
        arguments[5 + 2 * i] = words.word[i];
    }
    pid_t child;
    int status = -1;
    struct rusage usage = {0};
    if (posix_spawn(&child, arguments[0], NULL, NULL, (char **)arguments, environ) == 0)
        wait4(child, &status, 0, &usage);
    unlink(output);
    close(descriptor);
    if (status != 0)
        give_up("./gjbeam process failed");
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

static void switch_to(struct gj_engine *engine, const struct gj_settings *settings, int rate)
{
    for (struct gj_canceller *retired; (retired = gj_engine_collect(engine));)
        gj_canceller_destroy(retired);
    struct gj_error error;
    struct gj_canceller *canceller = gj_canceller_create(rate, 1, settings, NULL, &error);
    if (!canceller)
        give_up(error.text);
    gj_engine_update(engine, settings, canceller);
}

double time_worst_callback(const struct sound *sound, const char *tuning, const char *other,
                           size_t period)
{
    const struct gj_settings settings[] = {settings_from(tuning, sound->rate),
                                           settings_from(other ? other : tuning, sound->rate)};
    struct gj_engine *engine = start_engine(&settings[0], sound->rate);
    const size_t n_callbacks = sound->n_frames / period, per_s = sound->rate / period;
    double *seconds = allocate(n_callbacks, sizeof *seconds);
    size_t n_counted = 0;
    for (size_t call = 0; call < n_callbacks; call++) {
        const size_t turn = call / (per_s / 4), since = call % (per_s / 4), at = call * period;
        if (other && turn > 0 && since == 0)
            switch_to(engine, &settings[turn % 2], sound->rate);
        float out[MOST_PERIOD], noise[MOST_PERIOD], dry[MOST_PERIOD];
        struct gj_buffers buffers = {
            {sound->in[0] + at, sound->in[1] + at}, out, noise, .dry = dry};
        for (int feed = 0; feed < 2 && sound->feeds[feed]; feed++)
            buffers.speakers[feed] = sound->feeds[feed] + at;
        const double start = thread_seconds();
        gj_engine_process(engine, &buffers, period);
        seconds[n_counted] = thread_seconds() - start;
        n_counted += !other || since < per_s / 10;
    }
    const double worst = quantile(seconds, n_counted, 0.999);
    free(seconds);
    gj_engine_destroy(engine);
    return worst;
}
