// The recent audio, which every listener reads at its own pace. Control thread only.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum gj_listen_source { GJ_LISTEN_INPUT, GJ_LISTEN_OUTPUT, GJ_LISTEN_NOISE, GJ_LISTEN_SOURCES };

enum {
    GJ_LISTEN_HISTORY = 1 << 15,
    GJ_LISTEN_PACKET_FRAMES = 4096,
    GJ_LISTEN_HEADER_BYTES = 12,
    GJ_LISTEN_PACKET_BYTES = GJ_LISTEN_HEADER_BYTES + GJ_LISTEN_PACKET_FRAMES * 4,
};

// Starts zeroed.
struct gj_listen {
    int16_t frames[GJ_LISTEN_HISTORY][4]; // in_1, in_2, out, noise
    uint64_t written;
    uint32_t rate;
};

void gj_listen_push(struct gj_listen *listen, const float frame[4]);

// Packs what is new since `position`, and advances that. Returns the size, or 0 if nothing is new.
size_t gj_listen_pack(const struct gj_listen *listen, enum gj_listen_source source,
                      uint64_t *position, unsigned char packet[GJ_LISTEN_PACKET_BYTES]);
