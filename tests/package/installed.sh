# A CPack package, unpacked somewhere else, serves CMake, pkg-config and a cross build.
source "$(dirname "$0")/consumer.sh"

quietly cpack --config "$BUILD/CPackConfig.cmake" -B packed
prefix=$PWD/unpacked
mkdir "$prefix"
holds tar -xf packed/ew-*.tar.gz -C "$prefix" --strip-components 1
rm -r packed
gives '[2]' "$prefix/bin/ew" run sqrt x=[4]
says 1 '' grep -rIF -e "$ROOT/" -e "$BUILD/" "$prefix"

consume native env -G 'Unix Makefiles' -DCMAKE_PREFIX_PATH="$prefix"
try_native native
consume arm qemu-aarch64 -G Ninja -DCMAKE_PREFIX_PATH="$prefix" "${cross[@]}"

PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name ew.pc)")
export PKG_CONFIG_PATH
samples='my project/samples'
quietly "$CC" "$samples/jit/main.c" $(pkg-config --cflags --libs ew) -o shared
quietly env LD_LIBRARY_PATH="$(pkg-config --variable libdir ew)" ./shared
quietly "$prefix/bin/ew" build "$samples/transformer/layers.ew" --type bf16 -o layers.o
quietly "$CC" -I. "$samples/transformer/main.c" layers.o $(pkg-config --cflags --libs ew-runtime) \
    -lm -o transformer
quietly ./transformer
find "$prefix" -name 'libew.so*' -delete
quietly "$CC" "$samples/jit/main.c" $(pkg-config --static --cflags --libs ew) -o static
quietly ./static
