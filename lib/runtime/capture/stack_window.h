/*
 * The memory that a lookup in the path cache may read. A broken stack can match a remembered path
 * for a while and then lead anywhere, so each address is held against a window of mapped pages.
 */
#ifndef RUNTIME_CAPTURE_STACK_WINDOW_H
#define RUNTIME_CAPTURE_STACK_WINDOW_H

#include "cct/base/map.h"

/* A whole word can be read at each of `size` addresses from `low` up. */
struct stack_window {
    uintptr_t low;
    uintptr_t size;
};

/* Zeroed, it knows nothing. */
struct known_stacks {
    /* Where the latest lookup started. */
    struct stack_window latest;
    /* The pages that were found readable, so that a known path needs no system call. */
    struct cct_map pages;
};

static inline bool window_has(struct stack_window window, uintptr_t address)
{
    return address - window.low < window.size;
}

/* A window on the live stack whose pointer is `sp`. */
struct stack_window known_stacks_enter(struct known_stacks *known, uintptr_t sp);

/* A window that has `address`, to which a step has led from `window`. Empty if there is none. */
struct stack_window known_stacks_reach(struct known_stacks *known, struct stack_window window,
                                       uintptr_t address);

/*
 * The same for a step of unknown length, which takes nothing from memory. A fiber's frame pointer
 * may lead to the stack that started it, which may be gone by now.
 */
struct stack_window stack_window_at(uintptr_t live, uintptr_t address);

void known_stacks_clear(struct known_stacks *known);

#endif
