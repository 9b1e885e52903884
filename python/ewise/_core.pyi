"""The C extension. An operand's code is an index into DTYPES, plus WEAK for a Python number."""

from collections.abc import Callable
from inspect import Signature
from typing import Any, final

from numpy.typing import NDArray

DTYPES: tuple[str, ...]
WEAK: int
VERSION: str

@final
class Kernel:
    """A kernel of the library or of a Module. Call it like a NumPy ufunc."""

    __name__: str
    __qualname__: str
    __signature__: Signature
    nin: int
    nout: int
    declaration: str
    _definition: Any
    _recipe: tuple[Callable[..., Kernel], tuple[Any, ...]] | str
    def __new__(cls, name: str, arguments: list[tuple[str, bool, bool]], /) -> Kernel:
        """For each argument: its name, whether it has a default, whether its dtype is no matter."""

    def __call__(self, *arguments: Any, **keywords: Any) -> Any: ...

def evaluate(
    expression: str, /, *, out: Any = None, dtype: Any = None, shape: Any = None, **operands: Any
) -> Any:
    """Compute an expression of the ew language in one pass over its operands."""

def set_threads(count: int, /) -> int:
    """Let each call use at most `count` threads, and return the limit that held before."""

def connect(
    specialise: Callable[[Kernel | str, tuple[str, ...], bytes, Any], object],
    adopt: Callable[[Any, str | None, Kernel | None], NDArray[Any]],
    present: Callable[[NDArray[Any], tuple[Any, ...], Any], Any],
    /,
) -> None:
    """Give calls the functions that find code, read foreign arrays and dress results."""

def parse(name: str, source: str, /) -> object: ...
def parse_expression(text: str, operands: tuple[tuple[str, int], ...], /) -> object: ...
def signatures(
    module: object, /
) -> list[tuple[str, str, str, list[tuple[str, str, str | None, str | None, int]]]]:
    """Each kernel's name, declaration, doc and arguments. None is the library."""

def compile(
    module: object, name: str, operands: tuple[tuple[str, int], ...], types: str | None, /
) -> object: ...
def from_dlpack(capsule: object, writable: bool, /) -> NDArray[Any]:
    """View a tensor. `writable` holds for a capsule of the old kind, which does not say."""
