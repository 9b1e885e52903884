# Reading and writing .npy files. The bytes here are as NumPy writes them.
source "$(dirname "$0")/common.sh"

reads() { gives "$1" ew run -e x x=in.npy; }
refused() { says 1 "$1" ew run -e x x=in.npy; }

# Each dtype prints right, and is written back byte for byte.
while read -r descr bytes text; do
    npy "$descr" 1, "$bytes" >in.npy
    reads "[$text]"
    holds ew run -e x x=in.npy -o out.npy
    holds cmp <(tr -d ' ' <in.npy | tail -c +11) <(tr -d ' ' <out.npy | tail -c +11)
done <<'END'
|b1 \x01 true
|i1 \xff -1
|u1 \xff 255
<i2 \x00\x80 -32768
<u2 \x00\x80 32768
<i4 \xfe\xff\xff\xff -2
<u4 \xfe\xff\xff\xff 4294967294
<i8 \x00\x00\x00\x00\x00\x00\x00\x80 -9223372036854775808
<u8 \x00\x00\x00\x00\x00\x00\x00\x80 9223372036854775808
<f2 \x00\x3e 1.5
<V2 \xc0\x3f 1.5
<f4 \x00\x00\xc0\x3f 1.5
<f8 \x00\x00\x00\x00\x00\x00\xf8\x3f 1.5
END
holds cmp in.npy out.npy

npy '|V2' 1, '\xc0\x3f' >in.npy && reads '[1.5]'
npy '>i2' 2, '\x01\x00\x00\x01' >in.npy && reads '[256, 1]'
npy '>f4' 1, '\x3f\xc0\x00\x00' >in.npy && reads '[1.5]'
npy '>f8' 1, '\x3f\xf8\x00\x00\x00\x00\x00\x00' >in.npy && reads '[1.5]'
npy '|u1' '2, 3' '\x01\x02\x03\x04\x05\x06' True >in.npy && reads $'[[1, 3, 5],\n [2, 4, 6]]'
npy '|u1' '' '\x07' >in.npy && reads 7
npy '<f4' '2, 0' '' >in.npy && reads $'[[],\n []]'
holds ew run abs x=in.npy -o out.npy
holds cmp in.npy out.npy
npy '|u1' '1L,' '\x07' >in.npy && reads '[7]'
for version in 2 3; do # and keys in another order, with data that is not aligned
    printf '\x93NUMPY%b\0\x37\0\0\0%-54s\n\1\1' "\\$version" \
        '{"shape":(1,),"fortran_order":False,"descr":"<u2"}' >in.npy
    reads '[257]'
done

# A file keeps its dtype, and typed values follow it.
gives '[256]' ew run sub a=in.npy b=1
says 0 'a file keeps its dtype' ew run abs x=in.npy --type f32
gives '[257]' ew run cast x=in.npy --type f64
npy '<f8' '' '\x00\x00\x00\x00\x00\x00\xf8\x3f' >scalar.npy
gives '1.5' ew run fill value=scalar.npy
says 1 'f64' ew run sub a=in.npy b=scalar.npy

# Pipes, past the size of their first buffer.
gives '[257]' ew run abs x=<(cat in.npy)
gives '[257]' ew run abs x=- <in.npy
holds ew run fill value=2 --shape 300000 -o twos.npy
ew run fill value=-2 --shape 300000 -o - | ew run abs x=/dev/stdin -o out.npy
holds cmp twos.npy out.npy
says 1 'not a .npy file' ew run abs x=/dev/zero

: >in.npy && refused 'in.npy is empty'
head -c 50 twos.npy >in.npy && refused 'ends inside its header'
head -c 200 twos.npy >in.npy && refused 'needs 1200000 bytes of data, and it has 72'
cat scalar.npy scalar.npy >in.npy && refused 'one array to a file'
echo 1,2,3 >in.npy && refused 'not a .npy file'
printf 'PK\3\4....' >in.npy && refused '.npz'
printf '\x80\4....' >in.npy && refused 'pickle'
printf '\x93NUMPY\4\0\0\0\0\0' >in.npy && refused 'version 4.0'
printf '\x93NUMPY\2\0\xff\xff\xff\xff{' >in.npy && refused 'ends inside its header'
printf '\x93NUMPY\1\0\x0e\0%s' "{'descr': [('a" >in.npy && refused 'structured'
printf '\x93NUMPY\1\0\x10\0%s' "{'descr': '<f4'}" >in.npy && refused 'malformed'
npy '<c8' 0, '' >in.npy && refused 'complex'
npy '|O' 0, '' >in.npy && refused 'Python objects'
npy '<U3' 0, '' >in.npy && refused 'strings'
npy '<M8[ns]' 0, '' >in.npy && refused 'dates'
npy '<f16' 0, '' >in.npy && refused 'width'
npy '<f4' -1, '' >in.npy && refused 'negative'
npy '<f4' 99999999999999999999, '' >in.npy && refused 'too large'
npy '<f4' '4294967296, 4294967296' '' >in.npy && refused 'too large'
npy '<f4' "$(printf '0,%.0s' {1..33})" '' >in.npy && refused 'more than 32 dimensions'
says 1 'directory' ew run abs x=.
