if(NOT TARGET ew_command OR NOT PROJECT_IS_TOP_LEVEL OR EW_SANITIZE)
    return()
endif()

foreach(script installed fetched)
    add_test(NAME package_${script}
        COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh $<TARGET_FILE:ew_command>)
    set_property(TEST package_${script} PROPERTY ENVIRONMENT CC=${CMAKE_C_COMPILER}
        ROOT=${PROJECT_SOURCE_DIR} BUILD=${PROJECT_BINARY_DIR} LLVM_CONFIG=${LLVM_CONFIG})
    set_property(TEST package_${script} PROPERTY LABELS slow)
endforeach()
