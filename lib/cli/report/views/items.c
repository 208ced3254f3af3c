/* Labels are indented under their item's number. */
#include "lib/cli/report/views/items.h"

#include "lib/cli/report/common/path_text.h"

size_t print_item_label(const char *label)
{
    return (size_t)printf("   %-9s ", label);
}

void print_ranges_item(const struct report *report, uint32_t ranges, bool has_others)
{
    struct run *run = report->run;
    const char *text = has_others ? "and others" : "";
    if (!ranges)
        return;
    for (; ranges; ranges = run->ranges.at[ranges].parent)
        text = pool_format(&run->strings, "%s %s", run->ranges.at[ranges].label, text);
    print_wrapped(text, print_item_label("ranges"));
}
