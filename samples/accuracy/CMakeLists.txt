if(TARGET ew_command)
    add_test(NAME sample_accuracy COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run $<TARGET_FILE:ew_command>)
endif()
