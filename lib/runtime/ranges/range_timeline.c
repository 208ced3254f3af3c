/* Fills a range's record: its names and thread at the start, and its length at the end. */
#include "lib/runtime/ranges/range_timeline.h"

#include "cct/base/clock.h"
#include "lib/runtime/ranges/range_sets.h"
#include "lib/runtime/timeline/timeline.h"

static void fill_range(struct cct_interval *record, struct thread *thread, const char *domain,
                       const char *name)
{
    char cut[RANGE_NAME_SIZE];
    range_name_copy(cut, name);
    uint64_t names = range_names_for_timeline(thread, domain, cut);
    TIMELINE_SET(record->subject, (cct_string)names);
    TIMELINE_SET(record->detail, thread->capture.slot);
    TIMELINE_SET(record->place, names >> 32U);
}

struct timeline_range timeline_range_begins(enum cct_interval_kind kind, const char *domain,
                                            const char *name)
{
    if (!timeline_is_on || recording_paused)
        return (struct timeline_range){0};
    struct timeline_range range = {0};
    struct thread *thread = thread_enter();
    if (thread) {
        int64_t start = timeline_since_start(cct_now_ns());
        /* The delay shows only once there is a profile. */
        range.record =
            cct_time_fits(start) && !recording_paused ? timeline_log_take(thread).record : NULL;
        range.file = thread_writer(thread)->store.header;
        if (range.record) {
            fill_range(range.record, thread, domain, name);
            TIMELINE_SET(range.record->head, cct_stamp(kind, start));
        }
        thread_leave(thread);
    }
    if (!range.record)
        process_lose(CCT_LOSS_TIMELINE_DROPPED, 1);
    return range;
}

static bool is_in_own_file(struct timeline_range range)
{
    return range.record && process_writer() && process_writer()->store.header == range.file;
}

void timeline_range_ends(struct timeline_range range)
{
    if (is_in_own_file(range))
        TIMELINE_SET(range.record->ending, (uint64_t)(timeline_since_start(cct_now_ns()) -
                                                      cct_stamp_time(range.record->head)) +
                                               1);
}

void timeline_range_withdraw(struct timeline_range range)
{
    if (is_in_own_file(range))
        TIMELINE_SET(range.record->head, 0);
}
