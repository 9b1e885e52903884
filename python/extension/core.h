// What the files of the extension ewise._core share.
#ifndef EWISE_CORE_H
#define EWISE_CORE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL ewise_numpy_api
#ifndef IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include <ew/ew.h>

enum {
    MAX_OPERANDS = 256, // as in libew
    WEAK = 0x10,        // an operand's code is its ew_dtype, plus this for a Python number
};

// core.c

// What is rare or slow is written in Python. _core.pyi describes these three functions.
typedef struct {
    PyObject *specialise, *adopt, *present;
} Hooks;
extern Hooks hooks;
extern int thread_limit;

PyObject *raise_error(const ew_error *error); // returns NULL
PyObject *too_many_operands(void);            // likewise

// compiler.c

extern const char CODE_CAPSULE[];
PyObject *parse(PyObject *self, PyObject *arguments);
PyObject *parse_expression(PyObject *self, PyObject *arguments);
PyObject *signatures(PyObject *self, PyObject *module);
PyObject *compile(PyObject *self, PyObject *arguments);

// arrays.c

ew_dtype dtype_of(PyArrayObject *array); // EW_NO_DTYPE for one that ew lacks
ew_view view_of(PyArrayObject *array);
// An array whose axes lie in memory in the order of the inputs'. bf16 has `bf16_descr`, or if that
// is NULL the two-byte void type.
PyArrayObject *new_result(ew_dtype dtype, PyArray_Descr *bf16_descr, int rank, const int64_t *shape,
                          const ew_view *inputs, int input_count);
PyObject *from_dlpack(PyObject *self, PyObject *arguments);

// call.c

// The code that ran last, and what it is for. This spares most calls the cache.
typedef struct {
    PyObject *capsule, *expression, *names; // owned
    const ew_kernel *kernel;
    uint8_t codes[MAX_OPERANDS];
    int count;
} Recent;

// A call as the user wrote it. All references are borrowed.
typedef struct {
    PyObject *kernel, *expression; // one is NULL
    PyObject *const *names;        // of each argument
    PyObject *const *values;       // of each argument; NULL for a param's default
    const bool *is_untyped; // for each argument, whether its dtype cannot matter; may be NULL
    int count;              // of arguments
    PyObject *out, *dtype, *shape; // NULL or None where not given
    Recent *recent;
} Request;

// The place for a keyword that every call takes, or NULL.
PyObject **option_named(Request *request, PyObject *name);
void forget(Recent *recent);
PyObject *run_request(const Request *request);

// kernel.c

extern PyTypeObject KernelType;
PyObject *evaluate(PyObject *self, PyObject *const *values, Py_ssize_t count, PyObject *keywords);

#endif
