#include "cli/reproduce/chart.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>

enum { WIDTH = 800, HEIGHT = 420, LEFT = 70, RIGHT = 560, TOP = 44, BOTTOM = 370 };

struct series *chart_add(struct chart *chart, struct pen pen, bool dots, const char *name_format,
                         ...)
{
    assert(chart->n_series < MAX_SERIES);
    struct series *series = &chart->series[chart->n_series++];
    *series = (struct series){.pen = pen, .dots = dots};
    va_list arguments;
    va_start(arguments, name_format);
    vsnprintf(series->name, sizeof series->name, name_format, arguments);
    va_end(arguments);
    return series;
}

void series_add(struct series *series, double x, double y)
{
    assert(series->count < MAX_POINTS);
    series->x[series->count] = x;
    series->y[series->count] = y;
    series->count += isfinite(y) != 0;
}

// From 0 at the axis's start to 1 at its end.
static double along(const struct axis *axis, double value)
{
    return axis->step > 0 ? (value - axis->least) / (axis->most - axis->least)
                          : log(fmax(value, 1e-30) / axis->least) / log(axis->most / axis->least);
}

static double across(const struct chart *chart, double x)
{
    return LEFT + (RIGHT - LEFT) * along(&chart->x, x);
}

static double down(const struct chart *chart, double y)
{
    return BOTTOM - (BOTTOM - TOP) * along(&chart->y, y);
}

// A logarithmic axis is labelled at 1, 2 and 5 in each decade, or if it is long at 1 alone.
static double label_value(const struct axis *axis, int index)
{
    if (axis->step > 0)
        return axis->least + index * axis->step;
    const int per_decade = axis->most / axis->least > 2000 ? 1 : 3, decades = index / per_decade;
    return (double[]){1, 2, 5}[index % per_decade] * pow(10, floor(log10(axis->least)) + decades);
}

static void draw_labels(struct svg *svg, const struct chart *chart, const struct axis *axis)
{
    for (int i = 0; along(axis, label_value(axis, i)) < 1.001; i++) {
        const double value = label_value(axis, i);
        if (along(axis, value) < -0.001)
            continue;
        if (axis == &chart->x) {
            svg_rule(svg, across(chart, value), TOP, across(chart, value), BOTTOM);
            svg_text(svg, across(chart, value), BOTTOM + 18, "middle", "%g", value);
        } else {
            svg_rule(svg, LEFT, down(chart, value), RIGHT, down(chart, value));
            svg_text(svg, LEFT - 8, down(chart, value) + 4, "end", "%g", value);
        }
    }
}

static void draw_series(struct svg *svg, const struct chart *chart, const struct series *series)
{
    if (!series->dots)
        svg_line_begin(svg, series->pen);
    for (size_t i = 0; i < series->count; i++)
        if (series->dots)
            svg_dot(svg, across(chart, series->x[i]), down(chart, series->y[i]), series->pen);
        else
            svg_point(svg, across(chart, series->x[i]), down(chart, series->y[i]));
    if (!series->dots)
        svg_line_end(svg);
}

bool chart_save(const struct chart *chart, const char *path, struct gj_error *error)
{
    struct svg svg;
    if (!svg_begin(&svg, WIDTH, HEIGHT, chart->title, error))
        return false;
    draw_labels(&svg, chart, &chart->x);
    draw_labels(&svg, chart, &chart->y);
    svg_text(&svg, (LEFT + RIGHT) / 2.0, BOTTOM + 38, "middle", "%s", chart->x.label);
    fputs("<g transform=\"rotate(-90)\">", svg.stream);
    svg_text(&svg, -(TOP + BOTTOM) / 2.0, 20, "middle", "%s", chart->y.label);
    fprintf(svg.stream, "</g>\n<clipPath id=\"frame\"><path d=\"M%d %dH%dV%dH%dz\"/></clipPath>\n",
            LEFT - 4, TOP - 4, RIGHT + 4, BOTTOM + 4, LEFT - 4);
    int n_named = 0;
    for (size_t i = 0; i < chart->n_series; i++) {
        const struct series *series = &chart->series[i];
        if (series->count == 0)
            continue;
        fputs("<g clip-path=\"url(#frame)\">", svg.stream);
        draw_series(&svg, chart, series);
        fputs("</g>\n", svg.stream);
        svg_legend(&svg, RIGHT + 16, TOP + 10 + 20 * n_named++, series->pen, series->dots,
                   series->name);
    }
    return svg_save(&svg, path, error);
}
