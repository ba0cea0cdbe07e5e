// The thesis's section 5.1: the best linear and nonlinear filters for i.i.d. jammers.
#include "cli/reproduce/optimum.h"

#include "cli/reproduce/experiment.h"
#include "cli/reproduce/textbook.h"

// In the order of enum gj_density.
static const char *const densities[] = {"uniform", "exponential", "laplace", "gamma", "gaussian"};

double least_linear_mse(double length)
{
    return 2 / (length + 2);
}

double least_uniform_mse(double length)
{
    return 12 / ((length + 3) * (length + 4));
}

static double least_exponential_mse(double length)
{
    return 2 / ((length + 2) * (length + 2));
}

static void add_formula(struct chart *chart, int colour, const char *name,
                        double (*formula)(double))
{
    struct series *series = chart_add(chart, (struct pen){colour, true}, false, "%s", name);
    for (int step = 0; step <= 4 * chart->x.most; step++)
        series_add(series, step / 4.0, formula(step / 4.0));
}

void chart_mse_by_length(struct chart *chart, const char *title, int most_length, double least_mse)
{
    chart->title = title;
    chart->x = (struct axis){"filter length N", 0, most_length, 4};
    chart->y = (struct axis){"normalised MSE", least_mse, 1, 0};
    add_formula(chart, GJ_DENSITY_GAUSSIAN, "best linear filter", least_linear_mse);
    add_formula(chart, GJ_DENSITY_UNIFORM, "Bayes limit, uniform", least_uniform_mse);
}

static bool run_optimum(bool bayes, int length, struct jamming jamming, double *mse,
                        struct gj_error *error)
{
    const int density = jamming.jammer.density;
    struct tuning tuning;
    const bool tuned =
        bayes ? textbook_tune(&tuning, THESIS_RATE, error, "filter=bayes taps=%d density=%s",
                              length + 1, densities[density])
              : textbook_tune(&tuning, THESIS_RATE, error,
                              "filter=fir rule=rls lambda=1 taps=%d bias=%d", length + 1,
                              density == GJ_DENSITY_EXPONENTIAL);
    const bool done = tuned && textbook_mse(&tuning, jamming, mse, error);
    tuning_free(&tuning);
    return done;
}

static const int table_lengths[] = {2, 8, 16};
static const struct {
    int density;
    bool bayes;
    double (*formula)(double length);
} table_cases[] = {
    {GJ_DENSITY_EXPONENTIAL, false, least_linear_mse},
    {GJ_DENSITY_EXPONENTIAL, true, least_exponential_mse},
    {GJ_DENSITY_UNIFORM, false, least_linear_mse},
    {GJ_DENSITY_UNIFORM, true, least_uniform_mse},
    {GJ_DENSITY_GAUSSIAN, false, least_linear_mse},
    {GJ_DENSITY_GAUSSIAN, true, least_linear_mse},
};

static bool run_table_case(const struct lab *lab, size_t job, double *mse, struct gj_error *error)
{
    // Rare large errors make up much of the exponential jammer's Bayes MSE, so it needs many
    // samples.
    const int density = table_cases[job].density;
    const size_t n_frames = lab->quick && density != GJ_DENSITY_EXPONENTIAL ? 500000 : 2000000;
    for (size_t i = 0; i < COUNT(table_lengths); i++)
        if (!run_optimum(table_cases[job].bayes, table_lengths[i],
                         white_jamming(density, n_frames, lab->seed), &mse[i], error))
            return false;
    return true;
}

static void tabulate_cases(const struct job_values *jobs, struct table *table)
{
    for (size_t job = 0; job < COUNT(table_cases); job++)
        for (size_t i = 0; i < COUNT(table_lengths); i++)
            table_add(table, table_cases[job].formula(table_lengths[i]), jobs[job].at[i],
                      "%s, %s, N = %d", densities[table_cases[job].density],
                      table_cases[job].bayes ? "Bayes" : "linear", table_lengths[i]);
}

const struct experiment table_5_2 = {
    .name = "table-5.2",
    .title = "MSE of the best filters for i.i.d. jammers",
    .decimals = 5,
    .n_jobs = COUNT(table_cases),
    .work = run_table_case,
    .tabulate = tabulate_cases,
};

enum { LONGEST = 20 };

static bool run_bayes_curve(const struct lab *lab, size_t density, double *mse,
                            struct gj_error *error)
{
    const struct jamming jamming =
        white_jamming((int)density, lab->quick ? 100000 : 1000000, lab->seed);
    for (int length = 0; length <= LONGEST; length += lab->quick ? 2 : 1)
        if (!run_optimum(true, length, jamming, &mse[length], error))
            return false;
    return true;
}

static void tabulate_curves(const struct job_values *jobs, struct table *table)
{
    table_add(table, NAN, jobs[GJ_DENSITY_LAPLACE].at[8], "laplace, N = 8");
    table_add(table, NAN, jobs[GJ_DENSITY_GAMMA].at[8], "gamma, N = 8");
}

static void plot_curves(const struct job_values *jobs, struct chart *chart)
{
    chart_mse_by_length(chart, "Figure 5.3: the Bayes filter for five jammers", LONGEST, 0.003);
    add_formula(chart, GJ_DENSITY_EXPONENTIAL, "Bayes limit, exponential", least_exponential_mse);
    for (int density = 0; density < (int)COUNT(densities); density++) {
        struct series *series = chart_add(chart, (struct pen){.colour = density}, true,
                                          "%s, measured", densities[density]);
        for (int length = 0; length <= LONGEST; length++)
            series_add(series, length, jobs[density].at[length]);
    }
}

const struct experiment figure_5_3 = {
    .name = "figure-5.3",
    .title = "Bayes MSE for the jammers that have no formula",
    .decimals = 4,
    .n_jobs = COUNT(densities),
    .work = run_bayes_curve,
    .tabulate = tabulate_curves,
    .figure = "figure-5.3",
    .plot = plot_curves,
};
