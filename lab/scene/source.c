#include "lab/scene/source.h"

#include "dsp/base/settings.h"

#include <string.h>
#include <sys/param.h>

enum { DIFFUSE_DIRECTIONS = 16 };
static const double STEP_DEG = 3; // a moving source cross-fades between places this far apart
static const double GOLDEN_DEG = 137.508;
static const double FADE_S = 0.005;

double gj_noise_sample(int density, struct gj_random *random)
{
    if (density == GJ_DENSITY_GAUSSIAN)
        return gj_random_gaussian(random);
    const double uniform = gj_random_uniform(random);
    switch (density) {
    case GJ_DENSITY_EXPONENTIAL:
        return -log(uniform);
    case GJ_DENSITY_LAPLACE:
        return log(uniform / gj_random_uniform(random));
    case GJ_DENSITY_GAMMA:
        return -log(uniform * gj_random_uniform(random));
    default:
        return 2 * uniform - 1;
    }
}

// What stays the same while one source is rendered.
struct rendering {
    const struct gj_source *source;
    const struct gj_stage *stage;
    struct gj_random *random;
    const struct gj_clip *heard, *feed;
    struct gj_clip emitted;
    struct gj_error *error;
};

static size_t frame_at(const struct rendering *rendering, double time_s)
{
    return (size_t)fmin(round(time_s * rendering->stage->rate),
                        (double)rendering->emitted.n_frames);
}

static void repeat_sound(const struct gj_clip *sound, size_t offset, float *out, size_t count)
{
    for (size_t done = 0; done < count; offset = 0) {
        const size_t run = MIN(count - done, sound->n_frames - offset);
        memcpy(out + done, sound->samples + offset, run * sizeof *out);
        done += run;
    }
}

// Begins `offset` frames into the sound.
static void emit(const struct rendering *rendering, size_t offset)
{
    const struct gj_source *source = rendering->source;
    float *samples = rendering->emitted.samples;
    const size_t start = frame_at(rendering, source->start_s);
    const size_t stop = frame_at(rendering, source->stop_s > 0 ? source->stop_s : INFINITY);
    if (start >= stop)
        return;
    if (!source->sound) {
        for (size_t i = start; i < stop; i++)
            samples[i] = (float)gj_noise_sample(source->density, rendering->random);
        return;
    }
    repeat_sound(source->sound, offset, samples + start, stop - start);
    if (source->stop_s == 0 && !rendering->stage->looped)
        return;
    // A sound that is cut off would click.
    const size_t n_faded = MIN(frame_at(rendering, FADE_S), stop - start);
    for (size_t i = 0; i < n_faded; i++)
        samples[stop - 1 - i] *= (float)i / (float)n_faded;
}

// What was emitted becomes the feed, and the sound follows it.
static void play_feed(const struct rendering *rendering)
{
    const size_t n_frames = rendering->emitted.n_frames;
    const size_t late = frame_at(rendering, rendering->source->latency_s);
    float *feed = rendering->feed->samples, *sound = rendering->emitted.samples;
    memcpy(feed, sound, n_frames * sizeof *feed);
    memcpy(sound + late, feed, (n_frames - late) * sizeof *feed);
    for (size_t i = 0; i < late; i++)
        sound[i] = rendering->stage->looped ? feed[n_frames - late + i] : 0;
}

static bool hear(const struct rendering *rendering, const struct gj_response_pair *response,
                 const struct gj_clip *sound, size_t start)
{
    return gj_response_apply(response, sound, start, rendering->heard, rendering->stage->looped,
                             rendering->error);
}

static bool hear_delayed(const struct rendering *rendering, const double delays[2])
{
    struct gj_response_pair response;
    const bool done = gj_response_of_delays(&response, delays, rendering->error) &&
                      hear(rendering, &response, &rendering->emitted, 0);
    gj_response_free(&response);
    return done;
}

static bool hear_in_room(const struct rendering *rendering, double angle_deg,
                         const struct gj_clip *sound, size_t start)
{
    struct gj_response_pair response;
    const bool done =
        gj_room_response(&rendering->stage->room, rendering->stage->rate, angle_deg,
                         rendering->source->distance_m, &response, rendering->error) &&
        hear(rendering, &response, sound, start);
    gj_response_free(&response);
    return done;
}

// Hears the frames from `from` to `to` at one angle. They fade in until `full` and out from
// `leaving`.
static bool hear_stretch(const struct rendering *rendering, double angle_deg, size_t from,
                         size_t full, size_t leaving, size_t to)
{
    struct gj_clip stretch = {0};
    if (from == to)
        return true;
    if (!gj_clip_extend(&stretch, to - from, rendering->error))
        return false;
    for (size_t i = from; i < to; i++) {
        float weight = 1;
        if (i < full)
            weight = (float)(i - from) / (float)(full - from);
        else if (i >= leaving)
            weight = 1 - (float)(i - leaving) / (float)(to - leaving);
        stretch.samples[i - from] = weight * rendering->emitted.samples[i];
    }
    const bool done = hear_in_room(rendering, angle_deg, &stretch, from);
    gj_clip_free(&stretch);
    return done;
}

static bool hear_moving(const struct rendering *rendering)
{
    const struct gj_waypoint *path = rendering->source->path;
    double angle_deg = path[0].angle_deg;
    size_t from = 0, full = 0;
    for (size_t leg = 1; leg < rendering->source->n_waypoints; leg++) {
        const struct gj_waypoint *start = &path[leg - 1];
        const double turn_deg = path[leg].angle_deg - start->angle_deg;
        const double span_s = path[leg].time_s - start->time_s;
        const int n_steps = (int)ceil(fabs(turn_deg) / STEP_DEG);
        for (int step = 0; step < n_steps; step++) {
            const size_t leaving = frame_at(rendering, start->time_s + span_s * step / n_steps);
            const size_t to = frame_at(rendering, start->time_s + span_s * (step + 1) / n_steps);
            if (!hear_stretch(rendering, angle_deg, from, full, leaving, to))
                return false;
            angle_deg = start->angle_deg + turn_deg * (step + 1) / n_steps;
            from = leaving;
            full = to;
        }
    }
    const size_t end = rendering->emitted.n_frames;
    return hear_stretch(rendering, angle_deg, from, full, end, end);
}

// Directions spread evenly over a sphere have heights spread evenly along any axis. For a pair only
// the height along its own matters. For an array they also turn about the upright by the golden
// angle.
static void find_diffuse_delays(const struct gj_stage *stage, int direction, double delays[2])
{
    const struct gj_room *room = &stage->room;
    const double height = (2.0 * direction + 1) / DIFFUSE_DIRECTIONS - 1;
    if (!room->array) {
        delays[0] = 0;
        delays[1] = room->spacing_cm / 100 / GJ_SOUND_M_PER_S * stage->rate * height;
        return;
    }
    double leads_s[GJ_MOST_MICROPHONES];
    gj_geometry_leads(room->array, GOLDEN_DEG * direction, asin(height) * 180 / M_PI, leads_s);
    for (int mic = 0; mic < 2; mic++)
        delays[mic] = -leads_s[gj_room_microphone(room, mic)] * stage->rate;
}

static bool hear_diffuse(const struct rendering *rendering)
{
    const struct gj_clip *sound = rendering->source->sound;
    for (int i = 0; i < DIFFUSE_DIRECTIONS; i++) {
        emit(rendering, sound ? sound->n_frames * i / DIFFUSE_DIRECTIONS : 0);
        double delays[2];
        find_diffuse_delays(rendering->stage, i, delays);
        if (!hear_delayed(rendering, delays))
            return false;
    }
    return true;
}

static bool hear_source(const struct rendering *rendering)
{
    const struct gj_source *source = rendering->source;
    if (source->arrival == GJ_BY_DIFFUSION)
        return hear_diffuse(rendering);
    emit(rendering, 0);
    if (rendering->feed)
        play_feed(rendering);
    if (source->arrival == GJ_BY_DELAY)
        return hear_delayed(rendering, (double[]){0, source->delay});
    if (source->arrival == GJ_BY_RESPONSE)
        return hear(rendering, source->response, &rendering->emitted, 0);
    if (source->n_waypoints > 0)
        return hear_moving(rendering);
    return hear_in_room(rendering, source->angle_deg, &rendering->emitted, 0);
}

bool gj_source_render(const struct gj_source *source, const struct gj_stage *stage,
                      struct gj_random *random, const struct gj_clip heard[2],
                      const struct gj_clip *feed, struct gj_error *error)
{
    struct rendering rendering = {source, stage, random, heard, feed, .error = error};
    const bool done =
        gj_clip_extend(&rendering.emitted, heard[0].n_frames, error) && hear_source(&rendering);
    gj_clip_free(&rendering.emitted);
    return done;
}
