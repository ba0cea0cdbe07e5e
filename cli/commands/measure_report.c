#include "cli/commands/measure_report.h"

#include "cli/print.h"

#include <math.h>

static json_t *run_to_json(const struct filter_run *run)
{
    json_t *object = json_pack("{ss}", "filter", run->filter);
    if (!run->done) {
        json_object_set_new(object, "error", json_string(run->error.text));
        return object;
    }
    const struct gj_trial_result *result = &run->result;
    const struct {
        const char *name;
        double value;
    } figures[] = {
        {"seconds", result->seconds},
        {"gain_db", result->gain_db},
        {"talker_db", result->talker_db},
        {"noise_db", result->noise_db},
        {"distortion_db", result->distortion_db},
        {"mse", result->mse},
        {"mse_db", 10 * log10(result->mse)},
        {"tjr_microphones_db", result->tjr_microphones_db},
        {"tjr_sum_db", result->tjr_sum_db},
        {"tjr_out_db", result->tjr_out_db},
        {"cpu_share", run->cpu_share},
    };
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
        json_object_set_new(object, figures[i].name, json_figure(figures[i].value));
    json_object_set_new(object, "resets", json_integer(result->resets));
    json_object_set_new(object, "band_hz", json_figures(gj_band_centre_hz, GJ_BANDS));
    json_object_set_new(object, "band_talker_db", json_figures(result->talker_band_db, GJ_BANDS));
    json_object_set_new(object, "band_noise_db", json_figures(result->noise_band_db, GJ_BANDS));
    double gain_db[GJ_BANDS];
    for (int band = 0; band < GJ_BANDS; band++)
        gain_db[band] = gj_trial_gain_db(result->talker_band_db[band], result->noise_band_db[band]);
    json_object_set_new(object, "band_gain_db", json_figures(gain_db, GJ_BANDS));
    return object;
}

static void print_line(const char *label, double db)
{
    if (isfinite(db))
        printf("%-34s%8.2f dB\n", label, db);
}

void print_filter_run(const struct filter_run *run, bool json)
{
    if (json) {
        print_json(run_to_json(run));
        return;
    }
    const struct gj_trial_result *result = &run->result;
    printf("%s, over the last %.2f s\n\n", run->filter, result->seconds);
    print_line("intelligibility-weighted gain, G_I", result->gain_db);
    print_line("  change of the talker", result->talker_db);
    print_line("  change of the noise", result->noise_db);
    print_line("distortion of the talker", result->distortion_db);
    print_line("TJR at the microphones", result->tjr_microphones_db);
    print_line("TJR in their sum", result->tjr_sum_db);
    print_line("TJR at the output", result->tjr_out_db);
    if (isfinite(result->mse))
        printf("%-34s%8.2f dB = %.4g\n", "MSE over the sum's noise", 10 * log10(result->mse),
               result->mse);
    if (result->resets)
        printf("%-34s%5u\n", "resets by the guard", result->resets);

    printf("\n%8s%12s%12s%12s\n", "band, Hz", "talker, dB", "noise, dB", "gain, dB");
    for (int band = 0; band < GJ_BANDS; band++) {
        const double talker_db = result->talker_band_db[band],
                     noise_db = result->noise_band_db[band];
        if (isnan(talker_db) && isnan(noise_db))
            continue;
        printf("%8.0f", gj_band_centre_hz[band]);
        print_cell(talker_db, 12, 1);
        print_cell(noise_db, 12, 1);
        print_cell(gj_trial_gain_db(talker_db, noise_db), 12, 1);
        putchar('\n');
    }
}

// With no noise there is no gain, and the least distortion wins.
static double merit(const struct filter_run *run)
{
    const double db = isnan(run->result.gain_db) ? -run->result.distortion_db : run->result.gain_db;
    return run->done && !isnan(db) ? db : -INFINITY;
}

static int compare_runs(const void *a, const void *b)
{
    return (merit(a) < merit(b)) - (merit(a) > merit(b));
}

static void print_ranking_row(const struct filter_run *run)
{
    printf("%-15s", run->filter);
    if (!run->done) {
        printf("left out: %s\n", run->error.text);
        return;
    }
    const struct gj_trial_result *result = &run->result;
    print_cell(result->gain_db, 8, 1);
    print_cell(result->talker_db, 11, 1);
    print_cell(result->distortion_db, 12, 1);
    print_cell(result->tjr_out_db, 12, 1);
    print_cell(10 * log10(result->mse), 8, 1);
    print_cell(100 * run->cpu_share, 9, 2);
    putchar('\n');
}

void print_ranking(struct filter_run *runs, size_t count, bool json)
{
    qsort(runs, count, sizeof *runs, compare_runs);
    if (json) {
        json_t *array = json_array();
        for (size_t i = 0; i < count; i++)
            json_array_append_new(array, run_to_json(&runs[i]));
        print_json(array);
        return;
    }
    printf("%-15s%8s%11s%12s%12s%8s%9s\n", "filter", "G_I, dB", "talker", "distortion", "TJR out",
           "MSE", "CPU, %");
    for (size_t i = 0; i < count; i++)
        print_ranking_row(&runs[i]);
}
