# What an object and the libraries export, need and weigh.
source "$(dirname "$0")/../cli/common.sh"

exported() { nm -g --defined-only "$@" | awk 'NF == 3 { print $3 }'; }
foreign() { grep -v "^$1" || true; }

# The same kernels twice over, so that any shared table or helper would clash.
mkdir again
holds ew build "$HERE/operators.ew" tanh sub --type f32,i16 -o one.o
holds ew build "$HERE/operators.ew" tanh sub --type f32,i16 -o two.o
gives '' foreign one_ < <(exported one.o)
gives '' "$CC" -shared -Wl,-z,text,--no-undefined,--fatal-warnings one.o two.o -o both.so
holds grep -Eq 'GNU_STACK.* RW ' <(readelf -lW both.so)

(cd again && MALLOC_PERTURB_=90 ew build "$HERE/operators.ew" tanh sub --type f32,i16 -o one.o)
holds cmp one.o again/one.o
holds cmp one.h again/one.h

gives '' foreign ew_ < <(exported -D "$LIBEW")
gives '' foreign ew_ < <(exported "$RUNTIME")
# All of the runtime, as it stands in a program. It needs nothing beyond libc.
gives '' "$CC" -shared -s -Wl,--no-undefined,--whole-archive "$RUNTIME" -Wl,--no-whole-archive -o all.so
holds test "$(stat -c %s all.so)" -lt 100000
