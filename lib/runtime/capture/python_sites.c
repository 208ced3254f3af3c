/* Symbols cannot tell these: most interpreters are stripped, and trampolines are generated. */
#include "lib/runtime/capture/python_sites.h"

#include "lib/runtime/capture/machine_code.h"
#include "lib/runtime/os/library.h"
#include "lib/runtime/python/interpreter.h"

enum {
    /* More than other bytes look like by chance. */
    LEAST_JUMPS = 4
};

/* GCC moves a function's rare blocks away. Only that function jumps into the middle of them. */
static bool is_cold_part_of_eval(const struct frame_program *function)
{
    return code_count_jumps((const uint8_t *)python.eval_start, python.eval_size, function) >=
           LEAST_JUMPS;
}

bool python_is_eval(const struct unwind_table *table, uintptr_t address)
{
    struct frame_program function;
    return python.layout->minor == 9 &&
           (address - python.eval_start < python.eval_size ||
            (eh_frame_find(table, address, &function) && is_cold_part_of_eval(&function)));
}

struct frame_rule python_trampoline_rule(uintptr_t pc)
{
    return python.layout ? code_python_trampoline_rule(&(struct probe){0}, pc) : NO_FRAME_RULE;
}

bool python_starts_stacks(const struct dl_phdr_info *module)
{
    return python.layout && library_is_named(module, "_greenlet.");
}
