// model.py's network and its gradient for one stream, a few frames at a time so that they stay in
// the cache. fused.py compiles it, and checks it against the model before each run.
#include "dsp/kernels/elementary.h"
#include "lab/network/enhancer/products.h"

enum { BINS = 256, FEATURES = 16, OUTPUTS = 13, ZONES = 3, BANDS = 32, WIDTH = 64, DEPTH = 5 };
enum { SQUEEZED = 8, GATHERED = 256, SIDE = 16, HIDDEN = 128, DECODED = 16, HEAD = 32 };
enum { JOINED = WIDTH + 3 * SIDE, FRAMES = 160, ROWS = FRAMES * BANDS };
enum { TILE_FRAMES = 8, TILE = TILE_FRAMES * BANDS, TILE_BINS = TILE_FRAMES * BINS };

#define SLOWEST (1.0F / 400)

static const struct zone {
    size_t first_band, bands, first_bin, bins;
} zones[ZONES] = {{0, 16, 0, 64}, {16, 8, 64, 64}, {24, 8, 128, 128}};

struct network {
    struct layer encoders[ZONES];
    struct block {
        struct layer gates, merge, squeeze, gather, spread, expand, reduce;
    } blocks[DEPTH];
    struct layer decoders[ZONES], head, outputs;
    const float *keep;
    float *keep_gradient;
};

// What the forward pass leaves for the backward one. The states begin with those carried in.
struct block_tape {
    bfloat normal[ROWS][WIDTH], rates[ROWS][WIDTH], values[ROWS][WIDTH], valves[ROWS][WIDTH];
    bfloat states[BANDS + ROWS][WIDTH], joined[ROWS][JOINED], hidden[ROWS][HIDDEN];
    bfloat squeezed[ROWS][SQUEEZED], gathered[FRAMES][GATHERED];
    float scales[2][ROWS];
};

struct tape {
    struct block_tape blocks[DEPTH];
    bfloat features[FRAMES * BINS][FEATURES], normal[ROWS][WIDTH]; // in the order of the tiles
    float scales[ROWS];
    float x[ROWS][WIDTH]; // the residual stream, and then its gradient
    float own_gradient[ROWS][WIDTH], whole[ROWS][SIDE], global[FRAMES * GATHERED];
    float wide[2][TILE_BINS * HEAD];
    bfloat narrow[2][TILE_BINS * HEAD];
};

size_t tape_size(void);
void forward(const struct network *network, struct tape *tape, const float *features,
             const float *keep, float (*state)[BANDS][WIDTH], float *outputs);
void backward(const struct network *network, struct tape *tape, const float *keep,
              const float *gradient);

size_t tape_size(void)
{
    return sizeof(struct tape);
}

static inline float normalise(bfloat *restrict to, const float *restrict x)
{
    float squares = 0;
    for (int i = 0; i < WIDTH; i++)
        squares += x[i] * x[i];
    const float scale = 1 / sqrtf(squares / WIDTH + 1e-5F);
    for (int i = 0; i < WIDTH; i++)
        to[i] = narrowed(x[i] * scale);
    return scale;
}

static inline void add_through_norm(float *restrict to, const float *restrict gradient,
                                    const bfloat *restrict normal, float scale)
{
    float along = 0;
    for (int i = 0; i < WIDTH; i++)
        along += gradient[i] * widened(normal[i]);
    for (int i = 0; i < WIDTH; i++)
        to[i] += scale * (gradient[i] - widened(normal[i]) * (along / WIDTH));
}

static inline void add(float *restrict to, const float *restrict from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] += from[i];
}

static inline void narrow(bfloat *restrict to, const float *restrict from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = narrowed(from[i]);
}

static inline void rectify(bfloat *restrict to, const float *restrict from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = narrowed(gj_larger(from[i], 0));
}

static inline void mask(float *restrict gradient, const bfloat *restrict rectified, size_t count)
{
    for (size_t i = 0; i < count; i++)
        gradient[i] = rectified[i] ? gradient[i] : 0;
}

static void open_valves(bfloat *restrict to, const struct block_tape *saved, size_t first)
{
    const bfloat *states = saved->states[BANDS + first], *valves = saved->valves[first];
    for (size_t i = 0; i < TILE * WIDTH; i++)
        to[i] = narrowed(widened(states[i]) * widened(valves[i]));
}

static void remember(const struct block *block, struct tape *tape, struct block_tape *saved,
                     float (*state)[WIDTH], size_t first)
{
    float *wide = tape->wide[0];
    for (size_t row = first; row < first + TILE; row++)
        saved->scales[0][row] = normalise(saved->normal[row], tape->x[row]);
    layer_forward(&block->gates, saved->normal[first], WIDTH, wide, TILE);
    for (size_t row = first; row < first + TILE; row++) {
        const float *gates = wide + (row - first) * 3 * WIDTH;
        float *memory = state[row % BANDS];
#pragma omp simd
        for (int i = 0; i < WIDTH; i++) {
            const float rate = logistic(gates[i]);
            memory[i] += (SLOWEST + (1 - SLOWEST) * rate) * (gates[WIDTH + i] - memory[i]);
            saved->rates[row][i] = narrowed(rate);
        }
        narrow(saved->states[BANDS + row], memory, WIDTH);
        narrow(saved->values[row], gates + WIDTH, WIDTH);
        rectify(saved->valves[row], gates + 2 * WIDTH, WIDTH);
    }
    open_valves(tape->narrow[0], saved, first);
    layer_forward(&block->merge, tape->narrow[0], WIDTH, wide, TILE);
    add(tape->x[first], wide, TILE * WIDTH);
    for (size_t row = first; row < first + TILE; row++)
        saved->scales[1][row] = normalise(saved->joined[row], tape->x[row]);
    layer_forward(&block->squeeze, saved->joined[first], JOINED, wide, TILE);
    for (size_t row = 0; row < TILE; row++)
        narrow(saved->squeezed[first + row], wide + row * LANES, SQUEEZED);
}

static void mix(const struct block *block, struct tape *tape, struct block_tape *saved,
                size_t first)
{
    float *wide = tape->wide[0];
    // The tape starts zeroed, and the edges' missing neighbours stay so.
    for (size_t row = first; row < first + TILE; row++) {
        bfloat *sides = saved->joined[row] + WIDTH;
        if (row % BANDS > 0)
            memcpy(sides, saved->joined[row - 1], SIDE * sizeof *sides);
        if (row % BANDS < BANDS - 1)
            memcpy(sides + SIDE, saved->joined[row + 1] + SIDE, SIDE * sizeof *sides);
        narrow(sides + 2 * SIDE, tape->whole[row], SIDE);
    }
    layer_forward(&block->expand, saved->joined[first], JOINED, wide, TILE);
    rectify(saved->hidden[first], wide, TILE * HIDDEN);
    layer_forward(&block->reduce, saved->hidden[first], HIDDEN, wide, TILE);
    add(tape->x[first], wide, TILE * WIDTH);
}

static void block_forward(const struct block *block, struct tape *tape, struct block_tape *saved,
                          float (*state)[WIDTH])
{
    narrow(saved->states[0], state[0], BANDS * WIDTH);
    for (size_t first = 0; first < ROWS; first += TILE)
        remember(block, tape, saved, state, first);
    layer_forward(&block->gather, saved->squeezed[0], BANDS * SQUEEZED, tape->global, FRAMES);
    rectify(saved->gathered[0], tape->global, FRAMES * GATHERED);
    layer_forward(&block->spread, saved->gathered[0], GATHERED, tape->whole[0], FRAMES);
    for (size_t first = 0; first < ROWS; first += TILE)
        mix(block, tape, saved, first);
}

static void mix_backward(const struct block *block, struct tape *tape,
                         const struct block_tape *saved, size_t first)
{
    float *hidden = tape->wide[0], *joined = tape->wide[1];
    layer_backward(&block->reduce, saved->hidden[first], HIDDEN, tape->x[first], hidden, TILE);
    mask(hidden, saved->hidden[first], TILE * HIDDEN);
    layer_backward(&block->expand, saved->joined[first], JOINED, hidden, joined, TILE);
    for (size_t row = first; row < first + TILE; row++, joined += JOINED) {
        float *own = memcpy(tape->own_gradient[row], joined, WIDTH * sizeof *own);
        if (row % BANDS < BANDS - 1)
            add(own, joined + JOINED + WIDTH, SIDE);
        if (row % BANDS > 0)
            add(own + SIDE, joined - JOINED + WIDTH + SIDE, SIDE);
        memcpy(tape->whole[row], joined + WIDTH + 2 * SIDE, SIDE * sizeof *joined);
    }
}

static void remember_backward(const struct block *block, struct tape *tape,
                              const struct block_tape *saved, float (*carried)[WIDTH], size_t first)
{
    float *out = tape->wide[0], *in = tape->wide[1];
    memset(out, 0, TILE * LANES * sizeof *out);
    for (size_t row = 0; row < TILE; row++)
        add(out + row * LANES, tape->whole[0] + (first + row) * SQUEEZED, SQUEEZED);
    layer_backward(&block->squeeze, saved->joined[first], JOINED, out, in, TILE);
    add(in, tape->own_gradient[first], TILE * WIDTH);
    for (size_t row = first; row < first + TILE; row++)
        add_through_norm(tape->x[row], in + (row - first) * WIDTH, saved->joined[row],
                         saved->scales[1][row]);

    open_valves(tape->narrow[0], saved, first);
    layer_backward(&block->merge, tape->narrow[0], WIDTH, tape->x[first], in, TILE);
    for (size_t row = first + TILE; row-- > first;) {
        const float *passed = in + (row - first) * WIDTH;
        float *gates = out + (row - first) * 3 * WIDTH, *carry = carried[row % BANDS];
#pragma omp simd
        for (int i = 0; i < WIDTH; i++) {
            const float open = widened(saved->rates[row][i]), rate = SLOWEST + (1 - SLOWEST) * open;
            const float valve = widened(saved->valves[row][i]);
            const float total = passed[i] * valve + carry[i];
            const float step = widened(saved->values[row][i]) - widened(saved->states[row][i]);
            const float state = widened(saved->states[BANDS + row][i]);
            gates[i] = total * step * (1 - SLOWEST) * open * (1 - open);
            gates[WIDTH + i] = total * rate;
            gates[2 * WIDTH + i] = valve > 0 ? passed[i] * state : 0;
            carry[i] = total * (1 - rate);
        }
    }
    layer_backward(&block->gates, saved->normal[first], WIDTH, out, in, TILE);
    for (size_t row = first; row < first + TILE; row++)
        add_through_norm(tape->x[row], in + (row - first) * WIDTH, saved->normal[row],
                         saved->scales[0][row]);
}

static void block_backward(const struct block *block, struct tape *tape,
                           const struct block_tape *saved)
{
    for (size_t first = 0; first < ROWS; first += TILE)
        mix_backward(block, tape, saved, first);
    layer_backward(&block->spread, saved->gathered[0], GATHERED, tape->whole[0], tape->global,
                   FRAMES);
    mask(tape->global, saved->gathered[0], FRAMES * GATHERED);
    layer_backward(&block->gather, saved->squeezed[0], BANDS * SQUEEZED, tape->global,
                   tape->whole[0], FRAMES);
    float carried[BANDS][WIDTH] = {{0}};
    for (size_t end = ROWS; end > 0; end -= TILE)
        remember_backward(block, tape, saved, carried, end - TILE);
}

// One zone of the TILE_FRAMES from `frame` on. The tape holds its bins together, and its bands.
struct patch {
    const struct zone *zone;
    size_t frame, rows, bins;
    bfloat (*features)[FEATURES], (*normal)[WIDTH];
};

enum { PATCHES = ZONES * FRAMES / TILE_FRAMES };

static struct patch patch_of(struct tape *tape, size_t index)
{
    const struct zone *zone = &zones[index % ZONES];
    const size_t frame = index / ZONES * TILE_FRAMES;
    return (struct patch){zone,
                          frame,
                          TILE_FRAMES * zone->bands,
                          TILE_FRAMES * zone->bins,
                          tape->features + frame * BINS + TILE_FRAMES * zone->first_bin,
                          tape->normal + frame * BANDS + TILE_FRAMES * zone->first_band};
}

static size_t stream_row(const struct patch *patch, size_t row)
{
    const struct zone *zone = patch->zone;
    return (patch->frame + row / zone->bands) * BANDS + zone->first_band + row % zone->bands;
}

// Where a run of LANES bins starts in one of PyTorch's planes.
static size_t plane_place(const struct patch *patch, size_t bin)
{
    const struct zone *zone = patch->zone;
    return (patch->frame + bin / zone->bins) * BINS + zone->first_bin + bin % zone->bins;
}

// Leaves the head's input and its hidden layer in the tape's narrow arrays.
static void run_head(const struct network *network, struct tape *tape, size_t index)
{
    const struct patch patch = patch_of(tape, index);
    float *wide = tape->wide[0];
    layer_forward(&network->decoders[index % ZONES], patch.normal[0], WIDTH, wide, patch.rows);
    for (size_t bin = 0; bin < patch.bins; bin++) {
        bfloat *joined = tape->narrow[0] + bin * (DECODED + FEATURES);
        narrow(joined, wide + bin * DECODED, DECODED);
        memcpy(joined + DECODED, patch.features[bin], sizeof patch.features[bin]);
    }
    layer_forward(&network->head, tape->narrow[0], DECODED + FEATURES, wide, patch.bins);
    rectify(tape->narrow[1], wide, patch.bins * HEAD);
}

static void encode(const struct network *network, struct tape *tape, const float *features,
                   const float *keep, size_t index)
{
    const struct patch patch = patch_of(tape, index);
    const struct layer *encoder = &network->encoders[index % ZONES];
    float *wide = tape->wide[0];
    for (size_t bin = 0; bin < patch.bins; bin += LANES) {
        const float *from = features + plane_place(&patch, bin);
        for (size_t channel = 0; channel < FEATURES; channel++)
            for (size_t i = 0; i < LANES; i++)
                patch.features[bin + i][channel] = narrowed(from[channel * FRAMES * BINS + i]);
    }
    layer_forward(encoder, patch.features[0], encoder->inputs, wide, patch.rows);
    for (size_t row = 0; row < patch.rows; row++) {
        const size_t at = stream_row(&patch, row);
        for (int i = 0; i < WIDTH; i++)
            tape->x[at][i] = wide[row * WIDTH + i] + keep[at / BANDS] * network->keep[i];
    }
}

static void decode(const struct network *network, struct tape *tape, float *outputs, size_t index)
{
    const struct patch patch = patch_of(tape, index);
    float *wide = tape->wide[0];
    for (size_t row = 0; row < patch.rows; row++) {
        const size_t at = stream_row(&patch, row);
        tape->scales[at] = normalise(patch.normal[row], tape->x[at]);
    }
    run_head(network, tape, index);
    layer_forward(&network->outputs, tape->narrow[1], HEAD, wide, patch.bins);
    for (size_t bin = 0; bin < patch.bins; bin += LANES) {
        float *to = outputs + plane_place(&patch, bin);
        for (size_t channel = 0; channel < OUTPUTS; channel++)
            for (size_t i = 0; i < LANES; i++)
                to[channel * FRAMES * BINS + i] = wide[(bin + i) * LANES + channel];
    }
}

void forward(const struct network *network, struct tape *tape, const float *features,
             const float *keep, float (*state)[BANDS][WIDTH], float *outputs)
{
    for (size_t index = 0; index < PATCHES; index++)
        encode(network, tape, features, keep, index);
    for (int block = 0; block < DEPTH; block++)
        block_forward(&network->blocks[block], tape, &tape->blocks[block], state[block]);
    for (size_t index = 0; index < PATCHES; index++)
        decode(network, tape, outputs, index);
}

static void head_backward(const struct network *network, struct tape *tape, const float *gradient,
                          size_t index)
{
    const struct patch patch = patch_of(tape, index);
    float *first = tape->wide[0], *second = tape->wide[1];
    run_head(network, tape, index);
    memset(first, 0, patch.bins * LANES * sizeof *first);
    for (size_t bin = 0; bin < patch.bins; bin += LANES) {
        const float *from = gradient + plane_place(&patch, bin);
        for (size_t channel = 0; channel < OUTPUTS; channel++)
            for (size_t i = 0; i < LANES; i++)
                first[(bin + i) * LANES + channel] = from[channel * FRAMES * BINS + i];
    }
    layer_backward(&network->outputs, tape->narrow[1], HEAD, first, second, patch.bins);
    mask(second, tape->narrow[1], patch.bins * HEAD);
    layer_backward(&network->head, tape->narrow[0], DECODED + FEATURES, second, first, patch.bins);
    for (size_t bin = 0; bin < patch.bins; bin++)
        memcpy(second + bin * DECODED, first + bin * (DECODED + FEATURES), DECODED * sizeof *first);
    layer_backward(&network->decoders[index % ZONES], patch.normal[0], WIDTH, second, first,
                   patch.rows);
    for (size_t row = 0; row < patch.rows; row++) {
        const size_t at = stream_row(&patch, row);
        memset(tape->x[at], 0, sizeof tape->x[at]);
        add_through_norm(tape->x[at], first + row * WIDTH, patch.normal[row], tape->scales[at]);
    }
}

void backward(const struct network *network, struct tape *tape, const float *keep,
              const float *gradient)
{
    for (size_t index = 0; index < PATCHES; index++)
        head_backward(network, tape, gradient, index);
    for (int block = DEPTH - 1; block >= 0; block--)
        block_backward(&network->blocks[block], tape, &tape->blocks[block]);
    for (size_t index = 0; index < PATCHES; index++) {
        const struct patch patch = patch_of(tape, index);
        const struct layer *encoder = &network->encoders[index % ZONES];
        for (size_t row = 0; row < patch.rows; row++) {
            const size_t at = stream_row(&patch, row);
            memcpy(tape->wide[0] + row * WIDTH, tape->x[at], sizeof tape->x[at]);
            for (int i = 0; i < WIDTH; i++)
                network->keep_gradient[i] += keep[at / BANDS] * tape->x[at][i];
        }
        layer_backward(encoder, patch.features[0], encoder->inputs, tape->wide[0], NULL,
                       patch.rows);
    }
}
