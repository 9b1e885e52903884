"""torch tensors and JAX arrays, and life in one process with other copies of LLVM."""

import ctypes
import importlib.util
import itertools

import ewise
import numpy as np
import pytest

USES = {
    "ewise": "assert ewise.evaluate('sqrt(x) + 1', x=np.full(9, 4.0))[8] == 3",
    "torch": "assert torch.full((9,), 4.0).sqrt()[8] == 2",
    "jax": "assert jax.jit(lambda x: x * x + 1)(np.full(9, 4.0))[8] == 17",
    "numba": "assert numba.njit(lambda x: x * x + 1)(4.0) == 17",
}


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_the_extension_exports_nothing_of_libew():
    assert not hasattr(ctypes.CDLL(ewise._core.__file__), "ew_compile")


@pytest.mark.parametrize("ewise_first", [True, False])
def test_import_order(ewise_first, run_script):
    others = [name for name in ("torch", "jax", "numba") if importlib.util.find_spec(name)]
    if not others:
        pytest.skip("needs torch, JAX or Numba")
    order = ["ewise", *others] if ewise_first else [*reversed(others), "ewise"]
    steps = itertools.chain.from_iterable((f"import {name}", USES[name]) for name in order)
    again = [USES[name] for name in others] + ["assert ewise.neg(1) == -1"]
    run_script("\n".join(["import numpy as np", *steps, *again]))


@pytest.mark.parametrize("name", ["int8", "uint8", "int64", "float16", "bfloat16", "float64"])
def test_a_tensor_in_gives_one_out(torch, name):
    x = torch.arange(6).reshape(2, 3).to(getattr(torch, name)).T
    for given in (x, x[1, 1], x[:0], x[:1].expand(4, 2)):
        torch.testing.assert_close(ewise.add(given, 2), given + 2, rtol=0, atol=0)
    assert ewise.add(x, 2).stride() == x.stride()
    torch.testing.assert_close(ewise.fill(3, dtype=x.dtype, shape=2), x.new_full((2,), 3))
    torch.testing.assert_close(ewise.evaluate("a < b", a=np.int8(2), b=x), x > 2)
    x.untyped_storage().resize_(1000)


def test_writing_to_a_tensor_is_seen_by_autograd(torch):
    weight, x = torch.ones(3, requires_grad=True), torch.ones(3)
    loss = (weight * x).sum()
    assert ewise.neg(x, out=x) is x
    assert x.tolist() == [-1, -1, -1]
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()


def test_gradients_are_never_dropped(torch):
    weight = torch.nn.Parameter(torch.ones(3))
    for call in (lambda: ewise.neg(weight), lambda: ewise.neg(1.0, out=weight)):
        with pytest.raises(TypeError, match="requires grad"):
            call()
    forward = torch.autograd.forward_ad
    with forward.dual_level(), pytest.raises(TypeError, match="requires grad"):
        ewise.neg(forward.make_dual(torch.ones(3), torch.ones(3)))
    with torch.no_grad():
        ewise.sub(weight, 0.25, out=weight)
    with torch.inference_mode():
        copy = weight.clone()
        assert ewise.neg(copy, out=copy).tolist() == [-0.75] * 3


def test_unusual_tensors(torch):
    negated = torch.tensor([1 + 2j]).conj().imag
    assert negated.is_neg()
    assert ewise.add(negated, 0).tolist() == [-2]
    with pytest.raises(ValueError, match="negated"):
        ewise.fill(1, out=negated)
    with pytest.raises(ValueError, match="overlap"):
        ewise.fill(1, out=torch.ones(1).expand(3))
    subclass = torch.ones(2).as_subclass(type("Tagged", (torch.Tensor,), {}))
    for tensor in (torch.eye(2).to_sparse(), torch.ones(2, device="meta"), subclass, negated * 1j):
        with pytest.raises(TypeError):
            ewise.neg(tensor)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_jax_arrays_are_read_and_never_written(dtype):
    x = pytest.importorskip("jax.numpy").arange(3, dtype=dtype)
    np.testing.assert_array_equal(ewise.add(x, 1), np.asarray(x + 1), strict=True)
    with pytest.raises(ValueError, match="read-only"):
        ewise.neg(x, out=x)
