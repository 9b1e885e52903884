"""The contenders. Each is a function from a case to a runner, and may raise Unsupported."""

CONTENDERS = {
    "ew": "ew.flat",
    "ew-tensor": "ew.tensor",
    "ew-aot": "ew.ahead_of_time",
    "bare": "loops.bare",
    "c": "loops.plain",
    "onednn": "onednn.prepare",
    "sleef": "loops.sleef",
    "sleef-u35": "loops.sleef_u35",
    "libmvec": "loops.libmvec",
    "numpy": "numpy.prepare",
    "torch": "torch.eager",
    "inductor": "torch.inductor",
    "xla": "xla.prepare",
    "xla-tuned": "xla.tuned",
    "numba": "numba.prepare",
    "numexpr": "numexpr.prepare",
    "halide": "halide.prepare",
    "openvino": "openvino.prepare",
}
