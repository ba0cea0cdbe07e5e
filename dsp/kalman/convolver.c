#include "dsp/kalman/convolver.h"

#include <string.h>

// New weights take over in this share of a hop: 1 ms.
enum { FADES_PER_HOP = 16 };

// The present hop is filtered in runs this long, each with only the taps that reach its samples.
enum { RUN_FRAMES = 64 };

static void lay_out(struct gj_convolver *convolver, struct gj_arena *arena,
                    const struct gj_tier *tiers)
{
    const size_t all_bins = convolver->grid.bins;
    gj_transform_init(&convolver->transforms[0], arena, 2 * convolver->grid.hop);
    convolver->bins[0] = all_bins;
    convolver->trimmer[0] = &convolver->transforms[0];
    convolver->partitions = 1;
    for (int t = 0; t < GJ_MOST_TIERS - 1 && tiers[t].partitions > 0; t++) {
        const size_t bins = tiers[t].most_bins < all_bins ? tiers[t].most_bins : all_bins;
        gj_transform_init(&convolver->transforms[1 + t], arena, 2 * bins);
        for (int i = 0; i < tiers[t].partitions; i++) {
            convolver->bins[convolver->partitions] = bins;
            convolver->trimmer[convolver->partitions++] = &convolver->transforms[1 + t];
        }
    }
}

static void init_path(const struct gj_convolver *convolver, struct gj_arena *arena,
                      struct gj_convolver_path *path)
{
    for (int in = 0; in < convolver->inputs; in++) {
        struct gj_convolver_input *input = &path->input[in];
        input->samples = GJ_TAKE(arena, float, 2 * convolver->grid.hop);
        input->newest = gj_spectrum_take(arena, convolver->grid.bins);
        input->earlier = gj_spectrum_take(arena, convolver->bins[1]);
        for (int age = 0; age < convolver->partitions - 1; age++)
            input->past[age] = gj_spectrum_take(arena, convolver->bins[1]);
    }
    for (int out = 0; out < convolver->outputs; out++)
        path->from_past[out] = GJ_TAKE(arena, float, convolver->grid.hop);
}

void gj_convolver_init(struct gj_convolver *convolver, struct gj_arena *arena,
                       const struct gj_grid *grid, const struct gj_partitioning *partitioning)
{
    *convolver = (struct gj_convolver){
        .kernels = gj_signal_kernels_for(gj_isa_best()),
        .kalman = gj_kalman_kernels_for(gj_isa_best()),
        .grid = *grid,
        .inputs = partitioning->inputs,
        .live_inputs = partitioning->inputs,
        .outputs = partitioning->outputs,
        .paths = partitioning->paths,
        .frame = gj_spectrum_take(arena, grid->bins),
        .alternate = gj_spectrum_take(arena, grid->bins),
    };
    lay_out(convolver, arena, partitioning->tiers);
    for (int out = 0; out < convolver->outputs; out++) {
        convolver->total[out] = gj_spectrum_take(arena, grid->bins);
        for (int in = 0; in < convolver->inputs; in++) {
            convolver->head[in][out] = GJ_TAKE(arena, float, grid->hop);
            for (int i = 0; i < convolver->partitions; i++)
                convolver->weights[in][i][out] = gj_spectrum_take(arena, convolver->bins[i]);
        }
    }
    for (int p = 0; p < convolver->paths; p++)
        init_path(convolver, arena, &convolver->path[p]);
    for (size_t k = 0; k < grid->bins && !arena->failed; k++)
        convolver->alternate.re[k] = k % 2 ? -1 : 1;
}

void gj_convolver_reset(struct gj_convolver *convolver)
{
    for (int in = 0; in < convolver->inputs; in++) {
        for (int out = 0; out < convolver->outputs; out++) {
            for (int i = 0; i < convolver->partitions; i++)
                gj_spectrum_clear(convolver->weights[in][i][out], convolver->bins[i]);
            memset(convolver->head[in][out], 0, convolver->grid.hop * sizeof(float));
        }
    }
}

void gj_convolver_trim(struct gj_convolver *convolver, int input, int partition)
{
    const struct gj_transform *transform = convolver->trimmer[partition];
    const size_t half = transform->size / 2, bins = convolver->bins[partition];
    for (int out = 0; out < convolver->outputs; out++) {
        const struct gj_spectrum weights = convolver->weights[input][partition][out];
        memset(gj_transform_inverse(transform, weights, bins) + half, 0, half * sizeof(float));
        gj_transform_forward(transform, weights, bins);
        if (partition == 0)
            convolver->kernels->reverse(convolver->head[input][out], transform->samples, half);
    }
}

// Transforms a hop followed by zeros.
static void transform_hop(const struct gj_convolver *convolver, const float *samples,
                          struct gj_spectrum to)
{
    const struct gj_transform *whole = &convolver->transforms[0];
    const size_t hop = convolver->grid.hop;
    memcpy(whole->samples, samples, hop * sizeof(float));
    memset(whole->samples + hop, 0, hop * sizeof(float));
    gj_transform_forward(whole, to, convolver->grid.bins);
}

// Moving a hop to the second half of a frame only flips every other bin, so the spectrum of two
// hops needs no transform of its own. Returns the frame that the first partition filters.
static struct gj_spectrum take_hop(const struct gj_convolver *convolver,
                                   struct gj_convolver_input *input, struct gj_spectrum two_hops,
                                   const float *coming)
{
    const struct gj_bin_kernels *kernels = convolver->transforms[0].kernels;
    const size_t tail_bins = convolver->bins[1], bins = convolver->grid.bins;
    if (!convolver->foreseen)
        transform_hop(convolver, input->samples + convolver->grid.hop, input->newest);
    gj_spectrum_copy(two_hops, input->earlier, tail_bins);
    kernels->add_product(two_hops, convolver->alternate, input->newest, tail_bins);
    gj_spectrum_copy(input->earlier, input->newest, tail_bins);
    if (!coming)
        return input->newest;
    gj_spectrum_copy(convolver->frame, input->newest, bins);
    transform_hop(convolver, coming, input->newest);
    kernels->add_product(convolver->frame, convolver->alternate, input->newest, bins);
    return convolver->frame;
}

// The transform also holds what the new weights make of the last hop's last sample. The step from
// what the old ones made of it would click, so it is faded out.
static void join(const struct gj_convolver *convolver, struct gj_convolver_path *path, int out)
{
    const struct gj_transform *whole = &convolver->transforms[0];
    float *output = gj_transform_inverse(whole, convolver->total[out], convolver->grid.bins);
    const size_t hop = convolver->grid.hop, fade = hop / FADES_PER_HOP;
    const float step = path->last_output[out] - output[hop - 1];
    memcpy(path->from_past[out], output + hop, hop * sizeof *output);
    convolver->kernels->curve(output, step, 0, 0, (int)fade, fade);
    whole->array->add_scaled(path->from_past[out], output, 1, fade);
}

static void filter_past(const struct gj_convolver *convolver, struct gj_convolver_input *input,
                        int in, const float *coming)
{
    const size_t ring = (size_t)convolver->partitions - 1, newest = convolver->hops % ring;
    const struct gj_spectrum first = take_hop(convolver, input, input->past[newest], coming);
    for (size_t i = 0; i <= ring; i++) {
        const struct gj_spectrum frame =
            i == 0 ? first : input->past[(newest + ring + 1 - i) % ring];
        convolver->kalman->filter(convolver->total, convolver->weights[in][i], convolver->outputs,
                                  frame, convolver->bins[i]);
    }
}

void gj_convolver_start_hop(struct gj_convolver *convolver, const float *const *coming)
{
    convolver->hops++;
    for (int p = 0; p < convolver->paths; p++) {
        struct gj_convolver_path *path = &convolver->path[p];
        for (int out = 0; out < convolver->outputs; out++)
            gj_spectrum_clear(convolver->total[out], convolver->grid.bins);
        for (int in = 0; in < convolver->live_inputs; in++)
            filter_past(convolver, &path->input[in], in, coming ? coming[in] : NULL);
        for (int out = 0; out < convolver->outputs; out++)
            join(convolver, path, out);
    }
    convolver->foreseen = coming != NULL;
}

// `samples` are the chunk's, and this hop's earlier ones lie before them.
static void add_present(const struct gj_convolver *convolver, const float *head,
                        const float *samples, float *output, size_t phase, size_t n_frames)
{
    float present[GJ_CHUNK_ROOM];
    for (size_t done = 0; done < n_frames; done += RUN_FRAMES) {
        const size_t count = n_frames - done < RUN_FRAMES ? n_frames - done : RUN_FRAMES;
        const size_t taps = (phase + done + count + GJ_FIR_STEP - 1) / GJ_FIR_STEP * GJ_FIR_STEP;
        convolver->kernels->fir(present + done, samples + done - (taps - 1),
                                head + convolver->grid.hop - taps, taps, count);
    }
    convolver->transforms[0].array->add_scaled(output, present, 1, n_frames);
}

void gj_convolver_run(struct gj_convolver *convolver, int path, const float *const *inputs,
                      float *const *outputs, size_t phase, size_t n_frames)
{
    struct gj_convolver_path *own = &convolver->path[path];
    const size_t size = n_frames * sizeof(float);
    for (int out = 0; out < convolver->outputs; out++)
        memcpy(outputs[out], own->from_past[out] + phase, size);
    for (int in = 0; in < convolver->live_inputs && !convolver->foreseen; in++) {
        float *samples = own->input[in].samples + convolver->grid.hop + phase;
        memcpy(samples, inputs[in], size);
        for (int out = 0; out < convolver->outputs; out++)
            add_present(convolver, convolver->head[in][out], samples, outputs[out], phase,
                        n_frames);
    }
    for (int out = 0; out < convolver->outputs; out++)
        own->last_output[out] = outputs[out][n_frames - 1];
}
