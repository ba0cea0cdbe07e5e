#include "cli/commands/source_spec.h"

#include "cli/files/channels.h"
#include "cli/options.h"
#include "lab/scene/clatter.h"
#include "lab/scene/speech.h"
#include "protocol/control/text.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { READ_FRAMES = 1 << 16, MAX_RESPONSE_S = 30, MAX_SOUND_RATE = 768000 };

// In the orders of enum gj_density, enum gj_voice and enum gj_clatter.
static const char *const built_in[] = {"uniform", "exponential", "laplace",  "gamma",  "gaussian",
                                       "book",    "cards",       "keyboard", "dishes", NULL};
enum { FIRST_VOICE = 5, FIRST_CLATTER = 7 };

enum key { ANGLE, DISTANCE, TO, DELAY, GAIN, START, STOP, LATENCY, RESPONSE, DIFFUSE };
static const char *const keys[] = {"angle", "distance", "to",       "delay",   "gain", "start",
                                   "stop",  "latency",  "response", "diffuse", NULL};

// Sets the key's bit in `given`.
static bool parse_setting(struct source_spec *spec, char *setting, unsigned *given,
                          struct gj_error *error)
{
    struct gj_source *source = &spec->source;
    const struct {
        double *number, least, most;
    } numbers[] = {
        [ANGLE] = {&source->angle_deg, -180, 180},    [DISTANCE] = {&source->distance_m, 0.01, 100},
        [TO] = {&spec->path[1].angle_deg, -360, 360}, [DELAY] = {&source->delay, -4096, 4096},
        [GAIN] = {&source->gain_db, -100, 100},       [START] = {&source->start_s, 0, 86400},
        [STOP] = {&source->stop_s, 0.001, 86400},     [LATENCY] = {&source->latency_s, 0, 10},
    };
    char name[32] = "";
    int key = 0;
    gj_text_trim(name, sizeof name, strsep(&setting, "="));
    if (!parse_choice(name, "a source's key", keys, &key, error))
        return false;
    if (*given & 1U << key)
        return gj_fail(error, "a source has %s twice", keys[key]);
    *given |= 1U << key;
    if (key == DIFFUSE)
        return !setting || gj_fail(error, "diffuse takes no value");
    if (!setting || !*setting)
        return gj_fail(error, "%s needs a value, after a = sign", keys[key]);
    if (key == RESPONSE)
        return gj_text_trim(spec->response_path, sizeof spec->response_path, setting);
    return parse_number(setting, keys[key], numbers[key].least, numbers[key].most,
                        numbers[key].number, error);
}

static bool choose_arrival(struct source_spec *spec, unsigned given, struct gj_error *error)
{
    static const unsigned keys_of[] = {
        [GJ_BY_DELAY] = 1 << DELAY,
        [GJ_BY_ROOM] = 1 << ANGLE | 1 << DISTANCE | 1 << TO,
        [GJ_BY_RESPONSE] = 1 << RESPONSE,
        [GJ_BY_DIFFUSION] = 1 << DIFFUSE,
    };
    int n_ways = 0;
    for (enum gj_arrival way = GJ_BY_DELAY; way <= GJ_BY_DIFFUSION; way++)
        if (given & keys_of[way]) {
            spec->source.arrival = way;
            n_ways++;
        }
    spec->moves = given & 1U << TO;
    return n_ways <= 1 ||
           gj_fail(error, "a source takes only one of: a place (angle, distance, to), delay, "
                          "response, diffuse");
}

static void recognise_built_in(struct source_spec *spec)
{
    int index = 0;
    while (built_in[index] && strcasecmp(spec->sound_path, built_in[index]) != 0)
        index++;
    if (!built_in[index])
        return;
    spec->sound_path[0] = '\0';
    if (index < FIRST_VOICE)
        spec->source.density = index;
    else if (index < FIRST_CLATTER)
        spec->voice = index - FIRST_VOICE;
    else
        spec->clatter = index - FIRST_CLATTER;
}

bool source_spec_parse(struct source_spec *spec, const char *text, double angle_deg,
                       double distance_m, struct gj_error *error)
{
    *spec = (struct source_spec){
        .source = {.arrival = GJ_BY_ROOM, .angle_deg = angle_deg, .distance_m = distance_m},
        .voice = -1,
        .clatter = -1};
    if (!gj_text_trim(spec->sound_path, sizeof spec->sound_path, text))
        return gj_fail(error, "a source's description is too long");
    // From the right, so that a file's name may hold commas.
    unsigned given = 0;
    for (char *comma; access(spec->sound_path, F_OK) && (comma = strrchr(spec->sound_path, ','));) {
        *comma = '\0';
        if (!parse_setting(spec, comma + 1, &given, error))
            return false;
    }
    if (!spec->sound_path[0])
        return gj_fail(error, "the source \"%s\" names no sound", text);
    recognise_built_in(spec);
    return choose_arrival(spec, given, error);
}

static bool check_finite(const struct gj_clip *clip, const char *name, struct gj_error *error)
{
    for (size_t i = 0; i < clip->n_frames; i++)
        if (!isfinite(clip->samples[i]))
            return gj_fail(error, "%s holds a sample that is not a finite number", name);
    return true;
}

// Reads the first `n_clips` channels, one or two.
static bool read_clips(struct audio_in *in, struct gj_clip *clips, int n_clips, size_t most_frames,
                       struct gj_error *error)
{
    if (in->rate > MAX_SOUND_RATE)
        return gj_fail(error, "%s has a sample rate above %d Hz", in->name, MAX_SOUND_RATE);
    const int last = n_clips - 1;
    for (long count = READ_FRAMES; count == READ_FRAMES;) {
        const size_t start = clips[0].n_frames;
        if (MAX(start, (size_t)in->n_frames) > most_frames)
            return gj_fail(error, "%s is longer than %zu s", in->name, most_frames / in->rate);
        for (int i = 0; i < n_clips; i++)
            if (!gj_clip_extend(&clips[i], READ_FRAMES, error))
                return false;
        float *const samples[2] = {clips[0].samples + start, clips[last].samples + start};
        count = audio_in_read(in, (int[]){0, 1}, n_clips, samples, READ_FRAMES, error);
        if (count < 0)
            return false;
        clips[0].n_frames = clips[last].n_frames = start + count;
    }
    return check_finite(&clips[0], in->name, error) && check_finite(&clips[last], in->name, error);
}

bool source_spec_load(struct source_spec *spec, struct gj_error *error)
{
    if (spec->voice >= 0) {
        spec->sound_rate = GJ_SPEECH_RATE;
        return gj_speech_load(&spec->sound, spec->voice, GJ_SPEECH_RATE, error);
    }
    if (!spec->sound_path[0])
        return true;
    struct gj_suggestion suggestion = {.typed = spec->sound_path};
    for (int i = 0; built_in[i]; i++)
        gj_suggestion_offer(&suggestion, built_in[i]);
    if (suggestion.hint[0] && access(spec->sound_path, F_OK) != 0)
        return gj_fail(error, "there is no file or sound '%s'%s", spec->sound_path,
                       suggestion.hint);
    struct audio_in in;
    const bool done = audio_in_open(&in, spec->sound_path, NULL, error) &&
                      read_clips(&in, &spec->sound, 1, MAX_SCENE_FRAMES, error);
    spec->sound_rate = in.rate;
    audio_in_close(&in);
    return done;
}

// Resampling rings before the direct sound, so it is given silence to ring in.
static bool resample_response(struct gj_response_pair *response, int from_rate, int to_rate,
                              struct gj_error *error)
{
    const size_t margin = from_rate == to_rate ? 0 : from_rate / 200;
    for (int mic = 0; mic < 2; mic++) {
        struct gj_clip *taps = &response->taps[mic];
        if (!gj_clip_extend(taps, 2 * margin, error))
            return false;
        memmove(taps->samples + margin, taps->samples,
                (taps->n_frames - 2 * margin) * sizeof(float));
        memset(taps->samples, 0, margin * sizeof(float));
        if (!gj_clip_resample(taps, from_rate, to_rate, error))
            return false;
        for (size_t i = 0; i < taps->n_frames; i++)
            taps->samples[i] *= (float)from_rate / (float)to_rate;
    }
    response->lead = (int)(margin * to_rate / from_rate);
    return true;
}

static bool load_response(struct source_spec *spec, int rate, struct gj_error *error)
{
    struct audio_in in;
    const bool done =
        audio_in_open(&in, spec->response_path, NULL, error) &&
        fit_pair(&(struct channel_choice){{0, 1}, 2, 2, .feeds_given = true}, &in, error) &&
        read_clips(&in, spec->response.taps, 2, (size_t)MAX_RESPONSE_S * in.rate, error) &&
        resample_response(&spec->response, in.rate, rate, error);
    audio_in_close(&in);
    spec->source.response = &spec->response;
    return done;
}

bool source_spec_fit(struct source_spec *spec, int rate, double seconds, uint64_t seed,
                     struct gj_error *error)
{
    struct gj_source *source = &spec->source;
    if (spec->moves) {
        spec->path[0] = (struct gj_waypoint){source->start_s, source->angle_deg};
        spec->path[1].time_s = fmax(source->start_s, source->stop_s > 0 ? source->stop_s : seconds);
        source->path = spec->path;
        source->n_waypoints = 2;
    }
    if (spec->response_path[0] && !load_response(spec, rate, error))
        return false;
    if (spec->clatter >= 0) {
        source->sound = &spec->sound;
        if (!gj_clip_extend(&spec->sound, (size_t)ceil(seconds * rate), error))
            return false;
        gj_clatter_make(&spec->sound, spec->clatter, rate, seed);
    }
    if (!spec->sound_rate)
        return true;
    // Babble draws on the whole sound; others need no more of it than the scene holds.
    const double most_s =
        source->arrival == GJ_BY_DIFFUSION ? (double)MAX_SCENE_FRAMES / rate : seconds;
    spec->sound.n_frames =
        MIN(spec->sound.n_frames, (size_t)((most_s + 0.01) * spec->sound_rate) + 1);
    source->sound = &spec->sound;
    return gj_clip_resample(&spec->sound, spec->sound_rate, rate, error);
}

void source_spec_free(struct source_spec *spec)
{
    gj_clip_free(&spec->sound);
    gj_response_free(&spec->response);
}
