"""Results equal NumPy's over dtypes, shapes, strides and overlap."""

import itertools

import ewise
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_array_equal

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
DTYPES = [np.dtype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split()]
# Each rounds once, so that f16, which ew carries in f32, has NumPy's bits too.
EXPRESSIONS = ["a + b", "a * b", "a / b", "a < b", "a == b"]
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@st.composite
def laid_out(draw, shape, dtype):
    """An array with its axes in any order, stepped, reversed and perhaps unaligned."""
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, 2, -1, -3])) for _ in shape]
    room = [shape[axis] * abs(steps[axis]) for axis in order]
    offset = draw(st.integers(0, 1))
    memory = np.zeros(int(np.prod(room)) * dtype.itemsize + offset, np.uint8)
    whole = memory[offset:].view(dtype).reshape(room).transpose(np.argsort(order))
    view = whole[(*(slice(None, None, step) for step in steps), ...)]
    view[...] = draw(arrays.arrays(dtype, shape))
    return view


@seeded
@given(st.data(), st.sampled_from(EXPRESSIONS), st.sampled_from(DTYPES), st.sampled_from(DTYPES))
def test_any_types_and_layouts(data, expression, first, second):
    shapes = data.draw(arrays.mutually_broadcastable_shapes(num_shapes=2, min_side=0, max_dims=4))
    a = data.draw(laid_out(shapes.input_shapes[0], first))
    b = data.draw(laid_out(shapes.input_shapes[1], second))
    expected = eval(expression, {"a": a, "b": b})
    assert_array_equal(ewise.evaluate(expression, a=a, b=b), expected, strict=True)


def test_every_pair_of_types_promotes_as_in_numpy():
    for first, second in itertools.combinations_with_replacement(DTYPES, 2):
        a, b = np.array([0, 1, 100]).astype(first), np.array([1, 0, 7]).astype(second)
        if second.kind != "b":
            assert_array_equal(ewise.max(a, b), np.maximum(a, b), strict=True)


@pytest.mark.parametrize("number", [True, 3, 0.5])
def test_python_numbers_are_weak(number):
    for dtype in DTYPES:
        a = np.array([0, 1, 20]).astype(dtype)
        assert_array_equal(ewise.evaluate("a * k", a=a, k=number), a * number, strict=True)


@pytest.mark.parametrize("dtype", DTYPES)
def test_float_functions_widen_integers_as_in_numpy(dtype):
    a = np.array([0, 1, 2, 100]).astype(dtype)
    assert_array_equal(ewise.sqrt(a), np.sqrt(a), strict=True)


@seeded
@given(st.data(), arrays.mutually_broadcastable_shapes(num_shapes=2, min_dims=1, max_dims=4))
def test_results_are_laid_out_as_numpys(data, shapes):
    a, b = (data.draw(laid_out(shape, np.dtype("f4"))) for shape in shapes.input_shapes)
    ours, theirs = ewise.evaluate("a + b", a=a, b=b), a + b
    assert ours.squeeze().strides == theirs.squeeze().strides


@seeded
@given(st.data(), st.sampled_from([1, 7, 100, 3000]))
def test_overlap_acts_as_if_inputs_were_read_first(data, length):
    def window():
        start, step = data.draw(st.integers(0, 4)), data.draw(st.sampled_from([1, 2, -1, -2]))
        return lambda whole: whole[start:][::step][:length]

    a, b, out = window(), window(), window()
    ours = np.arange(2 * length + 4, dtype=np.int32)
    theirs = ours.copy()
    out(theirs)[:] = a(theirs) - b(theirs)
    ewise.sub(a(ours), b(ours), out=out(ours))
    assert_array_equal(ours, theirs)


@pytest.mark.parametrize("threads", [1, 0])
def test_large_arrays(threads):
    a = np.random.default_rng(1).random((1500, 1500))
    previous = ewise.set_threads(threads)
    result = ewise.evaluate("sqrt(a) * b + c", a=a, b=a.T, c=a[0])
    assert ewise.set_threads(previous) == threads
    assert_array_equal(result, np.sqrt(a) * a.T + a[0])
