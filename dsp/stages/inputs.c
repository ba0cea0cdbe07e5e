#include "dsp/stages/inputs.h"

#include <math.h>

#define DC_CORNER_HZ 4.0
#define MEND_FADE_S 0.02
#define POWER_RATE 0.3F // a time constant of three ticks
#define USUAL_RATE 0.004F
#define FIRST_USUAL_POWER 1e-4F

// Gain knobs and a head's shadow make up to 20 dB; a microphone 30 dB down is not working.
#define DEAD_RATIO 1e-3F
#define REVIVED_RATIO 4e-3F
#define IDENTICAL_RATIO 1e-6F
#define SILENT_POWER 1e-12F
#define FALLEN_RATIO 0.01F
enum { DEATH_SUSPICION = 250, FALLEN_SUSPICION = 20 }; // the second is per tick

void gj_inputs_init(struct gj_inputs *inputs, struct gj_arena *arena, const struct gj_grid *grid,
                    float limit, bool reversed)
{
    *inputs = (struct gj_inputs){
        .signal = gj_signal_kernels_for(gj_isa_best()),
        .array = gj_array_kernels_for(gj_isa_best()),
        .grid = *grid,
        .limit = limit,
        .dc_step = 2 * M_PI * DC_CORNER_HZ / grid->rate,
        .usual_power = {FIRST_USUAL_POWER, FIRST_USUAL_POWER},
        .reversed = reversed,
    };
    gj_fade_init(&inputs->sign, 1);
    for (int mic = 0; mic < 2; mic++) {
        gj_history_init(&inputs->heard[mic], arena, grid->tick + GJ_MAX_CHUNK);
        gj_fade_init(&inputs->replace[mic], 0);
    }
}

static void aim_fades(struct gj_inputs *inputs)
{
    const int frames = (int)gj_grid_frames(&inputs->grid, MEND_FADE_S);
    gj_fade_to(&inputs->sign, inputs->mend && inputs->reversed ? -1 : 1, frames);
    for (int mic = 0; mic < 2; mic++)
        gj_fade_to(&inputs->replace[mic], inputs->mend && inputs->dead[mic], frames);
}

void gj_inputs_retune(struct gj_inputs *inputs, const struct gj_settings *settings)
{
    inputs->remove_dc = settings->condition;
    inputs->mend = settings->protect;
    aim_fades(inputs);
}

void gj_inputs_reverse(struct gj_inputs *inputs, bool reversed)
{
    inputs->reversed = reversed;
    aim_fades(inputs);
}

// Both microphones in one loop, so that their two recursions overlap.
static void remove_dc(double dc[2], double step, float *first, float *second, size_t n_frames)
{
    const double keep = 1 - step;
    double dc_first = dc[0], dc_second = dc[1];
    for (size_t i = 0; i < n_frames; i++) {
        dc_first = keep * dc_first + step * first[i];
        dc_second = keep * dc_second + step * second[i];
        first[i] -= (float)dc_first;
        second[i] -= (float)dc_second;
    }
    dc[0] = dc_first;
    dc[1] = dc_second;
}

void gj_inputs_clean(struct gj_inputs *inputs, int path, const float *const in[2],
                     float clean[2][GJ_CHUNK_ROOM], size_t n_frames)
{
    for (int mic = 0; mic < 2; mic++)
        inputs->signal->clean(clean[mic], in[mic], inputs->limit, n_frames);
    if (inputs->remove_dc)
        remove_dc(inputs->dc[path], inputs->dc_step, clean[0], clean[1], n_frames);
    for (int mic = 0; mic < 2 && path == GJ_PATH_MAIN; mic++)
        gj_history_push(&inputs->heard[mic], clean[mic], n_frames);
}

void gj_inputs_mend(const struct gj_inputs *inputs, float clean[2][GJ_CHUNK_ROOM],
                    struct gj_history mics[2], size_t n_frames)
{
    float scratch[GJ_MAX_CHUNK];
    const float *both[2] = {clean[0], gj_fade_scale(&inputs->sign, clean[1], clean[1], n_frames)};
    for (int mic = 0; mic < 2; mic++)
        gj_history_push(
            &mics[mic],
            gj_fade_blend(&inputs->replace[mic], both[mic], both[1 - mic], scratch, n_frames),
            n_frames);
}

void gj_inputs_advance(struct gj_inputs *inputs, size_t n_frames)
{
    gj_fade_advance(&inputs->sign, n_frames);
    for (int mic = 0; mic < 2; mic++)
        gj_fade_advance(&inputs->replace[mic], n_frames);
}

static void measure(struct gj_inputs *inputs)
{
    const size_t count = inputs->grid.tick;
    const float *heard[2] = {gj_history_last(&inputs->heard[0], count),
                             gj_history_last(&inputs->heard[1], count)};
    float difference = -2 * inputs->array->dot(heard[0], heard[1], count) / (float)count;
    for (int mic = 0; mic < 2; mic++) {
        const float power = inputs->array->dot(heard[mic], heard[mic], count) / (float)count;
        inputs->power[mic] += POWER_RATE * (power - inputs->power[mic]);
        inputs->usual_power[mic] += USUAL_RATE * (power - inputs->usual_power[mic]);
        difference += power;
    }
    inputs->difference_power += POWER_RATE * (difference - inputs->difference_power);
}

// Wind or a knock on one microphone leaves the other far behind too, but as loud as it was. So a
// microphone that has not fallen is given a second.
static void look_for_death(struct gj_inputs *inputs, int weaker, bool audible)
{
    const float *power = inputs->power;
    if (!audible || power[weaker] >= DEAD_RATIO * power[1 - weaker]) {
        inputs->suspicion -= inputs->suspicion > 0;
        return;
    }
    const bool fallen = power[weaker] <= FALLEN_RATIO * inputs->usual_power[weaker];
    inputs->suspicion += fallen ? FALLEN_SUSPICION : 1;
    if (inputs->suspicion < DEATH_SUSPICION)
        return;
    inputs->suspicion = DEATH_SUSPICION - 1;
    inputs->dead[weaker] = true;
    inputs->dead[1 - weaker] = false;
    inputs->power_at_death = power[weaker] + SILENT_POWER * DEAD_RATIO;
}

void gj_inputs_tick(struct gj_inputs *inputs)
{
    measure(inputs);
    const float *power = inputs->power;
    const int weaker = power[1] < power[0];
    const bool audible = power[1 - weaker] > SILENT_POWER;
    if (audible)
        inputs->identical = inputs->difference_power < IDENTICAL_RATIO * power[weaker];

    // A dead input still hisses, so in a quiet room the two can be close: it must also have risen.
    for (int mic = 0; mic < 2; mic++) {
        if (inputs->dead[mic] && power[mic] > REVIVED_RATIO * power[1 - mic] &&
            power[mic] > 4 * inputs->power_at_death) {
            inputs->dead[mic] = false;
            inputs->suspicion = 0;
        }
    }
    look_for_death(inputs, weaker, audible);
    aim_fades(inputs);
}
