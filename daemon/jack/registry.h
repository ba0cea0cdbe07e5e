// A connection to PipeWire itself, beside that of its JACK layer, and a mirror of its objects. It
// has a thread of its own. The other calls are for one thread, which holds the lock for all but
// opening and closing.
#pragma once

#include "dsp/base/error.h"

#include <pipewire/pipewire.h>

enum object_type { OBJECT_DEVICE, OBJECT_NODE, OBJECT_PORT, OBJECT_LINK, OBJECT_METADATA };

struct object {
    struct spa_list link;
    struct registry *registry;
    uint32_t id;
    enum object_type type;
    struct pw_properties *properties;
    struct pw_proxy *proxy; // NULL for ports and links
    struct spa_hook listener;
    bool running;        // a node
    bool heeds_mute;     // likewise: it has been told to
    bool reached, aloud; // likewise, for routing.c
};

struct registry {
    struct pw_thread_loop *loop;
    struct pw_context *context;
    struct pw_core *core;
    struct pw_registry *proxy;
    struct spa_hook core_listener, listener;
    struct spa_list objects;
    char default_sink[256];  // its node.name
    char chosen_source[256]; // likewise: the default that the user set, which may be away
    int answered;            // the number of the last round trip that came back
    bool broken;
    void (*on_change)(void *context); // on the registry's thread
    void *context_of_change;
};

// NULL, with the cause, if PipeWire does not run.
struct registry *registry_open(void (*on_change)(void *context), void *context,
                               struct gj_error *error);

// What was made through it goes too. Accepts NULL.
void registry_close(struct registry *registry);

void registry_lock(struct registry *registry);
void registry_unlock(struct registry *registry);

// Waits, for a few seconds at most, until the mirror holds all that the server had.
void registry_catch_up(struct registry *registry);

#define REGISTRY_FOR_EACH(object, registry, kind) \
    spa_list_for_each(object, &(registry)->objects, link) if ((object)->type == (kind))

// NULL if there is none.
struct object *registry_find(const struct registry *registry, uint32_t id);

// "" if the object is NULL or lacks it.
const char *object_text(const struct object *object, const char *key);

// The object whose id that property holds, or NULL.
struct object *object_follow(const struct object *object, const char *key);
