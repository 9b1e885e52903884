# What `cmake --install` and CPack ship. The installed tree may be moved.
option(EW_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})
if(NOT EW_INSTALL)
    return()
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ew)
set(runtime_source_dir ${CMAKE_INSTALL_DATADIR}/ew/runtime)

# ew_install_targets(PART TARGET...): the targets, and the file ewPART.cmake that imports them.
function(ew_install_targets part)
    set_target_properties(${ARGN} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON) # to find libLLVM
    install(TARGETS ${ARGN} EXPORT ew${part} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(EXPORT ew${part} NAMESPACE ew:: DESTINATION ${package_dir})
endfunction()

function(ew_install_pkg_config name description libraries private_libraries)
    set(folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
    file(RELATIVE_PATH headers ${folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
    configure_file(cmake/ew.pc.in package/${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/package/${name}.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

set_target_properties(ew_runtime PROPERTIES EXPORT_NAME runtime)
ew_install_targets(Runtime ew_runtime)
ew_install_pkg_config(ew-runtime "Tensor calls of kernels that ew built ahead of time"
    "-lew_runtime -pthread" "")
install(DIRECTORY runtime/include/ TYPE INCLUDE)
install(DIRECTORY runtime/ DESTINATION ${runtime_source_dir}
    FILES_MATCHING PATTERN *.[ch] PATTERN include EXCLUDE)

if(TARGET ew)
    ew_install_targets(Compiler ew ew_static)
    ew_install_pkg_config(ew "${PROJECT_DESCRIPTION}" -lew "${EW_LLVM_LIBRARY} -pthread -lm")
    install(DIRECTORY src/api/include/ TYPE INCLUDE)
endif()
if(TARGET ew_command)
    set_target_properties(ew_command PROPERTIES EXPORT_NAME command)
    ew_install_targets(Command ew_command)
endif()

configure_package_config_file(cmake/ewConfig.cmake.in package/ewConfig.cmake
    INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_INCLUDEDIR runtime_source_dir)
write_basic_package_version_file(package/ewConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/EwAddKernels.cmake ${PROJECT_BINARY_DIR}/package/ewConfig.cmake
    ${PROJECT_BINARY_DIR}/package/ewConfigVersion.cmake DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
    set(CPACK_SOURCE_GENERATOR "")
    include(CPack)
endif()
