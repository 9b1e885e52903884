// Calls the checker and the lowering passes in order.
#include "api/pipeline.h"

#include "api/inspect.h"

const Entry *check_choice(Context *context, const Choice *choice, const Target *target) {
    const ew_compile_options *o = &choice->options;
    return check_entry(context, &(Request){choice->module, choice->name, o->types, o->operands,
                                           o->operand_count, o->promote, target->traits});
}

static Variant lower(Context *context, const Entry *entry, const Target *target, Checks *checks) {
    Program program = inline_entry(context, entry, checks);
    keep_halves_narrow(&program);
    Variant variant = {target, schedule(&program, &target->machine), cut_into_stages(&program),
                       NULL};
    variant.stage_loops = NEW(context, Loop, variant.staging.stage_count);
    for (int i = 0; i < variant.staging.stage_count; i++)
        variant.stage_loops[i] = schedule(&variant.staging.stages[i].program, &target->machine);
    return variant;
}

Unit lower_choice(Context *context, const Choice *choice, Targets targets, const char *prefix) {
    Unit unit = {0};
    for (int i = 0; i < targets.count; i++) { // The library branches on the target, so check each.
        const Entry *entry = check_choice(context, choice, targets.items[i]);
        unit.variants[i] = lower(context, entry, targets.items[i], &unit.checks);
        if (i > 0)
            continue;
        const ew_signature *signature = unit.signature = &entry->signature;
        unit.symbol = format(context, "%s%s", prefix, signature->name);
        for (int k = 0; k < signature->variable_count; k++)
            unit.symbol =
                format(context, "%s_%s", unit.symbol, type_name(signature->variables[k].dtype));
    }
    return unit;
}

typedef struct {
    Choice choice;
    void (*visit)(const Entry *entry, void *closure);
    void *closure;
} Inspection;

static void inspect(Context *context, void *closure) {
    const Inspection *job = closure;
    const Target *target = target_named(context, job->choice.options.target);
    job->visit(check_choice(context, &job->choice, target), job->closure);
}

ew_status inspect_kernel(const ew_module *module, const char *name,
                         const ew_compile_options *options,
                         void (*visit)(const Entry *entry, void *closure), void *closure,
                         ew_error *error) {
    Inspection job = {choice_of(module, name, options), visit, closure};
    return run_guarded(inspect, &job, NULL, error);
}

const char *ew_version(void) {
    return EW_VERSION;
}
