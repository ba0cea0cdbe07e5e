#include "daemon/wiring/choice.h"

#include <stdio.h>
#include <string.h>

// A card's ports come one by one, and another daemon's connections show late. So a choice may be
// revised for this long.
static const double settling_s = 2;

enum device_class device_classify(const char *words)
{
    static const struct {
        const char *word;
        enum device_class device;
    } signs[] = {
        {"gjbeam", DEVICE_NONE},       {":monitor", DEVICE_NONE},  {"loopback", DEVICE_LOOPBACK},
        {"aloop", DEVICE_LOOPBACK},    {"bluez", DEVICE_LOOPBACK}, {"webcam", DEVICE_WEBCAM},
        {"camera", DEVICE_WEBCAM},     {"headset", DEVICE_WEBCAM}, {"usb", DEVICE_USB},
        {"/virtual", DEVICE_LOOPBACK},
    };
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (strcasestr(words, signs[i].word))
            return signs[i].device;
    return DEVICE_BUILT_IN;
}

struct pair {
    const struct foreign_port *ports[2];
    int rank; // 0 for no pair
};

static bool same_client(const struct foreign_port *a, const struct foreign_port *b)
{
    const char *name = a->texts[TEXT_NAME], *colon = strrchr(name, ':');
    return colon && a->node == b->node && strncmp(name, b->texts[TEXT_NAME], colon - name + 1) == 0;
}

static bool same_card(const struct foreign_port *a, const struct foreign_port *b)
{
    return same_client(a, b) || (a->texts[TEXT_CARD] && b->texts[TEXT_CARD] &&
                                 strcmp(a->texts[TEXT_CARD], b->texts[TEXT_CARD]) == 0);
}

static bool is_mono(const struct survey *survey, const struct foreign_port *port)
{
    for (const struct foreign_port *other = survey->ports; other < survey->ports + survey->count;
         other++)
        if (other != port && other->device != DEVICE_NONE && same_client(other, port))
            return false;
    return true;
}

static int compare_names(const struct foreign_port *a, const struct foreign_port *b)
{
    return strverscmp(foreign_port_lasting_name(a), foreign_port_lasting_name(b));
}

// On an interface that UCM splits, the mono sources are the microphone sockets and a stereo one is
// a line input. On a built-in card they are more likely a headset and the lid's microphone.
static struct pair make_pair(const struct survey *survey, const struct foreign_port *a,
                             const struct foreign_port *b)
{
    if (a->device == DEVICE_NONE || a->device != b->device || !same_card(a, b))
        return (struct pair){0};
    const bool split = !same_client(a, b);
    if (split && (!is_mono(survey, a) || !is_mono(survey, b)))
        return (struct pair){0};
    const bool swap = split && compare_names(a, b) > 0;
    return (struct pair){{swap ? b : a, swap ? a : b},
                         2 * (int)a->device + (split == (a->device == DEVICE_USB))};
}

// Of equals the server's first is taken, and it lists the desktop's default first. That order says
// nothing of which socket of a split card is number one.
static bool is_better(const struct pair *pair, const struct pair *best)
{
    if (pair->rank != best->rank || pair->rank == 0)
        return pair->rank > best->rank;
    if (same_client(pair->ports[0], pair->ports[1]) || !same_card(pair->ports[0], best->ports[0]))
        return false;
    const int order = compare_names(pair->ports[0], best->ports[0]);
    return (order ? order : compare_names(pair->ports[1], best->ports[1])) < 0;
}

static bool is_free(const struct foreign_port *port, const struct pair *held, const char *own_name)
{
    const char *rival = port->texts[TEXT_TAKEN_BY];
    return !rival ||
           ((port == held->ports[0] || port == held->ports[1]) && strcmp(own_name, rival) < 0);
}

// On the card of `within`, unless that is NULL.
static struct pair find_best(const struct survey *survey, const struct foreign_port *within,
                             const struct pair *held, const char *own_name)
{
    struct pair best = {0};
    const struct foreign_port *end = survey->ports + survey->count;
    for (const struct foreign_port *a = survey->ports; a < end; a++) {
        if (a->device == DEVICE_NONE || !is_free(a, held, own_name) ||
            (within && !same_card(a, within)))
            continue;
        for (const struct foreign_port *b = a + 1; b < end; b++) {
            const struct pair pair = make_pair(survey, a, b);
            if (is_free(b, held, own_name) && is_better(&pair, &best))
                best = pair;
        }
    }
    return best;
}

static enum device_class class_of(const struct pair *pair)
{
    return pair->rank ? pair->ports[0]->device : DEVICE_NONE;
}

void choice_update(struct choice *choice, const struct survey *survey, const char *own_name,
                   double now_s)
{
    struct pair held = {{survey_find(survey, port_list_name(&choice->inputs, 0)),
                         survey_find(survey, port_list_name(&choice->inputs, 1))},
                        0};
    if (held.ports[0] && held.ports[1])
        held.rank = make_pair(survey, held.ports[0], held.ports[1]).rank;

    struct pair kept = held;
    if (held.rank && now_s - choice->made_s < settling_s)
        kept = find_best(survey, held.ports[0], &held, own_name);
    const struct pair best = find_best(survey, NULL, &held, own_name);
    const struct pair *pair = class_of(&best) > class_of(&kept) ? &best : &kept;

    if (memcmp(pair->ports, held.ports, sizeof held.ports) != 0)
        choice->made_s = now_s;
    choice->inputs.count = pair->rank ? 2 : 0;
    for (int i = 0; i < choice->inputs.count; i++)
        snprintf(choice->inputs.names[i], PORT_NAME_SIZE, "%s", pair->ports[i]->texts[TEXT_NAME]);
}
