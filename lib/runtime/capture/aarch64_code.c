/* machine_code.h for aarch64. The encodings are those of Arm's reference manual. */
#include "lib/runtime/capture/aarch64_code.h"

#include "lib/runtime/capture/frame_pointer.h"
#include "lib/runtime/capture/machine_code.h"

#include <string.h>

#if HAVE_FAST_UNWINDER && defined(__aarch64__)
enum {
    /* adrp, ldr, add and br; and bti and autia1716, if they are asked for. */
    LONGEST_STUB = 6
};

#define MATCHES(probe, at, ...)                                                                    \
    matches(probe, at, (const uint32_t[]){__VA_ARGS__},                                            \
            sizeof((const uint32_t[]){__VA_ARGS__}) / INSTRUCTION_SIZE)

static bool matches(struct probe *probe, uintptr_t at, const uint32_t *expected, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (instruction_at(probe, at + i * INSTRUCTION_SIZE) != expected[i])
            return false;
    }
    return true;
}

bool code_follows_call(struct probe *probe, uintptr_t pc)
{
    return instruction_calls(instruction_at(probe, pc - INSTRUCTION_SIZE));
}

/* mov x8, #SYS_rt_sigreturn; svc #0 */
bool code_returns_from_signal(struct probe *probe, uintptr_t pc)
{
    return MATCHES(probe, pc, 0xD2801168, 0xD4000001);
}

static void never_run(void)
{
}

static bool ends_ucontext(uintptr_t pc)
{
    static _Atomic uintptr_t false_return;
    if (!false_return) {
        uintptr_t stack[32] = {0};
        ucontext_t context = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};
        makecontext(&context, never_run, 0);
        false_return = CONTEXT_LINK(context);
    }
    return pc == false_return;
}

/* Boost.Context's follows the ret of make_fcontext, and is mov x0, #0; bl _exit. */
bool code_ends_fiber(struct probe *probe, uintptr_t pc)
{
    return ends_ucontext(pc) || (MATCHES(probe, pc - INSTRUCTION_SIZE, 0xD65F03C0, 0xD2800000) &&
                                 code_follows_call(probe, pc + (uintptr_t)2 * INSTRUCTION_SIZE));
}

/* A stub ends in br x17, and leaves the stack alone. The first, which binds lazily, pushes. */
struct frame_rule code_stub_rule(struct probe *probe, uintptr_t pc)
{
    const uint32_t jump = 0xD61F0220;
    const uint32_t push = 0xA9BF7BF0;
    uintptr_t end = pc;
    while (instruction_at(probe, end) != jump) {
        end += INSTRUCTION_SIZE;
        if (end - pc == (uintptr_t)LONGEST_STUB * INSTRUCTION_SIZE)
            return NO_FRAME_RULE;
    }
    /* ldr x17, [x16, #offset], with one or two instructions between it and the jump */
    uintptr_t load = end - (uintptr_t)2 * INSTRUCTION_SIZE;
    load -= (instruction_at(probe, load) & 0xFFC003FFU) == 0xF9400211U ? 0 : INSTRUCTION_SIZE;
    uintptr_t before = load - (uintptr_t)2 * INSTRUCTION_SIZE;
    if ((instruction_at(probe, load) & 0xFFC003FFU) != 0xF9400211U || pc < before)
        return NO_FRAME_RULE;
    bool has_pushed = pc > before && instruction_at(probe, before) == push;
    return (struct frame_rule){has_pushed ? FRAME_RECORD_SIZE : 0, .base = FRAME_FROM_SP};
}

/* mov x29, sp; blr x3; ldp x29, x30, [sp], #16 */
struct frame_rule code_python_trampoline_rule(struct probe *probe, uintptr_t pc)
{
    struct frame_rule rule = frame_record_rule(FRAME_RECORD_SIZE);
    rule.base = FRAME_FROM_SP;
    return MATCHES(probe, pc - (uintptr_t)2 * INSTRUCTION_SIZE, 0x910003FD, 0xD63F0060, 0xA8C17BFD)
               ? rule
               : NO_FRAME_RULE;
}

/* Conditional branches reach only a megabyte, so a far one goes through a plain b. */
unsigned code_count_jumps(const uint8_t *code, size_t size, const struct frame_program *function)
{
    unsigned jumps = 0;
    for (size_t i = 0; i + INSTRUCTION_SIZE <= size; i += INSTRUCTION_SIZE) {
        uint32_t instruction;
        memcpy(&instruction, code + i, sizeof instruction);
        intptr_t distance = (intptr_t)instruction_field(instruction, 0, 26) * INSTRUCTION_SIZE;
        jumps += (instruction & 0xFC000000U) == 0x14000000U &&
                 frame_program_has_inside(function, (uintptr_t)(code + i) + (uintptr_t)distance);
    }
    return jumps;
}
#endif
