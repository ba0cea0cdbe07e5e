#include "dsp/analysis/voice/network.h"

#include "dsp/base/weights_reader.h"

#include <string.h>

// Channels in each band.
enum { ENCODED = 16, SQUEEZED = 4, CONTEXT = 6, DECODED = 24, SHARED = 8 };
enum {
    REMEMBERED = GJ_REMEMBERED_CHANNELS,
    GATED = DECODED + 2 * REMEMBERED,         // with the rates and the values for a memory
    MIXED = DECODED + 2 * SHARED + REMEMBERED // with those from below and above, and the memory
};

enum {
    ENTRY_INPUTS = SQUEEZED * GJ_MASK_BANDS + GJ_FRAME_FEATURES,
    EXIT_OUTPUTS = 5 * GJ_DENSE_ROWS, // the context, the frame's outputs, and padding
    GATES = 4 * GJ_LSTM_CELLS,
};

static struct gj_pointwise take_pointwise(struct gj_arena *arena, size_t outputs, size_t inputs,
                                          size_t rectified)
{
    return (struct gj_pointwise){outputs, inputs, GJ_TAKE(arena, float, outputs *inputs),
                                 GJ_TAKE(arena, float, outputs *GJ_MASK_BANDS), rectified};
}

static struct gj_affine take_affine(struct gj_arena *arena, size_t rows, size_t columns)
{
    return (struct gj_affine){gj_dense_take(arena, rows, columns), GJ_TAKE(arena, float, rows)};
}

void gj_network_init(struct gj_network *network, struct gj_arena *arena)
{
    *network = (struct gj_network){
        .kernels = gj_recurrent_kernels_for(gj_isa_best()),
        .encoder = take_pointwise(arena, ENCODED, GJ_BAND_FEATURES, ENCODED),
        .squeeze = take_pointwise(arena, SQUEEZED, ENCODED, 0),
        .decoder = take_pointwise(arena, GATED, ENCODED + CONTEXT, DECODED),
        .heads = take_pointwise(arena, GJ_BAND_OUTPUTS, DECODED, 0),
        .entry = take_affine(arena, GJ_LSTM_CELLS, ENTRY_INPUTS),
        .exit = take_affine(arena, EXIT_OUTPUTS, GJ_LSTM_CELLS),
    };
    for (int i = 0; i < GJ_LSTM_LAYERS; i++) {
        network->layers[i].input = gj_dense_take(arena, GATES, GJ_LSTM_CELLS);
        network->layers[i].recurrent = take_affine(arena, GATES, GJ_LSTM_CELLS);
    }
    for (int i = 0; i < GJ_MIXERS; i++)
        network->mixers[i] =
            take_pointwise(arena, i < GJ_MIXERS - 1 ? GATED : DECODED, MIXED, DECODED);
    if (!arena->failed)
        gj_network_load(network, gj_network_weights, gj_network_weights_size);
}

static void read_pointwise(struct gj_weights_reader *reader, struct gj_pointwise *layer)
{
    gj_read_floats(reader, layer->weights, layer->outputs * layer->inputs);
    gj_read_floats(reader, layer->bias, layer->outputs * GJ_MASK_BANDS);
}

static void read_affine(struct gj_weights_reader *reader, struct gj_affine *affine)
{
    gj_read_dense(reader, &affine->matrix);
    gj_read_floats(reader, affine->bias, affine->matrix.rows);
}

bool gj_network_load(struct gj_network *network, const unsigned char *weights, size_t size)
{
    if (size != gj_network_weights_size)
        return false;
    struct gj_weights_reader reader = {weights, size, false};
    read_pointwise(&reader, &network->encoder);
    read_pointwise(&reader, &network->squeeze);
    read_affine(&reader, &network->entry);
    for (int i = 0; i < GJ_LSTM_LAYERS; i++) {
        gj_read_dense(&reader, &network->layers[i].input);
        read_affine(&reader, &network->layers[i].recurrent);
    }
    read_affine(&reader, &network->exit);
    read_pointwise(&reader, &network->decoder);
    for (int i = 0; i < GJ_MIXERS; i++)
        read_pointwise(&reader, &network->mixers[i]);
    read_pointwise(&reader, &network->heads);
    return true;
}

void gj_network_restart(struct gj_network *network)
{
    for (int i = 0; i < GJ_LSTM_LAYERS; i++) {
        memset(network->layers[i].hidden, 0, sizeof network->layers[i].hidden);
        memset(network->layers[i].cell, 0, sizeof network->layers[i].cell);
    }
    memset(network->memories, 0, sizeof network->memories);
    network->prepared = false;
}

void gj_network_fade(struct gj_network *network, float kept)
{
    for (int i = 0; i < GJ_LSTM_LAYERS; i++)
#pragma omp simd
        for (int cell = 0; cell < GJ_LSTM_CELLS; cell++)
            network->layers[i].cell[cell] *= kept;
}

void gj_network_prepare(struct gj_network *network)
{
    if (network->prepared)
        return;
    for (struct gj_lstm *layer = network->layers; layer < network->layers + GJ_LSTM_LAYERS; layer++)
        network->kernels->dense(layer->gates, &layer->recurrent.matrix, layer->hidden,
                                layer->recurrent.bias);
    network->prepared = true;
}

// Turns GATED channels into MIXED ones, in place.
static void surround(const struct gj_recurrent_kernels *kernels, float channels[][GJ_MASK_BANDS],
                     float *memory, size_t reach)
{
    float(*below)[GJ_MASK_BANDS] = channels + DECODED, (*above)[GJ_MASK_BANDS] = below + SHARED;
    kernels->gated_average(memory, channels[DECODED], channels[DECODED + REMEMBERED],
                           REMEMBERED * GJ_MASK_BANDS);
    memset(below, 0, 2 * SHARED * sizeof *channels);
    for (int channel = 0; channel < SHARED; channel++) {
        const size_t size = (GJ_MASK_BANDS - reach) * sizeof(float);
        memcpy(below[channel] + reach, channels[channel], size);
        memcpy(above[channel], channels[channel] + reach, size);
    }
    memcpy(above + SHARED, memory, REMEMBERED * sizeof *channels);
}

static void decode(struct gj_network *network, const float *encoded)
{
    const struct gj_recurrent_kernels *kernels = network->kernels;
    _Alignas(64) float channels[2][MIXED][GJ_MASK_BANDS];
    float *const buffers[2] = {(float *)channels[0], (float *)channels[1]};
    kernels->pointwise(buffers[0], &network->decoder, encoded);
    for (int i = 0; i < GJ_MIXERS; i++) {
        surround(kernels, channels[i % 2], network->memories[network->odd][i], 1U << i);
        kernels->pointwise(buffers[1 - i % 2], &network->mixers[i], buffers[i % 2]);
    }
    network->odd = !network->odd;
    float *logits = buffers[1 - GJ_MIXERS % 2];
    kernels->pointwise(logits, &network->heads, buffers[GJ_MIXERS % 2]);
    kernels->logistic((float *)&network->outputs.bands, logits, GJ_BAND_OUTPUTS * GJ_MASK_BANDS);
}

void gj_network_step(struct gj_network *network, const struct gj_network_inputs *inputs)
{
    const struct gj_recurrent_kernels *kernels = network->kernels;
    // The decoder reads the encoder's channels and then the context.
    _Alignas(64) float encoded[ENCODED * GJ_MASK_BANDS + EXIT_OUTPUTS];
    float *const context = encoded + ENCODED * GJ_MASK_BANDS;
    float squeezed[ENTRY_INPUTS], state[GJ_LSTM_CELLS];

    kernels->pointwise(encoded, &network->encoder, (const float *)&inputs->bands);
    kernels->pointwise(squeezed, &network->squeeze, encoded);
    memcpy(squeezed + SQUEEZED * GJ_MASK_BANDS, inputs->frame, sizeof inputs->frame);
    kernels->dense(state, &network->entry.matrix, squeezed, network->entry.bias);
    kernels->rectify(state, GJ_LSTM_CELLS);

    gj_network_prepare(network);
    network->prepared = false;
    // Each layer adds to what it was given.
    for (int i = 0; i < GJ_LSTM_LAYERS; i++) {
        struct gj_lstm *layer = &network->layers[i];
        kernels->dense(layer->gates, &layer->input, state, layer->gates);
        kernels->lstm(layer->hidden, layer->cell, layer->gates, GJ_LSTM_CELLS);
        for (int cell = 0; cell < GJ_LSTM_CELLS; cell++)
            state[cell] += layer->hidden[cell];
    }

    kernels->dense(context, &network->exit.matrix, state, network->exit.bias);
    decode(network, encoded);
    kernels->logistic(network->outputs.frame, context + CONTEXT * GJ_MASK_BANDS, GJ_FRAME_OUTPUTS);
}
