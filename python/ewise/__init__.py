"""Fused element-wise kernels on NumPy and PyTorch arrays.

ewise.softshrink(x, threshold=0.3, out=y)      every kernel of the library
ewise.evaluate("a * sigmoid(b)", a=a, b=b)     an expression, in one pass
ewise.compile(source).polar(r, turns)          your own kernels; load() reads a file
"""

from . import _arrays, _code, _core, _modules
from ._code import cache_info
from ._core import Kernel, evaluate, set_threads
from ._modules import Module, compile, load

_core.connect(_code.specialise, _arrays.adopt, _arrays.present)

__version__ = _core.VERSION
__all__ = ["Kernel", "Module", "cache_info", "compile", "evaluate", "load", "set_threads"]
__all__.extend(_modules.LIBRARY)
globals().update(_modules.LIBRARY)
