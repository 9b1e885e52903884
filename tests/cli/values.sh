# Typed values, the types that they take, and how results print.
source "$(dirname "$0")/common.sh"

gives '[1, 0.1, -0.0, inf, -inf, nan, 1e-30]' ew run -e x x='[1, .1, -0, inf, -inf, nan, 1e-30,]'
gives '3' ew run abs x=-3
gives '[]' ew run abs x=[]
gives $'[[9, 8],\n [19, 18]]' ew run sub a=[[10],[20]] b=[1,2] --type=i32
gives $'[[7, 7, 7],\n [7, 7, 7]]' ew run fill value=7 --type i32 --shape 2,3
gives '[2, 2]' ew run abs x=-2 --shape '(2,)'
gives '[18446744073709551615, 255]' ew run abs x=[18446744073709551615,0xff] --type u64
gives '-9223372036854775807' ew run fill value=-9223372036854775807 --type i64
gives '[1, -128]' ew run cast x=[1.9,-300] --type T=f32,U=i8
gives '[false, true]' ew run isnan x=[1,nan]

# Just above a tie, by less than f64 can tell: rounding twice would give 1.
gives '[1.001]' ew run abs x=[1.00048828125000000000000000001] --type f16
gives '[1.0000001]' ew run abs x=[1.00000005960464477539062500001]

# In an expression a lone number is a param, typed from context, and f16 carries it in f32.
gives '[3, 6]' ew run -e 'x * k' x=[1,2] k=3 --type i8
gives '[0.5]' ew run -e 'x * k' x=[1] k=0.5 --type f64
gives '[0.0001]' ew run -e 'x * k' x=[10000] k=1e-8 --type f16
gives '[9007199254740993]' ew run -e 'x + k' x=[0] k=9007199254740993 --type i64
gives '[1, 20]' ew run -e 'select(c, a, b)' c=[true,false] a=[1,2] b=[10,20]
gives '[2.5]' ew run -e 'x + f64(i)' x=[0.5] i=[2] --type x=f64,i=u8
gives '3' ew run -e 'a + b' a=1 b=2
gives '0.33333334' ew run -e 'a / b' a=1 b=3 --type f32

echo 'kernel both(a: i32, param b: i32 = 2) -> (q: i32, r: i32) { return a // b, a % b }' >both.ew
gives $'q = [3]\nr = [1]' ew run both.ew a=[7]
gives $'q = [2]\nr = [1]' ew run both.ew:both a=[7] b=3
says 1 'one number' ew run both.ew a=[7] b=[1,2]

says 1 '300 does not fit u8' ew run abs x=[1,300] --type u8
says 1 'not a whole number' ew run abs x=[0.5] --type i32
says 1 'not a whole number' ew run abs x=nan --type i32
says 1 "character 4: '2x' is not a number" ew run abs x=[1,2x]
says 1 'no closing ]' ew run abs x=[1,
says 1 'a comma is missing' ew run abs x='[1 2]'
says 1 'a number is missing' ew run abs x=[1,,2]
says 1 "length is 1, and the first's 2" ew run abs x=[[1,2],[3]]
says 1 'mixed' ew run abs x=[1,[2]]
says 1 'mixed' ew run abs x=[[],1]
says 1 'follows the end' ew run abs x=[1]]
says 1 'more than 32 deep' ew run abs x="$(printf '[%.0s' {1..1000})"
says 1 'or a list' ew run abs x=1,2
says 1 'broadcast' ew run abs x=[1,2] --shape 3
says 1 'too large' ew run fill value=1 --shape 4000000000,4000000000
