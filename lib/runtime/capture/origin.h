/* Where a capture starts: the caller of the function that the program or the driver called. */
#ifndef RUNTIME_CAPTURE_ORIGIN_H
#define RUNTIME_CAPTURE_ORIGIN_H

#include "lib/runtime/capture/frame_rule.h"

/* The caller's registers as they will be on return. The libunwind walk needs only `pc`. */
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

/* Use in the entry function itself. Asking for its frame address makes it save the caller's there.
 */
#if HAVE_FAST_UNWINDER
#define ORIGIN_OF_CALLER()                                                                         \
    ((struct origin){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(),     \
                     *(const uintptr_t *)__builtin_frame_address(0)})
#else
#define ORIGIN_OF_CALLER()                                                                         \
    ((struct origin){.pc = (uintptr_t)__builtin_extract_return_addr(__builtin_return_address(0))})
#endif

#endif
