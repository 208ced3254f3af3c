/* Reads the instructions of aarch64, which are all of one size. */
#ifndef RUNTIME_CAPTURE_AARCH64_CODE_H
#define RUNTIME_CAPTURE_AARCH64_CODE_H

#include "lib/runtime/os/probe.h"

enum {
    INSTRUCTION_SIZE = sizeof(uint32_t)
};

/* 0, which is no instruction, if there can be none at `address`. */
static inline uint32_t instruction_at(struct probe *probe, uintptr_t address)
{
    uint32_t instruction = 0;
    if (address % INSTRUCTION_SIZE == 0)
        probe_copy(probe, address, (uint8_t *)&instruction, sizeof instruction);
    return instruction;
}

/* The signed field of `bits` bits from bit `lowest` up. */
static inline int32_t instruction_field(uint32_t instruction, unsigned lowest, unsigned bits)
{
    uint32_t sign = 1U << (bits - 1);
    return (int32_t)((instruction >> lowest & (2 * sign - 1)) ^ sign) - (int32_t)sign;
}

/* bl; blr; and blraa and its kin */
static inline bool instruction_calls(uint32_t instruction)
{
    return (instruction & 0xFC000000U) == 0x94000000U || (instruction & 0xFEFFF000U) == 0xD63F0000U;
}

#endif
