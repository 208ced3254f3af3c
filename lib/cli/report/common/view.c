/* What the views agree on: their room on the screen, and the count beside a value. */
#include "lib/cli/report/common/view.h"

#include "lib/cli/common/message.h"
#include "lib/cli/common/text.h"

#include <sys/param.h>

enum {
    /* Fewer would say nothing, so a very low window scrolls. */
    LEAST_ROOM = 4,
    /* Choosing lines, and telling their names apart, takes time by the square of their number. */
    MOST_ROOM = 1000,
};

uint32_t view_room(const struct report *report, uint32_t other_lines)
{
    int64_t room = (int64_t)screen_lines_left() - report->summary_lines - other_lines;
    return (uint32_t)MIN(MAX(room, LEAST_ROOM), MOST_ROOM);
}

bool view_has_whole_names(const struct report *report)
{
    return report->all || !text_has_width();
}

const char *view_name(const struct report *report, const char *name, size_t width)
{
    return report->all ? name : short_name(&report->run->strings, name, width);
}

uint32_t view_count_metric(const struct report *report)
{
    if (metric_is_of_gaps(report->metric))
        return CCT_M_GAPS;
    if (report->metric == CCT_M_COMPILE_NS || report->metric == CCT_M_COMPILES)
        return CCT_M_COMPILES;
    return CCT_M_OPERATIONS;
}
