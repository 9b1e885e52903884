"""The rows of the comparison: what is computed, in which types and on which numbers."""

from dataclasses import dataclass

Range = tuple[float, float]

FLOATS = ("f32", "f64", "f16", "bf16")
INTEGERS = ("i8", "i16", "i32", "i64")


@dataclass(frozen=True)
class Row:
    name: str
    group: str
    dtype: str  # of the inputs
    result: str  # the type of the outputs
    formula: str  # `name = value;` any number of times, then the results
    inputs: dict[str, Range]  # each is uniform in its range

    @property
    def is_call(self) -> bool:
        """Whether the row is one kernel of the library, with its params at their defaults."""
        return self.formula == f"{self.name}({', '.join(self.inputs)})"


def calls(group: str, names: str, types: tuple[str, ...] = FLOATS, **inputs: Range) -> list[Row]:
    return [
        Row(name, group, t, t, f"{name}({', '.join(inputs)})", inputs)
        for name in names.split()
        for t in types
    ]


def formula(group: str, name: str, types: str, text: str, **inputs: Range) -> list[Row]:
    return [Row(name, group, t, t, text, inputs) for t in types.split()]


def casts(pairs: str) -> list[Row]:
    return [
        Row(f"to_{to}", "memory", source, to, f"{to}(x)", {"x": (0, 100)})
        for source, to in (pair.split(">") for pair in pairs.split())
    ]


UNIT: Range = (-1, 1)
FRACTION: Range = (0.001, 0.999)
SMALL: Range = (-5, 5)
WIDE: Range = (-10, 10)
POSITIVE: Range = (0.01, 100)

LIBRARY = [
    *calls("headline", "tanh", x=SMALL),
    *calls("headline", "softplus", x=WIDE),
    *calls("elementary", "exp exp2 expm1 sinh cosh sin cos tan atan asinh cbrt", x=WIDE),
    *calls("elementary", "log log2 log10 log1p rsqrt", x=POSITIVE),
    *calls("elementary", "asin acos atanh", x=(-0.99, 0.99)),
    *calls("elementary", "acosh", x=(1, 100)),
    *calls("elementary", "erf", x=(-4, 4)),
    *calls("elementary", "atan2 hypot", a=WIDE, b=WIDE),
    *calls("elementary", "pow", a=(0.1, 10), b=(-4, 4)),
    *calls("elementary", "fmod", a=(-100, 100), b=(0.5, 10)),
    *calls("activation", "sigmoid logsigmoid silu swish mish soft_relu", x=WIDE),
    *calls("activation", "gelu gelu_tanh erfc ndtr elu celu selu softsign", x=SMALL),
    *calls("activation", "relu leaky_relu hardshrink hardsigmoid hardswish", x=SMALL),
    *calls("activation", "prelu", x=SMALL, weight=FRACTION),
    *calls("activation", "logaddexp", a=(0, 10), b=WIDE),
    *calls("divider", "sqrt reciprocal", x=POSITIVE),
    *calls("divider", "div", a=WIDE, b=POSITIVE),
]

MEMORY = [
    *calls("memory", "softshrink neg abs sign square floor ceil trunc round", x=SMALL),
    *calls("memory", "add sub mul min max fmin fmax copysign nextafter", a=WIDE, b=WIDE),
    *calls("memory", "fma", a=WIDE, b=WIDE, c=WIDE),
    *calls("memory", "clamp", x=WIDE, lo=(-5, 0), hi=(0, 5)),
    *formula("memory", "fill", "f32 f64 f16 bf16", "7"),
    *[
        Row(name, "memory", t, "bool", f"{name}(x)", {"x": WIDE})
        for name in ("isnan", "isinf", "isfinite", "signbit")
        for t in FLOATS
    ],
    *calls("memory", "add sub mul max", INTEGERS, a=WIDE, b=WIDE),
    *formula("memory", "saturating_add", "u8 i16 i32", "saturating(a + b)", a=(0, 99), b=(0, 99)),
    *formula("memory", "floor_div_7", "u8 i32", "x // 7", x=(0, 255)),
    *casts("f32>f16 f32>bf16 f32>f64 f32>i32 f32>i8 f32>u8 f16>f32 bf16>f32 f64>f32 f64>f16"),
    *casts("f64>i64 i32>f32 i64>f64 u8>f32 i8>i32 i64>i32 i32>i8"),
]

# fmt: off
FUSED = [
    *formula("fused", "swiglu", "f32 bf16", "silu(a) * b", a=SMALL, b=SMALL),
    *formula("fused", "geglu", "f32 bf16", "gelu(a) * b", a=SMALL, b=SMALL),
    *formula("fused", "bias_gelu", "f32 f16", "gelu_tanh(x + bias)", x=(-4, 4), bias=UNIT),
    *formula("fused", "lstm_cell", "f32",
             "c = sigmoid(f) * old + sigmoid(i) * tanh(g); c, sigmoid(o) * tanh(c)",
             i=SMALL, f=SMALL, g=SMALL, o=SMALL, old=UNIT),
    *formula("fused", "adam", "f32",
             "m1 = 0.9 * m + 0.1 * g; v1 = 0.999 * v + 0.001 * g * g;"
             "w - 0.001 * m1 / (sqrt(v1) + 1e-8), m1, v1",
             w=UNIT, g=UNIT, m=UNIT, v=FRACTION),
    *formula("fused", "logit_loss", "f32", "softplus(x) - x * y", x=WIDE, y=FRACTION),
    *formula("fused", "rope", "f32 bf16", "c = cos(t); s = sin(t); x * c - y * s, x * s + y * c",
             x=UNIT, y=UNIT, t=(0, 100)),
    *formula("fused", "box_muller", "f32 f64",
             "r = sqrt(-2 * log(u)); t = 2 * pi * v; r * cos(t), r * sin(t)",
             u=FRACTION, v=FRACTION),
    *formula("fused", "haversine", "f32 f64",
             "h = sin((p2 - p1) * 0.5) ** 2 + cos(p1) * cos(p2) * sin((l2 - l1) * 0.5) ** 2;"
             "12742 * asin(sqrt(h))",
             p1=UNIT, l1=UNIT, p2=UNIT, l2=UNIT),
    *formula("fused", "black_scholes", "f32 f64",
             "w = 0.3 * sqrt(t); d = (log(s / k) + 0.065 * t) / w;"
             "s * ndtr(d) - k * exp(-0.02 * t) * ndtr(d - w)",
             s=(50, 150), k=(50, 150), t=(0.25, 5)),
    *formula("fused", "normal_pdf", "f32 f64",
             "r = 1 / sigma; 0.3989422804014327 * r * exp(-0.5 * ((x - mu) * r) ** 2)",
             x=(-3, 3), mu=UNIT, sigma=(0.5, 2)),
    *formula("fused", "planck", "f64",
             "1.191e8 / (w * (w * w) ** 2 * expm1(14388 / (w * t)))", w=(0.3, 20), t=(1000, 6000)),
]

# Nothing in ew is tuned on these.
HELD_OUT = [
    *formula("held-out", "gru_cell", "f32 bf16",
             "n = tanh(xn + sigmoid(r) * hn); n + sigmoid(z) * (h - n)",
             r=SMALL, z=SMALL, xn=UNIT, hn=UNIT, h=UNIT),
    *formula("held-out", "focal_loss", "f32",
             "z = x * (2 * y - 1); -0.25 * sigmoid(-z) ** 2 * logsigmoid(z)", x=SMALL, y=FRACTION),
    *formula("held-out", "snake", "f32", "x + sin(a * x) ** 2 / a", x=SMALL, a=(0.5, 2)),
    *formula("held-out", "dew_point", "f32 f64",
             "g = log(rh) + 17.625 * t / (243.04 + t); 243.04 * g / (17.625 - g)",
             t=(20, 40), rh=(0.4, 1)),
    *formula("held-out", "morse", "f64", "depth * (1 - exp(-1.9 * (r - 0.74))) ** 2",
             r=(1, 4), depth=(1, 5)),
    *formula("held-out", "bearing", "f32 f64",
             "atan2(sin(dl) * cos(p2), cos(p1) * sin(p2) - sin(p1) * cos(p2) * cos(dl))",
             p1=UNIT, p2=UNIT, dl=(-3, 3)),
]
# fmt: on

ROWS = LIBRARY + FUSED + HELD_OUT + MEMORY
