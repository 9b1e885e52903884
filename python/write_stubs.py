"""Writes __init__.pyi into a built ewise package, with a function for each library kernel."""

import importlib
import sys
from pathlib import Path
from typing import Any

HEAD = '''\
"""Written from the kernels of the library when the package was built."""

from collections.abc import Sequence
from typing import Any, SupportsFloat, SupportsIndex

from ._code import cache_info as cache_info
from ._core import Kernel as Kernel
from ._core import evaluate as evaluate
from ._core import set_threads as set_threads
from ._modules import Module as Module
from ._modules import compile as compile
from ._modules import load as load

__version__: str
'''
OPTIONS = (
    "*, out: Any = None, dtype: Any = None, "
    "shape: SupportsIndex | Sequence[SupportsIndex] | None = None"
)


def stub(kernel: Any) -> str:
    definition = kernel._definition
    parameters = [
        f"{name}: {'SupportsFloat' if role == 'param' else 'Any'}{' = ...' if default else ''}"
        for name, role, _, default, _ in definition.arguments
    ]
    result = "Any" if kernel.nout == 1 else f"tuple[{', '.join(['Any'] * kernel.nout)}]"
    head = f"def {definition.name}({', '.join([*parameters, OPTIONS])}) -> {result}:"
    return f"\n{head}\n    {kernel.__doc__!r}\n"


def main(package: Path) -> None:
    sys.path.insert(0, str(package.parent))
    library = importlib.import_module("ewise._modules").LIBRARY
    (package / "__init__.pyi").write_text(HEAD + "".join(map(stub, library.values())), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
