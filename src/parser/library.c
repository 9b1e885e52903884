// Holds the text of the standard library, and parses it once per process.
#include "library_files.h"
#include "parser/module.h"

#include <stdatomic.h>
#include <string.h>

#define EMBED(symbol, name, path)                                                                  \
    __asm__(".pushsection .rodata\n" #symbol ": .incbin \"" path "\"\n.byte 0\n.popsection");      \
    extern const char(symbol)[] __attribute__((visibility("hidden")));
LIBRARY_FILES(EMBED)

static void parse_library(Context *context, void *closure) {
    Module *module = NEW(context, Module, 1);
    module->name = "the library";
    module->is_library = true;
#define PARSE(symbol, name, path) parse_file(context, module, name, symbol, strlen(symbol));
    LIBRARY_FILES(PARSE)
    *(Module **)closure = module;
}

// There is no lock for a fork to leave held: threads that race each parse, and one result stays.
const Module *try_library(ew_error *error) {
    static Module *_Atomic shared;
    Module *first = atomic_load(&shared), *parsed;
    if (first)
        return first;
    Arena arena;
    if (run_here(parse_library, &parsed, &arena, error) != EW_OK)
        return NULL;
    parsed->arena = arena;
    if (atomic_compare_exchange_strong(&shared, &first, parsed))
        return parsed;
    arena_free(&arena);
    return first;
}

const Module *library(Context *context) {
    const Module *module = try_library(&context->error);
    if (!module)
        longjmp(context->exit, 1);
    return module;
}
