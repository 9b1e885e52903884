// Runs a compiled kernel and its formula on the same inputs, and tallies the differences.
#include "accuracy/measure.h"
#include "accuracy/evaluate.h"
#include "accuracy/integers.h"
#include "accuracy/sampling.h"
#include "accuracy/truth.h"
#include "api/inspect.h"
#include <math.h>

// Within this many ULP of overflow, an infinity for a number, or the reverse, is a rounding error.
static const double OVERFLOW_SLACK = 4;

typedef struct {
    Measurement *measurement;
    const ew_signature *signature;
    int first_output;
    const Entry *entry;
    Random random;
    ew_status status;
    ew_error *error;
} Job;

ew_dtype value_dtype(const ew_argument *argument) {
    return argument->role == EW_PARAM ? ew_param_dtype(argument->dtype) : argument->dtype;
}

Range whole_range(ew_dtype dtype) {
    if (is_float(dtype))
        return (Range){-INFINITY, INFINITY, true};
    return (Range){lowest_of(dtype), dtype == EW_BOOL ? 1 : highest_of(dtype), true};
}

long double load_number(ew_dtype dtype, const void *element) {
    if (is_float(dtype))
        return load_real(dtype, element, 0);
    return fit(dtype, WRAPPING, load_bits(dtype, element, 0));
}

static Wide rank_in(Type type, long double value) {
    return is_float(type) ? rank_of_value(type, value) : (Wide)value;
}

// A whole float type has its NaN after the infinity.
static Wide size_of_range(Type type, Range range) {
    return rank_in(type, range.high) - rank_in(type, range.low) + 1 +
           (range.whole && is_float(type));
}

static long double nth_value(Type type, Range range, Wide n) {
    Wide rank = rank_in(type, range.low) + n;
    if (!is_float(type))
        return rank;
    return rank > rank_in(type, range.high) ? NAN : value_at_rank(type, rank);
}

static long double special_value(Random *random, Type type, Range range) {
    if (random_bits(random) % 4 == 0)
        return random_bits(random) & 1 ? range.low : range.high;
    if (!is_float(type))
        return random_between(random, -3, 3);
    return real_of_bits(type, special_bits(type, random_between(random, 0, SPECIAL_COUNT - 1)));
}

// A quarter go evenly by rank, which for floats is by exponent, and a quarter evenly by value. The
// rest, where they fall in the range, are of everyday size, near likely thresholds, or special.
static long double draw(Random *random, Type type, Range range) {
    Wide size = size_of_range(type, range);
    long double value = nth_value(type, range, random_bits(random) % size), other = value;
    int choice = random_between(random, 0, 15);
    if (choice == 0)
        other = special_value(random, type, range);
    else if (choice < 8 && is_float(type))
        other = random_real(random, type);
    else if (choice < 8)
        other = (int64_t)random_bits(random) >> random_between(random, 64 - bits_of(type), 63);
    else if (choice < 12 && is_float(type) && isfinite(range.high - range.low))
        other = round_to(type, random_uniform(random, range.low, range.high));
    Wide place = rank_in(type, other) - rank_in(type, range.low);
    if (isnan(other) ? range.whole : place >= 0 && place < size)
        return other;
    if (choice < 8 && is_float(type) && isfinite(range.high - range.low))
        return round_to(type, random_uniform(random, range.low, range.high));
    return value;
}

// Where there are no more combinations of values than samples, it tries each once.
static void plan(Job *job) {
    Measurement *m = job->measurement;
    long double combinations = 1;
    m->axis = -1;
    for (int i = job->first_output - 1; i >= 0; i--) {
        Wide size = size_of_range(value_dtype(&job->signature->arguments[i]), m->ranges[i]);
        combinations *= size;
        m->axis = size > 1 ? i : m->axis;
    }
    m->exhaustive = combinations <= m->samples;
    m->samples = m->exhaustive ? (int64_t)combinations : m->samples;
}

static void choose_inputs(Job *job, long double *values) {
    const Measurement *m = job->measurement;
    Wide rest = m->tried;
    for (int i = 0; i < job->first_output; i++) {
        Type type = value_dtype(&job->signature->arguments[i]);
        Wide size = size_of_range(type, m->ranges[i]);
        if (size == 1)
            values[i] = m->ranges[i].low;
        else if (m->exhaustive)
            values[i] = nth_value(type, m->ranges[i], rest % size);
        else
            values[i] = draw(&job->random, type, m->ranges[i]);
        rest /= size;
    }
}

// Infinite for a mismatch.
static double error_of(Type type, long double got, long double want) {
    if (!is_float(type))
        return fabsl(got - want);
    double error = error_in(ulp_at(type, want), type, got, want);
    bool finite = isfinite(got) && isfinite(round_to(type, want));
    return finite ? fmin(error, 1e300) : error > OVERFLOW_SLACK ? INFINITY : error;
}

static void count_error(Errors *errors, double error) {
    if (isinf(error)) {
        errors->mismatches++;
        return;
    }
    errors->count++;
    errors->sum += error;
    errors->worst = fmax(errors->worst, error);
}

// Of several mismatches, the one whose inputs are nearest to 1 in size shows best where they start.
static double strangeness(const Job *job, const long double *values) {
    double sum = 0;
    for (int i = 0; i < job->first_output; i++)
        sum += isfinite(values[i]) && values[i] != 0 ? fabsl(log2l(fabsl(values[i]))) : 1e4;
    return sum;
}

static void tally(const Job *job, int index, const long double *values, long double got) {
    const Measurement *m = job->measurement;
    const ew_argument *arguments = job->signature->arguments;
    OutputErrors *output = &m->outputs[index - job->first_output];
    double error = error_of(arguments[index].dtype, got, values[index]);
    Example *example = isinf(error) ? &output->mismatch : &output->worst;
    if (isinf(error) ? !output->all.mismatches ||
                           strangeness(job, values) < strangeness(job, example->values)
                     : !output->all.count || error > output->all.worst) {
        for (int i = 0; i < job->signature->argument_count; i++)
            example->values[i] = values[i];
        example->got = got;
    }
    count_error(&output->all, error);
    if (m->axis >= 0 && !isnan(values[m->axis])) {
        double position =
            plot_position(value_dtype(&arguments[m->axis]), m->ranges[m->axis], values[m->axis]);
        count_error(&output->columns[(int)fmin(position * PLOT_COLUMNS, PLOT_COLUMNS - 1)], error);
    }
}

static bool is_in_doubt(const Job *job, Outcome outcome, const long double *values) {
    for (int i = job->first_output; i < job->signature->argument_count; i++)
        if (outcome == OFF_SCALE && !isfinite(values[i]))
            return true;
    return outcome == UNSETTLED;
}

// One element a call, so that an input which the kernel refuses costs no other its result.
static void take_samples(Context *context, void *closure) {
    Job *job = closure;
    Measurement *m = job->measurement;
    int count = job->signature->argument_count;
    Evaluator *evaluator = new_evaluator(context, job->entry);
    long double *values = NEW(context, long double, count);
    uint64_t *elements = NEW(context, uint64_t, count);
    ew_view *views = NEW(context, ew_view, count);
    for (int i = 0; i < count; i++)
        views[i] = (ew_view){.data = &elements[i], value_dtype(&job->signature->arguments[i])};

    for (plan(job); m->tried < m->samples; m->tried++) {
        if (m->progress && m->tried % 64 == 0)
            m->progress((double)m->tried / m->samples);
        choose_inputs(job, values);
        for (int i = 0; i < job->first_output; i++)
            elements[i] = is_float(views[i].dtype) ? bits_of_real(views[i].dtype, values[i])
                                                   : (uint64_t)(Wide)values[i];
        if (ew_call(m->kernel, views, count, NULL, m->refused ? NULL : &m->refusal))
            m->refused++;
        else if (is_in_doubt(job, evaluate_formula(evaluator, values), values))
            m->unsettled++;
        else
            for (int i = job->first_output; i < count; i++)
                tally(job, i, values, load_number(views[i].dtype, views[i].data));
    }
    mpfr_free_cache(); // it belongs to this thread
}

static void visit(const Entry *entry, void *closure) {
    Job *job = closure;
    job->entry = entry;
    job->status = run_guarded(take_samples, job, NULL, job->error);
}

ew_status measure(Measurement *m, ew_error *error) {
    const ew_signature *signature = ew_kernel_signature(m->kernel);
    Job job = {m, signature, signature->argument_count - signature->output_count, .error = error};
    ew_status status = inspect_kernel(m->module, m->name, m->options, visit, &job, error);
    return status ? status : job.status;
}
