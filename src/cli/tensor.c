// Reads and prints tensors as nested lists.
#include "tensor.h"

#include "cli.h"
#include "number.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define SPACE " \t\r\n"

typedef struct {
    const char *name, *text, *at;
    Tensor tensor; // a rank or a length is -1 until it is known
    size_t size;   // of the data so far
} ListReader;

static _Noreturn void refuse(const ListReader *reader, const char *fault) {
    fail_fault("the value of %s, at character %td: %s", reader->name, reader->at - reader->text + 1,
               fault);
}

static char peek(ListReader *reader) {
    reader->at += strspn(reader->at, SPACE);
    return *reader->at;
}

static void reach_bottom(ListReader *reader, int rank) {
    if (reader->tensor.rank >= 0 && reader->tensor.rank != rank)
        refuse(reader, "numbers and lists are mixed at one depth");
    reader->tensor.rank = rank;
}

static void read_number(ListReader *reader) {
    int length = (int)strcspn(reader->at, "[]," SPACE);
    if (length == 0)
        refuse(reader, *reader->at ? "a number is missing"
                                   : "the list has no closing ]\n"
                                     "  help: quote a list that has spaces in it");
    const char *text = text_of("%.*s", length, reader->at);
    ew_dtype dtype = reader->tensor.dtype;
    switch (parse_number(text, dtype, reader->tensor.data + reader->size)) {
    case NUMBER_OK: break;
    case NUMBER_MALFORMED: refuse(reader, text_of("'%s' is not a number", text));
    case NUMBER_NOT_WHOLE:
        refuse(reader,
               text_of("%s is not a whole number, as %s needs", text, ew_dtype_name(dtype)));
    case NUMBER_OUT_OF_RANGE:
        refuse(reader, text_of("%s does not fit %s", text, ew_dtype_name(dtype)));
    }
    reader->size += ew_dtype_size(dtype);
    reader->at += length;
}

// value = number | "[" [value {"," value} [","]] "]"
static void read_value(ListReader *reader, int depth) {
    if (peek(reader) != '[') {
        read_number(reader);
        reach_bottom(reader, depth);
        return;
    }
    if (depth == EW_MAX_RANK)
        refuse(reader, text_of("lists nest more than %d deep", EW_MAX_RANK));
    reader->at++;
    int64_t length = 0;
    for (; peek(reader) != ']'; length++) {
        read_value(reader, depth + 1);
        if (peek(reader) == ',')
            reader->at++;
        else if (*reader->at && *reader->at != ']')
            refuse(reader, "a comma is missing");
    }
    int64_t *known = &reader->tensor.shape[depth];
    if (*known >= 0 && *known != length)
        refuse(reader, text_of("this row's length is %" PRId64 ", and the first's %" PRId64, length,
                               *known));
    *known = length;
    if (length == 0)
        reach_bottom(reader, depth + 1);
    reader->at++;
}

bool is_typed_value(const char *text) {
    return text[strspn(text, SPACE)] == '[' ? !strstr(text, ".npy") : literal_dtype(text);
}

Tensor parse_tensor(const char *name, const char *text, ew_dtype dtype) {
    ListReader reader = {name, text, text, {.dtype = dtype, .rank = -1}, 0};
    reader.tensor.data = hold(strlen(text), ew_dtype_size(dtype));
    for (int axis = 0; axis < EW_MAX_RANK; axis++)
        reader.tensor.shape[axis] = -1;
    read_value(&reader, 0);
    if (peek(&reader))
        refuse(&reader, "text follows the end of the list");
    pack(&reader.tensor, false);
    return reader.tensor;
}

static void print_axis(const Tensor *tensor, int axis, const char *data, int indent) {
    if (axis == tensor->rank) {
        char text[NUMBER_TEXT_SIZE];
        fputs(format_number(tensor->dtype, data, text), stdout);
        return;
    }
    putchar('[');
    for (int64_t i = 0; i < tensor->shape[axis] && !ferror(stdout); i++) {
        if (i > 0 && axis + 1 == tensor->rank)
            fputs(", ", stdout);
        else if (i > 0)
            printf(",\n%*s", indent + axis + 1, "");
        print_axis(tensor, axis + 1, data + i * tensor->strides[axis], indent);
    }
    putchar(']');
}

void print_tensor(const Tensor *tensor, int indent) {
    print_axis(tensor, 0, tensor->data, indent);
    putchar('\n');
}
