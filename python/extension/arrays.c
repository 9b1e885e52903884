// Reads NumPy arrays as views, and makes them for results and for DLPack tensors.
#include "core.h"

static const int TYPE_NUMBERS[] = {
    [EW_BOOL] = NPY_BOOL,  [EW_I8] = NPY_INT8,     [EW_I16] = NPY_INT16,  [EW_I32] = NPY_INT32,
    [EW_I64] = NPY_INT64,  [EW_U8] = NPY_UINT8,    [EW_U16] = NPY_UINT16, [EW_U32] = NPY_UINT32,
    [EW_U64] = NPY_UINT64, [EW_F16] = NPY_FLOAT16, [EW_BF16] = NPY_VOID,  [EW_F32] = NPY_FLOAT32,
    [EW_F64] = NPY_FLOAT64};

// ml_dtypes' type, or the two-byte void type as which __array_interface__ and .npy show it.
static bool is_bf16(PyArray_Descr *descr) {
    if (descr->type_num == NPY_VOID)
        return PyDataType_ELSIZE(descr) == 2 && !PyDataType_HASFIELDS(descr);
    const char *name = descr->typeobj->tp_name, *dot = strrchr(name, '.');
    return strcmp(dot ? dot + 1 : name, "bfloat16") == 0;
}

ew_dtype dtype_of(PyArrayObject *array) {
    int number = PyArray_TYPE(array);
    number = number == NPY_LONGLONG ? NPY_INT64 : number == NPY_ULONGLONG ? NPY_UINT64 : number;
    if (!PyArray_ISNOTSWAPPED(array))
        return EW_NO_DTYPE;
    for (ew_dtype dtype = EW_F64; dtype >= EW_BOOL; dtype--)
        if (TYPE_NUMBERS[dtype] == number && dtype != EW_BF16)
            return dtype;
    return is_bf16(PyArray_DESCR(array)) ? EW_BF16 : EW_NO_DTYPE;
}

ew_view view_of(PyArrayObject *array) {
    return (ew_view){PyArray_DATA(array), dtype_of(array), PyArray_NDIM(array), PyArray_DIMS(array),
                     PyArray_IS_C_CONTIGUOUS(array) ? NULL : PyArray_STRIDES(array)};
}

static PyArrayObject *new_array(ew_view view, PyArray_Descr *descr, int flags) {
    if (descr) {
        Py_INCREF(descr);
    } else if (view.dtype != EW_BF16) {
        descr = PyArray_DescrFromType(TYPE_NUMBERS[view.dtype]);
    } else if ((descr = PyArray_DescrNewFromType(NPY_VOID))) {
        PyDataType_SET_ELSIZE(descr, 2);
    }
    return descr
               ? (PyArrayObject *)PyArray_NewFromDescr(&PyArray_Type, descr, view.rank, view.shape,
                                                       view.strides, view.data, flags, NULL)
               : NULL;
}

// A number that grows with the size of the view's step along the axis `back` from the last, or 0
// if it does not move along it.
static int64_t step_along(const ew_view *view, int back) {
    int axis = view->rank - 1 - back;
    if (axis < 0 || view->shape[axis] == 1)
        return 0;
    return view->strides ? llabs(view->strides[axis]) : back + 1;
}

typedef enum { UNDECIDED, STAYS_OUTSIDE, GOES_INSIDE } Verdict;

// Where inputs disagree C order holds, as in NumPy.
static Verdict compare_axes(const ew_view *inputs, int count, int outer, int inner) {
    Verdict verdict = UNDECIDED;
    for (int i = 0; i < count; i++) {
        int64_t outer_step = step_along(&inputs[i], outer),
                inner_step = step_along(&inputs[i], inner);
        if (!outer_step || !inner_step)
            continue;
        if (outer_step >= inner_step)
            return STAYS_OUTSIDE;
        verdict = GOES_INSIDE;
    }
    return verdict;
}

// Lists the axes, counted from the last, from the innermost in memory outwards.
static void order_axes(int *order, int rank, const ew_view *inputs, int count) {
    for (int axis = 0; axis < rank; axis++) {
        int place = axis;
        for (int k = axis; k-- > 0;) {
            Verdict verdict = compare_axes(inputs, count, axis, order[k]);
            if (verdict == STAYS_OUTSIDE)
                break;
            if (verdict == GOES_INSIDE)
                place = k;
        }
        for (int k = axis; k > place; k--)
            order[k] = order[k - 1];
        order[place] = axis;
    }
}

PyArrayObject *new_result(ew_dtype dtype, PyArray_Descr *bf16_descr, int rank, const int64_t *shape,
                          const ew_view *inputs, int input_count) {
    ew_view view = {.dtype = dtype, .rank = rank, .shape = shape};
    int64_t strides[NPY_MAXDIMS];
    for (int i = 0; rank > 1 && i < input_count; i++)
        if (inputs[i].strides)
            view.strides = strides;
    if (view.strides) {
        int order[NPY_MAXDIMS];
        order_axes(order, rank, inputs, input_count);
        uint64_t bytes = ew_dtype_size(dtype); // NumPy refuses a shape at which this wraps
        for (int k = 0; k < rank; k++) {
            int axis = rank - 1 - order[k];
            strides[axis] = (int64_t)bytes;
            bytes *= shape[axis];
        }
    }
    return new_array(view, dtype == EW_BF16 ? bf16_descr : NULL, 0);
}

// The start of DLPack 1's DLManagedTensorVersioned, which older headers lack. The tensor follows.
typedef struct {
    uint32_t major, minor;
    void *manager, (*deleter)(void *);
    uint64_t flags;
} Versioned;

enum { READ_ONLY = 1, IS_COPY = 2 };

// The capsule is not marked as used, so it frees the tensor when the array lets go of it.
PyObject *from_dlpack(PyObject *Py_UNUSED(self), PyObject *arguments) {
    PyObject *capsule = NULL;
    int writable = 0;
    if (!PyArg_ParseTuple(arguments, "Op", &capsule, &writable))
        return NULL;
    bool has_version = PyCapsule_IsValid(capsule, "dltensor_versioned");
    void *tensor = PyCapsule_GetPointer(capsule, has_version ? "dltensor_versioned" : "dltensor");
    if (!tensor)
        return NULL;
    if (has_version) {
        Versioned *header = tensor;
        if (header->major != 1)
            return PyErr_Format(PyExc_BufferError, "cannot read DLPack version %u", header->major);
        writable = !(header->flags & (READ_ONLY | IS_COPY));
        tensor = header + 1;
    }
    ew_view view;
    int64_t strides[EW_MAX_RANK];
    ew_error error;
    if (ew_view_from_dlpack(tensor, &view, strides, &error) != EW_OK)
        return raise_error(&error);
    bool has_memory = view.data;
    if (!has_memory)
        view.data = capsule; // NumPy would allocate for NULL
    PyArrayObject *array = new_array(view, NULL, writable ? NPY_ARRAY_WRITEABLE : 0);
    if (array && !has_memory && PyArray_SIZE(array) > 0) {
        PyErr_SetString(PyExc_ValueError, "the tensor has elements but no memory; copy it first");
        Py_CLEAR(array);
    }
    if (array && PyArray_SetBaseObject(array, Py_NewRef(capsule)) < 0)
        Py_CLEAR(array);
    return (PyObject *)array;
}
