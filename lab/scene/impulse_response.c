#include "lab/scene/impulse_response.h"

#include "dsp/base/arena.h"
#include "dsp/base/fft.h"
#include "dsp/kernels/array.h"
#include "lab/scene/interpolator.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

// Responses with no more nonzero taps than this are applied directly, and so without the FFT's
// rounding.
enum { MOST_DIRECT_TAPS = 8, LEAST_FFT_SIZE = 2048 };

bool gj_response_of_delays(struct gj_response_pair *response, const double delays[2],
                           struct gj_error *error)
{
    int first[2], last[2];
    for (int mic = 0; mic < 2; mic++) {
        const int whole = (int)floor(delays[mic]), reach = delays[mic] == whole ? 0 : GJ_SINC_REACH;
        first[mic] = whole - reach;
        last[mic] = whole + reach;
    }
    *response = (struct gj_response_pair){.lead = MAX(0, -MIN(first[0], first[1]))};
    const int length = response->lead + MAX(0, MAX(last[0], last[1])) + 1;
    for (int mic = 0; mic < 2; mic++) {
        if (!gj_clip_extend(&response->taps[mic], length, error))
            return false;
        for (int tap = first[mic]; tap <= last[mic]; tap++)
            response->taps[mic].samples[response->lead + tap] =
                (float)gj_sinc(tap - delays[mic], 1);
    }
    return true;
}

static void add_at(const struct gj_clip *heard, bool looped, int64_t start, const float *samples,
                   size_t count, float gain)
{
    const struct gj_array_kernels *kernels = gj_array_kernels_for(gj_isa_best());
    const int64_t length = (int64_t)heard->n_frames;
    if (looped)
        start = (start % length + length) % length;
    do {
        const int64_t from = MAX(start, 0), to = MIN(start + (int64_t)count, length);
        if (from < to)
            kernels->add_scaled(heard->samples + from, samples + (from - start), gain, to - from);
        start -= length;
    } while (looped && start + (int64_t)count > 0);
}

static size_t count_nonzero(const struct gj_clip *taps)
{
    size_t count = 0;
    for (size_t i = 0; i < taps->n_frames; i++)
        count += taps->samples[i] != 0;
    return count;
}

static void convolve_directly(const struct gj_clip *taps, const struct gj_clip *sound,
                              int64_t start, const struct gj_clip *heard, bool looped)
{
    for (size_t i = 0; i < taps->n_frames; i++)
        if (taps->samples[i] != 0)
            add_at(heard, looped, start + (int64_t)i, sound->samples, sound->n_frames,
                   taps->samples[i]);
}

struct transform {
    struct gj_fft *fft;
    size_t size;
    float *samples;
};

static void transform_padded(const struct transform *transform, const float *samples, size_t count,
                             float complex *spectrum)
{
    memcpy(transform->samples, samples, count * sizeof *samples);
    memset(transform->samples + count, 0, (transform->size - count) * sizeof *samples);
    gj_fft_forward(transform->fft, transform->samples, spectrum);
}

// Spelled out, because C's complex product checks every result for NaN.
static void multiply_spectra(float complex *restrict product, const float complex *restrict by,
                             size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const float re = crealf(product[i]), im = cimagf(product[i]);
        ((float *)product)[2 * i] = re * crealf(by[i]) - im * cimagf(by[i]);
        ((float *)product)[2 * i + 1] = re * cimagf(by[i]) + im * crealf(by[i]);
    }
}

// Overlap-add.
static bool convolve_by_fft(const struct gj_clip *taps, const struct gj_clip *sound, int64_t start,
                            const struct gj_clip *heard, bool looped, struct gj_error *error)
{
    const size_t tail = taps->n_frames - 1;
    size_t size = LEAST_FFT_SIZE;
    while (size < tail + MIN(2 * tail, sound->n_frames))
        size *= 2;
    struct gj_arena arena = {0};
    const struct transform transform = {gj_fft_create(size), size, GJ_TAKE(&arena, float, size)};
    float complex *filter = GJ_TAKE(&arena, float complex, size / 2 + 1);
    float complex *spectrum = GJ_TAKE(&arena, float complex, size / 2 + 1);
    const bool ready = transform.fft && !arena.failed;
    if (ready)
        transform_padded(&transform, taps->samples, taps->n_frames, filter);
    for (size_t done = 0; ready && done < sound->n_frames; done += size - tail) {
        const size_t count = MIN(size - tail, sound->n_frames - done);
        transform_padded(&transform, sound->samples + done, count, spectrum);
        multiply_spectra(spectrum, filter, size / 2 + 1);
        gj_fft_inverse(transform.fft, spectrum, transform.samples);
        add_at(heard, looped, start + (int64_t)done, transform.samples, count + tail,
               1 / (float)size);
    }
    gj_fft_destroy(transform.fft);
    gj_arena_free(arena);
    return ready || gj_fail(error, "out of memory");
}

bool gj_response_apply(const struct gj_response_pair *response, const struct gj_clip *sound,
                       size_t start, const struct gj_clip heard[2], bool looped,
                       struct gj_error *error)
{
    const int64_t first = (int64_t)start - response->lead;
    for (int mic = 0; mic < 2; mic++) {
        const struct gj_clip *taps = &response->taps[mic];
        if (count_nonzero(taps) <= MOST_DIRECT_TAPS)
            convolve_directly(taps, sound, first, &heard[mic], looped);
        else if (!convolve_by_fft(taps, sound, first, &heard[mic], looped, error))
            return false;
    }
    return true;
}

void gj_response_free(struct gj_response_pair *response)
{
    gj_clip_free(&response->taps[0]);
    gj_clip_free(&response->taps[1]);
}
