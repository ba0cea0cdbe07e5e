#include "cli/process/batch.h"

#include "cli/files/audio_format.h"
#include "cli/files/output_file.h"
#include "protocol/control/text.h"
#include "protocol/stored/files.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

// Zeroed if there is no such file.
static struct stat status_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status : (struct stat){0};
}

static bool is_folder(const char *path)
{
    return strcmp(path, "-") != 0 && S_ISDIR(status_of(path).st_mode);
}

static bool add_job(struct batch *batch, const char *input, const char *output,
                    struct gj_error *error)
{
    struct job *jobs = reallocarray(batch->jobs, batch->n_jobs + 1, sizeof *jobs);
    if (!jobs)
        return gj_fail(error, "out of memory");
    batch->jobs = jobs;
    struct job *job = &jobs[batch->n_jobs++];
    *job = (struct job){strdup(input), strdup(output), (double)status_of(input).st_size + 1};
    batch->bytes += job->bytes;
    return (job->input && job->output) || gj_fail(error, "out of memory");
}

static bool add_into_folder(struct batch *batch, const char *input, const char *folder,
                            const char *name, struct gj_error *error)
{
    char output[PATH_MAX];
    return gj_path_join(output, folder, name, error) && add_job(batch, input, output, error);
}

static bool is_recording(const FTSENT *entry, bool is_raw)
{
    const struct file_kind *kind = file_kind_by_ending(entry->fts_name);
    return kind && (kind == file_kind_of(".raw")) == is_raw;
}

// Hidden files are other programs' notes, and the output's folder may lie within the input's.
static bool is_skipped(const FTSENT *entry, const struct stat *output)
{
    return entry->fts_level > 0 &&
           (entry->fts_name[0] == '.' ||
            (entry->fts_info == FTS_D && entry->fts_statp->st_ino == output->st_ino &&
             entry->fts_statp->st_dev == output->st_dev));
}

static bool add_folder(struct batch *batch, char *folder, const char *output, bool is_raw,
                       struct gj_error *error)
{
    FTS *walk =
        fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    if (!walk)
        return gj_fail(error, "cannot read %s: %s", folder, strerror(errno));
    const struct stat output_status = status_of(output);
    const size_t n_before = batch->n_jobs;
    bool good = true;
    for (FTSENT *entry; good && (entry = fts_read(walk));) {
        const char *path = entry->fts_path, *name = path + strlen(folder);
        if (is_skipped(entry, &output_status))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_errno)
            good = gj_fail(error, "cannot read %s: %s", path, strerror(entry->fts_errno));
        else if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP)
            continue;
        else if (is_recording(entry, is_raw) && S_ISREG(status_of(path).st_mode))
            good = add_into_folder(batch, path, output, name + strspn(name, "/"), error);
        else
            gj_text_list(batch->passed_over.text, sizeof batch->passed_over.text, path);
    }
    fts_close(walk);
    return good && (batch->n_jobs > n_before ||
                    gj_fail(error, "%s is a folder with no recording of a known kind", folder));
}

static int compare_outputs(const void *a, const void *b)
{
    return strcmp(((const struct job *)a)->output, ((const struct job *)b)->output);
}

// Through a link, one file's output can be another's input. `inodes` are the inputs'.
static bool check_output(const struct batch *batch, size_t index, const ino_t *inodes,
                         struct gj_error *error)
{
    const struct job *job = &batch->jobs[index];
    if (index > 0 && compare_outputs(job - 1, job) == 0)
        return gj_fail(error, "%s and %s would both become %s", job[-1].input, job->input,
                       job->output);
    const ino_t inode = status_of(job->output).st_ino;
    for (size_t i = 0; i < batch->n_jobs; i++)
        if ((i == index || inodes[i] == inode) &&
            !check_spares_input(job->output, batch->jobs[i].input, error))
            return false;
    return true;
}

static bool check_outputs(struct batch *batch, struct gj_error *error)
{
    qsort(batch->jobs, batch->n_jobs, sizeof *batch->jobs, compare_outputs);
    ino_t *inodes = calloc(batch->n_jobs + 1, sizeof *inodes);
    if (!inodes)
        return gj_fail(error, "out of memory");
    for (size_t i = 0; i < batch->n_jobs; i++)
        inodes[i] = status_of(batch->jobs[i].input).st_ino;
    bool good = true;
    for (size_t i = 0; good && i < batch->n_jobs; i++)
        good = check_output(batch, i, inodes, error);
    free(inodes);
    return good;
}

// Whether it is no file, and is not named like one of ours either.
static bool may_become_folder(const char *path)
{
    return *path && strcmp(path, "-") != 0 && !status_of(path).st_mode &&
           !file_kind_by_ending(path);
}

bool batch_plan(struct batch *batch, char **inputs, size_t n_inputs, const char *output,
                bool is_raw, struct gj_error *error)
{
    bool into_folder = is_folder(output);
    for (size_t i = 0; i < n_inputs; i++) {
        if (!is_folder(inputs[i]))
            continue;
        if (!into_folder && !may_become_folder(output))
            return gj_fail(error, "%s is a folder, so %s must be one too", inputs[i], output);
        into_folder = batch->has_folders = true;
    }
    if (!into_folder && (n_inputs > 1 || *basename(output) == '\0'))
        return gj_fail(error, "there is no folder %s for the output", output);

    bool good = true;
    for (size_t i = 0; good && i < n_inputs; i++) {
        if (!into_folder)
            good = add_job(batch, inputs[i], output, error);
        else if (!strcmp(inputs[i], "-"))
            good = gj_fail(error, "standard input has no name to give a file in %s", output);
        else if (is_folder(inputs[i]))
            good = add_folder(batch, inputs[i], output, is_raw, error);
        else
            good = add_into_folder(batch, inputs[i], output, basename(inputs[i]), error);
    }
    return good && check_outputs(batch, error);
}

bool batch_make_folders(const struct job *job, struct gj_error *error)
{
    for (const char *slash = job->output; (slash = strchr(slash + 1, '/'));) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - job->output), job->output);
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            return gj_fail(error, "cannot make the folder %s: %s", folder, strerror(errno));
    }
    return true;
}

void batch_free(struct batch *batch)
{
    for (size_t i = 0; i < batch->n_jobs; i++) {
        free(batch->jobs[i].input);
        free(batch->jobs[i].output);
    }
    free(batch->jobs);
}
