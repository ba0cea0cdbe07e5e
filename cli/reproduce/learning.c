// The thesis's sections 5.2 and 5.3: filters that learn a uniform jammer, off-line and on-line.
#include "cli/reproduce/experiment.h"
#include "cli/reproduce/optimum.h"
#include "cli/reproduce/textbook.h"

#define FIR "filter=fir bias=off"
#define CUBIC "filter=volterra order=3 odd_only=on bias=on"

enum { TEST_FRAMES = 110000, THESIS_TRAINING_FRAMES = 10000, TABLE_LENGTH = 8 };

// Then tests the frozen filter on other noise.
static bool train_and_test(const struct lab *lab, struct tuning *tuning, size_t n_frames,
                           int epochs, double *mse, struct gj_error *error)
{
    const bool done =
        textbook_train(tuning, white_jamming(GJ_DENSITY_UNIFORM, n_frames, lab->seed), epochs,
                       error) &&
        textbook_mse(tuning, white_jamming(GJ_DENSITY_UNIFORM, TEST_FRAMES, ~lab->seed), mse,
                     error);
    tuning_free(tuning);
    return done;
}

static bool solve_off_line(const struct lab *lab, const char *filter, int length, size_t n_frames,
                           double *mse, struct gj_error *error)
{
    struct tuning tuning;
    return textbook_tune(&tuning, THESIS_RATE, error, "%s rule=lms taps=%d", filter, length + 1) &&
           train_and_test(lab, &tuning, n_frames, 0, mse, error);
}

// The thesis shows the network 500,000 samples 100 times, at a fixed step of 0.001. The trainer's
// step falls to nothing, so it can start higher.
static bool train_perceptron(const struct lab *lab, int hidden, int length, double *mse,
                             struct gj_error *error)
{
    struct tuning tuning;
    return textbook_tune(&tuning, THESIS_RATE, error, "filter=perceptron mu=0.02 hidden=%d taps=%d",
                         hidden, length + 1) &&
           train_and_test(lab, &tuning, 500000, lab->quick ? 10 : 100, mse, error);
}

static const int volterra_lengths[] = {24, 20, 16, 12, 10, 8, 6, 4, 2, 0};
static const size_t training_frames[] = {THESIS_TRAINING_FRAMES, 100000};

static bool run_volterra(const struct lab *lab, size_t job, double *mse, struct gj_error *error)
{
    const int length = volterra_lengths[job];
    for (size_t i = 0; i < COUNT(training_frames); i++)
        if ((!lab->quick || length <= (i ? 12 : 16)) &&
            !solve_off_line(lab, CUBIC, length, training_frames[i], &mse[i], error))
            return false;
    return true;
}

static void tabulate_volterra(const struct job_values *jobs, struct table *table)
{
    for (size_t job = COUNT(volterra_lengths); job--;) {
        const int length = volterra_lengths[job];
        if (length % 8 == 0 && length > 0 && !isnan(jobs[job].at[0]))
            table_add(table, length == TABLE_LENGTH ? 0.1085 : NAN, jobs[job].at[0], "N = %d",
                      length)
                ->beside = jobs[job].at[1];
    }
}

static void plot_volterra(const struct job_values *jobs, struct chart *chart)
{
    chart_mse_by_length(chart, "Figure 5.5: the cubic Volterra filter, solved off-line", 24, 0.01);
    for (int i = 0; i < (int)COUNT(training_frames); i++) {
        struct series *series = chart_add(chart, (struct pen){.colour = 1 + i}, i == 0,
                                          "from %zu,000 samples", training_frames[i] / 1000);
        for (size_t job = 0; job < COUNT(volterra_lengths); job++)
            series_add(series, volterra_lengths[job], jobs[job].at[i]);
    }
}

const struct experiment figure_5_5 = {
    .name = "figure-5.5",
    .title = "MSE of the cubic Volterra filter, solved from 10,000 samples",
    .beside = "of 100,000",
    .decimals = 4,
    .n_jobs = COUNT(volterra_lengths),
    .work = run_volterra,
    .tabulate = tabulate_volterra,
    .figure = "figure-5.5",
    .plot = plot_volterra,
};

static const int hidden_units[] = {5, 10, 20, 40};
static const int network_lengths[] = {2, 4, 8, 12, 16, 19};
enum { N_NETWORK_LENGTHS = COUNT(network_lengths) };

static bool run_perceptron(const struct lab *lab, size_t job, double *mse, struct gj_error *error)
{
    const int length = network_lengths[job % N_NETWORK_LENGTHS];
    if (lab->quick && (length == 4 || length == 16))
        return true;
    return train_perceptron(lab, hidden_units[job / N_NETWORK_LENGTHS], length, mse, error);
}

static void tabulate_perceptron(const struct job_values *jobs, struct table *table)
{
    for (size_t i = 0; i < COUNT(hidden_units); i++)
        table_add(table, hidden_units[i] == 40 ? 0.056 : NAN,
                  jobs[(i + 1) * N_NETWORK_LENGTHS - 1].at[0], "N = 19, %d units", hidden_units[i]);
}

static void plot_perceptron(const struct job_values *jobs, struct chart *chart)
{
    chart_mse_by_length(chart, "Figure 5.6: perceptrons, trained off-line", 20, 0.02);
    static const int colours[] = {1, 2, 3, 6};
    for (size_t units = 0; units < COUNT(hidden_units); units++) {
        struct series *series = chart_add(chart, (struct pen){.colour = colours[units]}, false,
                                          "%d hidden units", hidden_units[units]);
        for (size_t i = 0; i < N_NETWORK_LENGTHS; i++)
            series_add(series, network_lengths[i], jobs[units * N_NETWORK_LENGTHS + i].at[0]);
    }
}

const struct experiment figure_5_6 = {
    .name = "figure-5.6",
    .title = "MSE of perceptrons, trained off-line",
    .decimals = 4,
    .n_jobs = COUNT(hidden_units) * N_NETWORK_LENGTHS,
    .work = run_perceptron,
    .tabulate = tabulate_perceptron,
    .figure = "figure-5.6",
    .plot = plot_perceptron,
};

static const struct learner {
    const char *name;
    const char *settings;
    bool random_start; // as in the thesis; the perceptron draws its own
    size_t from, to;   // the samples that count as the steady state
    double paper;
} learners[] = {
    {"FIR, LMS", FIR " rule=lms mu=0.02", true, 10000, 30000, 0.2068},
    {"FIR, RLS", FIR " rule=rls lambda=1", false, 1000, 20000, 0.2050},
    {"perceptron, 5 units", "filter=perceptron hidden=5 mu=0.01", false, 10000, 30000, 0.1866},
    {"perceptron, 20 units", "filter=perceptron hidden=20 mu=0.005", false, 10000, 30000, 0.1962},
    {"Volterra, RLS", CUBIC " rule=rls lambda=1", false, 1000, 20000, 0.1131},
    {"Volterra, LMS", CUBIC " rule=lms mu=0.01", true, 80000, 100000, NAN},
};

enum { N_RUNS = 10, CURVE_FRAMES = 100000, CURVE_POINTS = 40, STEADY = CURVE_POINTS, EARLIER };
enum {
    OFF_LINE_FIR = COUNT(learners),
    OFF_LINE_CUBIC,
    OFF_LINE_5_UNITS,
    OFF_LINE_20_UNITS,
    N_TABLE_JOBS
};

// The curve's stretches grow evenly, from sample 10 on.
static size_t curve_edge(int index)
{
    return (size_t)round(10 * pow(CURVE_FRAMES / 10.0, (double)index / CURVE_POINTS));
}

static bool add_run(const struct learner *learner, uint64_t seed, double *mse,
                    struct gj_error *error)
{
    struct tuning tuning;
    bool done = textbook_tune(&tuning, THESIS_RATE, error, "%s taps=%d", learner->settings,
                              TABLE_LENGTH + 1) &&
                (!learner->random_start || textbook_add_weights(&tuning, error));
    struct gj_random random = {seed};
    for (size_t i = 0; tuning.weights && i < tuning.weights->count; i++)
        tuning.weights->values[i] = gj_random_gaussian(&random) / 2;

    struct gj_clip out = {0};
    done = done && textbook_cancel(&tuning, white_jamming(GJ_DENSITY_UNIFORM, CURVE_FRAMES, seed),
                                   &out, error);
    if (done) {
        for (int i = 0; i < CURVE_POINTS; i++)
            mse[i] += mean_square(&out, curve_edge(i), curve_edge(i + 1)) / N_RUNS;
        mse[STEADY] += mean_square(&out, learner->from, learner->to) / N_RUNS;
        mse[EARLIER] += mean_square(&out, 60000, 80000) / N_RUNS;
    }
    gj_clip_free(&out);
    tuning_free(&tuning);
    return done;
}

static bool run_learner(const struct lab *lab, size_t job, double *mse, struct gj_error *error)
{
    if (job >= OFF_LINE_5_UNITS)
        return train_perceptron(lab, job == OFF_LINE_5_UNITS ? 5 : 20, TABLE_LENGTH, mse, error);
    if (job >= OFF_LINE_FIR)
        return solve_off_line(lab, job == OFF_LINE_FIR ? FIR : CUBIC, TABLE_LENGTH,
                              THESIS_TRAINING_FRAMES, mse, error);
    for (int i = 0; i <= EARLIER; i++)
        mse[i] = 0;
    for (int run = 0; run < N_RUNS; run++)
        if (!add_run(&learners[job], lab->seed * N_RUNS + run, mse, error))
            return false;
    return true;
}

static void tabulate_learners(const struct job_values *jobs, struct table *table)
{
    for (size_t job = 0; job < COUNT(learners); job++) {
        const struct learner *learner = &learners[job];
        if (!isnan(learner->paper)) {
            table_add(table, learner->paper, jobs[job].at[STEADY], "%s", learner->name);
            continue;
        }
        // The thesis says only that it is still falling.
        table_add(table, NAN, jobs[job].at[EARLIER], "%s, up to sample 80,000", learner->name);
        table_add(table, NAN, jobs[job].at[STEADY], "%s, up to sample 100,000", learner->name);
    }
    table_add(table, 0.2000, jobs[OFF_LINE_FIR].at[0], "off-line FIR");
    table_add(table, 0.1085, jobs[OFF_LINE_CUBIC].at[0], "off-line Volterra");
    table_add(table, 0.1550, jobs[OFF_LINE_5_UNITS].at[0], "off-line perceptron, 5 units");
    table_add(table, 0.1140, jobs[OFF_LINE_20_UNITS].at[0], "off-line perceptron, 20 units");
}

static void plot_learners(const struct job_values *jobs, struct chart *chart)
{
    chart->title = "Figure 5.7: learning curves at N = 8, averaged over ten runs";
    chart->x = (struct axis){"sample", 10, CURVE_FRAMES, 0};
    chart->y = (struct axis){"normalised MSE", 0.1, 20, 0};
    for (int job = 0; job < (int)COUNT(learners); job++) {
        struct series *series =
            chart_add(chart, (struct pen){.colour = job}, false, "%s", learners[job].name);
        for (int i = 0; i < CURVE_POINTS; i++)
            series_add(series, sqrt((double)(curve_edge(i) * curve_edge(i + 1))), jobs[job].at[i]);
    }
}

const struct experiment table_5_3 = {
    .name = "table-5.3",
    .title = "steady MSE for a uniform jammer, N = 8",
    .decimals = 4,
    .n_jobs = N_TABLE_JOBS,
    .work = run_learner,
    .tabulate = tabulate_learners,
    .figure = "figure-5.7",
    .plot = plot_learners,
};
