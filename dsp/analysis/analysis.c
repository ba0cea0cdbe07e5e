#include "dsp/analysis/analysis.h"

#include "dsp/base/delays.h"
#include "dsp/base/scalar.h"

#include <math.h>
#include <string.h>

#define TURN_SHARE 0.7F

// Of the weights, every so many hops: they last about a minute.
#define LEAKAGE 0.003F
enum { LEAKAGE_HOPS = 16 };

// A frame spans two hops, and lags the steering and its fade by nearly another.
enum { STRADDLING_HOPS = 3, SETTLING_HOPS = 30 };

void gj_analysis_init(struct gj_analysis *analysis, struct gj_arena *arena,
                      const struct gj_grid *grid, const struct gj_calibration *calibration)
{
    const size_t bins = grid->bins;
    struct gj_evidence *evidence = &analysis->evidence;
    struct gj_innovation *innovation = &analysis->innovation;
    struct gj_spectrum *const spectra[] = {&analysis->sum,       &analysis->difference,
                                           &analysis->reference, &analysis->output,
                                           &innovation->error,   &analysis->all.match};
    float **const arrays[] = {
        &analysis->sum_power,     &analysis->reference_power, &analysis->output_power,
        &analysis->talker_power,  &analysis->transition,      &analysis->scratch,
        &evidence->steered_share, &evidence->other_share,     &evidence->sum_weight,
        &evidence->output_weight, &evidence->spared,          &innovation->mean,
        &innovation->recent,      &innovation->variance,      &analysis->zeros,
        &evidence->uncancelled,
    };
    for (size_t i = 0; i < sizeof spectra / sizeof spectra[0]; i++)
        *spectra[i] = gj_spectrum_take(arena, bins);
    for (size_t i = 0; i < sizeof arrays / sizeof arrays[0]; i++)
        *arrays[i] = GJ_TAKE(arena, float, bins);
    analysis->grid = *grid;
    analysis->window = gj_window_take(arena, 2 * grid->hop, grid->hop);
    analysis->cues = (struct gj_cues){
        .observation = {.error = innovation->error, .variance = innovation->variance, .trust = 1},
    };
    gj_transform_init(&analysis->transform, arena, 2 * grid->hop);
    gj_pair_init(&analysis->pair, arena, grid, calibration->reversed);
    gj_gcc_init(&analysis->gcc, arena, grid);
    gj_voice_analysis_init(&analysis->voice, arena, grid);
    gj_front_analysis_init(&analysis->front, arena, grid, &analysis->gcc);
    gj_spacing_init(&analysis->spacing, arena, grid, calibration->spacing_cm / 100);
    gj_tracker_init(&analysis->tracker, arena, &analysis->gcc, grid->hop_s);
    analysis->tracker.established = calibration->talker_established;
    gj_leak_init(&analysis->leak, arena, grid);
    if (!arena->failed)
        gj_leak_load(&analysis->leak, calibration);
}

double gj_analysis_spacing_m(const struct gj_analysis *analysis)
{
    return analysis->told_m > 0 ? analysis->told_m : analysis->spacing.metres;
}

static void set_beam(struct gj_analysis *analysis, double centre_deg, double width_deg)
{
    gj_tracker_set_beam(&analysis->tracker,
                        &(struct gj_beam){centre_deg,
                                          width_deg,
                                          {false, 90, gj_analysis_spacing_m(analysis)},
                                          analysis->told_m > 0});
}

// With one microphone there is no direction, and every voice is kept.
static void write_input_cues(struct gj_analysis *analysis)
{
    struct gj_cues *cues = &analysis->cues;
    const bool lone = analysis->lone;
    cues->reversed = analysis->protect && analysis->pair.reversed;
    cues->single = lone || (analysis->protect && analysis->pair.report.fault != GJ_PAIR_SOUND);
    cues->kept = lone ? 0 : analysis->pair.report.kept;
    // Direction alone would take a voice that waits for the steering to be noise.
    cues->learning =
        !analysis->frozen && !cues->single && (analysis->by_voice || !analysis->tracker.waiting);
    cues->lead_s = cues->single ? 0 : analysis->tracker.lead_s;
    cues->leak = cues->single ? (struct gj_spectrum){analysis->zeros, analysis->zeros}
                              : (struct gj_spectrum){analysis->leak.re, analysis->leak.im};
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
    analysis->postfiltering = settings->postfilter_db > 0 && !gj_settings_enhance(settings);
    analysis->told_m = settings->spacing_cm / 100;
    analysis->front.wiener.floor = floor;
    gj_voice_analysis_retune(&analysis->voice, floor, look_ahead);
    set_beam(analysis, settings->steer_deg, settings->width_deg);
    if (!settings->protect) {
        gj_tracker_reset(&analysis->tracker);
        analysis->tracker.keep_every_voice = false;
        memset(analysis->talker_power, 0, analysis->grid.bins * sizeof(float));
    }
    write_input_cues(analysis);
}

void gj_analysis_reset(struct gj_analysis *analysis)
{
    gj_leak_reset(&analysis->leak, false);
    analysis->noise_change = (struct gj_noise_change){0};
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
    analysis->gcc.kernels->block(analysis->reference, analysis->difference, analysis->leak.by_bin,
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
            &analysis->front, &analysis->presence, &analysis->gcc,
            (float)gj_analysis_spacing_m(analysis),
            gj_beam_may_hold(&analysis->tracker.beam, analysis->all.peak.lead_s), evidence);
    if (!analysis->protect) {
        memset(evidence->spared, 0, analysis->grid.bins * sizeof(float));
        return;
    }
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
                                             30 * analysis->presence.rival};
        gj_front_analysis_spare(&analysis->front, &analysis->gcc, &frame, evidence->spared);
    }
}

static void learn_talker(struct gj_analysis *analysis)
{
    struct gj_evidence *evidence = &analysis->evidence;
    gj_tracker_follow(&analysis->tracker, &analysis->gcc, evidence);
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
    const struct gj_leak_frame frame = {
        .reference = analysis->reference,
        .voice = analysis->output,
        .reference_power = analysis->reference_power,
        .share = share,
        .heard = evidence->steered,
        .alone = evidence->alone,
    };
    gj_leak_learn(&analysis->leak, &frame);
}

// Steering turns the noise's phase too. What the weights knew holds up to the frequency at which
// that turn is a radian or so. They also leak, or in an hour they would creep to sizes that gain
// nothing and bend the talker's reverberation. Digital silence is no time at all.
static void write_transition(struct gj_analysis *analysis, double change_s)
{
    analysis->hops = (analysis->hops + 1) % LEAKAGE_HOPS;
    const bool leaking =
        analysis->hops == 0 && analysis->protect && analysis->gcc.power > GJ_TINY_POWER;
    const float kept = leaking ? 1 - LEAKAGE : 1;
    const float radians = (float)(2 * M_PI * analysis->grid.bin_hz * change_s) * TURN_SHARE;
    float *transition = change_s != 0 || kept < 1 ? analysis->transition : NULL;
    const int bins = transition ? (int)analysis->grid.bins : 0;
#pragma omp simd
    for (int k = 0; k < bins; k++)
        transition[k] = kept / (1 + (float)(k * k) * radians * radians);
    analysis->cues.observation.transition = transition;
}

static void follow_steering(struct gj_analysis *analysis)
{
    const double from_s = analysis->leads_s[0], to_s = analysis->tracker.lead_s;
    analysis->leads_s[1] = from_s;
    analysis->leads_s[0] = to_s;
    if (fabs(to_s - from_s) > analysis->gcc.step_s)
        analysis->unsteady_hops = STRADDLING_HOPS;
    if (to_s != from_s)
        gj_leak_follow_steering(&analysis->leak, from_s, to_s);
    write_transition(analysis, to_s - from_s);
    write_input_cues(analysis);
}

static bool has_noise_changed(struct gj_analysis *analysis)
{
    const struct gj_gcc *gcc = &analysis->gcc;
    const float weight = gcc->transform.array->dot(gcc->frame.weight, gcc->frame.mask, gcc->bins);
    const float share = gcc->kernels->share(gcc->frame.weight, analysis->output_power,
                                            analysis->sum_power, gcc->bins);
    return gj_noise_changed(&analysis->noise_change,
                            analysis->presence.other > 0.5F && analysis->unsteady_hops == 0,
                            analysis->all.peak.lead_s, share / (weight + GJ_TINY_POWER));
}

static void write_cues(struct gj_analysis *analysis)
{
    const struct gj_evidence *evidence = &analysis->evidence;
    const struct gj_innovation_frame frame = {analysis->output, analysis->sum,
                                              analysis->output_power, analysis->talker_power,
                                              evidence->spared};
    analysis->gcc.kernels->innovate(&analysis->innovation, &frame, analysis->grid.bins);
    struct gj_cues *cues = &analysis->cues;
    cues->speaking = evidence->talker;
    cues->talker = analysis->protect ? evidence->talker : 0;
    cues->solo = analysis->protect ? evidence->solo : 0;
    cues->noiseless = analysis->protect && analysis->by_voice && analysis->voice.quiet > 0.8F;
    cues->observation.trust = 1 - cues->talker;
    cues->talker_cancelled =
        !analysis->by_voice &&
        gj_front_analysis_loses_tone(&analysis->front, analysis->sum_power, analysis->output_power,
                                     analysis->gcc.power);
    cues->noise_moved = has_noise_changed(analysis);
    if (cues->noise_moved && cues->learning)
        analysis->front.wiener.evidence = 0;
    follow_steering(analysis);
}

static void analyse_hop(struct gj_analysis *analysis, const struct gj_signals *signals)
{
    struct gj_gcc *gcc = &analysis->gcc;
    const bool learning = !analysis->frozen && !analysis->cues.single;
    take_spectra(analysis, signals);
    // A frame that straddles a jump of the steering shows no true delay.
    const bool steady = analysis->unsteady_hops == 0;
    analysis->unsteady_hops -= !steady;
    gj_gcc_take(gcc, analysis->sum, analysis->difference, analysis->leads_s[1]);
    gj_gcc_add(gcc, &analysis->all, NULL, 0.5F);
    gj_gcc_solve(gcc, &analysis->all);
    // What is left of an echo is much alike in both microphones, however far apart they are.
    if (learning && steady && !signals->echo) {
        gj_spacing_learn(&analysis->spacing, gcc, analysis->all.peak);
        set_beam(analysis, analysis->tracker.beam.centre_deg, analysis->tracker.beam.width_deg);
    }
    gj_presence_judge(&analysis->presence, gcc, &analysis->all,
                      (float)gj_analysis_spacing_m(analysis));
    weigh_talker(analysis);
    if (analysis->protect && learning && steady)
        learn_talker(analysis);
    write_cues(analysis);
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
    } else if (analysis->postfiltering && !cues->single && !analysis->tracker.waiting) {
        gj_front_analysis_step(&analysis->front, signals, analysis->evidence.spared,
                               analysis->presence.absent, cues->learning);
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

void gj_analysis_tick(struct gj_analysis *analysis, size_t index, const struct gj_signals *signals)
{
    if (index % 2 == GJ_ANALYSIS_TICK % 2)
        work_out_gains(analysis, signals);
    else if (analysis->by_voice)
        gj_network_prepare(&analysis->voice.network);
    if (index == GJ_PAIR_TICK && !analysis->tracker.guided && !analysis->lone) {
        gj_pair_judge(&analysis->pair, signals->inputs, analysis->told_m);
        follow_inputs(analysis);
    }
    if (index == GJ_ANALYSIS_TICK)
        analyse_hop(analysis, signals);
}
