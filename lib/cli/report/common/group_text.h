/* A report's tree as a table, with a row for each function or kernel. */
#ifndef CLI_REPORT_COMMON_GROUP_TEXT_H
#define CLI_REPORT_COMMON_GROUP_TEXT_H

#include "lib/analysis/tree/groups.h"
#include "lib/cli/report/common/view.h"

enum {
    MAX_COLUMNS = 8
};

enum column_kind {
    INCLUSIVE,
    SELF,
    /* The metric over the number of timed operations. */
    MEAN,
};

struct column {
    const char *heading;
    uint32_t metric;
    enum column_kind kind;
    int64_t *values;
};

struct group_table {
    enum grouping grouping;
    /* It stands over the names. */
    const char *heading;
    /* Up to one without a heading. The first has the report's metric, and gives the shares. */
    struct column columns[MAX_COLUMNS];
    /* Unless NULL, may change the columns' values before the rows are ordered. */
    void (*revise)(const struct report *report, const struct groups *groups,
                   struct group_table *table);
    const void *data;
    /* Unless NULL, prints more lines under a row, and returns their number. */
    unsigned (*print_below)(const struct report *report, const char *name);
};

/* The metric's inclusive value, under its own name. */
struct column metric_column(const struct report *report, uint32_t metric);

bool print_groups(const struct report *report, struct group_table *table);

#endif
