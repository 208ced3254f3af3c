/*
 * Ends a stack where an OpenMP runtime enters the program's work. What lies beyond is only how the
 * work came to be scheduled. Return addresses alone tell that place, so the path cache can too.
 */
#ifndef RUNTIME_CAPTURE_WORK_ENTRY_H
#define RUNTIME_CAPTURE_WORK_ENTRY_H

#include "lib/common/elf/elf_module.h"
#include "lib/runtime/capture/stack.h"

/* For a runtime that lets us call the work: runs `body` under the frame of its creator. */
void work_entry_call(cct_frame creator, void (*body)(void *), void *data);

/* How many such calls are open on this thread. */
extern _Thread_local unsigned work_entry_depth __attribute__((tls_model("initial-exec")));

/* For one that calls the work itself, and tells us what runs: LLVM's. False if we have too many. */
bool work_entry_add_runtime(const struct dl_phdr_info *runtime);
void work_entry_remove_runtime(uintptr_t address);

/* That runtime also calls this library, for device memory, which is no work of the program's. */
void work_entry_add_helper(const struct dl_phdr_info *library);

/*
 * Cuts a walked stack, which is then whole, and gives whether it did. A stack that starts in the
 * runtime may have no frame of the work. Then `exit_frame` is needed: an address in the frame that
 * entered the work, or 0.
 */
bool work_entry_cut(struct stack *stack, uintptr_t exit_frame);

/*
 * For a stack at which such a runtime announces new work: leaves the runtime's frames out of the
 * path. False if the program is about to call that work itself, as it does for `if(0)`.
 */
bool work_entry_hide_runtime(struct stack *stack);

#endif
