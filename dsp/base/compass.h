// Turns the place of a sound, as the analysis measures it, into an angle and back.
//
// A place is a time, its `lead_s`. For microphones in a line it is the time by which the sound
// reaches the end toward the axis first. For others it is the way round a circle, at the speed of
// sound. The circle's size is such that places are as hard to tell apart as they are for a line.
#pragma once

#include "dsp/base/geometry.h"

struct gj_compass {
    bool round;
    double axis_deg; // of a line
    double metres;   // the line's length, or the circle's radius
};

GJ_REALTIME double gj_compass_lead_s(const struct gj_compass *compass, double angle_deg);

// From -180 to 180. Of the two angles that are alike to a line, the one nearer `near_deg`.
GJ_REALTIME double gj_compass_angle_deg(const struct gj_compass *compass, double lead_s,
                                        double near_deg);

// The short way from one place to another.
GJ_REALTIME double gj_compass_way_s(const struct gj_compass *compass, double from_s, double to_s);

// As gj_geometry_leads, for a place. Beyond the ends of a line the leads grow on in proportion.
GJ_REALTIME void gj_compass_leads(const struct gj_compass *compass,
                                  const struct gj_geometry *geometry, double lead_s,
                                  double elevation_deg, double leads_s[GJ_MOST_MICROPHONES]);
