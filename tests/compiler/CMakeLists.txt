add_library(test_reference OBJECT compare.c programs.c reference.c)
target_link_libraries(test_reference PUBLIC ew::ew m)

ew_add_test(edges SOURCES test_edges.c LIBRARIES test_reference)

add_executable(test_programs test_programs.c)
target_link_libraries(test_programs PRIVATE test_reference)
foreach(target x86-64-v3 x86-64-v4 aarch64)
    add_test(NAME programs_${target} COMMAND test_programs ${target})
    set_tests_properties(programs_${target} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

find_program(AARCH64_CC aarch64-linux-gnu-gcc)
find_program(QEMU_AARCH64 qemu-aarch64)
if(AARCH64_CC AND QEMU_AARCH64 AND EW_COMMAND)
    add_executable(write_programs write_programs.c)
    target_link_libraries(write_programs PRIVATE test_reference)
    add_test(NAME programs_in_qemu COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/on_aarch64.sh
        $<TARGET_FILE:ew_command> $<TARGET_FILE:write_programs>)
    set_tests_properties(programs_in_qemu PROPERTIES LABELS slow)
endif()
