// A box-shaped room by the image method (Allen and Berkley, 1979), and the microphones in it.
#pragma once

#include "dsp/base/geometry.h"
#include "lab/scene/impulse_response.h"

// x runs from in_1 to in_2, y straight ahead, and z up.
struct gj_room {
    double t60_s; // reverberation time; 0 is the free field, which has no walls
    double size_m[3];
    double centre_m[3]; // the point between the microphones
    double spacing_cm;
    bool head; // the microphones sit on opposite sides of a rigid sphere
    // In place of the last two, or NULL. An array is heard two microphones at a time: `first` and
    // the next, or else `first` again.
    const struct gj_geometry *array;
    int first;
};

// Which of the array's microphones is that one of the two.
int gj_room_microphone(const struct gj_room *room, int mic);

// A free field with microphones 10 cm apart; given a t60_s, a living room.
struct gj_room gj_room_default(void);

// Sets the size, and puts the microphones a little off the middle.
void gj_room_resize(struct gj_room *room, const double size_m[3]);

// For a source at the microphones' height. 0 degrees is ahead, and positive is toward in_2. The
// direct sound reaches the centre at time zero with a gain of 1. Free the response after a failure
// too.
bool gj_room_response(const struct gj_room *room, int rate, double angle_deg, double distance_m,
                      struct gj_response_pair *response, struct gj_error *error);
