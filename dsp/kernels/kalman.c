#include "dsp/kernels/kalman.h"

#include "dsp/base/scalar.h"
#include "dsp/kernels/vector.h"

GJ_REALTIME static void correlate(const struct gj_correlation *correlation,
                                  const struct gj_observation *observation,
                                  struct gj_spectrum reference, size_t count)
{
    const struct gj_correlation c = *correlation;
    const struct gj_spectrum error = observation->error;
    const float *variance = observation->variance;
    const float keep = 0.85F, trust = observation->trust;
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        const float power = reference.re[k] * reference.re[k] + reference.im[k] * reference.im[k];
        const float weight = trust / (variance[k] + 0.5F * power);
        const float re = weight * (error.re[k] * reference.re[k] + error.im[k] * reference.im[k]);
        const float im = weight * (error.im[k] * reference.re[k] - error.re[k] * reference.im[k]);
        const float product_re = keep * c.product.re[k] + re;
        const float product_im = keep * c.product.im[k] + im;
        const float chance = keep * keep * c.chance[k] + re * re + im * im;
        const float energy = keep * c.energy[k] + weight * power;
        const float found = product_re * product_re + product_im * product_im;
        c.product.re[k] = product_re;
        c.product.im[k] = product_im;
        c.chance[k] = chance;
        c.energy[k] = energy;
        c.excess[k] = found - chance;
        c.scale[k] = energy * energy + 1;
        c.surprise[k] = found / (chance + GJ_TINY_POWER);
    }
}

static inline void add_product(struct gj_spectrum to, struct gj_spectrum weights, size_t k,
                               float x_re, float x_im)
{
    const float w_re = weights.re[k], w_im = weights.im[k];
    to.re[k] += w_re * x_re - w_im * x_im;
    to.im[k] += w_re * x_im + w_im * x_re;
}

static inline __attribute__((always_inline)) void
filter_outputs(const struct gj_spectrum *totals, const struct gj_spectrum *weights,
               const int outputs, struct gj_spectrum frame, size_t count)
{
    const struct gj_spectrum first = weights[0], last = weights[outputs - 1];
    const struct gj_spectrum to_first = totals[0], to_last = totals[outputs - 1];
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        const float x_re = frame.re[k], x_im = frame.im[k];
        add_product(to_first, first, k, x_re, x_im);
        if (outputs == 2)
            add_product(to_last, last, k, x_re, x_im);
    }
}

GJ_REALTIME static void filter(const struct gj_spectrum *totals, const struct gj_spectrum *weights,
                               int outputs, struct gj_spectrum frame, size_t count)
{
    for (int out = 0; out + 1 < outputs; out += 2)
        filter_outputs(totals + out, weights + out, 2, frame, count);
    if (outputs % 2)
        filter_outputs(totals + outputs - 1, weights + outputs - 1, 1, frame, count);
}

GJ_REALTIME static void expect(float *expected, const float *covariance,
                               struct gj_spectrum reference, size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        expected[k] +=
            covariance[k] * (reference.re[k] * reference.re[k] + reference.im[k] * reference.im[k]);
}

GJ_REALTIME static void invert(float *expected, const float *variance, float margin, float mu,
                               size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        expected[k] = mu / (margin * expected[k] + variance[k]);
}

// Returns the new weight's power.
static inline float step(struct gj_spectrum weights, struct gj_spectrum error, size_t k, float gain,
                         float x_re, float x_im)
{
    const float re = weights.re[k] + gain * (error.re[k] * x_re + error.im[k] * x_im);
    const float im = weights.im[k] + gain * (error.im[k] * x_re - error.re[k] * x_im);
    weights.re[k] = re;
    weights.im[k] = im;
    return re * re + im * im;
}

static inline float grown(const struct gj_kalman_state *state, const struct gj_kalman_news *news,
                          size_t k, float covariance, float power)
{
    return news->rates.growth * covariance + news->rates.wander * power +
           news->process_noise[k] * state->share * state->prior[k];
}

// It keeps a long silence from winding the error covariance up.
static inline float bound(const struct gj_kalman_state *state, size_t k, float power)
{
    return 3 * state->prior[k] * (state->share + power);
}

static inline __attribute__((always_inline)) void
correct_outputs(const struct gj_kalman_state *state, const struct gj_kalman_news *news,
                struct gj_spectrum reference, const int outputs)
{
    const struct gj_kalman_state s = *state;
    const struct gj_kalman_news n = *news;
    const struct gj_spectrum first = s.weights[0], last = s.weights[outputs - 1];
#pragma omp simd
    for (size_t k = 0; k < s.bins; k++) {
        const float x_re = reference.re[k], x_im = reference.im[k];
        const float covariance = s.covariance[k], gain = covariance * n.inverse[k];
        float power = step(first, n.error[0], k, gain, x_re, x_im);
        if (outputs == 2)
            power = 0.5F * (power + step(last, n.error[1], k, gain, x_re, x_im));
        s.gain.re[k] = gain * x_re;
        s.gain.im[k] = -gain * x_im;
        const float left = covariance * (1 - n.rates.learned * gain * (x_re * x_re + x_im * x_im));
        s.covariance[k] = gj_smaller(grown(&s, &n, k, left, power), bound(&s, k, power));
    }
}

GJ_REALTIME static void correct(const struct gj_kalman_state *state,
                                const struct gj_kalman_news *news, struct gj_spectrum reference)
{
    if (state->outputs == 1)
        correct_outputs(state, news, reference, 1);
    else
        correct_outputs(state, news, reference, 2);
}

GJ_REALTIME static void expect_pair(float *expected, const struct gj_kalman_state states[2],
                                    struct gj_spectrum cross,
                                    const struct gj_spectrum references[2])
{
    const struct gj_spectrum x = references[0], y = references[1];
    const float *p = states[0].covariance, *q = states[1].covariance;
    const size_t bins = states[0].bins;
#pragma omp simd
    for (size_t k = 0; k < bins; k++) {
        const float both_re = x.re[k] * y.re[k] + x.im[k] * y.im[k];
        const float both_im = x.im[k] * y.re[k] - x.re[k] * y.im[k];
        expected[k] += p[k] * (x.re[k] * x.re[k] + x.im[k] * x.im[k]) +
                       q[k] * (y.re[k] * y.re[k] + y.im[k] * y.im[k]) +
                       2 * (cross.re[k] * both_re - cross.im[k] * both_im);
    }
}

// Rounding must not make the covariance of a pair indefinite.
#define CROSS_KEPT 0.999998F

static inline __attribute__((always_inline)) void
correct_pair_outputs(const struct gj_kalman_state states[2], struct gj_spectrum cross,
                     const struct gj_kalman_news *news, const struct gj_spectrum references[2],
                     const int outputs)
{
    const struct gj_kalman_state s = states[0], t = states[1];
    const struct gj_kalman_news n = *news;
    const struct gj_spectrum x = references[0], y = references[1];
    const struct gj_spectrum s_first = s.weights[0], s_last = s.weights[outputs - 1];
    const struct gj_spectrum t_first = t.weights[0], t_last = t.weights[outputs - 1];
#pragma omp simd
    for (size_t k = 0; k < s.bins; k++) {
        const float p = s.covariance[k], q = t.covariance[k], inverse = n.inverse[k];
        const float c_re = cross.re[k], c_im = cross.im[k];
        // The conjugates of the two Kalman gains, but for `inverse`.
        const float u_re = p * x.re[k] + c_re * y.re[k] + c_im * y.im[k];
        const float u_im = p * x.im[k] + c_re * y.im[k] - c_im * y.re[k];
        const float v_re = q * y.re[k] + c_re * x.re[k] - c_im * x.im[k];
        const float v_im = q * y.im[k] + c_re * x.im[k] + c_im * x.re[k];
        float s_power = step(s_first, n.error[0], k, inverse, u_re, u_im);
        float t_power = step(t_first, n.error[0], k, inverse, v_re, v_im);
        if (outputs == 2) {
            s_power = 0.5F * (s_power + step(s_last, n.error[1], k, inverse, u_re, u_im));
            t_power = 0.5F * (t_power + step(t_last, n.error[1], k, inverse, v_re, v_im));
        }
        s.gain.re[k] = inverse * u_re;
        s.gain.im[k] = -inverse * u_im;
        t.gain.re[k] = inverse * v_re;
        t.gain.im[k] = -inverse * v_im;
        const float fall = n.rates.learned * inverse;
        const float p_grown =
            grown(&s, &n, k, p - fall * u_re * u_re - fall * u_im * u_im, s_power);
        const float q_grown =
            grown(&t, &n, k, q - fall * v_re * v_re - fall * v_im * v_im, t_power);
        // One factor for all three keeps the direction that is known.
        const float most = gj_larger(bound(&s, k, s_power), bound(&t, k, t_power));
        const float cut = gj_smaller(1, most / (gj_larger(p_grown, q_grown) + GJ_TINY_POWER));
        const float kept = cut * CROSS_KEPT * n.rates.growth;
        s.covariance[k] = cut * p_grown;
        t.covariance[k] = cut * q_grown;
        cross.re[k] = kept * (c_re - fall * u_re * v_re - fall * u_im * v_im);
        cross.im[k] = kept * (c_im - fall * u_re * v_im + fall * u_im * v_re);
    }
}

GJ_REALTIME static void correct_pair(const struct gj_kalman_state states[2],
                                     struct gj_spectrum cross, const struct gj_kalman_news *news,
                                     const struct gj_spectrum references[2])
{
    if (states[0].outputs == 1)
        correct_pair_outputs(states, cross, news, references, 1);
    else
        correct_pair_outputs(states, cross, news, references, 2);
}

GJ_REALTIME static void predict(const struct gj_kalman_state *state, const float *transition)
{
    const struct gj_kalman_state s = *state;
    for (int out = 0; out < s.outputs; out++) {
        const struct gj_spectrum weights = s.weights[out];
#pragma omp simd
        for (size_t k = 0; k < s.bins; k++) {
            weights.re[k] *= transition[k];
            weights.im[k] *= transition[k];
        }
    }
#pragma omp simd
    for (size_t k = 0; k < s.bins; k++) {
        const float kept = transition[k] * transition[k];
        s.covariance[k] = kept * s.covariance[k] + (1 - kept) * s.share * s.prior[k];
    }
}

const struct gj_kalman_kernels GJ_FOR_ISA(gj_kalman_kernels) = {
    correlate, filter, expect, invert, correct, expect_pair, correct_pair, predict};
