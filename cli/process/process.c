#include "cli/files/output_file.h"
#include "cli/parallel.h"
#include "cli/process/cleaning.h"
#include "cli/progress.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

struct process {
    struct cleaning_request request;
    struct batch batch;
    atomic_bool failed, refused;
};

// A wrong request is wrong for every file, so it is reported once and ends the batch.
static void report_failure(struct process *process, enum status status,
                           const struct gj_error *error)
{
    if (status == STATUS_FAILED)
        process->failed = true;
    else if (atomic_exchange(&process->refused, true))
        return;
    progress_clear();
    fprintf(stderr, "gjbeam process: %s\n", error->text);
}

static void run_job(void *context, size_t index)
{
    struct process *process = context;
    if (process->refused)
        return;
    struct gj_error error;
    const enum status status = clean_file(&process->request, &process->batch.jobs[index], &error);
    if (status != STATUS_OK)
        report_failure(process, status, &error);
}

static bool check_meters(const char *path, const struct batch *batch, struct gj_error *error)
{
    const struct job *job = batch->jobs;
    if (batch->n_jobs > 1)
        return gj_fail(error, "--meters follows one input, not %zu", batch->n_jobs);
    if (file_kind_by_ending(path))
        return gj_fail(error, "--meters takes a file for lines of JSON, and %s is named like sound",
                       path);
    if (!strcmp(path, job->output) || is_same_output(path, job->output))
        return gj_fail(error, "--meters and the sound cannot both go to %s", path);
    return check_spares_input(path, job->input, error);
}

static enum status run_batch(struct process *process, int n_threads)
{
    const struct batch *batch = &process->batch;
    process->request.is_alone = batch->n_jobs == 1;
    process->request.makes_folders = batch->has_folders;
    if (batch->passed_over.text[0])
        fprintf(stderr,
                "gjbeam process: %s: note: Of no known kind, and so passed over. [passed_over]\n",
                batch->passed_over.text);
    progress_start("processing", batch->bytes);
    run_in_parallel(batch->n_jobs, n_threads, run_job, process);
    progress_clear();
    if (process->refused)
        return STATUS_USAGE;
    return process->failed ? STATUS_FAILED : STATUS_OK;
}

static enum status run(struct call *call)
{
    struct process process = {0};
    struct cleaning_request *request = &process.request;
    const char *array = NULL, *channels = NULL, *speakers = NULL, *raw_in = NULL;
    int n_threads = 0;
    const struct option_spec options[] = {
        PRESET_OPTION(&request->tuning),
        SET_OPTION(&request->tuning),
        {"keep-delay", NULL, "give exactly the live output, with its delay and its limiter",
         .flag = &request->keep_delay},
        {"stream", "N", "the sound track to clean, from 1 (default: the one that players play)",
         .integer = &request->reading.stream, .least = 1, .most = 1000},
        ARRAY_OPTION(&array),
        CHANNELS_OPTION(&channels),
        SPEAKERS_OPTION(&speakers),
        {"loudness", "LUFS", "bring OUT to this loudness, with its true peaks under -1 dB",
         .number = &request->target_lufs, .least = -50, .most = -10},
        {"rate", "HZ", "the sample rate of OUT (default: as in IN)", .integer = &request->rate,
         .least = GJ_MIN_RATE, .most = GJ_MAX_RATE},
        {"meters", "FILE", "write the meters there as they happen, in lines of JSON",
         .text = &request->meters},
        {"format", "SAMPLES", "pcm16, pcm24, pcm32 or float (default auto: as in IN)",
         .integer = &request->samples, .choices = sample_format_names},
        {"raw-in", "LAYOUT",
         "IN is bare little-endian samples: SAMPLES,RATE[,CHANNELS], such as pcm16,48000,2",
         .text = &raw_in},
        {"raw-out", NULL, "write bare little-endian samples", .flag = &request->raw_out},
        {"force", NULL, "let OUT replace a recording", .flag = &request->force},
        {"jobs", "N", "files at once (default: one for each core)", .integer = &n_threads,
         .least = 1, .most = 1024},
        {0},
    };
    if (!parse_options(call, options) ||
        !parse_array_channels(array, channels, speakers, &request->channels, &call->error) ||
        !parse_raw_layout(raw_in, &request->reading.raw, &call->error))
        return STATUS_USAGE;
    request->tuning.state_dir = call->state_dir;
    request->reading.folds_surround = !array && !channels && !speakers;
    const size_t n_inputs = call->n_operands - 1;
    const bool planned =
        batch_plan(&process.batch, call->operands, n_inputs, call->operands[n_inputs],
                   request->reading.raw.samples, &call->error) &&
        (!request->meters || check_meters(request->meters, &process.batch, &call->error));
    const enum status status = planned ? run_batch(&process, n_threads) : STATUS_USAGE;
    batch_free(&process.batch);
    return status;
}

const struct command process_command = {
    .name = "process",
    .summary = "clean recordings and videos",
    .operands = "IN... OUT",
    .least_operands = 2,
    .most_operands = ANY_NUMBER,
    .description =
        "Runs a recording of 1 to 8 microphones through the same engine and checks as\n"
        "gjbeamd. OUT is mono, as long as IN and in step with it, and keeps its tags and\n"
        "its picture; the ending picks the kind of file. \"-\" is a pipe. If OUT is a\n"
        "folder, each IN keeps its name there and all cores are used; an IN may then be a\n"
        "folder too.\n",
    .examples = "gjbeam process meeting.wav clean.wav\n"
                "gjbeam process talk.mp4 clean.mp4\n"
                "gjbeam process --preset podcast --loudness -19 takes/ cleaned/\n"
                "gjbeam process --array respeaker-usb six-channels.wav clean.wav\n"
                "gjbeam process --speakers 3,4 call.wav clean.wav\n"
                "gjbeam process --channels 3,4 --set postfilter_db=6 desk.flac clean.flac\n"
                "arecord -f dat | gjbeam process --meters meters.jsonl - - | aplay\n",
    .run = run,
};
