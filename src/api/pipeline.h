// The steps from a request to a lowered kernel, which JIT, `explain` and `build` share.
#ifndef EW_PIPELINE_H
#define EW_PIPELINE_H

#include "codegen/codegen.h"
#include <ew/ew.h>

typedef struct {
    const ew_module *module;
    const char *name;
    ew_compile_options options;
} Choice;

static inline Choice choice_of(const ew_module *module, const char *name,
                               const ew_compile_options *options) {
    return (Choice){module, name, options ? *options : (ew_compile_options){0}};
}

const Entry *check_choice(Context *context, const Choice *choice, const Target *target);

// The unit's symbol is `prefix`, the kernel's name, and its types.
Unit lower_choice(Context *context, const Choice *choice, Targets targets, const char *prefix);

#endif
