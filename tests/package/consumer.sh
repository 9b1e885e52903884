# Builds and runs the consumer project, whichever way it comes by ew.
source "$(dirname "$0")/../cli/common.sh"

cp -r "$HERE/consumer" 'my project'
cp -r "$ROOT/samples" 'my project'
cross=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_EXE_LINKER_FLAGS=-static)

quietly() { "$@" >log 2>&1 || complain "$*"$'\n'"$(tail -n 30 log)"; }

# consume FOLDER RUNNER CMAKE_OPTION...
consume() {
    local folder=$1 runner=$2
    shift 2
    quietly cmake -S 'my project' -B "$folder" "$@"
    quietly cmake --build "$folder"
    quietly "$runner" "$folder/flat"
    quietly "$runner" "$folder/transformer"
    gives 42 "$runner" "$folder/answer"
}

# What only a native build has, and that a changed source is built again.
try_native() {
    quietly "$1/jit_ew"
    quietly "$1/jit_ew_static"
    gives 0 awk '/LLVM|libew/ { n++ } END { print n + 0 }' <(ldd "$1/flat" "$1/transformer")
    sed -i s/40/50/ 'my project/kernels/math.ew'
    quietly cmake --build "$1"
    gives 52 "$1/answer"
    sed -i s/50/40/ 'my project/kernels/math.ew'
}
