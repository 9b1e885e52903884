/* Calls compiled kernels on tensors of any layout. Needs no LLVM: link ew::runtime or ew::ew. */
#ifndef EW_RUNTIME_H
#define EW_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define EW_API __attribute__((visibility("default")))
#define EW_MAX_RANK 32

/* Flat calls return these numbers too. They never change. */
typedef enum ew_status {
    EW_OK = 0,
    EW_ERROR_SOURCE = 1,       /* the text is not a valid program, or is past a limit */
    EW_ERROR_TYPE = 2,         /* types do not agree, in the source or in a call */
    EW_ERROR_SHAPE = 3,        /* shapes do not broadcast, or outputs overlap */
    EW_ERROR_OVERFLOW = 4,     /* a checked result, or a param, does not fit its type */
    EW_ERROR_ZERO_DIVISOR = 5, /* integer // or % by zero */
    EW_ERROR_REQUIRE = 6,      /* a `require` failed, or an integer exponent is negative */
    EW_ERROR_CPU = 7,          /* this CPU cannot run the code */
    EW_ERROR_MEMORY = 8,       /* an allocation or a thread start failed */
    EW_ERROR_USAGE = 9         /* a wrong argument count, an unknown kernel or target, a NULL */
} ew_status;

typedef enum ew_dtype {
    EW_NO_DTYPE = 0,
    EW_BOOL,
    EW_I8,
    EW_I16,
    EW_I32,
    EW_I64,
    EW_U8,
    EW_U16,
    EW_U32,
    EW_U64,
    EW_F16,
    EW_BF16,
    EW_F32,
    EW_F64
} ew_dtype;

/* Filled in by a call that fails, and untouched by one that succeeds. It owns nothing, and every
 * function takes NULL in its place. */
typedef struct ew_error {
    ew_status status;
    int line, column;   /* in the source, from 1; 0 when the fault has no place there */
    int64_t index;      /* the failing element, counted in C order over the outputs; else -1 */
    char message[1024]; /* UTF-8, possibly several lines, without a final newline */
} ew_error;

/* A tensor in memory that the caller owns. */
typedef struct ew_view {
    void *data;
    ew_dtype dtype;
    int rank;               /* 0 to EW_MAX_RANK */
    const int64_t *shape;   /* may be NULL at rank 0 */
    const int64_t *strides; /* in bytes, of any sign and alignment; NULL when packed in C order */
} ew_view;

typedef enum ew_role { EW_INPUT, EW_PARAM, EW_OUTPUT } ew_role;

typedef struct ew_argument {
    const char *name;
    ew_role role;
    ew_dtype dtype;            /* in a module, EW_NO_DTYPE where it is not fixed yet */
    int variable;              /* which type variable gives its type, or -1 */
    const char *default_text;  /* a param's default as the source spells it, or NULL */
    const void *default_value; /* in a compiled kernel, that default in ew_param_dtype(dtype) */
} ew_argument;

typedef struct ew_type_variable {
    const char *name;
    uint32_t allowed; /* bit (1 << dtype) is set for each type that it may be */
    ew_dtype dtype;   /* in a compiled kernel, the type that it is */
} ew_type_variable;

/* What a kernel takes and gives. It lives as long as the module or kernel that it came from. */
typedef struct ew_signature {
    const char *name;
    const char *text; /* the declaration, as in "sub<T: number>(a: T, b: T) -> T" */
    const char *doc;  /* the comment above it, without the # marks; may be empty */
    const ew_type_variable *variables;
    const ew_argument *arguments; /* inputs and params in declared order, then outputs */
    int variable_count;
    int argument_count; /* outputs included */
    int output_count;
} ew_signature;

/* One kernel at fixed types: from ew_compile, or a descriptor in an object from `ew build`.
 * Any number of threads may call it at once. */
typedef struct ew_kernel ew_kernel;

/* Must run task(closure, i) once for each i in [0, count), on any threads, and then return. */
typedef void ew_parallel_for(void *context, int count, void (*task)(void *closure, int i),
                             void *closure);

/* All zeros, or NULL, asks for the defaults. */
typedef struct ew_call_options {
    int threads;                   /* at most this many; 0 for EW_THREADS, else every usable CPU */
    ew_parallel_for *parallel_for; /* used in place of ew's own threads */
    void *context;                 /* for parallel_for */
} ew_call_options;

/* Runs a kernel. `views` has one entry for each of its signature's arguments.
 *
 * Inputs broadcast to the outputs' shape. A param is a rank-0 view of any dtype: a number rounds
 * once to a float param, an integer param must hold it exactly, and NULL data picks the default.
 * The result is as if all inputs were read first. After a failure every input is as it was. */
EW_API ew_status ew_call(const ew_kernel *kernel, const ew_view *views, int count,
                         const ew_call_options *options, ew_error *error);

EW_API const ew_signature *ew_kernel_signature(const ew_kernel *kernel);

/* The shape that all of `views` broadcast to. */
EW_API ew_status ew_broadcast_shape(const ew_view *views, int count, int *rank,
                                    int64_t shape[EW_MAX_RANK], ew_error *error);

/* Views a `const DLTensor *` in CPU memory. The view points into the tensor and into `strides`. */
EW_API ew_status ew_view_from_dlpack(const void *tensor, ew_view *view,
                                     int64_t strides[EW_MAX_RANK], ew_error *error);

EW_API const char *ew_dtype_name(ew_dtype dtype); /* "f32"; "?" for no dtype */
EW_API ew_dtype ew_dtype_named(const char *name); /* EW_NO_DTYPE for an unknown name */
EW_API size_t ew_dtype_size(ew_dtype dtype);      /* bytes in one element */
EW_API ew_dtype ew_param_dtype(ew_dtype dtype);   /* f32 for f16 and bf16, else dtype itself */
EW_API const char *ew_status_text(ew_status status);

#ifdef __cplusplus
}
#endif
#endif
