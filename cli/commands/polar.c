#include "cli/commands/polar.h"

#include "cli/files/svg.h"

#include <math.h>
#include <sys/param.h>

enum { PANEL = 320, RADIUS = 112, PANELS_ACROSS = 3, HEADER = 64, RING_DB = 10, N_RINGS = 4 };

struct point {
    double x, y;
};

// 0 degrees points up.
static struct point on_circle(struct point centre, double radius, double degrees)
{
    const double angle = degrees * M_PI / 180;
    return (struct point){centre.x + radius * sin(angle), centre.y - radius * cos(angle)};
}

static void draw_grid(struct svg *svg, struct point centre)
{
    for (int degrees = -150; degrees <= 180; degrees += 30) {
        const struct point rim = on_circle(centre, RADIUS, degrees),
                           label = on_circle(centre, RADIUS + 18, degrees);
        svg_rule(svg, centre.x, centre.y, rim.x, rim.y);
        svg_text(svg, label.x, label.y + 4, "middle", "%d°", degrees);
    }
    for (int ring = 1; ring <= N_RINGS; ring++)
        fprintf(svg->stream,
                "<circle cx=\"%.0f\" cy=\"%.0f\" r=\"%d\" fill=\"none\" stroke=\"#ccc\"/>\n",
                centre.x, centre.y, RADIUS * ring / N_RINGS);
}

static struct pen pen_of(int kind)
{
    return (struct pen){kind, kind == DELAY_AND_SUM};
}

static void draw_panel(struct svg *svg, struct point centre, const struct gj_beam beams[N_KINDS])
{
    draw_grid(svg, centre);
    for (int kind = 0; kind < N_KINDS; kind++) {
        svg_line_begin(svg, pen_of(kind));
        for (int step = 0; step <= 720; step++) {
            const double reach =
                1 + gj_beam_gain_db(&beams[kind], step / 2.0) / (RING_DB * N_RINGS);
            const struct point point =
                on_circle(centre, RADIUS * fmin(fmax(reach, 0), 1.25), step / 2.0);
            svg_point(svg, point.x, point.y);
        }
        svg_line_end(svg);
    }
    svg_text(svg, centre.x, centre.y + RADIUS + 44, "middle", "%g Hz: directivity %.1f and %.1f dB",
             beams[0].hz, beams[DELAY_AND_SUM].directivity_db, beams[MOST_LIKELY].directivity_db);
}

bool polar_save(const char *title, const struct gj_beam (*beams)[N_KINDS], int count,
                const char *path, struct gj_error *error)
{
    const int across = count == 4 ? 2 : MIN(count, PANELS_ACROSS);
    const int down = (count + across - 1) / across, width = MAX(across, 2) * PANEL;
    struct svg svg;
    if (!svg_begin(&svg, width, HEADER + down * PANEL, title, error))
        return false;
    const double middle = width / 2.0;
    svg_legend(&svg, middle - 290, 48, pen_of(DELAY_AND_SUM), false, "delay and sum");
    svg_legend(&svg, middle - 140, 48, pen_of(MOST_LIKELY), false, "maximum likelihood");
    svg_text(&svg, middle + 50, 48, "start", "0 dB at the rim, %d dB less each ring", RING_DB);
    for (int i = 0; i < count; i++) {
        const int column = i % across, row = i / across;
        const struct point centre = {middle + (column - (across - 1) / 2.0) * PANEL,
                                     HEADER + row * PANEL + RADIUS + 30};
        draw_panel(&svg, centre, beams[i]);
    }
    return svg_save(&svg, path, error);
}
