/* machine.h for aarch64, where a function saves its return address where it likes, and signs it. */
#ifndef RUNTIME_CAPTURE_AARCH64_H
#define RUNTIME_CAPTURE_AARCH64_H

#include <signal.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <ucontext.h>

enum {
    REGISTER_FP = 29,
    REGISTER_RETURN = 30,
    REGISTER_SP = 31,
    /* VG, the length of SVE's vectors in words, by which a frame that holds some is measured. */
    REGISTER_GRANULES = 46,
    HAS_LINK_REGISTER = 1,
    SIGNAL_CONTEXT_OFFSET = sizeof(siginfo_t),
};

#define CONTEXT_PC(context) (context).uc_mcontext.pc
#define CONTEXT_SP(context) (context).uc_mcontext.sp
#define CONTEXT_FP(context) (context).uc_mcontext.regs[REGISTER_FP]
#define CONTEXT_LINK(context) (context).uc_mcontext.regs[REGISTER_RETURN]

/* Clang's __builtin_dwarf_cfa gives the frame pointer here. */
#ifdef __clang__
#define CALLER_SP() ((uintptr_t)__builtin_sponentry())
#else
#define CALLER_SP() ((uintptr_t)__builtin_dwarf_cfa())
#endif
#define CALLER_FP() (*(const uintptr_t *)__builtin_frame_address(0))

/* xpaclri strips a signature of either key. A processor that cannot sign takes it for a no-op. */
static inline uintptr_t strip_signature(uintptr_t address)
{
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint 7" : "+r"(link));
    return link;
}

static inline uint64_t vector_granules(void)
{
    int setting = prctl(PR_SVE_GET_VL);
    return setting < 0 ? 0 : ((unsigned)setting & PR_SVE_VL_LEN_MASK) / sizeof(uint64_t);
}

#endif
