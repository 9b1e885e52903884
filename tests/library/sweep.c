// ew-sweep: measures the library's functions more thoroughly than the tests do.
#include "trial.h"
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "usage: ew-sweep [OPTION...] [FUNCTION...]\n"
    "Prints each function's worst error in each type on each target, and every kind of fault.\n"
    "  --full          all 2^32 inputs of f32 functions of one input, not one block in 31\n"
    "  --samples N     random inputs for what is not swept (200000, or 4000000 with --full)\n"
    "  --type LIST     of f16,bf16,f32,f64 (all)\n"
    "  --target LIST   of x86-64-v3,x86-64-v4,aarch64 (all that run here); aarch64 is only "
    "sampled\n"
    "  --file FILE.ew  use this file's kernels in place of the library's of the same names\n"
    "  --rows          print tab-separated rows: function, type, target, ULP, input, faults\n"
    "  --fingerprint   print checksums that change with a function's definition or results\n"
    "  --list          print the functions' names\n";

typedef struct {
    bool full, rows, fingerprint;
    int64_t samples;
    const char *types, *targets;
    ew_module *module;
} Options;

static ew_module *read_module(const char *path) {
    FILE *file = fopen(path, "r");
    char *text = NULL;
    ssize_t length = file ? getdelim(&text, &(size_t){0}, 0, file) : -1;
    if (length < 0)
        give_up(path, "cannot read it");
    fclose(file);
    ew_module *module = NULL;
    ew_error error;
    if (ew_parse(path, text, length, &module, &error))
        give_up(path, error.message);
    free(text);
    return module;
}

static bool lists(const char *list, const char *word) {
    for (const char *at = list; (at = strstr(at, word)); at++)
        if (at == list || at[-1] == ',')
            return true;
    return false;
}

static void print_rows(const Trial *trial) {
    for (int build = 0; build < trial->build_count; build++) {
        const Finding *worst = &trial->tallies[build].worst;
        printf("%s\t%s\t%s\t%.4f", trial->truth->name, type_name(trial->type),
               trial->builds[build].target, worst->error);
        for (int i = 0; i < trial->truth->arity; i++)
            printf("%s%a", i ? ", " : "\t", worst->x[i]);
        printf("\t%lld\n", (long long)trial->faults);
    }
}

// Returns whether the function keeps its promises.
static bool sweep(const Truth *truth, const Options *options) {
    bool passed = true;
    for (Type type = EW_F16; type <= EW_F64; type++) {
        if (!lists(options->types, type_name(type)))
            continue;
        Trial *trial = open_trial(truth, options->module, type, options->targets);
        bool swept = type == EW_F32 && trial->batch.input_count == 1;
        try_samples(trial, swept ? options->samples / 4 : options->samples);
        if (swept && !options->fingerprint)
            try_every_f32(trial, options->full ? 1 : 31);
        if (options->fingerprint)
            printf("%016llx\n", (unsigned long long)fingerprint(trial, options->module));
        if (options->rows)
            print_rows(trial);
        bool for_scripts = options->fingerprint || options->rows;
        if (!for_scripts || trial->faults)
            print_trial(for_scripts ? stderr : stdout, trial);
        fflush(stdout);
        passed &= trial->faults == 0;
        close_trial(trial);
    }
    return passed;
}

int main(int argc, char **argv) {
    static const struct option OPTIONS[] = {
        {"full", no_argument, NULL, 'F'},
        {"samples", required_argument, NULL, 's'},
        {"type", required_argument, NULL, 't'},
        {"target", required_argument, NULL, 'T'},
        {"file", required_argument, NULL, 'f'},
        {"rows", no_argument, NULL, 'r'},
        {"fingerprint", no_argument, NULL, 'p'},
        {"list", no_argument, NULL, 'l'},
        {0},
    };
    Options options = {.types = "f16,bf16,f32,f64"};
    for (int letter; (letter = getopt_long(argc, argv, "", OPTIONS, NULL)) != -1;) {
        switch (letter) {
        case 'F': options.full = true; break;
        case 's': options.samples = strtod(optarg, NULL); break;
        case 't': options.types = optarg; break;
        case 'T': options.targets = optarg; break;
        case 'f': options.module = read_module(optarg); break;
        case 'r': options.rows = true; break;
        case 'p': options.fingerprint = true; break;
        case 'l':
            for (int i = 0; i < TRUTH_COUNT; i++)
                puts(TRUTHS[i].name);
            return 0;
        default: fputs(USAGE, stderr); return 2;
        }
    }
    if (options.samples <= 0)
        options.samples = options.full ? 4000000 : 200000;
    bool passed = true;
    for (int i = 0; i < (optind < argc ? argc - optind : TRUTH_COUNT); i++) {
        const Truth *truth = optind < argc ? truth_named(argv[optind + i]) : &TRUTHS[i];
        if (!truth)
            give_up(argv[optind + i], "no such function; --list names them");
        passed &= sweep(truth, &options);
    }
    ew_module_free(options.module);
    return !passed;
}
