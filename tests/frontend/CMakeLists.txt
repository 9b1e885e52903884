foreach(name sources types text limits)
    ew_add_test(frontend_${name} SOURCES ${name}.c LIBRARIES ew_internal)
endforeach()
target_compile_definitions(test_frontend_sources PRIVATE SOURCES="${CMAKE_CURRENT_SOURCE_DIR}/sources")
