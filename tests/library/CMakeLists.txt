if(NOT TARGET ew_accuracy)
    return() # it comes with the command
endif()

# aarch64 code is tested where the cross compiler and qemu-user are installed.
find_program(EW_AARCH64_CC aarch64-linux-gnu-gcc)
find_program(EW_AARCH64_LD aarch64-linux-gnu-ld)
find_program(EW_AARCH64_QEMU qemu-aarch64)
set(runner "")
if(EW_AARCH64_CC AND EW_AARCH64_QEMU)
    set(runner ${CMAKE_CURRENT_BINARY_DIR}/runner)
    set(runtime ${PROJECT_SOURCE_DIR}/runtime)
    add_custom_command(OUTPUT ${runner}
        COMMAND ${EW_AARCH64_CC} -O2 -I${runtime} -I${runtime}/include
                ${CMAKE_CURRENT_SOURCE_DIR}/runner.c -o ${runner}
        DEPENDS runner.c runner.h ${runtime}/abi.h)
endif()

# Never built: it gives editors and clang-tidy the runner's include path.
add_library(library_runner OBJECT EXCLUDE_FROM_ALL runner.c)
target_link_libraries(library_runner PRIVATE ew_runtime_objects)

add_library(library_trial STATIC build.c every_f32.c samples.c trial.c ${runner})
target_link_libraries(library_trial PUBLIC ew_accuracy)
target_compile_definitions(library_trial PRIVATE
    RUNNER="${runner}" CROSS_LINKER="${EW_AARCH64_LD}" EMULATOR="${EW_AARCH64_QEMU}"
    EMULATED_ROOT="/usr/aarch64-linux-gnu")
set_source_files_properties(every_f32.c PROPERTIES COMPILE_OPTIONS
    "-O3;-march=native;-fno-trapping-math")

add_executable(ew-sweep fingerprint.c sweep.c)
target_link_libraries(ew-sweep PRIVATE library_trial)
add_executable(ew-reference reference.c)
target_link_libraries(ew-reference PRIVATE ew::ew)
set_target_properties(ew-sweep ew-reference PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(test_library_functions functions.c)
target_compile_definitions(test_library_functions PRIVATE
    MEASURED="${CMAKE_CURRENT_SOURCE_DIR}/measured.tsv")
add_executable(test_library_fusions fusions.c)
foreach(program functions fusions)
    target_link_libraries(test_library_${program} PRIVATE library_trial PkgConfig::CMOCKA)
    foreach(type f16 bf16 f32 f64)
        add_test(NAME library_${program}_${type} COMMAND test_library_${program} ${type})
    endforeach()
endforeach()

ew_add_test(library_references SOURCES references.c LIBRARIES library_trial)

if(EXISTS ${EW_SHARED}/vectors/numpy)
    ew_add_test(library_numpy SOURCES numpy.c LIBRARIES library_trial)
    target_compile_definitions(test_library_numpy PRIVATE VECTORS="${EW_SHARED}/vectors/numpy")
endif()

add_test(NAME library_reference_is_current COMMAND sh -c "\"$0\" | diff -u \"$1\" -"
    $<TARGET_FILE:ew-reference> ${PROJECT_SOURCE_DIR}/docs/library.md)
