/* A mark is an operation, inside the open ranges and one more that has its name. */
#include "lib/source/nvtx/marks.h"

#include "lib/runtime/ranges/range_list.h"
#include "lib/runtime/ranges/range_sets.h"
#include "lib/runtime/timeline/timeline.h"

void mark(struct origin origin, const char *api, const struct range_domain *domain,
          const char *name)
{
    char cut[RANGE_NAME_SIZE];
    range_name_copy(cut, name);
    struct thread *thread = recording_paused ? NULL : thread_enter_or_drop();
    if (!thread)
        return;
    struct operation operation = {.kind = CCT_MARK, .api = api};
    operation.attributes.ranges =
        range_set_with(thread, ranges_current(thread), CCT_RANGE_MARK, domain->name, cut);
    struct row_ref *row = row_at(thread, capture_context(&thread->capture, &origin), &operation);
    thread_leave(thread);
    if (row)
        tally_count(row, 0, 0);
    if (timeline_is_on)
        timeline_range_begins(CCT_INTERVAL_MARK, domain->name, cut);
}
