/* Where a capture starts: the caller of the function that the program or the driver called. */
#ifndef RUNTIME_CAPTURE_ORIGIN_H
#define RUNTIME_CAPTURE_ORIGIN_H

#include "lib/runtime/capture/frame_rule.h"

/* The caller's registers as they will be on return. Without rules, only `pc` is known. */
struct origin {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t fp;
};

/* No code has such an address, so a fiber's library may use one as the first return address. */
static inline bool is_poison(uintptr_t pc)
{
    return (uint64_t)pc >> 48U == 0xDEAD;
}

/* A word that is saved where a return address belongs, as a walk takes it. */
static inline uintptr_t return_address_in(uintptr_t word)
{
    return is_poison(word) ? word : strip_signature(word);
}

/* Use in the entry function itself. Asking for its frame address makes it save the caller's there.
 */
#define ORIGIN_OF_CALLER()                                                                         \
    ((struct origin){                                                                              \
        strip_signature((uintptr_t)__builtin_extract_return_addr(__builtin_return_address(0))),    \
        CALLER_SP(), CALLER_FP()})

#endif
