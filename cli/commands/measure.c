#include "cli/commands/measure_report.h"
#include "cli/commands/tuning.h"
#include "cli/files/channels.h"
#include "cli/files/scene_parts.h"
#include "cli/parallel.h"
#include "cli/progress.h"
#include "dsp/base/clock.h"
#include "dsp/filters/filter.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_FRAMES = 8192 };

struct measurement {
    const char *paths[N_PARTS];
    struct channel_choice channels;
    double skip_s; // NaN for the default
    int rate;
    struct channel_choice fitted; // to the scene
    int64_t n_frames;

    size_t n_runs;
    struct tuning tunings[GJ_MAX_FILTERS];
    struct filter_run runs[GJ_MAX_FILTERS];
};

// The loudspeakers' feed is in the noise's file.
static bool open_parts(const struct measurement *measurement, struct audio_in parts[N_PARTS],
                       struct channel_choice *channels, struct gj_error *error)
{
    int n_microphones = 0;
    for (int part = 0; part < N_PARTS; part++) {
        const char *path = measurement->paths[part];
        struct stat status;
        if (!strcmp(path, "-") || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)))
            return gj_fail(error, "the parts of a scene must be files, not pipes");
        *channels = measurement->channels;
        if (part == PART_TALKER)
            channels->count = channels->n_microphones;
        if (!audio_in_open(&parts[part], path, NULL, error) ||
            !fit_channels(channels, &parts[part], error))
            return false;
        if (part == PART_TALKER)
            n_microphones = channels->n_microphones;
    }
    return n_microphones == channels->n_microphones ||
           gj_fail(error, "%s and %s differ in their number of microphones",
                   parts[PART_TALKER].name, parts[PART_NOISE].name);
}

static void close_parts(struct audio_in parts[N_PARTS])
{
    for (int part = 0; part < N_PARTS; part++)
        audio_in_close(&parts[part]);
}

static bool feed(struct gj_trial *trial, struct audio_in parts[N_PARTS],
                 const struct channel_choice *channels, int64_t n_frames, struct gj_error *error)
{
    const int n_microphones = channels->n_microphones;
    float samples[GJ_MOST_MICROPHONES + MOST_PICKED][BLOCK_FRAMES];
    float *talker[GJ_MOST_MICROPHONES] = {0}, *rest[MOST_PICKED];
    for (int i = 0; i < n_microphones; i++)
        talker[i] = samples[i];
    for (int i = 0; i < MOST_PICKED; i++)
        rest[i] = samples[GJ_MOST_MICROPHONES + i];
    const struct gj_buffers noise = buffers_of_channels(channels, rest, 0, NULL);
    for (long count; (count = audio_in_read(&parts[PART_TALKER], channels->picked, n_microphones,
                                            talker, BLOCK_FRAMES, error));) {
        if (count < 0 || audio_in_read(&parts[PART_NOISE], channels->picked, channels->count, rest,
                                       count, error) != count)
            return false;
        gj_trial_feed_with_speakers(trial, (const float *const *)talker, noise.in, noise.speakers,
                                    count);
        progress_add((double)count / (double)n_frames);
    }
    return true;
}

static void run_filter(void *context, size_t index)
{
    struct measurement *measurement = context;
    struct filter_run *run = &measurement->runs[index];
    const struct tuning *tuning = &measurement->tunings[index];
    if (run->error.text[0])
        return;
    const double started_s = gj_thread_cpu_s();
    const struct gj_trial_setup setup = {measurement->rate, &tuning->settings, tuning->weights,
                                         measurement->skip_s,
                                         geometry_of_channels(&measurement->fitted)};
    struct gj_trial *trial = gj_trial_create(&setup, &run->error);
    struct audio_in parts[N_PARTS] = {0};
    struct channel_choice channels = {0};
    run->done = trial && open_parts(measurement, parts, &channels, &run->error) &&
                feed(trial, parts, &channels, measurement->n_frames, &run->error) &&
                gj_trial_finish(trial, &run->result, &run->error);
    run->cpu_share = (gj_thread_cpu_s() - started_s) / (run->result.seconds + setup.skip_s);
    close_parts(parts);
    gj_trial_destroy(trial);
}

// Only an uncompressed file gives its exact length; others are read through.
static bool count_frames(struct audio_in *in, struct gj_error *error)
{
    long count = in->n_frames ? 0 : 1;
    while (count > 0)
        count = audio_in_read(in, NULL, 0, NULL, BLOCK_FRAMES, error);
    in->n_frames = MAX(in->n_frames, in->n_read);
    return count == 0;
}

static bool check_alike(const struct audio_in parts[N_PARTS], struct gj_error *error)
{
    const struct audio_in *talker = &parts[PART_TALKER], *noise = &parts[PART_NOISE];
    if (talker->rate != noise->rate || talker->n_frames != noise->n_frames)
        return gj_fail(error, "%s has %lld frames at %d Hz, but %s has %lld at %d Hz", talker->name,
                       (long long)talker->n_frames, talker->rate, noise->name,
                       (long long)noise->n_frames, noise->rate);
    return true;
}

// Takes the rate, the length, and the default time to skip.
static bool inspect_scene(struct measurement *measurement, struct gj_error *error)
{
    struct audio_in parts[N_PARTS] = {0};
    const bool opened = open_parts(measurement, parts, &measurement->fitted, error) &&
                        count_frames(&parts[PART_TALKER], error) &&
                        count_frames(&parts[PART_NOISE], error) && check_alike(parts, error);
    measurement->rate = parts[0].rate;
    measurement->n_frames = parts[0].n_frames;
    close_parts(parts);
    if (!opened)
        return false;
    const double n_frames = (double)measurement->n_frames, seconds = n_frames / measurement->rate;
    if (isnan(measurement->skip_s))
        measurement->skip_s = fmin(4, seconds / 4);
    return round(measurement->skip_s * measurement->rate) < n_frames ||
           gj_fail(error, "--skip leaves nothing of a scene of %g s", seconds);
}

// A setting that only some filters accept leaves the others out, each with its reason.
static bool tune_every_filter(struct measurement *measurement, struct tuning_request request,
                              struct gj_error *error)
{
    struct text_list *assignments = &request.assignments;
    if (assignments->count == MAX_REPEATS)
        return gj_fail(error, "with --compare, --set may be given at most %d times",
                       MAX_REPEATS - 1);
    char choice[64];
    assignments->items[assignments->count++] = choice;
    bool any = false;
    for (size_t i = 0; i < gj_filter_count; i++) {
        struct filter_run *run = &measurement->runs[measurement->n_runs++];
        run->filter = gj_filters[i]->name;
        snprintf(choice, sizeof choice, "filter=%s", run->filter);
        struct gj_error cause;
        if (tuning_resolve(&measurement->tunings[i], &request, measurement->rate, &cause))
            any = true;
        else
            run->error = cause;
    }

    return any || gj_fail(error, "%s", measurement->runs[0].error.text);
}

static bool tune_one_filter(struct measurement *measurement, const struct tuning_request *request,
                            struct gj_error *error)
{
    measurement->n_runs = 1;
    if (!tuning_resolve(&measurement->tunings[0], request, measurement->rate, error))
        return false;
    measurement->runs[0].filter = measurement->tunings[0].settings.filter->name;
    return true;
}

static bool run_filters(struct measurement *measurement, struct gj_error *error)
{
    progress_start("measuring", (double)measurement->n_runs);
    run_in_parallel(measurement->n_runs, 0, run_filter, measurement);
    progress_clear();
    for (size_t i = 0; i < measurement->n_runs; i++)
        if (measurement->runs[i].done)
            return true;
    return gj_fail(error, "%s", measurement->runs[0].error.text);
}

static bool find_parts(struct call *call, char named[N_PARTS][PATH_MAX], const char *paths[N_PARTS])
{
    const char *scene = call->operands[0];
    const bool given = call->n_operands == N_PARTS;
    if (!given && !name_scene_parts(scene, named, &call->error))
        return false;
    for (int part = 0; part < N_PARTS; part++) {
        paths[part] = given ? call->operands[part] : named[part];
        if (!given && access(paths[part], F_OK) != 0)
            return gj_fail(&call->error,
                           "found no %s: measuring needs the talker and the noise of "
                           "%s apart, as gjbeam simulate writes them",
                           paths[part], scene);
    }
    return true;
}

static enum status run(struct call *call)
{
    struct measurement measurement = {.skip_s = NAN};
    struct tuning_request request = {0};
    const char *array = NULL, *channels = NULL, *speakers = NULL;
    bool compare = false, json = false;
    const struct option_spec options[] = {
        PRESET_OPTION(&request),
        SET_OPTION(&request),
        {"compare", NULL, "rank all filters; FILTER.NAME=VALUE tunes one of them",
         .flag = &compare},
        {"skip", "S",
         "learn for this long before measuring (default 4, or a quarter of a shorter scene)",
         .number = &measurement.skip_s, .most = 86400},
        ARRAY_OPTION(&array),
        CHANNELS_OPTION(&channels),
        SPEAKERS_OPTION(&speakers),
        {"json", NULL, "print the figures as JSON", .flag = &json},
        {0},
    };
    struct gj_error *error = &call->error;
    if (!parse_options(call, options) ||
        !parse_array_channels(array, channels, speakers, &measurement.channels, error))
        return STATUS_USAGE;
    request.state_dir = call->state_dir;
    char named[N_PARTS][PATH_MAX];
    if (!find_parts(call, named, measurement.paths) || !inspect_scene(&measurement, error))
        return STATUS_FAILED;

    request.geometry = geometry_of_channels(&measurement.fitted);
    const bool tuned = compare ? tune_every_filter(&measurement, request, error)
                               : tune_one_filter(&measurement, &request, error);
    enum status status = STATUS_OK;
    if (!tuned)
        status = STATUS_USAGE;
    else if (!run_filters(&measurement, error))
        status = STATUS_FAILED;
    else if (compare)
        print_ranking(measurement.runs, measurement.n_runs, json);
    else
        print_filter_run(&measurement.runs[0], json);
    for (size_t i = 0; i < measurement.n_runs; i++)
        tuning_free(&measurement.tunings[i]);
    return status;
}

const struct command measure_command = {
    .name = "measure",
    .summary = "measure what a filter does to a scene's talker and noise",
    .operands = "SCENE | TALKER NOISE",
    .least_operands = 1,
    .most_operands = 2,
    .description =
        "SCENE is a mixture from `gjbeam simulate`, whose parts lie beside it. TALKER and\n"
        "NOISE are recordings of each alone, by the same microphones. The engine learns\n"
        "from their sum while the noise passes through a slaved copy, which tells the two\n"
        "apart at the output. Every change is against the plain sum of the microphones.\n"
        "A loudspeaker's echo is part of the noise, whose file also holds its feed.\n",
    .examples = "gjbeam measure cafe.wav\n"
                "gjbeam measure cafe.wav --compare --set postfilter_db=0\n"
                "gjbeam measure iid.wav --preset textbook --set filter=bayes --json\n",
    .run = run,
};
