# A set of kernels needs only libc, gives the JIT's bits, and agrees across the three targets.
source "$(dirname "$0")/../cli/common.sh"

export SOURCE=$HERE/operators.ew
types=({bool,i8,i16,i32,i64,u8,u16,u32,u64,f16,bf16,f32,f64})
ulps=0
case $2 in
operators) kernels=("$SOURCE" "${types[@]/#/--type=}") ;;
casts)
    kernels=(cast)
    for from in "${types[@]}"; do kernels+=("${types[@]/#/--type=T=$from,U=}"); done
    ;;
library)
    mapfile -t kernels < <(ew list | grep -o '^\w\+')
    kernels+=("${types[@]/#/--type=}")
    ulps=8 # each target is within 4 of the truth
    ;;
esac

# Linked to libc alone, without the compiler's support library.
build() {
    holds ew build "${kernels[@]}" --target "$1" --prefix k_ -o "$2.o"
    gives '' "$3" -shared -nostdlib -Wl,--no-undefined "$2.o" -lc -o "$2.so"
}
build x86-64-v3,x86-64-v4 x86 "$CC"
build aarch64 arm aarch64-linux-gnu-gcc

sed -n 's/^extern const struct ew_kernel \(.*\);/KERNEL(\1)/p' x86.h >kernels.inc
program=(-O1 -D_GNU_SOURCE -I. -I"$ROOT"/{runtime,runtime/include,src/api/include} "$HERE/results.c")
holds "$CC" "${program[@]}" x86.o "$RUNTIME" -o aot
holds "$CC" "${program[@]}" -DJIT x86.o "$LIBEW" -Wl,-rpath,"${LIBEW%/*}" -o jit
holds aarch64-linux-gnu-gcc "${program[@]}" -static arm.o "$ROOT"/runtime/*.c -o arm

holds ./aot >native
gives '' env -u EW_TARGET ./jit 0 <native
holds qemu-x86_64 -cpu Haswell ./aot >haswell 2>/dev/null
gives '' env EW_TARGET=x86-64-v3 ./jit $ulps <native
gives '' env EW_TARGET=x86-64-v3 ./jit 0 <haswell
gives '' qemu-aarch64 ./arm $ulps <native
