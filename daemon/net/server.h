// The daemon's face on the network: the page, WebSocket calls, downloads, metrics, OSC and
// OSCQuery. It keeps the parameter values and tells clients of each change. Control thread only.
#pragma once

#include "daemon/net/certificate.h"
#include "daemon/net/loop.h"
#include "daemon/net/server_options.h"
#include "protocol/control/meter_reading.h"
#include "protocol/control/provider.h"

struct server_setup {
    struct loop *loop;
    const struct server_options *options;
    const struct gj_provider *provider; // copied
    const struct gj_values *values; // those that the provider starts with; they are not committed
    const struct gj_token *token;
    void (*log)(int priority, const char *text); // with a priority of syslog.h
};

struct server;

// Tries the certificate and the key, and binds nothing. For --check.
bool server_options_check(const struct server_options *options, struct gj_error *error);

// Listens on return. NULL, with the cause, on failure.
struct server *server_create(const struct server_setup *setup, struct gj_error *error);

// Accepts NULL.
void server_destroy(struct server *server);

// Takes all of the new options, or else changes nothing. Takes over `certificate` in either case;
// it is NULL for plain HTTP.
bool server_take_options(struct server *server, const struct server_options *options,
                         struct certificate *certificate, struct gj_error *error);

// As really bound, so never port 0.
const union net_address *server_http_address(const struct server *server);
const union net_address *server_osc_address(const struct server *server);

// Makes a change (see values.h) on the daemon's own behalf, ahead of those that wait and
// through the provider's commit. Takes over `change`. A refusal is logged.
void server_change(struct server *server, json_t *change);

// Has the provider's status, rate and lists read again now, and not only within a second.
void server_refresh(struct server *server);

// Whether anyone would get what the two calls below publish. They may change on any turn of the
// loop.
bool server_wants_meters(const struct server *server);
bool server_wants_audio(const struct server *server);

// The microphones' places, whenever they change; NULL for a pair, or for one.
void server_set_array(struct server *server, const struct gj_geometry *array);

// About 30 times a second, while audio runs. A reading with no one to take it is only kept for OSC
// queries; a few a second are enough for that.
void server_publish_meters(struct server *server, const struct gj_meter_reading *reading);

struct server_audio_frame {
    float in[2], out, noise;
};

// Any number of frames, in order and without gaps.
void server_publish_audio(struct server *server, const struct server_audio_frame *frames,
                          size_t n_frames, double rate);
