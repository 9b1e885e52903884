#include "cli.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void say(const char *kind, const char *format, va_list values) {
    fflush(stdout);
    fprintf(stderr, "ew: %s: ", kind);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
}

#define SAY(kind, format)                                                                          \
    do {                                                                                           \
        va_list values;                                                                            \
        va_start(values, format);                                                                  \
        say(kind, format, values);                                                                 \
        va_end(values);                                                                            \
    } while (0)

void fail_fault(const char *format, ...) {
    SAY("error", format);
    quick_exit(EXIT_FAULT);
}

void fail_usage(const char *format, ...) {
    SAY("error", format);
    quick_exit(EXIT_USAGE);
}

void note(const char *format, ...) {
    SAY("note", format);
}

int print_error(const ew_error *error) {
    fflush(stdout);
    // A message with a place starts "act.ew:3:16: error:", as editors expect.
    fprintf(stderr, "%s%s\n", error->line > 0 ? "" : "ew: error: ", error->message);
    return error->status == EW_ERROR_USAGE ? EXIT_USAGE : EXIT_FAULT;
}

void check(ew_status status, const ew_error *error) {
    if (status != EW_OK)
        quick_exit(print_error(error));
}

typedef union Block {
    union Block *previous;
    max_align_t alignment;
} Block;

static Block *volatile newest; // owns every allocation

void *hold(size_t count, size_t size) {
    size_t bytes;
    Block *block = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < PTRDIFF_MAX - sizeof *block)
        block = calloc(1, sizeof *block + bytes);
    if (!block)
        fail_fault("there is not enough memory for %.0f bytes", (double)count * (double)size);
    block->previous = newest;
    newest = block;
    return block + 1;
}

char *text_of(const char *format, ...) {
    va_list values;
    va_start(values, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, values) + 1;
    va_end(values);
    char *text = hold(size, 1);
    va_start(values, format);
    vsnprintf(text, size, format, values);
    va_end(values);
    return text;
}
