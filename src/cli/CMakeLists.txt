add_subdirectory(../accuracy ../accuracy)

add_executable(ew_command
    accuracy.c arguments.c bench.c build.c check.c explain.c input.c kernel.c list.c main.c npy.c
    number.c output.c process.c run.c tensor.c values.c)
add_executable(ew::command ALIAS ew_command)
target_include_directories(ew_command PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(ew_command PRIVATE ew_accuracy ew_internal m)
set_target_properties(ew_command PROPERTIES
    OUTPUT_NAME ew RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
