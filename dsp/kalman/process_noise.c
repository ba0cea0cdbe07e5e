#include "dsp/kalman/process_noise.h"

#include "dsp/base/scalar.h"
#include "dsp/base/transform.h"

#define LEAST_DRIFT 1e-6F

#define COMMON_THRESHOLD 1.3F
#define COMMON_TOP_HZ 6000

void gj_process_noise_init(struct gj_process_noise *noise, struct gj_arena *arena,
                           const struct gj_grid *grid, struct gj_alertness alertness)
{
    const size_t bins = grid->bins;
    *noise = (struct gj_process_noise){
        .kernels = gj_kalman_kernels_for(gj_isa_best()),
        .bin_kernels = gj_bin_kernels_for(gj_isa_best()),
        .grid = *grid,
        .alertness = alertness,
        .correlation = {gj_spectrum_take(arena, bins), GJ_TAKE(arena, float, bins),
                        GJ_TAKE(arena, float, bins), GJ_TAKE(arena, float, bins),
                        GJ_TAKE(arena, float, bins), GJ_TAKE(arena, float, bins)},
        .drift = GJ_TAKE(arena, float, bins),
    };
}

// Pools, then smooths twice: about 1 kHz either way.
static void pool_widely(const struct gj_process_noise *noise, float *pools, const float *bins)
{
    float once[GJ_MOST_POOLS];
    noise->bin_kernels->pool(pools, bins, noise->grid.bins);
    noise->bin_kernels->smooth(once, pools, noise->grid.pools);
    noise->bin_kernels->smooth(pools, once, noise->grid.pools);
}

void gj_process_noise_estimate(struct gj_process_noise *noise,
                               const struct gj_observation *observation,
                               struct gj_spectrum reference)
{
    const struct gj_grid *grid = &noise->grid;
    noise->kernels->correlate(&noise->correlation, observation, reference, grid->bins);

    const size_t common_bins = gj_grid_bin(grid, COMMON_TOP_HZ);
    float common = 0;
#pragma omp simd reduction(+ : common)
    for (size_t k = 0; k < common_bins; k++)
        common += noise->correlation.surprise[k];
    const float share =
        noise->alertness.local +
        noise->alertness.common * gj_larger(0, common / (float)common_bins - COMMON_THRESHOLD);

    float excess[GJ_MOST_POOLS], scale[GJ_MOST_POOLS];
    pool_widely(noise, excess, noise->correlation.excess);
    pool_widely(noise, scale, noise->correlation.scale);
#pragma omp simd
    for (size_t pool = 0; pool < grid->pools; pool++)
        excess[pool] = LEAST_DRIFT + share * gj_larger(0, excess[pool]) / scale[pool];
    noise->bin_kernels->spread(noise->drift, excess, grid->bins);
}
