if(TARGET ew_command)
    add_test(NAME accuracy_command
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/command.sh $<TARGET_FILE:ew_command>)
endif()
