#include "dsp/stages/echo/meter.h"

#include "dsp/base/scalar.h"

// From about 125 Hz to 6 kHz.
enum { FIRST_BIN = 4, BAND_BINS = 48 };

#define ECHO_RATE 0.01F
#define LOUD_ECHO 0.7F // of its mean

// In a hop.
#define RISE_DB 0.03F
#define FALL_SHARE 0.03F
#define MOST_FALL_DB 0.3F

static void follow(struct gj_echo_meter *meter, size_t band, float echo, float error)
{
    meter->echo[band] += ECHO_RATE * (echo - meter->echo[band]);
    if (!(echo > LOUD_ECHO * meter->echo[band] + GJ_TINY_POWER))
        return;
    float *left_db = &meter->left_db[band];
    const float over_db = 10 * log10f((error + GJ_TINY_POWER) / echo) - *left_db;
    const float step_db = over_db > 0 ? RISE_DB : gj_larger(FALL_SHARE * over_db, -MOST_FALL_DB);
    *left_db = gj_smaller(0, *left_db + step_db);
}

void gj_echo_meter_listen(struct gj_echo_meter *meter, const struct gj_echo_frame *frame,
                          float gain, size_t bins)
{
    for (size_t band = 0; band < GJ_ECHO_METER_BANDS; band++) {
        const size_t first = FIRST_BIN + band * BAND_BINS;
        const size_t end = first + BAND_BINS < bins ? first + BAND_BINS : bins;
        float echo = 0, error = 0;
        for (int mic = 0; mic < 2; mic++) {
            const struct gj_spectrum heard = frame->heard[mic], estimate = frame->estimate[mic];
#pragma omp simd reduction(+ : echo, error)
            for (size_t k = first; k < end; k++) {
                const float re = gain * estimate.re[k], im = gain * estimate.im[k];
                const float left_re = heard.re[k] - re, left_im = heard.im[k] - im;
                echo += re * re + im * im;
                error += left_re * left_re + left_im * left_im;
            }
        }
        follow(meter, band, echo, error);
    }
}

float gj_echo_meter_removed_db(const struct gj_echo_meter *meter)
{
    float echo = GJ_TINY_POWER, left = GJ_TINY_POWER;
    for (size_t band = 0; band < GJ_ECHO_METER_BANDS; band++) {
        echo += meter->echo[band];
        left += meter->echo[band] * powf(10, meter->left_db[band] / 10);
    }
    return 10 * log10f(echo / left);
}
