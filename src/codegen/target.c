// The table of targets, and what this CPU can run.
#include "codegen/target.h"

#include <stdlib.h>
#include <string.h>

static const Target TARGETS[] = {
    [AVX2] =
        {"x86-64-v3", "x86_64-unknown-linux-gnu", "x86-64-v3", AVX2, {32, 16, false, false}, {0}},
    [AVX512] = {"x86-64-v4",
                "x86_64-unknown-linux-gnu",
                "x86-64-v4",
                AVX512,
                {64, 32, true, true},
                {true, true}},
    [NEON] = {"aarch64", "aarch64-unknown-linux-gnu", "generic", NEON, {16, 32, false, false}, {0}},
};

#ifdef __x86_64__
#define DEFAULT_TARGETS "x86-64-v3,x86-64-v4"
#define HAS __builtin_cpu_supports

static bool runs(Isa isa) {
    __builtin_cpu_init();
    bool v3 = HAS("avx2") && HAS("fma") && HAS("bmi") && HAS("bmi2");
    bool v4 = HAS("avx512bw") && HAS("avx512cd") && HAS("avx512dq") && HAS("avx512vl");
    return isa == AVX2 ? v3 : isa == AVX512 && v3 && v4;
}
#else
#define DEFAULT_TARGETS "aarch64"

static bool runs(Isa isa) {
    return isa == NEON;
}
#endif

const Target *target_named(Context *context, const char *name) {
    const char *chosen = getenv("EW_TARGET");
    bool from_environment = !name && chosen && *chosen;
    if (from_environment)
        name = chosen;
    if (!name || strcmp(name, "native") == 0)
        return &TARGETS[runs(NEON) ? NEON : runs(AVX512) ? AVX512 : AVX2];
    for (Isa isa = AVX2; isa <= NEON; isa++)
        if (strcmp(name, TARGETS[isa].name) == 0)
            return &TARGETS[isa];
    fail(context, EW_ERROR_USAGE, NOWHERE,
         "unknown target '%.60s'%s\nthe targets are native, x86-64-v3, x86-64-v4 and aarch64", name,
         from_environment ? " in EW_TARGET" : "");
}

Targets targets_named(Context *context, const char *names) {
    bool wanted[NEON + 1] = {0};
    char *rest = format(context, "%s", names ? names : DEFAULT_TARGETS);
    while (rest)
        wanted[target_named(context, strsep(&rest, ","))->isa] = true;
    if (wanted[NEON] && (wanted[AVX2] || wanted[AVX512]))
        fail(context, EW_ERROR_USAGE, NOWHERE,
             "one object cannot hold both x86-64 and aarch64 code\nbuild one for each");
    Targets targets = {0};
    for (Isa isa = AVX2; isa <= NEON; isa++)
        if (wanted[isa])
            targets.items[targets.count++] = &TARGETS[isa];
    return targets;
}

void require_runnable(Context *context, const Target *target) {
    if (!runs(target->isa))
        fail(context, EW_ERROR_CPU, NOWHERE, "this CPU cannot run %s code", target->name);
}
