/* Hops that leave the ordinary chain of calls. */
#ifndef UNWIND_DETOURS_H
#define UNWIND_DETOURS_H

#include "test/runtime/capture/hop.h"

int through_libc(const struct hop *rest, int size);
int through_context(const struct hop *rest, int size);
int through_signal(const struct hop *rest, int size);
int through_alternate_stack(const struct hop *rest, int size);

/* Spins in `spin` until a timer interrupts it, at whatever instruction. */
int through_timer(const struct hop *rest, int size);
extern struct hop spin[2];

void detours_install(void);

#endif
