/* Seeded random numbers, the same on every machine. */
#ifndef TEST_RANDOM_H
#define TEST_RANDOM_H

#include "cct/base/hash.h"

static inline uint64_t random_next(uint64_t *seed)
{
    return cct_hash_word(1, ++*seed);
}

static inline uint32_t random_below(uint64_t *seed, uint32_t limit)
{
    return (uint32_t)((random_next(seed) >> 32U) * limit >> 32U);
}

#endif
