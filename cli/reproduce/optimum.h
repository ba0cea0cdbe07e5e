// The least normalised MSE for an i.i.d. jammer at filter length N (thesis table 5.2).
#pragma once

#include "cli/reproduce/chart.h"

double least_linear_mse(double length);
double least_uniform_mse(double length);

// Sets up a chart of MSE against N, with those two as dashed lines.
void chart_mse_by_length(struct chart *chart, const char *title, int most_length, double least_mse);
