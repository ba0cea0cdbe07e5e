#include "daemon/wiring/survey.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LISTED = 256, MOST_SUGGESTED = 6 };

struct survey *survey_create(size_t room)
{
    return calloc(1, sizeof(struct survey) + room * sizeof(struct foreign_port));
}

void survey_destroy(struct survey *survey)
{
    for (size_t i = 0; survey && i < survey->count; i++)
        for (int text = 0; text < N_PORT_TEXTS; text++)
            free(survey->ports[i].texts[text]);
    free(survey);
}

void foreign_port_set(struct foreign_port *port, enum port_text which, const char *text)
{
    char *copy = text && text[0] ? strdup(text) : NULL;
    if (!copy)
        return;
    free(port->texts[which]);
    port->texts[which] = copy;
}

static bool is_called(const struct foreign_port *port, enum port_text first, enum port_text last,
                      const char *name)
{
    for (enum port_text text = first; text <= last; text++)
        if (port->texts[text] && strcmp(port->texts[text], name) == 0)
            return true;
    return false;
}

// "NAME-56:PORT" becomes "NAME:PORT", and so does "NAME.2:PORT".
static void drop_number(char *name)
{
    char *colon = strrchr(name, ':'), *digits = colon;
    while (digits && digits > name && isdigit((unsigned char)digits[-1]))
        digits--;
    if (digits != colon && digits > name && strchr("-.", digits[-1]))
        memmove(digits - 1, colon, strlen(colon) + 1);
}

const struct foreign_port *survey_find(const struct survey *survey, const char *name)
{
    if (!survey)
        return NULL;
    const struct foreign_port *end = survey->ports + survey->count;
    for (const struct foreign_port *port = survey->ports; port < end; port++)
        if (is_called(port, TEXT_NAME, TEXT_LINK_NAME, name))
            return port;

    // It may be back under another number. A twin that another daemon uses is not it.
    char plain[PORT_NAME_SIZE];
    snprintf(plain, sizeof plain, "%s", name);
    drop_number(plain);
    for (const struct foreign_port *port = survey->ports; port < end; port++)
        if (!port->texts[TEXT_TAKEN_BY] &&
            (is_called(port, TEXT_PLAIN_NAME, TEXT_PLAIN_LINK_NAME, name) ||
             is_called(port, TEXT_PLAIN_NAME, TEXT_PLAIN_LINK_NAME, plain)))
            return port;
    return NULL;
}

bool survey_same_port(const struct survey *survey, const char *a, const char *b)
{
    const struct foreign_port *port = survey_find(survey, a);
    return port ? port == survey_find(survey, b) : strcmp(a, b) == 0;
}

bool foreign_ports_share_client(const struct foreign_port *a, const struct foreign_port *b)
{
    const char *name = a->texts[TEXT_NAME], *colon = strrchr(name, ':');
    return colon && a->node == b->node && strncmp(name, b->texts[TEXT_NAME], colon - name + 1) == 0;
}

const char *foreign_port_lasting_name(const struct foreign_port *port)
{
    const char *name = port->texts[TEXT_PLAIN_LINK_NAME];
    return name ? name : port->texts[TEXT_NAME];
}

json_t *survey_names(const struct survey *survey, bool giving)
{
    json_t *names = json_array();
    for (size_t i = 0; survey && i < survey->count && json_array_size(names) < MOST_LISTED; i++)
        if (survey->ports[i].gives == giving && !survey->ports[i].own)
            json_array_append_new(names, json_string(survey->ports[i].texts[TEXT_NAME]));
    return names;
}

// How many pairs of letters in `wanted` are in `name` too.
static int likeness(const char *wanted, const char *name)
{
    int shared = 0;
    for (; wanted[0] && wanted[1]; wanted++)
        shared += strcasestr(name, (char[]){wanted[0], wanted[1], '\0'}) != NULL;
    return shared;
}

static size_t likeliest(const json_t *names, const char *wanted)
{
    size_t best = 0;
    for (size_t i = 1; i < json_array_size(names); i++)
        if (likeness(wanted, json_string_value(json_array_get(names, i))) >
            likeness(wanted, json_string_value(json_array_get(names, best))))
            best = i;
    return best;
}

void survey_suggest(const struct survey *survey, enum wiring_side side, const char *wanted,
                    char *text, size_t size)
{
    const size_t room_for_rest = sizeof " and 256 more.";
    json_t *names = survey_names(survey, side != WIRING_OUTPUTS);
    size_t length = snprintf(text, size, "The candidates are");
    int n_named = 0;
    for (; n_named < MOST_SUGGESTED && json_array_size(names) > 0; n_named++) {
        const size_t best = likeliest(names, wanted);
        const char *name = json_string_value(json_array_get(names, best));
        if (length + strlen(name) + 2 + room_for_rest > size)
            break;
        length += snprintf(text + length, size - length, "%s %s", n_named ? "," : "", name);
        json_array_remove(names, best);
    }
    if (n_named == 0)
        snprintf(text, size, "There are %zu candidates.", json_array_size(names));
    else if (json_array_size(names) > 0)
        snprintf(text + length, size - length, " and %zu more.", json_array_size(names));
    else
        snprintf(text + length, size - length, ".");
    json_decref(names);
}
