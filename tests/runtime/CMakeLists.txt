# All but runtime_kernels test the runtime alone, on a kernel written by hand.
set(runtime_folder ${PROJECT_SOURCE_DIR}/runtime)
add_library(runtime_mock STATIC mock.c)
target_include_directories(runtime_mock PUBLIC ${runtime_folder} ${runtime_folder}/include)
target_link_libraries(runtime_mock PUBLIC m)

add_executable(runtime_model model.c)
target_link_libraries(runtime_model PRIVATE runtime_mock ew::runtime)
add_test(NAME runtime_model COMMAND runtime_model 3000)

ew_add_test(runtime_views SOURCES views.c LIBRARIES runtime_mock ew::runtime)

add_library(runtime_module MODULE $<TARGET_OBJECTS:ew_runtime_objects>)
target_link_options(runtime_module PRIVATE LINKER:-Bsymbolic)
ew_add_test(runtime_host SOURCES host.c LIBRARIES runtime_mock ew::runtime)
add_dependencies(test_runtime_host runtime_module)
target_link_options(test_runtime_host PRIVATE LINKER:--wrap=malloc,--wrap=pthread_create)
target_compile_definitions(test_runtime_host PRIVATE
    RUNTIME_MODULE="$<TARGET_FILE:runtime_module>" CGROUPS="${CMAKE_CURRENT_SOURCE_DIR}/cgroups")

ew_add_test(runtime_kernels SOURCES kernels.c LIBRARIES runtime_mock ew::ew)

find_program(EW_AARCH64_CC aarch64-linux-gnu-gcc)
find_program(EW_QEMU_AARCH64 qemu-aarch64)
if(EW_AARCH64_CC AND EW_QEMU_AARCH64 AND NOT EW_SANITIZE)
    file(GLOB runtime_sources ${runtime_folder}/*.c)
    add_test(NAME runtime_build_aarch64 COMMAND ${EW_AARCH64_CC} -std=gnu11 -O2 -static -D_GNU_SOURCE
        -I${runtime_folder} -I${runtime_folder}/include ${runtime_sources}
        ${CMAKE_CURRENT_SOURCE_DIR}/mock.c ${CMAKE_CURRENT_SOURCE_DIR}/model.c -lm -o model_aarch64)
    add_test(NAME runtime_model_aarch64 COMMAND ${EW_QEMU_AARCH64} model_aarch64 1000)
    set_tests_properties(runtime_build_aarch64 PROPERTIES FIXTURES_SETUP model_aarch64)
    set_tests_properties(runtime_model_aarch64 PROPERTIES FIXTURES_REQUIRED model_aarch64)
endif()
