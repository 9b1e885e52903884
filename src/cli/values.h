// Joins a kernel to the NAME=VALUE words of a command line.
#ifndef EW_VALUES_H
#define EW_VALUES_H

#include "cli.h"
#include "tensor.h"

typedef struct {
    Word word;
    bool is_file;
    Tensor tensor; // of a file; a typed value is read once its argument's type is known
} Value;

typedef struct {
    Source source;
    const ew_signature *signature;
    Value *values;
    int count;
    ew_compile_options options; // the types that the files and --type give
} Binding;

// Reads the files among `words` and parses the kernel. `types` is the text of --type, or NULL.
// With `complete`, the words are all of an expression's arguments; without, any other name in it is
// an input.
Binding bind_values(Word kernel, Words words, const char *types, bool complete);

// The index of the input or param of this name, or -1.
int input_index(const ew_signature *signature, const char *name);

// Fails if a value's name is not an input or param of the kernel.
void refuse_strangers(const Binding *binding);

typedef struct {
    ew_kernel *kernel;
    const ew_signature *signature;
    int input_count; // params included; the outputs follow
    Tensor *tensors; // for each argument; an input without a value, and an output, has no data
    Tensor result;   // the shape that the inputs broadcast to
} Call;

// Compiles the kernel, and frees its source. The caller frees `kernel`.
Call prepare_call(const Binding *binding);

// Gives an argument the result's shape, and returns the bytes that its data will need.
size_t shape_like_result(Call *call, int index);

// The arguments of ew_call.
const ew_view *views_of(const Call *call);

#endif
