#include "daemon/config/options.h"

#include "daemon/jack/backend.h"
#include "protocol/control/text.h"
#include "protocol/stored/locate.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

static bool read_switch(bool *on, const char *value, struct gj_error *error)
{
    return gj_text_switch(value, on) || gj_fail(error, "must be yes or no, not '%s'", value);
}

static bool read_path(char path[PATH_MAX], const char *value, struct gj_error *error)
{
    return snprintf(path, PATH_MAX, "%s", value) < PATH_MAX ||
           gj_fail(error, "the path is too long");
}

static bool read_name(char *name, size_t size, const char *value, struct gj_error *error)
{
    if (value[strspn(value, NAME_CHARACTERS)] || strlen(value) >= size)
        return gj_fail(error, "must be up to %zu letters, digits, '-', '_' or '.', not '%s'",
                       size - 1, value);
    snprintf(name, size, "%s", value);
    return true;
}

// Calls `add` for each item of a list that has commas or spaces between them.
static bool read_list(struct options *options, const char *list,
                      bool (*add)(struct server_options *, const char *, struct gj_error *),
                      struct gj_error *error)
{
    static const char gaps[] = ", \t";
    for (size_t length; *(list += strspn(list, gaps)); list += length) {
        char item[SERVER_HOST_SIZE + 1];
        length = strcspn(list, gaps);
        snprintf(item, sizeof item, "%.*s", (int)length, list);
        if (!add(&options->server, item, error))
            return false;
    }
    return true;
}

static bool add_subnet(struct server_options *server, const char *text, struct gj_error *error)
{
    if (server->n_osc_allow == SERVER_MAX_SUBNETS)
        return gj_fail(error, "there may be at most %d subnets", SERVER_MAX_SUBNETS);
    return net_subnet_parse(text, &server->osc_allow[server->n_osc_allow++], error);
}

static bool add_host(struct server_options *server, const char *text, struct gj_error *error)
{
    if (server->n_hosts == SERVER_MAX_HOSTS)
        return gj_fail(error, "there may be at most %d host names", SERVER_MAX_HOSTS);
    return read_name(server->hosts[server->n_hosts++], SERVER_HOST_SIZE, text, error);
}

static bool set_demo(struct options *options, const char *value, struct gj_error *error)
{
    return read_switch(&options->demo, value, error);
}

static bool set_lan(struct options *options, const char *value, struct gj_error *error)
{
    return read_switch(&options->lan, value, error);
}

static bool set_check(struct options *options, const char *value, struct gj_error *error)
{
    return read_switch(&options->check, value, error);
}

static bool set_help(struct options *options, const char *value, struct gj_error *error)
{
    return read_switch(&options->help, value, error);
}

static bool set_version(struct options *options, const char *value, struct gj_error *error)
{
    return read_switch(&options->version, value, error);
}

static bool set_http(struct options *options, const char *value, struct gj_error *error)
{
    options->http_given = true;
    return net_address_parse(value, &options->server.http, error);
}

static bool set_osc(struct options *options, const char *value, struct gj_error *error)
{
    return net_address_parse(value, &options->server.osc, error);
}

static bool set_osc_allow(struct options *options, const char *value, struct gj_error *error)
{
    return read_list(options, value, add_subnet, error);
}

static bool set_host(struct options *options, const char *value, struct gj_error *error)
{
    return read_list(options, value, add_host, error);
}

static bool set_tls_cert(struct options *options, const char *value, struct gj_error *error)
{
    return read_path(options->server.tls_cert, value, error);
}

static bool set_tls_key(struct options *options, const char *value, struct gj_error *error)
{
    return read_path(options->server.tls_key, value, error);
}

static bool set_state_dir(struct options *options, const char *value, struct gj_error *error)
{
    return read_path(options->state_dir, value, error);
}

static bool set_config(struct options *options, const char *value, struct gj_error *error)
{
    return read_path(options->config, value, error);
}

static bool set_name(struct options *options, const char *value, struct gj_error *error)
{
    return read_name(options->name, sizeof options->name, value, error);
}

static bool set_scene(struct options *options, const char *value, struct gj_error *error)
{
    options->demo = true;
    return options_find_scene(value, &options->scene, error);
}

static bool set_osc_prefix(struct options *options, const char *value, struct gj_error *error)
{
    return server_options_set_osc_prefix(&options->server, value, error);
}

static bool read_pair(struct options *options, enum wiring_side side, const char *value,
                      struct gj_error *error)
{
    struct port_list *ports = &options->wiring.sides[side];
    options->side_given[side] = true;
    *ports = (struct port_list){.count = strcasecmp(value, "none") == 0 ? 2 : 0};
    return ports->count || strcasecmp(value, "auto") == 0 ||
           port_list_add_text(ports, value, error);
}

static bool set_input(struct options *options, const char *value, struct gj_error *error)
{
    const struct port_list *ports = &options->wiring.sides[WIRING_INPUTS];
    return read_pair(options, WIRING_INPUTS, value, error) &&
           (ports->count <= GJ_MOST_MICROPHONES ||
            gj_fail(error, "must be 1 to %d ports, such as system:capture_1,system:capture_2",
                    GJ_MOST_MICROPHONES));
}

static bool set_speakers(struct options *options, const char *value, struct gj_error *error)
{
    return read_pair(options, WIRING_SPEAKERS, value, error) &&
           (options->wiring.sides[WIRING_SPEAKERS].count <= 2 ||
            gj_fail(error, "must be one port or two, such as system:playback_1,system:playback_2"));
}

static bool set_output(struct options *options, const char *value, struct gj_error *error)
{
    options->side_given[WIRING_OUTPUTS] = true;
    return strcasecmp(value, "none") == 0 ||
           port_list_add_text(&options->wiring.sides[WIRING_OUTPUTS], value, error);
}

static bool set_microphone(struct options *options, const char *value, struct gj_error *error)
{
    options->microphone_given = true;
    return read_switch(&options->wiring.microphone, value, error);
}

static bool set_array(struct options *options, const char *value, struct gj_error *error)
{
    options->array_given = true;
    return wiring_set_array(&options->wiring, value, error);
}

static bool set_fallback(struct options *options, const char *value, struct gj_error *error)
{
    options->fallback_given = true;
    return read_switch(&options->wiring.fallback, value, error);
}

static bool set_preset(struct options *options, const char *value, struct gj_error *error)
{
    options->preset = value;
    return gj_text_printable(value) || gj_fail(error, "the name is not printable");
}

static bool set_assignment(struct options *options, const char *value, struct gj_error *error)
{
    if (options->n_assignments == MAX_ASSIGNMENTS)
        return gj_fail(error, "may be given at most %d times", MAX_ASSIGNMENTS);
    options->assignments[options->n_assignments++] = value;
    return true;
}

const struct option_row option_rows[] = {
    {"demo", NULL, OPTION_IN_FILE, set_demo,
     "clean a simulated room in place of the inputs; leaves\n"
     "the saved tuning, wiring and calibration alone"},
    {"scene", "NAME", OPTION_IN_FILE, set_scene,
     "the demo, starting with that scene: rival, cafe,\n"
     "keyboard, walking, loudspeaker or office"},
    {"lan", NULL, OPTION_IN_FILE, set_lan,
     "open the page, not OSC, to the network, unless --http\n"
     "gives an address"},
    {"http", "ADDR:PORT", OPTION_IN_FILE, set_http,
     "where the page listens (default " GJ_DEFAULT_HTTP ")"},
    {"osc", "ADDR:PORT", OPTION_IN_FILE, set_osc, "where OSC listens (default " GJ_DEFAULT_OSC ")"},
    {"osc-allow", "SUBNET", OPTION_IN_FILE | OPTION_REPEATS, set_osc_allow,
     "take OSC from there too, such as 192.168.1.0/24"},
    {"osc-prefix", "PREFIX", OPTION_IN_FILE, set_osc_prefix,
     "where OSC's addresses start (default /gjbeam)"},
    {"host", "NAME", OPTION_IN_FILE | OPTION_REPEATS, set_host,
     "a further name under which browsers may reach the page"},
    {"tls-cert", "FILE", OPTION_IN_FILE | OPTION_IS_PATH, set_tls_cert,
     "serve the page over HTTPS, with this PEM certificate"},
    {"tls-key", "FILE", OPTION_IN_FILE | OPTION_IS_PATH, set_tls_key, "the certificate's key"},
    {"input", "PORT[,PORT]...", OPTION_IN_FILE, set_input,
     "the JACK ports of 1 to 8 microphones, or auto for\n"
     "the desktop's default or the best device; remembered"},
    {"array", "ARRAY", OPTION_IN_FILE, set_array,
     "where they are: line:COUNT:PITCH, ring:COUNT:DIAMETER\n"
     "or X,Y/X,Y/... in cm, a device such as respeaker-usb,\n"
     "or auto for a device that names itself; remembered"},
    {"fallback", NULL, OPTION_IN_FILE, set_fallback,
     "while those ports are away, use another microphone;\n"
     "remembered until --fallback=no"},
    {"output", "PORT", OPTION_IN_FILE | OPTION_REPEATS, set_output,
     "a JACK port that gets the voice, or none; remembered"},
    {"speakers", "PORT[,PORT]", OPTION_IN_FILE, set_speakers,
     "what the loudspeakers are sent, to cancel their echo:\n"
     "ports, none, or auto for the desktop's; remembered"},
    {"microphone", NULL, OPTION_IN_FILE, set_microphone,
     "under PipeWire, offer the voice as the microphone\n"
     "NAME-voice; remembered until --microphone=no"},
    {"preset", "NAME", 0, set_preset, "start with this preset, on top of the saved tuning"},
    {"set", "NAME=VALUE", OPTION_REPEATS, set_assignment, "then set a parameter"},
    {"name", "NAME", OPTION_IN_FILE, set_name,
     "the JACK client's name (default " GJ_DEFAULT_NAME ")"},
    {"state-dir", "DIR", OPTION_IN_FILE | OPTION_IS_PATH, set_state_dir,
     "where the token, settings and recordings are kept\n"
     "(default ~/.local/state/gjbeam, or gjbeam-NAME there)"},
    {"config", "FILE", 0, set_config,
     "read options from this file, under those given here\n"
     "(default ~/.config/gjbeam/NAME.conf, if it exists)"},
    {"check", NULL, 0, set_check, "check the options and the file, then exit"},
    {"version", NULL, 0, set_version, "print the version"},
    {"help", NULL, 0, set_help, "print this text"},
    {0},
};

_Static_assert(sizeof option_rows / sizeof *option_rows <= MAX_OPTIONS, "raise MAX_OPTIONS");

void options_init(struct options *options)
{
    struct gj_error impossible;
    *options = (struct options){.name = GJ_DEFAULT_NAME};
    net_address_parse(GJ_DEFAULT_HTTP, &options->server.http, &impossible);
    net_address_parse(GJ_DEFAULT_OSC, &options->server.osc, &impossible);
}

bool options_complete(struct options *options, struct gj_error *error)
{
    struct server_options *server = &options->server;
    if (!server->tls_cert[0] != !server->tls_key[0])
        return gj_fail(error, "tls-cert and tls-key go together: give both or neither");
    if (options->lan && !options->http_given)
        server->http = net_address_any(net_address_port(&server->http));
    if (!wiring_check_array(&options->wiring, error) ||
        !wiring_check_array(&options->configured, error))
        return gj_fail(error, "array: %s", error->text);
    if (!backend_check_name(options->name, error))
        return gj_fail(error, "name: %s", error->text);
    return options->state_dir[0] || gj_user_state_dir(options->state_dir, options->name, error);
}

bool options_find_scene(const char *name, enum gj_demo_scene *scene, struct gj_error *error)
{
    char all[128] = "";
    for (enum gj_demo_scene known = 0; known < GJ_DEMO_SCENES; known++) {
        if (strcasecmp(name, gj_demo_scene_names[known]) == 0) {
            *scene = known;
            return true;
        }
        gj_text_list(all, sizeof all, gj_demo_scene_names[known]);
    }
    return gj_fail(error, "the scene must be one of %s; not '%.64s'", all, name);
}
