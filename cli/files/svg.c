#include "cli/files/svg.h"

#include "cli/files/output_file.h"

#include <stdarg.h>
#include <stdlib.h>

// Okabe and Ito's.
static const char *colour(struct pen pen)
{
    static const char *const palette[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                          "#e69f00", "#56b4e9", "#000000"};
    return palette[pen.colour % (sizeof palette / sizeof *palette)];
}

static void put_escaped(const struct svg *svg, const char *text)
{
    for (; *text; text++)
        if (*text == '<' || *text == '>' || *text == '&')
            fprintf(svg->stream, "&#%d;", *text);
        else
            fputc(*text, svg->stream);
}

bool svg_begin(struct svg *svg, int width, int height, const char *title, struct gj_error *error)
{
    svg->stream = open_memstream(&svg->text, &svg->size);
    if (!svg->stream)
        return gj_fail(error, "out of memory");
    fprintf(svg->stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"12\">\n<title>",
            width, height, width, height);
    put_escaped(svg, title);
    fputs("</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n<g font-size=\"15\">",
          svg->stream);
    svg_text(svg, width / 2.0, 24, "middle", "%s", title);
    fputs("</g>\n", svg->stream);
    return true;
}

void svg_text(struct svg *svg, double x, double y, const char *anchor, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(svg->stream, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
    put_escaped(svg, text);
    fputs("</text>\n", svg->stream);
}

void svg_rule(struct svg *svg, double x1, double y1, double x2, double y2)
{
    fprintf(svg->stream, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"#ddd\"/>\n", x1, y1, x2, y2);
}

void svg_line_begin(struct svg *svg, struct pen pen)
{
    fprintf(svg->stream,
            "<polyline fill=\"none\" stroke=\"%s\" stroke-width=\"1.6\" "
            "stroke-linejoin=\"round\"%s points=\"",
            colour(pen), pen.dashed ? " stroke-dasharray=\"5 4\"" : "");
}

void svg_point(struct svg *svg, double x, double y)
{
    fprintf(svg->stream, "%.1f,%.1f ", x, y);
}

void svg_line_end(struct svg *svg)
{
    fputs("\"/>\n", svg->stream);
}

void svg_dot(struct svg *svg, double x, double y, struct pen pen)
{
    fprintf(svg->stream, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\" fill=\"%s\"/>\n", x, y,
            colour(pen));
}

void svg_legend(struct svg *svg, double x, double y, struct pen pen, bool dot, const char *name)
{
    if (dot) {
        svg_dot(svg, x + 12, y - 4, pen);
    } else {
        svg_line_begin(svg, pen);
        svg_point(svg, x, y - 4);
        svg_point(svg, x + 24, y - 4);
        svg_line_end(svg);
    }
    svg_text(svg, x + 30, y, "start", "%s", name);
}

bool svg_save(struct svg *svg, const char *path, struct gj_error *error)
{
    fputs("</svg>\n", svg->stream);
    const bool saved = fclose(svg->stream) == 0
                           ? write_whole_file(path, svg->text, svg->size, error)
                           : gj_fail(error, "out of memory");
    free(svg->text);
    return saved;
}
