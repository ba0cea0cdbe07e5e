#include "dsp/analysis/tracker.h"

#include "dsp/base/delays.h"
#include "dsp/base/scalar.h"
#include "dsp/base/settings.h"

#include <string.h>

#define RATE 0.2F     // each hop: of the activity, and of following a move
#define SLACK_S 20e-6 // the leak takes up a smaller move
#define SMALL_STEP_S 90e-6

// The spacing may be this much wider than we take it to be, which makes every angle too wide.
#define ESTIMATED_MARGIN 1.3
#define TOLD_MARGIN 1.05
#define EDGE 0.55 // of the beam's half width

#define ESTABLISHED_S 0.4F
#define MEMORY_S 10.0F

// A rival has spoken over the talker for this share of its time, and for this long. At each turn
// of a conversation two voices seem to overlap for a third of that.
#define RIVAL_SHARE 0.15F
#define RIVAL_S 0.36F
#define CONTEST_WEIGHT 8 // of speech that goes on after it has had to give way
#define REMOVAL_RATIO 40 // seconds of removing voices for each in which one is heard

// The talker's silence after which a voice near the edge, or a rival, takes the steering.
#define GAP_S 0.35F
#define RIVAL_GAP_S 2.0F

// Sightings of another voice at one place: enough to count, and to be more than the talker's own
// move.
#define STEADY 1.6F
#define LASTING 4.5F
#define SIGHTINGS_KEPT 0.93F // each hop

void gj_tracker_init(struct gj_tracker *tracker, struct gj_arena *arena, const struct gj_gcc *gcc,
                     double hop_s)
{
    *tracker = (struct gj_tracker){.hop_s = (float)hop_s, .keep_every_voice = true};
    gj_localiser_init(&tracker->localiser, arena, gcc);
}

static void steer(struct gj_tracker *tracker, double lead_s)
{
    const double longest_s = gj_lead_s(90, GJ_MAX_SPACING_CM / 100);
    tracker->lead_s = fmax(-longest_s, fmin(lead_s, longest_s));
}

void gj_tracker_place(struct gj_tracker *tracker, double lead_s)
{
    steer(tracker, lead_s);
    tracker->mean_lead_s = lead_s;
    tracker->activity = 0.5F + RATE / 2;
    tracker->heard_s = tracker->silent_s = 0;
    memset(tracker->sightings, 0, sizeof tracker->sightings);
    gj_localiser_forget(&tracker->localiser);
}

void gj_tracker_reset(struct gj_tracker *tracker)
{
    gj_tracker_place(tracker, gj_lead_s(tracker->beam.centre_deg, tracker->beam.spacing_m));
    memset(tracker->spoken_s, 0, sizeof tracker->spoken_s);
    memset(tracker->overlap_s, 0, sizeof tracker->overlap_s);
    tracker->removal_s = tracker->outside_s = tracker->contest_s = 0;
    tracker->waiting = tracker->found = tracker->established = false;
    tracker->keep_every_voice = true;
}

void gj_tracker_set_beam(struct gj_tracker *tracker, const struct gj_beam *beam)
{
    const struct gj_beam old = tracker->beam;
    tracker->beam = *beam;
    const bool retold = beam->spacing_told && beam->spacing_m != old.spacing_m;
    if (beam->centre_deg != old.centre_deg || (retold && beam->centre_deg != 0)) {
        const bool established = tracker->established;
        gj_tracker_reset(tracker);
        tracker->established = established;
    } else if (beam->width_deg != old.width_deg) {
        tracker->removal_s = tracker->outside_s = 0;
    }
}

// From the middle of the beam, as a share of its half width.
static double offset_of(const struct gj_beam *beam, double lead_s, double margin)
{
    return 2 * fabs(gj_angle_deg(lead_s, margin * beam->spacing_m) - beam->centre_deg) /
           beam->width_deg;
}

bool gj_beam_holds(const struct gj_beam *beam, double lead_s)
{
    return offset_of(beam, lead_s, 1) <= 1;
}

static bool is_inside(const struct gj_beam *beam, double lead_s)
{
    const double margin = beam->spacing_told ? TOLD_MARGIN : ESTIMATED_MARGIN;
    return beam->width_deg >= GJ_MAX_WIDTH_DEG ||
           fmin(offset_of(beam, lead_s, margin), offset_of(beam, lead_s, 1)) <= 1;
}

// Whether a voice at `lead_s` would have to give way to one at `against_s`.
static bool is_outranked(const struct gj_beam *beam, double lead_s, double against_s)
{
    const double offset = offset_of(beam, lead_s, 1);
    return beam->width_deg < GJ_MAX_WIDTH_DEG && offset > EDGE &&
           offset > offset_of(beam, against_s, 1) + EDGE / 2;
}

// A channel that is late puts a voice where no direction would.
static bool stands_outside(const struct gj_tracker *tracker, double lead_s)
{
    const struct gj_beam *beam = &tracker->beam;
    return !is_inside(beam, lead_s) && is_inside(beam, tracker->lead_s) &&
           fabs(lead_s) < gj_lead_s(90, ESTIMATED_MARGIN * ESTIMATED_MARGIN * beam->spacing_m);
}

static void note_outside(struct gj_tracker *tracker, double lead_s, bool kept)
{
    tracker->outside_s = MEMORY_S / 2;
    tracker->outside_lead_s = lead_s;
    tracker->outside_kept = kept;
}

static void count_speech(struct gj_tracker *tracker, const struct gj_gcc *gcc, double lead_s,
                         float overlap_s)
{
    const int middle = gj_gcc_step(gcc, lead_s);
    const float keep = 1 - tracker->hop_s / MEMORY_S;
    for (int step = middle - 1; step <= middle + 1; step++) {
        tracker->spoken_s[step] = keep * tracker->spoken_s[step] + tracker->hop_s;
        tracker->overlap_s[step] = keep * tracker->overlap_s[step] + overlap_s;
    }
}

// The voice there has talked over others often enough.
static bool is_rival(const struct gj_tracker *tracker, const struct gj_gcc *gcc, double lead_s)
{
    const int step = gj_gcc_step(gcc, lead_s);
    return tracker->overlap_s[step] > gj_larger(RIVAL_S, RIVAL_SHARE * tracker->spoken_s[step]);
}

static float count_sighting(struct gj_tracker *tracker, const struct gj_gcc *gcc, double lead_s)
{
    float *there = tracker->sightings + gj_gcc_step(gcc, lead_s);
    there[-1] += 0.7F;
    there[1] += 0.7F;
    return ++*there;
}

static bool has_lasted(const struct gj_tracker *tracker, const struct gj_gcc *gcc, double lead_s)
{
    return tracker->sightings[gj_gcc_step(gcc, lead_s)] > LASTING;
}

// A talker who moves while speaking is followed, even out of the beam. Two voices close together
// give one peak between them, which must not draw the steering to a rival.
static void follow_talker(struct gj_tracker *tracker, const struct gj_gcc *gcc, double lead_s)
{
    count_speech(tracker, gcc, tracker->lead_s, 0);
    tracker->mean_lead_s += RATE / 4 * (lead_s - tracker->mean_lead_s);
    const bool moved = fabs(lead_s - tracker->lead_s) > SLACK_S &&
                       fabs(tracker->mean_lead_s - tracker->lead_s) > 0.75 * SLACK_S;
    if (moved && !is_rival(tracker, gcc, lead_s))
        steer(tracker, tracker->lead_s + RATE * (lead_s - tracker->lead_s));
    tracker->heard_s = gj_smaller(tracker->heard_s + tracker->hop_s, ESTABLISHED_S);
    if (tracker->heard_s < ESTABLISHED_S)
        return;
    tracker->found = true;
    if (is_inside(&tracker->beam, tracker->lead_s))
        tracker->established = true;
    else
        note_outside(tracker, tracker->lead_s, true);
}

static void time_silence(struct gj_tracker *tracker, bool sounding)
{
    tracker->activity += RATE * ((float)sounding - tracker->activity);
    tracker->silent_s =
        tracker->activity < 0.5F ? gj_smaller(tracker->silent_s + tracker->hop_s, MEMORY_S) : 0;
}

// For a voice nearer the edge than the talker. Returns whether it is to be removed.
static bool meet_outer(struct gj_tracker *tracker, const struct gj_gcc *gcc, double lead_s)
{
    const bool talking = tracker->silent_s == 0;
    count_speech(tracker, gcc, lead_s,
                 (tracker->contest_s > 0 ? CONTEST_WEIGHT : (float)talking) * tracker->hop_s);
    const bool rival = is_rival(tracker, gcc, lead_s);
    if (tracker->established && stands_outside(tracker, lead_s)) {
        note_outside(tracker, lead_s, false);
        return true;
    }
    // A talker who has hardly been heard may be a mistake. A voice that is inside only by the
    // margin waits longer.
    const float trust = rival ? tracker->heard_s / ESTABLISHED_S : 0;
    const float wait_s =
        (GAP_S + trust * (RIVAL_GAP_S - GAP_S)) * (gj_beam_holds(&tracker->beam, lead_s) ? 1 : 3);
    const bool waited =
        tracker->found || tracker->heard_s > 0 ? tracker->silent_s > wait_s : !talking;
    if (waited && has_lasted(tracker, gcc, lead_s)) {
        gj_tracker_place(tracker, lead_s);
        return false;
    }
    return tracker->established && rival;
}

// Returns whether the voice is a wanted one that may not be steered to.
static bool meet_other(struct gj_tracker *tracker, const struct gj_gcc *gcc, double lead_s)
{
    const struct gj_beam *beam = &tracker->beam;
    const bool talking = tracker->silent_s == 0, inside = is_inside(beam, lead_s);
    // By small steps, a channel that drifts takes the talker out of the beam.
    const bool apart =
        fabs(lead_s - tracker->lead_s) > SMALL_STEP_S || is_rival(tracker, gcc, lead_s);
    if (apart && is_outranked(beam, lead_s, tracker->lead_s)) {
        if (!meet_outer(tracker, gcc, lead_s))
            return inside && !talking;
        tracker->removal_s =
            gj_smaller(2 * MEMORY_S, tracker->removal_s + REMOVAL_RATIO * tracker->hop_s);
        return false;
    }
    const bool overlapping = talking && has_lasted(tracker, gcc, lead_s);
    const bool outranks = inside && (!is_inside(beam, tracker->lead_s) ||
                                     (apart && is_outranked(beam, tracker->lead_s, lead_s)));
    if (outranks && (overlapping || !talking) && tracker->silent_s < RIVAL_S / 2)
        tracker->contest_s = 2 * GAP_S;
    if (!talking || (outranks && overlapping))
        gj_tracker_place(tracker, lead_s);
    return inside && (!talking || overlapping);
}

void gj_tracker_follow(struct gj_tracker *tracker, const struct gj_gcc *gcc,
                       struct gj_evidence *evidence)
{
    tracker->removal_s = gj_larger(0, tracker->removal_s - tracker->hop_s);
    tracker->outside_s = gj_larger(0, tracker->outside_s - tracker->hop_s);
    tracker->contest_s = gj_larger(0, tracker->contest_s - tracker->hop_s);
    const bool unmasking = tracker->removal_s > MEMORY_S;
    const struct gj_sighting seen =
        gj_localiser_listen(&tracker->localiser, gcc, evidence, tracker->lead_s, unmasking);
    time_silence(tracker, seen.talker);
    if (seen.leading)
        follow_talker(tracker, gcc, seen.talker_lead_s);
    if (tracker->guided)
        return;

    // What the canceller leaves of a rival points anywhere.
    const bool other = seen.other && (!unmasking || is_inside(&tracker->beam, seen.other_lead_s));
    gcc->transform.array->scale(tracker->sightings, tracker->sightings, SIGHTINGS_KEPT,
                                GJ_GCC_STEPS);
    tracker->waiting = other && count_sighting(tracker, gcc, seen.other_lead_s) > STEADY &&
                       meet_other(tracker, gcc, seen.other_lead_s);
    // Once a rival has been placed, the evidence of two voices at once is enough to go on.
    if (tracker->removal_s > 0 && seen.talker && evidence->other > 0.6F)
        tracker->removal_s = gj_larger(tracker->removal_s, MEMORY_S / 2);
    tracker->keep_every_voice = tracker->waiting || tracker->removal_s == 0;
}
