/* Frames of every ordinary shape, built as a library by several compilers with several options. */
#include "test/runtime/capture/hop.h"

#include <alloca.h>
#include <stdalign.h>
#include <stddef.h>

#define HOP(name)                                                                                  \
    int name(const struct hop *rest, int size);                                                    \
    int name(const struct hop *rest, int size)

HOP(hop_0)
{
    return NEXT_HOP(rest, size);
}

/* A large frame. */
HOP(hop_1)
{
    char room[9000];
    KEEP(room);
    return NEXT_HOP(rest, size);
}

/* Leaves stale return addresses of earlier routes in the stack that it takes. */
HOP(hop_2)
{
    char *room = alloca((size_t)size);
    KEEP(room);
    return NEXT_HOP(rest, size);
}

HOP(hop_3)
{
    alignas(128) char room[128];
    KEEP(room);
    return NEXT_HOP(rest, size);
}

/* Realigned and resized at once, for which gcc keeps the frame's address in the frame. */
HOP(hop_4)
{
    alignas(64) char room[64];
    char *more = alloca((size_t)size);
    KEEP(room);
    KEEP(more);
    return NEXT_HOP(rest, size);
}

/* Keeps so many values across the call that the frame pointer's register is used for one. */
HOP(hop_5)
{
    static volatile int source[6];
    int kept[] = {source[0], source[1], source[2], source[3], source[4], source[5]};
    int result = NEXT_HOP(rest, size);
    return ((((((result ^ kept[0]) * 3 ^ kept[1]) + 5) ^ kept[2]) + kept[3]) / 3 ^ kept[4]) +
           kept[5] - 1;
}

/* Has an early return, after which the unwind table restores a remembered state. */
HOP(hop_6)
{
    char room[200];
    KEEP(room);
    if (__builtin_expect(size < 0, 1))
        return size;
    return NEXT_HOP(rest, size) + (rest != NULL);
}

__attribute__((noinline)) static int recurse(const struct hop *rest, int size, int levels)
{
    int result = levels ? recurse(rest, size, levels - 1) : NEXT_HOP(rest, size);
    KEEP(&result);
    return result;
}

HOP(hop_7)
{
    return recurse(rest, size, 3) + 1;
}
