# ew_add_host_test(NAME LIBRARY...): NAME.c. It fails if anything but cmocka prints.
function(ew_add_host_test name)
    ew_add_test(host_${name} SOURCES ${name}.c LIBRARIES ${ARGN} Threads::Threads)
    target_include_directories(test_host_${name} PRIVATE ../runtime)
    set_tests_properties(host_${name} PROPERTIES FAIL_REGULAR_EXPRESSION "(^|\n)([^[ \n]| [^0-9])")
endfunction()

foreach(name arguments lifetime threads unusual)
    ew_add_host_test(${name} ew::ew)
endforeach()

ew_add_host_test(process runtime_mock ew::ew)
find_program(LOCALEDEF localedef REQUIRED)
add_test(NAME host_make_locale COMMAND ${LOCALEDEF} -i de_DE -f ISO-8859-1 ./comma)
set_tests_properties(host_make_locale PROPERTIES FIXTURES_SETUP comma_locale)
set_tests_properties(host_process PROPERTIES FIXTURES_REQUIRED comma_locale
    ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})

ew_add_host_test(shortage ew_internal)
target_link_options(test_host_shortage PRIVATE
    LINKER:--wrap=malloc,--wrap=calloc,--wrap=open_memstream,--wrap=newlocale,--wrap=pthread_create)

ew_add_host_test(loading ${CMAKE_DL_LIBS})
add_dependencies(test_host_loading ew)
target_include_directories(test_host_loading PRIVATE
    $<TARGET_PROPERTY:ew,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(test_host_loading PRIVATE LIBEW="$<TARGET_FILE:ew>")

if(NOT EW_SANITIZE)
    add_test(NAME host_10000_cycles COMMAND test_host_lifetime 10000)
    set_tests_properties(host_10000_cycles PROPERTIES LABELS slow)
endif()
if(TARGET ew_command)
    add_test(NAME host_symbols COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/symbols.sh
        $<TARGET_FILE:ew_command> $<TARGET_FILE:ew> $<TARGET_FILE:ew_static>)
endif()
