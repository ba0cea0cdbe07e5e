#include "cli/options.h"
#include "cli/parallel.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "cli/reproduce/experiment.h"
#include "protocol/stored/files.h"

#include <assert.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>

static const struct experiment *const experiments[] = {
    &section_1_2, &table_3_1,  &equation_3_25, &figure_3_8, &table_5_2, &figure_5_3, &section_5_1,
    &figure_5_5,  &figure_5_6, &table_5_3,     &table_5_4,  &table_5_5, &girolami,
};
enum { N_EXPERIMENTS = sizeof experiments / sizeof(const struct experiment *) };

struct campaign {
    struct lab lab;
    bool chosen[N_EXPERIMENTS];
    size_t first_job[N_EXPERIMENTS + 1]; // an experiment that is not chosen has no jobs
    struct job_values *jobs;
    atomic_bool failed;
    struct gj_error *error;
};

struct row *table_add(struct table *table, double paper, double ours, const char *label_format, ...)
{
    assert(table->n_rows < MAX_TABLE_ROWS);
    struct row *row = &table->rows[table->n_rows++];
    *row = (struct row){.paper = paper, .ours = ours, .beside = NAN};
    va_list arguments;
    va_start(arguments, label_format);
    vsnprintf(row->label, sizeof row->label, label_format, arguments);
    va_end(arguments);
    return row;
}

static bool choose(struct campaign *campaign, struct call *call)
{
    const char *names[N_EXPERIMENTS + 1] = {0};
    for (int i = 0; i < N_EXPERIMENTS; i++)
        names[i] = experiments[i]->name;
    for (int i = 0, index = 0; i < call->n_operands; i++) {
        const char *name = call->operands[i];
        for (int e = 0; e < N_EXPERIMENTS; e++)
            if (experiments[e]->figure && !strcasecmp(name, experiments[e]->figure))
                name = names[e];
        if (!parse_choice(name, "an experiment", names, &index, &call->error))
            return false;
        campaign->chosen[index] = true;
    }
    for (int i = 0; i < N_EXPERIMENTS; i++) {
        campaign->chosen[i] |= call->n_operands == 0;
        campaign->first_job[i + 1] =
            campaign->first_job[i] + (campaign->chosen[i] ? experiments[i]->n_jobs : 0);
    }
    return true;
}

static void run_job(void *context, size_t index)
{
    struct campaign *campaign = context;
    int i = 0;
    while (index >= campaign->first_job[i + 1])
        i++;
    double *values = campaign->jobs[index].at;
    for (int value = 0; value < MAX_JOB_VALUES; value++)
        values[value] = NAN;
    struct gj_error cause;
    if (!campaign->failed &&
        !experiments[i]->work(&campaign->lab, index - campaign->first_job[i], values, &cause) &&
        !atomic_exchange(&campaign->failed, true))
        gj_fail(campaign->error, "%s: %s", experiments[i]->name, cause.text);
    progress_add(1);
}

static void print_table(const struct experiment *experiment, const struct table *table)
{
    printf("%s: %s\n%44s%12s%12s", experiment->name, experiment->title, "", "paper", "ours");
    printf(experiment->beside ? "%12s\n" : "\n", experiment->beside);
    for (const struct row *row = table->rows; row < table->rows + table->n_rows; row++) {
        printf("  %-42s", row->label);
        print_cell(row->paper, 12, experiment->decimals);
        print_cell(row->ours, 12, experiment->decimals);
        if (experiment->beside)
            print_cell(row->beside, 12, experiment->decimals);
        putchar('\n');
    }
    putchar('\n');
}

static json_t *table_to_json(const struct experiment *experiment, const struct table *table)
{
    json_t *rows = json_array();
    for (const struct row *row = table->rows; row < table->rows + table->n_rows; row++)
        json_array_append_new(
            rows, json_pack("{ss so so so*}", "label", row->label, "paper", json_figure(row->paper),
                            "ours", json_figure(row->ours), "beside",
                            experiment->beside ? json_figure(row->beside) : NULL));
    return json_pack("{ss ss* so}", "title", experiment->title, "beside", experiment->beside,
                     "rows", rows);
}

static void print_tables(const struct campaign *campaign, bool json)
{
    json_t *all = json ? json_object() : NULL;
    for (int i = 0; i < N_EXPERIMENTS; i++) {
        if (!campaign->chosen[i])
            continue;
        struct table table = {0};
        experiments[i]->tabulate(campaign->jobs + campaign->first_job[i], &table);
        if (json)
            json_object_set_new(all, experiments[i]->name, table_to_json(experiments[i], &table));
        else
            print_table(experiments[i], &table);
    }
    if (json)
        print_json(all);
}

static bool save_charts(const struct campaign *campaign, const char *folder)
{
    for (int i = 0; i < N_EXPERIMENTS; i++) {
        if (!campaign->chosen[i] || !experiments[i]->figure)
            continue;
        struct chart chart = {0};
        experiments[i]->plot(campaign->jobs + campaign->first_job[i], &chart);
        char name[64], path[PATH_MAX];
        snprintf(name, sizeof name, "%s.svg", experiments[i]->figure);
        if (!gj_path_join(path, folder, name, campaign->error) ||
            !chart_save(&chart, path, campaign->error))
            return false;
    }
    return true;
}

static bool make_folder(const char *path, struct gj_error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return true;
    return mkdir(path, 0777) == 0 ||
           gj_fail(error, "cannot make the folder %s: %s", path, strerror(errno));
}

static bool run_jobs(struct campaign *campaign)
{
    const size_t n_jobs = campaign->first_job[N_EXPERIMENTS];
    campaign->jobs = calloc(n_jobs, sizeof *campaign->jobs);
    if (!campaign->jobs)
        return gj_fail(campaign->error, "out of memory");
    progress_start("reproducing", (double)n_jobs);
    run_in_parallel(n_jobs, 0, run_job, campaign);
    progress_clear();
    return !campaign->failed;
}

static enum status run(struct call *call)
{
    struct campaign campaign = {.error = &call->error};
    const char *folder = NULL;
    bool json = false;
    int seed = 1;
    const struct option_spec options[] = {
        {"quick", NULL, "fewer samples and shorter training: seconds in place of minutes",
         .flag = &campaign.lab.quick},
        {"svg", "FOLDER", "also draw the figures, as figure-3.8.svg and so on", .text = &folder},
        {"seed", "N", "of all noise (default 1)", .integer = &seed, .most = INT_MAX},
        {"json", NULL, "print the tables as JSON", .flag = &json},
        {0},
    };
    if (!parse_options(call, options) || !choose(&campaign, call))
        return STATUS_USAGE;
    campaign.lab.seed = seed;
    bool done = (!folder || make_folder(folder, &call->error)) && run_jobs(&campaign);
    if (done) {
        print_tables(&campaign, json);
        done = !folder || save_charts(&campaign, folder);
    }
    free(campaign.jobs);
    return done ? STATUS_OK : STATUS_FAILED;
}

const struct command reproduce_command = {
    .name = "reproduce",
    .summary = "repeat the experiments of the two papers",
    .operands = "[EXPERIMENT]...",
    .most_operands = ANY_NUMBER,
    .description =
        "Prints each paper's figure beside ours, which comes from the real engine under\n"
        "the preset textbook. With no EXPERIMENT it runs them all.\n"
        "\n"
        "W. Knecht, On Nonlinear Filtering for Noise Reduction Using a Sensor Array:\n"
        "  section-1.2  table-3.1  equation-3.25  figure-3.8  table-5.2  figure-5.3\n"
        "  section-5.1  figure-5.5  figure-5.6  table-5.3  figure-5.7  table-5.4\n"
        "  table-5.5\n"
        "M. Girolami, Noise Reduction and Speech Enhancement via Temporal Anti-Hebbian\n"
        "Learning:\n"
        "  girolami\n",
    .examples = "gjbeam reproduce --quick\n"
                "gjbeam reproduce table-5.3 --svg figures\n",
    .run = run,
};
