// Makes modules from text, and finds what they define.
#ifndef EW_MODULE_H
#define EW_MODULE_H

#include "parser/syntax.h"

// These copy what they keep to the context's arena.
Module *parse_module(Context *context, const char *name, const char *text, size_t length);

// Without `arguments`, each unknown name is an input. One of no type has the type T.
Module *parse_expression_module(Context *context, const char *text, const Argument *arguments,
                                int count);

// Adds one file's definitions. A zero byte follows the text, and both strings outlive the module.
void parse_file(Context *context, Module *module, const char *name, const char *text,
                size_t length);

// The body of a function and the value of a const. What was deferred is parsed now, each time.
const Statement *body_of(Context *context, const Definition *function);
const Expr *value_of(Context *context, const Definition *constant);

// Parsed at the first call that succeeds, and never freed. On failure, fills `error` and is NULL.
const Module *try_library(ew_error *error);
const Module *library(Context *context);

// What a name means to the code of a module, or NULL.
const Definition *find_definition(Context *context, const Module *module, const char *name);

// As ew_module_find.
const Definition *find_kernel(Context *context, const Module *module, const char *name);

// Checks every definition at the types that it allows. Frees the context's arena as it goes.
void check_module(Context *context, const Module *module);

#endif
