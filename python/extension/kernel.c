// The Kernel type and `evaluate`, which match Python's arguments to a kernel's.
#include "core.h"

#include <structmember.h>

typedef struct {
    PyObject base;
    vectorcallfunc vectorcall;
    PyObject *dict;  // Python code puts the rest here
    PyObject *name;  // str
    PyObject *names; // a tuple of str, one for each input and param
    bool is_optional[MAX_OPERANDS], is_untyped[MAX_OPERANDS];
    Recent recent;
} Kernel;

static PyObject **argument_named(const Kernel *kernel, PyObject **values, PyObject *name) {
    for (int i = 0; i < PyTuple_GET_SIZE(kernel->names); i++)
        if (PyUnicode_Compare(PyTuple_GET_ITEM(kernel->names, i), name) == 0)
            return &values[i];
    return NULL;
}

static PyObject *call_kernel(PyObject *self, PyObject *const *given, size_t flags,
                             PyObject *keywords) {
    Kernel *kernel = (Kernel *)self;
    PyObject *values[MAX_OPERANDS];
    Request request = {.kernel = self,
                       .names = PySequence_Fast_ITEMS(kernel->names),
                       .values = values,
                       .is_untyped = kernel->is_untyped,
                       .count = (int)PyTuple_GET_SIZE(kernel->names),
                       .recent = &kernel->recent};
    Py_ssize_t positional = PyVectorcall_NARGS(flags);
    if (positional > request.count)
        return PyErr_Format(PyExc_TypeError,
                            "%U() takes the arguments %R, but got %zd; pass an output as out=",
                            kernel->name, kernel->names, positional);
    for (int i = 0; i < request.count; i++)
        values[i] = i < positional ? given[i] : NULL;
    for (Py_ssize_t k = 0; keywords && k < PyTuple_GET_SIZE(keywords); k++) {
        PyObject *name = PyTuple_GET_ITEM(keywords, k);
        PyObject **place = argument_named(kernel, values, name);
        if (!place && !(place = option_named(&request, name)))
            return PyErr_Format(PyExc_TypeError,
                                "%U() has no argument %R; it takes %R, and out, dtype and shape",
                                kernel->name, name, kernel->names);
        if (*place)
            return PyErr_Format(PyExc_TypeError, "%U() got two values for %R", kernel->name, name);
        *place = given[positional + k];
    }
    for (int i = (int)positional; i < request.count; i++)
        if (!values[i] && !kernel->is_optional[i])
            return PyErr_Format(PyExc_TypeError, "%U() needs a value for %R", kernel->name,
                                PyTuple_GET_ITEM(kernel->names, i));
    return run_request(&request);
}

PyObject *evaluate(PyObject *Py_UNUSED(self), PyObject *const *given, Py_ssize_t positional,
                   PyObject *keywords) {
    if (positional != 1 || !PyUnicode_Check(given[0]))
        return PyErr_Format(PyExc_TypeError, "evaluate() takes a str and then keywords, as in "
                                             "evaluate('a + b', a=x, b=y)");
    PyObject *names[MAX_OPERANDS], *values[MAX_OPERANDS];
    static Recent recents[16];
    size_t slot = (size_t)PyUnicode_Type.tp_hash(given[0]) % Py_ARRAY_LENGTH(recents);
    Request request = {
        .expression = given[0], .names = names, .values = values, .recent = &recents[slot]};
    Py_ssize_t count = keywords ? PyTuple_GET_SIZE(keywords) : 0;
    for (Py_ssize_t k = 0; k < count; k++) {
        PyObject *name = PyTuple_GET_ITEM(keywords, k), **place = option_named(&request, name);
        if (!place && request.count == MAX_OPERANDS)
            return too_many_operands();
        if (!place) {
            names[request.count] = name;
            place = &values[request.count++];
        }
        *place = given[1 + k];
    }
    return run_request(&request);
}

static PyObject *new_kernel(PyTypeObject *type, PyObject *arguments,
                            PyObject *Py_UNUSED(keywords)) {
    PyObject *name = NULL, *list = NULL;
    if (!PyArg_ParseTuple(arguments, "UO!", &name, &PyList_Type, &list))
        return NULL;
    Py_ssize_t count = PyList_GET_SIZE(list);
    Kernel *kernel =
        (Kernel *)(count < MAX_OPERANDS ? type->tp_alloc(type, 0) : too_many_operands());
    if (!kernel)
        return NULL;
    kernel->vectorcall = call_kernel;
    kernel->name = Py_NewRef(name);
    kernel->names = PyTuple_New(count);
    for (int i = 0; kernel->names && i < count; i++) {
        int is_optional = 0, is_untyped = 0;
        if (!PyArg_ParseTuple(PyList_GET_ITEM(list, i), "Upp", &name, &is_optional, &is_untyped))
            break;
        PyTuple_SET_ITEM(kernel->names, i, Py_NewRef(name));
        kernel->is_optional[i] = is_optional;
        kernel->is_untyped[i] = is_untyped;
    }
    if (PyErr_Occurred())
        Py_CLEAR(kernel);
    return (PyObject *)kernel;
}

static int visit_kernel(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(((Kernel *)self)->dict);
    return 0;
}

static void free_kernel(PyObject *self) {
    Kernel *kernel = (Kernel *)self;
    PyObject_GC_UnTrack(self);
    Py_XDECREF(kernel->dict);
    Py_XDECREF(kernel->name);
    Py_XDECREF(kernel->names);
    forget(&kernel->recent);
    Py_TYPE(self)->tp_free(self);
}

static PyObject *show_kernel(PyObject *self) {
    return PyUnicode_FromFormat("<ewise.Kernel %U>", ((Kernel *)self)->name);
}

static PyObject *reduce_kernel(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    return PyObject_GetAttrString(self, "_recipe");
}

PyTypeObject KernelType = {
    .ob_base = {PyObject_HEAD_INIT(NULL)},
    .tp_name = "ewise.Kernel",
    .tp_doc = "A kernel of the library or of a Module. Call it like a NumPy ufunc.",
    .tp_basicsize = sizeof(Kernel),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_HAVE_GC,
    .tp_new = new_kernel,
    .tp_dealloc = free_kernel,
    .tp_traverse = visit_kernel,
    .tp_repr = show_kernel,
    .tp_call = PyVectorcall_Call,
    .tp_vectorcall_offset = offsetof(Kernel, vectorcall),
    .tp_dictoffset = offsetof(Kernel, dict),
    .tp_methods = (PyMethodDef[]){{"__reduce__", reduce_kernel, METH_NOARGS, NULL}, {0}},
    .tp_members =
        (PyMemberDef[]){{"__name__", T_OBJECT, offsetof(Kernel, name), READONLY, NULL}, {0}},
};
