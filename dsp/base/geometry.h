// Where the microphones are. X points to 0 degrees, Y to +90, and Z up.
#pragma once

#include "dsp/base/buffers.h"
#include "dsp/base/realtime.h"

#include <stdbool.h>

struct gj_geometry {
    int count;
    double places_m[GJ_MOST_MICROPHONES][3];
};

// Evenly along Y, with the first at the negative end, as a pair has it.
GJ_REALTIME struct gj_geometry gj_geometry_line(int count, double pitch_m);

// The first is at 0 degrees, and the others follow toward +90.
struct gj_geometry gj_geometry_ring(int count, double diameter_m);

GJ_REALTIME double gj_geometry_distance_m(const struct gj_geometry *geometry, int first,
                                          int second);

// How the microphones are spread, seen from above.
struct gj_extent {
    bool round;      // they are not in a line, and so tell front from back
    double axis_deg; // the way in which they spread furthest, within 90 degrees of +90
    double length_m; // from end to end along that
};

GJ_REALTIME struct gj_extent gj_geometry_extent(const struct gj_geometry *geometry);

// The time by which a distant source reaches each microphone before their middle.
GJ_REALTIME void gj_geometry_leads(const struct gj_geometry *geometry, double angle_deg,
                                   double elevation_deg, double leads_s[GJ_MOST_MICROPHONES]);
