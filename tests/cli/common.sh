# What the shell tests share. The first argument of each is the ew command; it runs in a new folder.
set -u -o pipefail
EW=$1
HERE=$(cd "$(dirname "$0")" && pwd)
SCRATCH=$(mktemp -d)
failures=0
trap 'status=$?; rm -rf "$SCRATCH"; exit $((status || failures))' EXIT
cd "$SCRATCH" || exit

ew() { "$EW" "$@"; }

complain() {
    echo "${BASH_SOURCE[-1]##*/}:${BASH_LINENO[-2]}: $*" >&2
    failures=$((failures + 1))
}

# holds COMMAND...: it succeeds.
holds() { "$@" || complain "failed: $*"; }

# gives TEXT COMMAND...: it succeeds, and prints just that.
gives() {
    local want=$1 got
    shift
    got=$("$@" 2>&1) || complain "failed: $*"
    [[ $got == "$want" ]] || complain "$*"$'\n'"  printed: $got"$'\n'"  and not: $want"
}

# says STATUS TEXT COMMAND...: it exits so, and TEXT is in what it prints.
says() {
    local status=$1 want=$2 got
    shift 2
    got=$("$@" 2>&1)
    [[ $? == "$status" && $got == *"$want"* ]] ||
        complain "$*"$'\n'"  printed: $got"$'\n'"  and should exit $status with: $want"
}

# npy DESCR SHAPE BYTES [FORTRAN_ORDER]: a file as numpy.save writes it. BYTES has \x escapes.
npy() {
    printf '\x93NUMPY\1\0\x76\0%-117s\n%b' \
        "{'descr': '$1', 'fortran_order': ${4:-False}, 'shape': ($2), }" "$3"
}
