// The text of statuses and errors.
#include "report.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *ew_status_text(ew_status status) {
    switch (status) {
    case EW_OK: return "success";
    case EW_ERROR_SOURCE: return "the source is not a valid program";
    case EW_ERROR_TYPE: return "types do not agree";
    case EW_ERROR_SHAPE: return "shapes do not broadcast, or outputs overlap";
    case EW_ERROR_OVERFLOW: return "overflow: a value does not fit its type";
    case EW_ERROR_ZERO_DIVISOR: return "integer division by zero";
    case EW_ERROR_REQUIRE: return "a requirement of the kernel does not hold";
    case EW_ERROR_CPU: return "this CPU lacks the instructions that the kernel was built for";
    case EW_ERROR_MEMORY: return "out of memory";
    case EW_ERROR_USAGE: return "wrong use of the API";
    }
    return "unknown status";
}

static void append(ew_error *error, const char *format, va_list values) {
    char *text = error->message;
    size_t used = strlen(text), room = sizeof error->message - used;
    if ((size_t)vsnprintf(text + used, room, format, values) < room)
        return;
    // The message is full. Dots fill its end, from the start of a UTF-8 character.
    size_t last = sizeof error->message - 1, cut = last - strlen("...");
    while (cut > 0 && (text[cut] & 0xc0) == 0x80)
        cut--;
    memset(text + cut, '.', last - cut);
}

ew_status ew_rt_fail(ew_error *error, ew_status status, const char *format, ...) {
    if (error) {
        *error = (ew_error){.status = status, .index = -1};
        va_list values;
        va_start(values, format);
        append(error, format, values);
        va_end(values);
    }
    return status;
}

void ew_rt_append(ew_error *error, const char *format, ...) {
    if (!error)
        return;
    va_list values;
    va_start(values, format);
    append(error, format, values);
    va_end(values);
}

void ew_rt_append_list(ew_error *error, const int64_t *values, int count) {
    ew_rt_append(error, "[");
    for (int i = 0; i < count; i++)
        ew_rt_append(error, "%s%" PRId64, i ? ", " : "", values[i]);
    ew_rt_append(error, "]");
}

static void append_element(ew_error *error, int64_t index, const ew_view *output) {
    ew_rt_append(error, " at element %" PRId64, index);
    if (output->rank < 2)
        return;
    int64_t coordinates[EW_MAX_RANK];
    for (int d = output->rank; d-- > 0; index /= output->shape[d])
        coordinates[d] = index % output->shape[d];
    ew_rt_append(error, ", index ");
    ew_rt_append_list(error, coordinates, output->rank);
}

ew_status ew_rt_report_fault(ew_error *error, ew_status status, const ew_kernel *kernel,
                             ew_fault fault, const ew_view *output) {
    if (!error || status == EW_ERROR_CPU || status == EW_ERROR_MEMORY)
        return ew_rt_fail(error, status, "cannot run %s: %s", kernel->signature.name,
                          ew_status_text(status));
    const ew_check *check = &kernel->checks[fault.check];
    ew_rt_fail(error, status, "%s: error: %s", check->place, check->text);
    if (fault.index >= 0)
        append_element(error, fault.index, output);
    if (check->excerpt && *check->excerpt)
        ew_rt_append(error, "\n%s", check->excerpt);
    error->line = check->line;
    error->column = check->column;
    error->index = fault.index;
    return status;
}
