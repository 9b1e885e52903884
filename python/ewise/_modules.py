"""Makes Kernel objects of the library and of users' source."""

import functools
import keyword
import os
from collections.abc import Iterator
from inspect import Parameter, Signature
from typing import Any

from . import _core
from ._code import Definition, definitions
from ._core import Kernel

OPTIONS = ("out", "dtype", "shape")
OPTIONS_DOC = """\
Inputs broadcast and promote as in NumPy 2. `out` is an array, or a tuple of them, to write to.
`dtype` is the results' type, and `shape` the shape to broadcast them to."""


class Spelling(str):
    """A default as the source has it, which a signature shows without quotes."""

    __repr__ = str.__str__


def signature_of(definition: Definition) -> Signature:
    """Python's nearest signature. It has no room for a reserved word or an early default."""
    parameters: list[Parameter] = []
    names = {argument.name for argument in definition.arguments}
    may_default = True
    kind: Any = Parameter.POSITIONAL_OR_KEYWORD
    for name, _, _, default, _ in reversed(definition.arguments):
        may_default &= default is not None
        if keyword.iskeyword(name):
            kind = Parameter.POSITIONAL_ONLY
            while name in names:
                name += "_"
        shown = Spelling(default) if may_default else Parameter.empty
        parameters.insert(0, Parameter(name, kind, default=shown))
    options = [
        Parameter(n, Parameter.KEYWORD_ONLY, default=None) for n in OPTIONS if n not in names
    ]
    return Signature(parameters + options)


def make_kernel(definition: Definition) -> Kernel:
    arguments = definition.arguments
    # A param's own type matters only for a type variable that no input settles.
    settled = {None, *(argument.variable for argument in arguments if argument.role == "input")}
    kernel = Kernel(
        definition.name,
        [
            (name, default is not None, role == "param" and variable in settled)
            for name, role, variable, default, _ in arguments
        ],
    )
    kernel.__qualname__ = definition.name
    kernel.__doc__ = "\n\n".join(
        filter(None, [definition.doc, definition.declaration, OPTIONS_DOC])
    )
    kernel.__signature__ = signature_of(definition)
    kernel.declaration = definition.declaration
    kernel.nin = sum(argument.role == "input" for argument in arguments)
    kernel.nout = len(definition.outputs)
    kernel._definition = definition
    return kernel


class Module:
    """The kernels of one source text: `module.name` or `module["name"]`. Iterating gives names."""

    def __init__(self, source: str, name: str = "<source>") -> None:
        self.__text = source, name
        self.__kernels = {d.name: make_kernel(d) for d in definitions(_core.parse(name, source))}
        for key, kernel in self.__kernels.items():
            kernel._recipe = restore_kernel, (source, name, key)

    def __getitem__(self, name: str) -> Kernel:
        return self.__kernels[name]

    def __getattr__(self, name: str) -> Kernel:
        if name not in self.__kernels:
            message = f"{self.__text[1]} has no kernel '{name}'; it has {', '.join(self) or 'none'}"
            raise AttributeError(message)
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.__kernels)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __repr__(self) -> str:
        return f"<ewise.Module {self.__text[1]}: {', '.join(self)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return compile, self.__text


# Equal source gives the same kernels, so a worker compiles once however often it unpickles them.
parsed = functools.lru_cache(64)(Module)


def compile(source: str, name: str = "<source>") -> Module:
    """Parse and check source in the ew language. `name` is what messages call it.

    Each kernel becomes machine code at its first call with given types.
    """
    if not isinstance(source, str):
        raise TypeError(f"source is a str, not {type(source).__name__}; ewise.load reads a file")
    if source.endswith(".ew") and "#" not in source:
        raise ValueError(f"{source!r} is a file's name, not source; ewise.load reads a file")
    return parsed(source, name)


def load(path: str | os.PathLike[str]) -> Module:
    """Compile the .ew file at `path`, as it is now."""
    with open(path, encoding="utf-8", errors="replace", newline="") as file:
        return compile(file.read(), os.fsencode(path).decode(errors="replace"))


def restore_kernel(source: str, name: str, kernel: str) -> Kernel:
    return compile(source, name)[kernel]


def library() -> dict[str, Kernel]:
    kernels = {definition.name: make_kernel(definition) for definition in definitions(None)}
    for name, kernel in kernels.items():
        kernel.__module__ = "ewise"
        kernel._recipe = name  # pickled by name, as a function is
    return kernels


LIBRARY = library()
