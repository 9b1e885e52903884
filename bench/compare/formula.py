"""Translates a row's formula into a peer's own spelling."""

import ast
from dataclasses import dataclass, field

from rows import Row

# How a peer's user would write a function that the peer lacks. Params are at their defaults.
DEFINITIONS = {
    "square": "x * x",
    "reciprocal": "1 / x",
    "rsqrt": "1 / sqrt(x)",
    "hypot": "sqrt(x * x + y * y)",
    "softplus": "log1p(exp(x))",
    "soft_relu": "softplus(x)",
    "sigmoid": "1 / (1 + exp(-x))",
    "logsigmoid": "-softplus(-x)",
    "silu": "x / (1 + exp(-x))",
    "swish": "silu(x)",
    "mish": "x * tanh(softplus(x))",
    "ndtr": "0.5 * erfc(x * -0.70710678118654752440)",
    "erfc": "1 - erf(x)",
    "gelu": "x * ndtr(x)",
    "gelu_tanh": "x * sigmoid(x * (1.59576912160573071176 + 0.07135481627260024878 * x * x))",
    "elu": "select(x > 0, x, expm1(x))",
    "celu": "elu(x)",
    "selu": "select(x > 0, 1.05070098735548049342 * x, 1.75809934084737685994 * expm1(x))",
    "expm1": "exp(x) - 1",
    "log1p": "log(1 + x)",
    "softsign": "x / (1 + abs(x))",
    "relu": "max(x, 0)",
    "leaky_relu": "prelu(x, 0.01)",
    "prelu": "select(x > 0, x, x * y)",
    "clamp": "min(max(x, y), z)",
    "softshrink": "x - clamp(x, -0.5, 0.5)",
    "hardshrink": "select(abs(x) > 0.5, x, 0)",
    "hardsigmoid": "clamp(x + 3, 0, 6) * 0.16666666666666666667",
    "hardswish": "x * hardsigmoid(x)",
    "logaddexp": "max(x, y) + softplus(-abs(x - y))",
}
CONSTANTS = {"pi": "3.14159265358979323846"}
OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "div",
    ast.FloorDiv: "floor_div",
    ast.Gt: "greater",
}
INFIX = {
    "add": "({} + {})",
    "sub": "({} - {})",
    "mul": "({} * {})",
    "div": "({} / {})",
    "greater": "({} > {})",
    "neg": "(-{})",
}
# The functions that C's math library has, under these names.
LIBM = (
    "exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh "
    "asinh acosh atanh erf erfc cbrt pow hypot"
)


class Unsupported(Exception):
    """The contender cannot compute this case."""


def spell(template: str, names: str) -> dict[str, str]:
    """Spells each of `names`, which is `ours` or `ours:theirs`, as a call of `template`."""
    pairs = (name.split(":") for name in names.split())
    return {pair[0]: template.format(pair[-1]) + "({all})" for pair in pairs}


def result_count(row: Row) -> int:
    """One more than the commas that are outside all parentheses."""
    depth, count = 0, 1
    for character in row.formula:
        depth += (character == "(") - (character == ")")
        count += character == "," and depth == 0
    return count


@dataclass
class Dialect:
    functions: dict[str, str]
    literal: str = "{}"
    binding: str | None = "{} = {}"  # None where a formula must be a single expression
    load: str = "{}"  # applied to each input
    store: str = "{}"  # applied to each result


@dataclass
class Translation:
    """A formula as statements and result expressions, which read the inputs in0, in1, ..."""

    row: Row
    dialect: Dialect
    statements: list[str] = field(init=False, default_factory=list)
    results: list[str] = field(init=False)
    inputs: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.inputs = [f"in{i}" for i in range(len(self.row.inputs))]
        loads = (self._bind(self.dialect.load.format(name)) for name in self.inputs)
        scope = dict(zip(self.row.inputs, loads, strict=True))
        *assignments, last = self.row.formula.split(";")
        for assignment in assignments:
            name, value = assignment.split("=")
            scope[name.strip()] = self._bind(self._translate(value, scope)[0])
        self.results = [self.dialect.store.format(r) for r in self._translate(last, scope)]

    def python(self, *extra_arguments: str) -> str:
        """The source of a Python function `kernel` that returns a tuple."""
        head = f"def kernel({', '.join([*self.inputs, *extra_arguments])}):"
        return "\n    ".join([head, *self.statements, f"return {', '.join(self.results)},"])

    def _bind(self, value: str) -> str:
        if self.dialect.binding is None or value.isidentifier():
            return value
        name = f"t{len(self.statements)}"
        self.statements.append(self.dialect.binding.format(name, value))
        return name

    def _call(self, name: str, arguments: list[str]) -> str:
        if name in self.dialect.functions:
            return self.dialect.functions[name].format(*arguments, all=", ".join(arguments))
        if name not in DEFINITIONS:
            raise Unsupported(name)
        uses = [n.id for n in ast.walk(ast.parse(DEFINITIONS[name])) if isinstance(n, ast.Name)]
        scope = {
            key: self._bind(value) if uses.count(key) > 1 else value
            for key, value in zip("xyz", arguments, strict=False)
        }
        return self._translate(DEFINITIONS[name], scope)[0]

    def _translate(self, text: str, scope: dict[str, str]) -> list[str]:
        text = text.strip()

        def literal(digits: str) -> str:
            return self.dialect.literal.format(digits + ".0" * digits.lstrip("-").isdigit())

        def call(name: str, *nodes: ast.expr) -> str:
            return self._call(name, [visit(node) for node in nodes])

        def visit(node: ast.expr) -> str:
            match node:
                case ast.Constant() | ast.UnaryOp(ast.USub(), ast.Constant()):
                    return literal(text[node.col_offset : node.end_col_offset])
                case ast.Name(name):
                    return scope[name] if name in scope else literal(CONSTANTS[name])
                case ast.UnaryOp(ast.USub(), operand):
                    return call("neg", operand)
                case ast.BinOp(left, ast.Pow(), ast.Constant(2)):
                    return call("square", left)
                case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                    return call(OPERATORS[type(op)], left, right)
                case ast.Call(ast.Name(name), arguments):
                    return call(name, *arguments)
            raise SyntaxError(f"cannot translate {ast.unparse(node)}")

        tree = ast.parse(text, mode="eval").body
        return [visit(node) for node in (tree.elts if isinstance(tree, ast.Tuple) else [tree])]
