#include "dsp/stages/leveller.h"

#include "dsp/base/scalar.h"

#include <string.h>

#define LUFS_OFFSET_DB 0.691
#define SPEAKING 0.6F
#define SAME_PLACE_S 40e-6 // about 8° on a pair of 10 cm
#define MOMENT_RATE 0.16F
#define MOST_GAIN_DB 30.0F

// The usual loudness is a mean over so many hops of speech, and never further than this factor from
// that of the last second's. So it stays still under one voice, and soon follows another.
enum { USUAL_HOPS = 400 };
#define LEEWAY 1.6F

// A moment may pass the target by this much, as a stressed syllable does. More is someone louder.
#define MOST_OVER 6.0F

// Hops of speech before a new place sets the gain, and how far that may rise in a hop: at a place
// that is known, and at first.
enum { FEWEST_HOPS = 12 };
#define RISE_DB 3.0F
#define FIRST_RISE_DB 0.5F

void gj_leveller_init(struct gj_leveller *leveller, const struct gj_grid *grid)
{
    const double shelf = pow(10, 4.0 / 20);
    *leveller = (struct gj_leveller){
        .grid = *grid,
        .weighting = {gj_biquad_for(1682 / grid->rate, 0.7072, shelf, sqrt(shelf), 1),
                      gj_biquad_for(38.1 / grid->rate, 0.5003, 1, 0, 0)},
    };
    gj_fade_init(&leveller->gain, 1);
}

static void set_gain(struct gj_leveller *leveller, float gain_db)
{
    leveller->gain_db = gain_db;
    gj_fade_to(&leveller->gain, powf(10, gain_db / 20), (int)leveller->grid.hop);
}

void gj_leveller_retune(struct gj_leveller *leveller, double level_lufs)
{
    leveller->target = level_lufs < 0 ? (float)pow(10, (level_lufs + LUFS_OFFSET_DB) / 10) : 0;
    if (leveller->target == 0)
        set_gain(leveller, 0);
}

bool gj_leveller_busy(const struct gj_leveller *leveller)
{
    return leveller->target > 0;
}

void gj_leveller_listen(struct gj_leveller *leveller, const float *voice, size_t n_frames)
{
    if (!gj_leveller_busy(leveller))
        return;
    struct gj_biquad shelf = leveller->weighting[0], cut = leveller->weighting[1];
    double energy = leveller->energy;
    for (size_t i = 0; i < n_frames; i++) {
        const double weighted = gj_biquad_run(&cut, gj_biquad_run(&shelf, voice[i]));
        energy += weighted * weighted;
    }
    leveller->weighting[0] = shelf;
    leveller->weighting[1] = cut;
    leveller->energy = energy;
}

// A talker who moves a little takes their place along.
static struct gj_place *go_to(struct gj_leveller *leveller, double lead_s)
{
    struct gj_place *places = leveller->places;
    int at = 0;
    while (at < GJ_LEVELLER_PLACES - 1 && fabs(places[at].lead_s - lead_s) > SAME_PLACE_S)
        at++;
    const bool known = fabs(places[at].lead_s - lead_s) <= SAME_PLACE_S;
    const struct gj_place place = known ? places[at] : (struct gj_place){0};
    memmove(places + 1, places, (size_t)at * sizeof *places);
    places[0] = place;
    places[0].lead_s = lead_s;
    return places;
}

static void learn(struct gj_place *place, float power)
{
    place->recent[place->next] = power;
    place->next = (place->next + 1) % GJ_LEVELLER_HOPS;
    place->hops += place->hops < USUAL_HOPS;
    float lately = 0;
    for (int i = 0; i < GJ_LEVELLER_HOPS; i++)
        lately += place->recent[i];
    lately /= (float)(place->hops < GJ_LEVELLER_HOPS ? place->hops : GJ_LEVELLER_HOPS);
    place->usual += (power - place->usual) / (float)place->hops;
    place->usual = gj_clip(place->usual, lately / LEEWAY, lately * LEEWAY);
}

void gj_leveller_follow(struct gj_leveller *leveller, const struct gj_cues *cues)
{
    if (!gj_leveller_busy(leveller))
        return;
    const float power = (float)(leveller->energy / (double)leveller->grid.hop);
    leveller->energy = 0;
    leveller->moment += MOMENT_RATE * (power - leveller->moment);
    float gain_db = leveller->gain_db;
    if (cues->speaking > SPEAKING) {
        struct gj_place *place = go_to(leveller, cues->lead_s);
        learn(place, power);
        const float rise_db = place->hops < GJ_LEVELLER_HOPS ? FIRST_RISE_DB : RISE_DB;
        if (place->hops >= FEWEST_HOPS)
            gain_db = gj_smaller(gain_db + rise_db,
                                 10 * log10f(leveller->target / (place->usual + GJ_TINY_POWER)));
    }
    const float most_db =
        10 * log10f(MOST_OVER * leveller->target / (leveller->moment + GJ_TINY_POWER));
    set_gain(leveller, gj_clip(gj_smaller(gain_db, most_db), -MOST_GAIN_DB, MOST_GAIN_DB));
}
