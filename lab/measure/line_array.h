// Fixed beamformers on a line of equally spaced microphones, for distant sources (thesis section
// 3.3). Angles are from broadside, as everywhere in gjbeam; the thesis counts from endfire.
#pragma once

#include <complex.h>
#include <stdbool.h>

enum { GJ_MAX_MICROPHONES = 1024 };

struct gj_line_array {
    int n_microphones;
    double spacing_cm;
    double steer_deg;
    double sound_m_per_s;
};

struct gj_beam {
    struct gj_line_array array;
    double hz;
    double directivity_db; // equation 3.11
    double sensitivity_db; // the gain for noise that is uncorrelated between the microphones
    long double complex weights[GJ_MAX_MICROPHONES];
};

void gj_beam_delay_and_sum(struct gj_beam *beam, const struct gj_line_array *array, double hz);

// Maximum likelihood in isotropic noise (equation 3.12): the most directivity within the limit on
// sensitivity, which may be infinite. Below that of delay and sum, it gives delay and sum.
void gj_beam_most_likely(struct gj_beam *beam, const struct gj_line_array *array, double hz,
                         double most_sensitivity_db);

// No lower than -200.
double gj_beam_gain_db(const struct gj_beam *beam, double angle_deg);

// At every multiple of this frequency, the array cannot tell that angle from the one it is steered
// to. Infinite if it never can.
double gj_line_array_aliasing_hz(const struct gj_line_array *array, double angle_deg);

// The lowest frequency at which some direction aliases.
double gj_line_array_grating_hz(const struct gj_line_array *array);
