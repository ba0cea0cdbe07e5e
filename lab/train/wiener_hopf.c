// The target rides along as one more feature, so that one product gives both sides of eq. 5.6.
// Matrices are column-major, and only their upper triangles are used.
#include "dsp/filters/adapter/load.h"
#include "dsp/filters/papers/features.h"
#include "lab/train/lapack.h"
#include "lab/train/recording.h"

#include <math.h>
#include <sys/param.h>

enum { SAMPLES_PER_PRODUCT = 8 * GJ_FEATURE_ROWS };

// Added to a diagonal of ones, so that features which repeat one another still have a solution.
#define RIDGE 1e-10

bool gj_wiener_check_size(size_t n_weights, struct gj_error *error)
{
    const double megabytes = pow((double)n_weights + 1, 2) * sizeof(double) / (1 << 20);
    return megabytes <= GJ_MAX_FILTER_MEGABYTES ||
           gj_fail(error, "%zu weights would need %.0f MB, and the limit is %d MB: use fewer taps",
                   n_weights, megabytes, GJ_MAX_FILTER_MEGABYTES);
}

// One column for each sample, scaled so that its square counts as RLS would count it.
static void fill_columns(double *columns, const struct gj_features *features,
                         const struct gj_recording *recording, size_t first, size_t end)
{
    for (; first < end; first += GJ_FEATURE_ROWS) {
        const size_t count = MIN(end - first, GJ_FEATURE_ROWS);
        const float *row = gj_features_expand(features, GJ_PATH_MAIN, recording->reference + first,
                                              recording->gain + first, count);
        for (size_t s = first; s < first + count; s++, row += features->stride) {
            const double scale = sqrt((double)recording->weight[s]) * recording->gain[s];
            for (size_t i = 0; i < features->count; i++)
                *columns++ = scale * row[i];
            *columns++ = scale * recording->primary[s];
        }
    }
}

static bool solve(const struct gj_lapack *lapack, double *products, size_t n, double *weights)
{
    const size_t size = n + 1;
    double *const scales = weights, *const right = products + n * size;
    for (size_t j = 0; j < n; j++) {
        double *const column = products + j * size;
        scales[j] = column[j] > 0 ? 1 / sqrt(column[j]) : 0;
        for (size_t i = 0; i < j; i++)
            column[i] *= scales[i] * scales[j];
        column[j] = 1 + RIDGE;
        right[j] *= scales[j];
    }
    if (lapack->solve_positive(LAPACK_COL_MAJOR, 'U', (int)n, 1, products, (int)size, right,
                               (int)size) != 0)
        return false;
    for (size_t i = 0; i < n; i++)
        weights[i] = scales[i] * right[i];
    return true;
}

bool gj_wiener_solve(const struct gj_recording *recording, const struct gj_training *training,
                     double *weights, struct gj_error *error)
{
    const struct gj_lapack *const lapack = gj_lapack_load(error);
    if (!lapack)
        return false;
    struct gj_arena arena = {0};
    struct gj_features features;
    gj_features_init(&features, &recording->setup, &arena);
    const int size = (int)features.count + 1;
    double *const products = GJ_TAKE(&arena, double, (size_t)size *size);
    double *const columns = GJ_TAKE(&arena, double, (size_t)size *SAMPLES_PER_PRODUCT);

    for (size_t first = 0; !arena.failed && first < recording->count;) {
        const size_t end = MIN(first + SAMPLES_PER_PRODUCT, recording->count);
        fill_columns(columns, &features, recording, first, end);
        lapack->add_products(CblasColMajor, CblasUpper, CblasNoTrans, size, (int)(end - first), 1,
                             columns, size, 1, products, size);
        gj_training_report(training, (double)end / (double)recording->count);
        first = end;
    }
    const bool solved = arena.failed ? gj_fail(error, "out of memory")
                                     : solve(lapack, products, features.count, weights) ||
                                           gj_fail(error, "the equations have no solution");
    gj_arena_free(arena);
    return solved;
}
