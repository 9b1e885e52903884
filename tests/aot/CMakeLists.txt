# These scripts link programs of their own, which know nothing of sanitizers.
if(NOT TARGET ew_command OR EW_SANITIZE)
    return()
endif()

function(add_script name script)
    add_test(NAME ${name}
        COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:ew_command> ${ARGN})
    set_property(TEST ${name} PROPERTY ENVIRONMENT CC=${CMAKE_C_COMPILER} ROOT=${PROJECT_SOURCE_DIR}
        RUNTIME=$<TARGET_FILE:ew_runtime> LIBEW=$<TARGET_FILE:ew>)
endfunction()

add_script(aot_header header.sh)
add_script(aot_linking linking.sh)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    add_script(aot_dispatch dispatch.sh)
    foreach(set operators casts library)
        add_script(aot_${set} targets.sh ${set})
    endforeach()
    set_tests_properties(aot_casts aot_library PROPERTIES LABELS slow)
endif()
