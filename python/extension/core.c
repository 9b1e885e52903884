// The extension's table of functions, and its errors.
#define IMPORTS_NUMPY
#include "core.h"

Hooks hooks;
int thread_limit;

static PyObject *exception_for(ew_status status) {
    switch (status) {
    case EW_ERROR_SOURCE: return PyExc_SyntaxError;
    case EW_ERROR_TYPE: return PyExc_TypeError;
    case EW_ERROR_SHAPE:
    case EW_ERROR_REQUIRE:
    case EW_ERROR_USAGE: return PyExc_ValueError;
    case EW_ERROR_OVERFLOW: return PyExc_OverflowError;
    case EW_ERROR_ZERO_DIVISOR: return PyExc_ZeroDivisionError;
    case EW_ERROR_MEMORY: return PyExc_MemoryError;
    case EW_ERROR_CPU:
    case EW_OK: break;
    }
    return PyExc_RuntimeError;
}

// Sets it to None for a number below `least`.
static bool set_place(PyObject *exception, const char *name, int64_t number, int least) {
    PyObject *value = number < least ? Py_NewRef(Py_None) : PyLong_FromLongLong(number);
    bool done = value && PyObject_SetAttrString(exception, name, value) == 0;
    Py_XDECREF(value);
    return done;
}

PyObject *raise_error(const ew_error *error) {
    PyObject *type = exception_for(error->status);
    PyObject *exception = PyObject_CallFunction(
        type, "N", PyUnicode_DecodeUTF8(error->message, strlen(error->message), "replace"));
    if (exception && set_place(exception, "line", error->line, 1) &&
        set_place(exception, "column", error->column, 1) &&
        set_place(exception, "index", error->index, 0))
        PyErr_SetObject(type, exception);
    Py_XDECREF(exception);
    return NULL;
}

PyObject *too_many_operands(void) {
    return PyErr_Format(PyExc_ValueError, "a kernel has at most %d operands and results",
                        MAX_OPERANDS);
}

static PyObject *connect_hooks(PyObject *Py_UNUSED(self), PyObject *arguments) {
    if (!PyArg_ParseTuple(arguments, "OOO", &hooks.specialise, &hooks.adopt, &hooks.present))
        return NULL;
    Py_INCREF(arguments); // keeps them for good
    Py_RETURN_NONE;
}

static PyObject *set_threads(PyObject *Py_UNUSED(self), PyObject *arguments) {
    int count = 0, previous = thread_limit;
    if (!PyArg_ParseTuple(arguments, "i:set_threads", &count))
        return NULL;
    if (count < 0)
        return PyErr_Format(PyExc_ValueError,
                            "the thread count is %d; pass a positive one, or 0 for the default",
                            count);
    thread_limit = count;
    return PyLong_FromLong(previous);
}

static PyMethodDef functions[] = {
    {"evaluate", (PyCFunction)(void (*)(void))evaluate, METH_FASTCALL | METH_KEYWORDS,
     "evaluate(expression, /, *, out=None, dtype=None, shape=None, **operands)\n--\n\n"
     "Compute an expression of the ew language in one pass over its operands.\n\n"
     "Each keyword gives a name its value: an array, a list or a number. Arrays broadcast\n"
     "and promote as in NumPy 2. Commas part several results, which come as a tuple.\n"
     "`out` is an array, or a tuple of them, to write to. `dtype` is the type to convert\n"
     "the results to, and `shape` the shape to broadcast them to."},
    {"set_threads", set_threads, METH_VARARGS,
     "set_threads(count, /)\n--\n\n"
     "Let each call use at most `count` threads, and return the limit that held before.\n\n"
     "0 is the default: EW_THREADS if it is set, else every usable CPU."},
    {"connect", connect_hooks, METH_VARARGS, NULL},
    {"parse", parse, METH_VARARGS, NULL},
    {"parse_expression", parse_expression, METH_VARARGS, NULL},
    {"signatures", signatures, METH_O, NULL},
    {"compile", compile, METH_VARARGS, NULL},
    {"from_dlpack", from_dlpack, METH_VARARGS, NULL},
    {0},
};

static PyObject *dtype_names(void) {
    PyObject *names = PyTuple_New(EW_F64 + 1);
    for (int dtype = 0; names && dtype <= EW_F64; dtype++)
        if (PyTuple_SetItem(names, dtype, PyUnicode_FromString(ew_dtype_name(dtype))) < 0)
            Py_CLEAR(names);
    return names;
}

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "ewise._core", .m_size = -1,
                                     .m_methods = functions};
    if (PyArray_ImportNumPyAPI() < 0)
        return NULL;
    PyObject *module = PyModule_Create(&definition), *names = module ? dtype_names() : NULL;
    if (!names || PyModule_AddObjectRef(module, "DTYPES", names) < 0 ||
        PyModule_AddType(module, &KernelType) < 0 || PyModule_AddIntMacro(module, WEAK) < 0 ||
        PyModule_AddStringConstant(module, "VERSION", ew_version()) < 0)
        Py_CLEAR(module);
    Py_XDECREF(names);
    return module;
}
