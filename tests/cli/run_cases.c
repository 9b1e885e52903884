// Runs a table of cases through `ew run`, with the inputs repeated to several lengths.
// usage: run_cases EW TABLE.tsv TARGET. It shares no code with the command.
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TOPIC, KERNEL, TYPE, INPUTS, EXPECTED, ULP, COLUMNS };
enum { TEXT_SIZE = 1 << 16, MAX_WORDS = 32, SKIPPED = 77 };

static const int REPEATS[] = {1, 11, 131};

// Repeats what is in each innermost list. A column of lone numbers stays, to broadcast as before.
static void repeat_lists(const char *text, int times, char *out) {
    for (int depth = 0; *text;) {
        depth += (*text == '[') - (*text == ']');
        *out++ = *text++;
        size_t length = strcspn(text, "[]");
        if (text[-1] == '[' && text[length] == ']' && (depth == 1 || memchr(text, ',', length)))
            for (int i = 1; i < times; i++)
                out += sprintf(out, "%.*s,", (int)length, text);
    }
    *out = 0;
}

// Gives the exit status, and both streams in `output`.
static int run(char **words, char *output, size_t *size) {
    int ends[2], status;
    if (pipe(ends) != 0)
        abort();
    if (fork() == 0) {
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        execv(words[0], words);
        abort();
    }
    close(ends[1]);
    FILE *stream = fdopen(ends[0], "r");
    if (!stream)
        abort();
    *size = fread(output, 1, TEXT_SIZE - 1, stream);
    output[*size] = 0;
    fclose(stream);
    wait(&status);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

// The bits of a number that is not NaN, in a binary format of this width and precision.
static uint64_t float_bits(double value, int width, int precision) {
    int fraction = precision - 1, bias = (1 << (width - precision - 1)) - 1;
    uint64_t sign = (uint64_t)(signbit(value) != 0) << (width - 1);
    if (isinf(value))
        return sign | (uint64_t)(2 * bias + 1) << fraction;
    int exponent = fabs(value) < ldexp(1, 1 - bias) ? 1 - bias : ilogb(value);
    uint64_t significand = (uint64_t)rint(ldexp(fabs(value), fraction - exponent));
    return sign | (((uint64_t)(exponent + bias - 1) << fraction) + significand);
}

// `kind` and `size` are NumPy's, as in f4.
static bool matches(uint64_t got, const char *text, char kind, int size, uint64_t ulps) {
    uint64_t all = UINT64_MAX >> (64 - 8 * size);
    if (kind == 'b')
        return got == (*text == 't');
    if (kind == 'i' || kind == 'u')
        return got == (strtoull(text, NULL, 10) & all);
    int precision = kind == 'V' ? 8 : size == 2 ? 11 : size == 4 ? 24 : 53;
    bool got_nan = (got & all >> 1) > float_bits(INFINITY, 8 * size, precision);
    double value = strtod(text, NULL);
    if (got_nan || isnan(value))
        return got_nan && isnan(value);
    uint64_t want = float_bits(value, 8 * size, precision);
    return (got > want ? got - want : want - got) <= ulps;
}

static bool check_npy(const char *npy, size_t size, char *expected, uint64_t ulps) {
    const char *descr = strstr(npy + 10, "'descr': '"), *at = strchr(npy + 10, '\n');
    if (!descr || !at++)
        return false;
    int width = descr[12] - '0', index = 0;
    for (char *text = strtok(expected, "[],"); text; text = strtok(NULL, "[],"), at += width) {
        uint64_t got = 0;
        memcpy(&got, at, width);
        if (!matches(got, text, descr[11], width, ulps)) {
            printf("element %d has the bits %#llx, and is not %s\n", index, (long long)got, text);
            return false;
        }
        index++;
    }
    return at == npy + size;
}

static bool passes(char *ew, char **row, int times) {
    static char inputs[TEXT_SIZE], expected[TEXT_SIZE], output[TEXT_SIZE];
    char *words[MAX_WORDS] = {ew, "run", "--type", row[TYPE], "-o", "-"};
    int count = 6;
    bool is_expression = strncmp(row[KERNEL], "-e ", 3) == 0;
    if (is_expression)
        words[count++] = "-e";
    words[count++] = row[KERNEL] + (is_expression ? 3 : 0);
    repeat_lists(row[INPUTS], times, inputs);
    for (char *word = strtok(inputs, " "); word; word = strtok(NULL, " "))
        words[count++] = word;

    size_t size;
    int status = run(words, output, &size);
    bool refusal = strncmp(row[EXPECTED], "error ", 6) == 0;
    if (refusal && status == 1 && strstr(output, row[EXPECTED] + 6))
        return true;
    if (refusal || status != 0) {
        printf("exit status %d\n%s", status, status ? output : "");
        return false;
    }
    repeat_lists(row[EXPECTED], times, expected);
    return check_npy(output, size, expected, strtoull(row[ULP], NULL, 10));
}

int main(int count, char **arguments) {
    if (count != 4)
        return 2;
#ifdef __x86_64__
    if (strcmp(arguments[3], "x86-64-v4") == 0 && !__builtin_cpu_supports("avx512vl"))
        return SKIPPED;
#endif
    setenv("EW_TARGET", arguments[3], true);
    FILE *table = fopen(arguments[2], "r");
    if (!table)
        return 2;
    int rows = 0, failures = 0;
    for (char line[1024]; fgets(line, sizeof line, table);) {
        char *rest = line, *row[COLUMNS];
        for (int column = 0; column < COLUMNS; column++)
            row[column] = strsep(&rest, "\t\n");
        if (line[0] == '#' || !row[ULP] || strcmp(row[TOPIC], "topic") == 0)
            continue;
        rows++;
        for (size_t i = 0; i < sizeof REPEATS / sizeof *REPEATS; i++) {
            if (!passes(arguments[1], row, REPEATS[i])) {
                printf("FAILED, repeated %d times: %s --type %s %s\n\n", REPEATS[i], row[KERNEL],
                       row[TYPE], row[INPUTS]);
                failures++;
                break;
            }
        }
    }
    fclose(table);
    printf("%d of %d rows failed\n", failures, rows);
    return failures > 0 || rows == 0;
}
