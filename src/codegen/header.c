// Writes the C header of a built object, so that no name or comment in the source can break it.
#include "header.h"

#include "dtype.h"
#include <dlfcn.h>
#include <fnmatch.h>
#include <string.h>

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// The keywords of C23 and C++23, and the lower-case macros of compilers and system headers.
static const char TAKEN[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await"
    " co_return co_yield compl complex concept const const_cast consteval constexpr constinit"
    " continue decltype default delete do double dynamic_cast else enum errno explicit export"
    " extern false float for friend goto h_addr h_errno i386 if imaginary inline int linux long"
    " main math_errhandling mutable namespace new noexcept noreturn not not_eq nullptr operator or"
    " or_eq private protected public register reinterpret_cast requires restrict return short"
    " signed sizeof static static_assert static_cast std stderr stdin stdout struct switch template"
    " this thread_local throw true try typedef typeid typename typeof typeof_unqual union unix"
    " unsigned using virtual void volatile while xor xor_eq ";

// POSIX lets its headers define any name that starts so, and they do: st_mtime, si_pid.
static const char *const POSIX_PREFIXES[] = {"d_",  "ifa_", "ifc_", "ifr_",   "s6_",
                                             "sa_", "si_",  "st_",  "sched_", "sigev_"};

// The system's types that a default prefix and a kernel's name could spell. Others that end in _t,
// such as heat_delta_t, are the user's.
static const char *const SYSTEM_TYPES[] = {
    "int[0-9]*_t", "uint[0-9]*_t", "*int_fast*_t", "*int_least*_t", "*intptr_t", "*intmax_t",
    "size_t",      "ssize_t",      "ptrdiff_t",    "max_align_t",   "wchar_t",   "char[0-9]*_t",
    "nullptr_t",   "float_t",      "double_t",     "time_t",        "clock_t",   "pthread_*t"};

static bool is_system_type(const char *name) {
    for (size_t i = 0; i < sizeof SYSTEM_TYPES / sizeof *SYSTEM_TYPES; i++)
        if (fnmatch(SYSTEM_TYPES[i], name, 0) == 0)
            return true;
    return false;
}

static bool is_identifier(const char *name) {
    return strspn(name, LOWER UPPER "_") > 0 && !name[strspn(name, LOWER UPPER "_0123456789")];
}

// Needs an identifier.
static bool is_taken(const char *name) {
    size_t length = strlen(name);
    for (const char *at = TAKEN; (at = strstr(at, name)); at++)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static bool is_in_c_library(const char *symbol) {
    void *library = dlopen("libm.so.6", RTLD_LAZY); // a search of libm goes on into libc
    if (!library)
        return false;
    bool found = dlsym(library, symbol) != NULL;
    dlclose(library);
    return found;
}

const char *symbol_fault(const char *symbol) {
    if (!is_identifier(symbol))
        return "a C name has only letters, digits and _, and does not start with a digit";
    if (symbol[0] == '_' && strspn(symbol + 1, UPPER "_") > 0)
        return "C reserves names that start with __, or with _ and a capital";
    if (is_taken(symbol) || is_system_type(symbol))
        return "C or C++ has its own use for that name";
    if (is_in_c_library(symbol))
        return "the C library has a symbol of that name";
    return NULL;
}

// Whether a prototype may spell `name`, whatever was included before. Capitals may be macros.
static bool is_safe_name(const char *name) {
    for (size_t i = 0; i < sizeof POSIX_PREFIXES / sizeof *POSIX_PREFIXES; i++)
        if (strncmp(name, POSIX_PREFIXES[i], strlen(POSIX_PREFIXES[i])) == 0)
            return false;
    return is_identifier(name) && strchr(LOWER, name[0]) && !strstr(name, "__") &&
           fnmatch("*_t", name, 0) != 0 && !is_taken(name);
}

// The length of the character at `at`, or 0 for what compilers warn of even in a comment: control
// characters, broken UTF-8 and changes of writing direction.
static int printable_length(const unsigned char *at) {
    if (at[0] < 0x80)
        return at[0] == '\t' || (at[0] >= ' ' && at[0] != 0x7f);
    int length = at[0] < 0xc2 ? 0 : at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : at[0] < 0xf5 ? 4 : 0;
    uint32_t code = at[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
    bool unassignable = (code >= 0xd800 && code < 0xe000) || code > 0x10ffff;
    bool turns = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return overlong || unassignable || turns ? 0 : length;
}

// Whether the character at `at` and those after it would open or close a comment, or be a trigraph.
static bool starts_token(const char *at) {
    if (at[0] == '?' && at[1] == '?')
        return at[2] && strchr("=/'()!<>-", at[2]);
    return (at[0] == '*' && at[1] == '/') || (at[0] == '/' && at[1] == '*');
}

// Writes inside a block comment. Every line starts with a space, so that a backslash at the end of
// the line before joins nothing that matters.
static void write_comment_text(FILE *out, const char *text) {
    for (const char *at = text; *at;) {
        int length = printable_length((const unsigned char *)at);
        if (*at == '\n') {
            if (at[1])
                fputs(at[1] == '\n' ? "\n *" : "\n * ", out);
        } else if (length == 0) {
            fprintf(out, "<%02x>", (unsigned char)*at);
        } else {
            fprintf(out, "%.*s%s", length, at, starts_token(at) ? " " : "");
        }
        at += length ? length : 1;
    }
}

static void write_doc(FILE *out, const ew_signature *signature) {
    fputs("\n/* ", out);
    write_comment_text(out, signature->text);
    for (int i = 0; i < signature->variable_count; i++) {
        fputs(i ? ", " : "\n * with ", out);
        write_comment_text(out, signature->variables[i].name);
        fprintf(out, " = %s", DTYPES[signature->variables[i].dtype].name);
    }
    if (signature->doc && signature->doc[0]) {
        fputs("\n *\n * ", out);
        write_comment_text(out, signature->doc);
    }
    fputs("\n */\n", out);
}

static bool is_among(const char *name, const ew_argument *arguments, int count) {
    for (int i = 0; i < count; i++)
        if (strcmp(arguments[i].name, name) == 0)
            return true;
    return false;
}

// A name that the prototype cannot spell stands in a comment.
static void write_argument(FILE *out, const ew_argument *arguments, int index) {
    const ew_argument *argument = &arguments[index];
    bool scalar = argument->role == EW_PARAM;
    ew_dtype dtype = scalar ? ew_param_dtype(argument->dtype) : argument->dtype;
    fprintf(out, ", %s%s %s", argument->role == EW_INPUT ? "const " : "", DTYPES[dtype].c_type,
            scalar ? "" : "*");
    if (is_safe_name(argument->name) && !is_among(argument->name, arguments, index)) {
        fputs(argument->name, out);
        return;
    }
    fputs(scalar ? "/* " : " /* ", out);
    write_comment_text(out, argument->name);
    fputs(" */", out);
}

static void write_export(FILE *out, const Export *export) {
    const ew_signature *signature = export->signature;
    write_doc(out, signature);
    bool n_is_taken = is_among("n", signature->arguments, signature->argument_count);
    fprintf(out, "int %s(int64_t %s", export->symbol, n_is_taken ? "/* length */" : "n");
    for (int i = 0; i < signature->argument_count; i++)
        write_argument(out, signature->arguments, i);
    fprintf(out, ");\nextern const struct ew_kernel %s" DESCRIPTOR_SUFFIX ";\n", export->symbol);
}

static const char PREAMBLE[] =
    "/* Written by ew. To change it, edit the .ew source and build again.\n"
    " *\n"
    " * Each function runs over packed arrays of n elements, on the calling thread. An output may\n"
    " * be exactly an input of the same element size, and must not overlap one otherwise. Arrays\n"
    " * of f16 and bf16 hold their bits as uint16_t.\n"
    " *\n"
    " * It returns 0, or %d for an overflow, %d for a zero divisor, %d for a failed `require`, or "
    "%d\n"
    " * on a CPU that cannot run it.\n"
    " *\n"
    " * For broadcasting, strides, threads and error text, pass the address of the descriptor "
    "that\n"
    " * follows a function to ew_call, from <ew/runtime.h>.\n"
    " */\n";

void write_header(FILE *out, const Export *exports, int count) {
    fprintf(out, PREAMBLE, EW_ERROR_OVERFLOW, EW_ERROR_ZERO_DIVISOR, EW_ERROR_REQUIRE,
            EW_ERROR_CPU);
    // Two objects that link into one program share no symbol, so they share no guard.
    const char *guard = count > 0 ? exports[0].symbol : "nothing";
    fprintf(out, "#ifndef EW_DECLARES_%s\n#define EW_DECLARES_%s\n\n", guard, guard);
    fputs("#include <stdint.h>\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"
          "struct ew_kernel;\n",
          out);
    for (int i = 0; i < count; i++)
        write_export(out, &exports[i]);
    fputs("\n#ifdef __cplusplus\n}\n#endif\n#endif\n", out);
}
