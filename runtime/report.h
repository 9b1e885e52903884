// Fills in an ew_error. Every function takes NULL for it.
#ifndef EW_REPORT_H
#define EW_REPORT_H

#include "abi.h"

// Starts a message with no place in the source, and returns `status`.
__attribute__((cold, format(printf, 3, 4))) ew_status ew_rt_fail(ew_error *error, ew_status status,
                                                                 const char *format, ...);

__attribute__((cold, format(printf, 2, 3))) void ew_rt_append(ew_error *error, const char *format,
                                                              ...);

// Appends a shape or an index, as in "[2, 3]".
__attribute__((cold)) void ew_rt_append_list(ew_error *error, const int64_t *values, int count);

// Describes what a loop of `kernel` returned. The fault's index counts in C order over `output`.
__attribute__((cold)) ew_status ew_rt_report_fault(ew_error *error, ew_status status,
                                                   const ew_kernel *kernel, ew_fault fault,
                                                   const ew_view *output);

#endif
