# Compiles .ew files as part of a CMake build.
include_guard(GLOBAL)

# ew_add_kernels(TARGET [FILES file.ew ...] [KERNELS name ...] [TYPES type ...]
#                [PREFIX prefix] [CPU target])
#
# Adds STEM.o to TARGET for each STEM.ew, and puts STEM.h on its include path. KERNELS are the
# library's, and go into TARGET_library.o and .h. A TARGET that does not exist becomes a static
# library. TYPES, PREFIX and CPU are the --type, --prefix and --target of `ew build`.
function(ew_add_kernels target)
    cmake_parse_arguments(PARSE_ARGV 1 ARG "" "PREFIX;CPU" "FILES;KERNELS;TYPES")
    if(ARG_UNPARSED_ARGUMENTS OR NOT (ARG_FILES OR ARG_KERNELS))
        message(FATAL_ERROR "usage: ew_add_kernels(TARGET [FILES file.ew ...] [KERNELS name ...] "
            "[TYPES type ...] [PREFIX prefix] [CPU target])")
    endif()
    if(NOT TARGET ${target})
        add_library(${target} STATIC)
        set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
    endif()
    get_target_property(kind ${target} TYPE)
    if(kind MATCHES "OBJECT|INTERFACE")
        message(FATAL_ERROR "ew_add_kernels: ${target} is an ${kind}, which cannot hold a built "
            "object. Give the kernels a target of their own, and link it.")
    endif()

    if(NOT ARG_CPU AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|ARM64)$")
        set(ARG_CPU aarch64)
    elseif(NOT ARG_CPU AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
        set(ARG_CPU x86-64-v3,x86-64-v4)
    elseif(NOT ARG_CPU)
        message(FATAL_ERROR "ew_add_kernels: ew compiles for x86_64 and aarch64, and "
            "CMAKE_SYSTEM_PROCESSOR is '${CMAKE_SYSTEM_PROCESSOR}'.")
    endif()
    list(TRANSFORM ARG_TYPES PREPEND --type=)
    set(options --target=${ARG_CPU} ${ARG_TYPES})
    if(DEFINED ARG_PREFIX)
        list(APPEND options --prefix=${ARG_PREFIX})
    endif()

    foreach(file IN LISTS ARG_FILES)
        cmake_path(ABSOLUTE_PATH file NORMALIZE)
        cmake_path(GET file STEM LAST_ONLY stem)
        _ew_add_object(${target} "${stem}" "${file}" "${file};${options}")
    endforeach()
    if(ARG_KERNELS)
        _ew_add_object(${target} ${target}_library "" "${ARG_KERNELS};${options}")
    endif()
endfunction()

# The `ew` that runs on the building machine.
function(_ew_find_command result)
    get_property(command GLOBAL PROPERTY EW_HOST_COMMAND)
    if(EW_EXECUTABLE)
        set(command "${EW_EXECUTABLE}")
    elseif(TARGET ew::command AND NOT CMAKE_CROSSCOMPILING)
        set(command ew::command)
    elseif(NOT command)
        find_program(EW_EXECUTABLE ew NO_CMAKE_FIND_ROOT_PATH REQUIRED
            DOC "An ew command that runs on the building machine")
        set(command "${EW_EXECUTABLE}")
    endif()
    set(${result} "${command}" PARENT_SCOPE)
endfunction()

function(_ew_add_object target stem source arguments)
    string(MAKE_C_IDENTIFIER "${target}_${stem}_ew" step)
    if(TARGET ${step})
        message(FATAL_ERROR "ew_add_kernels: ${target} already has kernels named ${stem}, and their "
            "headers would clash. Rename one file, or list all TYPES in one call.")
    endif()
    _ew_find_command(command)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.ew")
    set(products "${folder}/${stem}.o" "${folder}/${stem}.h")
    file(MAKE_DIRECTORY "${folder}")
    add_custom_command(OUTPUT ${products}
        COMMAND "${command}" build ${arguments} -o "${folder}/${stem}.o"
        DEPENDS ${source} "${command}"
        COMMENT "Compiling kernels ${stem}.o" VERBATIM)
    # A target of its own, since a custom command serves only the targets of this folder.
    add_custom_target(${step} DEPENDS ${products})
    add_dependencies(${target} ${step})
    set_source_files_properties(${products} TARGET_DIRECTORY ${target} PROPERTIES GENERATED TRUE)
    target_sources(${target} PRIVATE ${products})
    # Unlike -I, this lets "math.h" be the header of math.ew while <math.h> stays the system's.
    target_compile_options(${target} PUBLIC
        "$<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:C,CXX>:-iquote${folder}>>"
        "$<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:C,CXX>:-idirafter${folder}>>")
endfunction()
