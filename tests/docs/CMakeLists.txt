# The pages are followed as a user would: with ew installed, and no sanitizer.
if(NOT TARGET ew_command OR NOT PROJECT_IS_TOP_LEVEL OR EW_SANITIZE)
    return()
endif()

set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
add_test(NAME docs_install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
set_tests_properties(docs_install PROPERTIES FIXTURES_SETUP installed)

function(add_script name script)
    add_test(NAME ${name}
        COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${prefix}/bin/ew ${ARGN})
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED installed ENVIRONMENT
        "CC=${CMAKE_C_COMPILER};ROOT=${PROJECT_SOURCE_DIR};BUILD=${PROJECT_BINARY_DIR}")
endfunction()

add_script(docs_faults faults.sh)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page ${pages})
    cmake_path(GET page STEM stem)
    add_script(docs_${stem} page.sh ${page})
endforeach()
