add_library(ew_runtime_objects OBJECT
    call.c copy.c cpus.c dlpack.c dtype.c nest.c overlap.c param.c pool.c report.c schedule.c view.c
    walk.c)
# copy.c relies on the vectoriser. -O3 would take the library past 100 KB, and gains no speed.
target_compile_options(ew_runtime_objects PRIVATE -ftree-vectorize $<$<CONFIG:Release>:-O2>)
target_include_directories(ew_runtime_objects PUBLIC include .)
target_link_libraries(ew_runtime_objects PUBLIC Threads::Threads)

add_library(ew_runtime STATIC $<TARGET_OBJECTS:ew_runtime_objects>)
add_library(ew::runtime ALIAS ew_runtime)
target_include_directories(ew_runtime PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(ew_runtime PUBLIC Threads::Threads)
