"""Kernels and `evaluate` take arguments as ufuncs do, and refuse what they cannot honour."""

import array
import inspect
import math
import pickle
import re
import sys

import ewise
import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

X = np.array([-2, -0.25, 0, 0.5, 3], np.float32)
SOURCE = """
# Sum and difference.
kernel both<T: number>(a: T, b: T) -> (sum: T, difference: T) { return a + b, a - b }
kernel step(x: f32, param lambda: f32 = 2, param shape: i8 = 1) -> (x: f32) {
    return x * lambda + f32(shape)
}
"""


def same(actual, expected):
    assert type(actual) is type(expected)
    assert_array_equal(actual, expected, strict=True)


def test_arguments_go_by_position_or_name_and_params_have_defaults():
    same(ewise.softshrink(X), np.float32([-1.5, 0, 0, 0, 2.5]))
    same(ewise.softshrink(X, 1), np.float32([-1, 0, 0, 0, 2]))
    same(ewise.softshrink(threshold=np.float64(0.25), x=X), np.float32([-1.75, 0, 0, 0.25, 2.75]))
    step = ewise.compile(SOURCE).step
    same(step(X, shape=3, **{"lambda": 4}), X * 4 + 3)
    same(step(X, out=np.empty_like(X)), X * 2 + 1)


def test_numbers_and_lists_have_numpys_types():
    same(ewise.sqrt(4), np.float64(2))
    same(ewise.sqrt(np.float16(4)), np.float16(2))
    same(ewise.sqrt(np.array(4, np.float32)), np.float32(2))
    same(ewise.add([[1], [2]], (10, 20)), np.array([[11, 21], [12, 22]]))
    same(ewise.add(X, 0.1), X + 0.1)
    same(ewise.add(X, np.float64(0.1)), X + np.float64(0.1))
    same(ewise.mul(X, 10**30), X * 10**30)
    same(ewise.sub(np.uint64([2**64 - 1]), 2**63), np.uint64([2**63 - 1]))
    same(ewise.neg(np.array([1], np.longlong)), np.array([-1]))
    same(ewise.evaluate("a * k + 1", a=np.int8([3]), k=2), np.int8([7]))
    same(ewise.evaluate("select(c, a, 0)", a=X, c=True), X)
    same(ewise.evaluate("1 + 2"), np.int64(3))


def test_dtype_and_shape():
    same(ewise.fill(7, dtype=np.int32, shape=(2, 3)), np.full((2, 3), 7, np.int32))
    same(ewise.fill(2**63 + 1, shape=2), np.full(2, 2**63 + 1, np.uint64))
    same(ewise.fill(0.1, shape=()), np.float64(0.1))
    same(ewise.fill(True, shape=0), np.full(0, True))
    for dtype in ("i16", "int16", np.int16, np.dtype("i2"), "U=i16"):
        same(ewise.cast(X, dtype=dtype), X.astype(np.int16))
    same(ewise.add(np.int8([100]), np.int8([100]), dtype=int), np.array([200]))
    same(ewise.sqrt(np.float32([2]), dtype=float), np.sqrt([2.0]))
    same(ewise.sqrt([2.0], dtype="f32"), np.sqrt([2.0]).astype(np.float32))
    same(ewise.evaluate("x > 0", x=X, dtype="uint8"), (X > 0).astype(np.uint8))
    mixed = ewise.compile("kernel f<T: float>(x: T) -> (y: T, up: bool) { return x, x > 0 }").f
    for dtype in (np.float16, np.float64):
        assert [result.dtype for result in mixed(X, dtype=dtype)] == [dtype, bool]
    same(ewise.neg(X, shape=(2, 5)), np.stack([-X, -X]))


def test_out_is_written_and_returned():
    for dtype in (np.float16, np.float32, np.float64):
        out = np.zeros((2, 5), dtype)
        assert ewise.neg(X, out=out) is out
        assert_array_equal(out, [-X, -X])
    assert ewise.neg(X, out=(out,)) is out
    same(ewise.cast(X, out=np.empty(5, np.int8)), X.astype(np.int8))


def test_several_results_make_a_tuple():
    out = np.empty_like(X)
    for total, difference in (
        ewise.compile(SOURCE).both(X, 1, out=(None, out)),
        ewise.evaluate("x + 1, x - 1", x=X, out=(None, out)),
    ):
        same(total, X + 1)
        same(difference, X - 1)
        assert difference is out


class Interface:
    def __init__(self, array, **changes):
        self.array = array
        self.__array_interface__ = array.__array_interface__ | changes


class Dlpack:
    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__


class OldDlpack:
    def __init__(self, array):
        self.__dlpack__ = lambda: array.__dlpack__()


@pytest.mark.parametrize("wrap", [memoryview, Interface, Dlpack])
def test_each_protocol_is_read_and_written_in_place(wrap):
    base = np.arange(12.0).reshape(3, 4)
    view = base[::-1, ::2]
    expected, references = -view, sys.getrefcount(view)
    same(ewise.neg(wrap(view)), expected)
    ewise.neg(wrap(view), out=wrap(view))
    same(view, expected)
    assert sys.getrefcount(view) == references
    view.flags.writeable = False
    same(ewise.neg(wrap(view)), -expected)
    with pytest.raises(ValueError, match="read-only"):
        ewise.neg(view, out=wrap(view))


def test_other_sources_of_elements():
    same(ewise.neg(OldDlpack(X)), -X)
    same(ewise.neg(array.array("h", [1, 2])), np.int16([-1, -2]))
    same(ewise.add(b"\1\2", 1), np.uint8([2, 3]))
    same(ewise.neg(Dlpack(np.empty((0, 2)))), np.empty((0, 2)))


def test_subclasses_come_back_as_from_a_ufunc(tmp_path):
    class Tagged(np.ndarray):
        def __array_finalize__(self, source):
            self.tag = getattr(source, "tag", None)

    tagged = X.view(Tagged)
    tagged.tag = "volts"
    same(ewise.add(X, tagged), X + tagged)
    assert ewise.neg(tagged).tag == "volts"
    mapped = np.memmap(tmp_path / "data", np.float32, "w+", shape=5)
    assert ewise.neg(X, out=mapped) is mapped
    same(ewise.neg(mapped), np.negative(mapped))


def test_bf16_of_ml_dtypes():
    x = X.astype(ml_dtypes.bfloat16)
    for given in (x, Interface(x), x.view("V2")):
        same(ewise.mul(given, 3), (X * 3).astype(x.dtype))
    same(ewise.add(x, X), X + X)
    same(ewise.neg(x[0]), -x[0])
    same(ewise.cast(X, dtype=ml_dtypes.bfloat16), x)


def test_bf16_without_ml_dtypes(run_script):
    run_script("""
        import sys, numpy as np, pytest, ewise
        out = ewise.fill(1, out=np.empty(1, "V2"))
        assert out.view(np.uint16)[0] == 0x3F80
        with pytest.raises(TypeError, match="import ml_dtypes"):
            ewise.neg(out)
        assert not {"ml_dtypes", "torch"} & set(sys.modules)
    """)


MASKED = np.ma.masked_less(X, 0)
MANY = {f"x{i}": 1 for i in range(300)}
REFUSALS = [
    ("ewise.tanh()", TypeError, "needs a value for 'x'"),
    ("ewise.tanh(X, X)", TypeError, "out="),
    ("ewise.tanh(X, x=X)", TypeError, "two values"),
    ("ewise.tanh(X, where=X > 0)", TypeError, "no argument 'where'"),
    ("ewise.tanh(None)", TypeError, "NoneType"),
    ("ewise.tanh('1')", TypeError, "str"),
    ("ewise.tanh(1j)", TypeError, "complex"),
    ("ewise.tanh(X.astype(complex))", TypeError, "complex128"),
    ("ewise.tanh(X.astype(object))", TypeError, "object"),
    ("ewise.neg(np.zeros(1, 'm8[s]'))", TypeError, "timedelta"),
    ("ewise.tanh(np.zeros(1, 'i1,i1'))", TypeError, "ew lacks"),
    ("ewise.tanh(X.astype(ml_dtypes.float8_e5m2))", TypeError, "float8"),
    ("ewise.tanh(X.astype('>f4'))", TypeError, "byte order"),
    ("ewise.tanh(X, out=X.astype('>f4'))", TypeError, "byte order"),
    ("ewise.tanh(X, dtype='>f4')", TypeError, "byte order"),
    ("ewise.tanh(MASKED)", TypeError, "mask"),
    ("ewise.tanh([[MASKED]])", TypeError, "mask"),
    ("ewise.tanh(X, out=MASKED)", TypeError, "mask"),
    ("ewise.tanh(Interface(X, mask=X > 0))", TypeError, "mask"),
    ("ewise.tanh(X, out=[0.0] * 5)", TypeError, "list"),
    ("ewise.tanh(1.0, out=np.float64(0))", TypeError, "scalar"),
    ("ewise.tanh(X, out=np.zeros(5, int))", TypeError, "i64"),
    ("ewise.tanh(X, out=OldDlpack(X.copy()))", ValueError, "read-only"),
    ("ewise.tanh(X, out=X[:3].copy())", ValueError, "broadcast"),
    ("ewise.tanh(X, out=())", ValueError, "empty"),
    ("ewise.tanh(X, out=(None, None))", ValueError, "1 result"),
    ("ewise.tanh(X, out=X.copy(), shape=(1, 5))", ValueError, "shape"),
    ("ewise.tanh(X, shape=-1)", ValueError, "negative"),
    ("ewise.tanh(X, shape=(2**40, 2**40, 5))", ValueError, "too big"),
    ("ewise.tanh(X.reshape((5,) + (1,) * 40))", ValueError, "rank 41"),
    ("ewise.tanh(X, dtype=int)", TypeError, "i64"),
    ("ewise.cast(X, dtype='i8')", TypeError, "'int8' or 'int64'"),
    ("ewise.evaluate('x', x=X, dtype='f16', out=X.copy())", TypeError, "another type"),
    ("ewise.add(X, X[:3])", ValueError, "[5] and [3]"),
    ("ewise.add(np.int8([1]), 300)", OverflowError, "i8"),
    ("ewise.add(np.int64([1]), 2**64)", OverflowError, "64 bits"),
    ("ewise.add(X, 10**400)", OverflowError, "too large"),
    ("ewise.softshrink(X, X)", TypeError, "one number"),
    ("ewise.softshrink(X[:0], -1)", ValueError, "negative"),
    ("ewise.evaluate('a // b', a=[1], b=0)", ZeroDivisionError, "a // b\n"),
    ("ewise.evaluate('a + c', a=X)", SyntaxError, "'c'"),
    ("ewise.evaluate('a & 1', a=X)", TypeError, "^"),
    ("ewise.evaluate('a\\0 + 1', a=X)", ValueError, "null"),
    ("ewise.evaluate('a', X)", TypeError, "keywords"),
    ("ewise.evaluate('x0', **MANY)", ValueError, "at most 256"),
    ("ewise.evaluate('x + 1, x', x=X, out=X.copy())", ValueError, "2 result"),
    ("ewise.compile('kernel f(x: f32) -> i8 { return x }')", TypeError, "i8(x)"),
    ("ewise.compile(SOURCE).bath", AttributeError, "it has both, step"),
    ("ewise.compile(b'')", TypeError, "str"),
    ("ewise.set_threads(-1)", ValueError, "positive"),
]


@pytest.mark.parametrize(("call", "exception", "text"), REFUSALS, ids=[r[0] for r in REFUSALS])
def test_refusal(call, exception, text):
    with pytest.raises(exception, match=re.escape(text)):
        eval(call)


def test_a_failure_names_its_element_and_spares_the_inputs():
    a = np.int8([[1, 2], [-128, 4]])
    with pytest.raises(OverflowError, match=r"index \[1, 0\]") as caught:
        ewise.sub(a, 1, out=a)
    assert pickle.loads(pickle.dumps(caught.value)).index == 2
    assert a.tolist() == [[1, 2], [-128, 4]]


def test_a_file_is_read_anew_and_named_in_messages(tmp_path):
    path = tmp_path / "act.ew"
    path.write_text("kernel f(x: f32) -> f32 {\n    return x + 1\n}")
    same(ewise.load(path).f(X), X + 1)
    path.write_text("kernel f(x: f32) -> f32 {\n    return x $ 1\n}")
    with pytest.raises(SyntaxError, match=r"act.ew:2:14: .*\n.*x \$ 1\n +\^") as caught:
        ewise.load(path)
    assert (caught.value.line, caught.value.column, caught.value.index) == (2, 14, None)


def test_kernels_describe_themselves():
    module = ewise.compile(SOURCE)
    assert list(module) == ["both", "step"]
    assert (module["both"].__name__, module.both.nin, module.both.nout) == ("both", 2, 2)
    assert module.both.__doc__.startswith("Sum and difference.\n\nboth<T: number>(a: T, b: T)")
    options = "*, out=None, dtype=None"
    assert str(inspect.signature(ewise.softshrink)) == f"(x, threshold=0.5, {options}, shape=None)"
    assert str(inspect.signature(module.step)) == f"(x, lambda_=2, /, shape=1, {options})"


@pytest.mark.parametrize("name", ["tanh", "exp", "sin", "erf", "asinh"])
def test_library_functions_agree_with_math(name):
    x = np.linspace(-5, 5, 101)
    assert_allclose(getattr(ewise, name)(x), [getattr(math, name)(v) for v in x], rtol=1e-15)


def test_the_stubs_have_every_kernel_and_check_a_users_code(tmp_path, run_script):
    names = "\n".join(f"ewise.{name}" for name in ewise.__all__)
    (tmp_path / "user.py").write_text(
        f"import ewise\n{names}\n"
        "ewise.softshrink([1.0], threshold=0.3, shape=(1,))\n"
        "ewise.softshrink([1.0], treshold=0.3)  # type: ignore[call-arg]\n"
    )
    run_script("from mypy.main import main; main(args=['--strict', 'user.py'])")


@pytest.mark.parametrize("k", [-3, 0, 7, 22, 70])
@pytest.mark.parametrize("formula", ["x * 10**-k", "x / (2**k + 1)", "x * (1 - 2**k)"])
def test_powers_of_python_integers_are_pythons(formula, k):
    same(ewise.evaluate(formula, x=X, k=k), eval(formula, {"x": X, "k": k}))


def test_powers_of_python_integers_stay_exact_beside_integers():
    small = np.uint8([0, 200, 255])
    same(ewise.evaluate("let size = 2**k; x & (size - 1)", x=small, k=8), small)
    same(ewise.evaluate("x < 2**k", x=small, k=8), small < 256)
    same(ewise.evaluate("saturating(u8(2**k))", k=9), np.uint8(255))
    same(ewise.evaluate("x + 3**k", x=np.int64(1), k=39), np.int64(3**39 + 1))
    with pytest.raises(OverflowError):
        ewise.evaluate("x + 2**k", x=small, k=8)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int16, np.int64, np.float16])
def test_div_has_the_type_of_numpys_divide(dtype):
    a, b = np.array([1, 100], dtype), np.array([3, 7], dtype)
    same(ewise.div(a, b), a / b)
    same(ewise.evaluate("div(a, 3)", a=a), a / 3)


def test_a_narrower_result_overflows_as_the_operation_does():
    wide, narrow = np.int32([100]), np.zeros(1, np.int8)
    same(ewise.evaluate("a + a", a=wide, out=narrow), np.int8([-56]))
    same(ewise.evaluate("saturating(a + a)", a=wide, out=narrow), np.int8([127]))
    for options in ({"out": narrow}, {"dtype": np.int8}):
        with pytest.raises(OverflowError):
            ewise.add(wide, wide, **options)
    with pytest.raises(OverflowError):
        ewise.mul(np.float32([300]), 300, dtype=np.float16)


def test_common_mistakes_name_their_cure():
    with pytest.raises(OverflowError, match="300 does not fit u8"):
        ewise.evaluate("a + 300", a=np.uint8([1]))
    with pytest.raises(TypeError, match=r"cast it with i32\("):
        ewise.evaluate("a * 0.5", a=[1], dtype=np.int32)
    with pytest.raises(SyntaxError, match="keeps the keyword shape="):
        ewise.evaluate("x ** shape", x=X, shape=5)
    with pytest.raises(ValueError, match="load reads a file"):
        ewise.compile("act.ew")


def test_calls_on_python_numbers_keep_their_range():
    mass, boltzmann = 4.65e-26, 1.38e-23
    actual = ewise.evaluate("x * sqrt(m * k)", x=X, m=mass, k=boltzmann)
    same(actual, X * math.sqrt(mass * boltzmann))
    same(ewise.evaluate("x * (exp(k) / exp(k - 1))", x=X, k=100), X * math.e)
    same(ewise.evaluate("x * pow(2, k)", x=X, k=-1), X / 2)
    same(ewise.evaluate("a + min(k, 2) + abs(n)", a=np.uint8([1]), k=1000, n=-4), np.uint8([7]))
    same(ewise.evaluate("a + cast(k)", a=np.int8([1]), k=2.5), np.int8([3]))


def test_a_list_takes_a_fixed_type():
    scale = ewise.compile("kernel k(x: f32, n: u8) -> f32 { return x * f32(n) }").k
    same(scale([0.1, 2], range(1, 3)), np.float32([0.1, 4]))
    same(scale([[]], []), np.float32([[]]))
    with pytest.raises(OverflowError):
        scale([1], [256])
    with pytest.raises(TypeError, match="needs u8"):
        scale([1], [0.5])
