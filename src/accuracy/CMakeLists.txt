find_package(PkgConfig REQUIRED)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET GLOBAL mpfr)

ew_layer(accuracy
    SOURCES evaluate.c formats.c integers.c measure.c plot.c sampling.c truth.c
    USES ew_internal PkgConfig::MPFR m)
