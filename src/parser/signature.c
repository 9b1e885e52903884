// Describes a parsed kernel as the C API shows it.
#include "parser/names.h"
#include "parser/parser.h"

#include <string.h>

// The text after the # of a line that holds only a comment, or NULL.
static const char *comment_on(const Source *source, int line) {
    const char *text = source->text + source->line_starts[line];
    text += strspn(text, " \t");
    if (*text != '#')
        return NULL;
    text += strspn(text, "#");
    return text + (*text == ' ');
}

static const char *comment_above(Context *context, Span start) {
    const Source *source = start.source;
    int line = line_of(source, start.start), first = line;
    const char *indent = source->text + source->line_starts[line];
    if (indent + strspn(indent, " \t") != source->text + start.start)
        return "";
    while (first > 0 && comment_on(source, first - 1))
        first--;
    Texts lines = {0};
    for (; first < line; first++) {
        const char *text = comment_on(source, first);
        size_t length = strcspn(text, "\r\n");
        while (length && (text[length - 1] == ' ' || text[length - 1] == '\t'))
            length--;
        add_text(context, &lines, printable(context, text, length));
    }
    return join(context, lines, "\n");
}

// The tokens of a span on one line, without comments.
static const char *spelling_of(Context *context, Span span) {
    char *text = allocate(context, span.end - span.start + 1), *out = text;
    for (uint32_t at = span.start; at < span.end;) {
        Token token = scan_token(span.source, at);
        if ((token.span.start > at || token.kind == TOKEN_NEWLINE) && out > text && out[-1] != ' ')
            *out++ = ' ';
        if (token.kind != TOKEN_NEWLINE)
            out = mempcpy(out, span.source->text + token.span.start,
                          token.span.end - token.span.start);
        at = token.span.end;
    }
    return text;
}

// Empty for the output of an expression, until that is checked.
static const char *type_text(const ew_signature *signature, const ew_argument *argument) {
    if (argument->variable >= 0)
        return signature->variables[argument->variable].name;
    return argument->dtype ? type_name(argument->dtype) : "";
}

const char *declaration_text(Context *context, const ew_signature *signature) {
    Texts variables = {0}, inputs = {0}, outputs = {0};
    for (int i = 0; i < signature->variable_count; i++)
        add_text(context, &variables,
                 format(context, "%s: %s", signature->variables[i].name,
                        set_text(context, signature->variables[i].allowed)));
    for (int i = 0; i < signature->argument_count; i++) {
        const ew_argument *argument = &signature->arguments[i];
        const char *value = argument->default_text;
        const char *type = type_text(signature, argument);
        add_text(context, argument->role == EW_OUTPUT ? &outputs : &inputs,
                 format(context, "%s%s%s%s%s%s", argument->role == EW_PARAM ? "param " : "",
                        argument->name, *type ? ": " : "", type, value ? " = " : "",
                        value ? value : ""));
    }
    const ew_argument *last = &signature->arguments[signature->argument_count - 1];
    const char *result =
        outputs.count == 1 && strcmp(last->name, "out") == 0 && *type_text(signature, last)
            ? type_text(signature, last)
            : format(context, "(%s)", join(context, outputs, ", "));
    return format(context, variables.count ? "%s<%s>(%s) -> %s" : "%s%s(%s) -> %s", signature->name,
                  join(context, variables, ", "), join(context, inputs, ", "), result);
}

void describe_kernel(Context *context, Definition *kernel, Span start) {
    int count = kernel->argument_count + kernel->output_count;
    ew_argument *arguments = NEW(context, ew_argument, count);
    for (int i = 0; i < count; i++) {
        const Argument *argument = argument_at(kernel, i);
        arguments[i] = (ew_argument){argument->name, argument->role, argument->type.fixed,
                                     .variable = argument->type.variable};
        if (argument->default_value)
            arguments[i].default_text = spelling_of(context, argument->default_value->span);
    }
    kernel->signature = (ew_signature){
        .name = kernel->name,
        .doc = comment_above(context, start),
        .variables = kernel->variables,
        .arguments = arguments,
        .variable_count = kernel->variable_count,
        .argument_count = count,
        .output_count = kernel->output_count,
    };
    kernel->signature.text = declaration_text(context, &kernel->signature);
}
