// What generated code and the runtime agree on. Built objects hold these structures, and those of
// ew_signature, so any change of layout or meaning needs a new EW_ABI_VERSION beside the old one.
#ifndef EW_ABI_H
#define EW_ABI_H

#include <ew/runtime.h>

enum {
    EW_ABI_VERSION = 1,
    EW_MAX_ARGUMENTS = 256, // of one kernel or stage, params and outputs included
    EW_MAX_STAGES = 16,
    EW_MAX_TEMPORARIES = 32,
};

typedef struct ew_fault {
    int64_t index; // the first failing element of this run, or -1 for a check on params alone
    int32_t check; // into ew_kernel.checks
} ew_fault;

// Runs over `n` >= 0 elements, in the default floating-point mode, which the caller must set.
//
// operands  One pointer per argument, of any alignment: to n packed elements, or to a param's value
//           in ew_param_dtype. An output may be exactly an input of the same element size.
// repeats   NULL, or one byte per operand. An input whose byte is set points to one element, which
//           stands for all n. Only loops with two or more inputs read it.
// stream    Asks for stores that bypass the cache. The loop aligns itself; its caller fences.
// fault     Written on any failure but EW_ERROR_CPU. Outputs before the index may be written.
//
// With n = 0 it reads params only, and tests each `require` that depends on them alone.
typedef ew_status ew_loop(int64_t n, void *const *operands, const uint8_t *repeats, int stream,
                          ew_fault *fault);

typedef struct ew_check {
    const char *place;   // "act.ew:3:16"
    const char *text;    // "overflow in i8 subtraction", or the text of a `require`
    const char *excerpt; // the source line, a newline and the caret line
    int32_t line, column;
} ew_check;

// A piece of a kernel that depends on only some of its inputs, or the rest, which comes last.
typedef struct ew_stage {
    ew_loop *loop;
    // What the loop's operands are: below the kernel's argument count, that argument; from there
    // on, a temporary. Inputs, params and temporaries that it reads come first, then its outputs.
    const uint16_t *operands;
    int32_t operand_count, output_count;
    int32_t cost;
} ew_stage;

// The kernel cut into stages, in an order that they can run in, so that work on a broadcast input
// can be done at that input's own size. The bits are the same as the whole loop's. Only the last
// stage writes the kernel's outputs, and only it can fail.
typedef struct ew_staging {
    const ew_stage *stages;
    const ew_dtype *temporaries;
    int32_t stage_count, temporary_count;
} ew_staging;

struct ew_kernel {
    int32_t version;
    // Vector operations per element, loads and stores included: about 5 for `sub` and 25 for
    // `tanh` in f32. Operations on 64-bit values count twice.
    int32_t cost;
    int32_t fails_per_element; // whether some check depends on an input
    ew_loop *loop;
    // NULL when no costly part depends on only some inputs. A JIT kernel compiles its stages at
    // the first call, in some tens of milliseconds. Thread-safe; gives NULL if it cannot.
    const ew_staging *(*staging)(const ew_kernel *kernel);
    const ew_check *checks;
    ew_signature signature;
};

#endif
