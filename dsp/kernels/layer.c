// The lanes are hidden units.
#include "dsp/kernels/layer.h"

#include "dsp/kernels/shared.h"

// Good to 3 parts in 10 million, and clamped to what a float holds.
INLINE vfloat exponential(vfloat x)
{
    const float rounder = 0x1.8p23F;
    x = vmin(vmax(x, splat(-80)), splat(80));
    const vfloat shifted = x * 1.44269504F + rounder, octaves = shifted - rounder;
    const vfloat r = x - octaves * 0.693359375F + octaves * 2.12194440e-4F, r2 = r * r;
    const vfloat high = (1 / 24.F + r * (1 / 120.F)) + r2 * (1 / 720.F);
    const vfloat series = (1 + r) + r2 * ((0.5F + r * (1 / 6.F)) + r2 * high);
    return series * (vfloat)(((vint)shifted - (vint)splat(rounder) + 127) << 23);
}

// The value of some units, and the output's derivatives by their c'x (or x - c) and by their b.
struct activity {
    vfloat value, by_inner, by_shape;
};

INLINE vfloat input_term(const enum gj_unit unit, float x, vfloat c)
{
    return unit == GJ_UNIT_GAUSSIAN ? (x - c) * (x - c) : x * c;
}

INLINE struct activity activate(const struct gj_layer *layer, const enum gj_unit unit,
                                const float *x, size_t first)
{
    const float *const c = layer->inner + first;
    const size_t n = layer->n_inputs, width = layer->width;
    vfloat sums[4] = {0};
    size_t i = 0;
    for (; i + 4 <= n; i += 4)
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++)
            sums[k] += input_term(unit, x[i + k], load(c + (i + k) * width));
    for (; i < n; i++)
        sums[0] += input_term(unit, x[i], load(c + i * width));
    const vfloat z = (sums[0] + sums[1]) + (sums[2] + sums[3]);

    const vfloat b = load(layer->shape + first), w = load(layer->outer + first);
    if (unit == GJ_UNIT_TANH) {
        const vfloat value = 1 - 2 / (exponential(2 * (z - b)) + 1);
        const vfloat slope = w * (1 - value * value);
        return (struct activity){value, slope, -slope};
    }
    if (unit == GJ_UNIT_GAUSSIAN) {
        const vfloat precision = exponential(b), value = exponential(-precision * z);
        const vfloat slope = w * value * precision;
        return (struct activity){value, 2 * slope, -slope * z};
    }
    return (struct activity){-2 * vmin(vmax(z, splat(-1)), splat(1)),
                             choose(vabs(z) < 1, -2 * w, splat(0)), splat(0)};
}

INLINE void learn(const struct gj_layer *layer, const enum gj_unit unit, const float *x,
                  size_t first, struct activity activity, float push)
{
    store(layer->outer + first, load(layer->outer + first) + push * activity.value);
    store(layer->shape + first, load(layer->shape + first) + push * activity.by_shape);
    const vfloat pull = push * activity.by_inner;
    const size_t n = layer->n_inputs, width = layer->width;
    float *c = layer->inner + first;
    for (size_t i = 0; i < n; i++, c += width)
        store(c, load(c) + pull * (unit == GJ_UNIT_GAUSSIAN ? x[i] - load(c) : splat(x[i])));
}

INLINE float run_sample(const struct gj_layer *layer, const enum gj_unit unit, const float *window,
                        float gain, float target, float step)
{
    const size_t n = layer->n_inputs;
    _Alignas(64) float x[GJ_MAX_LAYER_INPUTS];
    vfloat output = {0}, energy = {0};
    for (size_t i = 0; i < n; i += FLOAT_LANES) {
        const vfloat input = gain * load_first(window + i, n - i);
        store(x + i, input);
        energy += input * input;
        if (unit == GJ_UNIT_CLIPPED)
            output += input * load(layer->linear + i);
    }

    // The squared length of the gradient says how far a step moves the output.
    const float input_energy = layer->damped ? sum_lanes(energy) : 0;
    vfloat reach = unit == GJ_UNIT_CLIPPED ? energy : splat(0);
    struct activity activities[GJ_MAX_LAYER_UNITS / FLOAT_LANES];
    for (size_t first = 0; first < layer->n_units; first += FLOAT_LANES) {
        struct activity a = activate(layer, unit, x, first);
        a.value *= load(layer->present + first);
        output += a.value * load(layer->outer + first);
        reach +=
            a.value * a.value + a.by_shape * a.by_shape + a.by_inner * a.by_inner * input_energy;
        activities[first / FLOAT_LANES] = a;
    }
    const float y = sum_lanes(output);
    if (step == 0)
        return y;

    if (layer->damped)
        step /= 1 + step * sum_lanes(reach);
    const float push = step * (target - y);
    for (size_t first = 0; first < layer->n_units; first += FLOAT_LANES)
        learn(layer, unit, x, first, activities[first / FLOAT_LANES], push);
    for (size_t i = 0; unit == GJ_UNIT_CLIPPED && i < n; i += FLOAT_LANES)
        store(layer->linear + i, load(layer->linear + i) + push * load(x + i));
    return y;
}

GJ_REALTIME static void propagate(const struct gj_layer *layer, const float *x, const float *gain,
                                  const float *target, float step, size_t count, float *estimate)
{
    const struct gj_layer own = *layer; // which no store can alias
    for (size_t s = 0; s < count; s++) {
        const float g = gain[s], wanted = step == 0 ? 0 : g * target[s];
        if (own.unit == GJ_UNIT_TANH)
            estimate[s] = run_sample(&own, GJ_UNIT_TANH, x + s, g, wanted, step) / g;
        else if (own.unit == GJ_UNIT_GAUSSIAN)
            estimate[s] = run_sample(&own, GJ_UNIT_GAUSSIAN, x + s, g, wanted, step) / g;
        else
            estimate[s] = run_sample(&own, GJ_UNIT_CLIPPED, x + s, g, wanted, step) / g;
    }
}

const struct gj_layer_kernels GJ_FOR_ISA(gj_layer_kernels) = {propagate};
