/*
 * machine_code.h for x86-64. Instructions have no fixed length, so a match may be a coincidence. A
 * mismatch is certain.
 */
#include "lib/runtime/capture/x86_64_code.h"

#include "lib/runtime/capture/machine_code.h"

#include <string.h>

#if HAVE_FAST_UNWINDER && defined(__x86_64__)
enum {
    WORD = sizeof(uintptr_t),
    /* A conditional jump is 0F, 80 to 8F, and four bytes of distance. */
    JUMP_SIZE = 6,
    LONGEST_CALL = 7,
    DIRECT_CALL = 0xE8,
    DIRECT_CALL_SIZE = 5,
    /* With 2 in the middle field of the ModRM byte that follows. */
    INDIRECT_CALL = 0xFF,
    POP_FP = 0x5D,
    LEAVE = 0xC9,
    FIRST_PUSH = 0x50,
    LAST_PUSH = 0x57,
    PUSH_BYTE = 0x6A,
    PROLOGUE_SIZE = 4,
    LOOKAHEAD = 32,
};

/* Moves `*code` past the literal, if it is there. */
#define SKIP(code, literal) skip(code, literal, sizeof(literal) - 1)

static bool skip(const uint8_t **code, const char *expected, size_t size)
{
    bool is_there = memcmp(*code, expected, size) == 0;
    *code += is_there ? size : 0;
    return is_there;
}

/* With its opcode. `sib` is whatever byte follows. */
static unsigned size_of_indirect_call(unsigned modrm, unsigned sib)
{
    static const unsigned displacements[] = {0, 1, 4, 0};
    unsigned mode = modrm >> 6U;
    bool has_sib = mode != 3 && (modrm & 7U) == 4;
    bool has_no_base = mode == 0 && ((has_sib ? sib : modrm) & 7U) == 5;
    return 2 + has_sib + (has_no_base ? 4 : displacements[mode]);
}

bool code_follows_call(struct probe *probe, uintptr_t pc)
{
    uint8_t bytes[LONGEST_CALL + 1] = {0};
    const uint8_t *end = bytes + LONGEST_CALL;
    /* The call may be the first instruction of a mapping. */
    for (unsigned size = 2; size <= LONGEST_CALL; size++) {
        if (!probe_copy(probe, pc - size, bytes + LONGEST_CALL - size, size))
            return false;
        const uint8_t *call = end - size;
        if (call[0] == DIRECT_CALL ? size == DIRECT_CALL_SIZE
                                   : call[0] == INDIRECT_CALL && (call[1] >> 3U & 7U) == 2 &&
                                         size == size_of_indirect_call(call[1], call[2]))
            return true;
    }
    return false;
}

bool code_returns_from_signal(struct probe *probe, uintptr_t pc)
{
    /* mov $SYS_rt_sigreturn,%rax; syscall */
    static const char expected[] = "\x48\xC7\xC0\x0F\0\0\0\x0F\x05";
    uint8_t bytes[sizeof expected - 1];
    return probe_copy(probe, pc, bytes, sizeof bytes) && memcmp(bytes, expected, sizeof bytes) == 0;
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
        false_return = *(const uintptr_t *)CONTEXT_SP(context);
    }
    return pc == false_return;
}

static bool ends_fcontext(struct probe *probe, uintptr_t pc)
{
    uint8_t bytes[20];
    const uint8_t *code = bytes;
    if (!probe_copy(probe, pc, bytes, sizeof bytes))
        return false;
    /* With a shadow stack, jmp *%rbp and jmp *%rbx come first; and with branch tracking, endbr64.
     */
    SKIP(&code, "\xFF\xE5\xFF\xE3");
    SKIP(&code, "\xF3\x0F\x1E\xFA");
    /* xor %rdi,%rdi; call _exit; hlt */
    return SKIP(&code, "\x48\x31\xFF\xE8") && code[sizeof(int32_t)] == 0xF4;
}

bool code_ends_fiber(struct probe *probe, uintptr_t pc)
{
    return ends_ucontext(pc) || ends_fcontext(probe, pc);
}

/* The linker gives its stubs unwind tables. */
struct frame_rule code_stub_rule(struct probe *probe, uintptr_t pc)
{
    (void)probe, (void)pc;
    return NO_FRAME_RULE;
}

/* call *%rcx; and then add $8,%rsp; ret in 3.12, or pop %rbp; ret later. */
struct frame_rule code_python_trampoline_rule(struct probe *probe, uintptr_t pc)
{
    uint8_t bytes[WORD] = {0};
    const uint8_t *code = bytes;
    probe_copy(probe, pc - 2, bytes, sizeof bytes);
    if (SKIP(&code, "\xFF\xD1\x48\x83\xC4\x08\xC3"))
        return (struct frame_rule){2 * WORD, 0, -WORD, .base = FRAME_FROM_SP};
    if (SKIP(&code, "\xFF\xD1\x5D\xC3"))
        return (struct frame_rule){2 * WORD, -2 * WORD, -WORD, .base = FRAME_FROM_SP};
    return NO_FRAME_RULE;
}

unsigned code_count_jumps(const uint8_t *code, size_t size, const struct frame_program *function)
{
    unsigned jumps = 0;
    for (size_t i = 0; i + JUMP_SIZE <= size; i++) {
        int32_t distance;
        memcpy(&distance, code + i + 2, sizeof distance);
        jumps += code[i] == 0x0F && code[i + 1] >> 4U == 0x8 &&
                 frame_program_has_inside(function,
                                          (uintptr_t)(code + i + JUMP_SIZE) + (uintptr_t)distance);
    }
    return jumps;
}

/* ret, ret $n, and the opcodes of three jumps */
static bool may_leave(uint8_t opcode)
{
    static const char exits[] = "\xC3\xC2\xE9\xEB\xFF";
    return memchr(exits, opcode, sizeof exits - 1) != NULL;
}

static bool is_epilogue(const uint8_t *code)
{
    if (code[0] == POP_FP || code[0] == LEAVE)
        return may_leave(code[1]);
    /* One that never returns ends in ud2, or in a padding of int3 or hlt. */
    return SKIP(&code, "\x0F\x0B") || SKIP(&code, "\xCC\xCC\xCC") || SKIP(&code, "\xF4\xF4\xF4");
}

static bool skip_allocation(const uint8_t **code, uint32_t *size)
{
    size_t operand = SKIP(code, "\x48\x83\xEC") ? 1 : SKIP(code, "\x48\x81\xEC") ? sizeof *size : 0;
    *size = 0;
    memcpy(size, *code, operand);
    *code += operand;
    return operand > 0;
}

enum frame_clue code_frame_clue(uint64_t word, uint32_t *size)
{
    const uint8_t *code = (const uint8_t *)&word;
    /* Assemblers choose between two encodings of the move. */
    if (SKIP(&code, "\x55\x48\x89\xE5") || SKIP(&code, "\x55\x48\x8B\xEC"))
        return CLUE_PROLOGUE;
    if (skip_allocation(&code, size))
        return CLUE_ALLOCATION;
    return is_epilogue(code) ? CLUE_EPILOGUE : CLUE_NONE;
}

/* sub $8,%rsp; and then either "and $-16,%rsp", or a call and "add $8,%rsp". */
bool code_only_aligns(struct probe *probe, uintptr_t at, uintptr_t pc)
{
    uint8_t bytes[13];
    const uint8_t *code = bytes;
    if (pc - at < sizeof bytes || !probe_copy(probe, at, bytes, sizeof bytes) ||
        !SKIP(&code, "\x48\x83\xEC\x08"))
        return false;
    const uint8_t *after_call = code + DIRECT_CALL_SIZE;
    return code[0] == DIRECT_CALL ? SKIP(&after_call, "\x48\x83\xC4\x08")
                                  : SKIP(&code, "\x48\x83\xE4");
}

/* Bytes that cannot be read stay 0, which is none of these instructions. */
struct prologue code_read_prologue(struct probe *probe, uintptr_t at)
{
    uint8_t bytes[LOOKAHEAD + 2 * sizeof(uint64_t)] = {0};
    probe_copy(probe, at, bytes, sizeof bytes);
    const uint8_t *code = bytes + PROLOGUE_SIZE;
    uintptr_t pushes = 0;
    for (; code < bytes + LOOKAHEAD; pushes++) {
        /* This prefix leads to the upper eight registers. */
        const uint8_t *opcode = code + (code[0] == 0x41);
        if (code[0] != PUSH_BYTE && (*opcode < FIRST_PUSH || *opcode > LAST_PUSH))
            break;
        code = opcode + 1 + (code[0] == PUSH_BYTE);
    }
    uint32_t size;
    skip_allocation(&code, &size);
    return (struct prologue){at + (uintptr_t)(code - bytes), pushes * sizeof(uintptr_t) + size};
}

/* mov, or lea, of a whole word at a small negative offset from %rbp */
static bool reaches_local(const uint8_t *code)
{
    return (code[0] == 0x48 || code[0] == 0x4C) &&
           (code[1] == 0x89 || code[1] == 0x8B || code[1] == 0x8D) && (code[2] & 0xC7U) == 0x45 &&
           (code[3] & 0x87U) == 0x80;
}

/* It stops at whatever may end the function, since the next one proves nothing. */
bool code_uses_frame_pointer(struct probe *probe, uintptr_t pc)
{
    uint8_t bytes[LOOKAHEAD + sizeof(uint64_t)] = {0};
    probe_copy(probe, pc, bytes, sizeof bytes);
    for (const uint8_t *code = bytes; code < bytes + LOOKAHEAD; code++) {
        uint64_t word;
        memcpy(&word, code, sizeof word);
        if (reaches_local(code))
            return true;
        if (may_leave(*code) || code_frame_clue(word, &(uint32_t){0}) != CLUE_NONE)
            return false;
    }
    return false;
}
#endif
