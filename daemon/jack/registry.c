#include "daemon/jack/registry.h"

#include <errno.h>
#include <jansson.h>
#include <pipewire/extensions/metadata.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PATIENCE_S = 2 };

static void changed(const struct registry *registry)
{
    if (registry->on_change)
        registry->on_change(registry->context_of_change);
}

// The registry itself announces only a few of an object's properties.
static void on_device(void *context, const struct pw_device_info *info)
{
    struct object *object = context;
    if (info->change_mask & PW_DEVICE_CHANGE_MASK_PROPS && info->props)
        pw_properties_update(object->properties, info->props);
}

static void on_node(void *context, const struct pw_node_info *info)
{
    struct object *object = context;
    if (info->change_mask & PW_NODE_CHANGE_MASK_PROPS && info->props)
        pw_properties_update(object->properties, info->props);
    const bool running = info->state == PW_NODE_STATE_RUNNING;
    if (running != object->running)
        changed(object->registry);
    object->running = running;
}

// `value` may be NULL.
static void read_node_name(char *name, size_t size, const char *value)
{
    json_t *node = value ? json_loads(value, 0, NULL) : NULL;
    const char *text = json_string_value(json_object_get(node, "name"));
    snprintf(name, size, "%s", text ? text : "");
    json_decref(node);
}

static int on_metadata(void *context, uint32_t subject, const char *key, const char *type,
                       const char *value)
{
    (void)type;
    struct registry *registry = ((struct object *)context)->registry;
    if (subject != PW_ID_CORE)
        return 0;
    if (!key || spa_streq(key, "default.audio.sink"))
        read_node_name(registry->default_sink, sizeof registry->default_sink, value);
    if (!key || spa_streq(key, "default.configured.audio.source"))
        read_node_name(registry->chosen_source, sizeof registry->chosen_source, value);
    changed(registry);
    return 0;
}

static const struct pw_device_events device_events = {PW_VERSION_DEVICE_EVENTS, .info = on_device};
static const struct pw_node_events node_events = {PW_VERSION_NODE_EVENTS, .info = on_node};
static const struct pw_metadata_events metadata_events = {PW_VERSION_METADATA_EVENTS,
                                                          .property = on_metadata};

static const struct {
    const char *interface;
    uint32_t version;
    const void *events; // NULL if the announcement tells enough
} kinds[] = {
    [OBJECT_DEVICE] = {PW_TYPE_INTERFACE_Device, PW_VERSION_DEVICE, &device_events},
    [OBJECT_NODE] = {PW_TYPE_INTERFACE_Node, PW_VERSION_NODE, &node_events},
    [OBJECT_PORT] = {PW_TYPE_INTERFACE_Port, 0, NULL},
    [OBJECT_LINK] = {PW_TYPE_INTERFACE_Link, 0, NULL},
    [OBJECT_METADATA] = {PW_TYPE_INTERFACE_Metadata, PW_VERSION_METADATA, &metadata_events},
};

static void add_object(struct registry *registry, uint32_t id, enum object_type type,
                       const struct spa_dict *properties)
{
    struct object *object = malloc(sizeof *object);
    if (!object)
        return;
    *object = (struct object){.registry = registry,
                              .id = id,
                              .type = type,
                              .properties = pw_properties_new_dict(properties)};
    if (!object->properties) {
        free(object);
        return;
    }
    spa_list_append(&registry->objects, &object->link);
    if (kinds[type].events)
        object->proxy =
            pw_registry_bind(registry->proxy, id, kinds[type].interface, kinds[type].version, 0);
    if (object->proxy)
        pw_proxy_add_object_listener(object->proxy, &object->listener, kinds[type].events, object);
    changed(registry);
}

static void on_global(void *context, uint32_t id, uint32_t permissions, const char *interface,
                      uint32_t version, const struct spa_dict *properties)
{
    (void)permissions, (void)version;
    for (enum object_type type = 0; properties && type <= OBJECT_METADATA; type++)
        if (strcmp(interface, kinds[type].interface) == 0 &&
            (type != OBJECT_METADATA ||
             spa_streq(spa_dict_lookup(properties, PW_KEY_METADATA_NAME), "default")))
            add_object(context, id, type, properties);
}

static void remove_object(struct object *object)
{
    spa_list_remove(&object->link);
    if (object->proxy) {
        spa_hook_remove(&object->listener);
        pw_proxy_destroy(object->proxy);
    }
    pw_properties_free(object->properties);
    free(object);
}

static void on_global_gone(void *context, uint32_t id)
{
    struct object *object = registry_find(context, id);
    if (!object)
        return;
    remove_object(object);
    changed(context);
}

static void on_done(void *context, uint32_t id, int number)
{
    struct registry *registry = context;
    if (id == PW_ID_CORE)
        registry->answered = number;
    pw_thread_loop_signal(registry->loop, false);
}

static void on_error(void *context, uint32_t id, int number, int result, const char *message)
{
    (void)number, (void)message;
    struct registry *registry = context;
    registry->broken |= id == PW_ID_CORE && result == -EPIPE;
    pw_thread_loop_signal(registry->loop, false);
}

static const struct pw_registry_events registry_events = {
    PW_VERSION_REGISTRY_EVENTS, .global = on_global, .global_remove = on_global_gone};
static const struct pw_core_events core_events = {PW_VERSION_CORE_EVENTS, .done = on_done,
                                                  .error = on_error};

static void start_library(void)
{
    pw_init(NULL, NULL);
}

static bool join(struct registry *registry)
{
    if (!(registry->loop = pw_thread_loop_new("gjbeam-pipewire", NULL)) ||
        !(registry->context = pw_context_new(pw_thread_loop_get_loop(registry->loop), NULL, 0)) ||
        !(registry->core = pw_context_connect(registry->context, NULL, 0)))
        return false;
    pw_core_add_listener(registry->core, &registry->core_listener, &core_events, registry);
    if (!(registry->proxy = pw_core_get_registry(registry->core, PW_VERSION_REGISTRY, 0)))
        return false;
    pw_registry_add_listener(registry->proxy, &registry->listener, &registry_events, registry);
    return pw_thread_loop_start(registry->loop) >= 0;
}

struct registry *registry_open(void (*on_change)(void *context), void *context,
                               struct gj_error *error)
{
    struct registry *registry = malloc(sizeof *registry);
    if (!registry) {
        gj_fail(error, "out of memory");
        return NULL;
    }
    *registry = (struct registry){.on_change = on_change, .context_of_change = context};
    spa_list_init(&registry->objects);
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_library);
    if (join(registry))
        return registry;
    gj_fail(error, "PipeWire does not answer: %s.", strerror(errno));
    registry_close(registry);
    return NULL;
}

void registry_close(struct registry *registry)
{
    if (!registry)
        return;
    if (registry->loop)
        pw_thread_loop_stop(registry->loop);
    struct object *object, *next;
    spa_list_for_each_safe(object, next, &registry->objects, link) remove_object(object);
    if (registry->proxy) {
        spa_hook_remove(&registry->listener);
        pw_proxy_destroy((struct pw_proxy *)registry->proxy);
    }
    if (registry->core) {
        spa_hook_remove(&registry->core_listener);
        pw_core_disconnect(registry->core);
    }
    if (registry->context)
        pw_context_destroy(registry->context);
    if (registry->loop)
        pw_thread_loop_destroy(registry->loop);
    free(registry);
}

void registry_lock(struct registry *registry)
{
    pw_thread_loop_lock(registry->loop);
}

void registry_unlock(struct registry *registry)
{
    pw_thread_loop_unlock(registry->loop);
}

void registry_catch_up(struct registry *registry)
{
    // The first round trip brings the objects, and the second their properties.
    for (int trip = 0; trip < 2 && !registry->broken; trip++) {
        const int number = pw_core_sync(registry->core, PW_ID_CORE, 0);
        while (number >= 0 && registry->answered != number && !registry->broken)
            if (pw_thread_loop_timed_wait(registry->loop, PATIENCE_S) != 0)
                return;
    }
}

struct object *registry_find(const struct registry *registry, uint32_t id)
{
    struct object *object;
    spa_list_for_each(object, &registry->objects, link) if (object->id == id) return object;
    return NULL;
}

const char *object_text(const struct object *object, const char *key)
{
    const char *text = object ? pw_properties_get(object->properties, key) : NULL;
    return text ? text : "";
}

struct object *object_follow(const struct object *object, const char *key)
{
    uint32_t id;
    return object && spa_atou32(object_text(object, key), &id, 10)
               ? registry_find(object->registry, id)
               : NULL;
}
