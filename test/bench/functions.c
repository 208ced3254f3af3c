/* A library of 256 functions, of which stacks are made. It is built once for each TABLE. */
#include "test/bench/routes.h"

#include <alloca.h>

/* The comment in each keeps the compiler from folding equal functions into one. */
#define PLAIN(name, bytes)                                                                         \
    static int name(const struct hop *rest, int size)                                              \
    {                                                                                              \
        char room[bytes];                                                                          \
        __asm__ volatile("# " #name : : "r"(room) : "memory");                                     \
        return NEXT_HOP(rest, size);                                                               \
    }
/* Two values outlive the call, so the frame pointer's register is saved and put to other use. */
#define SAVING(name, bytes)                                                                        \
    static int name(const struct hop *rest, int size)                                              \
    {                                                                                              \
        char room[bytes];                                                                          \
        __asm__ volatile("# " #name : : "r"(room) : "memory");                                     \
        int result = NEXT_HOP(rest, size);                                                         \
        __asm__ volatile("" : : "r"(rest), "r"(size));                                             \
        return result;                                                                             \
    }
#define RESIZED(name, bytes)                                                                       \
    static int name(const struct hop *rest, int size)                                              \
    {                                                                                              \
        char *room = alloca((size_t)size + (bytes));                                               \
        __asm__ volatile("# " #name : : "r"(room) : "memory");                                     \
        return NEXT_HOP(rest, size);                                                               \
    }
#define WITH_ARRAY(name, bytes)                                                                    \
    static int name(const struct hop *rest, int size)                                              \
    {                                                                                              \
        char room[size + (bytes)];                                                                 \
        __asm__ volatile("# " #name : : "r"(room) : "memory");                                     \
        return NEXT_HOP(rest, size);                                                               \
    }
#define ENTRY(name, bytes) {name},

/* clang-format off */
#define EIGHT(P, S, R, n)                                                                          \
    P(n##0, 8) S(n##1, 24) P(n##2, 40) P(n##3, 72) S(n##4, 104) P(n##5, 168) P(n##6, 264) R(n##7, 8)
#define SIXTY_FOUR(P, S, R, n)                                                                     \
    EIGHT(P, S, R, n##a) EIGHT(P, S, R, n##b) EIGHT(P, S, R, n##c) EIGHT(P, S, R, n##d)            \
    EIGHT(P, S, R, n##e) EIGHT(P, S, R, n##f) EIGHT(P, S, R, n##g) EIGHT(P, S, R, n##h)
#define ALL(P, S, R)                                                                               \
    SIXTY_FOUR(P, S, R, w) SIXTY_FOUR(P, S, R, x) SIXTY_FOUR(P, S, R, y) SIXTY_FOUR(P, S, R, z)
/* clang-format on */

#ifndef TABLE
#define TABLE first_library
#endif

#ifdef ONLY_ARRAYS
ALL(WITH_ARRAY, WITH_ARRAY, WITH_ARRAY)
#else
ALL(PLAIN, SAVING, RESIZED)
#endif
__attribute__((visibility("default")))
const struct hop TABLE[FUNCTIONS_IN_LIBRARY] = {ALL(ENTRY, ENTRY, ENTRY)};
