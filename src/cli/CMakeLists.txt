if(NOT TARGET ew_internal OR NOT EW_COMMAND)
    return()
endif()

add_executable(ew_command
    arguments.c bench.c build.c check.c explain.c input.c kernel.c list.c main.c npy.c number.c
    output.c process.c run.c tensor.c values.c)
add_executable(ew::command ALIAS ew_command)
target_include_directories(ew_command PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(ew_command PRIVATE ew_internal m)
set_target_properties(ew_command PROPERTIES
    OUTPUT_NAME ew RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/accuracy.c)
    if(NOT TARGET ew_accuracy)
        add_subdirectory(../accuracy ../accuracy)
    endif()
    target_sources(ew_command PRIVATE accuracy.c)
    target_compile_definitions(ew_command PRIVATE EW_ACCURACY)
    target_link_libraries(ew_command PRIVATE ew_accuracy)
endif()
