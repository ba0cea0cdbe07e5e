// The audio that a caller hands to the engine.
#pragma once

// The microphones take the first path. A slaved second path passes through the same weights and
// gains but teaches them nothing (thesis figure 5.8).
enum { GJ_PATH_MAIN, GJ_PATH_SLAVE, GJ_MAX_PATHS };

enum { GJ_MOST_MICROPHONES = 8 };

// A buffer of GJ_CHUNK_ROOM floats has room for a chunk and a kernel's last whole vector.
enum { GJ_MAX_CHUNK = 256, GJ_CHUNK_ROOM = GJ_MAX_CHUNK + 16 };

// The buffers of one path. An output may be the same buffer as an input.
struct gj_buffers {
    // One for each microphone of the engine's geometry. Without one they are a pair, and the second
    // may be NULL, on every path alike, for one microphone.
    const float *in[GJ_MOST_MICROPHONES];
    float *out;
    float *noise;   // what was removed; may be NULL
    float *dry;     // the delayed sum, before any gain; may be NULL
    float *cleaned; // the voice, before the leveller and any gain; may be NULL
    // What the loudspeakers are sent; NULL for one that is not there. Read on the main path only:
    // the slaved path is taken to hold all of their echo.
    const float *speakers[2];
};
