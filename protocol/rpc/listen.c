#include "protocol/rpc/listen.h"

#include <math.h>

void gj_listen_push(struct gj_listen *listen, const float frame[4])
{
    int16_t *stored = listen->frames[listen->written++ % GJ_LISTEN_HISTORY];
    for (int i = 0; i < 4; i++) {
        const float sample = isfinite(frame[i]) ? frame[i] : 0;
        stored[i] = (int16_t)lrintf((sample > 1 ? 1 : sample < -1 ? -1 : sample) * INT16_MAX);
    }
}

static unsigned char *put_little_endian(unsigned char *next, uint32_t value, int n_bytes)
{
    for (int i = 0; i < n_bytes; i++)
        *next++ = (unsigned char)(value >> 8 * i);
    return next;
}

size_t gj_listen_pack(const struct gj_listen *listen, enum gj_listen_source source,
                      uint64_t *position, unsigned char packet[GJ_LISTEN_PACKET_BYTES])
{
    if (*position == listen->written)
        return 0;
    if (listen->written - *position > GJ_LISTEN_HISTORY)
        *position = listen->written - GJ_LISTEN_PACKET_FRAMES;
    const int n_channels = source == GJ_LISTEN_INPUT ? 2 : 1;
    const int first_channel = source == GJ_LISTEN_INPUT ? 0 : (int)source + 1;

    unsigned char *next = put_little_endian(packet, listen->rate, 4);
    next = put_little_endian(next, (uint32_t)*position, 4);
    next = put_little_endian(next, n_channels, 2);
    next = put_little_endian(next, source, 2);
    for (int i = 0; i < GJ_LISTEN_PACKET_FRAMES && *position < listen->written; i++) {
        const int16_t *frame = listen->frames[(*position)++ % GJ_LISTEN_HISTORY];
        for (int channel = 0; channel < n_channels; channel++)
            next = put_little_endian(next, (uint16_t)frame[first_channel + channel], 2);
    }
    return (size_t)(next - packet);
}
