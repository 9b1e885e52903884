// The memory and the error exit of one piece of compiler work.
#ifndef EW_CONTEXT_H
#define EW_CONTEXT_H

#include <ew/runtime.h>
#include <setjmp.h>
#include <stdarg.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

typedef struct {
    const char *name, *text;
    size_t length;
    uint32_t *line_starts;
    int line_count;
    bool is_library;
} Source;

// Byte offsets into a source: what to underline, and where the caret goes.
typedef struct {
    const Source *source;
    uint32_t start, caret, end;
} Span;

#define NOWHERE ((Span){0})

typedef struct {
    struct Chunk *chunks;
    char *next, *end;
} Arena;

// A failure, of allocation too, jumps out to run_guarded, so no caller tests for one.
typedef struct {
    Arena arena;
    ew_error error;
    const char *note; // added to any failure's message, such as "with T = i8"
    jmp_buf exit;
} Context;

typedef void Work(Context *context, void *closure);

// Runs `work` on a thread of its own, which has a deep stack, the default floating-point mode and
// the C locale, whatever the host has. On success the arena moves to `keep`, unless that is NULL.
ew_status run_guarded(Work *work, void *closure, Arena *keep, ew_error *error);

// The same on the calling thread, for shallow work that reads and computes no float.
ew_status run_here(Work *work, void *closure, Arena *keep, ew_error *error);

void arena_free(Arena *arena);

// Zeroed, and never NULL.
__attribute__((returns_nonnull)) void *allocate(Context *context, size_t size);
#define NEW(context, type, count) ((type *)allocate(context, sizeof(type) * (size_t)(count)))

// Makes room for element `count` of an array that only ever grew through this function.
__attribute__((returns_nonnull)) void *grow(Context *context, void *array, int count, size_t size);
#define PUSH(context, array, count, ...)                                                           \
    do {                                                                                           \
        __typeof__(*(array)) pushed = __VA_ARGS__;                                                 \
        (array) = grow(context, array, count, sizeof pushed);                                      \
        (array)[(count)++] = pushed;                                                               \
    } while (0)

char *copy_text(Context *context, const char *text, size_t length);
char *format(Context *context, const char *pattern, ...) PRINTF_LIKE(2);
char *format_list(Context *context, const char *pattern, va_list arguments);

// A copy on one line, with `?` for each control character and each byte that is not UTF-8.
char *printable(Context *context, const char *text, size_t length);

// What follows a newline in the message is shown after the source, as its help.
_Noreturn void fail(Context *context, ew_status status, Span span, const char *pattern, ...)
    PRINTF_LIKE(4);
_Noreturn void fail_for_memory(Context *context);

// A span as people read it. The texts are in the context's arena.
typedef struct {
    const char *place;   // "act.ew:3:16"
    const char *excerpt; // the source line (part of a long one), a newline and the caret line
    int line, column;
} Location;

Location locate(Context *context, Span span);

// Counts from 0.
int line_of(const Source *source, uint32_t offset);

// For failures outside any context. `error` may be NULL.
ew_status report(ew_error *error, ew_status status, const char *message);

#endif
