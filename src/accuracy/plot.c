// Draws a measurement as SVG: for each output, the worst and the mean error along one argument.
#include "accuracy/formats.h"
#include "accuracy/measure.h"
#include <math.h>

enum {
    LEFT = 80,
    COLUMN_WIDTH = 2,
    WIDTH = PLOT_COLUMNS * COLUMN_WIDTH,
    HEIGHT = 260,
    HEADING = 60,
    PANEL = HEIGHT + 70,
    TITLE_BYTES = 90,
};

static const char WORST[] = "#7fb2e5", MEAN[] = "#14406b", MISMATCH[] = "#d1342b";

// A range that spans many powers of ten is laid out by rank, so by exponent on each side of zero.
static bool is_linear(Type type, Range range) {
    long double small = fminl(fabsl(range.low), fabsl(range.high));
    long double large = fmaxl(fabsl(range.low), fabsl(range.high));
    if (!is_float(type))
        return true;
    return range.low > 0 || range.high < 0 ? large < 1000 * small : large <= 1e6;
}

double plot_position(ew_dtype dtype, Range range, long double value) {
    if (is_linear(dtype, range))
        return range.low == range.high ? 0 : (value - range.low) / (range.high - range.low);
    long double low = rank_of_value(dtype, range.low);
    return (rank_of_value(dtype, value) - low) / (rank_of_value(dtype, range.high) - low);
}

// Anything but printable ASCII becomes a space or a question mark, so any bytes make valid XML.
static void write_text(FILE *out, const char *text) {
    int length = 0;
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (length++ == TITLE_BYTES) {
            fputs("...", out);
            return;
        }
        if (*c == '<' || *c == '>' || *c == '&')
            fprintf(out, "&#%d;", *c);
        else if (*c < 0x80 || *c >= 0xc0)
            fputc(*c < ' ' ? ' ' : *c > '~' ? '?' : *c, out);
    }
}

static void write_label(FILE *out, double x, double y, const char *anchor, const char *text) {
    fprintf(out, "<text x='%.1f' y='%.1f' text-anchor='%s'>", x, y, anchor);
    write_text(out, text);
    fputs("</text>\n", out);
}

static void write_box(FILE *out, double x, double y, double width, double height,
                      const char *colour) {
    fprintf(out, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'/>\n", x, y, width,
            height, colour);
}

// 1, 2 or 5 times a power of ten, of which `span` holds at most eight.
static long double round_step(long double span) {
    long double power = powl(10, floorl(log10l(span / 8)));
    return power * (span <= 8 * power ? 1 : span <= 16 * power ? 2 : span <= 40 * power ? 5 : 10);
}

static void write_x_tick(FILE *out, Type type, Range range, long double value, int digits) {
    if (value < range.low || value > range.high)
        return;
    double x = WIDTH * plot_position(type, range, is_float(type) ? round_to(type, value) : value);
    char text[40];
    snprintf(text, sizeof text, "%.*Lg", digits, value);
    write_box(out, x - 0.5, 0, 1, HEIGHT + 4, "#ddd");
    write_label(out, x, HEIGHT + 18, "middle", text);
}

static void write_x_axis(FILE *out, Type type, Range range) {
    if (is_linear(type, range)) {
        long double span = range.high > range.low ? range.high - range.low : 1;
        long double size = fmaxl(fabsl(range.low), fabsl(range.high));
        int digits = fmaxl(6, 3 + log10l(size / span));
        long double step = round_step(span * (digits > 8 ? 2 : 1));
        for (int i = 0; i < 10; i++)
            write_x_tick(out, type, range, (ceill(range.low / step) + i) * step, digits);
        return;
    }
    long double ranks =
        (long double)rank_of_value(type, range.high) - rank_of_value(type, range.low);
    int step = ceill(round_step(ldexpl(ranks, 1 - DTYPES[type].precision) * log10l(2) * 0.7));
    int last = (highest_exponent(type) + 1) * log10(2);
    write_x_tick(out, type, range, 0, 1);
    for (int power = -(last - step / 2) / step * step; power <= last; power += step) {
        write_x_tick(out, type, range, powl(10, power), 3);
        write_x_tick(out, type, range, -powl(10, power), 3);
    }
}

// Small errors are drawn to scale, and large ones by their logarithm, from a tenth of an ULP up.
static double y_of(double error, double worst) {
    if (worst <= 16)
        return HEIGHT * (1 - error / fmax(1, ceil(worst)));
    return HEIGHT * (1 - (log10(fmax(error, 0.1)) + 1) / (ceil(log10(worst)) + 1));
}

static void write_y_axis(FILE *out, double worst) {
    bool linear = worst <= 16;
    double top = linear ? fmax(1, ceil(worst)) : ceil(log10(worst));
    double step = linear ? round_step(top) : ceill(round_step(top));
    for (int i = 0; i * step <= top * 1.001; i++) {
        double error = linear ? i * step : pow(10, i * step);
        char text[40];
        snprintf(text, sizeof text, "%.4g", error);
        write_box(out, -4, y_of(error, worst) - 0.5, WIDTH + 4, 1, "#ddd");
        write_label(out, -8, y_of(error, worst) + 4, "end", text);
    }
}

static void write_columns(FILE *out, const OutputErrors *output) {
    for (int i = 0; i < PLOT_COLUMNS; i++) {
        const Errors *column = &output->columns[i];
        if (column->count) {
            double top = y_of(column->worst, output->all.worst);
            double mean = y_of(column->sum / column->count, output->all.worst);
            write_box(out, i * COLUMN_WIDTH, top, COLUMN_WIDTH, HEIGHT - top, WORST);
            write_box(out, i * COLUMN_WIDTH, mean - 1, COLUMN_WIDTH, 2, MEAN);
        }
        if (column->mismatches)
            write_box(out, i * COLUMN_WIDTH, -8, COLUMN_WIDTH, 6, MISMATCH);
    }
}

static void write_legend(FILE *out) {
    const char *colours[] = {WORST, MEAN, MISMATCH};
    const char *names[] = {"worst", "mean", "NaN or infinity mismatch"};
    for (int i = 0; i < 3; i++) {
        write_box(out, LEFT + WIDTH - 330 + 70 * i, HEADING - 24, 10, 10, colours[i]);
        write_label(out, LEFT + WIDTH - 315 + 70 * i, HEADING - 15, "start", names[i]);
    }
}

void write_plot(FILE *out, const Measurement *m, const char *title) {
    const ew_signature *signature = ew_kernel_signature(m->kernel);
    const ew_argument *axis = &signature->arguments[m->axis];
    int width = LEFT + WIDTH + 40, height = HEADING + PANEL * signature->output_count - 20;
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='sans-serif' font-size='12' shape-rendering='crispEdges'>\n",
            width, height, width, height);
    write_box(out, 0, 0, width, height, "#fff");
    fputs("<g font-size='15'>", out);
    write_label(out, LEFT, 22, "start", title);
    fputs("</g>\n", out);
    write_legend(out);
    for (int i = 0; i < signature->output_count; i++) {
        const ew_argument *output =
            &signature->arguments[signature->argument_count - signature->output_count + i];
        char heading[128];
        snprintf(heading, sizeof heading, "Error of %.40s, in ULP of %s", output->name,
                 type_name(output->dtype));
        fprintf(out, "<g transform='translate(%d %d)'>\n", LEFT, HEADING + PANEL * i);
        write_label(out, 0, -15, "start", heading);
        write_x_axis(out, value_dtype(axis), m->ranges[m->axis]);
        write_y_axis(out, m->outputs[i].all.worst);
        write_columns(out, &m->outputs[i]);
        write_label(out, WIDTH / 2.0, HEIGHT + 36, "middle", axis->name);
        fputs("</g>\n", out);
    }
    fputs("</svg>\n", out);
}
