find_program(LLVM_CONFIG NAMES llvm-config-19 llvm-config-20 llvm-config-21 llvm-config-22 llvm-config
    REQUIRED DOC "llvm-config of LLVM 19 or newer")
foreach(query version includedir libfiles)
    execute_process(COMMAND ${LLVM_CONFIG} --link-shared --${query}
        OUTPUT_VARIABLE llvm_${query} OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
if(llvm_version VERSION_LESS 19)
    message(FATAL_ERROR "ew needs LLVM 19 or newer, and ${LLVM_CONFIG} is ${llvm_version}")
endif()
set(EW_LLVM_LIBRARY ${llvm_libfiles} CACHE INTERNAL "")

ew_layer(codegen
    SOURCES backend.c bf16.c build.c descriptor.c dispatch.c flat.c header.c instructions.c jit.c lookup.c loop.c memory.c
        operations.c outline.c target.c
    USES ew_lower)
target_include_directories(ew_codegen SYSTEM PRIVATE ${llvm_includedir})
