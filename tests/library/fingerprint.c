// A checksum of a trial's kernel, by which a sweep knows what it need not measure again.
//
// The typed tree fixes a kernel's results, and stays the same while the compiler is tuned. The
// results that the trial has seen stand guard over the compiler.
#include "api/inspect.h"
#include "trial.h"

static void mix_function(const Function *function, uint64_t *sum);

static void mix_term(const Term *term, uint64_t *sum) {
    uint64_t fields[] = {term->kind,     term->type, term->op,
                         term->overflow, term->slot, term->value.bits};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        mix(sum, fields[i]);
    for (int i = 0; term->table && i < term->table->count; i++)
        mix(sum, term->table->entries[i].bits);
    for (int i = 0; i < term->operand_count; i++)
        mix_term(term->operands[i], sum);
    if (term->callee)
        mix_function(term->callee, sum);
}

static void mix_function(const Function *function, uint64_t *sum) {
    for (const Step *step = function->steps; step; step = step->next)
        mix_term(step->value, sum);
    for (int i = 0; i < function->result_count; i++)
        mix_term(function->results[i], sum);
}

static void mix_entry(const Entry *entry, void *sum) {
    mix_function(entry->function, sum);
}

uint64_t fingerprint(const Trial *trial, const ew_module *module) {
    uint64_t sum = trial->checksum;
    for (int build = 0; build < trial->build_count; build++) {
        ew_compile_options options = {type_name(trial->type),
                                      .target = trial->builds[build].target};
        ew_error error;
        if (inspect_kernel(module, trial->truth->name, &options, mix_entry, &sum, &error))
            give_up(trial->truth->name, error.message);
    }
    return sum;
}
