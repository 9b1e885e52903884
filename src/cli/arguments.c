// Sorts a command's words into kernels, values and options, and prints its help.
#include "cli.h"

#include "number.h"
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_help(const char *command, const Syntax *syntax) {
    printf("usage: ew %s %s\n\n%s\n\n%s\noptions:\n", command, syntax->usage, syntax->summary,
           syntax->details);
    for (const Option *option = syntax->options; option->name; option++)
        printf("  %-18s %s\n", text_of("%s %s", option->name, option->value), option->help);
    printf("  %-18s %s\n", "-h, --help", "print this help");
}

static const Option *find_option(const char *command, const Syntax *syntax, const char *word) {
    size_t length = strcspn(word, "=");
    for (const Option *option = syntax->options; option->name; option++)
        if (strlen(option->name) == length && strncmp(option->name, word, length) == 0)
            return option;
    const char *known = "";
    for (const Option *option = syntax->options; option->name; option++)
        known = text_of("%s%s, ", known, option->name);
    fail_usage("`ew %s` has no option %.*s\n  help: it has %s--help%s", command, (int)length, word,
               known, syntax->takes_values ? "; an argument or param is written NAME=VALUE" : "");
}

// The length of the NAME in NAME=VALUE, or 0 for another word.
static int name_length(const char *word) {
    int length = 0;
    while (isalnum((unsigned char)word[length]) || word[length] == '_')
        length++;
    return word[length] == '=' && !isdigit((unsigned char)word[0]) ? length : 0;
}

static void append(Words *words, const char *name, const char *text, bool repeats) {
    if (!repeats && find_word(*words, name, NULL))
        fail_usage("%s is given twice", name);
    words->items[words->count++] = (Word){name, text};
}

Arguments parse_arguments(const char *command, const Syntax *syntax, int count, char **words) {
    Arguments arguments = {{hold(count, sizeof(Word)), 0},
                           {hold(count, sizeof(Word)), 0},
                           {hold(count, sizeof(Word)), 0}};
    bool options_ended = false;
    for (int i = 0; i < count; i++) {
        const char *word = words[i];
        int length = syntax->takes_values ? name_length(word) : 0;
        if (length) {
            append(&arguments.values, text_of("%.*s", length, word), word + length + 1, false);
        } else if (options_ended || word[0] != '-' || !word[1]) {
            append(&arguments.kernels, NULL, word, true);
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            print_help(command, syntax);
            exit(0);
        } else {
            const Option *option = find_option(command, syntax, word);
            const char *equals = strchr(word, '=');
            const char *text = equals ? equals + 1 : words[++i];
            if (!text)
                fail_usage("%s needs a value: %s %s", option->name, option->name, option->value);
            append(strcmp(option->name, "-e") == 0 ? &arguments.kernels : &arguments.options,
                   option->name, text, option->repeats);
        }
    }
    return arguments;
}

static bool has_name(Word word, const char *name) {
    return word.name && strcmp(word.name, name) == 0;
}

const char *find_word(Words words, const char *name, const char *fallback) {
    for (int i = 0; i < words.count; i++)
        if (has_name(words.items[i], name))
            return words.items[i].text;
    return fallback;
}

Words all_words(Words words, const char *name) {
    Words found = {hold(words.count, sizeof(Word)), 0};
    for (int i = 0; i < words.count; i++)
        if (has_name(words.items[i], name))
            found.items[found.count++] = words.items[i];
    return found;
}

int64_t count_option(const Arguments *arguments, const char *name, int64_t least, int64_t most,
                     int64_t fallback) {
    const char *text = find_word(arguments->options, name, NULL);
    int64_t value = fallback;
    if (text && (parse_number(text, EW_I64, &value) != NUMBER_OK || value < least || value > most))
        fail_usage("%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'", name, least,
                   most, text);
    return value;
}
