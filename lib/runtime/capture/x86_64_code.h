/* The instructions of x86-64 that build a frame and take it down. */
#ifndef RUNTIME_CAPTURE_X86_64_CODE_H
#define RUNTIME_CAPTURE_X86_64_CODE_H

#include "lib/runtime/os/probe.h"

/* What the code that precedes a return address says of the frame that it has built. */
enum frame_clue {
    CLUE_NONE,
    /* push %rbp; mov %rsp,%rbp */
    CLUE_PROLOGUE,
    /* The frame pointer is restored and the function is left, so what follows may be another. */
    CLUE_EPILOGUE,
    /* sub $size,%rsp */
    CLUE_ALLOCATION,
};

/* `word` has the eight bytes from some address on, the first of them lowest. */
enum frame_clue code_frame_clue(uint64_t word, uint32_t *size);

/* Whether the allocation at `at` only aligns the stack, for a call other than the one before `pc`.
 */
bool code_only_aligns(struct probe *probe, uintptr_t at, uintptr_t pc);

struct prologue {
    uintptr_t end;
    /* What it pushes and allocates below the frame pointer. */
    uintptr_t frame_size;
};

/* For a CLUE_PROLOGUE at `at`. */
struct prologue code_read_prologue(struct probe *probe, uintptr_t at);

/* Whether the next few instructions reach a local through the frame pointer. */
bool code_uses_frame_pointer(struct probe *probe, uintptr_t pc);

#endif
