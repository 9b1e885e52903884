# `ew check`, `ew list`, `ew explain` and `ew bench`.
source "$(dirname "$0")/common.sh"

printf '# Halves x.\n# Exactly.\nkernel half<T: float>(x: T) -> T { return x / 2 }\n' >good.ew
echo 'kernel half<T: number>(x: T) -> T { return x / 2 }' >generic.ew
echo 'kernel (' >broken.ew
cat good.ew - >pair.ew <<<'kernel twice<T: float>(x: T, param k: T) -> T { return k * x }'

gives '' ew check good.ew pair.ew
gives '' ew check - <good.ew
says 1 'generic.ew:1:' ew check generic.ew good.ew
says 1 'broken.ew:' ew check generic.ew broken.ew
says 1 'cannot read' ew check missing.ew
says 1 'error' ew check /dev/zero
says 2 'twice' ew run pair.ew x=1

gives $'half<T: float>(x: T) -> T\n    Halves x.\n    Exactly.' ew list good.ew
says 0 'sub<T: number>(a: T, b: T) -> T' ew list
says 0 'correctly rounded' ew list sqrt

says 0 'store' ew explain good.ew
says 0 ' x double>' ew explain -e 'a * b' --type f64 --emit llvm
says 0 'vsqrtps' ew explain sqrt --emit asm --target x86-64-v3
says 0 'fsqrt' ew explain sqrt --emit asm --target aarch64
says 2 'loop, llvm or asm' ew explain sqrt --emit c

columns() { ew bench "$@" | awk 'NR > 1 && $(NF - 2) > 0 { print $1, $2, $3 }' | xargs; }
gives 'half f32 65536 twice f32 65536 x+k f32 65536' columns pair.ew -e x+k k=2
gives 'sub u8 100 sub f16 100' columns sub --type u8,f16 --size 100
gives 'sub f32 6' columns sub a=[[1],[2]] b=[1,2,3]
says 1 'fails on these inputs' ew bench sub --type u8 --range 0,255
says 2 'LOW,HIGH' ew bench abs --range 3
says 2 "argument 'k'" ew bench abs k=1
