#include "dsp/parameters/arrays.h"

#include "dsp/base/settings.h"
#include "dsp/parameters/parse.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#define CM 0.01
#define LEAST_DISTANCE_CM 0.5

enum { TEXT_SIZE = 512 };

// The places are those of the boards' own descriptions for the ODAS localiser, and for the XVF3800
// those that its firmware reports.
const struct gj_device gj_devices[] = {
    {"respeaker-usb",
     "ReSpeaker USB Mic Array and Mic Array v2.0, with the 6-channel firmware",
     "-3.2,0/0,-3.2/3.2,0/0,3.2",
     6,
     1,
     {"respeaker4micarray"}},
    {"respeaker-xvf3800",
     "reSpeaker XVF3800, with the 6-channel firmware",
     "3.3,-3.3/3.3,3.3/-3.3,3.3/-3.3,-3.3",
     6,
     2,
     {"respeakerxvf3800"}},
    {"respeaker-2", "ReSpeaker 2-Mics Pi HAT", "line:2:5.8", 2, 0, {"seeed2micvoicecard"}},
    {"respeaker-4",
     "ReSpeaker 4-Mic Array for Raspberry Pi",
     "-4.05,0/0,4.05/4.05,0/0,-4.05",
     4,
     0,
     {"seeed4micvoicecard"}},
    // These two kits have one driver and one name, so neither is picked by itself.
    {"respeaker-6",
     "ReSpeaker 6-Mic Circular Array Kit",
     "-2.32,4.01/-4.63,0/-2.32,-4.01/2.32,-4.01/4.63,0/2.32,4.01",
     8,
     0,
     {NULL}},
    {"respeaker-linear", "ReSpeaker 4-Mic Linear Array Kit", "line:4:5", 8, 0, {NULL}},
    {"uma-8",
     "miniDSP UMA-8, with the raw firmware",
     "0,0/0,4.3/3.7,2.1/3.7,-2.1/0,-4.3/-3.7,-2.1/-3.7,2.1",
     8,
     0,
     {NULL}},
    {"ps3-eye",
     "PlayStation Eye",
     "0,-3/0,1/0,-1/0,3",
     4,
     0,
     {"usbcamerab409241", "playstationeye"}},
};
const size_t gj_device_count = sizeof gj_devices / sizeof gj_devices[0];

static bool check_count(double count, struct gj_error *error)
{
    if (count >= 1 && count <= GJ_MOST_MICROPHONES && count == floor(count))
        return true;
    return gj_fail(error, "an array has 1 to %d microphones, not %g", GJ_MOST_MICROPHONES, count);
}

static bool read_cm(const char *text, double *cm)
{
    char unit[GJ_UNIT_SIZE];
    return gj_text_quantity(text, false, cm, unit) && (!*unit || strcasecmp(unit, "cm") == 0);
}

static bool read_shape(char *text, struct gj_geometry *geometry, struct gj_error *error)
{
    char *shape = strsep(&text, ":");
    const char *count_text = strsep(&text, ":");
    gj_text_trim(shape, TEXT_SIZE, shape);
    const bool line = strcasecmp(shape, "line") == 0;
    if (!line && strcasecmp(shape, "ring") != 0)
        return gj_fail(error, "an array's shape is line or ring, not '%s'", shape);
    double count, size_cm;
    if (!text || !gj_text_number(count_text, &count) || !read_cm(text, &size_cm) || size_cm <= 0)
        return gj_fail(error, "a %s takes the number of microphones and their %s in cm, such as %s",
                       line ? "line" : "ring", line ? "pitch" : "diameter",
                       line ? "line:4:3" : "ring:6:9.3");
    if (!check_count(count, error))
        return false;
    *geometry = (line ? gj_geometry_line : gj_geometry_ring)((int)count, size_cm * CM);
    return true;
}

static bool read_place(char *text, double place_m[3])
{
    int axes = 0;
    for (double cm; text; place_m[axes++] = cm * CM)
        if (axes == 3 || !read_cm(strsep(&text, ","), &cm))
            return false;
    return axes >= 2;
}

static bool read_places(char *text, struct gj_geometry *geometry, struct gj_error *error)
{
    int count = 1;
    for (const char *at = text; *at; at++)
        count += *at == '/';
    if (!check_count(count, error))
        return false;
    *geometry = (struct gj_geometry){.count = count};
    for (int mic = 0; mic < count; mic++)
        if (!read_place(strsep(&text, "/"), geometry->places_m[mic]))
            return gj_fail(error,
                           "the place of microphone %d must be X,Y or X,Y,Z in cm, with decimal "
                           "points, and a / between places, such as 4.7,0/0,3.3/-4.7,0",
                           mic + 1);
    return true;
}

static bool check_distances(const struct gj_geometry *geometry, struct gj_error *error)
{
    for (int second = 1; second < geometry->count; second++) {
        for (int first = 0; first < second; first++) {
            const double cm = gj_geometry_distance_m(geometry, first, second) / CM;
            if (!(cm > LEAST_DISTANCE_CM - 1e-6 && cm < GJ_MAX_SPACING_CM + 1e-6))
                return gj_fail(error,
                               "microphones %d and %d of the array are %.3g cm apart; any two must "
                               "be %g to %g cm apart, and sizes are in cm",
                               first + 1, second + 1, cm, LEAST_DISTANCE_CM, GJ_MAX_SPACING_CM);
        }
    }
    if (geometry->count > 1 &&
        gj_geometry_extent(geometry).length_m / CM < LEAST_DISTANCE_CM - 1e-6)
        return gj_fail(error, "the array's microphones are above one another, so they cannot tell "
                              "one direction from the next; Z is up");
    return true;
}

static const struct gj_device *find_device(const char *name, struct gj_error *error)
{
    struct gj_suggestion suggestion = {.typed = name};
    char known[TEXT_SIZE] = "";
    for (size_t i = 0; i < gj_device_count; i++) {
        if (strcasecmp(gj_devices[i].name, name) == 0)
            return &gj_devices[i];
        gj_suggestion_offer(&suggestion, gj_devices[i].name);
        gj_text_list(known, sizeof known, gj_devices[i].name);
    }
    gj_fail(error,
            "unknown array '%.40s'%s%s An array is line:COUNT:PITCH, ring:COUNT:DIAMETER or "
            "X,Y/X,Y/... in cm, or one of %s",
            name, suggestion.hint, *suggestion.hint ? "" : ".", known);
    return NULL;
}

bool gj_array_parse(const char *text, struct gj_array *array, struct gj_error *error)
{
    char own[TEXT_SIZE];
    if (!gj_text_trim(own, sizeof own, text) || !gj_text_printable(own))
        return gj_fail(error, "an array is given as one line of under %d characters", TEXT_SIZE);
    struct gj_array parsed = {0};
    if (!strpbrk(own, ":,/")) {
        if (!(parsed.device = find_device(own, error)))
            return false;
        gj_text_trim(own, sizeof own, parsed.device->places);
    }
    if (!(strchr(own, ':') ? read_shape : read_places)(own, &parsed.geometry, error) ||
        !check_distances(&parsed.geometry, error))
        return false;
    *array = parsed;
    return true;
}

bool gj_array_check_count(const struct gj_array *array, int n_inputs, struct gj_error *error)
{
    const int count = array->geometry.count;
    return n_inputs == count ||
           gj_fail(error, "the array has %d microphone%s, but %d %s given", count,
                   count == 1 ? "" : "s", n_inputs, n_inputs == 1 ? "input is" : "inputs are");
}

// With fewer channels than the device offers, the others have been left out already.
int gj_array_first_channel(const struct gj_array *array, int n_channels, struct gj_error *error)
{
    if (n_channels < array->geometry.count) {
        gj_array_check_count(array, n_channels, error);
        return -1;
    }
    const struct gj_device *device = array->device;
    return device && n_channels >= device->n_channels ? device->first_channel : 0;
}

// Sound servers put spaces, dashes or underscores between the words.
const struct gj_device *gj_device_recognise(const char *name, int n_channels)
{
    char letters[TEXT_SIZE] = "";
    for (size_t length = 0; *name && length + 1 < sizeof letters; name++)
        if (isalnum((unsigned char)*name))
            letters[length++] = *name;
    for (const struct gj_device *at = gj_devices; at < gj_devices + gj_device_count; at++)
        for (int i = 0; i < 2 && at->marks[i]; i++)
            if (n_channels == at->n_channels && strcasestr(letters, at->marks[i]))
                return at;
    return NULL;
}
