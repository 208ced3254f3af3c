/* The processor's own comparison and exchange of 16 bytes. */
#include "cct/base/pair.h"

#include <string.h>

__extension__ typedef unsigned __int128 __attribute__((may_alias)) wide;

/* Compilers assume an x86-64 from before that instruction. */
#ifdef __x86_64__
__attribute__((target("cx16")))
#endif
bool cct_pair_replace(struct cct_shared_pair *shared, struct cct_pair expected,
                      struct cct_pair desired)
{
    wide before;
    wide after;
    memcpy(&before, &expected, sizeof before);
    memcpy(&after, &desired, sizeof after);
    return __sync_bool_compare_and_swap((wide *)shared, before, after);
}
