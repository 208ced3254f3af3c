/* Captures where a region, a task or a thread is made. It needs no slot, and opens no profile. */
#ifndef RUNTIME_THREAD_CREATION_H
#define RUNTIME_THREAD_CREATION_H

#include "lib/runtime/capture/capture.h"

/* As capture_creator, on the calling thread. It keeps errno. */
cct_frame creation_capture(const struct creation *creation);

#endif
