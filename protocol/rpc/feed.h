// Notifications and audio for WebSocket clients. The feed keeps only the newest message of each
// topic, and each reader a mark for what it has not had, so a slow one builds no backlog. Control
// thread only.
#pragma once

#include "protocol/control/control.h"
#include "protocol/control/meter_reading.h"
#include "protocol/rpc/listen.h"

enum { GJ_HOLD_S = 3 };

// In the order in which they are sent.
enum gj_topic {
    GJ_TOPIC_CHANGED,
    GJ_TOPIC_DESCRIBE,
    GJ_TOPIC_STATUS,
    GJ_TOPIC_PRESETS,
    GJ_TOPIC_RECORDINGS,
    GJ_TOPIC_HEARTBEAT,
    GJ_TOPIC_METERS,
    GJ_TOPICS,
};

// Valid until the next call into the feed or the session that gave it.
struct gj_message {
    const void *bytes;
    size_t size;
    bool binary;
};

struct gj_reader {
    void (*wake)(void *context); // there is something to send
    void *context;
    unsigned topics, unsent; // bits of gj_topic
    gj_parameter_set changed;
    bool listening;
    enum gj_listen_source source;
    uint64_t position;
    double holds_until_s; // a bypass, for a comparison
    LIST_ENTRY(gj_reader) link;
};

// Starts zeroed, but for `control` and `n_osc_subscribers`.
struct gj_feed {
    struct gj_control *control;
    LIST_HEAD(, gj_reader) readers;
    int n_readers;
    bool holding;                 // some reader holds a bypass
    const int *n_osc_subscribers; // for the status
    char *newest[GJ_TOPICS];
    gj_parameter_set newest_changed; // what newest[GJ_TOPIC_CHANGED] holds
    struct gj_listen listen;
    unsigned char packet[GJ_LISTEN_PACKET_BYTES];
};

void gj_feed_close(struct gj_feed *feed);

// A reader starts zeroed, but for `wake` and `context`.
void gj_feed_join(struct gj_feed *feed, struct gj_reader *reader);
void gj_feed_leave(struct gj_feed *feed, struct gj_reader *reader);

// `topics` is a JSON array of names, or NULL for all.
bool gj_feed_subscribe(struct gj_feed *feed, struct gj_reader *reader, const json_t *topics,
                       struct gj_error *error);

// `source` is a name, or JSON's null to stop.
bool gj_feed_listen(struct gj_feed *feed, struct gj_reader *reader, const json_t *source,
                    struct gj_error *error);

// Begins, renews or ends a bypass that lasts while the reader asks for it.
void gj_feed_hold(struct gj_feed *feed, struct gj_reader *reader, bool held);

// False if the reader has had everything.
bool gj_feed_next(struct gj_feed *feed, struct gj_reader *reader, struct gj_message *message);

bool gj_feed_has_subscriber(const struct gj_feed *feed, enum gj_topic topic);
bool gj_feed_has_listener(const struct gj_feed *feed);

void gj_feed_publish_changes(struct gj_feed *feed, gj_parameter_set changed);
void gj_feed_publish_meters(struct gj_feed *feed, const struct gj_meter_reading *reading);
void gj_feed_publish_heartbeat(struct gj_feed *feed);

// After frames were pushed to `listen`.
void gj_feed_publish_audio(struct gj_feed *feed);

// Reads the description, the status and the lists again, and publishes those that differ. Ends a
// hold that has lapsed.
void gj_feed_refresh(struct gj_feed *feed);

// The result of `status`.
json_t *gj_feed_status(struct gj_feed *feed);
