/* Copies between structs that begin with their size, and may be of different releases. */
#include "lib/api/arguments.h"

#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

enum {
    /* A larger size was never set. */
    MAX_STRUCT_SIZE = 4096
};

static bool has_sound_size(const void *theirs, size_t first_size)
{
    return *(const size_t *)theirs >= first_size && *(const size_t *)theirs <= MAX_STRUCT_SIZE;
}

int struct_take(void *ours, size_t size, const void *theirs, size_t first_size)
{
    memset(ours, 0, size);
    if (!theirs)
        return 0;
    if (!has_sound_size(theirs, first_size))
        return -EINVAL;
    size_t their_size = *(const size_t *)theirs;
    for (size_t i = size; i < their_size; i++) {
        if (((const unsigned char *)theirs)[i])
            return -E2BIG;
    }
    memcpy(ours, theirs, MIN(size, their_size));
    return 0;
}

int struct_give(void *theirs, size_t first_size, const void *ours, size_t size)
{
    if (!theirs || !has_sound_size(theirs, first_size))
        return -EINVAL;
    size_t their_size = *(const size_t *)theirs;
    memset(theirs, 0, their_size);
    memcpy(theirs, ours, MIN(size, their_size));
    *(size_t *)theirs = their_size;
    return 0;
}
