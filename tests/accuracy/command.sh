#!/bin/sh
# What `ew accuracy` reports for kernels whose errors can be worked out by hand.
ew=$1
failures=0

# expect STATUS TEXT ARGUMENT...: the command ends with this status, and prints this text.
expect() {
    status=$1 text=$2
    shift 2
    output=$("$ew" accuracy "$@" 2>&1)
    case $?:$output in
    "$status":*"$text"*) ;;
    *)
        printf 'ew accuracy %s\nshould end with %s and print: %s\n%s\n\n' "$*" "$status" "$text" "$output"
        failures=$((failures + 1))
        ;;
    esac
}

exact() {
    expect 0 'worst: 0 ULP' --samples 3000 "$@"
}

# One rounding. In f32, 1/3 is 11184810.67 / 2^25.
expect 0 'worst: 0.333 ULP at x=3: got 0.33333334, true 0.3333333333' reciprocal x=3
expect 0 'mean: 0.25 ULP' -e 'x + 2' x=1:1.0000001
expect 0 'inputs: 63491 (every one)' neg --type f16

# Cancellation is exposed, however deep, and wherever it is in the formula.
expect 0 'got 0, true 1e-30' -e 'f32(1 - exp(-f32(x)))' x=1e-30 --type f64
expect 0 'got 0, true 1.0000000000000000251e-300' -e '1 - exp(-x)' x=1e-300 --type f64
expect 0 'true -1.0000000000000000251e-300' -e 'cosh(x) - exp(x)' x=1e-300 --type f64
expect 0 'true 3' -e '1 + x * x / (1 - cos(x))' x=1e-300 --type f64
expect 0 'true 1.383896527e-87' -e '1 - sigmoid(x)' x=200
expect 0 'got 0, true 1.000000003e-30' -e 'acos(cos(x))' x=1e-30
expect 0 'worst: 0 ULP' -e 'sin(x) - sin(x)' x=1:2 --samples 20

# A cast to a float type is error. In f16, 2049 rounds to 2048; an f32 ULP there is 2^-12.
expect 0 'worst: 4.1e+03 ULP at x=2049: got 2048, true 2049' -e 'f32(f16(x))' x=2049

# Mismatches, and what cannot be judged.
expect 0 'mismatches: 1, as at x=100: got inf, true 100' -e 'log(1 + exp(x))' x=100
expect 0 'mismatches: 0' -e 'x * x' --samples 3000
expect 0 'no true value found: 1' -e 'min(sin(exp(x)), 2) + f32(i32(x))' x=1e9 --samples 1
expect 0 'no true value found: 1' -e 'log(1 + exp(x))' x=1e30
expect 0 'worst: 0 ULP at x=1e30: got inf' exp x=1e30
expect 0 'refused by the kernel: 32640' sub --type u8
expect 1 'must not be negative' softshrink threshold=-1 --samples 10

# Integers, bits and choices mean what they do in the kernel.
for type in i8 u16 i64 u64; do
    exact -e '(a * b - a // b) ^ (a % b) + (a << b) - (~a >> 3) + a ** (b & 7)' --type $type
    exact -e 'saturating(a * b + a - b ** 3) | min(a, abs(b))' --type $type
    exact -e 'saturating(i16(a)) + i16(b) + i16(a < b and not a == 0 or b >= 3)' --type $type
done
exact -e 'i32(x) + i32(u8(x)) + i32(isfinite(x))'
exact -e 'bitcast<f32>(bitcast<u32>(x) & 0x7fffffff)'
exact -e 'select(a <= b, nextafter(a, b), fmod(a, b))' --type f16

# Params, helpers and several outputs. A user's own function is not the library's.
cat >pair.ew <<'END'
fn exp(x: f32) -> (a: f32, b: f32) { return x + 1, x * 2 }
kernel pair(x: f32, param k: f32 = 3) -> (sum: f32, third: f32) {
    let a, b = exp(x)
    return a + b, x / k
}
END
expect 0 'sum (f32)
  worst: 0 ULP at x=1 k=3: got 4, true 4' pair.ew x=1
expect 0 'third (f32)
  worst: 0.333 ULP' pair.ew x=1
expect 0 'k=4: got 0.25, true 0.25' pair.ew x=1 k=4

# The plot keeps the user's text as text.
expect 0 'select(x &#60; 1 &#38; ' -e 'select(x < 1 & 1, 1, 0) + y' --type i8 --samples 99 --plot -
expect 2 'varies' tanh x=1 --plot unwritten.svg
[ ! -e unwritten.svg ] || failures=$((failures + 1))

expect 2 'y is not an argument' tanh y=1:2
expect 2 'is empty' tanh x=2:1
expect 2 "'one'" tanh x=one:2
expect 2 'needs a number' tanh x=
expect 2 'no default' fill
exit $((failures > 0))
