#include "dsp/base/mixing.h"

#include <math.h>

static double project(const float *row, const double *values, int count)
{
    double total = 0;
    for (int mic = 0; mic < count; mic++)
        total += row[mic] * values[mic];
    return total;
}

// One step of Gram-Schmidt. Returns false if the values add nothing to the rows before.
static bool add_row(struct gj_mixing *mixing, int row, double *values, int count)
{
    double before = 0, after = 0;
    for (int mic = 0; mic < count; mic++)
        before += values[mic] * values[mic];
    for (int earlier = 0; earlier < row; earlier++) {
        const double part = count * project(mixing->rows[earlier], values, count);
        for (int mic = 0; mic < count; mic++)
            values[mic] -= part * mixing->rows[earlier][mic];
    }
    for (int mic = 0; mic < count; mic++)
        after += values[mic] * values[mic];
    if (after <= 0.01 * before)
        return false;
    for (int mic = 0; mic < count; mic++)
        mixing->rows[row][mic] = (float)(values[mic] / sqrt(count * after));
    return true;
}

struct gj_mixing gj_mixing_for(const struct gj_geometry *geometry)
{
    const int count = geometry->count;
    struct gj_mixing mixing = {0};
    for (int mic = 0; mic < count; mic++)
        mixing.rows[0][mic] = 1 / (float)count;
    double values[GJ_MOST_MICROPHONES];
    gj_geometry_leads(geometry, gj_geometry_extent(geometry).axis_deg + 180, 0, values);
    int rows = 1 + (count > 1 && add_row(&mixing, 1, values, count));
    for (int one = 0; one < count && rows < count; one++) {
        for (int mic = 0; mic < count; mic++)
            values[mic] = mic == one;
        rows += add_row(&mixing, rows, values, count);
    }
    return mixing;
}

struct gj_mixing gj_mixing_mend(const struct gj_mixing *sound, const float *signs, int count)
{
    float used = 0;
    for (int mic = 0; mic < count; mic++)
        used += fabsf(signs[mic]);
    struct gj_mixing mended = {0};
    for (int row = 0; row < count && used > 0; row++) {
        float missing = 0;
        for (int mic = 0; mic < count; mic++)
            missing += signs[mic] == 0 ? sound->rows[row][mic] : 0;
        for (int mic = 0; mic < count; mic++)
            mended.rows[row][mic] = signs[mic] * (sound->rows[row][mic] + missing / used);
    }
    return mended;
}

void gj_mixing_view(const struct gj_mixing *sound, const double *leads_s, int count, float *view)
{
    double size = 0;
    for (int row = 1; row < count; row++)
        size = hypot(size, project(sound->rows[row], leads_s, count));
    for (int row = 1; row < count; row++)
        view[row - 1] = (float)(project(sound->rows[row], leads_s, count) / size);
}
