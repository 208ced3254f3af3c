/* Gives an operation that no call accounts for its context, and the name of the call around it. */
#include "lib/source/sanitizer/callback.h"

_Thread_local struct surroundings surroundings;
_Atomic bool driver_calls_are_reported;

struct open_call *counted_call(void)
{
    struct open_call *open = driver_call_innermost();
    return open && open->call->role == CALL_OPERATES ? open : NULL;
}

static const char *outermost_call(void)
{
    if (surroundings.runtime.depth > 0)
        return surroundings.runtime.outermost;
    return surroundings.driver.depth > 0 ? surroundings.driver.outermost : "";
}

struct row_ref *callback_tally(const struct callback *callback, struct operation operation)
{
    const struct open_call *open = counted_call();
    operation.api = open ? open->call->name : outermost_call();
    operation.attributes.ranges = open ? open->details.attributes.ranges : 0;
    operation.attributes.traits |= CCT_TIMELESS;
    if (open)
        return row_in(open->context, &operation);
    struct row_ref *row = tally_here(&callback->origin, &operation);
    if (timeline_is_on)
        trace_instant(row);
    return row;
}

struct row_ref *callback_count(const struct callback *callback, struct operation operation,
                               uint64_t bytes)
{
    struct row_ref *row = callback_tally(callback, operation);
    if (row)
        tally_count(row, bytes, 0);
    return row;
}

void callback_count_event(const struct callback *callback, const char *placeholder, uint64_t bytes,
                          uint32_t memory)
{
    struct operation event = {
        .kind = CCT_DRIVER_EVENT, .name = placeholder, .attributes.memory = memory};
    callback_count(callback, event, bytes);
}
