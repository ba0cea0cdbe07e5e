#include "cli/commands/tuning.h"
#include "cli/files/audio_in.h"
#include "cli/files/audio_out.h"
#include "cli/parallel.h"
#include "cli/progress.h"
#include "dsp/interface/driver.h"
#include "protocol/stored/files.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

enum { BLOCK_FRAMES = 8192 };

struct batch {
    char **inputs;
    size_t n_inputs;
    const char *output;
    bool into_folder;
    struct tuning_request request;
    int channels[2];
    int samples; // enum sample_format
    bool keep_delay;
    atomic_bool failed, refused;
};

// One file on its way through the engine.
struct stream {
    struct audio_in in;
    struct tuning tuning;
    struct audio_out out;
    struct gj_driver *driver;
    size_t n_to_drop; // what is left of the delay at the output's start
    _Alignas(64) float samples[2][BLOCK_FRAMES];
    struct gj_error error;
};

static bool pass_block(struct stream *stream, size_t n_frames)
{
    float *const first = stream->samples[0];
    const struct gj_buffers buffers = {.in = {first, stream->samples[1]}, .out = first};
    gj_driver_process(stream->driver, &buffers, n_frames);
    const size_t dropped = MIN(stream->n_to_drop, n_frames);
    stream->n_to_drop -= dropped;
    return audio_out_write(&stream->out, &(const float *){first + dropped}, n_frames - dropped,
                           &stream->error);
}

static bool pass_all(struct stream *stream, const struct batch *batch)
{
    struct audio_in *in = &stream->in;
    const size_t delay =
        batch->keep_delay ? 0 : gj_settings_delay_frames(&stream->tuning.settings, in->rate);
    stream->n_to_drop = delay;
    // A pipe may be live, so it is not kept waiting for a long block.
    const size_t most = in->n_frames ? BLOCK_FRAMES : GJ_MAX_CHUNK;
    const double frames_per_unit = in->n_frames ? (double)in->n_frames : in->rate;
    if (batch->n_inputs == 1)
        progress_start("processing", in->n_frames > 0);

    float *const samples[2] = {stream->samples[0], stream->samples[1]};
    for (long count; (count = audio_in_read(in, batch->channels, samples, most, &stream->error));) {
        if (count < 0 || !pass_block(stream, count))
            return false;
        progress_add((double)count / frames_per_unit);
    }
    _Static_assert((int)GJ_MAX_DELAY_MS * GJ_MAX_RATE / 1000 < BLOCK_FRAMES, "one block flushes");
    memset(stream->samples, 0, sizeof stream->samples);
    return pass_block(stream, delay) && audio_out_commit(&stream->out, &stream->error);
}

static enum status clean_file(struct stream *stream, const struct batch *batch, const char *input,
                              const char *output)
{
    struct audio_in *in = &stream->in;
    if (!audio_in_open_pair(in, input, batch->channels, &stream->error))
        return STATUS_FAILED;
    if (!tuning_resolve(&stream->tuning, &batch->request, in->rate, &stream->error))
        return STATUS_USAGE;
    const struct audio_shape shape = {in->rate, 1, in->n_frames, batch->samples, in->format};
    if (!audio_out_open(&stream->out, output, &shape, &stream->error))
        return STATUS_FAILED;
    const struct gj_engine_setup setup = {.rate = in->rate,
                                          .n_paths = 1,
                                          .limiter =
                                              !audio_format_is_float(stream->out.info.format),
                                          .settings = &stream->tuning.settings,
                                          .weights = stream->tuning.weights};
    stream->driver = gj_driver_create(&setup, &stream->error);
    if (!stream->driver)
        return STATUS_USAGE;
    return pass_all(stream, batch) ? STATUS_OK : STATUS_FAILED;
}

static bool name_output(const struct batch *batch, size_t index, char path[PATH_MAX],
                        struct gj_error *error)
{
    if (batch->into_folder)
        return gj_path_join(path, batch->output, basename(batch->inputs[index]), error);
    return snprintf(path, PATH_MAX, "%s", batch->output) < PATH_MAX ||
           gj_fail(error, "the output's name is too long");
}

// A wrong request is wrong for every file, so it is reported once and ends the batch.
static void report_failure(struct batch *batch, enum status status, const struct gj_error *error)
{
    if (status == STATUS_FAILED)
        batch->failed = true;
    else if (atomic_exchange(&batch->refused, true))
        return;
    progress_clear();
    fprintf(stderr, "gjbeam process: %s\n", error->text);
}

static void run_job(void *context, size_t index)
{
    struct batch *batch = context;
    if (batch->refused)
        return;
    struct stream stream = {0};
    char output[PATH_MAX];
    const enum status status = name_output(batch, index, output, &stream.error)
                                   ? clean_file(&stream, batch, batch->inputs[index], output)
                                   : STATUS_FAILED;
    if (status != STATUS_OK)
        report_failure(batch, status, &stream.error);
    gj_driver_destroy(stream.driver);
    audio_out_close(&stream.out);
    tuning_free(&stream.tuning);
    audio_in_close(&stream.in);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(basename(*(char *const *)a), basename(*(char *const *)b));
}

static ino_t inode_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

// Through a link, one file's output can be another's input. `inodes` are the inputs'.
static bool check_output(const struct batch *batch, size_t index, const ino_t *inodes,
                         struct gj_error *error)
{
    char *const *input = &batch->inputs[index];
    char output[PATH_MAX];
    if (batch->into_folder && !strcmp(*input, "-"))
        return gj_fail(error, "standard input has no name to give a file in %s", batch->output);
    if (!name_output(batch, index, output, error))
        return false;
    if (index > 0 && compare_names(input - 1, input) == 0)
        return gj_fail(error, "%s and %s would both become %s", input[-1], *input, output);
    const ino_t inode = inode_of(output);
    for (size_t i = 0; i < batch->n_inputs; i++)
        if ((i == index || inodes[i] == inode) &&
            !check_spares_input(output, batch->inputs[i], error))
            return false;
    return true;
}

// Sorts the inputs.
static bool check_paths(struct batch *batch, struct gj_error *error)
{
    if (!batch->into_folder && (batch->n_inputs > 1 || *basename(batch->output) == '\0'))
        return gj_fail(error, "there is no folder %s for the output", batch->output);
    qsort(batch->inputs, batch->n_inputs, sizeof *batch->inputs, compare_names);
    ino_t *inodes = calloc(batch->n_inputs, sizeof *inodes);
    if (!inodes)
        return gj_fail(error, "out of memory");
    for (size_t i = 0; i < batch->n_inputs; i++)
        inodes[i] = inode_of(batch->inputs[i]);
    bool good = true;
    for (size_t i = 0; good && i < batch->n_inputs; i++)
        good = check_output(batch, i, inodes, error);
    free(inodes);
    return good;
}

static enum status run(struct call *call)
{
    struct batch batch = {0};
    const char *channels = "1,2";
    int n_threads = 0;
    const struct option_spec options[] = {
        PRESET_OPTION(&batch.request),
        SET_OPTION(&batch.request),
        {"keep-delay", NULL, "leave the engine's delay in, as it is live",
         .flag = &batch.keep_delay},
        {"channels", "A,B", "the two microphones in a wider file (default 1,2)", .text = &channels},
        {"format", "SAMPLES", "pcm16, pcm24, pcm32 or float (default auto: as in IN)",
         .integer = &batch.samples, .choices = sample_format_names},
        {"jobs", "N", "files at once (default: one for each core)", .integer = &n_threads,
         .least = 1, .most = 1024},
        {0},
    };
    if (!parse_options(call, options) || !parse_channels(channels, batch.channels, &call->error))
        return STATUS_USAGE;
    batch.request.state_dir = call->state_dir;
    batch.inputs = call->operands;
    batch.n_inputs = call->n_operands - 1;
    batch.output = call->operands[batch.n_inputs];
    struct stat status;
    batch.into_folder = stat(batch.output, &status) == 0 && S_ISDIR(status.st_mode);
    if (!check_paths(&batch, &call->error))
        return STATUS_USAGE;

    progress_start("processing", (double)batch.n_inputs);
    run_in_parallel(batch.n_inputs, n_threads, run_job, &batch);
    progress_clear();
    if (batch.refused)
        return STATUS_USAGE;
    return batch.failed ? STATUS_FAILED : STATUS_OK;
}

const struct command process_command = {
    .name = "process",
    .summary = "clean two-microphone recordings",
    .operands = "IN... OUT",
    .least_operands = 2,
    .most_operands = ANY_NUMBER,
    .description =
        "Runs a recording through the same engine as gjbeamd. OUT is mono, as long as IN\n"
        "and in step with it; its ending picks the kind of file. \"-\" is a pipe. If OUT\n"
        "is a folder, each IN keeps its name there and all cores are used.\n",
    .examples = "gjbeam process meeting.wav clean.wav\n"
                "gjbeam process --channels 3,4 --set postfilter_db=6 desk.flac clean.flac\n"
                "gjbeam process --set filter=fir --set rule=rls takes/*.wav cleaned/\n"
                "arecord -f dat | gjbeam process - - | aplay\n",
    .run = run,
};
