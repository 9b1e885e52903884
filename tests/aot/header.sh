# A header compiles without warnings as C and C++, whatever the source's names and comments.
source "$(dirname "$0")/../cli/common.sh"

cat >names.ew <<'END'
# Ends */ a comment, /* opens one, has a trigraph ??/
# and ends in a backslash \
# / and in a star and one *\
# / and is not ASCII: π ≈ 3, 100%s
kernel keywords(n: f32, class: f32, new: i8, param double: f32 = 2) -> (n: f32, restrict: i8) {
    return n + class * double, new
}

kernel macros(errno: f32, linux: f32, I: f32, NULL: f32, stdin: f32, st_mtime: f32) -> f32 {
    return errno + linux + I + NULL + stdin + st_mtime
}

kernel reserved(int: f32, int64_t: f32, __LINE__: f32, out: f32, uint8_t: bool, b: bool) -> f32 {
    return select(uint8_t and b, int + int64_t, __LINE__ + out)
}

# Halves in arrays are bits, and as params are floats.
kernel halves(x: bf16, param gain: bf16) -> f16 { return f16(x * gain) }
END
printf '# Turns \xe2\x80\xae round.\nkernel turned(x: f32) -> f32 { return x }\n' >>names.ew
cat >use.c <<'END'
#include <complex.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include "names.h"
#include "other.h"
#include "names.h"
#include <ew/runtime.h>

int main(void) {
    int (*halves)(int64_t, const uint16_t *, float, uint16_t *) = names_halves;
    const ew_kernel *kernel = &names_keywords_kernel;
    float n = 1, other = 3;
    int8_t in = 5, out = 0;
    return names_keywords(1, &n, &other, &in, 2, &n, &out) || other_neg_f32(1, &n, &n) ||
           halves(0, NULL, 1, NULL) || n != -7 || out != 5 || !kernel;
}
END

holds ew build names.ew -o names.o
holds ew build neg -o other.o
holds grep -q 'is not ASCII: π ≈ 3, 100%s' names.h
holds grep -q 'Integers wrap' other.h
strict=(-Wall -Wextra -Wpedantic -Wshadow -Wredundant-decls -Werror -I"$ROOT/runtime/include")
for language in c:c99 c:gnu2x c++:c++11 c++:gnu++20; do
    options=("${strict[@]}" -x "${language%:*}" -std="${language#*:}")
    gives '' "$CC" "${options[@]}" -fsyntax-only names.h
    gives '' "$CC" "${options[@]}" use.c -x none names.o other.o -o use
    holds ./use
done

for name in class errno exp write size_t; do
    echo "kernel $name(x: f32) -> f32 { return x }" >taken.ew
    says 2 "$name" ew build taken.ew --prefix '' -o taken.o
done

echo 'kernel delta_t(x: f32) -> f32 { return x }' >heat.ew
holds ew build heat.ew -o heat.o
holds grep -q 'int heat_delta_t(' heat.h
