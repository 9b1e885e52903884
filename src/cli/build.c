// `ew build`: compiles kernels to an object file and its header.
#include "cli.h"
#include "input.h"
#include "output.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const Syntax BUILD_SYNTAX = {
    .usage = "KERNEL... [--type TYPES]... -o FILE.o",
    .summary = "Compile kernels to an object file and a C header.",
    .details =
        "FILE.ew stands for every kernel in it. Each kernel is built at those of the listed\n"
        "types that it allows. f32,bf16 lists two types, each for all type variables at once;\n"
        "T=f32,U=i8 is one choice of types. A function is named PREFIX, then the kernel, then\n"
        "_TYPE for each type variable.\n\n"
        "  ew build act.ew --type f32,bf16 -o act.o\n"
        "  ew build tanh cast --type f32 --type T=f32,U=f16 -o ops.o\n",
    .options = {{"-e", "EXPR", "build an expression, as the kernel `expr`"},
                {"-o", "FILE.o", "the object"},
                {"--header", "FILE.h", "the header; beside the object by default"},
                {"--type", "TYPES", "f32 by default; may be repeated", .repeats = true},
                {"--prefix", "PREFIX", "by default the object's stem and _"},
                {"--target", "TARGET",
                 "native, x86-64-v3, x86-64-v4 or aarch64; on x86 both levels by default"}},
};

// In the include guard of every header that ew_build writes.
#define HEADER_MARK "EW_DECLARES_"

// One choice of types: "f32", or "T=f32,U=i8". A word's name is a type variable, or NULL for all.
typedef struct {
    Words parts;
    const char *text;
    bool used;
} Choice;

typedef struct {
    Choice *choices;
    int choice_count;
    ew_build_item *items;
    int item_count;
} Plan;

static void add_choice(Plan *plan, const char *text) {
    Choice choice = {{hold(strlen(text) + 1, sizeof(Word)), 0}, text, false};
    char *rest = text_of("%s", text);
    for (char *part; (part = strsep(&rest, ","));) {
        const char *variable = strchr(text, '=') ? strsep(&part, "=") : NULL;
        if (!part)
            fail_usage("--type %s mixes a list of types with NAME=TYPE\n"
                       "  help: give each its own --type",
                       text);
        dtype_option(part);
        choice.parts.items[choice.parts.count++] = (Word){variable, part};
    }
    plan->choices[plan->choice_count++] = choice;
}

static void read_choices(Plan *plan, const Arguments *arguments) {
    Words texts = type_choices(arguments);
    plan->choices = hold(texts.count, sizeof *plan->choices);
    for (int i = 0; i < texts.count; i++)
        add_choice(plan, texts.items[i].text);
    plan->choices[0].used = !find_word(arguments->options, "--type", NULL); // no note on a default
}

// The types that `choice` gives the kernel, as ew_build takes them, or NULL if it does not apply.
static const char *apply_choice(const ew_signature *signature, const Choice *choice) {
    Word first = choice->parts.items[0];
    const char *types = "";
    int named = 0;
    for (int i = 0; i < signature->variable_count; i++) {
        const ew_type_variable *variable = &signature->variables[i];
        const char *type = first.name ? find_word(choice->parts, variable->name, NULL) : first.text;
        named += type != NULL;
        type = type ? type : "f32";
        if (!(variable->allowed >> ew_dtype_named(type) & 1))
            return NULL;
        types = text_of("%s%s%s=%s", types, i ? "," : "", variable->name, type);
    }
    return first.name && named < choice->parts.count ? NULL : types;
}

static void add_item(Plan *plan, ew_build_item item) {
    for (int i = 0; i < plan->item_count; i++) {
        const ew_build_item *old = &plan->items[i];
        if (old->module == item.module && strcmp(old->name, item.name) == 0 &&
            (!item.types || strcmp(old->types, item.types) == 0))
            return;
    }
    plan->items[plan->item_count++] = item;
}

static void plan_kernel(Plan *plan, const ew_module *module, const ew_signature *signature) {
    if (signature->variable_count == 0) {
        add_item(plan, (ew_build_item){module, signature->name, NULL});
        return;
    }
    const char *tried = "";
    bool built = false;
    for (Choice *choice = plan->choices; choice < plan->choices + plan->choice_count; choice++) {
        const char *types = apply_choice(signature, choice);
        if (types) {
            add_item(plan, (ew_build_item){module, signature->name, types});
            built = choice->used = true;
        }
        tried = text_of("%s%s%s", tried, *tried ? " or " : "", choice->text);
    }
    if (!built)
        note("%s is left out, as it does not take %s: it is %s", signature->name, tried,
             signature->text);
}

static void plan_build(Plan *plan, const Source *sources, int count) {
    size_t kernel_count = 0;
    for (int i = 0; i < count; i++)
        for (int k = 0; nth_kernel(sources[i], k); k++)
            kernel_count++;
    plan->items = hold(kernel_count * plan->choice_count, sizeof *plan->items);
    const ew_signature *signature;
    for (int i = 0; i < count; i++)
        for (int k = 0; (signature = nth_kernel(sources[i], k)); k++)
            plan_kernel(plan, sources[i].module, signature);
    if (plan->item_count == 0)
        fail_fault(kernel_count
                       ? "nothing is left to build\n  help: list other types with --type"
                       : "there is no kernel to build\n  help: only a `kernel` is exported");
    for (int i = 0; i < plan->choice_count; i++)
        if (!plan->choices[i].used)
            note("no kernel has type variables that take %s", plan->choices[i].text);
}

static const char *without_extension(const char *path) {
    const char *name = basename(path), *dot = strrchr(name, '.');
    return dot && dot != name ? text_of("%.*s", (int)(dot - path), path) : path;
}

// my-act.o gives my_act_, and 3d.o gives ew_3d_.
static const char *default_prefix(const char *object) {
    const char *stem = without_extension(basename(object));
    char *prefix = hold(strlen(stem) + 2, 1), *end = prefix;
    for (const char *at = text_of("%s_", stem); *at; at++)
        if (isalnum((unsigned char)*at))
            *end++ = *at;
        else if (end > prefix && end[-1] != '_')
            *end++ = '_';
    return isalpha((unsigned char)prefix[0]) ? prefix : text_of("ew_%s", prefix);
}

// The header beside the object, unless a file that ew did not write has that name.
static const char *default_header(const char *object) {
    struct stat status;
    if (strcmp(object, "-") == 0 || (stat(object, &status) == 0 && !S_ISREG(status.st_mode)) ||
        strncmp(object, "/dev/std", 8) == 0)
        fail_usage("%s is not a file that a header can stand beside\n  help: give --header",
                   object);
    const char *path = text_of("%s.h", without_extension(object));
    Input old;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
        read_input(path, NULL, &old) &&
        !memmem(old.data, old.size, HEADER_MARK, strlen(HEADER_MARK)))
        fail_fault("%s was not written by ew, and would be overwritten\n"
                   "  help: remove it, or name the header with --header",
                   path);
    return path;
}

static void write_buffer(Output *output, ew_buffer buffer) {
    memcpy(map_output(output, buffer.size), buffer.data, buffer.size);
    free(buffer.data);
}

int build_command(const Arguments *arguments) {
    Words kernels = arguments->kernels, options = arguments->options;
    const char *path = find_word(options, "-o", NULL);
    if (kernels.count == 0 || !path)
        fail_usage("`ew build` needs a kernel and -o\n  help: ew build act.ew -o act.o");
    Plan plan = {0};
    read_choices(&plan, arguments);

    ew_error error;
    Source *sources = hold(kernels.count, sizeof *sources);
    for (int i = 0; i < kernels.count; i++)
        sources[i] = open_source(kernels.items[i], NULL, 0);
    plan_build(&plan, sources, kernels.count);

    const char *header_path = find_word(options, "--header", NULL);
    header_path = header_path ? header_path : default_header(path);
    ew_buffer object, header;
    check(ew_build(plan.items, plan.item_count,
                   find_word(options, "--prefix", default_prefix(path)),
                   find_word(options, "--target", NULL), &object, &header, &error),
          &error);
    write_buffer(open_output(path), object);
    write_buffer(open_output(header_path), header);
    commit_outputs();
    for (int i = 0; i < kernels.count; i++)
        ew_module_free(sources[i].module);
    return 0;
}
