// Turns a failure into a message with its place, the source line and a caret.
#include "base/context.h"

#include <string.h>

// How much of a long line an excerpt shows on each side of the caret, in bytes.
enum { EXCERPT_REACH = 100 };

static bool is_continuation(char c) {
    return (c & 0xc0) == 0x80;
}

// The length of the printable UTF-8 character at `text`, or 0 if there is none.
static int printable_length(const char *text, const char *end) {
    static const uint32_t LOWEST[] = {0, 0x20, 0xa0, 0x800, 0x10000};
    uint32_t code = (unsigned char)*text;
    int length = code < 0x80 ? 1 : code < 0xc0 ? 0 : code < 0xe0 ? 2 : code < 0xf0 ? 3 : 4;
    if (length == 0 || length > end - text || code == 0x7f || code >= 0xf8)
        return 0;
    if (length > 1)
        code &= 0xffU >> (length + 1);
    for (int i = 1; i < length; i++) {
        if (!is_continuation(text[i]))
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    bool steers_text = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code < LOWEST[length] || code > 0x10ffff || is_surrogate || steers_text ? 0 : length;
}

// Copies as many whole characters as fit, and a zero byte. Returns the end of the copy.
static char *copy_printable(char *out, size_t capacity, const char *text, size_t length) {
    const char *end = text + length, *limit = out + capacity - 1;
    while (text < end) {
        int size = printable_length(text, end);
        if (out + (size ? size : 1) > limit)
            break;
        if (size) {
            out = mempcpy(out, text, size);
            text += size;
        } else {
            *out++ = *text == '\n' ? '\n' : *text == '\t' ? ' ' : '?';
            text++;
        }
    }
    *out = 0;
    return out;
}

char *printable(Context *context, const char *text, size_t length) {
    char *copy = allocate(context, length + 1);
    copy_printable(copy, length + 1, text, length);
    for (char *c = copy; (c = strchr(c, '\n'));)
        *c = ' ';
    return copy;
}

int line_of(const Source *source, uint32_t offset) {
    int low = 0, high = source->line_count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (source->line_starts[middle] <= offset)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static const char *underline(Context *context, Span span, uint32_t from, uint32_t to) {
    const char *text = span.source->text;
    char *marks = allocate(context, to - from + 2), *out = marks;
    for (uint32_t at = from; at <= span.caret || (at < to && at < span.end);) {
        *out++ = at == span.caret ? '^' : at >= span.start ? '~' : ' ';
        int size = at < to ? printable_length(text + at, text + to) : 0;
        at += size ? size : 1;
    }
    return marks;
}

Location locate(Context *context, Span span) {
    const Source *source = span.source;
    if (!source)
        return (Location){"", "", 0, 0};
    const char *text = source->text;
    int line = line_of(source, span.caret);
    uint32_t start = source->line_starts[line], from = start, to = span.caret;
    int column = 1;
    for (uint32_t at = start; at < span.caret; at++)
        column += !is_continuation(text[at]);
    if (span.caret - start > EXCERPT_REACH)
        for (from = span.caret - EXCERPT_REACH; from < to && is_continuation(text[from]);)
            from++;
    while (to < source->length && text[to] != '\n' && text[to] != '\r' &&
           to - span.caret < EXCERPT_REACH)
        to++;
    bool cut = to < source->length && text[to] != '\n' && text[to] != '\r';
    while (cut && to > span.caret && is_continuation(text[to]))
        to--;
    const char *place = format(context, "%s:%d:%d", source->name, line + 1, column);
    const char *excerpt = format(context, "%s%s%s\n%s%s", from > start ? "..." : "",
                                 printable(context, text + from, to - from), cut ? "..." : "",
                                 from > start ? "   " : "", underline(context, span, from, to));
    return (Location){place, excerpt, line + 1, column};
}

ew_status report(ew_error *error, ew_status status, const char *message) {
    if (error) {
        *error = (ew_error){.status = status, .index = -1};
        copy_printable(error->message, sizeof error->message, message, strlen(message));
    }
    return status;
}

void fail_for_memory(Context *context) {
    report(&context->error, EW_ERROR_MEMORY, "out of memory");
    longjmp(context->exit, 1);
}

void fail(Context *context, ew_status status, Span span, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    char *message = format_list(context, pattern, arguments);
    va_end(arguments);
    char *help = strchr(message, '\n');
    if (help)
        *help++ = 0;
    Location location = locate(context, span);
    if (context->note)
        message = format(context, "%s (%s)", message, context->note);
    if (span.source)
        message = format(context, "%s: error: %s\n%s", location.place, message, location.excerpt);
    if (help)
        message = format(context, "%s\n  help: %s", message, help);
    report(&context->error, status, message);
    context->error.line = location.line;
    context->error.column = location.column;
    longjmp(context->exit, 1);
}
