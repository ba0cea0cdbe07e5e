#include "dsp/filters/spectral/change.h"

#include "dsp/base/scalar.h"
#include "dsp/base/transform.h"

#define LEAST_DRIFT 1e-6F
#define LOCAL_SHARE 0.03F

// When the whole speech band agrees that something has changed, each band's word counts for more.
#define COMMON_SHARE 0.25F
#define COMMON_THRESHOLD 1.3F
#define COMMON_TOP_HZ 6000

void gj_change_init(struct gj_change *change, struct gj_arena *arena, const struct gj_grid *grid)
{
    const size_t bins = grid->bins;
    *change = (struct gj_change){
        .kernels = gj_kalman_kernels_for(gj_isa_best()),
        .bin_kernels = gj_bin_kernels_for(gj_isa_best()),
        .grid = *grid,
        .correlation = {gj_spectrum_take(arena, bins), GJ_TAKE(arena, float, bins),
                        GJ_TAKE(arena, float, bins), GJ_TAKE(arena, float, bins),
                        GJ_TAKE(arena, float, bins), GJ_TAKE(arena, float, bins)},
        .drift = GJ_TAKE(arena, float, bins),
    };
}

// Pools, then smooths twice: about 1 kHz either way.
static void pool_widely(const struct gj_change *change, float *pools, const float *bins)
{
    float once[GJ_MOST_POOLS];
    change->bin_kernels->pool(pools, bins, change->grid.bins);
    change->bin_kernels->smooth(once, pools, change->grid.pools);
    change->bin_kernels->smooth(pools, once, change->grid.pools);
}

void gj_change_detect(struct gj_change *change, const struct gj_innovation *innovation,
                      struct gj_spectrum reference, float trust)
{
    const struct gj_grid *grid = &change->grid;
    change->kernels->correlate(&change->correlation, innovation, reference, trust, grid->bins);

    const size_t common_bins = gj_grid_bin(grid, COMMON_TOP_HZ);
    float common = 0;
#pragma omp simd reduction(+ : common)
    for (size_t k = 0; k < common_bins; k++)
        common += change->correlation.surprise[k];
    const float share =
        LOCAL_SHARE + COMMON_SHARE * gj_larger(0, common / (float)common_bins - COMMON_THRESHOLD);

    float excess[GJ_MOST_POOLS], scale[GJ_MOST_POOLS];
    pool_widely(change, excess, change->correlation.excess);
    pool_widely(change, scale, change->correlation.scale);
#pragma omp simd
    for (size_t pool = 0; pool < grid->pools; pool++)
        excess[pool] = LEAST_DRIFT + share * gj_larger(0, excess[pool]) / scale[pool];
    change->bin_kernels->spread(change->drift, excess, grid->bins);
}
