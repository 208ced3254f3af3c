/* The name of each kind of loss, and the words for it. */
#include "lib/analysis/run/losses.h"

#include <string.h>

void list_losses(const struct run *run, struct loss losses[LOSS_KINDS])
{
    static const struct loss known[LOSS_KINDS] = {
        [CCT_LOSS_DROPPED] = {"dropped", "operations dropped, and in no total", 0},
        [CCT_LOSS_UNATTRIBUTED] = {"unattributed", "operations unattributed: no call was found", 0},
        [CCT_LOSS_DROPPED_RECORDS] = {"dropped_records", "device records dropped", 0},
        [CCT_LOSS_PARTIAL_UNWINDS] = {"partial_unwinds",
                                      "partial unwinds: the stack was too deep or broken", 0},
        [CCT_LOSS_SOURCE_FAILURES] = {"source_failures", "failures to record", 0},
        [CCT_LOSS_RANGE_ERRORS] = {"range_errors",
                                   "ranges or labels unmatched, unreadable, or past a limit", 0},
        [CCT_LOSS_UNKNOWN_CALLBACKS] = {"unknown_callbacks",
                                        "callbacks unknown: the Sanitizer API is newer", 0},
        [CCT_LOSS_TIMELINE_DROPPED] = {"trace_dropped",
                                       "records dropped from the trace; the totals have them", 0},
        [CCT_LOSS_LATE_RECORDS] = {"late_records",
                                   "device records came too late for busy and idle time", 0},
        [LOSS_UNTIMED] = {"untimed", "operations untimed: no device time has arrived", 0},
        [LOSS_OVERFLOWED] = {"overflowed", "operations under <overflow>; the totals have them", 0},
    };
    memcpy(losses, known, sizeof known);
    for (int i = 0; i < CCT_LOSS_COUNT; i++)
        losses[i].count = run->losses[i];
    losses[LOSS_UNTIMED].count = run->untimed;
    losses[LOSS_OVERFLOWED].count = run->overflowed;
}
