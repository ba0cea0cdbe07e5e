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
        {"gjbeam", DEVICE_NONE},       {":monitor", DEVICE_NONE},   {"loopback", DEVICE_LOOPBACK},
        {"aloop", DEVICE_LOOPBACK},    {"bluez", DEVICE_LOOPBACK},  {"webcam", DEVICE_WEBCAM},
        {"camera", DEVICE_WEBCAM},     {"headset", DEVICE_HEADSET}, {"usb", DEVICE_USB},
        {"/virtual", DEVICE_LOOPBACK},
    };
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (strcasestr(words, signs[i].word))
            return signs[i].device;
    return DEVICE_BUILT_IN;
}

struct candidate {
    const struct foreign_port *ports[2]; // the second is NULL for one microphone
    int rank;                            // 0 if they are not to be chosen
};

static bool same_card(const struct foreign_port *a, const struct foreign_port *b)
{
    return foreign_ports_share_client(a, b) ||
           (a->texts[TEXT_CARD] && b->texts[TEXT_CARD] &&
            strcmp(a->texts[TEXT_CARD], b->texts[TEXT_CARD]) == 0);
}

static bool is_mono(const struct survey *survey, const struct foreign_port *port)
{
    for (const struct foreign_port *other = survey->ports; other < survey->ports + survey->count;
         other++)
        if (other != port && other->device != DEVICE_NONE &&
            foreign_ports_share_client(other, port))
            return false;
    return true;
}

static int compare_names(const struct foreign_port *a, const struct foreign_port *b)
{
    return strverscmp(foreign_port_lasting_name(a), foreign_port_lasting_name(b));
}

// On an interface that UCM splits, the mono sources are the microphone sockets and a stereo one is
// a line input. On any other card they are more likely a headset and the lid's microphone.
static struct candidate make_candidate(const struct survey *survey, const struct foreign_port *a,
                                       const struct foreign_port *b)
{
    const bool split = b && !foreign_ports_share_client(a, b);
    if (a->device == DEVICE_NONE || (b && (a->device != b->device || !same_card(a, b))) ||
        (split && (a->device != DEVICE_USB || !is_mono(survey, a) || !is_mono(survey, b))))
        return (struct candidate){{a, b}, 0};
    const bool swap = split && compare_names(a, b) > 0;
    return (struct candidate){{swap ? b : a, swap ? a : b}, 4 * (int)a->device + 2 * !!b + split};
}

// The class of its device, and then whether it is a pair. Only a better kind ends a choice.
static int kind_of(const struct candidate *candidate)
{
    return candidate->rank / 2;
}

// With no ports, unless all of them are there.
static struct candidate look_up(const struct survey *survey, const struct port_list *names)
{
    const struct foreign_port *ports[2] = {0};
    for (int i = 0; i < names->count; i++)
        if (!(ports[i] = survey_find(survey, names->names[i])) || ports[i]->loops)
            return (struct candidate){0};
    return ports[0] ? make_candidate(survey, ports[0], ports[1]) : (struct candidate){0};
}

static void write_down(struct port_list *names, const struct candidate *candidate)
{
    for (names->count = 0; names->count < 2 && candidate->ports[names->count]; names->count++)
        snprintf(names->names[names->count], PORT_NAME_SIZE, "%s",
                 candidate->ports[names->count]->texts[TEXT_NAME]);
}

// Of equals the server's first is taken, and it lists the desktop's default first. That order says
// nothing of which socket of a split card is number one.
static bool is_better(const struct candidate *candidate, const struct candidate *best)
{
    const struct foreign_port *a = candidate->ports[0], *b = candidate->ports[1];
    if (candidate->rank != best->rank || candidate->rank == 0)
        return candidate->rank > best->rank;
    if (!b || foreign_ports_share_client(a, b) || !same_card(a, best->ports[0]))
        return false;
    const int order = compare_names(a, best->ports[0]);
    return (order ? order : compare_names(b, best->ports[1])) < 0;
}

struct claim {
    struct candidate held;
    const char *own_name;
    bool settled;
};

static bool is_free(const struct foreign_port *port, const struct claim *claim)
{
    const char *rival = port ? port->texts[TEXT_TAKEN_BY] : NULL;
    return !rival || ((port == claim->held.ports[0] || port == claim->held.ports[1]) &&
                      (claim->settled || strcmp(claim->own_name, rival) < 0));
}

// On the card of `within`, unless that is NULL.
static struct candidate find_best(const struct survey *survey, const struct foreign_port *within,
                                  const struct claim *claim)
{
    struct candidate best = {0};
    const struct foreign_port *end = survey->ports + survey->count;
    for (const struct foreign_port *a = survey->ports; a < end; a++) {
        if (a->device == DEVICE_NONE || !is_free(a, claim) || (within && !same_card(a, within)))
            continue;
        for (const struct foreign_port *b = a; b < end; b++) {
            const struct candidate candidate = make_candidate(survey, a, b == a ? NULL : b);
            if (is_free(b, claim) && is_better(&candidate, &best))
                best = candidate;
        }
    }
    return best;
}

static struct candidate choose_by_kind(const struct survey *survey,
                                       const struct candidate *favourite, const struct claim *claim)
{
    struct candidate kept = {0};
    if (claim->held.rank)
        kept = claim->settled ? claim->held : find_best(survey, claim->held.ports[0], claim);
    if (favourite->rank && favourite->ports[0] != claim->held.ports[0] &&
        kind_of(favourite) >= kind_of(&kept))
        kept = *favourite;
    const struct candidate best = find_best(survey, NULL, claim);
    return kind_of(&best) > kind_of(&kept) ? best : kept;
}

void choice_follow_desktop(struct choice *choice, const struct survey *survey)
{
    struct candidate source = {0};
    for (size_t i = 0; i < survey->count && !source.ports[1]; i++)
        if (survey->ports[i].default_source && !survey->ports[i].loops)
            source.ports[source.ports[0] != NULL] = &survey->ports[i];
    if (!source.ports[0])
        return;
    // A device that goes loses its ports one by one.
    for (int i = 0; i < choice->favourite.count && choice->by_user && !source.ports[1]; i++)
        if (strcmp(choice->favourite.names[i], source.ports[0]->texts[TEXT_NAME]) == 0)
            return;
    write_down(&choice->favourite, &source);
    choice->by_user = true;
}

void choice_update(struct choice *choice, const struct survey *survey, const char *own_name,
                   double now_s)
{
    const struct claim claim = {look_up(survey, &choice->inputs), own_name,
                                now_s - choice->made_s >= settling_s};
    struct candidate favourite = look_up(survey, &choice->favourite);
    const bool is_away = choice->favourite.count > 0 && !favourite.ports[0];
    if (!is_free(favourite.ports[0], &claim) || !is_free(favourite.ports[1], &claim))
        favourite = (struct candidate){0};

    const struct candidate chosen = choice->by_user && favourite.ports[0]
                                        ? favourite
                                        : choose_by_kind(survey, &favourite, &claim);
    if (memcmp(chosen.ports, claim.held.ports, sizeof chosen.ports) != 0)
        choice->made_s = now_s;
    write_down(&choice->inputs, &chosen);
    if (!choice->by_user && !is_away)
        choice->favourite = choice->inputs;
}
