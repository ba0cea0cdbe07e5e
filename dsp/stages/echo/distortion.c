#include "dsp/stages/echo/distortion.h"

#include "dsp/base/scalar.h"

#include <string.h>

// The inverse of an amount's variance beforehand.
#define PRECISION 30.0F
#define SHAPE_KEEP 0.99F
// Neighbouring bins repeat each other, and only the first partition's echo is taken into account.
#define SHAPE_WEIGHT 0.4F
#define SHAPE_STEP 0.9F
#define PEAK_KEEP 0.999F
#define REACH 1.3F
#define LEAST_BEND 0.1F
#define LOUD_SHARE 0.15F

enum { BINS = 128 };

void gj_distortion_init(struct gj_distortion *distortion, struct gj_arena *arena,
                        const struct gj_grid *grid)
{
    *distortion = (struct gj_distortion){
        .kernels = gj_echo_kernels_for(gj_isa_best()),
        .frame = gj_spectrum_take(arena, BINS),
    };
    for (int feed = 0; feed < 2; feed++) {
        gj_history_init(&distortion->played[feed], arena, 4 * grid->hop);
        distortion->shaped[feed] = GJ_TAKE(arena, float, 2 * grid->hop);
    }
    for (int shape = 0; shape < GJ_SHAPES; shape++)
        distortion->echoes[shape] = gj_spectrum_take(arena, BINS);
    gj_distortion_reset(distortion);
}

void gj_distortion_reset(struct gj_distortion *distortion)
{
    distortion->curve = (struct gj_curve){.reach = 1, .amounts[GJ_SHAPE_LINE] = 1};
    distortion->peak = 0;
    memset(distortion->information, 0, sizeof distortion->information);
}

bool gj_distortion_found(const struct gj_distortion *distortion)
{
    float bend = 0;
    for (int shape = GJ_SHAPE_LINE + 1; shape < GJ_SHAPES; shape++)
        bend += fabsf(distortion->curve.amounts[shape]);
    return bend > LEAST_BEND;
}

void gj_distortion_play(struct gj_distortion *distortion, const struct gj_history aligned[2],
                        size_t n_frames)
{
    float *const *shaped = distortion->shaped;
    distortion->kernels->bend(shaped[0], shaped[1], gj_history_last(&aligned[0], n_frames),
                              gj_history_last(&aligned[1], n_frames), &distortion->curve, n_frames);
    for (int feed = 0; feed < 2; feed++)
        gj_history_push(&distortion->played[feed], shaped[feed], n_frames);
}

// Keeps nearly the same curve: each knee takes the place of the one below it.
static void double_reach(struct gj_distortion *distortion)
{
    float *amounts = distortion->curve.amounts;
    distortion->curve.reach *= 2;
    amounts[GJ_SHAPE_EVEN] *= 2;
    amounts[GJ_SHAPE_ODD] *= 2;
    amounts[GJ_SHAPE_LOW] += amounts[GJ_SHAPE_MIDDLE];
    amounts[GJ_SHAPE_MIDDLE] = amounts[GJ_SHAPE_HIGH];
    amounts[GJ_SHAPE_HIGH] = 0;
    memset(distortion->information, 0, sizeof distortion->information);
}

// The shapes bend within the feed's own range, so they start again when that has changed much.
static void follow_peak(struct gj_distortion *distortion, float peak)
{
    const float reach = distortion->curve.reach,
                recent = gj_larger(peak, PEAK_KEEP * distortion->peak);
    if (recent > 4 * reach || recent < 0.2F * reach) {
        gj_distortion_reset(distortion);
        distortion->curve.reach = REACH * recent;
    } else if (recent > 1.2F * reach) {
        double_reach(distortion);
    }
    distortion->peak = recent;
}

// Gaussian elimination, which needs no pivots for a positive definite matrix.
static void solve(double matrix[GJ_SHAPES][GJ_SHAPES], double values[GJ_SHAPES])
{
    for (int pivot = 0; pivot < GJ_SHAPES; pivot++) {
        for (int row = 0; row < GJ_SHAPES; row++) {
            const double ratio = row == pivot ? 0 : matrix[row][pivot] / matrix[pivot][pivot];
            for (int column = pivot; column < GJ_SHAPES; column++)
                matrix[row][column] -= ratio * matrix[pivot][column];
            values[row] -= ratio * values[pivot];
        }
    }
    for (int row = 0; row < GJ_SHAPES; row++)
        values[row] /= matrix[row][row];
}

static void correct(struct gj_distortion *distortion, const struct gj_observation *observation)
{
    const struct gj_echo_kernels *kernels = distortion->kernels;
    const struct gj_spectrum *echoes = distortion->echoes;
    float *amounts = distortion->curve.amounts;
    double matrix[GJ_SHAPES][GJ_SHAPES], step[GJ_SHAPES];
    for (int i = 0; i < GJ_SHAPES; i++) {
        for (int j = 0; j <= i; j++) {
            float *known = &distortion->information[i][j];
            *known =
                SHAPE_KEEP * *known +
                SHAPE_WEIGHT * kernels->weigh(echoes[i], echoes[j], observation->variance, BINS);
            matrix[i][j] = matrix[j][i] = *known;
        }
        // The second term bounds the condition number.
        matrix[i][i] += PRECISION + 1e-4 * matrix[i][i];
        const float bent = amounts[i] - (i == GJ_SHAPE_LINE);
        step[i] = SHAPE_WEIGHT *
                      kernels->weigh(echoes[i], observation->error, observation->variance, BINS) -
                  (1 - SHAPE_KEEP) * PRECISION * bent;
    }
    solve(matrix, step);
    for (int i = 0; i < GJ_SHAPES; i++)
        amounts[i] = gj_clip(amounts[i] + SHAPE_STEP * (float)step[i], -2, 2);
}

void gj_distortion_learn(struct gj_distortion *distortion, const struct gj_learner *learner,
                         const struct gj_convolver *convolver, const float *const frames[2],
                         const struct gj_observation *observation, int output)
{
    const struct gj_transform *transform = &convolver->transforms[0];
    const float peak = transform->array->peak(frames[0], transform->size) +
                       transform->array->peak(frames[1], transform->size);
    if (peak <= LOUD_SHARE * distortion->peak)
        return;
    follow_peak(distortion, peak);
    for (int shape = 0; shape < GJ_SHAPES; shape++) {
        struct gj_curve alone = {.reach = distortion->curve.reach};
        alone.amounts[shape] = 1;
        distortion->kernels->bend(distortion->shaped[0], distortion->shaped[1], frames[0],
                                  frames[1], &alone, transform->size);
        gj_spectrum_clear(distortion->echoes[shape], BINS);
        for (int in = 0; in < convolver->live_inputs; in++) {
            gj_learner_transform(learner, convolver, distortion->shaped[in], distortion->frame,
                                 BINS);
            transform->kernels->add_product(distortion->echoes[shape],
                                            convolver->weights[in][0][output], distortion->frame,
                                            BINS);
        }
    }
    correct(distortion, observation);
}
