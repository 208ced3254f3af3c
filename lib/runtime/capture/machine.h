/*
 * What the unwinders need to know of the processor. Each architecture's header has the same names:
 *
 *   REGISTER_*              DWARF's numbers
 *   CONTEXT_*(context)      the registers in a ucontext_t. The link register has a return address
 *   SIGNAL_CONTEXT_OFFSET   where that lies above the stack pointer when a handler returns
 *   CALLER_SP, CALLER_FP    the caller's registers, in the function that it called
 *   strip_signature         the address in a return address
 *   vector_granules         the value of REGISTER_GRANULES
 */
#ifndef RUNTIME_CAPTURE_MACHINE_H
#define RUNTIME_CAPTURE_MACHINE_H

#include "lib/common/elf/unwinders.h"

#if !HAVE_FAST_UNWINDER
#include "lib/runtime/capture/generic.h"
#elif defined(__aarch64__)
#include "lib/runtime/capture/aarch64.h"
#else
#include "lib/runtime/capture/x86_64.h"
#endif

#endif
