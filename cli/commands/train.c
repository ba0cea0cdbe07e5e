#include "lab/train/train.h"
#include "cli/commands/tuning.h"
#include "cli/files/channels.h"
#include "cli/files/output_file.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "dsp/filters/filter.h"
#include "protocol/stored/files.h"
#include "protocol/stored/weights_file.h"

#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_FRAMES = 4096 };

struct job {
    struct tuning_request request;
    struct channel_choice channels;
    int epochs;
    bool json;
    char path[PATH_MAX];
    bool by_name;

    int rate;
    struct tuning tuning;
    struct gj_trainer *trainer;
    struct gj_weights *weights;
    struct output_file file;
    double shown; // of the progress bar
};

static enum status start(struct job *job, int rate, struct gj_error *error)
{
    job->rate = rate;
    if (!tuning_resolve(&job->tuning, &job->request, rate, error))
        return STATUS_USAGE;
    if (job->tuning.weights) {
        gj_fail(error, "training starts afresh: leave weights unset");
        return STATUS_USAGE;
    }
    job->trainer = gj_trainer_create(&job->tuning.settings, rate, error);
    return job->trainer ? STATUS_OK : STATUS_USAGE;
}

static enum status feed(struct job *job, struct audio_in *in, struct gj_error *error)
{
    const enum status status = job->trainer ? STATUS_OK : start(job, in->rate, error);
    if (status != STATUS_OK)
        return status;
    if (in->rate != job->rate) {
        gj_fail(error, "%s is at %d Hz, and the first recording at %d Hz", in->name, in->rate,
                job->rate);
        return STATUS_FAILED;
    }
    float first[BLOCK_FRAMES], second[BLOCK_FRAMES];
    float *const samples[2] = {first, second};
    for (long count;
         (count = audio_in_read(in, job->channels.picked, 2, samples, BLOCK_FRAMES, error));)
        if (count < 0 || !gj_trainer_feed(job->trainer, first, second, count, error))
            return STATUS_FAILED;
    return STATUS_OK;
}

static void show_progress(void *context, double done)
{
    struct job *job = context;
    progress_add(done - job->shown);
    job->shown = done;
}

static void print_result(const struct job *job, double mse)
{
    const char *filter = job->weights->filter->name;
    if (job->json)
        print_json(json_pack("{ss sI so so so?}", "filter", filter, "weights",
                             (json_int_t)job->weights->count, "mse", json_figure(mse), "mse_db",
                             json_figure(10 * log10(mse)), "path", json_string(job->path)));
    else
        printf("%s: %zu weights for %s leave %.4g of the sum's power (%.1f dB)\n", job->path,
               job->weights->count, filter, mse, 10 * log10(mse));
}

// A set that is given by name may be the first in its state folder.
static bool make_folder(const struct job *job, struct gj_error *error)
{
    char path[PATH_MAX];
    return !job->by_name || gj_folder_make(dirname(memcpy(path, job->path, sizeof path)), error);
}

static bool save(struct job *job, struct gj_error *error)
{
    char *text = gj_weights_text(job->weights, error);
    const bool saved = text && output_file_write(&job->file, text, strlen(text), error) &&
                       output_file_commit(&job->file, error);
    free(text);
    return saved;
}

static enum status train(struct job *job, char **inputs, int n_inputs, struct gj_error *error)
{
    for (int i = 0; i < n_inputs; i++) {
        if (!check_spares_input(job->path, inputs[i], error))
            return STATUS_USAGE;
        struct audio_in in;
        const enum status status =
            audio_in_open(&in, inputs[i], NULL, error) && fit_pair(&job->channels, &in, error)
                ? feed(job, &in, error)
                : STATUS_FAILED;
        audio_in_close(&in);
        if (status != STATUS_OK)
            return status;
    }

    // Opened first, so that a wrong path costs no training.
    if (!make_folder(job, error) || !output_file_open(&job->file, job->path, error))
        return STATUS_FAILED;
    progress_start("training", 1);
    double mse;
    job->weights = gj_trainer_solve(
        job->trainer, &(struct gj_training){job->epochs, show_progress, job}, &mse, error);
    progress_clear();
    if (!job->weights || !save(job, error))
        return STATUS_FAILED;
    print_result(job, mse);
    return STATUS_OK;
}

static enum status run(struct call *call)
{
    struct job job = {0};
    const char *channels = "1,2";
    const struct option_spec options[] = {
        PRESET_OPTION(&job.request),
        SET_OPTION(&job.request),
        {"channels", "A,B", "the two microphones in a wider file (default 1,2)", .text = &channels},
        {"epochs", "N", "a network's passes over the recordings (default: 20 million samples)",
         .integer = &job.epochs, .least = 1, .most = 1e6},
        {"json", NULL, "print the result as JSON", .flag = &job.json},
        {0},
    };
    if (!parse_options(call, options) ||
        !parse_channels(channels, "none", &job.channels, &call->error))
        return STATUS_USAGE;
    job.request.state_dir = call->state_dir;
    const int n_inputs = call->n_operands - 1;
    if (!find_weights(call->operands[n_inputs], call->state_dir, job.path, &call->error))
        return STATUS_USAGE;
    job.by_name = strcmp(job.path, call->operands[n_inputs]) != 0;

    const enum status status = train(&job, call->operands, n_inputs, &call->error);
    output_file_close(&job.file);
    gj_weights_destroy(job.weights);
    gj_trainer_destroy(job.trainer);
    tuning_free(&job.tuning);
    return status;
}

const struct command train_command = {
    .name = "train",
    .summary = "find a filter's best fixed weights for some recordings",
    .operands = "IN... WEIGHTS",
    .least_operands = 2,
    .most_operands = ANY_NUMBER,
    .description =
        "Solves the Wiener-Hopf equations for fir and volterra, or trains perceptron, rbf\n"
        "or pwl with a step that falls from mu to 0. Recordings of the noise alone teach\n"
        "best. WEIGHTS is a file that ends in .json, or a name in the daemon's state\n"
        "folder. Use the set with weights=WEIGHTS, and keep it fixed with freeze=on.\n",
    .examples = "gjbeam train --set filter=fir fan.wav fan.json\n"
                "gjbeam process --set weights=fan.json --set freeze=on talk.wav clean.wav\n"
                "gjbeam train --set filter=pwl fan.wav fan && gjbeam set filter=pwl weights=fan\n",
    .run = run,
};
