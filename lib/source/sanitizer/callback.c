/* Gives an operation that no call accounts for its context, and the name of the call around it. */
#include "lib/source/sanitizer/callback.h"

_Thread_local struct surroundings surroundings;
_Atomic bool driver_calls_are_reported;

struct open_call *counted_call(void)
{
    struct open_call *open = call_innermost();
    return open && open->call->role == CALL_OPERATES ? open : NULL;
}

static const char *outermost_call(void)
{
    if (surroundings.runtime.depth > 0)
        return surroundings.runtime.outermost;
    return surroundings.driver.depth > 0 ? surroundings.driver.outermost : "";
}

struct tally *callback_tally(const struct callback *callback, struct operation operation)
{
    const struct open_call *open = counted_call();
    operation.api = open ? open->call->name : outermost_call();
    operation.qualifiers.ranges = open ? open->details.qualifiers.ranges : 0;
    operation.qualifiers.traits |= CCT_TIMELESS;
    if (open)
        return tally_in(open->context, &operation);
    struct tally *tally = tally_here(&callback->origin, &operation);
    if (tracing)
        trace_instant(tally);
    return tally;
}

struct tally *callback_count(const struct callback *callback, struct operation operation,
                             uint64_t bytes)
{
    struct tally *tally = callback_tally(callback, operation);
    if (tally)
        tally_count(tally, bytes, 0);
    return tally;
}

void callback_count_event(const struct callback *callback, const char *placeholder, uint64_t bytes,
                          uint32_t memory)
{
    struct operation event = {
        .kind = CCT_DRIVER_EVENT, .name = placeholder, .qualifiers.memory = memory};
    callback_count(callback, event, bytes);
}
