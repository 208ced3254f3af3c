/* The work that this thread runs for another context, which then is where its paths begin. */
#ifndef RUNTIME_CAPTURE_HANDOVER_H
#define RUNTIME_CAPTURE_HANDOVER_H

#include "cct/format/frame.h"

struct handover {
    /* 0 for none; from cct_make_handover; or a creator's, which no profile stores as it is. */
    cct_frame frame;
    /*
     * The work lies wholly below this on the stack. A creator's work needs none, since its stack
     * ends at its entry.
     */
    uintptr_t stack_limit;
};

extern _Thread_local struct handover this_handover __attribute__((tls_model("initial-exec")));

/* The creator of this thread, or 0. Its paths do not hang under that. */
extern _Thread_local cct_frame this_thread_creator __attribute__((tls_model("initial-exec")));

#endif
