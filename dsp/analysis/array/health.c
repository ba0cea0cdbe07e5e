#include "dsp/analysis/array/health.h"

#include "dsp/base/scalar.h"
#include "dsp/base/settings.h"

#include <sys/param.h>

// Under about 150 Hz are hum and wind. The treble starts at 1 kHz.
enum { FIRST_BIN = 5, FEWEST_BINS = 3, TREBLE_BIN = 32 };
enum { SILENT_HOPS = 3, SETTLING_HOPS = 30 };

#define KEEP 0.97F // half a second
#define QUICKER 4  // a copy shows at once
#define DEAD_RATIO 1e-4F

// Mean cosines. A verdict stands until its figure has come back by MARGIN.
#define COPIED 0.998F
#define RELATED 0.6F
#define UNRELATED 0.25F
#define MARGIN 2

void gj_health_init(struct gj_health *health, const struct gj_grid *grid,
                    const struct gj_geometry *geometry)
{
    *health =
        (struct gj_health){.array = gj_array_kernels_for(gj_isa_best()), .count = geometry->count};
    for (int mic = 0; mic < health->count; mic++) {
        health->signs[mic] = 1;
        for (int other = 0; other < mic; other++) {
            const double fifth_hz =
                GJ_SOUND_M_PER_S / 5 / gj_geometry_distance_m(geometry, mic, other);
            health->bass_bins[mic][other] =
                MAX(FIRST_BIN + FEWEST_BINS, MIN(TREBLE_BIN, gj_grid_bin(grid, fifth_hz)));
        }
    }
}

static float product(const struct gj_health *health, struct gj_spectrum a, struct gj_spectrum b,
                     size_t first, size_t end)
{
    return (health->array->dot(a.re + first, b.re + first, end - first) +
            health->array->dot(a.im + first, b.im + first, end - first)) /
           (float)(end - first);
}

// Returns the second highest power, which a knock on one microphone leaves as it is.
static float time_silences(struct gj_health *health, const struct gj_spectrum *spectra)
{
    float powers[GJ_MOST_MICROPHONES], highest = 0, second = 0;
    for (int mic = 0; mic < health->count; mic++) {
        powers[mic] = product(health, spectra[mic], spectra[mic], FIRST_BIN, GJ_HEALTH_BINS);
        second = gj_larger(second, gj_smaller(highest, powers[mic]));
        highest = gj_larger(highest, powers[mic]);
    }
    const float least = DEAD_RATIO * gj_larger(second, DEAD_RATIO * highest);
    for (int mic = 0; mic < health->count; mic++) {
        int *hops = &health->silent_hops[mic];
        const bool silent = powers[mic] < (*hops == SILENT_HOPS ? 5 * MARGIN : 1) * least;
        *hops = silent ? MIN(*hops + 1, SILENT_HOPS) : 0;
    }
    return second;
}

static void compare(struct gj_health *health, const struct gj_spectrum *phases, float weight)
{
    health->weight = KEEP * health->weight + weight;
    const float rate = weight / (health->weight + GJ_TINY_POWER);
    for (int a = 0; a < health->count; a++) {
        for (int b = 0; b < a; b++) {
            if (health->silent_hops[a] > 0 || health->silent_hops[b] > 0)
                continue;
            const float bass =
                product(health, phases[a], phases[b], FIRST_BIN, health->bass_bins[a][b]);
            const float treble = product(health, phases[a], phases[b], TREBLE_BIN, GJ_HEALTH_BINS);
            health->bass[b][a] = health->bass[a][b] += rate * (bass - health->bass[a][b]);
            health->treble[a][b] += gj_smaller(1, QUICKER * rate) * (treble - health->treble[a][b]);
        }
    }
}

static bool is_own(const struct gj_health *health, int mic)
{
    const enum gj_input_fault fault = health->inputs[mic].fault;
    return fault != GJ_INPUT_DEAD && fault != GJ_INPUT_COPIED;
}

// The best with any other but `without`.
static float agreement(const struct gj_health *health, int mic, int without)
{
    float best = 0;
    for (int other = 0; other < health->count; other++)
        if (other != without && is_own(health, other))
            best = gj_larger(best, fabsf(health->bass[mic][other]));
    return best;
}

// Where there is only hiss, none agrees with another, and none is singled out.
static bool is_unrelated(const struct gj_health *health, int mic)
{
    const float own = agreement(health, mic, mic);
    if (health->inputs[mic].fault == GJ_INPUT_UNRELATED)
        return own < MARGIN * UNRELATED;
    float others = 0;
    for (int other = 0; other < health->count; other++)
        if (other != mic && is_own(health, other))
            others = gj_larger(others, agreement(health, other, mic));
    return own < UNRELATED && others > RELATED;
}

static bool is_reversed(const struct gj_health *health, int mic)
{
    float vote = 0;
    for (int other = 0; other < health->count; other++)
        vote += health->signs[other] * health->bass[mic][other];
    return vote < (health->inputs[mic].fault == GJ_INPUT_REVERSED ? 1 : -1) * RELATED;
}

static struct gj_input_report verdict(const struct gj_health *health, int mic)
{
    if (health->silent_hops[mic] == SILENT_HOPS)
        return (struct gj_input_report){.fault = GJ_INPUT_DEAD};
    if (health->hops < SETTLING_HOPS)
        return (struct gj_input_report){.fault = GJ_INPUT_SOUND};
    const float slack =
        (health->inputs[mic].fault == GJ_INPUT_COPIED ? 5 * MARGIN : 1) * (1 - COPIED);
    for (int other = 0; other < mic; other++)
        if (is_own(health, other) && fabsf(health->treble[mic][other]) > 1 - slack)
            return (struct gj_input_report){GJ_INPUT_COPIED, other};
    return (struct gj_input_report){.fault = is_unrelated(health, mic)  ? GJ_INPUT_UNRELATED
                                             : is_reversed(health, mic) ? GJ_INPUT_REVERSED
                                                                        : GJ_INPUT_SOUND};
}

// While most are turned over, it is the others that are reversed.
static void follow_majority(struct gj_health *health)
{
    float total = 0;
    for (int mic = 0; mic < health->count; mic++)
        total += health->signs[mic];
    for (int mic = 0; mic < health->count && total < 0; mic++) {
        health->signs[mic] = -health->signs[mic];
        if (health->signs[mic] != 0)
            health->inputs[mic].fault = health->signs[mic] < 0 ? GJ_INPUT_REVERSED : GJ_INPUT_SOUND;
    }
}

bool gj_health_judge(struct gj_health *health, const struct gj_spectrum *spectra,
                     const struct gj_spectrum *phases)
{
    compare(health, phases, sqrtf(time_silences(health, spectra)));
    health->hops += health->hops < SETTLING_HOPS;
    bool changed = false;
    for (int mic = 0; mic < health->count; mic++) {
        const enum gj_input_fault fault = (health->inputs[mic] = verdict(health, mic)).fault;
        const float sign = (float)((fault == GJ_INPUT_SOUND) - (fault == GJ_INPUT_REVERSED));
        changed |= sign != health->signs[mic];
        health->signs[mic] = sign;
    }
    follow_majority(health);
    return changed;
}
