# ew_layer(NAME SOURCES ... USES ...): the objects of one folder. It sees the headers of what it
# uses and no others, so that an upward include does not compile.
function(ew_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;USES")
    set(headers ${CMAKE_CURRENT_BINARY_DIR}/headers)
    file(MAKE_DIRECTORY ${headers})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${name} SYMBOLIC)
    add_library(ew_${name} OBJECT ${ARG_SOURCES})
    target_include_directories(ew_${name} PUBLIC ${headers})
    target_link_libraries(ew_${name} PUBLIC ${ARG_USES})
endfunction()

foreach(folder base parser lower codegen api)
    add_subdirectory(${folder})
endforeach()
if(EW_COMMAND)
    add_subdirectory(cli)
endif()
