#include "dsp/base/weights_reader.h"

#include <endian.h>
#include <string.h>

const unsigned char *gj_read_bytes(struct gj_weights_reader *reader, size_t count)
{
    reader->failed |= count > reader->left;
    if (reader->failed)
        return NULL;
    reader->left -= count;
    reader->next += count;
    return reader->next - count;
}

uint32_t gj_read_word(struct gj_weights_reader *reader)
{
    uint32_t word = 0;
    const unsigned char *bytes = gj_read_bytes(reader, sizeof word);
    if (bytes)
        memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

void gj_read_floats(struct gj_weights_reader *reader, float *to, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t bits = gj_read_word(reader);
        memcpy(to + i, &bits, sizeof bits);
    }
}

struct gj_dense gj_dense_take(struct gj_arena *arena, size_t rows, size_t columns)
{
    return (struct gj_dense){rows, columns, GJ_TAKE(arena, int16_t, rows * columns / 2),
                             GJ_TAKE(arena, float, rows)};
}

void gj_read_dense(struct gj_weights_reader *reader, struct gj_dense *dense)
{
    const unsigned char *bytes = gj_read_bytes(reader, dense->rows * dense->columns);
    for (size_t row = 0; bytes && row < dense->rows; row++) {
        for (size_t column = 0; column < dense->columns; column += 4, bytes += 4) {
            int16_t *words = dense->packed + gj_dense_place(dense, row, column);
            words[0] = (int16_t)(bytes[0] | bytes[2] << 8);
            words[1] = (int16_t)(bytes[1] | bytes[3] << 8);
        }
    }
    gj_read_floats(reader, dense->scales, dense->rows);
}
