/* Finds the call-frame instructions that cover an address. */
#ifndef RUNTIME_CAPTURE_EH_FRAME_H
#define RUNTIME_CAPTURE_EH_FRAME_H

#include "lib/runtime/capture/byte_reader.h"

/* A module's .eh_frame_hdr, and the mapped bytes around it. Nothing outside them is read. */
struct unwind_table {
    const uint8_t *header;
    const uint8_t *start;
    const uint8_t *end;
};

/* One function's entry (FDE), with what it takes from its common entry (CIE). */
struct frame_program {
    uintptr_t function_start;
    uint64_t function_size;
    uint64_t code_alignment;
    uint64_t data_alignment;
    uint64_t return_register;
    struct byte_reader common_instructions;
    struct byte_reader instructions;
};

/* Past the function's first instruction. */
static inline bool frame_program_has_inside(const struct frame_program *function, uintptr_t address)
{
    return address > function->function_start &&
           address - function->function_start < function->function_size;
}

/* False if there is no entry, if it is a signal frame's, or if it uses something rare. */
bool eh_frame_find(const struct unwind_table *table, uintptr_t address,
                   struct frame_program *program);

#endif
