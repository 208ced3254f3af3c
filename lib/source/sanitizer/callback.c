/* Gives an operation that no call accounts for its context, and the name of the call around it. */
#include "lib/source/sanitizer/callback.h"

#include "cct/base/clock.h"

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

struct row_ref *callback_add(const struct callback *callback, struct operation operation,
                             const struct counted *counted)
{
    const struct open_call *open = counted_call();
    operation.api = open ? open->call->name : outermost_call();
    operation.attributes.traits |= CCT_TIMELESS;
    struct call call = {operation, .outer = open ? &open->record : NULL, .start_ns = cct_now_ns()};
    call_begin(&call, &callback->origin);
    call_end(&call, counted);
    return call.row;
}

struct row_ref *callback_count(const struct callback *callback, struct operation operation,
                               uint64_t bytes)
{
    return callback_add(callback, operation, &(struct counted){.count = 1, .bytes = bytes});
}

void callback_count_event(const struct callback *callback, const char *placeholder, uint64_t bytes,
                          uint32_t memory)
{
    struct operation event = {
        .kind = CCT_DRIVER_EVENT, .name = placeholder, .attributes.memory = memory};
    callback_count(callback, event, bytes);
}
