# The ewise package. It can be imported from this folder of the build tree, as it is installed.
if(EW_PYTHON)
    set(Python_EXECUTABLE ${EW_PYTHON})
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
set(package ${CMAKE_CURRENT_BINARY_DIR}/ewise)

Python_add_library(ewise_core MODULE WITH_SOABI
    extension/arrays.c extension/call.c extension/compiler.c extension/core.c extension/kernel.c)
target_link_libraries(ewise_core PRIVATE ew::ew_static Python::NumPy Threads::Threads)
target_link_options(ewise_core PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(ewise_core PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
    INSTALL_RPATH_USE_LINK_PATH ON) # to find libLLVM

file(GLOB sources CONFIGURE_DEPENDS ewise/*.py ewise/*.pyi ewise/py.typed)
add_custom_command(
    OUTPUT ${package}/__init__.pyi
    COMMAND ${CMAKE_COMMAND} -E copy ${sources} ${package}
    COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/write_stubs.py ${package}
    DEPENDS ewise_core ${sources} write_stubs.py
    VERBATIM)
add_custom_target(ewise ALL DEPENDS ${package}/__init__.pyi)

if(SKBUILD)
    install(TARGETS ewise_core DESTINATION ewise COMPONENT python)
    install(FILES ${sources} ${package}/__init__.pyi DESTINATION ewise COMPONENT python)
endif()
