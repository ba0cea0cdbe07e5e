#include "dsp/kernels/echo.h"

#include "dsp/base/scalar.h"
#include "dsp/kernels/vector.h"

// In the fit no bin is taken to be better than these allow: shares of the estimate, of its mean
// (which passes over reverberant tails) and of the misalignment.
#define BEST_FIT 0.01F
#define USUAL_SHARE 0.03F
#define MISALIGNMENT_SHARE 2.0F

#define RECENT_RATE 0.5F
#define MEAN_SHARE 0.004F

static inline float beyond(float sample, float limit)
{
    return sample - gj_clip(sample, -limit, limit);
}

static inline float bent(const struct gj_curve *curve, float inverse_reach, float sample)
{
    const float *amounts = curve->amounts, reach = curve->reach;
    const float clipped = gj_clip(sample, -reach, reach);
    return amounts[GJ_SHAPE_LINE] * sample +
           clipped * inverse_reach *
               (amounts[GJ_SHAPE_EVEN] * clipped + amounts[GJ_SHAPE_ODD] * fabsf(clipped)) +
           amounts[GJ_SHAPE_HIGH] * beyond(sample, reach / 2) +
           amounts[GJ_SHAPE_MIDDLE] * beyond(sample, reach / 4) +
           amounts[GJ_SHAPE_LOW] * beyond(sample, reach / 8);
}

GJ_REALTIME static void bend(float *to_mid, float *to_side, const float *mid, const float *side,
                             const struct gj_curve *curve, size_t count)
{
    const struct gj_curve own = *curve;
    const float inverse_reach = 1 / own.reach;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const float left = bent(&own, inverse_reach, mid[i] + side[i]);
        const float right = bent(&own, inverse_reach, mid[i] - side[i]);
        to_mid[i] = 0.5F * (left + right);
        to_side[i] = 0.5F * (left - right);
    }
}

GJ_REALTIME static float weigh(struct gj_spectrum a, struct gj_spectrum b, const float *variance,
                               size_t count)
{
    float total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t k = 0; k < count; k++)
        total += (a.re[k] * b.re[k] + a.im[k] * b.im[k]) / variance[k];
    return total;
}

GJ_REALTIME static float accumulate(struct gj_spectrum cross, struct gj_spectrum a,
                                    struct gj_spectrum b, float keep, size_t count)
{
    float energy = 0;
#pragma omp simd reduction(+ : energy)
    for (size_t k = 0; k < count; k++) {
        const float re = keep * cross.re[k] + a.re[k] * b.re[k] + a.im[k] * b.im[k];
        const float im = keep * cross.im[k] + a.im[k] * b.re[k] - a.re[k] * b.im[k];
        cross.re[k] = re;
        cross.im[k] = im;
        energy += re * re + im * im;
    }
    return energy;
}

static inline float pair_power(float a_re, float a_im, float b_re, float b_im)
{
    return a_re * a_re + a_im * a_im + b_re * b_re + b_im * b_im;
}

GJ_REALTIME static struct gj_echo_fit fit(const struct gj_echo_frame *frame, float gain,
                                          size_t first, size_t end)
{
    const struct gj_spectrum y = frame->heard[0], z = frame->heard[1];
    const struct gj_spectrum u = frame->estimate[0], v = frame->estimate[1];
    const float *misalignment = frame->misalignment;
    float *usual = frame->usual;
    float g_product = 0, g_energy = 0, g_chance = 0, t_product = 0, t_energy = 0, t_chance = 0;
    float benefit = 0;
#pragma omp simd reduction(+ : g_product, g_energy, g_chance, t_product, t_energy, t_chance, \
                               benefit)
    for (int k = (int)first; k < (int)end; k++) {
        const float u_re = gain * u.re[k], u_im = gain * u.im[k];
        const float v_re = gain * v.re[k], v_im = gain * v.im[k];
        const float e_re = y.re[k] - u_re, e_im = y.im[k] - u_im;
        const float f_re = z.re[k] - v_re, f_im = z.im[k] - v_im;
        const float heard = pair_power(y.re[k], y.im[k], z.re[k], z.im[k]);
        const float error = pair_power(e_re, e_im, f_re, f_im);
        const float estimate = pair_power(u_re, u_im, v_re, v_im);
        usual[k] += 0.01F * (pair_power(u.re[k], u.im[k], v.re[k], v.im[k]) - usual[k]);
        const float residual =
            gain * gain * (USUAL_SHARE * usual[k] + MISALIGNMENT_SHARE * misalignment[k]);
        const float weight = 1 / (error + BEST_FIT * estimate + residual + GJ_TINY_POWER);
        const float bin = (float)k;
        const float along = weight * (e_re * u_re + e_im * u_im + f_re * v_re + f_im * v_im);
        const float across = weight * bin * (e_im * u_re - e_re * u_im + f_im * v_re - f_re * v_im);
        g_product += along;
        g_energy += weight * estimate;
        g_chance += along * along;
        t_product += across;
        t_energy += weight * estimate * bin * bin;
        t_chance += across * across;
        benefit += (heard - error) / (heard + error + GJ_TINY_POWER);
    }
    return (struct gj_echo_fit){{g_product, g_energy, g_chance},
                                {t_product, t_energy, t_chance},
                                benefit / (float)(end - first)};
}

GJ_REALTIME static void innovate(const struct gj_echo_innovation *innovation,
                                 const struct gj_echo_frame *frame, float gain, size_t count)
{
    const struct gj_echo_innovation to = *innovation;
    const struct gj_spectrum y = frame->heard[0], z = frame->heard[1];
    const struct gj_spectrum u = frame->estimate[0], v = frame->estimate[1];
    const float inverse = 1 / gain;
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        const float e_re = inverse * y.re[k] - u.re[k], e_im = inverse * y.im[k] - u.im[k];
        const float f_re = inverse * z.re[k] - v.re[k], f_im = inverse * z.im[k] - v.im[k];
        to.error[0].re[k] = e_re;
        to.error[0].im[k] = e_im;
        to.error[1].re[k] = f_re;
        to.error[1].im[k] = f_im;
        // Kept at the microphones' own level, which a new gain does not change.
        const float power = 0.5F * gain * gain * pair_power(e_re, e_im, f_re, f_im);
        const float recent = to.recent[k] + RECENT_RATE * (power - to.recent[k]);
        const float mean = to.mean[k] + 0.02F * (power - to.mean[k]);
        to.recent[k] = recent;
        to.mean[k] = mean;
        // The mean keeps a chance dip from counting as a certainty.
        to.variance[k] = inverse * inverse * (recent + MEAN_SHARE * mean) + GJ_TINY_POWER;
    }
}

const struct gj_echo_kernels GJ_FOR_ISA(gj_echo_kernels) = {bend, weigh, accumulate, fit, innovate};
