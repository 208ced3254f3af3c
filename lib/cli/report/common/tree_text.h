/* A report's tree as text, folded to a screen unless all is asked for. */
#ifndef CLI_REPORT_COMMON_TREE_TEXT_H
#define CLI_REPORT_COMMON_TREE_TEXT_H

#include "lib/cli/report/common/view.h"

#define CALL_PATH_HEADING "call path, and where called"

/* Other columns than a tree's usual ones. `print` gives their width, and blanks for node 0. */
struct tree_columns {
    const char *headings;
    int (*print)(const void *data, uint32_t node);
    const void *data;
};

/* `columns` may be NULL. `heading` stands over the names. */
bool print_outline(const struct report *report, const struct tree_columns *columns,
                   const char *heading);

/* As in struct view. All 0 when memory is short. */
struct view_size measure_outline(const struct report *report, uint32_t most_rows);

#endif
