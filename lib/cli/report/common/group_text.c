/* Prints the flat and kernels views, which are tables with a row for each name. */
#include "lib/analysis/tree/groups.h"
#include "lib/cli/common/colour.h"
#include "lib/cli/common/text.h"
#include "lib/cli/report/common/view.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MAX_COLUMNS = 6,
    COLUMN_WIDTH = 8,
    LEAST_NAME_WIDTH = 12,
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

static int64_t *column_values(const struct groups *groups, const struct column *column)
{
    if (column->kind == SELF)
        return groups_self(groups, column->metric);
    int64_t *values = groups_inclusive(groups, column->metric);
    if (!values || column->kind != MEAN)
        return values;
    int64_t *timed = groups_inclusive(groups, CCT_M_TIMED_OPERATIONS);
    for (uint32_t i = 0; timed && i < groups->count; i++)
        timed[i] = timed[i] > 0 ? values[i] / timed[i] : 0;
    free(values);
    return timed;
}

static int width_of(const struct column *column)
{
    return (int)MAX(strlen(column->heading), COLUMN_WIDTH);
}

/* The kernels of one framework differ only in their template arguments. */
static void print_name(const struct groups *groups, const uint32_t *order, uint32_t row,
                       size_t width)
{
    const char *names[VIEW_LINES];
    uint32_t count = MIN(groups->count - 1, VIEW_LINES);
    for (uint32_t i = 0; i < count; i++)
        names[i] = groups->at[order[i]].name;
    print_distinct_name(names[row], width, names, count);
}

/* Returns the room that is left for the name. */
static size_t print_values(const struct report *report, const struct column *columns,
                           uint32_t group)
{
    const struct run *run = report->tree->run;
    enum cct_combine combine = run->metrics.at[report->metric].combine;
    int64_t whole = combine == CCT_MIN || combine == CCT_MAX ? 0 : run_total(run, report->metric);
    int used = printf("%6s", human_share(columns[0].values[group], whole).text);
    for (const struct column *column = columns; column->heading; column++) {
        int64_t value = shown_value(column->values[group]);
        used += printf(" %*s", width_of(column),
                       value ? human_value(value, run->metrics.at[column->metric].unit).text : "-");
    }
    used += printf("  ");
    return (size_t)MAX((int)text_width() - used, LEAST_NAME_WIDTH);
}

static void print_rows(const struct report *report, const struct groups *groups,
                       const struct column *columns, const uint32_t *order, enum grouping grouping)
{
    set_colour(COLOUR_HEADING);
    printf("%6s", "share");
    for (const struct column *column = columns; column->heading; column++)
        printf(" %*s", width_of(column), column->heading);
    fputs(grouping == BY_KERNEL ? "  kernel" : "  function", stdout);
    set_colour(COLOUR_PLAIN);
    putchar('\n');
    uint32_t count = groups->count - 1;
    uint32_t shown = 0;
    for (unsigned lines = 0; shown < count && (report->all || lines < VIEW_LINES); shown++) {
        const char *name = groups->at[order[shown]].name;
        size_t room = print_values(report, columns, order[shown]);
        if (report->all)
            fputs(name, stdout);
        else
            print_name(groups, order, shown, room);
        putchar('\n');
        lines += 1 + (grouping == BY_KERNEL ? print_configurations(report, name) : 0);
    }
    if (shown < count)
        printf("\n--all shows %s more.\n", human_count(count - shown).text);
}

/* The first column has the report's metric, which gives the order and the shares. */
static bool print_table(const struct report *report, enum grouping grouping, struct column *columns)
{
    struct groups groups;
    bool ready = groups_build(&groups, report->tree, grouping);
    for (int i = 0; ready && (i == 0 || columns[i].heading); i++) {
        columns[i].values = column_values(&groups, &columns[i]);
        ready = columns[i].values != NULL;
    }
    uint32_t *order =
        ready ? order_by_values(groups.count, columns[0].values, columns[1].values) : NULL;
    if (order)
        print_rows(report, &groups, columns, order, grouping);
    ready = order != NULL;
    free(order);
    for (struct column *column = columns; column->heading; column++)
        free(column->values);
    groups_free(&groups);
    return ready;
}

static struct column metric_column(const struct report *report, uint32_t metric)
{
    return (struct column){report->tree->run->metrics.at[metric].name, metric, INCLUSIVE, NULL};
}

bool print_flat(const struct report *report)
{
    struct column columns[MAX_COLUMNS] = {metric_column(report, report->metric),
                                          {"self", report->metric, SELF, NULL}};
    if (report->metric != CCT_M_OPERATIONS)
        columns[2] = metric_column(report, CCT_M_OPERATIONS);
    return print_table(report, BY_FUNCTION, columns);
}

bool print_kernels(const struct report *report)
{
    struct column columns[MAX_COLUMNS] = {
        metric_column(report, report->metric),
        metric_column(report, report->metric == CCT_M_LAUNCHES ? CCT_M_KERNEL_NS : CCT_M_LAUNCHES),
        {"min", CCT_M_KERNEL_MIN_NS, INCLUSIVE, NULL},
        {"mean", CCT_M_KERNEL_NS, MEAN, NULL},
        {"max", CCT_M_KERNEL_MAX_NS, INCLUSIVE, NULL},
    };
    if (report->tree->run->metrics.at[CCT_M_KERNEL_NS].absent)
        columns[report->metric == CCT_M_LAUNCHES ? 1 : 2].heading = NULL;
    return print_table(report, BY_KERNEL, columns);
}
