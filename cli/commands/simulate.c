#include "cli/commands/source_spec.h"
#include "cli/files/audio_out.h"
#include "cli/files/channels.h"
#include "cli/files/scene_parts.h"
#include "cli/options.h"
#include "cli/print.h"
#include "dsp/base/settings.h"
#include "dsp/kernels/array.h"
#include "lab/scene/scene.h"
#include "protocol/control/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_JAMMERS = 16, MAX_SPEAKERS = 2, BLOCK_FRAMES = 8192, MIXTURE = N_PARTS };

struct simulation {
    const char *talker, *array_text;
    struct gj_array array;
    struct text_list jammers, speakers;
    int rate, seed, samples, n_microphones;
    double seconds;
    bool json;
    struct gj_scene_setup setup;

    struct source_spec specs[1 + MAX_JAMMERS + MAX_SPEAKERS]; // in that order
    int n_specs;
    struct gj_source jammer_sources[MAX_JAMMERS], speaker_sources[MAX_SPEAKERS];
    struct gj_scene scene;

    const char *mixture_path;
    char part_paths[N_PARTS][PATH_MAX];
    bool piped; // only the mixture is written
    struct audio_out outputs[N_PARTS + 1];
    float peak;
};

static bool parse_room(const char *text, struct gj_room *room, struct gj_error *error)
{
    char list[64];
    snprintf(list, sizeof list, "%s", text);
    for (char *cross; (cross = strpbrk(list, "xX"));)
        *cross = ',';
    double size_m[3];
    if (parse_numbers(list, "--room", 1, 100, size_m, 3, error) != 3)
        return gj_fail(
            error, "--room takes three sizes from 1 to 100 m, such as 6x5x2.7; not \"%s\"", text);
    gj_room_resize(room, size_m);
    return true;
}

static bool parse_speakers(struct simulation *simulation, struct gj_error *error)
{
    const struct text_list *speakers = &simulation->speakers;
    if (speakers->count > MAX_SPEAKERS)
        return gj_fail(error, "a scene has at most %d loudspeakers", MAX_SPEAKERS);
    for (int i = 0; i < simulation->n_specs; i++)
        if (simulation->specs[i].source.latency_s != 0)
            return gj_fail(error, "latency is for loudspeakers; others have start");
    for (int i = 0; i < speakers->count; i++) {
        struct source_spec *spec = &simulation->specs[simulation->n_specs++];
        if (!source_spec_parse(spec, speakers->items[i], i ? 25 : -25, 0.6, error))
            return false;
        if (spec->source.arrival == GJ_BY_DIFFUSION)
            return gj_fail(error, "a loudspeaker cannot be diffuse");
    }
    return true;
}

static bool parse_sources(struct simulation *simulation, struct gj_error *error)
{
    static const double angles_deg[] = {60, -45, 30, -75};
    struct text_list *jammers = &simulation->jammers;
    if (!simulation->talker && jammers->count == 0) {
        simulation->talker = "book";
        if (simulation->speakers.count == 0)
            jammers->items[jammers->count++] = "cards";
    }
    if (jammers->count > MAX_JAMMERS)
        return gj_fail(error, "a scene has at most %d jammers", MAX_JAMMERS);
    struct source_spec *specs = simulation->specs;
    if (simulation->talker &&
        !source_spec_parse(&specs[simulation->n_specs++], simulation->talker, 0, 0.5, error))
        return false;
    if (simulation->talker && specs[0].source.gain_db != 0)
        return gj_fail(error, "gain is for jammers; the talker has --level and --tjr");
    for (int i = 0; i < jammers->count; i++)
        if (!source_spec_parse(&specs[simulation->n_specs++], jammers->items[i], angles_deg[i % 4],
                               1.5, error))
            return false;
    return parse_speakers(simulation, error);
}

static bool parse_array(struct simulation *simulation, struct gj_error *error)
{
    struct gj_room *room = &simulation->setup.stage.room;
    if (!gj_array_parse(simulation->array_text, &simulation->array, error))
        return false;
    if (simulation->n_microphones || room->head || room->spacing_cm != gj_room_default().spacing_cm)
        return gj_fail(error, "--array takes the place of --microphones, --spacing and --head");
    for (int i = 0; i < simulation->n_specs; i++) {
        const enum gj_arrival arrival = simulation->specs[i].source.arrival;
        if (arrival == GJ_BY_DELAY || arrival == GJ_BY_RESPONSE)
            return gj_fail(error, "delay and response are for a pair; give the source a place");
    }
    room->array = &simulation->array.geometry;
    simulation->n_microphones = room->array->count;
    return true;
}

static bool parse(struct simulation *simulation, struct call *call)
{
    struct gj_scene_setup *setup = &simulation->setup;
    struct gj_room *room = &setup->stage.room;
    const char *size = NULL;
    room->t60_s = NAN;
    const struct option_spec options[] = {
        {"talker", "SOURCE", "the wanted sound (default place: ahead, at 0.5 m)",
         .text = &simulation->talker},
        {"jammer", "SOURCE",
         "an interferer; may be repeated (default places: 60, -45, 30 and -75 degrees, at 1.5 m)",
         .list = &simulation->jammers},
        {"tjr", "DB", "the talker over all jammers together (default 0)", .number = &setup->tjr_db,
         .least = -100, .most = 100},
        {"speaker", "SOURCE",
         "a loudspeaker, whose feed becomes a further channel; may be given twice (default places: "
         "-25 and 25 degrees, at 0.6 m)",
         .list = &simulation->speakers},
        {"echo", "DB", "the loudspeakers together over the talker (default 0)",
         .number = &setup->echo_db, .least = -100, .most = 100},
        {"level", "DB", "of the talker, or else the jammers, below full scale (default -30)",
         .number = &setup->level_db, .least = -140, .most = 20},
        {"keep-level", NULL, "in place of --level, leave the jammers as loud as they come",
         .flag = &setup->keep_level},
        {"sensor-snr", "DB", "give each microphone white noise this far below the jammers",
         .number = &setup->sensor_snr_db, .least = -40, .most = 200},
        {"mismatch", "DB", "the second microphone's gain over the first's",
         .number = &setup->mismatch_db, .least = -60, .most = 60},
        {"microphones", "N", "2, the default, or 1 for the first alone",
         .integer = &simulation->n_microphones, .least = 1, .most = 2},
        ARRAY_OPTION(&simulation->array_text),
        {"spacing", "CM", "between the microphones (default 10)", .number = &room->spacing_cm,
         .least = 0.5, .most = 100},
        {"head", NULL, "put a rigid sphere between the microphones", .flag = &room->head},
        {"t60", "S", "reverberation time (default: no echoes, or 0.3 with --room)",
         .number = &room->t60_s, .least = 0, .most = 10},
        {"room", "WxDxH", "the room's size in metres (default 6x5x2.7)", .text = &size},
        {"seconds", "S",
         "length; sounds repeat to fill it (default: that of the first recording, or 10)",
         .number = &simulation->seconds, .least = 0.001, .most = 86400},
        {"rate", "HZ", "sample rate (default: that of the first file, or 48000)",
         .integer = &simulation->rate, .least = GJ_MIN_RATE, .most = GJ_MAX_RATE},
        {"seed", "N", "of all noise (default 1)", .integer = &simulation->seed, .most = INT_MAX},
        {"format", "SAMPLES", "pcm16, pcm24, pcm32 or float (default auto: float)",
         .integer = &simulation->samples, .choices = sample_format_names},
        {"json", NULL, "describe the scene as JSON", .flag = &simulation->json},
        {0},
    };
    if (!parse_options(call, options) || (size && !parse_room(size, room, &call->error)))
        return false;
    if (isnan(room->t60_s))
        room->t60_s = size ? 0.3 : 0;
    setup->seed = simulation->seed;
    simulation->mixture_path = call->operands[0];
    simulation->piped = !strcmp(simulation->mixture_path, "-");
    if (simulation->piped && simulation->json)
        return gj_fail(&call->error, "--json and the audio cannot both go to standard output");
    if (!name_scene_parts(simulation->mixture_path, simulation->part_paths, &call->error) ||
        !parse_sources(simulation, &call->error))
        return false;
    if (simulation->array_text)
        return parse_array(simulation, &call->error);
    simulation->n_microphones = simulation->n_microphones ? simulation->n_microphones : 2;
    return true;
}

// Takes the rate and the length from the sources, unless they were given.
static bool load_sounds(struct simulation *simulation, struct gj_error *error)
{
    for (int i = 0; i < simulation->n_specs; i++) {
        struct source_spec *spec = &simulation->specs[i];
        if (!source_spec_load(spec, error))
            return false;
        if (!simulation->rate && spec->sound_path[0])
            simulation->rate = MAX(GJ_MIN_RATE, MIN(spec->sound_rate, GJ_MAX_RATE));
        if (simulation->seconds == 0 && spec->sound_rate)
            simulation->seconds =
                spec->source.start_s + (double)spec->sound.n_frames / spec->sound_rate;
    }
    const int rate = simulation->rate = simulation->rate ? simulation->rate : 48000;
    if (simulation->seconds == 0)
        simulation->seconds = 10;
    const int most_frames = 2 * MAX_SCENE_FRAMES / MAX(simulation->n_microphones, 2);
    if (simulation->seconds * rate > most_frames)
        return gj_fail(error, "a scene at %d Hz lasts at most %d s", rate, most_frames / rate);
    simulation->setup.stage.rate = rate;
    simulation->setup.n_frames = (size_t)fmax(round(simulation->seconds * rate), 1);
    return true;
}

enum { COMMENT_SIZE = 1024 };

// For tags_channel_names.
static void name_channels(const struct simulation *simulation, int n_feeds,
                          char comment[COMMENT_SIZE])
{
    char names[128] = "", name[32];
    for (int i = 0; i < simulation->n_microphones + n_feeds; i++) {
        const int feed = i - simulation->n_microphones;
        snprintf(name, sizeof name, "%s_%d", feed < 0 ? "in" : "speaker",
                 1 + (feed < 0 ? i : feed));
        gj_text_list(names, sizeof names, name);
    }
    const char *array = simulation->array_text;
    snprintf(comment, COMMENT_SIZE, "gjbeam scene, version %d: %s%s%s", array ? 2 : 1, names,
             array ? " at " : "", array ? array : "");
}

static bool open_outputs(struct simulation *simulation, struct gj_error *error)
{
    for (int part = MIXTURE; part >= (simulation->piped ? MIXTURE : 0); part--) {
        const char *path =
            part == MIXTURE ? simulation->mixture_path : simulation->part_paths[part];
        for (int i = 0; i < simulation->n_specs; i++)
            if (!check_spares_input(path, simulation->specs[i].sound_path, error) ||
                !check_spares_input(path, simulation->specs[i].response_path, error))
                return false;
        const int n_feeds = part == PART_TALKER ? 0 : simulation->speakers.count;
        char comment[COMMENT_SIZE];
        name_channels(simulation, n_feeds, comment);
        const struct audio_shape shape = {.rate = simulation->rate,
                                          .n_channels = simulation->n_microphones + n_feeds,
                                          .samples = simulation->samples,
                                          .n_frames = (int64_t)simulation->setup.n_frames,
                                          .comment =
                                              n_feeds || simulation->array_text ? comment : NULL};
        if (!audio_out_open(&simulation->outputs[part], path, &shape, NULL, error))
            return false;
    }
    return true;
}

static bool build(struct simulation *simulation, struct gj_error *error)
{
    struct gj_scene_setup *setup = &simulation->setup;
    setup->jammers = simulation->jammer_sources;
    setup->speakers = simulation->speaker_sources;
    for (int i = 0; i < simulation->n_specs; i++) {
        struct source_spec *spec = &simulation->specs[i];
        if (!source_spec_fit(spec, simulation->rate, simulation->seconds, setup->seed << 8 | i,
                             error))
            return false;
        if (i == 0 && simulation->talker)
            setup->talker = &spec->source;
        else if ((int)setup->n_jammers < simulation->jammers.count)
            simulation->jammer_sources[setup->n_jammers++] = spec->source;
        else
            simulation->speaker_sources[setup->n_speakers++] = spec->source;
    }
    return gj_scene_build(&simulation->scene, setup, error);
}

static bool write_block(struct simulation *simulation, size_t start, size_t count,
                        struct gj_error *error)
{
    const struct gj_array_kernels *kernels = gj_array_kernels_for(gj_isa_best());
    const struct gj_scene *scene = &simulation->scene;
    float mixed[GJ_MOST_MICROPHONES][BLOCK_FRAMES], *mixture[GJ_MOST_MICROPHONES];
    const float *channels[N_PARTS + 1][MOST_PICKED] = {0};
    for (int mic = 0; mic < scene->n_microphones; mic++) {
        channels[PART_TALKER][mic] = scene->talker[mic].samples + start;
        channels[PART_NOISE][mic] = scene->noise[mic].samples + start;
        channels[MIXTURE][mic] = mixture[mic] = mixed[mic];
    }
    gj_scene_mix(scene, start, count, mixture);
    for (int part = simulation->piped ? MIXTURE : 0; part <= MIXTURE; part++) {
        for (int i = 0; i < simulation->speakers.count; i++)
            channels[part][simulation->n_microphones + i] = scene->feeds[i].samples + start;
        for (int mic = 0; mic < simulation->n_microphones; mic++)
            simulation->peak = fmaxf(simulation->peak, kernels->peak(channels[part][mic], count));
        if (!audio_out_write(&simulation->outputs[part], channels[part], count, error))
            return false;
    }
    return true;
}

static bool write_outputs(struct simulation *simulation, struct gj_error *error)
{
    const size_t n_frames = simulation->scene.n_frames;
    for (size_t start = 0; start < n_frames; start += BLOCK_FRAMES)
        if (!write_block(simulation, start, MIN(BLOCK_FRAMES, n_frames - start), error))
            return false;
    if (simulation->peak > 1 && !simulation->outputs[MIXTURE].format.has_headroom)
        return gj_fail(error, "the scene would clip by %.1f dB; lower --level, or write floats",
                       20 * log10f(simulation->peak));
    for (int part = simulation->piped ? MIXTURE : 0; part <= MIXTURE; part++)
        if (!audio_out_commit(&simulation->outputs[part], error))
            return false;
    return true;
}

static void describe(const struct simulation *simulation)
{
    const double seconds = (double)simulation->scene.n_frames / simulation->rate;
    const double peak_db = 20 * log10f(simulation->peak);
    const char *talker = simulation->part_paths[PART_TALKER],
               *noise = simulation->part_paths[PART_NOISE];
    if (simulation->json)
        // A name that is not UTF-8 becomes null.
        print_json(json_pack("{so? so? so? si sf so}", "mixture",
                             json_string(simulation->mixture_path), "talker", json_string(talker),
                             "noise", json_string(noise), "rate", simulation->rate, "seconds",
                             seconds, "peak_db", json_figure(peak_db)));
    else if (!simulation->piped)
        printf("%s: %.2f s at %d Hz, peak %.1f dB\nits parts: %s, %s\n", simulation->mixture_path,
               seconds, simulation->rate, peak_db, talker, noise);
}

static enum status run(struct call *call)
{
    struct simulation simulation = {.seed = 1, .setup = gj_scene_setup_default(0, 0)};
    if (!parse(&simulation, call))
        return STATUS_USAGE;
    struct gj_error *error = &call->error;
    const bool done = load_sounds(&simulation, error) && open_outputs(&simulation, error) &&
                      build(&simulation, error) && write_outputs(&simulation, error);
    if (done)
        describe(&simulation);
    for (int part = 0; part <= MIXTURE; part++)
        audio_out_close(&simulation.outputs[part]);
    for (int i = 0; i < simulation.n_specs; i++)
        source_spec_free(&simulation.specs[i]);
    gj_scene_free(&simulation.scene);
    return done ? STATUS_OK : STATUS_FAILED;
}

const struct command simulate_command = {
    .name = "simulate",
    .summary = "make a scene, with its talker and noise apart",
    .operands = "OUT",
    .least_operands = 1,
    .most_operands = 1,
    .description =
        "Writes the mixture to OUT, and beside it the parts that `gjbeam measure` needs:\n"
        "for cafe.wav, cafe-talker.wav and cafe-noise.wav. With no source, the talker is\n"
        "`book` and the jammer `cards`.\n"
        "\n"
        "A SOURCE is SOUND[,KEY=VALUE]... The SOUND is an audio file, the built-in speech\n"
        "book or cards, the clatter of a keyboard or of dishes, or white noise: uniform,\n"
        "exponential, laplace, gamma or gaussian.\n"
        "  angle=DEG, distance=M   its place; positive is toward the second microphone\n"
        "  to=DEG                  it walks to this angle\n"
        "  delay=FRAMES            or: the second microphone lags by this, whole or not\n"
        "  response=FILE           or: through a measured two-channel impulse response\n"
        "  diffuse                 or: from all sides, which turns speech into babble\n"
        "  start=S, stop=S         when it sounds\n"
        "  gain=DB                 a jammer's level among the jammers\n"
        "  latency=S               a loudspeaker sounds this long after its feed\n",
    .examples = "gjbeam simulate cafe.wav --talker book --jammer cards,diffuse --t60 0.4\n"
                "gjbeam simulate call.wav --speaker cards,latency=0.04 --echo 6 --t60 0.3\n"
                "gjbeam simulate iid.wav --jammer uniform,delay=1 --keep-level --rate 8000\n"
                "gjbeam simulate walk.wav --talker me.flac --jammer radio.ogg,angle=70,to=30\n",
    .run = run,
};
