# Someone else's project. The tests copy it out of the checkout, with the samples beside it.
cmake_minimum_required(VERSION 3.25)
project(consumer C)

if(EW_URL)
    include(FetchContent)
    FetchContent_Declare(ew GIT_REPOSITORY ${EW_URL} GIT_TAG main)
    FetchContent_MakeAvailable(ew)
else()
    find_package(ew 0.1 REQUIRED)
endif()

add_executable(flat samples/aot/main.c)
ew_add_kernels(flat FILES samples/aot/act.ew TYPES f32 bf16)

add_executable(transformer samples/transformer/main.c)
ew_add_kernels(layers FILES samples/transformer/layers.ew TYPES bf16)
target_link_libraries(transformer PRIVATE layers ew::runtime m)

add_executable(answer answer.c)
add_subdirectory(kernels)

if(NOT CMAKE_CROSSCOMPILING)
    foreach(library ew ew_static)
        add_executable(jit_${library} samples/jit/main.c)
        target_link_libraries(jit_${library} PRIVATE ew::${library})
    endforeach()
endif()
