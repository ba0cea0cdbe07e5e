#include "daemon/jack/microphone.h"

#include <spa/param/audio/format-utils.h>
#include <spa/param/props.h>
#include <spa/pod/builder.h>
#include <stdio.h>
#include <string.h>

#define VIRTUAL_SOURCE "Audio/Source/Virtual"
#define HEED_MUTE "monitor.channel-volumes"

static struct pw_proxy *make_node(struct registry *registry, const char *name,
                                  struct pw_properties *properties)
{
    if (!properties)
        return NULL;
    pw_properties_set(properties, "factory.name", "support.null-audio-sink");
    pw_properties_set(properties, PW_KEY_NODE_NAME, name);
    pw_properties_set(properties, PW_KEY_NODE_DESCRIPTION, name);
    pw_properties_set(properties, PW_KEY_APP_ID, "gjbeam");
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
    spa_list_for_each(object, &registry->objects,
                      link) if (object->type == OBJECT_METADATA) return true;
    return false;
}

// A session manager would at once replace any ports that the node came with, and PipeWire 0.3.65
// tells every JACK program that its server is gone when ports are so short-lived.
static struct pw_proxy *make_source(struct registry *registry, const char *name)
{
    struct pw_proxy *source =
        make_node(registry, name,
                  pw_properties_new(PW_KEY_MEDIA_CLASS, VIRTUAL_SOURCE, HEED_MUTE, "true",
                                    PW_KEY_DEVICE_ICON_NAME, "audio-input-microphone", NULL));
    return has_session_manager(registry) ? source : give_ports(source, true);
}

// It is of no class that a session manager would list, link or give ports.
static struct pw_proxy *make_listener(struct registry *registry, const char *source_name)
{
    char name[256];
    snprintf(name, sizeof name, "%s-listener", source_name);
    return give_ports(make_node(registry, name,
                                pw_properties_new(PW_KEY_MEDIA_CLASS, "Listener",
                                                  PW_KEY_NODE_DRIVER, "false", NULL)),
                      false);
}

static bool stands_for(struct pw_proxy *proxy, const struct object *object)
{
    return proxy && object && pw_proxy_get_bound_id(proxy) == object->id;
}

static const struct object *find_port(const struct registry *registry, struct pw_proxy *node,
                                      const char *direction)
{
    const struct object *port;
    spa_list_for_each(port, &registry->objects,
                      link) if (port->type == OBJECT_PORT &&
                                stands_for(node, object_follow(port, PW_KEY_NODE_ID)) &&
                                object_text(port, PW_KEY_FORMAT_DSP)[0] &&
                                strcmp(object_text(port, PW_KEY_PORT_DIRECTION), direction) ==
                                    0) return port;
    return NULL;
}

// NULL until both have their ports.
static struct pw_proxy *link_listener(const struct microphone *microphone,
                                      struct registry *registry)
{
    const struct object *from = find_port(registry, microphone->source, "out");
    const struct object *to = find_port(registry, microphone->listener, "in");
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

static void drop(struct pw_proxy **proxy)
{
    if (*proxy)
        pw_proxy_destroy(*proxy);
    *proxy = NULL;
}

// Another program may have destroyed it, or the server may have refused to make it.
static bool drop_if_gone(struct pw_proxy **proxy, const struct registry *registry)
{
    const bool gone = *proxy && !registry_find(registry, pw_proxy_get_bound_id(*proxy));
    if (gone)
        drop(proxy);
    return gone;
}

bool microphone_arrange(struct microphone *microphone, struct registry *registry, const char *name,
                        bool listening)
{
    registry_catch_up(registry);
    int n_gone = drop_if_gone(&microphone->listener_link, registry);
    n_gone += drop_if_gone(&microphone->listener, registry);
    n_gone += drop_if_gone(&microphone->source, registry);
    if (!microphone->source)
        microphone->source = make_source(registry, name);
    if (!listening) {
        drop(&microphone->listener_link);
        drop(&microphone->listener);
    } else if (!microphone->listener) {
        microphone->listener = make_listener(registry, name);
    } else if (!microphone->listener_link) {
        microphone->listener_link = link_listener(microphone, registry);
    }
    registry_catch_up(registry);
    return n_gone == 0;
}

bool microphone_is_source(const struct microphone *microphone, const struct object *node)
{
    return stands_for(microphone->source, node);
}

bool microphone_is_listener(const struct microphone *microphone, const struct object *node)
{
    return stands_for(microphone->listener, node);
}

bool microphone_is_in_use(const struct microphone *microphone, const struct registry *registry)
{
    const struct object *link;
    spa_list_for_each(link, &registry->objects, link)
    {
        if (link->type != OBJECT_LINK ||
            !microphone_is_source(microphone, object_follow(link, PW_KEY_LINK_OUTPUT_NODE)))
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
