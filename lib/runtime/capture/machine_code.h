/* Recognises a few instructions, at addresses that may be anything. Each architecture has a file.
 */
#ifndef RUNTIME_CAPTURE_MACHINE_CODE_H
#define RUNTIME_CAPTURE_MACHINE_CODE_H

#include "lib/runtime/capture/eh_frame.h"
#include "lib/runtime/capture/frame_rule.h"
#include "lib/runtime/os/probe.h"

/* False for an address that was planted on a stack, since no call could have left it. */
bool code_follows_call(struct probe *probe, uintptr_t pc);

/* Whether a signal handler returns to `pc`. */
bool code_returns_from_signal(struct probe *probe, uintptr_t pc);

/* Whether `pc` is the false return address that makecontext or Boost.Context gives a new stack. */
bool code_ends_fiber(struct probe *probe, uintptr_t pc);

/* For an interrupted frame without unwind tables: the rule of the linker's stubs, or none. */
struct frame_rule code_stub_rule(struct probe *probe, uintptr_t pc);

/* The rule of the trampolines that Python makes for perf, if one returns to `pc`, or none. */
struct frame_rule code_python_trampoline_rule(struct probe *probe, uintptr_t pc);

/* How many conditional jumps in these bytes seem to lead into the middle of `function`. */
unsigned code_count_jumps(const uint8_t *code, size_t size, const struct frame_program *function);

#endif
