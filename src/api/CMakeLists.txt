ew_layer(api SOURCES build.c compile.c guard.c module.c pipeline.c USES ew_codegen)
target_include_directories(ew_api PUBLIC include)
target_compile_definitions(ew_api PRIVATE EW_VERSION="${PROJECT_VERSION}")

set(layers ew_runtime_objects ew_base ew_parser ew_lower ew_codegen ew_api)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
set(dependencies ${EW_LLVM_LIBRARY} Threads::Threads m ${CMAKE_DL_LIBS})

# Everything, with the layers' own headers, for the command and the tests.
add_library(ew_internal STATIC ${objects})
target_link_libraries(ew_internal PUBLIC ew_api PRIVATE ${dependencies})

add_library(ew SHARED ${objects})
add_library(ew::ew ALIAS ew)
target_link_libraries(ew PRIVATE ${dependencies})
# Like LLVM, it stays loaded after dlclose, and so parses the library once per process.
target_link_options(ew PRIVATE LINKER:-z,nodelete
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(ew PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# One object in which only the ew_ names are global, so that no other name can clash with a host's.
add_custom_command(
    OUTPUT ew.o
    COMMAND ${CMAKE_LINKER} -r -o ew.o ${objects}
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ew.o
    DEPENDS ${layers} ${objects}
    COMMAND_EXPAND_LISTS VERBATIM)
add_library(ew_static STATIC ${CMAKE_CURRENT_BINARY_DIR}/ew.o)
add_library(ew::ew_static ALIAS ew_static)
target_link_libraries(ew_static PRIVATE ${dependencies})
set_target_properties(ew_static PROPERTIES OUTPUT_NAME ew LINKER_LANGUAGE C)

foreach(library ew ew_static)
    target_include_directories(${library} PUBLIC
        $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include>)
endforeach()
