# FetchContent builds ew inside another project; when cross-compiling, just the runtime.
source "$(dirname "$0")/consumer.sh"

# A repository of the files as they are now, committed or not.
mkdir ew
cp -r "$ROOT"/{CMakeLists.txt,cmake,dsl,runtime,src} ew
quietly git -C ew init -b main
quietly git -C ew add .
quietly git -C ew -c user.name=test -c user.email=test@localhost commit -m 'Add the sources'

consume native env -G Ninja -DEW_URL="file://$PWD/ew" -DLLVM_CONFIG="$LLVM_CONFIG"
try_native native
consume arm qemu-aarch64 -G Ninja -DEW_URL="file://$PWD/ew" -DEW_EXECUTABLE="$EW" "${cross[@]}"
