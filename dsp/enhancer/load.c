// Builds the network from its file, in which each layer starts with its outputs, its inputs, and
// the number of bands that have a bias of their own.
#include "dsp/base/weights_reader.h"
#include "dsp/enhancer/zones.h"

#include <string.h>

enum { FORMAT = 1, ANY = 0, MOST_OUTPUTS = 1024 };

struct loader {
    struct gj_weights_reader reader;
    struct gj_arena *arena;
};

static bool require(struct loader *loader, bool holds)
{
    loader->reader.failed |= !holds || loader->arena->failed;
    return !loader->reader.failed;
}

static size_t read_size(struct loader *loader, size_t wanted, size_t step, size_t most)
{
    const size_t size = gj_read_word(&loader->reader);
    const bool fits = (wanted == ANY || size == wanted) && size > 0 && size <= most;
    return require(loader, fits && size % step == 0) ? size : step;
}

static struct gj_band_dense read_dense(struct loader *loader, size_t outputs, size_t inputs,
                                       size_t bands)
{
    outputs = read_size(loader, outputs, GJ_DENSE_ROWS, MOST_OUTPUTS);
    inputs = read_size(loader, inputs, 4, GJ_MOST_DENSE_INPUTS);
    bands = read_size(loader, bands, 1, BANDS);
    struct gj_band_dense layer = {gj_dense_take(loader->arena, outputs, inputs), bands,
                                  GJ_TAKE(loader->arena, float, bands *outputs)};
    if (require(loader, true)) {
        gj_read_dense(&loader->reader, &layer.matrix);
        gj_read_floats(&loader->reader, layer.bias, bands * outputs);
    }
    return layer;
}

static struct gj_planar read_planar(struct loader *loader, size_t outputs, size_t inputs)
{
    outputs = read_size(loader, outputs, GJ_PLANAR_ROWS, MOST_ROWS);
    inputs = read_size(loader, inputs, 2, MOST_ROWS);
    const size_t bands = read_size(loader, ANY, 1, BANDS);
    const struct gj_planar layer = {
        outputs,
        inputs,
        GJ_TAKE(loader->arena, int16_t, outputs * inputs),
        GJ_TAKE(loader->arena, float, outputs),
        GJ_TAKE(loader->arena, float, outputs *BANDS),
    };
    const unsigned char *bytes = gj_read_bytes(&loader->reader, outputs * inputs);
    if (!require(loader, bands == 1 || bands == BANDS))
        return layer;
    for (size_t i = 0; i < outputs * inputs; i++)
        layer.weights[i] = (int16_t)((bytes[i] ^ 0x80) - 0x80);
    gj_read_floats(&loader->reader, layer.scales, outputs);
    float bias[MOST_ROWS];
    for (size_t band = 0; band < BANDS; band++) {
        if (band < bands)
            gj_read_floats(&loader->reader, bias, outputs);
        for (size_t row = 0; row < outputs; row++)
            layer.bias[row * BANDS + band] = bias[row];
    }
    return layer;
}

static void read_block(struct loader *loader, struct gj_enhancer_network *network,
                       struct gj_enhancer_block *block)
{
    const size_t width = network->width;
    block->gates = read_planar(loader, 3 * width, width);
    block->merge = read_planar(loader, width, width);
    block->squeeze = read_planar(loader, ANY, width);
    block->gather = read_dense(loader, ANY, BANDS * block->squeeze.outputs, 1);
    block->spread = read_dense(loader, BANDS * network->side, block->gather.matrix.rows, 1);
    network->side = block->spread.matrix.rows / BANDS; // any in the first block
    require(loader, 2 * network->side <= width);
    block->expand = read_planar(loader, ANY, width + 3 * network->side);
    block->reduce = read_planar(loader, width, block->expand.outputs);
    block->state = GJ_TAKE(loader->arena, float, width *BANDS);
}

bool gj_enhancer_network_init(struct gj_enhancer_network *network, struct gj_arena *arena,
                              const unsigned char *weights, size_t size)
{
    struct loader loader = {{weights, size, false}, arena};
    const unsigned char *mark = gj_read_bytes(&loader.reader, 4);
    require(&loader, mark && memcmp(mark, "GJEN", 4) == 0);
    read_size(&loader, FORMAT, 1, FORMAT);
    *network = (struct gj_enhancer_network){
        .kernels = gj_enhancer_kernels_for(gj_isa_best()),
        .dense = gj_recurrent_kernels_for(gj_isa_best()),
    };
    network->depth = read_size(&loader, ANY, 1, GJ_MOST_ENHANCER_BLOCKS);
    network->width = read_size(&loader, ANY, 1, MOST_ROWS);
    network->keep = GJ_TAKE(arena, float, network->width);
    if (!require(&loader, true))
        return false;
    gj_read_floats(&loader.reader, network->keep, network->width);

    for (int at = 0; at < GJ_ENHANCER_ZONES; at++)
        network->encoders[at] = read_dense(&loader, network->width,
                                           zones[at].bins * GJ_ENHANCER_FEATURES, zones[at].bands);
    for (size_t at = 0; at < network->depth; at++)
        read_block(&loader, network, &network->blocks[at]);
    for (int at = 0; at < GJ_ENHANCER_ZONES; at++) {
        network->decoders[at] =
            read_dense(&loader, zones[at].bins * network->decoded, network->width, 1);
        network->decoded = network->decoders[at].matrix.rows / zones[at].bins;
    }
    network->head = read_planar(&loader, ANY, network->decoded + GJ_ENHANCER_FEATURES);
    network->last = read_planar(&loader, ANY, network->head.outputs);
    gj_read_bytes(&loader.reader, 4); // how long it was trained

    const size_t hidden = network->head.outputs * BINS;
    network->stream = GJ_TAKE(arena, float, network->width *BANDS);
    network->joined = GJ_TAKE(arena, float, MOST_ROWS *BANDS);
    network->hidden =
        GJ_TAKE(arena, float, hidden > MOST_ROWS * BANDS ? hidden : MOST_ROWS * BANDS);
    network->by_bin = GJ_TAKE(arena, float, network->head.inputs *BINS);
    network->priors = GJ_TAKE(arena, float, 2 * BINS);
    network->outputs = GJ_TAKE(arena, float, network->last.outputs *BINS);
    if (!require(&loader, loader.reader.left == 0 && network->last.outputs >= GJ_ENHANCER_OUTPUTS))
        return false;
    network->features = network->by_bin + network->decoded * BINS;
    return true;
}
