/* Labels are indented under their item's number. */
#include "lib/cli/report/views/items.h"

#include "lib/analysis/run/range_folding.h"
#include "lib/cli/report/common/path_text.h"

size_t print_item_label(const char *label)
{
    return (size_t)printf("   %-9s ", label);
}

void print_ranges_item(const struct report *report, uint32_t ranges, bool has_others)
{
    if (ranges)
        print_wrapped(pool_format(&report->run->strings, "%s%s", range_path(report->run, ranges),
                                  has_others ? ", and others" : ""),
                      print_item_label("ranges"));
}
