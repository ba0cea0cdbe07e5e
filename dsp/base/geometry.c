#include "dsp/base/geometry.h"

#include "dsp/base/settings.h"

#include <math.h>

// A spread across the axis that is under this share of the one along it is a line's tolerance.
#define LEAST_ROUNDNESS 0.15

struct gj_geometry gj_geometry_line(int count, double pitch_m)
{
    struct gj_geometry geometry = {.count = count};
    for (int mic = 0; mic < count; mic++)
        geometry.places_m[mic][1] = (mic - (count - 1) / 2.0) * pitch_m;
    return geometry;
}

struct gj_geometry gj_geometry_ring(int count, double diameter_m)
{
    struct gj_geometry geometry = {.count = count};
    for (int mic = 0; mic < count; mic++) {
        geometry.places_m[mic][0] = diameter_m / 2 * cos(2 * M_PI * mic / count);
        geometry.places_m[mic][1] = diameter_m / 2 * sin(2 * M_PI * mic / count);
    }
    return geometry;
}

double gj_geometry_distance_m(const struct gj_geometry *geometry, int first, int second)
{
    const double *a = geometry->places_m[first], *b = geometry->places_m[second];
    return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

// From the middle of all.
static double offset_m(const struct gj_geometry *geometry, int mic, int axis)
{
    double total = 0;
    for (int other = 0; other < geometry->count; other++)
        total += geometry->places_m[other][axis];
    return geometry->places_m[mic][axis] - total / geometry->count;
}

void gj_geometry_leads(const struct gj_geometry *geometry, double angle_deg, double elevation_deg,
                       double leads_s[GJ_MOST_MICROPHONES])
{
    const double angle = angle_deg * M_PI / 180, elevation = elevation_deg * M_PI / 180;
    const double toward[3] = {cos(angle) * cos(elevation), sin(angle) * cos(elevation),
                              sin(elevation)};
    for (int mic = 0; mic < geometry->count; mic++) {
        leads_s[mic] = 0;
        for (int axis = 0; axis < 3; axis++)
            leads_s[mic] += toward[axis] * offset_m(geometry, mic, axis) / GJ_SOUND_M_PER_S;
    }
}

// By principal components.
struct gj_extent gj_geometry_extent(const struct gj_geometry *geometry)
{
    double xx = 0, xy = 0, yy = 0;
    for (int mic = 0; mic < geometry->count; mic++) {
        const double x = offset_m(geometry, mic, 0), y = offset_m(geometry, mic, 1);
        xx += x * x;
        xy += x * y;
        yy += y * y;
    }
    const double mean = (xx + yy) / 2, swing = hypot((yy - xx) / 2, xy);
    struct gj_extent extent = {
        .round = mean - swing > LEAST_ROUNDNESS * LEAST_ROUNDNESS * (mean + swing),
        .axis_deg = 90 - atan2(2 * xy, yy - xx) * 90 / M_PI,
    };
    double leads_s[GJ_MOST_MICROPHONES], first_s = 0, last_s = 0;
    gj_geometry_leads(geometry, extent.axis_deg, 0, leads_s);
    for (int mic = 0; mic < geometry->count; mic++) {
        first_s = fmax(first_s, leads_s[mic]);
        last_s = fmin(last_s, leads_s[mic]);
    }
    extent.length_m = (first_s - last_s) * GJ_SOUND_M_PER_S;
    return extent;
}
