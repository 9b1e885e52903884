// Parses and writes the header of a .npy file: a magic string, a version, a length, and a Python
// dictionary such as {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }.
#include "npy.h"

#include "dtype.h"
#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define SAVE_AGAIN "\n  help: write the array with numpy.save"

enum { MAGIC_SIZE = sizeof MAGIC - 1, ALIGNMENT = 64, WORD_SIZE = 32 };

// What users mistake for a .npy file, by its first bytes.
static const struct {
    const char *start, *fault;
} IMPOSTORS[] = {
    {"PK\3\4", "is a zip archive, such as .npz or a PyTorch checkpoint\n"
               "  help: unzip a .npz file to get its .npy files"},
    {"\x1f\x8b", "is compressed with gzip\n  help: pass <(zcat FILE)"},
    {"\x80", "is a Python pickle, not a .npy file" SAVE_AGAIN},
    {"\x89HDF", "is an HDF5 file, not a .npy file" SAVE_AGAIN},
    {"version https://git-lfs", "is a Git LFS pointer\n  help: run git lfs pull"},
    {"\xef\xbf\xbdNUMPY", "was damaged by being treated as text" SAVE_AGAIN},
    {"\xc2\x93NUMPY", "was damaged by being treated as text" SAVE_AGAIN},
};

// NumPy's kinds of element that ew has no type for.
static const struct {
    const char *kinds, *what;
} FOREIGN_KINDS[] = {
    {"c", "complex numbers\n  help: save the real and imaginary parts apart"},
    {"O", "pickled Python objects\n  help: convert them with astype(float)"},
    {"SUa", "strings\n  help: convert them with astype(float)"},
    {"Mm", "dates or durations\n  help: save view('int64') of them"},
    {"f", "floats of a width that ew lacks\n  help: convert them with astype(float)"},
    {"V", "raw bytes, of which only a width of two has a meaning, bf16"},
};

typedef struct {
    const char *at, *end;
    Npy *npy;
    bool fortran_order;
} Reader;

__attribute__((format(printf, 2, 3))) static bool refuse(Npy *npy, const char *format, ...) {
    va_list values;
    va_start(values, format);
    if (!npy->fault[0]) // the first cause is the most exact
        vsnprintf(npy->fault, sizeof npy->fault, format, values);
    va_end(values);
    return false;
}

static bool starts_with(const char *data, size_t size, const char *start) {
    return size >= strlen(start) && memcmp(data, start, strlen(start)) == 0;
}

// Skips space, and then `token` if that is next.
static bool take(Reader *reader, const char *token) {
    while (reader->at < reader->end && isspace((unsigned char)*reader->at))
        reader->at++;
    if (!starts_with(reader->at, reader->end - reader->at, token))
        return false;
    reader->at += strlen(token);
    return true;
}

static bool read_string(Reader *reader, char word[WORD_SIZE]) {
    if (!take(reader, "'") && !take(reader, "\""))
        return false;
    const char *close = memchr(reader->at, reader->at[-1], reader->end - reader->at);
    if (!close || close - reader->at >= WORD_SIZE)
        return false;
    memset(word, 0, WORD_SIZE);
    for (; reader->at < close; reader->at++)
        *word++ = isprint((unsigned char)*reader->at) ? *reader->at : '?';
    reader->at++;
    return true;
}

// The dtype as NumPy spells it, without the byte order.
static const char *descr_of(ew_dtype dtype, char descr[WORD_SIZE]) {
    static const char KINDS[] = {
        [KIND_BOOL] = 'b', [KIND_SIGNED] = 'i', [KIND_UNSIGNED] = 'u', [KIND_FLOAT] = 'f'};
    snprintf(descr, WORD_SIZE, "%c%d", dtype == EW_BF16 ? 'V' : KINDS[DTYPES[dtype].kind],
             DTYPES[dtype].size);
    return descr;
}

static bool read_descr(Reader *reader) {
    Npy *npy = reader->npy;
    char descr[WORD_SIZE], known[WORD_SIZE];
    if (take(reader, "["))
        return refuse(npy, "holds a structured array\n  help: save each field apart");
    if (!read_string(reader, descr) || !descr[0])
        return false;
    npy->big_endian = descr[0] == '>';
    const char *type = descr + (strchr("<>|=", descr[0]) != NULL);
    for (int dtype = EW_BOOL; dtype < DTYPE_END; dtype++) {
        if (strcmp(type, descr_of(dtype, known)) == 0) {
            npy->tensor.dtype = dtype;
            return true;
        }
    }
    for (size_t i = 0; i < sizeof FOREIGN_KINDS / sizeof *FOREIGN_KINDS; i++)
        if (type[0] && strchr(FOREIGN_KINDS[i].kinds, type[0]))
            return refuse(npy, "has dtype '%s': %s", descr, FOREIGN_KINDS[i].what);
    return refuse(npy, "has the unknown dtype '%s'", descr);
}

static bool read_order(Reader *reader) {
    reader->fortran_order = take(reader, "True");
    return reader->fortran_order || take(reader, "False");
}

static bool read_length(Reader *reader, int64_t *length) {
    if (take(reader, "-"))
        return refuse(reader->npy, "has a negative length in its shape");
    const char *start = reader->at;
    for (*length = 0; reader->at < reader->end && isdigit((unsigned char)*reader->at); reader->at++)
        if (__builtin_mul_overflow(*length, 10, length) ||
            __builtin_add_overflow(*length, *reader->at - '0', length))
            return refuse(reader->npy, "has a shape that is too large");
    if (reader->at == start)
        return false;
    take(reader, "L"); // as Python 2 wrote it
    return true;
}

// shape = "(" [length {"," length} [","]] ")"
static bool read_shape(Reader *reader) {
    Tensor *tensor = &reader->npy->tensor;
    if (!take(reader, "("))
        return false;
    for (tensor->rank = 0; !take(reader, ")");) {
        if (tensor->rank == EW_MAX_RANK)
            return refuse(reader->npy, "has more than %d dimensions", EW_MAX_RANK);
        if (!read_length(reader, &tensor->shape[tensor->rank++]))
            return false;
        if (!take(reader, ","))
            return take(reader, ")");
    }
    return true;
}

static const struct {
    const char *key;
    bool (*read)(Reader *reader);
} FIELDS[] = {{"descr", read_descr}, {"fortran_order", read_order}, {"shape", read_shape}};

enum { FIELD_COUNT = sizeof FIELDS / sizeof *FIELDS };

// dictionary = "{" field "," field "," field [","] "}", with each field once, in any order
static bool read_dictionary(Reader *reader) {
    bool seen[FIELD_COUNT] = {0};
    for (int count = 0; count < FIELD_COUNT; count++) {
        char key[WORD_SIZE];
        if (!take(reader, count ? "," : "{") || !read_string(reader, key) || !take(reader, ":"))
            return false;
        int i = 0;
        while (i < FIELD_COUNT && strcmp(FIELDS[i].key, key) != 0)
            i++;
        if (i == FIELD_COUNT || seen[i] || !FIELDS[i].read(reader))
            return false;
        seen[i] = true;
    }
    take(reader, ",");
    return take(reader, "}") && take(reader, "") && reader->at == reader->end;
}

static bool refuse_short_header(Npy *npy, size_t size) {
    npy->cut_short = true;
    return size ? refuse(npy, "is cut short: it ends inside its header, after %zu bytes", size)
                : refuse(npy, "is empty");
}

// Points `reader` at the dictionary.
static bool find_dictionary(const char *data, size_t size, Reader *reader) {
    for (size_t i = 0; i < sizeof IMPOSTORS / sizeof *IMPOSTORS; i++)
        if (starts_with(data, size, IMPOSTORS[i].start))
            return refuse(reader->npy, "%s", IMPOSTORS[i].fault);
    if (memcmp(data, MAGIC, size < MAGIC_SIZE ? size : MAGIC_SIZE) != 0)
        return refuse(reader->npy,
                      "is not a .npy file: it does not start with \\x93NUMPY" SAVE_AGAIN);
    if (size < MAGIC_SIZE + 6)
        return refuse_short_header(reader->npy, size);
    int major = (unsigned char)data[MAGIC_SIZE], minor = (unsigned char)data[MAGIC_SIZE + 1];
    if (major < 1 || major > 3 || minor != 0)
        return refuse(reader->npy, "has .npy version %d.%d, and ew reads 1.0 to 3.0", major, minor);
    uint32_t length = 0;
    size_t length_size = major == 1 ? 2 : 4, start = MAGIC_SIZE + 2 + length_size;
    memcpy(&length, data + MAGIC_SIZE + 2, length_size);
    if (length > size - start)
        return refuse_short_header(reader->npy, size);
    reader->at = data + start;
    reader->end = reader->at + length;
    return true;
}

bool parse_npy(char *data, size_t size, Npy *npy) {
    *npy = (Npy){0};
    Reader reader = {.npy = npy};
    if (!find_dictionary(data, size, &reader))
        return false;
    if (!read_dictionary(&reader))
        return refuse(npy, "has a malformed header, at byte %td" SAVE_AGAIN, reader.at - data);
    int64_t needed = pack(&npy->tensor, reader.fortran_order);
    if (needed < 0)
        return refuse(npy, "has a shape that is too large");
    npy->tensor.data = data + (reader.end - data);
    npy->size = size - (reader.end - data);
    npy->cut_short = npy->size < (size_t)needed;
    if (npy->cut_short)
        return refuse(npy,
                      "is cut short: its shape needs %" PRId64 " bytes of data, and it has %zu",
                      needed, npy->size);
    if (npy->size > (size_t)needed)
        return refuse(npy,
                      "goes on past the %" PRId64 " bytes of data that its shape needs\n"
                      "  help: save one array to a file",
                      needed);
    return true;
}

#define SWAP_EACH(bits)                                                                            \
    for (char *at = npy->tensor.data, *end = at + npy->size; at < end; at += (bits) / 8) {         \
        uint##bits##_t element;                                                                    \
        memcpy(&element, at, sizeof element);                                                      \
        element = __builtin_bswap##bits(element);                                                  \
        memcpy(at, &element, sizeof element);                                                      \
    }

void swap_bytes(Npy *npy) {
    switch (bits_of(npy->tensor.dtype)) {
    case 16: SWAP_EACH(16) break;
    case 32: SWAP_EACH(32) break;
    case 64: SWAP_EACH(64) break;
    default: break;
    }
}

size_t format_npy_header(const Tensor *tensor, char header[NPY_HEADER_LIMIT]) {
    enum { START = MAGIC_SIZE + 4 };
    char descr[WORD_SIZE], *at = header + START;
    at += sprintf(at, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                  DTYPES[tensor->dtype].size == 1 ? '|' : '<', descr_of(tensor->dtype, descr));
    for (int axis = 0; axis < tensor->rank; axis++)
        at += sprintf(at, "%s%" PRId64, axis ? ", " : "", tensor->shape[axis]);
    at += sprintf(at, "%s), }", tensor->rank == 1 ? "," : "");
    size_t size = ((at - header) / ALIGNMENT + 1) * ALIGNMENT;
    memset(at, ' ', header + size - at);
    header[size - 1] = '\n';
    uint16_t length = size - START;
    memcpy(header, MAGIC "\1", MAGIC_SIZE + 2);
    memcpy(header + MAGIC_SIZE + 2, &length, sizeof length);
    return size;
}
