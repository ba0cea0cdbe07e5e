// Each image is an impulse on a finely oversampled grid, which is then brought down to the rate.
// That costs two additions for an image, in place of a whole sinc.
#include "lab/scene/room.h"

#include "dsp/base/settings.h"
#include "lab/scene/interpolator.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum { OVERSAMPLING = 16 };
static const double MOST_IMAGES = 3e7;

struct gj_room gj_room_default(void)
{
    struct gj_room room = {.spacing_cm = 10};
    gj_room_resize(&room, (double[]){6, 5, 2.7});
    return room;
}

void gj_room_resize(struct gj_room *room, const double size_m[3])
{
    // In the very middle, the two microphones would hear the same echoes of a talker in front.
    static const double place[3] = {0.46, 0.41, 0.48};
    for (int axis = 0; axis < 3; axis++) {
        room->size_m[axis] = size_m[axis];
        room->centre_m[axis] = place[axis] * size_m[axis];
    }
}

int gj_room_microphone(const struct gj_room *room, int mic)
{
    return MIN(room->first + mic, room->array->count - 1);
}

// From the centre, along the room's axes.
static void find_place(const struct gj_geometry *geometry, int mic, double place_m[3])
{
    static const int own_axis[3] = {1, 0, 2};
    for (int axis = 0; axis < 3; axis++) {
        place_m[axis] = geometry->places_m[mic][own_axis[axis]];
        for (int i = 0; i < geometry->count; i++)
            place_m[axis] -= geometry->places_m[i][own_axis[axis]] / geometry->count;
    }
}

static double radius_of(const struct gj_room *room)
{
    double radius_m = room->array ? 0 : room->spacing_cm / 200, place_m[3];
    for (int mic = 0; room->array && mic < room->array->count; mic++) {
        find_place(room->array, mic, place_m);
        radius_m = fmax(radius_m, hypot(hypot(place_m[0], place_m[1]), place_m[2]));
    }
    return radius_m;
}

// The energy yet to arrive once sound has gone `path_m`, if each reflection keeps 1/e of it.
static double energy_left(const double size_m[3], double path_m)
{
    enum { STEPS = 16 };
    double sum = 0;
    for (int i = 0; i < STEPS; i++)
        for (int j = 0; j < STEPS; j++) {
            const double z = (i + 0.5) / STEPS, flat = sqrt(1 - z * z);
            const double turn = M_PI_2 * (j + 0.5) / STEPS;
            const double walls_per_m =
                flat * (cos(turn) / size_m[0] + sin(turn) / size_m[1]) + z / size_m[2];
            sum += exp(-path_m * walls_per_m) / walls_per_m;
        }
    return sum;
}

static double path_to_fall_by(const double size_m[3], double db)
{
    const double goal = energy_left(size_m, 0) * pow(10, -db / 10);
    double near_m = 0, far_m = 10 * (size_m[0] + size_m[1] + size_m[2]);
    for (int i = 0; i < 14; i++) {
        const double middle_m = (near_m + far_m) / 2;
        if (energy_left(size_m, middle_m) > goal)
            near_m = middle_m;
        else
            far_m = middle_m;
    }
    return near_m;
}

// Sabine's and Eyring's formulas make such a room ring too long, because sound along its long axes
// meets few walls. So this fits the decay from -5 to -25 dB (Lehmann and Johansson, 2008). The
// sign is negative so that the images add up to no constant offset.
static double wall_reflection(const struct gj_room *room)
{
    const double fall_m = path_to_fall_by(room->size_m, 25) - path_to_fall_by(room->size_m, 5);
    return -exp(-1.5 * fall_m / (GJ_SOUND_M_PER_S * room->t60_s));
}

// What one microphone hears.
struct listener {
    const struct gj_room *room;
    double source_m[3], distance_m;
    double reflection, reach_m;
    double side, radius_m; // side is -1 for in_1
    double place_m[3];     // from the centre
    double steps_per_m, zero_step;
    struct gj_clip plain;  // the grid
    struct gj_clip shadow; // with a head, what it adds to the high frequencies
};

static void add_impulse(const struct gj_clip *grid, double step, double gain)
{
    const size_t whole = (size_t)step;
    const double fraction = step - (double)whole;
    grid->samples[whole] += (float)(gain * (1 - fraction));
    grid->samples[whole + 1] += (float)(gain * fraction);
}

// The image lies `x_m` along the microphones' axis and `across_m2`, squared, off it.
static void add_image(const struct listener *listener, double x_m, double across_m2, double gain)
{
    const double from_ear_m = listener->room->head ? x_m : x_m - listener->place_m[0];
    double path_m = sqrt(from_ear_m * from_ear_m + across_m2);
    gain *= OVERSAMPLING * listener->distance_m / path_m;
    double high_gain = 1;
    if (listener->room->head) {
        // The delay around a sphere and its shadow, from Brown and Duda, 1998.
        const double facing = fmax(-1, fmin(1, listener->side * x_m / path_m));
        const double angle = acos(facing);
        path_m += listener->radius_m * (facing > 0 ? -facing : angle - M_PI_2);
        high_gain = 1.05 + 0.95 * cos(1.2 * angle);
    }
    const double step =
        listener->zero_step + (path_m - listener->distance_m) * listener->steps_per_m;
    add_impulse(&listener->plain, step, gain);
    if (listener->room->head)
        add_impulse(&listener->shadow, step, gain * (high_gain - 1));
}

// Where the image behind |n| walls lies on one axis, from the centre.
static double image_offset_m(const struct listener *listener, int axis, int n)
{
    const double size_m = listener->room->size_m[axis], source_m = listener->source_m[axis];
    return n * size_m + (n % 2 ? size_m - source_m : source_m) - listener->room->centre_m[axis];
}

static int most_walls(const struct listener *listener, int axis)
{
    return listener->room->t60_s > 0 ? (int)(listener->reach_m / listener->room->size_m[axis]) + 1
                                     : 0;
}

static void add_row_of_images(const struct listener *listener, double across_m2, double gain)
{
    const double reach_m2 = listener->reach_m * listener->reach_m;
    const int most = most_walls(listener, 0);
    for (int n = 0; n <= most; n++) {
        for (int sign = n ? -1 : 1; sign <= 1; sign += 2) {
            const double x_m = image_offset_m(listener, 0, sign * n);
            if (x_m * x_m + across_m2 <= reach_m2)
                add_image(listener, x_m, across_m2, gain);
        }
        gain *= listener->reflection;
    }
}

static void add_images(const struct listener *listener)
{
    const int most_y = most_walls(listener, 1), most_z = most_walls(listener, 2);
    for (int y = -most_y; y <= most_y; y++)
        for (int z = -most_z; z <= most_z; z++) {
            const double y_m = image_offset_m(listener, 1, y) - listener->place_m[1],
                         z_m = image_offset_m(listener, 2, z) - listener->place_m[2];
            add_row_of_images(listener, y_m * y_m + z_m * z_m,
                              pow(listener->reflection, abs(y) + abs(z)));
        }
}

// Passes the shadow through a first-order high-pass at 2c / radius.
static void add_shadow(const struct listener *listener)
{
    const double share = 1 - exp(-2 / (listener->radius_m * listener->steps_per_m));
    double low = 0;
    for (size_t i = 0; i < listener->shadow.n_frames; i++) {
        low += share * (listener->shadow.samples[i] - low);
        listener->plain.samples[i] += (float)(listener->shadow.samples[i] - low);
    }
}

static bool listen(struct listener listener, size_t n_frames, struct gj_clip *taps,
                   struct gj_error *error)
{
    const size_t n_steps = n_frames * OVERSAMPLING;
    const bool ready = gj_clip_extend(&listener.plain, n_steps, error) &&
                       gj_clip_extend(&listener.shadow, listener.room->head ? n_steps : 0, error);
    if (ready) {
        add_images(&listener);
        add_shadow(&listener);
    }
    gj_clip_free(&listener.shadow);
    *taps = listener.plain;
    return ready && gj_clip_resample(taps, OVERSAMPLING, 1, error);
}

static bool check_geometry(const struct listener *listener, double angle_deg,
                           struct gj_error *error)
{
    const struct gj_room *room = listener->room;
    const double *size_m = room->size_m;
    if (listener->distance_m < 1.2 * listener->radius_m)
        return gj_fail(error, "a source at %g m is too near for microphones %g cm apart",
                       listener->distance_m, 200 * listener->radius_m);
    if (room->t60_s == 0)
        return true;
    for (int axis = 0; axis < 3; axis++)
        if (listener->source_m[axis] <= 0 || listener->source_m[axis] >= size_m[axis])
            return gj_fail(error,
                           "a source at %g m and %g degrees is outside the %g x %g x %g m room",
                           listener->distance_m, angle_deg, size_m[0], size_m[1], size_m[2]);
    const double reach_m = cbrt(MOST_IMAGES * size_m[0] * size_m[1] * size_m[2] * 0.75 / M_PI);
    if (listener->reach_m > reach_m)
        return gj_fail(error, "a room of this size can be simulated up to a T60 of %.1f s",
                       floor(10 * (reach_m - listener->distance_m) / GJ_SOUND_M_PER_S) / 10);
    return true;
}

bool gj_room_response(const struct gj_room *room, int rate, double angle_deg, double distance_m,
                      struct gj_response_pair *response, struct gj_error *error)
{
    const double angle = angle_deg * M_PI / 180, frames_per_m = rate / GJ_SOUND_M_PER_S;
    const double radius_m = radius_of(room);
    *response =
        (struct gj_response_pair){.lead = GJ_SINC_REACH + (int)ceil(radius_m * frames_per_m)};
    struct listener listener = {
        .room = room,
        .source_m = {room->centre_m[0] + distance_m * sin(angle),
                     room->centre_m[1] + distance_m * cos(angle), room->centre_m[2]},
        .distance_m = distance_m,
        .reflection = room->t60_s > 0 ? wall_reflection(room) : 0,
        .reach_m = distance_m + radius_m + room->t60_s * GJ_SOUND_M_PER_S,
        .radius_m = radius_m,
        .steps_per_m = frames_per_m * OVERSAMPLING,
        .zero_step = response->lead * OVERSAMPLING,
    };
    if (!check_geometry(&listener, angle_deg, error))
        return false;
    // Leaves room for the way around the head, and for its shadow to die away.
    const size_t n_frames =
        2 * response->lead + (size_t)(room->t60_s * rate + 8 * radius_m * frames_per_m);
    for (int mic = 0; mic < 2; mic++) {
        listener.side = mic ? 1 : -1;
        listener.place_m[0] = listener.side * radius_m;
        if (room->array)
            find_place(room->array, gj_room_microphone(room, mic), listener.place_m);
        if (!listen(listener, n_frames, &response->taps[mic], error))
            return false;
    }
    return true;
}
