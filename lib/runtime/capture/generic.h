/* machine.h for the architectures that have only libunwind. No rule is made, so none is followed.
 */
#ifndef RUNTIME_CAPTURE_GENERIC_H
#define RUNTIME_CAPTURE_GENERIC_H

#include <stdint.h>
#include <ucontext.h>

enum {
    REGISTER_FP,
    REGISTER_SP,
    REGISTER_RETURN,
    REGISTER_GRANULES,
    HAS_LINK_REGISTER = 0,
    SIGNAL_CONTEXT_OFFSET = 0,
};

#define CONTEXT_PC(context) (context).uc_flags
#define CONTEXT_SP CONTEXT_PC
#define CONTEXT_FP CONTEXT_PC
#define CONTEXT_LINK CONTEXT_PC

#define CALLER_SP() 0
#define CALLER_FP() 0

static inline uintptr_t strip_signature(uintptr_t address)
{
    return address;
}

static inline uint64_t vector_granules(void)
{
    return 0;
}

#endif
