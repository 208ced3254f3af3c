/* The client API's way to ask for the current context. */
#include <gpucct/gpucct.h>

#include "lib/runtime/export.h"
#include "lib/runtime/thread.h"

/* Never inlined, even at link time: the origin is this function's caller. */
EXPORTED __attribute__((noinline)) gpucct_handle_t gpucct_context(void)
{
    struct origin origin = ORIGIN_OF_CALLER();
    struct thread *thread = thread_enter();
    if (!thread)
        return GPUCCT_NO_CONTEXT;
    gpucct_handle_t context = capture_context(&thread->capture, &origin);
    thread_leave(thread);
    return context;
}
