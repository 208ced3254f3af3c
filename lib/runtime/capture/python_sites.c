/* Symbols cannot tell these: most interpreters are stripped, and trampolines are generated. */
#include "lib/runtime/capture/python_sites.h"

#include "lib/runtime/os/library.h"
#include "lib/runtime/os/probe.h"
#include "lib/runtime/python/interpreter.h"

enum {
    /* A conditional jump of x86-64 is 0F, 80 to 8F, and four bytes of distance. */
    JUMP_SIZE = 6,
    /* More than other bytes look like by chance. */
    LEAST_JUMPS = 4,
    CALL_SIZE = 2,
};

/* GCC moves a function's rare blocks away. Only that function jumps into the middle of them. */
static bool is_cold_part_of_eval(const struct frame_program *function)
{
    const uint8_t *code = (const uint8_t *)python.eval_start;
    unsigned jumps = 0;
    for (size_t i = 0; i + JUMP_SIZE <= python.eval_size; i++) {
        if (code[i] != 0x0F || code[i + 1] >> 4U != 0x8)
            continue;
        uintptr_t target =
            python.eval_start + i + JUMP_SIZE + (uintptr_t)python_int((python_object)code, i + 2);
        jumps += target > function->function_start &&
                 target - function->function_start < function->function_size;
    }
    return jumps >= LEAST_JUMPS;
}

bool python_is_eval(const struct unwind_table *table, uintptr_t address)
{
    struct frame_program function;
    return python.layout->minor == 9 &&
           (address - python.eval_start < python.eval_size ||
            (HAVE_FAST_UNWINDER && eh_frame_find(table, address, &function) &&
             is_cold_part_of_eval(&function)));
}

struct frame_rule python_trampoline_rule(uintptr_t pc)
{
    /* call *%rcx; and then add $8,%rsp; ret in 3.12, or pop %rbp; ret later. */
    static const char plain[] = "\xFF\xD1\x48\x83\xC4\x08\xC3";
    static const char with_fp[] = "\xFF\xD1\x5D\xC3";
    enum {
        WORD = sizeof(uintptr_t)
    };
    uintptr_t words[2] = {0};
    uintptr_t start = (pc - CALL_SIZE) / WORD * WORD;
    struct probe probe = {0};
    if (!HAVE_FAST_UNWINDER || !python.layout || !probe_read(&probe, start, &words[0]))
        return (struct frame_rule){0};
    probe_read(&probe, start + WORD, &words[1]);
    const char *code = (const char *)words + (pc - CALL_SIZE - start);
    if (memcmp(code, plain, strlen(plain)) == 0)
        return (struct frame_rule){2 * WORD, 0, FRAME_FROM_SP};
    if (memcmp(code, with_fp, strlen(with_fp)) == 0)
        return (struct frame_rule){2 * WORD, -2 * WORD, FRAME_FROM_SP};
    return (struct frame_rule){0};
}

bool python_starts_stacks(const struct dl_phdr_info *module)
{
    return python.layout && library_is_named(module, "_greenlet.");
}
