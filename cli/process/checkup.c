#include "cli/process/checkup.h"

#include "cli/progress.h"
#include "dsp/kernels/array.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const double LASTING_S = 1;  // a finding that is gone sooner was the engine finding its feet
static const double SETTLING_S = 5; // one that comes sooner was there from the start
static const float VANISHED = 1e-7F; // of the input's peak: only rounding is left

static float peak_of(const float *samples, size_t count)
{
    return gj_array_kernels_for(gj_isa_best())->peak(samples, count);
}

static const char *word_for(enum gj_severity severity)
{
    return severity == GJ_SEVERITY_INFO ? "note" : "warning";
}

static void print(const struct checkup *checkup, struct sighting *sighting)
{
    const struct gj_finding *finding = &sighting->finding;
    const double first_s = (double)sighting->first_frame / checkup->rate;
    char when[32] = "";
    if (first_s > SETTLING_S)
        snprintf(when, sizeof when, " at %d:%02d", (int)first_s / 60, (int)first_s % 60);
    progress_clear();
    fprintf(stderr, "gjbeam process: %s%s: %s: %s %s [%s]\n", checkup->name, when,
            word_for(finding->severity), finding->text, finding->advice, finding->id);
    sighting->printed = true;
}

// One id has several advices where it has several causes.
static struct sighting *sighting_of(struct checkup *checkup, const struct gj_finding *finding)
{
    struct sighting *sighting = checkup->sightings, *end = sighting + checkup->n_sightings;
    while (sighting < end && (strcmp(sighting->finding.id, finding->id) != 0 ||
                              strcmp(sighting->finding.advice, finding->advice) != 0))
        sighting++;
    if (sighting == end) {
        checkup->n_sightings++;
        sighting->first_frame = checkup->n_frames;
    }
    sighting->finding = *finding;
    return sighting;
}

// Counts the findings as lasting for `n_frames` more.
static void note(struct checkup *checkup, struct gj_symptoms symptoms, double n_frames)
{
    symptoms.recorded = true;
    symptoms.n_microphones = checkup->n_microphones;
    symptoms.unconnected[1] = checkup->n_microphones == 1;
    const struct gj_diagnosis diagnosis = gj_diagnose(&symptoms);
    for (int i = 0; i < diagnosis.count; i++) {
        struct sighting *sighting = sighting_of(checkup, &diagnosis.findings[i]);
        sighting->n_frames += n_frames;
        if (!sighting->printed && sighting->n_frames >= LASTING_S * checkup->rate)
            print(checkup, sighting);
    }
}

void checkup_take(struct checkup *checkup, const struct gj_buffers *buffers, size_t n_frames,
                  const struct gj_report *report)
{
    const float out_peak = peak_of(buffers->out, n_frames);
    checkup->out_peak = fmaxf(checkup->out_peak, out_peak);
    struct gj_symptoms levels = {.output_limited = checkup->limited && out_peak >= GJ_CLIPPED};
    for (int i = 0; i < checkup->n_microphones; i++) {
        const float peak = peak_of(buffers->in[i], n_frames);
        checkup->in_peak[i] = fmaxf(checkup->in_peak[i], peak);
        // Floats that pass full scale were not cut off there.
        levels.clipping[i] = peak >= GJ_CLIPPED && checkup->in_peak[i] <= 1;
    }
    checkup->n_frames += n_frames;
    note(checkup, (struct gj_symptoms){.report = report}, (double)n_frames);
    note(checkup, levels, INFINITY);
}

// A pause is no fault in a file, so a microphone is silent only if it is so throughout.
bool checkup_finish(struct checkup *checkup, const struct gj_report *report)
{
    const double silence = pow(10, GJ_SILENCE_DB / 20);
    struct gj_symptoms symptoms = {.report = report};
    float loudest = 0;
    for (int i = 0; i < checkup->n_microphones; i++) {
        symptoms.silent[i] = checkup->in_peak[i] < silence;
        loudest = fmaxf(loudest, checkup->in_peak[i]);
    }
    checkup->n_frames = 0;
    note(checkup, symptoms, INFINITY);
    return loudest < silence || checkup->out_peak > VANISHED * fminf(loudest, 1);
}

void checkup_say(const struct checkup *checkup, enum gj_severity severity, const char *id,
                 const char *format, ...)
{
    char text[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    progress_clear();
    fprintf(stderr, "gjbeam process: %s: %s: %s. [%s]\n", checkup->name, word_for(severity), text,
            id);
}
