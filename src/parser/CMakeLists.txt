find_program(RE2C re2c REQUIRED)
add_custom_command(
    OUTPUT lexer.c
    COMMAND ${RE2C} -W --no-generation-date --no-debug-info -o lexer.c
            ${CMAKE_CURRENT_SOURCE_DIR}/lexer.re
    DEPENDS lexer.re
    VERBATIM)

# The assembler copies the library's files into the object.
set(dsl ${PROJECT_SOURCE_DIR}/dsl)
file(GLOB library CONFIGURE_DEPENDS ${dsl}/*.ew ${dsl}/coefficients/*.ew)
foreach(path ${library})
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${path})
    string(MAKE_C_IDENTIFIER "ew_${name}" symbol)
    string(APPEND library_rows "    ROW(${symbol}, \"${name}\", \"${path}\") \\\n")
endforeach()
file(CONFIGURE OUTPUT library_files.h CONTENT "#define LIBRARY_FILES(ROW) \\\n@library_rows@\n" @ONLY)
set_source_files_properties(library.c PROPERTIES OBJECT_DEPENDS "${library}")

ew_layer(parser
    SOURCES ${CMAKE_CURRENT_BINARY_DIR}/lexer.c tokens.c parse_expression.c parse_definition.c
            signature.c library.c names.c number.c terms.c settle.c operators.c calls.c builtins.c
            expressions.c functions.c entry.c check_module.c
    USES ew_base)
target_include_directories(ew_parser PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ../api/include)
