if(NOT TARGET ew_command)
    return()
endif()

# ew_add_sample(LIBRARY...): main.c of this folder, as a test named for the folder.
macro(ew_add_sample)
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME sample)
    set(sample sample_${sample})
    add_executable(${sample} main.c)
    target_link_libraries(${sample} PRIVATE ${ARGN})
    add_test(NAME ${sample} COMMAND ${sample})
endmacro()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM lists REPLACE "/CMakeLists.txt$" "")
foreach(folder ${lists})
    add_subdirectory(${folder})
endforeach()
