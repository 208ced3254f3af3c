/* The labelled lines under a finding, or under a cause of idle time. */
#ifndef CLI_REPORT_VIEWS_ITEMS_H
#define CLI_REPORT_VIEWS_ITEMS_H

#include "lib/cli/report/common/view.h"

/* Returns the columns used. */
size_t print_item_label(const char *label);

/* The open ranges, the outermost first; nothing for none. */
void print_ranges_item(const struct report *report, uint32_t ranges, bool has_others);

#endif
