// ew-reference: prints docs/library.md from the library's signatures and doc comments.
#include <ew/ew.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char INTRODUCTION[] =
    "# The standard library\n"
    "\n"
    "<!-- Made from the doc comments in dsl/ by scripts/update-library-docs. -->\n"
    "\n"
    "These kernels are in scope in every file and expression, and each runs by name, as in\n"
    "`ew run tanh x=[1,2]`. So is the constant `pi`. A definition of your own hides the one here.\n"
    "[Accuracy](accuracy.md) has the bounds and each function's measured error.\n"
    "\n"
    "| Kernel | Arguments and result | What it gives |\n"
    "|---|---|---|\n";

// One table cell, with a backslash before each of `marks`.
static void print_cell(const char *text, const char *marks) {
    for (; *text; text++) {
        if (strchr(marks, *text))
            putchar('\\');
        putchar(*text == '\n' ? ' ' : *text);
    }
}

static int by_name(const void *a, const void *b) {
    return strcmp(ew_module_kernel(NULL, *(const int *)a)->name,
                  ew_module_kernel(NULL, *(const int *)b)->name);
}

int main(void) {
    int order[1024], count = 0;
    for (; count < 1024 && ew_module_kernel(NULL, count); count++)
        order[count] = count;
    qsort(order, count, sizeof *order, by_name);
    fputs(INTRODUCTION, stdout);
    for (int i = 0; i < count; i++) {
        const ew_signature *kernel = ew_module_kernel(NULL, order[i]);
        if (!*kernel->doc) {
            fprintf(stderr, "%s has no doc comment\n", kernel->name);
            return 1;
        }
        printf("| `%s` | `", kernel->name);
        print_cell(kernel->text + strlen(kernel->name), "|");
        fputs("` | ", stdout);
        print_cell(kernel->doc, "|*<");
        puts(" |");
    }
    return 0;
}
