/* Recognises nothing, for the architectures that have only libunwind. */
#include "lib/runtime/capture/frame_pointer.h"
#include "lib/runtime/capture/machine_code.h"

#if !HAVE_FAST_UNWINDER
bool code_follows_call(struct probe *probe, uintptr_t pc)
{
    (void)probe, (void)pc;
    return true;
}

bool code_returns_from_signal(struct probe *probe, uintptr_t pc)
{
    (void)probe, (void)pc;
    return false;
}

bool code_ends_fiber(struct probe *probe, uintptr_t pc)
{
    (void)probe, (void)pc;
    return false;
}

struct frame_rule code_stub_rule(struct probe *probe, uintptr_t pc)
{
    (void)probe, (void)pc;
    return NO_FRAME_RULE;
}

struct frame_rule code_python_trampoline_rule(struct probe *probe, uintptr_t pc)
{
    (void)probe, (void)pc;
    return NO_FRAME_RULE;
}

unsigned code_count_jumps(const uint8_t *code, size_t size, const struct frame_program *function)
{
    (void)code, (void)size, (void)function;
    return 0;
}

struct frame_rule frame_pointer_rule(struct walk *walk, const struct origin *frame)
{
    (void)walk, (void)frame;
    return NO_FRAME_RULE;
}
#endif
