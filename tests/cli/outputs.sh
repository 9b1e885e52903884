# An output is replaced whole or not at all.
source "$(dirname "$0")/common.sh"

npy '|i1' 2, '\x01\x80' >old
npy '|i1' 2, '\x02\x81' >new
echo 'kernel two(x: i8) -> (a: i8, b: i8) { return x + 1, x }' >two.ew
mkdir out
fresh() { rm -f out/* && cp old out/a.npy; }
untouched() {
    holds cmp old out/a.npy
    gives a.npy ls -A out
}

fresh # as its own input, keeping its mode
chmod 640 out/a.npy
holds ew run add a=out/a.npy b=1 -o out/a.npy
holds cmp new out/a.npy
gives 640 stat -c %a out/a.npy
(umask 027 && ew run add a=old b=1 -o out/b.npy)
gives 640 stat -c %a out/b.npy

fresh # through links, even one that leads nowhere yet
ln -s a.npy out/link
ln -s made.npy out/dangling
holds ew run two.ew x=old -o out/link -o out/dangling
holds test -L out/link -a -L out/dangling
holds cmp new out/a.npy
holds cmp old out/made.npy

fresh
says 1 'overflow' ew run sub a=out/a.npy b=1 -o out/a.npy
says 1 'cannot write nowhere/b.npy' ew run two.ew x=old -o out/a.npy -o nowhere/b.npy
says 1 'it is a folder' ew run two.ew x=old -o out/a.npy -o out
says 1 'No space' ew run two.ew x=old -o out/a.npy -o /dev/full
says 2 'the same file' ew run two.ew x=old -o out/a.npy -o out/../out/a.npy
with_little_room() (ulimit -f 8 && "$@")
says 1 'File too large' with_little_room ew run fill value=1 --shape 100000 -o out/a.npy
says 1 'its disk has' with_little_room ew run fill value=1 --shape 1000000000,1000000000 -o out/a.npy
says 2 'named like a source' ew run two.ew x=old -o out/a.npy -o two.ew
says 2 'named like a source' ew accuracy tanh --type f16 --plot two.ew
ln -s loop loop
says 1 'symbolic links' ew run add a=old b=1 -o loop
untouched

# Streams are written to, never replaced.
holds cmp new <(ew run add a=old b=1 -o /dev/stdout)
cp old appended
ew run add a=old b=1 -o /dev/stdout >>appended
holds cmp appended <(cat old new)
exec 3>unnamed && rm unnamed
holds ew run add a=old b=1 -o /dev/fd/3
holds cmp new /dev/fd/3
mkfifo first second
ew run two.ew x=old -o first -o second &
holds cmp <(cat new old) <(timeout 20 cat first second)
wait
holds test -p first

# The unread FIFO keeps the command waiting, with its draft of a.npy on the disk.
for signal in TERM HUP; do
    env --default-signal "$EW" run two.ew x=old -o out/a.npy -o first &
    for _ in {1..2000}; do compgen -G 'out/.ew-*' >/dev/null && break || sleep 0.01; done
    kill -$signal $!
    wait $! 2>/dev/null
    gives $signal kill -l $?
    untouched
done

# The last file's place is taken while the command waits, so the others are taken back.
echo 'kernel four(x: i8) -> (a: i8, b: i8, c: i8, d: i8) { return x + 1, x, x, x }' >four.ew
ew run four.ew x=old -o out/a.npy -o out/b.npy -o first -o taken 2>message &
command=$!
for _ in {1..2000}; do compgen -G '.ew-*' >/dev/null && break || sleep 0.01; done
mkdir taken
holds cmp old <(timeout 20 cat first)
wait $command
gives 1 echo $?
gives 'ew: error: cannot write taken: Is a directory' cat message
untouched
