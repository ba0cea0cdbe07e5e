#include "cli/print.h"

#include <math.h>

void print_json(json_t *value)
{
    json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(10));
    putchar('\n');
    json_decref(value);
}

json_t *json_figure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_figures(const double *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_figure(values[i]));
    return array;
}

void print_cell(double value, int width, int decimals)
{
    if (!isfinite(value))
        printf("%*s", width, "-");
    else // never "-0.0"
        printf("%*.*f", width, decimals, fabs(value) < 0.5 * pow(10, -decimals) ? 0 : value);
}
