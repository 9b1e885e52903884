# ew_fuzzer(NAME SOURCES...): every build compiles the harness, and that of ./run links it.
function(ew_fuzzer name)
    add_library(fuzz_${name}_objects OBJECT ${ARGN})
    target_include_directories(fuzz_${name}_objects PRIVATE ${PROJECT_SOURCE_DIR}/src/cli)
    target_link_libraries(fuzz_${name}_objects PUBLIC ew_internal)
    if(EW_SANITIZE MATCHES fuzzer)
        add_executable(fuzz_${name} $<TARGET_OBJECTS:fuzz_${name}_objects>)
        target_link_libraries(fuzz_${name} PRIVATE ew_internal -fsanitize=fuzzer)
    endif()
endfunction()

ew_fuzzer(source source.c)
ew_fuzzer(npy npy.c ../../src/cli/npy.c)
