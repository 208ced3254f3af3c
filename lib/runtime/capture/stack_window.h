/*
 * The memory that a lookup in the path cache may read. A broken stack can match a remembered path
 * for a while and then lead anywhere, so addresses are held against the pages known to be mapped.
 */
#ifndef RUNTIME_CAPTURE_STACK_WINDOW_H
#define RUNTIME_CAPTURE_STACK_WINDOW_H

#include "cct/base/map.h"
#include "lib/runtime/capture/thread_stack.h"

/* Zeroed, it knows nothing. */
struct stack_window {
    /* A whole word can be read at each address from `low` up to `limit`, on the latest stack. */
    uintptr_t low;
    uintptr_t limit;
    /* That holds for so many stack pointers from `low` up: on a fiber's stack, for one. */
    uintptr_t entries;
    struct thread_stack own;
    /*
     * Other stacks' pages that were found readable, so that a known path needs no system call. Such
     * a stack may give way to a smaller one, so a page counts only for the same stack pointer.
     */
    struct cct_map pages;
};

static inline bool stack_window_has(const struct stack_window *window, uintptr_t address)
{
    return address >= window->low && address < window->limit;
}

static inline bool stack_window_serves(const struct stack_window *window, uintptr_t sp)
{
    return sp - window->low < window->entries;
}

/* Moves the window to the live stack whose pointer is `sp`. */
void stack_window_move(struct stack_window *window, uintptr_t sp);

/* Whether a word above the window can be read. The window grows towards it. */
bool stack_window_reach(struct stack_window *window, uintptr_t address);

/*
 * The same after a long step, for which nothing remembered counts. A fiber's frame pointer may lead
 * to the stack that started it, which may be gone by now.
 */
bool stack_window_reach_afresh(const struct stack_window *window, uintptr_t address);

void stack_window_clear(struct stack_window *window);

#endif
