# Help, and what a wrong command line gets.
source "$(dirname "$0")/common.sh"

says 0 'ew 0.' ew --version
says 2 'usage: ew COMMAND' ew
for command in run build check explain list bench; do
    says 0 "  $command " ew --help
    says 0 "usage: ew $command" ew $command --help
    says 0 "usage: ew $command" ew help $command
    says 2 'no option --wrong' ew $command --wrong
done
says 2 "no command 'rnu'" ew rnu
says 2 'no kernel is named' ew run x=1
says 2 'abs' ew run abss x=1
says 2 'follows -e' ew run 'a + b' a=1 b=2
says 2 'one word too many' ew run abs in.npy
says 2 'NAME=VALUE' ew run abs --x 1
says 2 "no argument 'y'" ew run abs y=1
says 2 'follows -o' ew run abs x=1 out=2
says 2 'needs b=VALUE' ew run sub a=1
says 2 'x is given twice' ew run abs x=1 x=2
says 2 'x= has no value' ew run abs x=
says 2 '--type is given twice' ew run abs x=1 --type f32 --type f64
says 2 '--type needs a value' ew run abs x=1 --type
says 2 "no type 'float32'" ew run abs x=1 --type float32
says 2 'one type here' ew run abs x=1 --type f32,f16
says 2 "names 'q'" ew run -e x x=[1] --type q=i8
says 2 'not a length' ew run fill value=1 --shape 2,-1
says 2 'whole number' ew run abs x=1 --threads 0
says 2 'has 1 output' ew run abs x=1 -o a.npy -o b.npy
says 1 'cannot read missing.ew' ew run missing.ew x=1
says 1 'cannot read missing.npy' ew run abs x=missing.npy
says 1 'No space' sh -c '"$0" list >/dev/full' "$EW"
gives '' ls -A
