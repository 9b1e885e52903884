// Reads and writes one element of any type as text, without loss.
#ifndef EW_NUMBER_H
#define EW_NUMBER_H

#include <ew/runtime.h>

typedef enum { NUMBER_OK, NUMBER_MALFORMED, NUMBER_NOT_WHOLE, NUMBER_OUT_OF_RANGE } NumberFault;

enum { NUMBER_TEXT_SIZE = 40 };

// Reads all of `text`. A float rounds once, and an integer must be exact.
NumberFault parse_number(const char *text, ew_dtype dtype, void *element);

// The type that `text` has without context: bool, i64, u64 or f64. EW_NO_DTYPE for no number.
ew_dtype literal_dtype(const char *text);

// The shortest text that parse_number reads back to the same bits. Returns `text`.
const char *format_number(ew_dtype dtype, const void *element, char text[NUMBER_TEXT_SIZE]);

// Stores `value`, rounded to nearest for a float type. For another type it must fit.
void store_number(long double value, ew_dtype dtype, void *element);

#endif
