/* Gives a thread its ring at its first call. */
#include "lib/source/cuda/open_calls.h"

PLACE_SLOT_LOCAL(open_calls_of);

struct open_calls *open_calls_make(const struct driver_call *call)
{
    struct thread *thread = call->role == CALL_OPERATES ? thread_enter_or_drop() : thread_enter();
    if (!thread)
        return NULL;
    struct open_calls *calls = open_calls_of(thread);
    if (!calls->ring)
        calls->ring = cct_arena_alloc(&thread->arena, MAX_OPEN_CALLS * sizeof *calls->ring);
    if (!calls->ring)
        process_lose(CCT_LOSS_DROPPED, 1);
    thread_leave(thread);
    return calls->ring ? calls : NULL;
}
