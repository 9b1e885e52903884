#!/usr/bin/env bash
# Builds the test programs for aarch64 and runs them in qemu. Arguments: ew, write_programs.
set -euo pipefail
here=$(dirname "$0") work=$(mktemp -d)
runtime=$here/../../runtime
trap 'rm -rf "$work"' EXIT
"$2" > "$work/p.ew"
"$1" build "$work/p.ew" --target aarch64 -o "$work/p.o"
{
    echo '#include "p.h"'
    echo 'const struct ew_kernel *const kernels[] = {'
    sed -n 's/^kernel \(k[0-9]*\)(.*/\&p_\1_kernel,/p' "$work/p.ew"
    echo '0};'
} > "$work/kernels.c"
aarch64-linux-gnu-gcc -O1 -static -ffp-contract=off -D_GNU_SOURCE -I"$runtime/include" \
    -idirafter /usr/include "$runtime"/*.c "$here"/{run_built,compare,programs,reference}.c \
    "$work/kernels.c" "$work/p.o" -lm -o "$work/run"
qemu-aarch64 "$work/run"
