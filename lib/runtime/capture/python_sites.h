/* The native frames that a Python interpreter has on the stack. */
#ifndef RUNTIME_CAPTURE_PYTHON_SITES_H
#define RUNTIME_CAPTURE_PYTHON_SITES_H

#include "lib/runtime/capture/frame_rule.h"

#include <link.h>

/* Whether the interpreter's code at `address` runs a Python frame. Only 3.9 needs to know. */
bool python_is_eval(const struct unwind_table *table, uintptr_t address);

/* The rule of a trampoline of `-X perf` that `pc` returns to; FRAME_UNUSUAL if there is none. */
struct frame_rule python_trampoline_rule(uintptr_t pc);

/* Above a greenlet's first frame the stack holds whatever its starter, or another, left there. */
bool python_starts_stacks(const struct dl_phdr_info *module);

#endif
