// Seeded random floats, drawn where functions tend to go wrong.
#include "accuracy/sampling.h"
#include <math.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

// SplitMix64.
uint64_t random_bits(Random *random) {
    uint64_t z = random->state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

int64_t random_between(Random *random, int64_t low, int64_t high) {
    unsigned __int128 count = (__int128)high - low + 1;
    return low + (uint64_t)(random_bits(random) * count >> 64);
}

long double random_uniform(Random *random, long double low, long double high) {
    return low + (high - low) * 0x1p-64L * random_bits(random);
}

double random_near(Random *random, Type type, long double centre, int reach) {
    int shift = random_bits(random) % 4 ? random_between(random, 0, reach) : 0;
    int64_t places = random_between(random, -((int64_t)1 << shift), (int64_t)1 << shift);
    double start = isnan(centre) ? 0 : round_to(type, centre);
    return value_at_rank(type, rank_of_value(type, start) + places);
}

// Where a function overflows, underflows, saturates, or is likely to change its method.
static long double random_threshold(Random *random, Type type) {
    int top = highest_exponent(type), precision = DTYPES[type].precision;
    int edges[] = {top + 1, top + 2, top - 1, top + precision - 2, top + precision - 1, precision};
    long double edge = edges[random_between(random, 0, COUNT(edges) - 1)];
    switch (random_between(random, 0, 9)) {
    case 0: return 1;
    case 1: return ldexpl(1, random_between(random, -top - precision, top + 1));
    case 2: return ldexpl(random_between(random, 32, 63), random_between(random, -12, 3));
    case 3: return random_between(random, 1, 400) / 10.0L;
    case 4: return edge;
    case 5: return edge * M_LN2l / random_between(random, 1, 2);
    case 6: return sqrtl(edge * M_LN2l * random_between(random, 1, 2));
    case 7: return random_between(random, 1, 4 << random_between(random, 0, 9)) * M_LN2l / 2;
    case 8: return ldexpl(M_SQRT2l, random_between(random, -3, 2)) - random_between(random, 0, 1);
    default: return random_between(random, 1, 4LL << random_between(random, 0, 40)) * M_PI_4l;
    }
}

static double random_size(Random *random, Type type) {
    int precision = DTYPES[type].precision;
    switch (random_between(random, 0, 7)) {
    case 0: return real_of_bits(type, random_between(random, 0, bits_of_real(type, INFINITY)));
    case 1: return ldexp(random_uniform(random, 1, 2), random_between(random, -precision, 0));
    case 2: return ldexp(random_uniform(random, 1, 2), random_between(random, 0, precision + 8));
    case 3: return random_uniform(random, 0, highest_exponent(type) + precision);
    case 4: return random_uniform(random, 0, 1 << random_between(random, 0, 5));
    case 5: return random_uniform(random, 0, 2);
    default: return random_near(random, type, random_threshold(random, type), precision - 4);
    }
}

double random_real(Random *random, Type type) {
    double size = round_to(type, random_size(random, type));
    return random_bits(random) & 1 ? -size : size;
}

uint64_t special_bits(Type type, int index) {
    static const double ROUND[] = {0, INFINITY, NAN, 0.5, 1, 1.5, 2, 3, 10};
    uint64_t infinity = bits_of_real(type, INFINITY), one = bits_of_real(type, 1);
    uint64_t normal = (uint64_t)1 << (DTYPES[type].precision - 1);
    uint64_t last_odd = bits_of_real(type, 2 * normal - 1);
    uint64_t edges[] = {1,       normal - 1, normal,       one - 1,
                        one + 1, last_odd,   infinity - 1, infinity + 1};
    _Static_assert(2 * (COUNT(ROUND) + COUNT(edges)) == SPECIAL_COUNT, "each has both signs");
    int which = index / 2;
    uint64_t size =
        which < COUNT(ROUND) ? bits_of_real(type, ROUND[which]) : edges[which - COUNT(ROUND)];
    return size | (uint64_t)(index % 2) << (bits_of(type) - 1);
}
