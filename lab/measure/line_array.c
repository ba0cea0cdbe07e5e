// Superdirective weights are large and nearly cancel, so everything here is in long double.
#include "lab/measure/line_array.h"

#include <math.h>

// The least uncorrelated noise that is assumed, as a share of the isotropic noise. It keeps the
// equations solvable for long arrays at low frequencies.
static const double LEAST_LOADING = 1e-13;

static double sine(double angle_deg)
{
    return sin(angle_deg * M_PI / 180);
}

// The phase from one microphone to the next for sound along the line.
static long double endfire_phase(const struct gj_beam *beam)
{
    return 2 * M_PIl * beam->hz * beam->array.spacing_cm / 100 / beam->array.sound_m_per_s;
}

static void fill_steering(const struct gj_beam *beam, long double complex *steering)
{
    const long double phase = endfire_phase(beam) * sine(beam->array.steer_deg);
    for (int i = 0; i < beam->array.n_microphones; i++)
        steering[i] = cexpl(I * phase * i);
}

// The first row of the isotropic noise's Toeplitz matrix (equation 3.13).
static void fill_coherence(const struct gj_beam *beam, long double *coherence)
{
    coherence[0] = 1;
    for (int i = 1; i < beam->array.n_microphones; i++)
        coherence[i] = sinl(endfire_phase(beam) * i) / (endfire_phase(beam) * i);
}

static long double inner(long double complex a, long double complex b)
{
    return creall(a) * creall(b) + cimagl(a) * cimagl(b);
}

// Scales the weights to a gain of 1 ahead, and takes their sensitivity.
static void normalise(struct gj_beam *beam, const long double complex *steering)
{
    const int count = beam->array.n_microphones;
    long double gain = 0, power = 0;
    for (int i = 0; i < count; i++)
        gain += inner(beam->weights[i], steering[i]);
    for (int i = 0; i < count; i++) {
        beam->weights[i] /= gain;
        power += inner(beam->weights[i], beam->weights[i]);
    }
    beam->sensitivity_db = (double)(10 * log10l(power));
}

static void take_directivity(struct gj_beam *beam, const long double *coherence)
{
    long double power = 0;
    for (int i = 0; i < beam->array.n_microphones; i++)
        for (int j = 0; j <= i; j++)
            power +=
                (i == j ? 1 : 2) * coherence[i - j] * inner(beam->weights[i], beam->weights[j]);
    beam->directivity_db = (double)(-10 * log10l(power));
}

// Levinson's recursion for (coherence + loading) weights = steering.
static void solve(struct gj_beam *beam, const long double *coherence, double loading,
                  const long double complex *steering)
{
    long double predictor[GJ_MAX_MICROPHONES] = {1};
    long double residual = 1.0L + loading;
    long double complex *weights = beam->weights;
    weights[0] = steering[0] / residual;
    for (int n = 1; n < beam->array.n_microphones; n++) {
        long double reflection = 0;
        long double complex miss = steering[n];
        for (int i = 0; i < n; i++) {
            reflection -= predictor[i] * coherence[n - i];
            miss -= weights[i] * coherence[n - i];
        }
        reflection /= residual;
        for (int low = 0, high = n; low <= high; low++, high--) {
            const long double a = predictor[low], b = predictor[high];
            predictor[low] = a + reflection * b;
            predictor[high] = b + reflection * a;
        }
        residual *= 1 - reflection * reflection;
        miss /= residual;
        weights[n] = 0;
        for (int i = 0; i <= n; i++)
            weights[i] += miss * predictor[n - i];
    }
    normalise(beam, steering);
}

void gj_beam_delay_and_sum(struct gj_beam *beam, const struct gj_line_array *array, double hz)
{
    gj_beam_most_likely(beam, array, hz, -INFINITY);
}

void gj_beam_most_likely(struct gj_beam *beam, const struct gj_line_array *array, double hz,
                         double most_sensitivity_db)
{
    long double complex steering[GJ_MAX_MICROPHONES] = {0};
    long double coherence[GJ_MAX_MICROPHONES] = {0};
    beam->array = *array;
    beam->hz = hz;
    fill_steering(beam, steering);
    fill_coherence(beam, coherence);

    // Sensitivity falls as the loading grows, and without bound the loading gives delay and sum.
    double low = LEAST_LOADING, high = 1 / LEAST_LOADING;
    const bool reachable = most_sensitivity_db > -10 * log10(array->n_microphones);
    solve(beam, coherence, reachable ? low : high, steering);
    if (reachable && beam->sensitivity_db > most_sensitivity_db) {
        while (high > 1.0001 * low) {
            const double middle = sqrt(low * high);
            solve(beam, coherence, middle, steering);
            if (beam->sensitivity_db > most_sensitivity_db)
                low = middle;
            else
                high = middle;
        }
        solve(beam, coherence, high, steering);
    }
    take_directivity(beam, coherence);
}

double gj_beam_gain_db(const struct gj_beam *beam, double angle_deg)
{
    const long double complex turn = cexpl(-I * endfire_phase(beam) * sine(angle_deg));
    long double complex gain = 0;
    for (int i = beam->array.n_microphones - 1; i >= 0; i--)
        gain = gain * turn + beam->weights[i];
    return 10 * log10(fmax((double)inner(gain, gain), 1e-20));
}

double gj_line_array_aliasing_hz(const struct gj_line_array *array, double angle_deg)
{
    const double apart = fabs(sine(angle_deg) - sine(array->steer_deg));
    return apart < 1e-9 ? INFINITY : array->sound_m_per_s * 100 / (array->spacing_cm * apart);
}

double gj_line_array_grating_hz(const struct gj_line_array *array)
{
    return gj_line_array_aliasing_hz(array, array->steer_deg > 0 ? -90 : 90);
}
