#include "dsp/analysis/tracker.h"

#include "dsp/base/delays.h"
#include "dsp/base/scalar.h"

#include <string.h>

#define RATE 0.2F     // each hop: of the activity, and of following a move
#define SLACK_S 20e-6 // the blocker takes up a smaller move
#define STEP_S 90e-6  // a voice this near is the talker, who has moved
#define MEMORY_S 10.0F

// An estimated spacing may be this much too small, which makes every angle too wide.
#define ESTIMATED_MARGIN 1.3
#define TOLD_MARGIN 1.05
#define FURTHER_OUT 0.25 // of the beam's half width

// Clear speech: what makes a voice a person for the moment, and what establishes the beam for good.
// It drains faster than music or a crowd can add to it.
#define CLEAR 0.6F
#define GLIMPSE_S 0.1F
#define PERSON_S 0.3F
#define ESTABLISHED_S 1.5F
#define DRAIN 0.1F
#define FAR_WEAKER 0.03F // in power
#define RISE 3           // a voice's power is that of its louder moments

// A rival has spoken over the talker for this share of its time, and for this long. At each turn
// of a conversation two voices seem to overlap for half of that.
#define RIVAL_SHARE 0.15F
#define RIVAL_S 0.33F
#define REMOVAL_RATIO 40 // seconds of removing voices for each in which one is heard

// The talker's pause after which a lesser voice takes the steering, or a rival is kept again.
#define LONG_PAUSE_S 2.0F

// Sightings of another voice at one place: enough to count, and to be more than the talker's own
// move.
#define STEADY 1.6F
#define LASTING 4.5F
#define SIGHTINGS_KEPT 0.93F // each hop

double gj_beam_angle_deg(const struct gj_beam *beam, double lead_s)
{
    return gj_compass_angle_deg(&beam->compass, lead_s, beam->centre_deg);
}

// From the middle of the beam, as a share of its half width.
static double offset_of(const struct gj_beam *beam, double lead_s)
{
    if (!beam->compass.round && beam->width_deg >= 180)
        return 0;
    return 2 * fabs(remainder(gj_beam_angle_deg(beam, lead_s) - beam->centre_deg, 360)) /
           beam->width_deg;
}

static bool holds(const struct gj_beam *beam, double lead_s)
{
    return offset_of(beam, lead_s) <= 1;
}

bool gj_beam_may_hold(const struct gj_beam *beam, double lead_s)
{
    if (beam->compass.round)
        return offset_of(beam, lead_s) <= TOLD_MARGIN * TOLD_MARGIN;
    const double margin = beam->spacing_told ? TOLD_MARGIN : ESTIMATED_MARGIN;
    return holds(beam, lead_s) || holds(beam, lead_s / margin);
}

// A channel that is late puts a voice where no direction would.
static bool is_impossible(const struct gj_beam *beam, double lead_s)
{
    return !beam->compass.round &&
           fabs(lead_s) > gj_lead_s(90, ESTIMATED_MARGIN * ESTIMATED_MARGIN * beam->compass.metres);
}

static bool is_further_out(const struct gj_beam *beam, double lead_s, double than_s)
{
    return offset_of(beam, lead_s) > fmax(FURTHER_OUT, offset_of(beam, than_s)) + FURTHER_OUT;
}

static double way_s(const struct gj_tracker *tracker, double from_s, double to_s)
{
    return gj_compass_way_s(&tracker->beam.compass, from_s, to_s);
}

// A share of the way from one place to another.
static double toward(const struct gj_tracker *tracker, double from_s, double to_s, double share)
{
    return way_s(tracker, 0, from_s + share * way_s(tracker, from_s, to_s));
}

void gj_tracker_init(struct gj_tracker *tracker, struct gj_arena *arena, const struct gj_gcc *gcc,
                     double hop_s)
{
    *tracker = (struct gj_tracker){.hop_s = (float)hop_s, .keep_every_voice = true};
    gj_localiser_init(&tracker->localiser, arena, gcc);
}

static void steer(struct gj_tracker *tracker, double lead_s)
{
    const double longest_s =
        tracker->beam.compass.round ? INFINITY : gj_lead_s(90, GJ_MAX_SPACING_CM / 100);
    tracker->lead_s = fmax(-longest_s, fmin(lead_s, longest_s));
}

void gj_tracker_place(struct gj_tracker *tracker, double lead_s)
{
    steer(tracker, lead_s);
    tracker->voices->lead_s = lead_s;
    tracker->activity = 0.5F + RATE / 2;
    tracker->pause_s = 0;
    for (int i = 0; i < GJ_MOST_VOICES; i++)
        tracker->voices[i].sightings = 0;
    gj_localiser_forget(&tracker->localiser);
}

static void forget_voices(struct gj_tracker *tracker)
{
    memset(tracker->voices, 0, sizeof tracker->voices);
    gj_tracker_place(tracker, gj_compass_lead_s(&tracker->beam.compass, tracker->beam.centre_deg));
    tracker->removal_s = tracker->outside_s = tracker->inside_power = 0;
    tracker->waiting = tracker->found = false;
    tracker->keep_every_voice = true;
}

void gj_tracker_reset(struct gj_tracker *tracker)
{
    forget_voices(tracker);
    tracker->established = false;
}

void gj_tracker_establish(struct gj_tracker *tracker)
{
    tracker->established = true;
    tracker->inside_power = 0;
}

void gj_tracker_set_beam(struct gj_tracker *tracker, const struct gj_beam *beam)
{
    const struct gj_beam old = tracker->beam;
    tracker->beam = *beam;
    const bool retold = beam->spacing_told && beam->compass.metres != old.compass.metres;
    if (beam->centre_deg != old.centre_deg ||
        (retold && gj_compass_lead_s(&beam->compass, beam->centre_deg) != 0))
        forget_voices(tracker);
    else if (beam->width_deg != old.width_deg)
        tracker->removal_s = tracker->outside_s = 0;
}

static void note_outside(struct gj_tracker *tracker, double lead_s, bool kept)
{
    tracker->outside_s = MEMORY_S / 2;
    tracker->outside_lead_s = lead_s;
    tracker->outside_kept = kept;
}

static void hear(const struct gj_tracker *tracker, struct gj_voice *voice,
                 const struct gj_sighting *seen)
{
    const float hop_s = tracker->hop_s, keep = 1 - hop_s / MEMORY_S;
    // A crowd seems clear whenever someone speaks over it.
    const bool clear = seen->clarity > CLEAR && voice->clarity > 0.75F * CLEAR;
    voice->sightings++;
    voice->silent_s = 0;
    voice->spoken_s = keep * voice->spoken_s + hop_s;
    voice->overlap_s *= keep;
    voice->clear_s = gj_smaller(voice->clear_s + (float)clear * hop_s, 2 * ESTABLISHED_S);
    const float rate = hop_s / gj_smaller(voice->spoken_s, ESTABLISHED_S);
    voice->power += gj_smaller(1, seen->power > voice->power ? RISE * rate : rate / RISE) *
                    (seen->power - voice->power);
    voice->clarity += hop_s / voice->spoken_s * (seen->clarity - voice->clarity);
    voice->lead_s = toward(tracker, voice->lead_s, seen->lead_s, RATE / 4);
}

// The other voice that is known at a place, or NULL.
static struct gj_voice *known_at(struct gj_tracker *tracker, double lead_s)
{
    const double near_s = fmax(GJ_SAME_PLACE_S, gj_lead_s(10, tracker->beam.compass.metres));
    for (struct gj_voice *voice = tracker->voices + 1; voice < tracker->voices + GJ_MOST_VOICES;
         voice++)
        if (voice->spoken_s > 0 && fabs(way_s(tracker, voice->lead_s, lead_s)) < near_s)
            return voice;
    return NULL;
}

// A new voice takes over from the one that has least to be known by.
static struct gj_voice *voice_at(struct gj_tracker *tracker, double lead_s)
{
    struct gj_voice *known = known_at(tracker, lead_s), *least = &tracker->voices[1];
    if (known)
        return known;
    for (struct gj_voice *voice = least; voice < tracker->voices + GJ_MOST_VOICES; voice++)
        if (voice->spoken_s * (1 + least->silent_s) < least->spoken_s * (1 + voice->silent_s))
            least = voice;
    *least = (struct gj_voice){.lead_s = lead_s};
    return least;
}

static bool is_person(const struct gj_voice *voice)
{
    return voice->clear_s > PERSON_S;
}

static bool is_far_weaker(float power, const struct gj_voice *than)
{
    return power < FAR_WEAKER * than->power;
}

// In much noise no speech is clear, but one voice can still be about as strong and as clear.
static bool counts_against(const struct gj_voice *voice, const struct gj_voice *other)
{
    if (is_person(voice))
        return !is_far_weaker(voice->power, other);
    return voice->spoken_s > ESTABLISHED_S && other->spoken_s > GLIMPSE_S &&
           2 * voice->power > other->power &&
           voice->clarity > gj_larger(other->clarity, CLEAR / 2) / 2;
}

static bool is_speech(const struct gj_voice *voice, const struct gj_voice *other)
{
    return voice->clear_s > GLIMPSE_S || counts_against(voice, other);
}

static bool is_rival(const struct gj_voice *voice)
{
    return voice->rival || voice->overlap_s > gj_larger(RIVAL_S, RIVAL_SHARE * voice->spoken_s);
}

// Whether someone has really spoken inside the beam, as against this voice.
static bool is_beam_taken(const struct gj_tracker *tracker, const struct gj_voice *against)
{
    const struct gj_voice *talker = tracker->voices;
    if (gj_beam_may_hold(&tracker->beam, talker->lead_s) && counts_against(talker, against))
        return true;
    return tracker->established &&
           (tracker->inside_power == 0 || !is_far_weaker(tracker->inside_power, against));
}

static bool is_unwanted(const struct gj_tracker *tracker, const struct gj_voice *voice)
{
    const struct gj_beam *beam = &tracker->beam;
    if (holds(beam, voice->lead_s) || !is_further_out(beam, voice->lead_s, tracker->lead_s) ||
        !is_beam_taken(tracker, voice))
        return false;
    const bool sure = !voice->inside && !gj_beam_may_hold(beam, voice->lead_s) &&
                      gj_beam_may_hold(beam, tracker->lead_s) &&
                      !is_impossible(beam, voice->lead_s);
    return sure || (is_rival(voice) && tracker->pause_s < LONG_PAUSE_S);
}

// As a person is against music.
static bool is_plainly_better(const struct gj_voice *voice, const struct gj_voice *other)
{
    if (other->clear_s > GLIMPSE_S || other->power > voice->power)
        return is_person(voice) && is_far_weaker(other->power, voice);
    return is_person(voice) || (voice->power > 2 * other->power && voice->clarity > other->clarity);
}

// Of two voices that are both wanted, whether the first has the better claim to the steering.
static bool outranks(const struct gj_tracker *tracker, const struct gj_voice *voice,
                     const struct gj_voice *other)
{
    return is_plainly_better(voice, other) ||
           (!is_plainly_better(other, voice) && voice->spoken_s > GLIMPSE_S &&
            is_further_out(&tracker->beam, other->lead_s, voice->lead_s));
}

static void establish_by(struct gj_tracker *tracker, struct gj_voice *talker)
{
    if (talker->clear_s < ESTABLISHED_S || !holds(&tracker->beam, talker->lead_s))
        return;
    for (int i = 1; i < GJ_MOST_VOICES; i++)
        if (is_person(&tracker->voices[i]) && is_far_weaker(talker->power, &tracker->voices[i]))
            return;
    if (!tracker->established || tracker->inside_power > 0)
        tracker->inside_power = talker->power;
    tracker->established = talker->inside = true;
}

static void follow_talker(struct gj_tracker *tracker, const struct gj_sighting *seen)
{
    struct gj_voice *talker = tracker->voices;
    hear(tracker, talker, seen);
    if (fabs(way_s(tracker, tracker->lead_s, seen->lead_s)) > SLACK_S &&
        fabs(way_s(tracker, tracker->lead_s, talker->lead_s)) > 0.75 * SLACK_S)
        steer(tracker, toward(tracker, tracker->lead_s, seen->lead_s, RATE));
    if (talker->spoken_s < PERSON_S)
        return;
    tracker->found = true;
    establish_by(tracker, talker);
    if (!holds(&tracker->beam, tracker->lead_s))
        note_outside(tracker, tracker->lead_s, true);
}

// Whether a wanted voice is to take the steering from the talker.
static bool is_its_turn(const struct gj_tracker *tracker, const struct gj_voice *voice)
{
    const bool lasting = voice->sightings > LASTING, inside = holds(&tracker->beam, voice->lead_s);
    // A loud noise has some bins that are mistaken for a voice.
    if (!inside && !(lasting && voice->clarity > CLEAR / 4))
        return false;
    if (!outranks(tracker, tracker->voices, voice))
        return tracker->pause_s > 0 || (lasting && outranks(tracker, voice, tracker->voices));
    const float outside_s = is_person(voice) ? LONG_PAUSE_S / 2 : LONG_PAUSE_S;
    return lasting &&
           tracker->pause_s > (inside && voice->clarity > CLEAR / 2 ? PERSON_S : outside_s);
}

static void remove_voice(struct gj_tracker *tracker, struct gj_voice *voice, float heard_s)
{
    voice->rival = true;
    note_outside(tracker, voice->lead_s, false);
    tracker->removal_s = gj_smaller(2 * MEMORY_S, tracker->removal_s + REMOVAL_RATIO * heard_s);
}

// A voice that was kept until the talker had really spoken need not be placed once more, which
// under the talker can take seconds.
static void review_voices(struct gj_tracker *tracker)
{
    for (struct gj_voice *voice = tracker->voices + 1; voice < tracker->voices + GJ_MOST_VOICES;
         voice++)
        if (!voice->rival && voice->spoken_s > GLIMPSE_S && voice->silent_s < LONG_PAUSE_S &&
            is_unwanted(tracker, voice))
            remove_voice(tracker, voice, GLIMPSE_S);
}

// Returns whether the voice is a wanted one that had to be kept without the steering.
static bool meet_other(struct gj_tracker *tracker, const struct gj_sighting *seen)
{
    struct gj_voice *talker = tracker->voices, *voice = voice_at(tracker, seen->lead_s);
    const bool talking = tracker->pause_s == 0;
    hear(tracker, voice, seen);
    if (voice->sightings < STEADY)
        return false;
    if (talking || talker->silent_s < GLIMPSE_S) {
        voice->overlap_s += (float)is_speech(talker, voice) * tracker->hop_s;
        talker->overlap_s += (float)is_speech(voice, talker) * tracker->hop_s;
    }
    // By such steps, a channel that drifts takes the talker out of the beam.
    const bool moved =
        fabs(way_s(tracker, tracker->lead_s, seen->lead_s)) < STEP_S && !is_rival(voice);
    if (!moved && is_unwanted(tracker, voice)) {
        if (voice->spoken_s >= GLIMPSE_S)
            remove_voice(tracker, voice, tracker->hop_s);
        return false;
    }
    const bool lasting = voice->sightings > LASTING;
    // It may be the very voice that was being removed.
    if (voice->spoken_s > GLIMPSE_S && !is_beam_taken(tracker, voice))
        tracker->removal_s = 0;
    // One of a crowd is no more the talker than the next.
    const bool stands_out = voice->clarity > gj_smaller(CLEAR / 4, talker->clarity);
    if (stands_out && ((moved && !talking) || is_its_turn(tracker, voice))) {
        const struct gj_voice last = *talker;
        *talker = moved ? last : *voice;
        *voice = moved ? (struct gj_voice){0} : last;
        talker->rival = false;
        // Those who leave one another the floor are no rivals.
        if (!talking)
            talker->overlap_s = voice->overlap_s = 0;
        gj_tracker_place(tracker, seen->lead_s);
    }
    return !talking || lasting;
}

static void let_time_pass(struct gj_tracker *tracker, bool sounding)
{
    const float hop_s = tracker->hop_s;
    tracker->removal_s = gj_larger(0, tracker->removal_s - hop_s);
    tracker->outside_s = gj_larger(0, tracker->outside_s - hop_s);
    tracker->activity += RATE * ((float)sounding - tracker->activity);
    tracker->pause_s =
        tracker->activity < 0.5F ? gj_smaller(tracker->pause_s + hop_s, MEMORY_S) : 0;
    for (int i = 0; i < GJ_MOST_VOICES; i++) {
        struct gj_voice *voice = &tracker->voices[i];
        voice->sightings *= SIGHTINGS_KEPT;
        voice->silent_s = gj_smaller(voice->silent_s + hop_s, MEMORY_S * MEMORY_S);
        voice->clear_s = gj_larger(0, voice->clear_s - DRAIN * hop_s);
    }
}

void gj_tracker_follow(struct gj_tracker *tracker, const struct gj_gcc *gcc,
                       struct gj_evidence *evidence)
{
    const bool past_rival = tracker->removal_s > MEMORY_S;
    const struct gj_sightings seen =
        gj_localiser_listen(&tracker->localiser, gcc, evidence, tracker->lead_s, past_rival);
    let_time_pass(tracker, seen.sounding);
    if (seen.talker.found)
        follow_talker(tracker, &seen.talker);
    if (tracker->guided)
        return;
    if (seen.talker.found && tracker->removal_s == 0)
        review_voices(tracker);

    // What the canceller leaves of a rival points anywhere. The rival itself is heard on, since it
    // may prove far stronger than the talker.
    const struct gj_voice *known = known_at(tracker, seen.other.lead_s);
    const bool credible = !past_rival || (known && known->rival) ||
                          gj_beam_may_hold(&tracker->beam, seen.other.lead_s);
    tracker->waiting = seen.other.found && credible && meet_other(tracker, &seen.other);
    // Once a rival has been placed, the evidence of two voices at once is enough to go on.
    if (tracker->removal_s > 0 && seen.sounding && evidence->other > 0.6F)
        tracker->removal_s = gj_larger(tracker->removal_s, MEMORY_S / 2);
    tracker->keep_every_voice = tracker->waiting || tracker->removal_s == 0;
}
