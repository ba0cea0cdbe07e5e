#include "lab/scene/clatter.h"

#include "dsp/base/random.h"

#include <complex.h>
#include <sys/param.h>

// A thing that rings in several modes, drawn afresh for each blow.
struct body {
    int n_modes;
    double lowest_hz, highest_hz;
    double decay_s; // to 1/e
};

static const struct body key_down = {24, 200, 7000, 0.006}, key_up = {16, 1200, 7500, 0.003},
                         space_bar = {24, 120, 3000, 0.014}, cup = {5, 1400, 7000, 0.07};

struct workshop {
    const struct gj_clip *clip;
    int rate;
    struct gj_random random;
};

static double between(struct workshop *workshop, double least, double most)
{
    return least + (most - least) * gj_random_uniform(&workshop->random);
}

static void strike(struct workshop *workshop, const struct body *body, double time_s, double force)
{
    const size_t start = (size_t)(time_s * workshop->rate);
    const size_t end =
        MIN(start + (size_t)(10 * body->decay_s * workshop->rate), workshop->clip->n_frames);
    for (int mode = 0; mode < body->n_modes; mode++) {
        const double hz = exp(between(workshop, log(body->lowest_hz), log(body->highest_hz)));
        const double decay_s = body->decay_s * between(workshop, 0.4, 1.2);
        const double complex step = cexp((2 * M_PI * I * hz - 1 / decay_s) / workshop->rate);
        double complex ring = force * between(workshop, -1, 1) / body->n_modes;
        for (size_t i = start; i < end && 2 * hz < workshop->rate; i++) {
            workshop->clip->samples[i] += (float)cimag(ring);
            ring *= step;
        }
    }
}

// These return when the next may begin.
static double type_word(struct workshop *workshop, double time_s)
{
    for (int left = (int)between(workshop, 2, 9); left >= 0; left--) {
        const double force = between(workshop, 0.6, 1);
        strike(workshop, left ? &key_down : &space_bar, time_s, force);
        strike(workshop, &key_up, time_s + between(workshop, 0.06, 0.1), 0.5 * force);
        time_s += between(workshop, 0.09, 0.2);
    }
    return time_s + (between(workshop, 0, 1) < 0.2 ? between(workshop, 0.3, 1) : 0);
}

static double set_down_cup(struct workshop *workshop, double time_s)
{
    double force = between(workshop, 0.3, 1);
    for (int left = (int)between(workshop, 1, 5); left > 0; left--) {
        strike(workshop, &cup, time_s, force);
        force *= 0.6;
        time_s += between(workshop, 0.04, 0.15);
    }
    return time_s + between(workshop, 0.3, 2);
}

void gj_clatter_make(const struct gj_clip *clip, enum gj_clatter clatter, int rate, uint64_t seed)
{
    struct workshop workshop = {clip, rate, {seed}};
    double time_s = 0;
    while (time_s * rate < (double)clip->n_frames)
        time_s = (clatter == GJ_CLATTER_KEYBOARD ? type_word : set_down_cup)(&workshop, time_s);
}
