#include "dsp/base/grid.h"

#include <math.h>

#define HOP_S 0.016

struct gj_grid gj_grid_for(double rate)
{
    // FFTW is quick at 4, 5 and 6 times a power of two, and allocates nothing there.
    const double wanted = HOP_S * rate;
    size_t hop = 128;
    for (size_t power = 32; power <= 512; power *= 2)
        for (size_t size = 4 * power; size <= 6 * power; size += power)
            if (fabs(log((double)size / wanted)) < fabs(log((double)hop / wanted)))
                hop = size;
    const size_t bins = hop < GJ_MOST_BINS ? hop : GJ_MOST_BINS;
    return (struct gj_grid){
        .rate = rate,
        .hop = hop,
        .tick = hop / GJ_TICKS_PER_HOP,
        .hop_s = (double)hop / rate,
        .bin_hz = rate / 2 / (double)hop,
        .bins = bins,
        .pools = bins / GJ_POOL_BINS + 1,
    };
}

size_t gj_grid_bin(const struct gj_grid *grid, double hz)
{
    const size_t bin = (size_t)(hz / grid->bin_hz + 0.5);
    return bin < grid->bins ? bin : grid->bins - 1;
}

size_t gj_grid_frames(const struct gj_grid *grid, double seconds)
{
    return (size_t)(seconds * grid->rate + 0.5);
}
