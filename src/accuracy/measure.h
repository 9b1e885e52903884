// Measures how far a compiled kernel is from its formula, and draws the result.
#ifndef EW_MEASURE_H
#define EW_MEASURE_H

#include <ew/ew.h>
#include <stdio.h>

enum { PLOT_COLUMNS = 360 };

// The values that one input or param takes. The ends are included, and are values of its type.
typedef struct {
    long double low, high;
    bool whole; // the whole type, with NaN
} Range;

typedef struct {
    int64_t count, mismatches; // of results with an error in ULP, and of the others
    double worst, sum;
} Errors;

// One element's arguments, the outputs being the formula's, and what the kernel gave for one.
typedef struct {
    long double *values, got;
} Example;

typedef struct {
    Errors all, columns[PLOT_COLUMNS];
    Example worst, mismatch;
} OutputErrors;

// The caller fills in what is above `tried`, and zeroes the rest but for the arrays.
typedef struct {
    const ew_module *module;
    const char *name;
    const ew_compile_options *options;
    const ew_kernel *kernel; // compiled from those three
    const Range *ranges;     // for each input and param
    int64_t samples;
    void (*progress)(double fraction); // may be NULL
    OutputErrors *outputs;             // each example needs room for every argument

    int64_t tried, refused, unsettled;
    bool exhaustive;
    int axis;         // the argument that the columns divide: the first that varies, or -1
    ew_error refusal; // the first
} Measurement;

// The type of the values that an argument takes.
ew_dtype value_dtype(const ew_argument *argument);

Range whole_range(ew_dtype dtype);

long double load_number(ew_dtype dtype, const void *element);

ew_status measure(Measurement *measurement, ew_error *error);

// Where a value lies along the plot, from 0 to 1.
double plot_position(ew_dtype dtype, Range range, long double value);

// An SVG of error against the measurement's axis, which must exist.
void write_plot(FILE *out, const Measurement *measurement, const char *title);

#endif
