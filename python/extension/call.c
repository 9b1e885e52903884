// One call: reads the operands, finds the code for their types, makes the results and runs it.
#include "core.h"

// Below this many elements most kernels end sooner than another thread could take the GIL.
enum { ELEMENTS_WITHOUT_GIL = 2048 };

typedef union {
    double real;
    int64_t integer;
    uint64_t natural;
    bool truth;
} Number;

// Arguments come first in each list, then outputs.
typedef struct {
    const Request *request;
    int count;                           // of the entries that are filled in
    PyArrayObject *arrays[MAX_OPERANDS]; // owned; NULL for a number, a default or a future result
    PyObject *outs[MAX_OPERANDS];        // what the user gave for an output, or NULL
    Number numbers[MAX_OPERANDS];
    uint8_t codes[MAX_OPERANDS];
    ew_view views[MAX_OPERANDS];
    PyObject *huge_name;       // of an int that 64 bits do not hold
    PyArray_Descr *bf16_descr; // an input's own
    bool is_foreign;           // whether results may need another form than a plain array
    PyObject *capsule;         // owned, so that the code outlives its place in any cache
    const ew_kernel *kernel;
} Call;

static bool is_given(PyObject *option) {
    return option && option != Py_None;
}

PyObject **option_named(Request *request, PyObject *name) {
    if (PyUnicode_GET_LENGTH(name) < 3)
        return NULL;
    return PyUnicode_CompareWithASCIIString(name, "out") == 0     ? &request->out
           : PyUnicode_CompareWithASCIIString(name, "dtype") == 0 ? &request->dtype
           : PyUnicode_CompareWithASCIIString(name, "shape") == 0 ? &request->shape
                                                                  : NULL;
}

static bool read_integer(Call *call, int i, PyObject *value, PyObject *name) {
    Number *number = &call->numbers[i];
    int overflow = 0;
    number->integer = PyLong_AsLongLongAndOverflow(value, &overflow);
    call->codes[i] = WEAK | (overflow ? EW_U64 : EW_I64);
    if (overflow)
        number->natural = PyLong_AsUnsignedLongLong(value);
    if (!overflow || !PyErr_Occurred())
        return true;
    PyErr_Clear();
    call->huge_name = name;
    call->codes[i] = WEAK | EW_F64;
    number->real = PyLong_AsDouble(value);
    return !PyErr_Occurred();
}

// `name` is None for an output.
static bool read_array(Call *call, int i, PyObject *value, PyObject *name) {
    PyObject *array = NULL;
    if (PyArray_CheckExact(value)) {
        array = Py_NewRef(value);
    } else if (name != Py_None && PyArray_IsScalar(value, Generic)) {
        array = PyArray_FromScalar(value, NULL);
    } else {
        call->is_foreign = true;
        PyObject *kernel = call->request->kernel ? call->request->kernel : Py_None;
        array = PyObject_CallFunctionObjArgs(hooks.adopt, value, name, kernel, NULL);
    }
    if (!(call->arrays[i] = (PyArrayObject *)array))
        return false;
    PyArray_Descr *descr = PyArray_DESCR(call->arrays[i]);
    call->codes[i] = dtype_of(call->arrays[i]);
    if (call->codes[i] == EW_BF16 && descr->type_num != NPY_VOID)
        call->bf16_descr = descr;
    if (call->codes[i] != EW_NO_DTYPE)
        return name != Py_None || PyArray_FailUnlessWriteable(call->arrays[i], "out") == 0;
    PyErr_Format(PyExc_TypeError, "'%V' has dtype %S, %s", name == Py_None ? NULL : name, "out",
                 descr,
                 PyArray_ISNOTSWAPPED(call->arrays[i])
                     ? "which ew lacks; convert it to bool, an integer or a float of up to 64 bits"
                     : "in a foreign byte order; convert it with "
                       "a.astype(a.dtype.newbyteorder('='))");
    return false;
}

static int add_entry(Call *call) {
    int i = call->count++;
    call->arrays[i] = NULL;
    call->outs[i] = NULL;
    call->codes[i] = EW_NO_DTYPE;
    return i;
}

static bool read_argument(Call *call, PyObject *value, PyObject *name) {
    int i = add_entry(call);
    if (!value)
        return true;
    if (PyLong_CheckExact(value))
        return read_integer(call, i, value, name);
    if (PyFloat_CheckExact(value)) {
        call->numbers[i].real = PyFloat_AS_DOUBLE(value);
        call->codes[i] = WEAK | EW_F64;
    } else if (PyBool_Check(value)) {
        call->numbers[i].truth = value == Py_True;
        call->codes[i] = WEAK | EW_BOOL;
    } else {
        return read_array(call, i, value, name);
    }
    return true;
}

// Such an int has become a float, which is right only beside arrays that are all floats.
static bool check_huge_integer(const Call *call) {
    int arrays = 0, floats = 0;
    for (int i = 0; i < call->count; i++) {
        arrays += call->arrays[i] != NULL;
        floats += call->arrays[i] && call->codes[i] >= EW_F16;
    }
    if (arrays > 0 && floats == arrays)
        return true;
    PyErr_Format(PyExc_OverflowError, "'%U' does not fit in 64 bits; pass it as a float",
                 call->huge_name);
    return false;
}

static bool read_operands(Call *call) {
    const Request *request = call->request;
    bool is_tuple = request->out && PyTuple_Check(request->out);
    Py_ssize_t outs = is_tuple ? PyTuple_GET_SIZE(request->out) : is_given(request->out);
    if (request->count + outs > MAX_OPERANDS)
        return too_many_operands();
    if (is_tuple && outs == 0)
        return PyErr_Format(PyExc_ValueError, "out is empty; give it an entry for each result");
    for (int i = 0; i < request->count; i++)
        if (!read_argument(call, request->values[i], request->names[i]))
            return false;
    for (int k = 0; k < outs; k++) {
        PyObject *out = is_tuple ? PyTuple_GET_ITEM(request->out, k) : request->out;
        int i = add_entry(call);
        if (out != Py_None && !read_array(call, i, call->outs[i] = out, Py_None))
            return false;
    }
    return !call->huge_name || check_huge_integer(call);
}

static bool is_recent(const Request *request, const uint8_t *codes, int count) {
    const Recent *recent = request->recent;
    if (!recent->capsule || recent->count != count || recent->expression != request->expression ||
        PyTuple_GET_SIZE(recent->names) != request->count || is_given(request->dtype))
        return false;
    for (int i = 0; i < count; i++)
        if (codes[i] != recent->codes[i] ||
            (i < request->count && request->names[i] != PyTuple_GET_ITEM(recent->names, i)))
            return false;
    return true;
}

void forget(Recent *recent) {
    Py_XDECREF(recent->capsule);
    Py_XDECREF(recent->expression);
    Py_XDECREF(recent->names);
}

static void ask_cache(Call *call, const uint8_t *codes) {
    const Request *request = call->request;
    PyObject *names = PyTuple_New(request->count);
    if (!names)
        return;
    for (int i = 0; i < request->count; i++)
        PyTuple_SET_ITEM(names, i, Py_NewRef(request->names[i]));
    call->capsule = PyObject_CallFunction(
        hooks.specialise, "OOy#O", request->kernel ? request->kernel : request->expression, names,
        codes, (Py_ssize_t)call->count, request->dtype ? request->dtype : Py_None);
    call->kernel = call->capsule ? PyCapsule_GetPointer(call->capsule, CODE_CAPSULE) : NULL;
    if (call->kernel && !is_given(request->dtype)) {
        Recent old = *request->recent;
        *request->recent = (Recent){Py_NewRef(call->capsule), Py_XNewRef(request->expression),
                                    Py_NewRef(names), call->kernel, .count = call->count};
        memcpy(request->recent->codes, codes, call->count);
        forget(&old);
    }
    Py_DECREF(names);
}

static bool find_code(Call *call) {
    const Request *request = call->request;
    uint8_t codes[MAX_OPERANDS];
    for (int i = 0; i < call->count; i++) {
        bool is_untyped = i < request->count && request->is_untyped && request->is_untyped[i];
        codes[i] = is_untyped ? WEAK | EW_F64 : call->codes[i];
    }
    call->kernel = NULL;
    if (is_recent(request, codes, call->count)) {
        call->capsule = Py_NewRef(request->recent->capsule);
        call->kernel = request->recent->kernel;
    } else {
        ask_cache(call, codes);
    }
    return call->kernel;
}

// Views point into the arrays' own shapes, so no Python code may run while they are in use.
static bool view_operands(Call *call, const ew_signature *signature) {
    while (call->count < signature->argument_count)
        add_entry(call);
    for (int i = 0; i < call->count; i++) {
        ew_view *view = &call->views[i];
        if (!call->arrays[i]) {
            *view = (ew_view){.data = call->codes[i] ? &call->numbers[i] : NULL,
                              .dtype = call->codes[i] & ~WEAK};
            continue;
        }
        *view = view_of(call->arrays[i]);
        if (view->rank > 0 && signature->arguments[i].role == EW_PARAM) {
            PyErr_Format(PyExc_TypeError, "'%s' is a param of '%s'; pass one number, not an array",
                         signature->arguments[i].name, signature->name);
            return false;
        }
    }
    return true;
}

// `wanted` is the shape that the user asked for, or NULL.
static bool make_results(Call *call, const ew_signature *signature, const PyArray_Dims *wanted) {
    int first = call->request->count, rank = wanted ? wanted->len : -1;
    int64_t broadcast[EW_MAX_RANK];
    const int64_t *shape = wanted ? wanted->ptr : broadcast;
    for (int i = first; i < call->count; i++) {
        const ew_view *view = &call->views[i];
        if (!call->arrays[i])
            continue;
        if (wanted && (view->rank != rank || !PyArray_CompareLists(view->shape, shape, rank))) {
            PyErr_Format(PyExc_ValueError, "out does not have the shape %R; leave shape out",
                         call->request->shape);
            return false;
        }
        rank = view->rank;
        shape = view->shape;
    }
    ew_error error;
    if (rank < 0 && ew_broadcast_shape(call->views, first, &rank, broadcast, &error) != EW_OK)
        return raise_error(&error);
    for (int i = first; i < call->count; i++) {
        if (call->arrays[i]) // NOLINT(*uninitialized.Branch): `first` is not negative
            continue;
        ew_dtype dtype = signature->arguments[i].dtype;
        call->is_foreign |= dtype == EW_BF16 && !call->bf16_descr;
        call->arrays[i] = new_result(dtype, call->bf16_descr, rank, shape, call->views, first);
        if (!call->arrays[i])
            return false;
        call->views[i] = view_of(call->arrays[i]);
    }
    return true;
}

static bool prepare_views(Call *call) {
    const ew_signature *signature = ew_kernel_signature(call->kernel);
    if (!is_given(call->request->shape))
        return view_operands(call, signature) && make_results(call, signature, NULL);
    PyArray_Dims wanted = {0};
    bool done = PyArray_IntpConverter(call->request->shape, &wanted) &&
                view_operands(call, signature) && make_results(call, signature, &wanted);
    PyDimMem_FREE(wanted.ptr);
    return done;
}

static const int64_t *copy_list(int64_t **space, const int64_t *list, int count) {
    if (!list)
        return NULL;
    *space += count;
    return memcpy(*space - count, list, count * sizeof *list);
}

// Another thread may give an array a new shape meanwhile, so the views get copies.
static bool run_without_gil(Call *call, const ew_call_options *options) {
    size_t axes = 1;
    for (int i = 0; i < call->count; i++)
        axes += call->views[i].rank;
    int64_t *copies = PyMem_Malloc(2 * axes * sizeof *copies), *space = copies;
    if (!copies)
        return PyErr_NoMemory();
    for (ew_view *view = call->views; view < call->views + call->count; view++) {
        view->shape = copy_list(&space, view->shape, view->rank);
        view->strides = copy_list(&space, view->strides, view->rank);
    }
    ew_error error;
    PyThreadState *state = PyEval_SaveThread();
    ew_status status = ew_call(call->kernel, call->views, call->count, options, &error);
    PyEval_RestoreThread(state);
    PyMem_Free(copies);
    return status == EW_OK || raise_error(&error);
}

static bool run(Call *call) {
    ew_call_options options = {.threads = thread_limit};
    PyArrayObject *out = call->arrays[call->count - 1];
    if (out && PyArray_SIZE(out) >= ELEMENTS_WITHOUT_GIL)
        return run_without_gil(call, &options);
    ew_error error;
    return ew_call(call->kernel, call->views, call->count, &options, &error) == EW_OK ||
           raise_error(&error);
}

static PyObject *result_at(const Call *call, int i) {
    const Request *request = call->request;
    if (call->outs[i])
        return Py_NewRef(call->outs[i]);
    if (!call->is_foreign && !is_given(request->dtype))
        return PyArray_Return((PyArrayObject *)Py_NewRef(call->arrays[i]));
    PyObject *operands = PyTuple_New(call->count);
    for (int k = 0; operands && k < call->count; k++) {
        PyObject *value = k < request->count ? request->values[k] : call->outs[k];
        PyTuple_SET_ITEM(operands, k, Py_NewRef(value ? value : Py_None));
    }
    return PyObject_CallFunction(hooks.present, "ONO", call->arrays[i], operands,
                                 request->dtype ? request->dtype : Py_None);
}

static PyObject *results(const Call *call) {
    int first = call->request->count;
    if (call->count == first + 1)
        return result_at(call, first);
    PyObject *tuple = PyTuple_New(call->count - first);
    for (int i = first; tuple && i < call->count; i++) {
        PyObject *result = result_at(call, i);
        PyTuple_SET_ITEM(tuple, i - first, result);
        if (!result)
            Py_CLEAR(tuple);
    }
    return tuple;
}

PyObject *run_request(const Request *request) {
    Call call; // too large to clear
    call.request = request;
    call.count = 0;
    call.huge_name = call.capsule = NULL;
    call.bf16_descr = NULL;
    call.is_foreign = false;
    bool done = read_operands(&call) && find_code(&call) && prepare_views(&call) && run(&call);
    PyObject *result = done ? results(&call) : NULL;
    for (int i = 0; i < call.count; i++)
        Py_XDECREF(call.arrays[i]);
    Py_XDECREF(call.capsule);
    return result;
}
