// Each vector of bins has its matrix to itself, row by row. It is Hermitian, so the real parts are
// kept on and below the diagonal, and the imaginary parts of those entries above it.
#include "dsp/kernels/joint.h"

#include "dsp/kernels/vector.h"

// Rounding must not make the covariance indefinite.
#define CROSS_KEPT 0.99999F

// Of the prior, and of the weights' power. It keeps a long silence from winding the covariance up.
#define MOST_COVARIANCE 3

#define INLINE static inline __attribute__((always_inline))

// The loops over the inputs unroll only if their number is a constant.
#define FOR_INPUTS(state, function, ...) \
    switch ((state)->inputs) { \
    case 2: \
        function(2, __VA_ARGS__); \
        break; \
    case 3: \
        function(3, __VA_ARGS__); \
        break; \
    case 4: \
        function(4, __VA_ARGS__); \
        break; \
    case 5: \
        function(5, __VA_ARGS__); \
        break; \
    case 6: \
        function(6, __VA_ARGS__); \
        break; \
    default: \
        function(GJ_MOST_JOINT_INPUTS, __VA_ARGS__); \
    }

INLINE void expect_of(const int n, float *expected, const struct gj_joint_state *state,
                      const struct gj_spectrum *references)
{
    const vfloat *p = (const vfloat *)state->covariance;
    vfloat *gains = (vfloat *)state->gains;
    for (size_t k = 0; k < state->bins; k += FLOAT_LANES) {
        vfloat re[GJ_MOST_JOINT_INPUTS], im[GJ_MOST_JOINT_INPUTS];
        vfloat u_re[GJ_MOST_JOINT_INPUTS], u_im[GJ_MOST_JOINT_INPUTS];
#pragma GCC unroll 7
        for (int i = 0; i < n; i++) {
            re[i] = load(references[i].re + k);
            im[i] = load(references[i].im + k);
            u_re[i] = p[i * n + i] * re[i];
            u_im[i] = p[i * n + i] * im[i];
#pragma GCC unroll 7
            for (int j = 0; j < i; j++) {
                const vfloat c_re = p[i * n + j], c_im = p[j * n + i];
                u_re[i] += c_re * re[j] - c_im * im[j];
                u_im[i] += c_re * im[j] + c_im * re[j];
                u_re[j] += c_re * re[i] + c_im * im[i];
                u_im[j] += c_re * im[i] - c_im * re[i];
            }
        }
        vfloat total = {0};
#pragma GCC unroll 7
        for (int i = 0; i < n; i++) {
            total += re[i] * u_re[i] + im[i] * u_im[i];
            *gains++ = u_re[i];
            *gains++ = u_im[i];
        }
        store(expected + k, load(expected + k) + vabs(total));
        p += (ptrdiff_t)n * n;
    }
}

GJ_REALTIME static void expect(float *expected, const struct gj_joint_state *state,
                               const struct gj_spectrum *references){
    FOR_INPUTS(state, expect_of, expected, state, references)}

INLINE void correct_of(const int n, const struct gj_joint_state *state, struct gj_spectrum error,
                       const float *inverses, const float *process_noise, float growth)
{
    vfloat *p = (vfloat *)state->covariance;
    const vfloat *gains = (const vfloat *)state->gains;
    for (size_t k = 0; k < state->bins; k += FLOAT_LANES) {
        const vfloat inverse = load(inverses + k), prior = load(state->prior + k);
        const vfloat e_re = inverse * load(error.re + k), e_im = inverse * load(error.im + k);
        vfloat u_re[GJ_MOST_JOINT_INPUTS], u_im[GJ_MOST_JOINT_INPUTS], power = {0}, largest = {0};
#pragma GCC unroll 7
        for (int i = 0; i < n; i++) {
            u_re[i] = *gains++;
            u_im[i] = *gains++;
            const struct gj_spectrum weights = state->weights[i];
            const vfloat re = load(weights.re + k) + e_re * u_re[i] + e_im * u_im[i];
            const vfloat im = load(weights.im + k) + e_im * u_re[i] - e_re * u_im[i];
            store(weights.re + k, re);
            store(weights.im + k, im);
            power += re * re + im * im;
            largest = vmax(largest, p[i * n + i]);
        }
        // One factor for all entries keeps the directions that are known.
        const vfloat most = MOST_COVARIANCE * prior * (state->share + power / (float)n);
        const vfloat kept = vmin(splat(growth), most / (largest + GJ_TINY_POWER));
        const vfloat noise = load(process_noise + k) * state->share * prior;
#pragma GCC unroll 7
        for (int i = 0; i < n; i++) {
            const vfloat re = inverse * u_re[i], im = inverse * u_im[i];
            p[i * n + i] = kept * vabs(p[i * n + i] - re * u_re[i] - im * u_im[i]) + noise;
#pragma GCC unroll 7
            for (int j = 0; j < i; j++) {
                p[i * n + j] = CROSS_KEPT * kept * (p[i * n + j] - re * u_re[j] - im * u_im[j]);
                p[j * n + i] = CROSS_KEPT * kept * (p[j * n + i] - im * u_re[j] + re * u_im[j]);
            }
        }
        p += (ptrdiff_t)n * n;
    }
}

GJ_REALTIME static void correct(const struct gj_joint_state *state, struct gj_spectrum error,
                                const float *inverse, const float *process_noise, float growth){
    FOR_INPUTS(state, correct_of, state, error, inverse, process_noise, growth)}

GJ_REALTIME static void predict(const struct gj_joint_state *state, const float *transition)
{
    const int n = state->inputs;
    vfloat *p = (vfloat *)state->covariance;
    for (size_t k = 0; k < state->bins; k += FLOAT_LANES) {
        const vfloat a = load(transition + k), kept = a * a;
        for (int i = 0; i < n; i++) {
            const struct gj_spectrum weights = state->weights[i];
            store(weights.re + k, a * load(weights.re + k));
            store(weights.im + k, a * load(weights.im + k));
            for (int j = 0; j < n; j++)
                p[j] *= kept;
            p[i] += (1 - kept) * state->share * load(state->prior + k);
            p += n;
        }
    }
}

const struct gj_joint_kernels GJ_FOR_ISA(gj_joint_kernels) = {expect, correct, predict};
