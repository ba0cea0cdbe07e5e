#include "cli/commands/cleaning.h"
#include "cli/files/output_file.h"
#include "cli/parallel.h"
#include "cli/progress.h"
#include "protocol/stored/files.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct batch {
    char **inputs;
    size_t n_inputs;
    const char *output;
    bool into_folder;
    struct cleaning_request request;
    atomic_bool failed, refused;
};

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
    struct gj_error error;
    char output[PATH_MAX];
    const enum status status =
        name_output(batch, index, output, &error)
            ? clean_file(&batch->request, batch->inputs[index], output, &error)
            : STATUS_FAILED;
    if (status != STATUS_OK)
        report_failure(batch, status, &error);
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
    struct cleaning_request *request = &batch.request;
    const char *channels = NULL, *speakers = NULL, *raw_in = NULL;
    int n_threads = 0;
    const struct option_spec options[] = {
        PRESET_OPTION(&request->tuning),
        SET_OPTION(&request->tuning),
        {"keep-delay", NULL, "give exactly the live output, with its delay and its limiter",
         .flag = &request->keep_delay},
        {"stream", "N", "the sound track to clean, from 1 (default: the one that players play)",
         .integer = &request->reading.stream, .least = 1, .most = 1000},
        CHANNELS_OPTION(&channels),
        SPEAKERS_OPTION(&speakers),
        {"format", "SAMPLES", "pcm16, pcm24, pcm32 or float (default auto: as in IN)",
         .integer = &request->samples, .choices = sample_format_names},
        {"raw-in", "LAYOUT",
         "IN is bare little-endian samples: SAMPLES,RATE[,CHANNELS], such as pcm16,48000,2",
         .text = &raw_in},
        {"raw-out", NULL, "write bare little-endian samples", .flag = &request->raw_out},
        {"force", NULL, "let OUT replace a recording of several channels", .flag = &request->force},
        {"jobs", "N", "files at once (default: one for each core)", .integer = &n_threads,
         .least = 1, .most = 1024},
        {0},
    };
    if (!parse_options(call, options) ||
        !parse_channels(channels, speakers, &request->channels, &call->error) ||
        !parse_raw_layout(raw_in, &request->reading.raw, &call->error))
        return STATUS_USAGE;
    request->tuning.state_dir = call->state_dir;
    request->reading.folds_surround = !channels && !speakers;
    batch.inputs = call->operands;
    batch.n_inputs = call->n_operands - 1;
    request->is_alone = batch.n_inputs == 1;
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
        "Runs a recording or a video through the same engine and checks as gjbeamd. OUT\n"
        "is mono, as long as IN and in step with it, and keeps its tags and its picture;\n"
        "the ending picks the kind of file. \"-\" is a pipe. If OUT is a folder, each IN\n"
        "keeps its name there and all cores are used.\n",
    .examples = "gjbeam process meeting.wav clean.wav\n"
                "gjbeam process talk.mp4 clean.mp4\n"
                "gjbeam process --speakers 3,4 call.wav clean.wav\n"
                "gjbeam process --channels 3,4 --set postfilter_db=6 desk.flac clean.flac\n"
                "gjbeam process --set filter=fir --set rule=rls takes/*.wav cleaned/\n"
                "arecord -f dat | gjbeam process - - | aplay\n",
    .run = run,
};
