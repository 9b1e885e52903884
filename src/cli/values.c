// Loads values, works out the types that they give a kernel, and lays them out for a call.
#include "values.h"

#include "input.h"
#include "npy.h"
#include "number.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool is_no_npy(Input start) {
    Npy npy;
    return !parse_npy(start.data, start.size, &npy) && !npy.cut_short;
}

static Tensor load_npy(Word word) {
    Input input;
    Npy npy;
    if (!word.text[0])
        fail_usage("%s= has no value", word.name);
    if (!read_input(word.text, is_no_npy, &input))
        fail_fault("cannot read %s: %s%s", word.text, strerror(errno),
                   strstr(word.text, ".npy")
                       ? ""
                       : "\n  help: a value is a .npy file, a number, or a list such as [1,2.5]");
    if (!parse_npy(input.data, input.size, &npy))
        fail_fault("%s %s", strcmp(word.text, "-") ? word.text : "standard input", npy.fault);
    if (npy.big_endian) {
        make_writable(input);
        swap_bytes(&npy);
    }
    return npy.tensor;
}

// The type of an expression's input, from --type: "f16", or "a=f16,T=i8" where T is the rest.
static ew_dtype input_dtype(const char *name, const char *types) {
    ew_dtype rest = EW_F32, own = EW_NO_DTYPE;
    char *list = text_of("%s", types ? types : "f32");
    for (char *item; (item = strsep(&list, ","));) {
        char *variable = strchr(item, '=') ? strsep(&item, "=") : "T";
        ew_dtype dtype = dtype_option(item);
        if (strcmp(variable, name) == 0)
            own = dtype;
        else if (strcmp(variable, "T") == 0)
            rest = dtype;
    }
    return own ? own : rest;
}

static ew_operand expression_operand(const Value *value, const char *types) {
    const char *name = value->word.name, *text = value->word.text;
    if (value->is_file)
        return (ew_operand){name, value->tensor.dtype, false};
    if (literal_dtype(text))
        return (ew_operand){name, literal_dtype(text), true};
    const char *item = text + strspn(text, "[ ");
    bool truths = literal_dtype(text_of("%.*s", (int)strcspn(item, ",] "), item)) == EW_BOOL;
    return (ew_operand){name, truths ? EW_BOOL : input_dtype(name, types), false};
}

static const Value *find_value(const Binding *binding, const char *name) {
    for (int i = 0; i < binding->count; i++)
        if (strcmp(binding->values[i].word.name, name) == 0)
            return &binding->values[i];
    return NULL;
}

static int input_count(const ew_signature *signature) {
    return signature->argument_count - signature->output_count;
}

// Where every value is a lone number, --type is all the context that there is.
static void type_lone_numbers(ew_operand *operands, int count, const char *types) {
    for (int i = 0; i < count; i++)
        if (!operands[i].weak)
            return;
    for (ew_operand *operand = operands; operand < operands + count; operand++)
        if (operand->dtype != EW_BOOL)
            *operand = (ew_operand){operand->name, input_dtype(operand->name, types), false};
}

static void refuse_unknown_names(const Binding *binding, const char *types) {
    char *list = text_of("%s", types);
    for (char *item; (item = strsep(&list, ","));) {
        const char *name = strsep(&item, "=");
        if (item && strcmp(name, "T") != 0 && !find_value(binding, name))
            fail_usage("--type names '%s', which has no value", name);
    }
}

static void bind_expression(Binding *binding, Word kernel, const char *types, bool complete) {
    if (types && complete)
        refuse_unknown_names(binding, types);
    Source open = complete ? (Source){0} : open_source(kernel, NULL, 0);
    const ew_signature *names = complete ? NULL : signature_of(open);
    int count = complete ? binding->count : input_count(names);
    ew_operand *operands = hold(count, sizeof *operands);
    for (int i = 0; i < count; i++) {
        const char *name = complete ? binding->values[i].word.name : names->arguments[i].name;
        const Value *value = find_value(binding, name);
        operands[i] = value ? expression_operand(value, types)
                            : (ew_operand){text_of("%s", name), input_dtype(name, types), false};
    }
    ew_module_free(open.module);
    if (types)
        type_lone_numbers(operands, count, types);
    binding->source = open_source(kernel, operands, count);
    binding->signature = signature_of(binding->source);
    binding->options = (ew_compile_options){.operands = operands, .operand_count = count};
}

// A param converts to its type, so a file given for one has a say only where no input has.
static bool fixes_type(const ew_signature *signature, const ew_argument *argument) {
    if (argument->role == EW_INPUT)
        return true;
    for (int i = 0; i < signature->argument_count; i++)
        if (signature->arguments[i].role == EW_INPUT &&
            signature->arguments[i].variable == argument->variable)
            return false;
    return argument->variable >= 0;
}

static void bind_named(Binding *binding, Word kernel, const char *types) {
    binding->source = open_source(kernel, NULL, 0);
    const ew_signature *signature = binding->signature = signature_of(binding->source);
    ew_operand *operands = hold(binding->count, sizeof *operands);
    binding->options = (ew_compile_options){.types = types, .operands = operands};
    for (int i = 0; i < binding->count; i++) {
        const Value *value = &binding->values[i];
        int index = input_index(signature, value->word.name);
        if (value->is_file && index >= 0 && fixes_type(signature, &signature->arguments[index]))
            operands[binding->options.operand_count++] =
                (ew_operand){value->word.name, value->tensor.dtype, false};
    }
}

Binding bind_values(Word kernel, Words words, const char *types, bool complete) {
    Binding binding = {.values = hold(words.count, sizeof(Value)), .count = words.count};
    for (int i = 0; i < words.count; i++) {
        Value *value = &binding.values[i];
        *value = (Value){.word = words.items[i], .is_file = !is_typed_value(words.items[i].text)};
        if (value->is_file)
            value->tensor = load_npy(value->word);
    }
    if (types && !strchr(types, '=') && strchr(types, ','))
        fail_usage("--type takes one type here, or one for each type variable, as in T=f32,U=i8");
    if (types && !strchr(types, '='))
        dtype_option(types);
    if (kernel.name)
        bind_expression(&binding, kernel, types, complete);
    else
        bind_named(&binding, kernel, types);
    return binding;
}

int input_index(const ew_signature *signature, const char *name) {
    for (int i = 0; i < input_count(signature); i++)
        if (strcmp(signature->arguments[i].name, name) == 0)
            return i;
    return -1;
}

void refuse_strangers(const Binding *binding) {
    const ew_signature *signature = binding->signature;
    for (int i = 0; i < binding->count; i++) {
        const char *name = binding->values[i].word.name;
        if (input_index(signature, name) < 0)
            fail_usage("%s has no argument '%s'\n  help: it is %s%s", signature->name, name,
                       signature->text,
                       strcmp(name, "out") == 0 ? ", and an output's file follows -o" : "");
    }
}

Call prepare_call(const Binding *binding) {
    Call call = {0};
    ew_error error;
    Source source = binding->source;
    check(ew_compile(source.module, source.name, &binding->options, &call.kernel, &error), &error);
    ew_module_free(source.module);
    call.signature = ew_kernel_signature(call.kernel);
    call.input_count = input_count(call.signature);
    call.tensors = hold(call.signature->argument_count, sizeof *call.tensors);
    for (int i = 0; i < call.signature->argument_count; i++) {
        const ew_argument *argument = &call.signature->arguments[i];
        const Value *value = i < call.input_count ? find_value(binding, argument->name) : NULL;
        bool param = argument->role == EW_PARAM;
        ew_dtype dtype = param ? ew_param_dtype(argument->dtype) : argument->dtype;
        if (!value)
            call.tensors[i].dtype = dtype;
        else if (value->is_file)
            call.tensors[i] = value->tensor;
        else
            call.tensors[i] = parse_tensor(argument->name, value->word.text, dtype);
        if (param && call.tensors[i].rank > 0)
            fail_fault("%s is a param, so it takes one number and not an array", argument->name);
    }
    check(ew_broadcast_shape(views_of(&call), call.input_count, &call.result.rank,
                             call.result.shape, &error),
          &error);
    return call;
}

size_t shape_like_result(Call *call, int index) {
    Tensor *tensor = &call->tensors[index];
    call->result.dtype = tensor->dtype;
    *tensor = call->result;
    int64_t size = pack(tensor, false);
    if (size < 0 || size > INT64_MAX - NPY_HEADER_LIMIT)
        fail_fault("the result is too large: it would take 2^63 bytes or more");
    return (size_t)size;
}

const ew_view *views_of(const Call *call) {
    ew_view *views = hold(call->signature->argument_count, sizeof *views);
    for (int i = 0; i < call->signature->argument_count; i++)
        views[i] = view_of(&call->tensors[i]);
    return views;
}
