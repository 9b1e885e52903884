// The loops of the mock kernel, which follow abi.h to the letter.
#include "mock.h"

#include <fenv.h>
#include <float.h>
#include <string.h>

Mock mock;

void set_odd_fp_mode(bool odd) {
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr(odd ? 0x9fc0 : 0x1f80);
#else
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)odd << 24));
#endif
    fesetround(odd ? FE_UPWARD : FE_TONEAREST);
}

bool in_default_fp_mode(void) {
    volatile float one = 1, tiny = FLT_MIN, half_tiny = tiny / 2;
    return one + tiny == one && half_tiny > 0;
}

static uint64_t scramble(uint64_t x) {
    x *= 0x9e3779b97f4a7c15;
    return x ^ x >> 29;
}

// `first` stands for the first two inputs, and `rest` for the others.
static uint64_t finish(uint64_t first, const uint64_t *rest, int count, int output) {
    for (int i = 0; i < count; i++)
        first = scramble(first) + rest[i];
    return scramble(first + output);
}

uint64_t mock_result(const uint64_t *inputs, uint64_t param, int output) {
    uint64_t first = mock.inputs > 0 ? scramble(inputs[0] + param) : param;
    if (mock.inputs > 1)
        first += (uint32_t)scramble(inputs[1]);
    return finish(first, inputs + 2, mock.inputs - 2, output);
}

static size_t size_of(int argument) {
    return ew_dtype_size(mock.arguments[argument].dtype);
}

static uint64_t load(const void *operand, int64_t i, size_t size) {
    uint64_t bits = 0;
    memcpy(&bits, (const char *)operand + i * size, size);
    return bits;
}

static void store(void *operand, int64_t i, size_t size, uint64_t bits) {
    memcpy((char *)operand + i * size, &bits, size);
}

static ew_status whole_loop(int64_t n, void *const *operands, const uint8_t *repeats, int stream,
                            ew_fault *fault) {
    mock.wrong_mode += !in_default_fp_mode();
    mock.scrambled += n;
    uint64_t param = load(operands[mock.inputs], 0, size_of(mock.inputs));
    if (param == MOCK_BAD_PARAM) {
        *fault = (ew_fault){-1, 1};
        return EW_ERROR_REQUIRE;
    }
    if (mock.on_run && n > 0)
        mock.on_run(operands, stream);
    uint64_t inputs[MOCK_ARGUMENTS] = {0};
    for (int64_t i = 0; i < n; i++) {
        for (int k = 0; k < mock.inputs; k++)
            inputs[k] =
                load(operands[k], repeats && mock.inputs > 1 && repeats[k] ? 0 : i, size_of(k));
        if (mock.kernel.fails_per_element && (uint8_t)inputs[0] == MOCK_POISON) {
            *fault = (ew_fault){i, 0};
            return EW_ERROR_OVERFLOW;
        }
        for (int o = 0, k = mock.inputs + 1; o < mock.outputs; o++, k++)
            store(operands[k], i, size_of(k), mock_result(inputs, param, o));
    }
    return EW_OK;
}

// Stages before the last have one input, never fail, and ignore the rest of a loop's arguments.
#define EARLY_STAGE(name, output, type, value)                                                     \
    static ew_status name(int64_t n, void *const *operands, const uint8_t *repeats, int stream,    \
                          ew_fault *fault) {                                                       \
        (void)repeats, (void)stream, (void)fault;                                                  \
        mock.scrambled += n;                                                                       \
        for (int64_t i = 0; i < n; i++)                                                            \
            store(operands[output], i, sizeof(type), scramble(value));                             \
        return EW_OK;                                                                              \
    }
EARLY_STAGE(first_stage, 2, uint64_t, load(operands[0], i, size_of(0)) + load(operands[1], 0, 8))
EARLY_STAGE(second_stage, 1, uint32_t, load(operands[0], i, size_of(1)))

static ew_status last_stage(int64_t n, void *const *operands, const uint8_t *repeats, int stream,
                            ew_fault *fault) {
    (void)stream, (void)fault;
    mock.wrong_mode += !in_default_fp_mode();
    uint64_t values[MOCK_ARGUMENTS] = {0};
    for (int64_t i = 0; i < n; i++) {
        for (int k = 0; k < mock.inputs; k++)
            values[k] =
                load(operands[k], repeats && repeats[k] ? 0 : i, k < 2 ? 8U >> k : size_of(k));
        for (int o = 0, k = mock.inputs; o < mock.outputs; o++, k++)
            store(operands[k], i, size_of(k + 1),
                  finish(values[0] + values[1], values + 2, mock.inputs - 2, o));
    }
    return EW_OK;
}

const ew_staging *mock_staging(const ew_kernel *kernel) {
    static const ew_dtype temporaries[] = {EW_U64, EW_U32};
    static uint16_t first[3], second[2], last[MOCK_ARGUMENTS];
    static ew_stage stages[3];
    static const ew_staging staging = {stages, temporaries, 3, 2};
    int count = kernel->signature.argument_count;
    first[1] = mock.inputs;
    second[0] = 1;
    for (int k = 2; k < count - 1; k++)
        last[k] = k + (k >= mock.inputs);
    last[0] = first[2] = count;
    last[1] = second[1] = count + 1;
    stages[0] = (ew_stage){first_stage, first, 3, 1, kernel->cost / 2};
    stages[1] = (ew_stage){second_stage, second, 2, 1, kernel->cost / 3};
    stages[2] = (ew_stage){last_stage, last, count - 1, mock.outputs, kernel->cost / 6};
    return &staging;
}

ew_kernel *make_mock(int inputs, int outputs, ew_dtype dtype) {
    static const uint64_t zero = 0;
    static const ew_check checks[] = {
        {"mock.ew:3:16", "overflow in mixing", "    return mix(a)\n           ^~~", 3, 16},
        {"mock.ew:2:5", "the key is bad", "    require key\n    ^", 2, 5}};
    mock = (Mock){.inputs = inputs, .outputs = outputs};
    for (int k = 0; k < inputs; k++)
        mock.arguments[k] = (ew_argument){.name = k ? "b" : "a", .role = EW_INPUT, .dtype = dtype};
    mock.arguments[inputs] = (ew_argument){"key", EW_PARAM, EW_U64, -1, "0", &zero};
    for (int o = 0; o < outputs; o++)
        mock.arguments[inputs + 1 + o] =
            (ew_argument){.name = o ? "y" : "x", .role = EW_OUTPUT, .dtype = dtype};
    mock.kernel = (ew_kernel){.version = EW_ABI_VERSION,
                              .cost = 5,
                              .loop = whole_loop,
                              .checks = checks,
                              .signature = {.name = "mock",
                                            .arguments = mock.arguments,
                                            .argument_count = inputs + 1 + outputs,
                                            .output_count = outputs}};
    return &mock.kernel;
}
