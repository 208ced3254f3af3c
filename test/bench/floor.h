/*
 * The least that an exact capture could cost: it is told the path and where each return address
 * lies, and only loads and compares those. Both functions are inlined into one leaf.
 */
#ifndef BENCH_FLOOR_H
#define BENCH_FLOOR_H

#include "test/bench/peers.h"

#include <stdbool.h>
#include <stddef.h>

/* A path's slots end in one that expects this, which no stack holds. */
#define FLOOR_END 0xFEDCBA987655

struct floor_slot {
    uint64_t offset : 16;
    uint64_t address : 48;
};

__attribute__((always_inline)) static inline void floor_survey(struct floor_slot *slots)
{
    const uintptr_t *base = __builtin_dwarf_cfa();
    unw_context_t context;
    unw_cursor_t cursor;
    unw_word_t pc;
    unw_word_t sp;
    unw_getcontext(&context);
    unw_init_local(&cursor, &context);
    while (unw_step(&cursor) > 0 && unw_get_reg(&cursor, UNW_REG_IP, &pc) == 0 && pc &&
           unw_get_reg(&cursor, UNW_REG_SP, &sp) == 0) {
        const uintptr_t *slot = (const uintptr_t *)sp - 1;
        while (*slot != pc)
            slot--;
        if (slot >= base)
            *slots++ = (struct floor_slot){(uint16_t)(slot - base), pc & 0xFFFFFFFFFFFF};
    }
    *slots = (struct floor_slot){0, FLOOR_END};
}

__attribute__((always_inline)) static inline bool floor_matches(const struct floor_slot *slots)
{
    const uintptr_t *base = __builtin_dwarf_cfa();
    for (;; slots += 8) {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++) {
            if (base[slots[i].offset] != slots[i].address)
                return slots[i].address == FLOOR_END;
        }
    }
}

#endif
