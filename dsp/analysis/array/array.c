#include "dsp/analysis/array/array.h"

#include <sys/param.h>

void gj_array_analysis_init(struct gj_array_analysis *array, struct gj_arena *arena,
                            const struct gj_grid *grid, const struct gj_geometry *geometry,
                            const struct gj_gcc *pair)
{
    array->count = geometry->count;
    gj_health_init(&array->health, grid, geometry);
    gj_gcc_init_array(&array->gcc, arena, pair, geometry);
    array->bins = MIN(GJ_RTF_BINS, grid->bins);
    for (int mic = 0; mic < geometry->count; mic++) {
        array->spectra[mic] = gj_spectrum_take(arena, grid->bins);
        array->phases[mic] = gj_spectrum_take(arena, grid->bins);
    }
}

bool gj_array_analysis_take(struct gj_array_analysis *array, const struct gj_transform *transform,
                            const float *window, const struct gj_signals *signals)
{
    const size_t early = transform->size + signals->canceller + signals->steering;
    const size_t bins = array->bins;
    for (int mic = 0; mic < array->count; mic++) {
        gj_transform_frame(transform, gj_history_last(&signals->mics[mic], early), window,
                           array->spectra[mic], bins);
        array->gcc.kernels->whiten(array->phases[mic], array->spectra[mic], bins);
    }
    const bool changed = gj_health_judge(&array->health, array->spectra, array->phases);
    gj_gcc_take_array(&array->gcc, array->phases, array->health.signs);
    return changed;
}
