/* A mark is an operation, inside the open ranges and one more that has its name. */
#include "lib/source/nvtx/marks.h"

#include "lib/runtime/events/call.h"
#include "lib/runtime/ranges/range_sets.h"
#include "lib/runtime/ranges/range_timeline.h"

void mark(struct origin origin, const char *api, const struct range_domain *domain,
          const char *name)
{
    if (recording_paused)
        return;
    char cut[RANGE_NAME_SIZE];
    range_name_copy(cut, name);
    struct call call = {.operation = {.kind = CCT_MARK, .api = api}};
    call_begin(&call, &origin);
    struct thread *thread = call.thread ? thread_enter() : NULL;
    if (!thread)
        return;
    uint32_t *ranges = &call.operation.attributes.ranges;
    *ranges = range_set_with(thread, *ranges, CCT_RANGE_MARK, domain->name, cut);
    thread_leave(thread);
    call_end(&call, &(struct counted){.count = 1});
    timeline_range_begins(CCT_INTERVAL_MARK, domain->name, cut);
}
