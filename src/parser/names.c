// Looks names up, suggests near ones, and words the pieces of messages.
#include "parser/names.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_QUOTE = 60, MOST_LISTED = 12 };

// What NumPy, PyTorch and C call things that have another spelling here.
static const struct {
    const char *theirs, *ours;
} SPELLINGS[] = {
    {"arcsin", "asin"},
    {"arccos", "acos"},
    {"arctan", "atan"},
    {"arctan2", "atan2"},
    {"arcsinh", "asinh"},
    {"arccosh", "acosh"},
    {"arctanh", "atanh"},
    {"absolute", "abs"},
    {"fabs", "abs"},
    {"fabsf", "abs"},
    {"minimum", "min"},
    {"maximum", "max"},
    {"clip", "clamp"},
    {"power", "pow"},
    {"ln", "log"},
    {"rint", "round"},
    {"nearbyint", "round"},
    {"fix", "trunc"},
    {"sgn", "sign"},
    {"negative", "neg"},
    {"subtract", "sub"},
    {"multiply", "mul"},
    {"divide", "div"},
    {"true_divide", "div"},
    {"expit", "sigmoid"},
    {"logistic", "sigmoid"},
    {"log_expit", "logsigmoid"},
    {"mod", "a % b"},
    {"remainder", "a % b"},
    {"floor_divide", "a // b"},
    {"logical_and", "a and b"},
    {"logical_or", "a or b"},
    {"logical_not", "not x"},
    {"logical_xor", "a != b"},
    {"exp10", "10 ** x"},
    {"radians", "x * (pi / 180)"},
    {"deg2rad", "x * (pi / 180)"},
    {"degrees", "x * (180 / pi)"},
    {"rad2deg", "x * (180 / pi)"},
    {"M_PI", "pi"},
    {"PI", "pi"},
    {"M_E", "exp(1)"},
    {"sum", "a + b; a kernel sees one element of each input, so nothing reduces an array"},
    {"mean", "(a + b) / 2; a kernel sees one element of each input, so nothing reduces an array"},
    {"INFINITY", "inf"},
    {"Infinity", "inf"},
    {"Inf", "inf"},
    {"NAN", "nan"},
    {"NaN", "nan"},
    {"True", "true"},
    {"False", "false"},
    {"half", "f16"},
    {"float16", "f16"},
    {"bfloat16", "bf16"},
    {"float", "f32"},
    {"float32", "f32"},
    {"double", "f64"},
    {"float64", "f64"},
    {"int", "i32"},
    {"long", "i64"},
    {"int8", "i8"},
    {"int16", "i16"},
    {"int32", "i32"},
    {"int64", "i64"},
    {"uint8", "u8"},
    {"uint16", "u16"},
    {"uint32", "u32"},
    {"uint64", "u64"},
};

int find_variable(const Definition *definition, const char *name) {
    for (int i = 0; i < definition->variable_count; i++)
        if (strcmp(name, definition->variables[i].name) == 0)
            return i;
    return -1;
}

int find_argument(const Argument *arguments, int count, const char *name) {
    for (int i = 0; i < count; i++)
        if (strcmp(name, arguments[i].name) == 0)
            return i;
    return -1;
}

const Argument *argument_at(const Definition *definition, int index) {
    int inputs = definition->argument_count;
    return index < inputs ? &definition->arguments[index] : &definition->outputs[index - inputs];
}

static bool is_visible(const Definition *definition, const Module *from) {
    if (definition->module == from)
        return !from->is_expression;
    return definition->kind == DEFINITION_KERNEL ||
           (definition->kind == DEFINITION_CONST && islower((unsigned char)definition->name[0]));
}

const Definition *find_definition(Context *context, const Module *module, const char *name) {
    const Definition *definition = map_get(&module->names, name, strlen(name));
    if (!definition || !is_visible(definition, module))
        definition = map_get(&library(context)->names, name, strlen(name));
    return definition && is_visible(definition, module) ? definition : NULL;
}

static void consider_kernels(Nearest *nearest, const Module *module) {
    for (int i = 0; i < module->kernel_count; i++)
        consider(nearest, module->kernels[i]->name);
}

static const Definition *only_kernel(Context *context, const Module *module) {
    if (module->kernel_count == 1)
        return module->kernels[0];
    if (module->kernel_count == 0)
        fail(context, EW_ERROR_USAGE, NOWHERE, "%s has no kernel", module->name);
    Texts names = {0};
    for (int i = 0; i < module->kernel_count && i <= MOST_LISTED; i++)
        add_text(context, &names, i < MOST_LISTED ? module->kernels[i]->name : "...");
    fail(context, EW_ERROR_USAGE, NOWHERE, "%s has %d kernels\nname one of them: %s", module->name,
         module->kernel_count, join(context, names, ", "));
}

const Definition *find_kernel(Context *context, const Module *module, const char *name) {
    const Module *standard = library(context);
    module = module ? module : standard;
    if (!name)
        return only_kernel(context, module);
    const Definition *found = map_get(&module->names, name, strlen(name));
    if (found && found->kind != DEFINITION_KERNEL && !module->is_library)
        fail(context, EW_ERROR_USAGE, found->span,
             "'%s' is not a kernel\nonly what is declared with 'kernel' can run", name);
    found = found ? found : map_get(&standard->names, name, strlen(name));
    if (found && found->kind == DEFINITION_KERNEL)
        return found;
    Nearest nearest = {.wanted = name};
    consider_kernels(&nearest, module);
    consider_kernels(&nearest, standard);
    fail(context, EW_ERROR_USAGE, NOWHERE, "unknown kernel '%s'%s",
         printable(context, name, strnlen(name, MAX_NAME_LENGTH)), nearest_help(context, &nearest));
}

// The number of letters to add, drop, change or swap with the next, whatever their case.
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int rows[3][MAX_NAME_LENGTH + 1];
    for (int i = 0; i <= a_length; i++) {
        int *row = rows[i % 3];
        const int *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            int change = above[j - 1] + (strncasecmp(&a[i - 1], &b[j - 1], 1) != 0);
            row[j] = MIN(change, MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void consider(Nearest *nearest, const char *candidate) {
    int wanted = (int)strnlen(nearest->wanted, MAX_NAME_LENGTH), length = (int)strlen(candidate);
    int most = nearest->best ? nearest->distance - 1 : MIN(MAX(wanted, length) / 3, 3);
    if (length > wanted + most || wanted > length + most)
        return;
    int distance = edit_distance(nearest->wanted, wanted, candidate, length);
    if (distance <= most)
        *nearest = (Nearest){nearest->wanted, candidate, distance};
}

void consider_definitions(Context *context, Nearest *nearest, const Module *module,
                          bool constants) {
    const Module *searched[] = {module, library(context)};
    for (int m = 0; m < 2; m++)
        for (int i = 0; i < searched[m]->definition_count; i++) {
            const Definition *definition = searched[m]->definitions[i];
            if (is_visible(definition, module) &&
                (definition->kind == DEFINITION_CONST) == constants)
                consider(nearest, definition->name);
        }
}

const char *nearest_help(Context *context, const Nearest *nearest) {
    for (size_t i = 0; i < sizeof SPELLINGS / sizeof *SPELLINGS; i++)
        if (strcmp(nearest->wanted, SPELLINGS[i].theirs) == 0)
            return format(context, "\nwrite %s", SPELLINGS[i].ours);
    return nearest->best ? format(context, "\ndid you mean '%s'?", nearest->best) : "";
}

const char *type_help(Context *context, const char *name, bool or_constraint) {
    Nearest nearest = {.wanted = name};
    Texts all = {0};
    for (int i = 0; or_constraint && i < CONSTRAINT_COUNT; i++) {
        add_text(context, &all, CONSTRAINTS[i].name);
        consider(&nearest, CONSTRAINTS[i].name);
    }
    for (Type type = EW_BOOL; type <= EW_F64; type++)
        add_text(context, &all, type_name(type));
    const char *help = nearest_help(context, &nearest);
    return *help ? help : format(context, "\nchoose from %s", join(context, all, " "));
}

void add_text(Context *context, Texts *texts, const char *text) {
    PUSH(context, texts->items, texts->count, text);
}

const char *join(Context *context, Texts texts, const char *separator) {
    size_t size = 1;
    for (int i = 0; i < texts.count; i++)
        size += strlen(texts.items[i]) + strlen(separator);
    char *text = allocate(context, size), *out = text;
    for (int i = 0; i < texts.count; i++)
        out = stpcpy(stpcpy(out, i ? separator : ""), texts.items[i]);
    return text;
}

const char *quote(Context *context, Span span) {
    const char *text = span.source->text + span.start;
    size_t whole = span.end - span.start, length = 0;
    while (length < whole && length < LONGEST_QUOTE && !strchr("\r\n", text[length]))
        length++;
    return format(context, "%s%s", printable(context, text, length), length < whole ? "..." : "");
}

const char *set_text(Context *context, TypeSet set) {
    Texts parts = {0};
    for (int i = 0; i < CONSTRAINT_COUNT; i++)
        if ((set & CONSTRAINTS[i].set) == CONSTRAINTS[i].set) {
            add_text(context, &parts, CONSTRAINTS[i].name);
            set &= ~CONSTRAINTS[i].set;
        }
    for (Type type = EW_BOOL; type <= EW_F64; type++)
        if (in_set(set, type))
            add_text(context, &parts, type_name(type));
    return join(context, parts, " | ");
}

Type usual_type(TypeSet set) {
    return in_set(set, EW_F32) ? EW_F32 : in_set(set, EW_I32) ? EW_I32 : __builtin_ctz(set);
}

void fail_for_depth(Context *context, Span span) {
    fail(context, EW_ERROR_SOURCE, span,
         "operators, brackets and calls are nested more than %d deep\nname parts with 'let'",
         MAX_DEPTH);
}
