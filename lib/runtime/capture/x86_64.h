/* machine.h for x86-64, where a call pushes its return address. */
#ifndef RUNTIME_CAPTURE_X86_64_H
#define RUNTIME_CAPTURE_X86_64_H

#include <stdint.h>
#include <ucontext.h>

enum {
    REGISTER_FP = 6,
    REGISTER_SP = 7,
    REGISTER_RETURN = 16,
    REGISTER_GRANULES = INT32_MAX,
    HAS_LINK_REGISTER = 0,
    SIGNAL_CONTEXT_OFFSET = 0,
};

#define CONTEXT_PC(context) (context).uc_mcontext.gregs[REG_RIP]
#define CONTEXT_SP(context) (context).uc_mcontext.gregs[REG_RSP]
#define CONTEXT_FP(context) (context).uc_mcontext.gregs[REG_RBP]
#define CONTEXT_LINK CONTEXT_PC

#define CALLER_SP() ((uintptr_t)__builtin_dwarf_cfa())
#define CALLER_FP() (*(const uintptr_t *)__builtin_frame_address(0))

static inline uintptr_t strip_signature(uintptr_t address)
{
    return address;
}

static inline uint64_t vector_granules(void)
{
    return 0;
}

#endif
