#include "daemon/jack/routing.h"

void routing_spread(struct object *node, const struct object *own) // NOLINT(misc-no-recursion)
{
    if (!node || node->reached)
        return;
    node->reached = true;
    // The two ends of a filter or a loopback are not linked, but share a group.
    const char *group = object_text(node, PW_KEY_NODE_LINK_GROUP);
    struct object *other;
    spa_list_for_each(other, &node->registry->objects, link)
    {
        struct object *next = NULL;
        if (other->type == OBJECT_LINK && object_follow(other, PW_KEY_LINK_OUTPUT_NODE) == node)
            next = object_follow(other, PW_KEY_LINK_INPUT_NODE);
        else if (group[0] && spa_streq(object_text(other, PW_KEY_NODE_LINK_GROUP), group))
            next = other;
        if (next != own)
            routing_spread(next, own);
    }
}

static bool is_sink(const struct object *node)
{
    return spa_streq(object_text(node, PW_KEY_MEDIA_CLASS), "Audio/Sink");
}

static bool is_null_sink(const struct object *node)
{
    return is_sink(node) && spa_streq(object_text(node, "factory.name"), "support.null-audio-sink");
}

// A card, a Bluetooth device or a loudspeaker on the network, as against a filter.
static bool is_real_sink(const struct object *node)
{
    return is_sink(node) &&
           (object_text(node, PW_KEY_DEVICE_ID)[0] ||
            (!is_null_sink(node) && !object_text(node, PW_KEY_NODE_LINK_GROUP)[0]));
}

// A link to an idle sink's monitor would wake it for nothing.
static bool is_played_to(const struct object *sink, const struct object *own)
{
    const struct object *link;
    REGISTRY_FOR_EACH (link, sink->registry, OBJECT_LINK)
        if (object_follow(link, PW_KEY_LINK_INPUT_NODE) == sink &&
            object_follow(link, PW_KEY_LINK_OUTPUT_NODE) != own)
            return true;
    return false;
}

void routing_find_loudspeakers(struct registry *registry, const struct object *own)
{
    struct object *node, *default_sink = NULL;
    bool any_real = false, passed_on = false;
    REGISTRY_FOR_EACH (node, registry, OBJECT_NODE) {
        node->reached = false;
        any_real |= is_real_sink(node);
        if (is_sink(node) && spa_streq(object_text(node, PW_KEY_NODE_NAME), registry->default_sink))
            default_sink = node;
    }
    routing_spread(default_sink, own);
    // With no real sink, null sinks are all that there is to play to.
    REGISTRY_FOR_EACH (node, registry, OBJECT_NODE) {
        node->aloud =
            (any_real ? is_real_sink(node) : is_null_sink(node)) && is_played_to(node, own);
        passed_on |= node->aloud && node->reached;
        node->reached = false;
    }
    if (default_sink)
        default_sink->aloud |= !passed_on || is_real_sink(default_sink);
}
