/* Walks the stack with libunwind, which is loaded privately at run time. */
#ifndef RUNTIME_CAPTURE_LIBUNWIND_WALK_H
#define RUNTIME_CAPTURE_LIBUNWIND_WALK_H

#include "lib/runtime/capture/stack.h"

/*
 * Takes the loader's lock, so call it before any walk and with no lock held. A source calls it as
 * its driver starts: the first operation may come from a thread that a constructor is waiting for.
 * Safe to repeat.
 */
void libunwind_load(void);

/* Without the library, keeps the frames that `stack` already has and calls them partial. */
enum walk_result libunwind_walk(struct stack *stack, struct sites *sites,
                                const struct origin *origin);

#endif
