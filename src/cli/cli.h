// What the commands share: their command line, the KERNEL word, and the ways to fail.
#ifndef EW_CLI_H
#define EW_CLI_H

#include <ew/ew.h>

#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

enum { EXIT_FAULT = 1, EXIT_USAGE = 2 };

// ---- process.c

// Each prints a message, drops unfinished outputs and exits.
_Noreturn PRINTF_LIKE void fail_fault(const char *format, ...); // a fault in the source or data
_Noreturn PRINTF_LIKE void fail_usage(const char *format, ...); // a wrong command line

// Returns only if `status` is EW_OK.
void check(ew_status status, const ew_error *error);

// Prints a failed call's message, and gives the exit status that goes with it.
int print_error(const ew_error *error);

// Prints to standard error, and goes on.
PRINTF_LIKE void note(const char *format, ...);

// Zeroed memory, and text, that last until the command exits.
void *hold(size_t count, size_t size) __attribute__((returns_nonnull));
PRINTF_LIKE char *text_of(const char *format, ...) __attribute__((returns_nonnull));

// ---- arguments.c

// Every option takes a value: `--type f32` or `--type=f32`.
typedef struct {
    const char *name;  // "--type"
    const char *value; // "TYPE"
    const char *help;
    bool repeats;
} Option;

enum { MAX_OPTIONS = 12 };

// One command's help, and what its command line may hold. The option named "-e" makes a KERNEL.
typedef struct {
    const char *usage;   // what follows the command's name
    const char *summary; // one line
    const char *details; // paragraphs and examples, ending in a newline
    bool takes_values;   // NAME=VALUE words
    Option options[MAX_OPTIONS];
} Syntax;

// `name` is the option, the NAME of NAME=VALUE, or NULL for a bare word.
typedef struct {
    const char *name, *text;
} Word;

typedef struct {
    Word *items;
    int count;
} Words;

typedef struct {
    Words kernels; // bare words and `-e EXPR`
    Words values;  // NAME=VALUE, each name once
    Words options;
} Arguments;

// `words` follow the command's name, and end in NULL. Prints the help and exits at --help.
Arguments parse_arguments(const char *command, const Syntax *syntax, int count, char **words);

// The text of the word with this name, or `fallback`.
const char *find_word(Words words, const char *name, const char *fallback);

// The texts of a repeated option, in order.
Words all_words(Words words, const char *name);

// The value of an option that is a whole number from `least` to `most`.
int64_t count_option(const Arguments *arguments, const char *name, int64_t least, int64_t most,
                     int64_t fallback);

// ---- kernel.c

// A KERNEL word, resolved. The caller frees `module`.
typedef struct {
    ew_module *module; // NULL for the library
    const char *name;  // NULL for a file given without :NAME
} Source;

// The only KERNEL word on the command line.
Word only_kernel(const Arguments *arguments);

// Parses what a KERNEL word names. `operands` are for `-e`, as in ew_parse_expression.
Source open_source(Word kernel, const ew_operand *operands, int count);

// Parses a file of any name, and reports a fault as ew_parse does.
ew_status parse_source_file(const char *path, ew_module **module, ew_error *error);

// The one kernel that `source` names.
const ew_signature *signature_of(Source source);

// The kernels that `source` names, which are all of a file given without :NAME. NULL past the last.
const ew_signature *nth_kernel(Source source, int index);

// The dtype of this name. Fails with the list of them.
ew_dtype dtype_option(const char *name);

// The choices of types in a repeated --type: "f32,f16" is two, and "T=f32,U=i8" is one. Without the
// option, the one choice is "f32".
Words type_choices(const Arguments *arguments);

// ---- The commands, each in a file of its name. Each returns the exit status.

extern const Syntax RUN_SYNTAX, BUILD_SYNTAX, CHECK_SYNTAX, EXPLAIN_SYNTAX, LIST_SYNTAX,
    BENCH_SYNTAX, ACCURACY_SYNTAX;

int run_command(const Arguments *arguments);
int build_command(const Arguments *arguments);
int check_command(const Arguments *arguments);
int explain_command(const Arguments *arguments);
int list_command(const Arguments *arguments);
int bench_command(const Arguments *arguments);
int accuracy_command(const Arguments *arguments);

#endif
