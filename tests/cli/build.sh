# What `ew build` makes, names and refuses.
source "$(dirname "$0")/common.sh"

calls() { nm -g --defined-only "$1" | awk '$2 == "T" { print $3 }' | LC_ALL=C sort | xargs; }
cat >act.ew <<'END'
kernel half<T: float>(x: T) -> T { return x / 2 }
kernel odd<T: int>(x: T) -> bool { return x & 1 != 0 }
kernel fixed(x: f64) -> f64 { return -x }
END

says 0 'odd is left out' ew build act.ew -o act.o
gives 'act_fixed act_half_f32' calls act.o
holds grep -q 'int act_half_f32(int64_t n, const float \*x, float \*out);' act.h
gives '' ew build act.ew --type bf16,u8 --type bf16 -o act.o
gives 'act_fixed act_half_bf16 act_odd_u8' calls act.o
holds ew build act.ew:half cast --type f16 --type T=f32,U=i8 --prefix my_ -o two.o
gives 'my_cast_f16_f16 my_cast_f32_i8 my_half_f16' calls two.o
holds ew build -e 'a * b' -o product.o --header product.hpp
gives 'product_expr_f32' calls product.o
holds test -s product.hpp -a ! -e product.h
says 0 'take i8' ew build act.ew:half --type f32,i8 -o act.o

mkdir v1.0
for pair in my-act:my_act 3d:ew_3d 'v1.0/a b.c:a_b_c' __x:x; do
    holds ew build neg -o "${pair%:*}.o"
    gives "${pair#*:}_neg_f32" calls "${pair%:*}.o"
    holds test -s "${pair%:*}.h"
done

# Nothing that fails touches the old outputs.
mkdir out
holds ew build neg -o out/act.o
cp -r out before
echo 'kernel bad(x: f32, i: i32) -> f32 { return x + i }' >bad.ew
says 1 'bad.ew:1:' ew build neg bad.ew -o out/act.o
says 1 'nothing is left' ew build act.ew:odd -o out/act.o
says 1 'No space' ew build abs -o out/act.o --header /dev/full
says 2 'sparc' ew build abs --target sparc -o out/act.o
says 2 "no type 'f33'" ew build abs --type f32,f33 -o out/act.o
says 2 'own --type' ew build cast --type f32,U=i8 -o out/act.o
says 2 'C name' ew build abs --prefix a-b -o out/act.o
says 2 'the same file' ew build abs -o out/act.h
holds diff -r before out

says 2 'needs a kernel and -o' ew build act.ew
says 2 'like a source file' ew build act.ew -o act.ew
echo 'int mine(void);' >mine.h
says 1 'not written by ew' ew build abs -o mine.o
gives 'int mine(void);' cat mine.h
