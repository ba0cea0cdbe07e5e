#include "dsp/stages/overlap_add.h"

#include <math.h>

void gj_overlap_add_init(struct gj_overlap_add *joiner, struct gj_arena *arena,
                         const float *analysis, size_t step, int n_paths)
{
    *joiner = (struct gj_overlap_add){
        .array = gj_array_kernels_for(gj_isa_best()),
        .analysis = analysis,
        .step = step,
        .synthesis = GJ_TAKE(arena, float, 2 * step),
    };
    for (int path = 0; path < n_paths; path++)
        joiner->sums[path] = GJ_TAKE(arena, float, 2 * step);
}

void gj_overlap_add_start(struct gj_overlap_add *joiner, size_t overlap)
{
    const size_t step = joiner->step;
    const float *analysis = joiner->analysis + 3 * step - overlap;
    joiner->overlap = overlap;
    for (size_t i = 0; i < step; i++) {
        const float sine =
            i < overlap ? sinf((float)M_PI_2 * ((float)i + 0.5F) / (float)overlap) : 1;
        joiner->synthesis[i] = sine * sine / analysis[i];
        if (i < overlap)
            joiner->synthesis[step + i] = (1 - sine * sine) / analysis[step + i];
    }
}

void gj_overlap_add_frame(struct gj_overlap_add *joiner, int path, const float *frame)
{
    const size_t step = joiner->step, overlap = joiner->overlap;
    float *sums = joiner->sums[path];
    frame += 3 * step - overlap;
    joiner->array->multiply(sums, frame, joiner->synthesis, step);
    joiner->array->add_scaled(sums, sums + step, 1, overlap);
    joiner->array->multiply(sums + step, frame + step, joiner->synthesis + step, overlap);
}
