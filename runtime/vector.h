// The few vector operations that copies need, for AVX2 and NEON. A vector is made of 16-byte lanes.
#ifndef EW_VECTOR_H
#define EW_VECTOR_H

#include <stdint.h>
#include <string.h>

enum { LANE = 16 };

#if defined(__x86_64__)
#include <immintrin.h>

#define VECTOR_CODE __attribute__((target("avx2")))
#define VECTOR_INLINE VECTOR_CODE __attribute__((always_inline)) static inline

typedef __m256i Vector;

// Each lane comes from `step` bytes after the one before.
VECTOR_INLINE Vector load_lanes(const char *from, int64_t step) {
    return _mm256_loadu2_m128i((const void *)(from + step), (const void *)from);
}

// In each lane, interleaves the elements of the low or the high halves of a and b.
VECTOR_INLINE Vector zip(Vector a, Vector b, int high, int size) {
    switch (size) {
    case 1: return high ? _mm256_unpackhi_epi8(a, b) : _mm256_unpacklo_epi8(a, b);
    case 2: return high ? _mm256_unpackhi_epi16(a, b) : _mm256_unpacklo_epi16(a, b);
    case 4: return high ? _mm256_unpackhi_epi32(a, b) : _mm256_unpacklo_epi32(a, b);
    default: return high ? _mm256_unpackhi_epi64(a, b) : _mm256_unpacklo_epi64(a, b);
    }
}

// In each lane, the even elements of a, then those of b.
VECTOR_INLINE Vector evens(Vector a, Vector b, int size) {
    Vector low = size == 1 ? _mm256_set1_epi16(0xff) : _mm256_set1_epi32(0xffff);
    switch (size) {
    case 1: return _mm256_packus_epi16(a & low, b & low);
    case 2: return _mm256_packus_epi32(a & low, b & low);
    case 4: return (Vector)_mm256_shuffle_ps((__m256)a, (__m256)b, _MM_SHUFFLE(2, 0, 2, 0));
    default: return _mm256_unpacklo_epi64(a, b);
    }
}

#else
#include <arm_neon.h>

#define VECTOR_CODE
#define VECTOR_INLINE __attribute__((always_inline)) static inline

typedef uint8x16_t Vector;

VECTOR_INLINE Vector load_lanes(const char *from, int64_t step) {
    (void)step;
    return vld1q_u8((const uint8_t *)from);
}

#define ZIP(type, suffix)                                                                          \
    (Vector)(high ? vzip2q_##suffix((type)a, (type)b) : vzip1q_##suffix((type)a, (type)b))

VECTOR_INLINE Vector zip(Vector a, Vector b, int high, int size) {
    switch (size) {
    case 1: return ZIP(uint8x16_t, u8);
    case 2: return ZIP(uint16x8_t, u16);
    case 4: return ZIP(uint32x4_t, u32);
    default: return ZIP(uint64x2_t, u64);
    }
}

VECTOR_INLINE Vector evens(Vector a, Vector b, int size) {
    switch (size) {
    case 1: return vuzp1q_u8(a, b);
    case 2: return (Vector)vuzp1q_u16((uint16x8_t)a, (uint16x8_t)b);
    case 4: return (Vector)vuzp1q_u32((uint32x4_t)a, (uint32x4_t)b);
    default: return (Vector)vuzp1q_u64((uint64x2_t)a, (uint64x2_t)b);
    }
}

#endif

enum { VECTOR = sizeof(Vector) };

#define SPLAT(type)                                                                                \
    {                                                                                              \
        type element, __attribute__((vector_size(VECTOR))) zeros = {0};                            \
        memcpy(&element, from, sizeof element);                                                    \
        return (Vector)(zeros + element);                                                          \
    }

// A vector full of one element.
VECTOR_INLINE Vector splat(const char *from, int size) {
    switch (size) {
    case 1: SPLAT(uint8_t)
    case 2: SPLAT(uint16_t)
    case 4: SPLAT(uint32_t)
    default: SPLAT(uint64_t)
    }
}

VECTOR_INLINE void store(char *to, Vector value) {
    memcpy(to, &value, VECTOR);
}

#endif
