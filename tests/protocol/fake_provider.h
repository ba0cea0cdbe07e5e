// The protocols on a provider that only takes notes, with no sockets and a clock that moves when
// told. For tests and fuzz targets.
#pragma once

#include "protocol/osc/osc.h"
#include "protocol/rpc/rpc.h"

#define FAKE_TOKEN "00112233445566778899aabbccddeeff"
#define FAKE_RECORDING "take.wav"

extern double fake_now_s;

struct fake_provider {
    struct gj_control control;
    struct gj_feed feed;
    struct gj_osc osc;

    double rate;
    bool slow; // commits wait for the test to answer `held`
    struct gj_reply *held;
    int n_commits, n_resets, n_token_changes;
    struct gj_values committed;
    json_t *presets;
    char loaded_preset[GJ_PRESET_NAME_SIZE];
    json_t *checks;   // borrowed, or NULL
    json_t *osc_sent; // [[port, address, arguments...], ...]
};

struct fake_provider *fake_provider_create(void);

// Accepts NULL.
void fake_provider_destroy(struct fake_provider *provider);

// A session that has called `auth`, if `paired` is set, and has nothing left to send.
struct gj_rpc *fake_provider_connect(struct fake_provider *provider, bool paired);
