/* Compiles .ew source to machine code, just in time or as an object file. Every function may be
 * called from any thread, and none prints or exits. */
#ifndef EW_EW_H
#define EW_EW_H

#include <ew/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Parsed source. Wherever a module is read, NULL stands for the standard library. */
typedef struct ew_module ew_module;

/* What a caller has for one argument. */
typedef struct ew_operand {
    const char *name;
    ew_dtype dtype;
    bool weak; /* a lone number (f64, i64, u64 or bool), typed from context as a literal is */
} ew_operand;

/* All zeros, or NULL, asks for the defaults. */
typedef struct ew_compile_options {
    /* Types for the type variables that `operands` leave open: "f32" for all of them, or
     * "T=f32,U=i8". Any still open is f32, or with `promote` the type of a weak operand. */
    const char *types;
    /* Operands by argument name. Each that is not weak fixes its argument's type variable. */
    const ew_operand *operands;
    int operand_count;
    /* Lets operands differ from their arguments' types. They promote as in NumPy 2, the kernel
     * takes them as they are, and converts inside its loop. */
    bool promote;
    /* "native", "x86-64-v3", "x86-64-v4" or "aarch64". NULL for EW_TARGET, else "native". */
    const char *target;
} ew_compile_options;

/* Parses `length` bytes, and copies what it keeps. `name` is what messages call the source. */
EW_API ew_status ew_parse(const char *name, const char *source, size_t length, ew_module **module,
                          ew_error *error);

/* Makes a module of one kernel, "expr", that returns `expression`. `let` and `require` statements
 * may come first, and commas part several outputs. The operands are its arguments, in order, and
 * the weak ones are params. With NULL operands, each unknown name is an input of one type T. */
EW_API ew_status ew_parse_expression(const char *expression, const ew_operand *operands, int count,
                                     ew_module **module, ew_error *error);

/* Kernels compiled from the module stay valid. Takes NULL. */
EW_API void ew_module_free(ew_module *module);

/* Checks every definition at every type that it allows. ew_compile checks only what it uses. */
EW_API ew_status ew_module_check(const ew_module *module, ew_error *error);

/* The module's own kernels in source order; NULL past the last. */
EW_API const ew_signature *ew_module_kernel(const ew_module *module, int index);

/* Finds a kernel in the module, else in the library. A NULL name is the module's only kernel. */
EW_API ew_status ew_module_find(const ew_module *module, const char *name,
                                const ew_signature **signature, ew_error *error);

/* Compiles the kernel that ew_module_find finds, for this process. */
EW_API ew_status ew_compile(const ew_module *module, const char *name,
                            const ew_compile_options *options, ew_kernel **kernel, ew_error *error);

/* Frees a kernel from ew_compile, and its code. Takes NULL. */
EW_API void ew_kernel_free(ew_kernel *kernel);

/* The flat call of a kernel from ew_compile. Cast it to its real type, such as
 *     int (*)(int64_t n, const float *x, float threshold, float *out)
 * It returns an ew_status, and is valid until the kernel is freed. */
typedef void (*ew_function)(void);
EW_API ew_function ew_kernel_function(const ew_kernel *kernel);

/* Bytes that the caller releases with free(). A zero byte follows the last. */
typedef struct ew_buffer {
    char *data;
    size_t size;
} ew_buffer;

typedef enum ew_form { EW_FORM_LOOP, EW_FORM_LLVM, EW_FORM_ASM } ew_form;

/* The text of one stage of a kernel's compilation. The target need not be this CPU's. */
EW_API ew_status ew_explain(const ew_module *module, const char *name,
                            const ew_compile_options *options, ew_form form, ew_buffer *text,
                            ew_error *error);

typedef struct ew_build_item {
    const ew_module *module;
    const char *name;
    const char *types; /* as in ew_compile_options */
} ew_build_item;

/* Compiles kernels to one ELF object and its C header. Every symbol starts with `prefix`.
 * `target` is as in ew_compile_options, or "x86-64-v3,x86-64-v4", which NULL means on x86. */
EW_API ew_status ew_build(const ew_build_item *items, int count, const char *prefix,
                          const char *target, ew_buffer *object, ew_buffer *header,
                          ew_error *error);

EW_API const char *ew_version(void);

#ifdef __cplusplus
}
#endif
#endif
