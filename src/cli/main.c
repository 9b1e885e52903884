// The `ew` command: picks a command by its name and runs it.
#include "cli.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *name;
    const Syntax *syntax;
    int (*run)(const Arguments *arguments);
} Command;

static const Command COMMANDS[] = {
    {"run", &RUN_SYNTAX, run_command},       {"build", &BUILD_SYNTAX, build_command},
    {"check", &CHECK_SYNTAX, check_command}, {"explain", &EXPLAIN_SYNTAX, explain_command},
    {"bench", &BENCH_SYNTAX, bench_command}, {"accuracy", &ACCURACY_SYNTAX, accuracy_command},
    {"list", &LIST_SYNTAX, list_command},    {0},
};

static void print_help(FILE *out) {
    fputs("usage: ew COMMAND [ARGUMENT...]\n\n"
          "Compiles element-wise tensor kernels to vector machine code.\n\ncommands:\n",
          out);
    for (const Command *command = COMMANDS; command->name; command++)
        fprintf(out, "  %-9s %s\n", command->name, command->syntax->summary);
    fputs(
        "\nA KERNEL is a library name, FILE.ew:NAME, FILE.ew when it has one kernel, or -e EXPR.\n"
        "`ew COMMAND --help` describes a command, and `ew --version` prints the version.\n\n"
        "  ew run tanh x=[-1,0,0.5]\n"
        "  ew run -e 'a * sigmoid(b)' a=a.npy b=b.npy -o out.npy\n",
        out);
}

static int run_named(const char *name, int count, char **words) {
    const char *known = "";
    for (const Command *command = COMMANDS; command->name; command++) {
        if (strcmp(command->name, name) == 0) {
            Arguments arguments = parse_arguments(name, command->syntax, count, words);
            return command->run(&arguments);
        }
        known = text_of("%s%s, ", known, command->name);
    }
    fail_usage("there is no command '%s'\n  help: the commands are %shelp", name, known);
}

int main(int count, char **words) {
    if (count < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    const char *name = words[1];
    bool help = !strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help");
    int status = 0;
    if (strcmp(name, "--version") == 0)
        printf("ew %s\n", ew_version());
    else if (help && count == 2)
        print_help(stdout);
    else if (help)
        status = run_named(words[2], 1, (char *[]){"--help", NULL});
    else
        status = run_named(name, count - 2, words + 2);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail_fault("cannot write to standard output: %s", strerror(errno));
    return status;
}
