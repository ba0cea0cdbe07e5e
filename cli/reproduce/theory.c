// The thesis's chapters 1 and 3.
#include "cli/reproduce/experiment.h"
#include "cli/reproduce/textbook.h"
#include "lab/measure/line_array.h"

// Section 1.2: one Gaussian sample of variance 1/2 is estimated from its sum with noise of
// variance 2. That takes no beamformer, so equation 1.4 is integrated on a grid.

static double laplace_density(double x)
{
    return exp(-fabs(x)) / 2;
}

static double uniform_density(double x)
{
    return fabs(x) < sqrt(6) ? 1 / (2 * sqrt(6)) : 0;
}

static bool integrate_estimators(const struct lab *lab, size_t job, double *mse,
                                 struct gj_error *error)
{
    (void)lab;
    (void)error;
    // The uniform density ends midway between two points.
    const double step = sqrt(6) / 100.5, variance = 0.5;
    enum { TARGET_STEPS = 250, SUM_STEPS = 1000 };
    double bayes_power = 0, correlation = 0, sum_power = 0;
    for (int i = -SUM_STEPS; i <= SUM_STEPS; i++) {
        const double sum = i * step;
        double density = 0, moment = 0;
        for (int j = -TARGET_STEPS; j <= TARGET_STEPS; j++) {
            const double target = j * step;
            const double joint =
                exp(-target * target / (2 * variance)) / sqrt(2 * M_PI * variance) *
                (job ? uniform_density : laplace_density)(sum - target) * step * step;
            density += joint;
            moment += joint * target;
        }
        bayes_power += density > 0 ? moment * moment / density : 0;
        correlation += moment * sum;
        sum_power += density * sum * sum;
    }
    mse[0] = variance - correlation * correlation / sum_power;
    mse[1] = variance - bayes_power;
    return true;
}

static void tabulate_estimators(const struct job_values *jobs, struct table *table)
{
    table_add(table, 0.4014, jobs[0].at[0], "Laplace noise, linear");
    table_add(table, 0.3808, jobs[0].at[1], "Laplace noise, Bayes");
    table_add(table, 0.3715, jobs[1].at[1], "uniform noise, Bayes");
}

const struct experiment section_1_2 = {
    .name = "section-1.2",
    .title = "MSE of one Gaussian sample estimated in noise",
    .decimals = 4,
    .n_jobs = 2,
    .work = integrate_estimators,
    .tabulate = tabulate_estimators,
};

static const struct {
    double hz, steer_deg, most_likely_db, delay_and_sum_db;
} directivities[] = {
    {1000, 90, 15.47, 3.29}, {1000, 0, 5.52, 1.04}, {2000, 90, 15.17, 6.04}, {2000, 0, 5.70, 3.29},
    {4000, 90, 13.61, 8.79}, {4000, 0, 6.43, 6.04}, {6161, 90, 7.78, 7.78},  {6161, 0, 7.78, 7.78},
    {8000, 90, 7.38, 7.20},  {8000, 0, 8.83, 8.79},
};

static bool find_directivity(const struct lab *lab, size_t job, double *db, struct gj_error *error)
{
    (void)lab;
    (void)error;
    // The thesis's grating lobe at 6161 Hz implies this speed of sound.
    const struct gj_line_array array = {6, 2.8, directivities[job].steer_deg, 345};
    struct gj_beam beam;
    gj_beam_most_likely(&beam, &array, directivities[job].hz, INFINITY);
    db[0] = beam.directivity_db;
    gj_beam_delay_and_sum(&beam, &array, directivities[job].hz);
    db[1] = beam.directivity_db;
    return true;
}

static void tabulate_directivities(const struct job_values *jobs, struct table *table)
{
    for (size_t i = 0; i < COUNT(directivities); i++) {
        const double hz = directivities[i].hz;
        const char *way = directivities[i].steer_deg > 0 ? "endfire" : "broadside";
        table_add(table, directivities[i].most_likely_db, jobs[i].at[0],
                  "%g Hz, %s, maximum likelihood", hz, way);
        table_add(table, directivities[i].delay_and_sum_db, jobs[i].at[1],
                  "%g Hz, %s, delay and sum", hz, way);
    }
}

const struct experiment table_3_1 = {
    .name = "table-3.1",
    .title = "directivity of six microphones 2.8 cm apart, dB",
    .decimals = 2,
    .n_jobs = COUNT(directivities),
    .work = find_directivity,
    .tabulate = tabulate_directivities,
};

// Equation 3.25 is recursive. Started from rest, it equals an FIR filter that holds its impulse
// response for the whole length of the signal, and the engine can run that.
static bool cancel_from_rest(const struct lab *lab, size_t job, double *mse, struct gj_error *error)
{
    enum { LENGTH = 2048, DELAY = 4 };
    struct jamming jamming = white_jamming(GJ_DENSITY_GAUSSIAN, LENGTH, lab->seed);
    jamming.jammer.delay = DELAY;
    const struct gj_clip aliased = {(float[DELAY]){1, 0, -1, 0}, DELAY};
    jamming.jammer.sound = job ? &aliased : NULL;

    struct tuning tuning;
    bool done = textbook_tune(&tuning, THESIS_RATE, error,
                              "filter=fir rule=lms bias=off freeze=on taps=%d", LENGTH) &&
                textbook_add_weights(&tuning, error);
    for (int lag = 0; done && lag < LENGTH; lag += DELAY)
        tuning.weights->values[LENGTH - 1 - lag] = lag ? 2 : 1;
    done = done && textbook_mse(&tuning, jamming, mse, error);
    tuning_free(&tuning);
    return done;
}

static void tabulate_rest(const struct job_values *jobs, struct table *table)
{
    table_add(table, 0, jobs[0].at[0], "white jammer");
    table_add(table, 0, jobs[1].at[0], "tone at an aliasing frequency");
}

const struct experiment equation_3_25 = {
    .name = "equation-3.25",
    .title = "MSE of the unconstrained Wiener filter, from rest",
    .decimals = 8,
    .n_jobs = 2,
    .work = cancel_from_rest,
    .tabulate = tabulate_rest,
};

enum { SPECTRUM_BINS = 101, OUTPUT_POWER = SPECTRUM_BINS, LONGEST_LAG = 12 };
static const int jammer_delays[] = {1, 4};

// The output's autocorrelation ends within the filter's length plus the delay, and its cosine
// transform is the spectrum.
static void estimate_spectrum(const struct gj_clip *out, double scale, double *density)
{
    double correlation[LONGEST_LAG + 1] = {0};
    for (int lag = 0; lag <= LONGEST_LAG; lag++)
        for (size_t i = lag; i < out->n_frames; i++)
            correlation[lag] +=
                scale * out->samples[i] * out->samples[i - lag] / (double)out->n_frames;
    for (int bin = 0; bin < SPECTRUM_BINS; bin++) {
        density[bin] = correlation[0];
        for (int lag = 1; lag <= LONGEST_LAG; lag++)
            density[bin] += 2 * correlation[lag] * cos(M_PI * bin * lag / (SPECTRUM_BINS - 1));
    }
    density[OUTPUT_POWER] = correlation[0];
}

static bool find_output_spectrum(const struct lab *lab, size_t job, double *density,
                                 struct gj_error *error)
{
    struct jamming jamming = white_jamming(GJ_DENSITY_GAUSSIAN, 1000000, lab->seed);
    jamming.jammer.delay = jammer_delays[job];
    struct tuning tuning;
    struct gj_clip out = {0};
    const bool done = textbook_tune(&tuning, THESIS_RATE, error,
                                    "filter=fir rule=rls lambda=1 bias=off taps=5") &&
                      textbook_cancel(&tuning, jamming, &out, error);
    if (done) // The sum has half the jammer's variance.
        estimate_spectrum(&out, 0.5, density);
    gj_clip_free(&out);
    tuning_free(&tuning);
    return done;
}

static void tabulate_output_power(const struct job_values *jobs, struct table *table)
{
    table_add(table, 1.0 / 6, jobs[0].at[OUTPUT_POWER], "delay 1");
    table_add(table, 1.0 / 3, jobs[1].at[OUTPUT_POWER], "delay 4");
}

static void plot_output_spectra(const struct job_values *jobs, struct chart *chart)
{
    chart->title = "Figure 3.8: what the best FIR filter, N = 4, leaves of a white jammer";
    chart->x = (struct axis){"frequency in Hz, at a rate of 10 kHz", 0, 5000, 1000};
    chart->y = (struct axis){"power density over the jammer's", 0, 1.2, 0.2};
    for (int job = 0; job < (int)COUNT(jammer_delays); job++) {
        struct series *series =
            chart_add(chart, (struct pen){.colour = job}, false, "delay %d (%s cm)",
                      jammer_delays[job], job ? "19.5" : "4.9");
        for (int bin = 0; bin < SPECTRUM_BINS; bin++)
            series_add(series, 5000.0 * bin / (SPECTRUM_BINS - 1), jobs[job].at[bin]);
    }
}

const struct experiment figure_3_8 = {
    .name = "figure-3.8",
    .title = "output power for a white jammer of power 1, N = 4",
    .decimals = 4,
    .n_jobs = COUNT(jammer_delays),
    .work = find_output_spectrum,
    .tabulate = tabulate_output_power,
    .figure = "figure-3.8",
    .plot = plot_output_spectra,
};
