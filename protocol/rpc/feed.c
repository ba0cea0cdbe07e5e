#include "protocol/rpc/feed.h"

#include "protocol/control/commands.h"
#include "protocol/control/text.h"
#include "protocol/rpc/jsonrpc.h"

#include <stdlib.h>
#include <string.h>

static const char *const topic_names[GJ_TOPICS] = {
    "changed", "describe", "status", "presets", "recordings", "heartbeat", "meters",
};

static const char *const source_names[GJ_LISTEN_SOURCES] = {"input", "output", "noise"};

// The topics that tell a state, which a new subscriber needs at once.
static const unsigned state_topics = 1 << GJ_TOPIC_DESCRIBE | 1 << GJ_TOPIC_STATUS |
                                     1 << GJ_TOPIC_PRESETS | 1 << GJ_TOPIC_RECORDINGS;

static char *notification(enum gj_topic topic, json_t *params)
{
    return gj_json_text(
        json_pack("{ss ss so}", "jsonrpc", "2.0", "method", topic_names[topic], "params", params));
}

void gj_feed_close(struct gj_feed *feed)
{
    for (int topic = 0; topic < GJ_TOPICS; topic++)
        free(feed->newest[topic]);
}

void gj_feed_join(struct gj_feed *feed, struct gj_reader *reader)
{
    LIST_INSERT_HEAD(&feed->readers, reader, link);
    feed->n_readers++;
}

void gj_feed_leave(struct gj_feed *feed, struct gj_reader *reader)
{
    LIST_REMOVE(reader, link);
    feed->n_readers--;
    if (feed->holding)
        feed->control->observer.provider_changed(feed->control->observer.context);
}

// An end that is refused is asked for again at the next refresh.
static void ignore_outcome(void *context, const struct gj_outcome *outcome)
{
    (void)context;
    (void)outcome;
}

static void review_holds(struct gj_feed *feed)
{
    const bool was_holding = feed->holding;
    feed->holding = false;
    const struct gj_reader *reader;
    LIST_FOREACH (reader, &feed->readers, link)
        feed->holding |= feed->control->observer.now_s() < reader->holds_until_s;
    if (feed->holding == was_holding && (feed->holding || !feed->control->values.bypass_is_held))
        return;
    json_t *params = json_pack("{sb}", "bypass", feed->holding);
    gj_control_call(feed->control, &(struct gj_call){&gj_command_hold, params, GJ_PLACE_LAST,
                                                     ignore_outcome, NULL});
    json_decref(params);
}

void gj_feed_hold(struct gj_feed *feed, struct gj_reader *reader, bool held)
{
    reader->holds_until_s = held ? feed->control->observer.now_s() + GJ_HOLD_S : 0;
    review_holds(feed);
}

bool gj_feed_has_subscriber(const struct gj_feed *feed, enum gj_topic topic)
{
    const struct gj_reader *reader;
    LIST_FOREACH (reader, &feed->readers, link)
        if (reader->topics >> topic & 1)
            return true;
    return false;
}

bool gj_feed_has_listener(const struct gj_feed *feed)
{
    const struct gj_reader *reader;
    LIST_FOREACH (reader, &feed->readers, link)
        if (reader->listening)
            return true;
    return false;
}

static void mark_unsent(struct gj_feed *feed, enum gj_topic topic)
{
    struct gj_reader *reader;
    LIST_FOREACH (reader, &feed->readers, link) {
        if (reader->topics >> topic & 1) {
            reader->unsent |= 1 << topic;
            reader->wake(reader->context);
        }
    }
}

// Takes over `text`.
static void keep(struct gj_feed *feed, enum gj_topic topic, char *text)
{
    free(feed->newest[topic]);
    feed->newest[topic] = text;
}

json_t *gj_feed_status(struct gj_feed *feed)
{
    const struct gj_provider *provider = &feed->control->provider;
    json_t *status = provider->status(provider->context);
    json_object_set_new(
        status, "clients",
        json_pack("{si si}", "websocket", feed->n_readers, "osc", *feed->n_osc_subscribers));
    return status;
}

static json_t *read_state(struct gj_feed *feed, enum gj_topic topic)
{
    switch (topic) {
    case GJ_TOPIC_DESCRIBE:
        return gj_control_describe(feed->control);
    case GJ_TOPIC_STATUS:
        return gj_feed_status(feed);
    case GJ_TOPIC_PRESETS:
        return gj_control_presets(feed->control);
    default:
        return gj_control_recordings(feed->control);
    }
}

void gj_feed_refresh(struct gj_feed *feed)
{
    review_holds(feed);
    for (int topic = 0; topic < GJ_TOPICS; topic++) {
        if (!(state_topics >> topic & 1) || !gj_feed_has_subscriber(feed, topic))
            continue;
        char *text = notification(topic, read_state(feed, topic));
        if (text && (!feed->newest[topic] || strcmp(text, feed->newest[topic]) != 0))
            mark_unsent(feed, topic);
        keep(feed, topic, text);
    }
}

void gj_feed_publish_changes(struct gj_feed *feed, gj_parameter_set changed)
{
    struct gj_reader *reader;
    LIST_FOREACH (reader, &feed->readers, link)
        if (reader->topics >> GJ_TOPIC_CHANGED & 1)
            reader->changed |= changed;
    feed->newest_changed = 0;
    mark_unsent(feed, GJ_TOPIC_CHANGED);
}

void gj_feed_publish_meters(struct gj_feed *feed, const struct gj_meter_reading *reading)
{
    if (!gj_feed_has_subscriber(feed, GJ_TOPIC_METERS))
        return;
    keep(feed, GJ_TOPIC_METERS, notification(GJ_TOPIC_METERS, gj_meter_reading_to_json(reading)));
    mark_unsent(feed, GJ_TOPIC_METERS);
}

void gj_feed_publish_heartbeat(struct gj_feed *feed)
{
    if (!feed->newest[GJ_TOPIC_HEARTBEAT])
        keep(feed, GJ_TOPIC_HEARTBEAT, notification(GJ_TOPIC_HEARTBEAT, json_object()));
    mark_unsent(feed, GJ_TOPIC_HEARTBEAT);
}

void gj_feed_publish_audio(struct gj_feed *feed)
{
    struct gj_reader *reader;
    LIST_FOREACH (reader, &feed->readers, link)
        if (reader->listening)
            reader->wake(reader->context);
}

static bool find_name(const char *kind, const char *const *names, int count, const json_t *given,
                      int *index, struct gj_error *error)
{
    char known[128] = "";
    for (*index = 0; *index < count; ++*index) {
        if (json_is_string(given) && strcmp(json_string_value(given), names[*index]) == 0)
            return true;
        gj_text_list(known, sizeof known, names[*index]);
    }
    return gj_fail(error, "a %s is one of %s", kind, known);
}

bool gj_feed_subscribe(struct gj_feed *feed, struct gj_reader *reader, const json_t *topics,
                       struct gj_error *error)
{
    if (topics && !json_is_array(topics))
        return gj_fail(error, "topics must be a list");
    unsigned chosen = topics ? 0 : (1 << GJ_TOPICS) - 1;
    for (size_t i = 0; i < json_array_size(topics); i++) {
        int topic;
        if (!find_name("topic", topic_names, GJ_TOPICS, json_array_get(topics, i), &topic, error))
            return false;
        chosen |= 1 << topic;
    }
    reader->topics = chosen;
    reader->unsent = chosen & state_topics;
    reader->changed = 0;
    gj_feed_refresh(feed);
    reader->wake(reader->context);
    return true;
}

bool gj_feed_listen(struct gj_feed *feed, struct gj_reader *reader, const json_t *source,
                    struct gj_error *error)
{
    int index = 0;
    if (!json_is_null(source) &&
        !find_name("source", source_names, GJ_LISTEN_SOURCES, source, &index, error))
        return gj_fail(error, "%s, or null to stop", error->text);
    if (!reader->listening)
        reader->position = feed->listen.written;
    reader->listening = !json_is_null(source);
    reader->source = index;
    return true;
}

// Readers that keep up have the same marks, and so share one text.
static void write_changes(struct gj_feed *feed, gj_parameter_set changed)
{
    if (feed->newest_changed == changed)
        return;
    const struct gj_control *control = feed->control;
    json_t *values = gj_values_some(&control->values, changed, control->rate);
    keep(feed, GJ_TOPIC_CHANGED, notification(GJ_TOPIC_CHANGED, values));
    feed->newest_changed = changed;
}

bool gj_feed_next(struct gj_feed *feed, struct gj_reader *reader, struct gj_message *message)
{
    while (reader->unsent) {
        const int topic = __builtin_ctz(reader->unsent);
        reader->unsent &= ~(1U << topic);
        if (topic == GJ_TOPIC_CHANGED) {
            write_changes(feed, reader->changed);
            reader->changed = 0;
        }
        const char *text = feed->newest[topic];
        if (text) {
            *message = (struct gj_message){text, strlen(text), false};
            return true;
        }
    }
    if (!reader->listening)
        return false;
    const size_t size =
        gj_listen_pack(&feed->listen, reader->source, &reader->position, feed->packet);
    *message = (struct gj_message){feed->packet, size, true};
    return size > 0;
}
