/*
 * Tells when a code object has been freed, since the next one often gets its very address.
 *
 * Addresses share a fixed number of counters. One that is watched rises whenever a code object with
 * one of its addresses is freed. So what was learnt of a code object holds while its counter stays.
 */
#ifndef RUNTIME_PYTHON_CODE_LIVES_H
#define RUNTIME_PYTHON_CODE_LIVES_H

#include "lib/runtime/python/layout.h"

#include <stdatomic.h>

typedef uint16_t code_counter;

/* Rises after any counter has. Read it before them: while it stays, they need not be read again. */
extern _Atomic uint64_t code_epoch;

/* `code` is running on this thread. */
code_counter code_watch(python_object code);
uint64_t code_deaths(code_counter counter);

/* For the interpreter's end, which frees code objects in other ways too. */
void code_lives_end(void);

#endif
