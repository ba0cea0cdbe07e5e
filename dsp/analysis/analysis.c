#include "dsp/analysis/analysis.h"

#include "dsp/base/delays.h"
#include "dsp/base/scalar.h"

#include <math.h>
#include <string.h>

#define TURN_SHARE 0.7F

// Of the weights, every so many hops: they last about a minute.
#define LEAKAGE 0.003F
enum { LEAKAGE_HOPS = 16 };

#define HARM_RATE 0.3F
#define HARMLESS 0.02F
#define RUINOUS 0.12F

// Below this a frame is noise, which in an hour would add up to a false leak.
#define FAINTEST_TALKER 0.02F

#define ELEVATION_RATE 0.03
#define ELEVATION_STEP_DEG 15
#define NEW_PLACE_S 100e-6 // a move after which little of the RTF holds

// A frame spans two hops, and lags the steering and its fade by nearly another.
enum { STRADDLING_HOPS = 3, SETTLING_HOPS = 30 };

// A pair's axis points to its second microphone.
static void init_geometry(struct gj_analysis *analysis, struct gj_arena *arena,
                          const struct gj_geometry *geometry)
{
    const struct gj_geometry pair = gj_geometry_line(2, 1);
    struct gj_compass *compass = &analysis->tracker.beam.compass;
    analysis->placed = geometry && geometry->count > 1;
    analysis->lone = geometry && geometry->count == 1;
    analysis->geometry = analysis->placed ? *geometry : pair;
    analysis->mixing = gj_mixing_for(analysis->geometry.count > 2 ? geometry : &pair);
    analysis->cues.view[0] = 1;
    if (analysis->geometry.count > 2 &&
        (analysis->array = GJ_TAKE(arena, struct gj_array_analysis, 1)))
        gj_array_analysis_init(analysis->array, arena, &analysis->grid, geometry, &analysis->gcc);
    gj_tracker_init(&analysis->tracker, arena, gj_analysis_gcc(analysis), analysis->grid.hop_s);

    const double *first = analysis->geometry.places_m[0], *second = analysis->geometry.places_m[1];
    *compass =
        analysis->array
            ? analysis->array->gcc.compass
            : (struct gj_compass){.axis_deg = atan2(second[1] - first[1], second[0] - first[0]) *
                                              180 / M_PI};
    analysis->told_m = analysis->placed ? gj_geometry_extent(geometry).length_m : 0;
}

void gj_analysis_init(struct gj_analysis *analysis, struct gj_arena *arena,
                      const struct gj_grid *grid, const struct gj_geometry *geometry,
                      const struct gj_calibration *calibration)
{
    const size_t bins = grid->bins;
    struct gj_evidence *evidence = &analysis->evidence;
    struct gj_innovation *innovation = &analysis->innovation;
    struct gj_spectrum *const spectra[] = {&analysis->sum,       &analysis->difference,
                                           &analysis->reference, &analysis->output,
                                           &innovation->error,   &analysis->leak};
    float **const arrays[] = {
        &analysis->sum_power,     &analysis->reference_power, &analysis->output_power,
        &analysis->talker_power,  &analysis->transition,      &analysis->scratch,
        &evidence->steered_share, &evidence->other_share,     &evidence->sum_weight,
        &evidence->output_weight, &evidence->desired,         &innovation->mean,
        &innovation->recent,      &innovation->variance,      &evidence->uncancelled,
    };
    for (size_t i = 0; i < sizeof spectra / sizeof spectra[0]; i++)
        *spectra[i] = gj_spectrum_take(arena, bins);
    for (size_t i = 0; i < sizeof arrays / sizeof arrays[0]; i++)
        *arrays[i] = GJ_TAKE(arena, float, bins);
    analysis->grid = *grid;
    analysis->window = gj_window_take(arena, 2 * grid->hop, grid->hop);
    analysis->cues = (struct gj_cues){
        .observation = {.error = innovation->error, .variance = innovation->variance, .trust = 1},
        .gains_now = analysis->voice.network.outputs.bands[GJ_GAIN_NOW],
        .gains_past = analysis->voice.network.outputs.bands[GJ_GAIN_PAST],
    };
    gj_transform_init(&analysis->transform, arena, 2 * grid->hop);
    gj_pair_init(&analysis->pair, arena, grid,
                 calibration->reversed && (!geometry || geometry->count == 2));
    gj_gcc_init(&analysis->gcc, arena, grid);
    gj_voice_analysis_init(&analysis->voice, arena, grid);
    gj_front_analysis_init(&analysis->front, arena, grid, &analysis->gcc);
    gj_spacing_init(&analysis->spacing, arena, grid, calibration->spacing_cm / 100);
    init_geometry(analysis, arena, geometry);
    analysis->all.match = gj_gcc_take_match(gj_analysis_gcc(analysis), arena);
    analysis->tracker.established = calibration->talker_established;
    gj_rtf_init(&analysis->rtf, arena, grid, analysis->geometry.count);
    if (!analysis->array)
        gj_rtf_load(&analysis->rtf, calibration);
}

double gj_analysis_spacing_m(const struct gj_analysis *analysis)
{
    return analysis->told_m > 0 ? analysis->told_m : analysis->spacing.metres;
}

static void set_beam(struct gj_analysis *analysis, double centre_deg, double width_deg)
{
    struct gj_beam beam = {centre_deg, width_deg, analysis->tracker.beam.compass,
                           analysis->told_m > 0};
    if (!analysis->array)
        beam.compass.metres = gj_analysis_spacing_m(analysis);
    gj_tracker_set_beam(&analysis->tracker, &beam);
}

// Two people with a microphone each are both heard at their own level.
static void write_pair_cues(struct gj_analysis *analysis)
{
    struct gj_cues *cues = &analysis->cues;
    const struct gj_pair *pair = &analysis->pair;
    const enum gj_pair_fault fault = analysis->lone      ? GJ_PAIR_DEAD
                                     : analysis->protect ? pair->report.fault
                                                         : GJ_PAIR_SOUND;
    const int kept = analysis->lone ? 0 : pair->report.kept;
    cues->single = fault != GJ_PAIR_SOUND;
    analysis->signs[0] = !cues->single || kept == 0;
    analysis->signs[1] =
        (float)(!cues->single || kept == 1) * (analysis->protect && pair->reversed ? -1.0F : 1);
    cues->mixing = fault == GJ_PAIR_APART ? (struct gj_mixing){{{1, 1}}}
                                          : gj_mixing_mend(&analysis->mixing, analysis->signs, 2);
    cues->leads_s[1] = cues->lead_s = cues->single ? 0 : analysis->tracker.lead_s;
}

static void write_array_cues(struct gj_analysis *analysis)
{
    struct gj_cues *cues = &analysis->cues;
    const struct gj_compass *compass = &analysis->tracker.beam.compass;
    const int count = analysis->geometry.count;
    float used = 0;
    for (int mic = 0; mic < count; mic++)
        used += fabsf(analysis->signs[mic] =
                          analysis->protect ? analysis->array->health.signs[mic] : 1);
    cues->single = used < 2;
    cues->mixing = gj_mixing_mend(&analysis->mixing, analysis->signs, count);
    cues->lead_s = analysis->tracker.lead_s;
    gj_compass_leads(compass, &analysis->geometry, cues->lead_s, analysis->elevation_deg,
                     cues->leads_s);
    if (compass->round)
        gj_mixing_view(&analysis->mixing, cues->leads_s, count, cues->view);
}

static void write_leaks(struct gj_analysis *analysis)
{
    struct gj_cues *cues = &analysis->cues;
    const int count = analysis->geometry.count;
    gj_rtf_solve(&analysis->rtf, &cues->mixing, analysis->signs, analysis->leaks);
    struct gj_pools view = {0};
    for (int i = 0; i < count - 1; i++) {
        cues->leaks[i] = (struct gj_spectrum){analysis->leaks[i].re, analysis->leaks[i].im};
        analysis->transform.array->add_scaled(view.re, analysis->leaks[i].re, cues->view[i],
                                              analysis->grid.pools);
        analysis->transform.array->add_scaled(view.im, analysis->leaks[i].im, cues->view[i],
                                              analysis->grid.pools);
    }
    analysis->transform.kernels->spread(analysis->leak.re, view.re, analysis->grid.bins);
    analysis->transform.kernels->spread(analysis->leak.im, view.im, analysis->grid.bins);
}

// With one microphone there is no direction, and every voice is kept.
static void write_input_cues(struct gj_analysis *analysis)
{
    struct gj_cues *cues = &analysis->cues;
    if (analysis->array)
        write_array_cues(analysis);
    else
        write_pair_cues(analysis);
    // Direction alone would take a voice that waits for the steering to be noise.
    cues->learning = !analysis->frozen && !analysis->resting && !cues->single &&
                     (analysis->by_voice || !analysis->tracker.waiting);
}

void gj_analysis_retune(struct gj_analysis *analysis, const struct gj_settings *settings,
                        size_t look_ahead)
{
    const float floor = (float)pow(10, -settings->postfilter_db / 20);
    analysis->protect = settings->protect;
    analysis->frozen = settings->freeze;
    // With neither protection nor a post-filter, nothing would read the network.
    analysis->by_voice =
        settings->wanted == GJ_WANTED_VOICE && (settings->protect || settings->postfilter_db > 0);
    analysis->enhancing = gj_settings_enhance(settings);
    analysis->postfiltering = settings->postfilter_db > 0 && !analysis->enhancing;
    if (!analysis->placed)
        analysis->told_m = settings->spacing_cm / 100;
    analysis->front.wiener.floor = floor;
    gj_voice_analysis_retune(&analysis->voice, floor, look_ahead);
    // An array knows its angles, so to turn its beam is to aim it.
    const bool turned = settings->steer_deg != analysis->tracker.beam.centre_deg;
    set_beam(analysis, settings->steer_deg, settings->width_deg);
    if (analysis->array && turned && settings->steer_deg != 0)
        gj_tracker_establish(&analysis->tracker);
    if (!settings->protect) {
        gj_tracker_reset(&analysis->tracker);
        analysis->tracker.keep_every_voice = false;
        memset(analysis->talker_power, 0, analysis->grid.bins * sizeof(float));
    }
    write_input_cues(analysis);
    write_leaks(analysis);
}

void gj_analysis_reset(struct gj_analysis *analysis)
{
    gj_rtf_forget(&analysis->rtf, 0);
    gj_front_analysis_reset(&analysis->front);
    // The beam must stay where it points.
    if (analysis->tracker.beam.centre_deg == 0)
        gj_spacing_reset(&analysis->spacing, 0);
    gj_tracker_reset(&analysis->tracker);
}

static void smoothed_power(struct gj_analysis *analysis, float *to, struct gj_spectrum from)
{
    analysis->transform.kernels->power(analysis->scratch, from, analysis->grid.bins);
    analysis->transform.kernels->smooth(to, analysis->scratch, analysis->grid.bins);
}

static void take_spectra(struct gj_analysis *analysis, const struct gj_signals *signals)
{
    const struct gj_transform *transform = &analysis->transform;
    const size_t bins = analysis->grid.bins, early = transform->size + signals->canceller;
    const float *window = analysis->window;
    gj_transform_frame(transform, gj_history_last(signals->sum, early), window, analysis->sum,
                       bins);
    gj_transform_frame(transform, gj_history_last(signals->difference, early), window,
                       analysis->difference, bins);
    gj_transform_frame(transform, gj_history_last(signals->cancelled, transform->size), window,
                       analysis->output, bins);
    analysis->gcc.kernels->block(analysis->reference, analysis->difference, analysis->leak,
                                 analysis->sum, bins);
    smoothed_power(analysis, analysis->sum_power, analysis->sum);
    smoothed_power(analysis, analysis->output_power, analysis->output);
    smoothed_power(analysis, analysis->reference_power, analysis->reference);
}

static void weigh_talker(struct gj_analysis *analysis)
{
    struct gj_evidence *evidence = &analysis->evidence;
    if (analysis->by_voice)
        gj_voice_analysis_judge(&analysis->voice, evidence);
    else
        gj_front_analysis_judge(
            &analysis->front, gj_analysis_gcc(analysis), &analysis->all,
            (float)gj_analysis_spacing_m(analysis),
            gj_beam_may_hold(&analysis->tracker.beam, analysis->all.peak.lead_s), evidence);
    analysis->gcc.kernels->hold(analysis->talker_power, evidence->sum_weight, analysis->sum_power,
                                evidence->output_weight, analysis->output_power,
                                analysis->grid.bins);
    // A bin that the canceller has taken out was not the talker's.
    const size_t bins = analysis->grid.bins;
#pragma omp simd
    for (size_t k = 0; k < bins; k++) {
        const float left =
            gj_smaller(1, analysis->output_power[k] / (analysis->sum_power[k] + GJ_TINY_POWER));
        evidence->uncancelled[k] = left;
    }
    if (!analysis->by_voice) {
        const struct gj_spare_frame frame = {analysis->talker_power, analysis->sum_power,
                                             analysis->reference_power,
                                             30 * analysis->front.presence.rival};
        gj_front_analysis_spare(&analysis->front, &analysis->gcc, &frame, evidence->desired);
    }
}

// An elevation is hard to tell, so it is followed slowly, and steered to in steps.
static void follow_elevation(struct gj_analysis *analysis)
{
    const struct gj_tracker *tracker = &analysis->tracker;
    if (tracker->voices->silent_s > 0)
        return;
    analysis->heard_elevation_deg +=
        ELEVATION_RATE *
        (tracker->localiser.voices.peak.elevation_deg - analysis->heard_elevation_deg);
    if (fabs(analysis->heard_elevation_deg - analysis->elevation_deg) > ELEVATION_STEP_DEG)
        analysis->elevation_deg = analysis->heard_elevation_deg;
}

static void learn_talker(struct gj_analysis *analysis, const struct gj_signals *signals)
{
    struct gj_evidence *evidence = &analysis->evidence;
    gj_tracker_follow(&analysis->tracker, gj_analysis_gcc(analysis), evidence);
    // Only the bins that are surely the talker's count. With no rival, one that the canceller has
    // taken out counts too, or a leak that is wrong could never be put right.
    const float *steered = evidence->steered_share;
    float *share = analysis->scratch;
    const float least = analysis->by_voice && analysis->tracker.keep_every_voice;
#pragma omp simd
    for (size_t k = 0; k < analysis->grid.bins; k++) {
        const float sure = gj_smaller(1, steered[k]) * gj_larger(evidence->uncancelled[k], least);
        share[k] = steered[k] * sure * sure;
    }
    const struct gj_rtf_frame frame = {analysis->output, analysis->reference_power, share,
                                       evidence->steered};
    if (frame.heard < FAINTEST_TALKER)
        return;
    if (!analysis->array) {
        gj_rtf_learn_pair(&analysis->rtf, analysis->sum, analysis->difference, &frame);
        return;
    }
    double delays[GJ_MOST_MICROPHONES];
    for (int mic = 0; mic < analysis->geometry.count; mic++)
        delays[mic] = signals->delays[mic] - (double)signals->steering;
    gj_rtf_learn(&analysis->rtf, analysis->array->spectra, delays, analysis->signs, &frame);
    follow_elevation(analysis);
}

// The share of the weights that still holds. Those that make the noise louder were learned for a
// noise that has moved, and starting afresh is quicker than unlearning.
static float judge_weights(struct gj_analysis *analysis)
{
    const struct gj_gcc *gcc = &analysis->gcc;
    const struct gj_harm_frame frame = {analysis->sum_power, analysis->output_power,
                                        analysis->talker_power, analysis->innovation.mean};
    analysis->harm +=
        HARM_RATE * (gcc->kernels->harm(&frame, gcc->frame.weight, gcc->bins) - analysis->harm);
    return gj_clip((RUINOUS - analysis->harm) / (RUINOUS - HARMLESS), 0, 1);
}

// Steering turns the noise's phase too. What the weights knew holds up to the frequency at which
// that turn is a radian or so. They also leak, or in an hour they would creep to sizes that gain
// nothing and bend the talker's reverberation.
static void write_transition(struct gj_analysis *analysis, double change_s, float holding)
{
    analysis->hops = (analysis->hops + 1) % LEAKAGE_HOPS;
    const float kept = holding * (analysis->hops == 0 && analysis->protect ? 1 - LEAKAGE : 1);
    const float radians = (float)(2 * M_PI * analysis->grid.bin_hz * change_s) * TURN_SHARE;
    float *transition = change_s != 0 || kept < 1 ? analysis->transition : NULL;
    const int bins = transition ? (int)analysis->grid.bins : 0;
#pragma omp simd
    for (int k = 0; k < bins; k++)
        transition[k] = kept / (1 + (float)(k * k) * radians * radians);
    analysis->cues.observation.transition = transition;
}

// Returns the change.
static double follow_steering(struct gj_analysis *analysis)
{
    const double from_s = analysis->leads_s[0], to_s = analysis->tracker.lead_s;
    analysis->leads_s[1] = from_s;
    analysis->leads_s[0] = to_s;
    const double change_s = gj_compass_way_s(&analysis->tracker.beam.compass, from_s, to_s);
    if (fabs(change_s) > analysis->gcc.step_s)
        analysis->unsteady_hops = STRADDLING_HOPS;
    if (change_s != 0)
        gj_rtf_forget(&analysis->rtf, (float)(1 / (1 + pow(2 * change_s / NEW_PLACE_S, 2))));
    return change_s;
}

static void write_cues(struct gj_analysis *analysis)
{
    const struct gj_evidence *evidence = &analysis->evidence;
    const struct gj_innovation_frame frame = {analysis->output, analysis->sum,
                                              analysis->output_power, analysis->talker_power,
                                              evidence->desired};
    analysis->gcc.kernels->innovate(&analysis->innovation, &frame, analysis->grid.bins);
    struct gj_cues *cues = &analysis->cues;
    cues->speaking = evidence->talker;
    cues->talker = analysis->protect ? evidence->talker : 0;
    cues->single_talk = analysis->protect ? evidence->single_talk : 0;
    cues->noiseless = analysis->protect && analysis->by_voice && analysis->voice.quiet > 0.8F;
    cues->observation.trust = 1 - cues->talker;
    cues->talker_cancelled =
        !analysis->by_voice &&
        gj_front_analysis_loses_tone(&analysis->front, analysis->sum_power, analysis->output_power,
                                     analysis->gcc.power);
    const float holding = analysis->protect ? judge_weights(analysis) : 1;
    if (cues->learning)
        analysis->front.wiener.evidence *= holding;
    write_transition(analysis, follow_steering(analysis), holding);
    write_input_cues(analysis);
    write_leaks(analysis);
}

static void analyse_hop(struct gj_analysis *analysis, const struct gj_signals *signals)
{
    struct gj_gcc *gcc = &analysis->gcc;
    const bool learning = !analysis->frozen && !analysis->resting && !analysis->cues.single;
    take_spectra(analysis, signals);
    // A frame that straddles a jump of the steering shows no true delay.
    const bool steady = analysis->unsteady_hops == 0;
    analysis->unsteady_hops -= !steady;
    gj_gcc_take(gcc, analysis->sum, analysis->difference,
                analysis->array ? 0 : analysis->leads_s[1]);
    if (analysis->array &&
        gj_array_analysis_take(analysis->array, &analysis->transform, analysis->window, signals)) {
        gj_rtf_forget(&analysis->rtf, 0);
        analysis->cues.turned = analysis->protect;
    }
    if (analysis->array) {
        analysis->array->gcc.steer_s = analysis->leads_s[1];
        analysis->array->gcc.power = gcc->power;
    }
    if (!analysis->array || !analysis->by_voice) {
        gj_gcc_add(gj_analysis_gcc(analysis), &analysis->all, NULL, 0.5F);
        gj_gcc_solve(gj_analysis_gcc(analysis), &analysis->all);
    }
    // What is left of an echo is much alike in both microphones, however far apart they are.
    if (learning && steady && !signals->echo && !analysis->array) {
        gj_spacing_learn(&analysis->spacing, gcc, analysis->all.peak, analysis->evidence.other);
        set_beam(analysis, analysis->tracker.beam.centre_deg, analysis->tracker.beam.width_deg);
    }
    weigh_talker(analysis);
    if (analysis->protect && learning && steady)
        learn_talker(analysis, signals);
    write_cues(analysis);
}

// All that one microphone needs: whether a voice speaks, and for the meters its power.
static void analyse_lone_hop(struct gj_analysis *analysis, const struct gj_signals *signals)
{
    const struct gj_transform *transform = &analysis->transform;
    analysis->evidence.talker = analysis->cues.speaking =
        analysis->voice.network.outputs.frame[GJ_WANTED_VOICE_NOW];
    if (analysis->enhancing)
        return;
    gj_transform_frame(transform, gj_history_last(signals->cancelled, transform->size),
                       analysis->window, analysis->output, analysis->grid.bins);
    smoothed_power(analysis, analysis->output_power, analysis->output);
    memcpy(analysis->sum_power, analysis->output_power, analysis->grid.bins * sizeof(float));
}

static void work_out_gains(struct gj_analysis *analysis, const struct gj_signals *signals)
{
    struct gj_cues *cues = &analysis->cues;
    cues->gains = NULL;
    cues->fine_gains = analysis->by_voice;
    if (analysis->by_voice) {
        const bool keep = cues->single || analysis->tracker.keep_every_voice;
        const float *gains = gj_voice_analysis_step(&analysis->voice, signals, keep);
        cues->gains = analysis->postfiltering ? gains : NULL;
    } else if (analysis->postfiltering && !cues->single && signals->reference &&
               !analysis->tracker.waiting) {
        gj_front_analysis_step(&analysis->front, signals, analysis->evidence.desired,
                               cues->learning);
        cues->gains = analysis->front.gains;
    }
}

// A microphone that returns brings all that it hears into the reference at once.
static void follow_inputs(struct gj_analysis *analysis)
{
    const bool was_single = analysis->cues.single;
    write_input_cues(analysis);
    if (was_single && !analysis->cues.single) {
        analysis->voice.features.frames = 0;
        analysis->unsteady_hops = SETTLING_HOPS;
    }
}

void gj_analysis_count_inputs(struct gj_analysis *analysis, bool lone)
{
    analysis->lone = lone;
    follow_inputs(analysis);
}

// Digital silence is no time at all: the room is not quiet, and nothing is learned or forgotten.
static void pass_silence(struct gj_analysis *analysis)
{
    analysis->voice.features.frames = 0;
    analysis->evidence.talker = analysis->cues.speaking = analysis->cues.talker = 0;
}

void gj_analysis_tick(struct gj_analysis *analysis, size_t index, const struct gj_signals *signals)
{
    analysis->cues.turned = false;
    if (analysis->resting != (signals->silent || signals->probing)) {
        analysis->resting = !analysis->resting;
        write_input_cues(analysis);
    }
    if (signals->silent) {
        pass_silence(analysis);
        return;
    }
    if (index % 2 == GJ_ANALYSIS_TICK % 2)
        work_out_gains(analysis, signals);
    else if (analysis->by_voice)
        gj_network_prepare(&analysis->voice.network);
    if (index == GJ_PAIR_TICK && !analysis->tracker.guided && !analysis->lone && !analysis->array) {
        const bool reversed = analysis->pair.reversed;
        gj_pair_judge(&analysis->pair, signals->inputs, analysis->told_m);
        analysis->cues.turned = analysis->protect && analysis->pair.reversed != reversed;
        follow_inputs(analysis);
    }
    if (index == GJ_ANALYSIS_TICK && analysis->lone && analysis->by_voice)
        analyse_lone_hop(analysis, signals);
    else if (index == GJ_ANALYSIS_TICK)
        analyse_hop(analysis, signals);
}
