#include "dsp/stages/echo/whitener.h"

#include <math.h>

#define TAP_KEEP 0.9F

// The taps' mean power up to about 4 kHz.
#define NOTE_POWER 0.3F
enum { NOTE_BINS = 128 };

void gj_whitener_init(struct gj_whitener *whitener, struct gj_arena *arena, size_t bins, int n_mics)
{
    *whitener = (struct gj_whitener){
        .kernels = gj_bin_kernels_for(gj_isa_best()),
        .bins = bins,
        .n_mics = n_mics,
        .tap = gj_spectrum_take(arena, bins),
        .product = gj_spectrum_take(arena, bins),
        .power = GJ_TAKE(arena, float, bins),
        .spare = gj_spectrum_take(arena, bins),
    };
    for (int mic = 0; mic < n_mics; mic++) {
        whitener->last_heard[mic] = gj_spectrum_take(arena, bins);
        whitener->last_estimate[mic] = gj_spectrum_take(arena, bins);
    }
}

// Burg's estimate, which is never over 1.
static void observe(struct gj_whitener *whitener, const struct gj_echo_frame *frame, int mic,
                    float gain, float keep)
{
    const struct gj_spectrum heard = frame->heard[mic], estimate = frame->estimate[mic];
    const struct gj_spectrum last_heard = whitener->last_heard[mic];
    const struct gj_spectrum last_estimate = whitener->last_estimate[mic];
    const struct gj_spectrum product = whitener->product;
    float *power = whitener->power;
#pragma omp simd
    for (size_t k = 0; k < whitener->bins; k++) {
        const float re = heard.re[k] - gain * estimate.re[k];
        const float im = heard.im[k] - gain * estimate.im[k];
        const float last_re = last_heard.re[k] - gain * last_estimate.re[k];
        const float last_im = last_heard.im[k] - gain * last_estimate.im[k];
        product.re[k] = keep * product.re[k] + re * last_re + im * last_im;
        product.im[k] = keep * product.im[k] + im * last_re - re * last_im;
        power[k] =
            keep * power[k] + 0.5F * (re * re + im * im + last_re * last_re + last_im * last_im);
    }
}

static void whiten(struct gj_whitener *whitener, struct gj_spectrum now, struct gj_spectrum *last)
{
    const struct gj_spectrum before = *last;
    *last = whitener->spare;
    gj_spectrum_copy(*last, now, whitener->bins);
    whitener->kernels->add_product(now, whitener->tap, before, whitener->bins);
    whitener->spare = before;
}

bool gj_whitener_hears_note(const struct gj_whitener *whitener)
{
    float power[NOTE_BINS], total = 0;
    whitener->kernels->power(power, whitener->tap, NOTE_BINS);
    for (size_t k = 0; k < NOTE_BINS; k++)
        total += power[k];
    return total > NOTE_POWER * NOTE_BINS;
}

void gj_whitener_run(struct gj_whitener *whitener, const struct gj_echo_frame *frame, float gain)
{
    for (int mic = 0; mic < whitener->n_mics; mic++)
        observe(whitener, frame, mic, gain, mic ? 1 : TAP_KEEP);
    const struct gj_spectrum tap = whitener->tap, product = whitener->product;
#pragma omp simd
    for (size_t k = 0; k < whitener->bins; k++) {
        const float inverse = 1 / (whitener->power[k] + GJ_TINY_POWER);
        const float re = inverse * product.re[k], im = inverse * product.im[k];
        const float share = sqrtf(re * re + im * im); // shrinks a tap that may be chance
        tap.re[k] = -share * re;
        tap.im[k] = -share * im;
    }
    for (int mic = 0; mic < whitener->n_mics; mic++) {
        whiten(whitener, frame->heard[mic], &whitener->last_heard[mic]);
        whiten(whitener, frame->estimate[mic], &whitener->last_estimate[mic]);
    }
}
