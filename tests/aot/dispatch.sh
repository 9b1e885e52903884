# One object picks its code by the CPU, and gives a status on one that is too old.
source "$(dirname "$0")/../cli/common.sh"

build() {
    holds ew build sub --type i32 "$@" -o ops.o
    holds "$CC" -I. -I"$ROOT/runtime/include" "$HERE/dispatch.c" ops.o "$RUNTIME" -o dispatch
}
on() { qemu-x86_64 -cpu "$1" ./dispatch 2>/dev/null | uniq; }
works='status 0, 100 right, 0 untouched'
refuses='status 7, 0 right, 100 untouched'

build
holds grep -q zmm <(objdump -d ops.o)
gives "$works"$'\n'"$works" ./dispatch
gives "$works" on Haswell
# Without XSAVE, the system does not save the vector registers.
for cpu in Nehalem SandyBridge Haswell,-xsave Haswell,-fma Haswell,-f16c Haswell,-bmi2; do
    gives "$refuses" on $cpu
done

build --target x86-64-v3
gives "$works" on Haswell
gives "$refuses" on Nehalem

build --target x86-64-v4
gives "$refuses" on Haswell
