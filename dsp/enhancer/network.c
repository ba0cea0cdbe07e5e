#include "dsp/enhancer/network.h"

#include "dsp/enhancer/zones.h"

#include <string.h>

// A band has at least this many bins, and copies of a fixed size need no call.
enum { RUN = 4 };

void gj_enhancer_network_restart(struct gj_enhancer_network *network)
{
    for (size_t at = 0; at < network->depth; at++)
        memset(network->blocks[at].state, 0, network->width * BANDS * sizeof(float));
}

static void copy_rows(float *to, size_t to_pitch, const float *from, size_t from_pitch, size_t rows,
                      size_t columns)
{
    for (size_t column = 0; column < columns; column += RUN)
        for (size_t row = 0; row < rows; row++)
            memcpy(to + row * to_pitch + column, from + row * from_pitch + column,
                   RUN * sizeof *to);
}

static void encode(struct gj_enhancer_network *network, float keep)
{
    float *in = network->joined, *out = network->hidden;
    const size_t width = network->width;
    for (const struct zone *zone = zones; zone < zones + GJ_ENHANCER_ZONES; zone++) {
        const struct gj_band_dense *encoder = &network->encoders[zone - zones];
        for (size_t band = 0; band < zone->bands; band++) {
            copy_rows(in, zone->bins, network->features + zone->first_bin + band * zone->bins, BINS,
                      GJ_ENHANCER_FEATURES, zone->bins);
            network->dense->dense(out, &encoder->matrix, in, encoder->bias + band * width);
            float *column = network->stream + zone->first_band + band;
            for (size_t row = 0; row < width; row++)
                column[row * BANDS] = out[row] + keep * network->keep[row];
        }
    }
}

// After the band's own channels come some of those of the band below, and of the one above.
static void join_neighbours(float *joined, size_t width, size_t side)
{
    float *below = joined + width * BANDS, *above = below + side * BANDS;
    memcpy(below + 1, joined, (side * BANDS - 1) * sizeof *joined);
    memcpy(above, joined + side * BANDS + 1, (side * BANDS - 1) * sizeof *joined);
    for (size_t row = 0; row < side; row++)
        below[row * BANDS] = above[row * BANDS + BANDS - 1] = 0;
}

static void run_block(struct gj_enhancer_network *network, const struct gj_enhancer_block *block)
{
    const struct gj_enhancer_kernels *kernels = network->kernels;
    const size_t width = network->width, side = network->side;
    float *stream = network->stream, *joined = network->joined, *hidden = network->hidden;
    kernels->normalise(joined, stream, width);
    kernels->planar(hidden, &block->gates, joined, BANDS, GJ_PLANAR_PLAIN);
    kernels->remember(joined, block->state, hidden, width * BANDS);
    kernels->planar(stream, &block->merge, joined, BANDS, GJ_PLANAR_ADDED);

    float gathered[GJ_MOST_DENSE_INPUTS];
    kernels->normalise(joined, stream, width);
    kernels->planar(hidden, &block->squeeze, joined, BANDS, GJ_PLANAR_PLAIN);
    network->dense->dense(gathered, &block->gather.matrix, hidden, block->gather.bias);
    network->dense->rectify(gathered, block->gather.matrix.rows);
    network->dense->dense(joined + (width + 2 * side) * BANDS, &block->spread.matrix, gathered,
                          block->spread.bias);
    join_neighbours(joined, width, side);
    kernels->planar(hidden, &block->expand, joined, BANDS, GJ_PLANAR_RECTIFIED);
    kernels->planar(stream, &block->reduce, hidden, BANDS, GJ_PLANAR_ADDED);
}

static void decode(struct gj_enhancer_network *network)
{
    const struct gj_enhancer_kernels *kernels = network->kernels;
    float in[MOST_ROWS], *out = network->hidden;
    kernels->normalise(network->joined, network->stream, network->width);
    for (const struct zone *zone = zones; zone < zones + GJ_ENHANCER_ZONES; zone++) {
        const struct gj_band_dense *decoder = &network->decoders[zone - zones];
        for (size_t band = 0; band < zone->bands; band++) {
            const float *column = network->joined + zone->first_band + band;
            for (size_t row = 0; row < network->width; row++)
                in[row] = column[row * BANDS];
            network->dense->dense(out, &decoder->matrix, in, decoder->bias);
            copy_rows(network->by_bin + zone->first_bin + band * zone->bins, BINS, out, zone->bins,
                      network->decoded, zone->bins);
        }
    }
    kernels->planar(out, &network->head, network->by_bin, BINS, GJ_PLANAR_RECTIFIED);
    kernels->planar(network->outputs, &network->last, out, BINS, GJ_PLANAR_PLAIN);
    kernels->decode(network->outputs, network->priors);
}

void gj_enhancer_network_step(struct gj_enhancer_network *network, bool keep_every_voice)
{
    encode(network, keep_every_voice);
    for (size_t at = 0; at < network->depth; at++)
        run_block(network, &network->blocks[at]);
    decode(network);
}
