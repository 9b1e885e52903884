// Parses and compiles. Modules and compiled kernels go to Python as capsules that own them.
#include "core.h"

static const char MODULE_CAPSULE[] = "ewise.module";
const char CODE_CAPSULE[] = "ewise.code";

static void free_module(PyObject *capsule) {
    ew_module_free(PyCapsule_GetPointer(capsule, MODULE_CAPSULE));
}

static void free_code(PyObject *capsule) {
    ew_kernel_free(PyCapsule_GetPointer(capsule, CODE_CAPSULE));
}

static PyObject *own_module(ew_status status, ew_module *module, const ew_error *error) {
    PyObject *capsule =
        status == EW_OK ? PyCapsule_New(module, MODULE_CAPSULE, free_module) : raise_error(error);
    if (!capsule)
        ew_module_free(module);
    return capsule;
}

// A converter for PyArg_ParseTuple. None is the library.
static int read_module(PyObject *object, ew_module **module) {
    *module = object == Py_None ? NULL : PyCapsule_GetPointer(object, MODULE_CAPSULE);
    return *module || object == Py_None;
}

typedef struct {
    ew_operand items[MAX_OPERANDS];
    int count;
} Operands;

// A converter for a tuple of (name, code), which keeps the names alive.
static int read_operands(PyObject *tuple, Operands *operands) {
    Py_ssize_t count = PyTuple_Size(tuple);
    if (count > MAX_OPERANDS)
        too_many_operands();
    if (PyErr_Occurred())
        return false;
    for (operands->count = 0; operands->count < count; operands->count++) {
        const char *name = NULL;
        int code = 0;
        if (!PyArg_ParseTuple(PyTuple_GET_ITEM(tuple, operands->count), "si", &name, &code))
            return false;
        operands->items[operands->count] = (ew_operand){name, code & ~WEAK, code & WEAK};
    }
    return true;
}

PyObject *parse(PyObject *Py_UNUSED(self), PyObject *arguments) {
    const char *name = NULL, *source = NULL;
    Py_ssize_t length = 0;
    if (!PyArg_ParseTuple(arguments, "ss#", &name, &source, &length))
        return NULL;
    ew_module *module = NULL;
    ew_error error;
    PyThreadState *state = PyEval_SaveThread();
    ew_status status = ew_parse(name, source, length, &module, &error);
    if (status == EW_OK)
        status = ew_module_check(module, &error);
    PyEval_RestoreThread(state);
    return own_module(status, module, &error);
}

PyObject *parse_expression(PyObject *Py_UNUSED(self), PyObject *arguments) {
    const char *text = NULL;
    Operands operands;
    if (!PyArg_ParseTuple(arguments, "sO&", &text, read_operands, &operands))
        return NULL;
    ew_module *module = NULL;
    ew_error error;
    ew_status status = ew_parse_expression(text, operands.items, operands.count, &module, &error);
    return own_module(status, module, &error);
}

// Takes the item's reference. On any failure it drops the list and returns NULL.
static PyObject *append(PyObject *list, PyObject *item) {
    if (!item || PyList_Append(list, item) < 0)
        Py_CLEAR(list);
    Py_XDECREF(item);
    return list;
}

static PyObject *describe(const ew_signature *signature) {
    static const char *const ROLES[] = {
        [EW_INPUT] = "input", [EW_PARAM] = "param", [EW_OUTPUT] = "output"};
    PyObject *list = PyList_New(0);
    for (int i = 0; list && i < signature->argument_count; i++) {
        const ew_argument *argument = &signature->arguments[i];
        const char *variable =
            argument->variable < 0 ? NULL : signature->variables[argument->variable].name;
        list = append(list, Py_BuildValue("sszzi", argument->name, ROLES[argument->role], variable,
                                          argument->default_text, (int)argument->dtype));
    }
    return Py_BuildValue("sssN", signature->name, signature->text, signature->doc, list);
}

PyObject *signatures(PyObject *Py_UNUSED(self), PyObject *capsule) {
    ew_module *module = NULL;
    PyObject *list = read_module(capsule, &module) ? PyList_New(0) : NULL;
    for (int i = 0; list && ew_module_kernel(module, i); i++)
        list = append(list, describe(ew_module_kernel(module, i)));
    return list;
}

PyObject *compile(PyObject *Py_UNUSED(self), PyObject *arguments) {
    ew_module *module = NULL;
    const char *name = NULL;
    Operands operands;
    ew_compile_options options = {.operands = operands.items, .promote = true};
    if (!PyArg_ParseTuple(arguments, "O&sO&z", read_module, &module, &name, read_operands,
                          &operands, &options.types))
        return NULL;
    options.operand_count = operands.count;
    ew_kernel *kernel = NULL;
    ew_error error;
    PyThreadState *state = PyEval_SaveThread();
    ew_status status = ew_compile(module, name, &options, &kernel, &error);
    PyEval_RestoreThread(state);
    PyObject *capsule =
        status == EW_OK ? PyCapsule_New(kernel, CODE_CAPSULE, free_code) : raise_error(&error);
    if (!capsule)
        ew_kernel_free(kernel);
    return capsule;
}
