#include "daemon/jack/microphone.h"

#include "daemon/wiring/wiring.h"
#include "protocol/stored/locate.h"

#include <spa/param/audio/format-utils.h>
#include <spa/param/props.h>
#include <spa/pod/builder.h>
#include <stdio.h>
#include <string.h>

#define VIRTUAL_SOURCE "Audio/Source/Virtual"
#define HEED_MUTE "monitor.channel-volumes"
#define MADE_FOR "gjbeam.daemon"

static struct pw_proxy *make_node(struct registry *registry, const char *daemon, const char *suffix,
                                  struct pw_properties *properties)
{
    if (!properties)
        return NULL;
    pw_properties_set(properties, "factory.name", "support.null-audio-sink");
    pw_properties_setf(properties, PW_KEY_NODE_NAME, "%s%s", daemon, suffix);
    pw_properties_setf(properties, PW_KEY_NODE_DESCRIPTION, "%s%s", daemon, suffix);
    // WirePlumber remembers the mute under this, so each daemon needs its own.
    pw_properties_setf(properties, PW_KEY_APP_ID,
                       spa_streq(daemon, GJ_DEFAULT_NAME) ? "%s" : GJ_DEFAULT_NAME "-%s", daemon);
    pw_properties_set(properties, "audio.position", "[ MONO ]");
    struct pw_proxy *node = pw_core_create_object(registry->core, "adapter", PW_TYPE_INTERFACE_Node,
                                                  PW_VERSION_NODE, &properties->dict, 0);
    pw_properties_free(properties);
    return node;
}

// As a session manager would. PipeWire 1.4.2 ignores the property that should do it.
static struct pw_proxy *give_ports(struct pw_proxy *node, bool monitor)
{
    uint64_t room[64];
    struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(room, sizeof room);
    struct spa_audio_info_raw mono = {.format = SPA_AUDIO_FORMAT_F32P,
                                      .rate = 48000,
                                      .channels = 1,
                                      .position = {SPA_AUDIO_CHANNEL_MONO}};
    const struct spa_pod *format = spa_format_audio_raw_build(&builder, SPA_PARAM_Format, &mono);
    const struct spa_pod *ports = spa_pod_builder_add_object(
        &builder, SPA_TYPE_OBJECT_ParamPortConfig, SPA_PARAM_PortConfig,
        SPA_PARAM_PORT_CONFIG_direction, SPA_POD_Id(SPA_DIRECTION_INPUT),
        SPA_PARAM_PORT_CONFIG_mode, SPA_POD_Id(SPA_PARAM_PORT_CONFIG_MODE_dsp),
        SPA_PARAM_PORT_CONFIG_monitor, SPA_POD_Bool(monitor), SPA_PARAM_PORT_CONFIG_format,
        SPA_POD_Pod(format));
    if (node)
        pw_node_set_param((struct pw_node *)node, SPA_PARAM_PortConfig, 0, ports);
    return node;
}

static bool has_session_manager(const struct registry *registry)
{
    const struct object *object;
    REGISTRY_FOR_EACH (object, registry, OBJECT_METADATA)
        return true;
    return false;
}

static void drop(struct pw_proxy **proxy)
{
    if (*proxy)
        pw_proxy_destroy(*proxy);
    *proxy = NULL;
}

// A session manager would at once replace any ports that the node came with, and PipeWire 0.3.65
// tells every JACK program that its server is gone when ports are so short-lived.
static void make_source(struct registry *registry, const char *daemon)
{
    struct pw_proxy *source =
        make_node(registry, daemon, MICROPHONE_SUFFIX,
                  pw_properties_new(PW_KEY_MEDIA_CLASS, VIRTUAL_SOURCE, HEED_MUTE, "true",
                                    PW_KEY_OBJECT_LINGER, "true", MADE_FOR, daemon,
                                    PW_KEY_DEVICE_ICON_NAME, "audio-input-microphone", NULL));
    if (!has_session_manager(registry))
        give_ports(source, true);
    registry_catch_up(registry);
    drop(&source);
}

// 0 if it is not there.
static uint32_t find_source(const struct registry *registry, const char *daemon)
{
    const struct object *node;
    REGISTRY_FOR_EACH (node, registry, OBJECT_NODE)
        if (spa_streq(object_text(node, MADE_FOR), daemon))
            return node->id;
    return 0;
}

// It is of no class that a session manager would list, link or give ports.
static struct pw_proxy *make_listener(struct registry *registry, const char *daemon)
{
    return give_ports(make_node(registry, daemon, MICROPHONE_SUFFIX "-listener",
                                pw_properties_new(PW_KEY_MEDIA_CLASS, "Listener",
                                                  PW_KEY_NODE_DRIVER, "false", NULL)),
                      false);
}

static const struct object *find_port(const struct registry *registry, uint32_t node_id,
                                      const char *direction)
{
    const struct object *port, *node = registry_find(registry, node_id);
    REGISTRY_FOR_EACH (port, registry, OBJECT_PORT)
        if (node && object_follow(port, PW_KEY_NODE_ID) == node &&
            object_text(port, PW_KEY_FORMAT_DSP)[0] &&
            spa_streq(object_text(port, PW_KEY_PORT_DIRECTION), direction))
            return port;
    return NULL;
}

// NULL until both have their ports.
static struct pw_proxy *link_listener(const struct microphone *microphone,
                                      struct registry *registry)
{
    const struct object *from = find_port(registry, microphone->source, "out");
    const struct object *to =
        find_port(registry, pw_proxy_get_bound_id(microphone->listener), "in");
    if (!from || !to)
        return NULL;
    char ids[2][16];
    snprintf(ids[0], sizeof ids[0], "%u", from->id);
    snprintf(ids[1], sizeof ids[1], "%u", to->id);
    const struct spa_dict_item items[] = {{PW_KEY_LINK_OUTPUT_PORT, ids[0]},
                                          {PW_KEY_LINK_INPUT_PORT, ids[1]}};
    return pw_core_create_object(registry->core, "link-factory", PW_TYPE_INTERFACE_Link,
                                 PW_VERSION_LINK, &SPA_DICT_INIT_ARRAY(items), 0);
}

// Another program may have destroyed it, or the server may have refused to make it.
static bool drop_if_gone(struct pw_proxy **proxy, const struct registry *registry)
{
    const bool gone = *proxy && !registry_find(registry, pw_proxy_get_bound_id(*proxy));
    if (gone)
        drop(proxy);
    return gone;
}

bool microphone_arrange(struct microphone *microphone, struct registry *registry,
                        const char *daemon, bool listening)
{
    registry_catch_up(registry);
    int n_gone = drop_if_gone(&microphone->listener_link, registry);
    n_gone += drop_if_gone(&microphone->listener, registry);
    if (!find_source(registry, daemon)) {
        n_gone++;
        make_source(registry, daemon);
    }
    microphone->source = find_source(registry, daemon);
    if (!listening) {
        drop(&microphone->listener_link);
        drop(&microphone->listener);
    } else if (!microphone->listener) {
        microphone->listener = make_listener(registry, daemon);
    } else if (!microphone->listener_link) {
        microphone->listener_link = link_listener(microphone, registry);
    }
    registry_catch_up(registry);
    return n_gone == 0;
}

void microphone_withdraw(struct registry *registry, const char *daemon)
{
    registry_catch_up(registry);
    const uint32_t source = find_source(registry, daemon);
    if (source)
        pw_registry_destroy(registry->proxy, source);
    registry_catch_up(registry);
}

bool microphone_is_source(const struct microphone *microphone, const struct object *node)
{
    return node && node->id == microphone->source;
}

bool microphone_is_listener(const struct microphone *microphone, const struct object *node)
{
    return node && microphone->listener && node->id == pw_proxy_get_bound_id(microphone->listener);
}

bool microphone_is_in_use(const struct microphone *microphone, const struct registry *registry)
{
    const struct object *link;
    REGISTRY_FOR_EACH (link, registry, OBJECT_LINK) {
        if (!microphone_is_source(microphone, object_follow(link, PW_KEY_LINK_OUTPUT_NODE)))
            continue;
        const struct object *user = object_follow(link, PW_KEY_LINK_INPUT_NODE);
        if (user && user->running && !microphone_is_listener(microphone, user))
            return true;
    }
    return false;
}

void microphone_heed_mute(struct object *node)
{
    if (!node || !node->proxy || node->heeds_mute ||
        strcmp(object_text(node, PW_KEY_MEDIA_CLASS), VIRTUAL_SOURCE) != 0)
        return;
    uint64_t room[32];
    struct spa_pod_builder builder = SPA_POD_BUILDER_INIT(room, sizeof room);
    struct spa_pod_frame properties, parameters;
    spa_pod_builder_push_object(&builder, &properties, SPA_TYPE_OBJECT_Props, SPA_PARAM_Props);
    spa_pod_builder_prop(&builder, SPA_PROP_params, 0);
    spa_pod_builder_push_struct(&builder, &parameters);
    spa_pod_builder_string(&builder, HEED_MUTE);
    spa_pod_builder_bool(&builder, true);
    spa_pod_builder_pop(&builder, &parameters);
    pw_node_set_param((struct pw_node *)node->proxy, SPA_PARAM_Props, 0,
                      spa_pod_builder_pop(&builder, &properties));
    node->heeds_mute = true;
    registry_catch_up(node->registry);
}
