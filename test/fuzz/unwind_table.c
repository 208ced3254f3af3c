/* Takes an .eh_frame_hdr with its .eh_frame, and asks for rules inside the functions it lists. */
#include "test/fuzz/target.h"

#include "lib/runtime/capture/frame_rule.h"

#include <assert.h>
#include <string.h>

enum {
    /* As linkers lay the header out. */
    FIRST_ENTRY = 12,
    ENTRY_SIZE = 8,
    MAX_FUNCTIONS = 16,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const intptr_t distances[] = {-1, 0, 5, 70, INT32_MAX - 1};
    const struct unwind_table table = {data, data, data + size};
    for (size_t i = 0; i < MAX_FUNCTIONS && FIRST_ENTRY + (i + 1) * ENTRY_SIZE <= size; i++) {
        int32_t function;
        memcpy(&function, data + FIRST_ENTRY + i * ENTRY_SIZE, sizeof function);
        for (size_t k = 0; k < sizeof distances / sizeof *distances; k++) {
            uintptr_t address = (uintptr_t)data + (uintptr_t)(function + distances[k]);
            struct frame_rule rule = frame_rule_at(&table, address);
            /* The walk reads the stack by these without looking at them again. */
            assert(rule.base <= FRAME_OUTERMOST);
            assert((rule.base != FRAME_FROM_SP && rule.base != FRAME_FROM_FP) ||
                   rule.fp_offset <= 0);
        }
    }
    return 0;
}
