// Puts a thread in the floating-point mode that loops need, and back in its own.
#ifndef EW_FP_MODE_H
#define EW_FP_MODE_H

#include <stdint.h>

// The default mode rounds to nearest, keeps subnormals and traps nothing. FP_FLAGS are the bits of
// the register that record exceptions, and are no part of the mode.
#if defined(__x86_64__)
typedef uint32_t FpMode;
enum { FP_DEFAULT = 0x1f80, FP_FLAGS = 0x3f };
#define READ_FP_MODE(mode) __asm__ volatile("stmxcsr %0" : "=m"(mode))
#define WRITE_FP_MODE(mode) __asm__ volatile("ldmxcsr %0" : : "m"(mode) : "memory")
#elif defined(__aarch64__)
typedef uint64_t FpMode;
enum { FP_DEFAULT = 0, FP_FLAGS = 0 };
#define READ_FP_MODE(mode) __asm__ volatile("mrs %0, fpcr" : "=r"(mode))
#define WRITE_FP_MODE(mode) __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory")
#else
#error "ew runs on x86-64 and aarch64"
#endif

// Returns the mode to give to leave_default_mode.
static inline FpMode enter_default_mode(void) {
    FpMode found, wanted = FP_DEFAULT;
    READ_FP_MODE(found);
    if ((found & ~FP_FLAGS) != FP_DEFAULT)
        WRITE_FP_MODE(wanted);
    return found;
}

static inline void leave_default_mode(FpMode found) {
    if ((found & ~FP_FLAGS) != FP_DEFAULT)
        WRITE_FP_MODE(found);
}

#endif
