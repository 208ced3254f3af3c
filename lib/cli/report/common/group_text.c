/* Orders the groups by the first column, and prints those that fit a screen. */
#include "lib/cli/report/common/group_text.h"

#include "lib/cli/common/colour.h"
#include "lib/cli/common/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    COLUMN_WIDTH = 8,
    LEAST_NAME_WIDTH = 12,
    /* The heading, and the note on the rows that are left out. */
    OTHER_LINES = 3,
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
static void print_name(const struct groups *groups, const uint32_t *order, uint32_t count,
                       uint32_t row, size_t width)
{
    const char **names = calloc(count, sizeof *names);
    for (uint32_t i = 0; names && i < count; i++)
        names[i] = groups->at[order[i]].name;
    print_distinct_name(groups->at[order[row]].name, width, names, names ? count : 0);
    free(names);
}

/* Functions that have no value get no row, unless none has one. A kernel always has its launches.
 */
static bool is_listed(const struct report *report, const struct group_table *table,
                      const uint32_t *order, uint32_t row)
{
    const int64_t *values = table->columns[0].values;
    return report->all || table->grouping != BY_FUNCTION || shown_value(values[order[row]]) != 0 ||
           shown_value(values[order[0]]) == 0;
}

/* Returns the room that is left for the name. */
static size_t print_values(const struct report *report, const struct column *columns,
                           uint32_t group)
{
    const struct run *run = report->tree->run;
    int64_t whole =
        metric_adds_up(&run->metrics.at[report->metric]) ? run_total(run, report->metric) : 0;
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
                       const struct group_table *table, const uint32_t *order)
{
    const struct column *columns = table->columns;
    set_colour(COLOUR_HEADING);
    printf("%6s", "share");
    for (const struct column *column = columns; column->heading; column++)
        printf(" %*s", width_of(column), column->heading);
    printf("  %s", table->heading);
    set_colour(COLOUR_PLAIN);
    putchar('\n');
    uint32_t count = groups->count - 1;
    uint32_t most_lines = report->all ? UINT32_MAX : view_room(report, OTHER_LINES);
    uint32_t shown = 0;
    for (uint32_t row = 0, lines = 0; row < count && lines < most_lines; row++) {
        if (!is_listed(report, table, order, row))
            continue;
        const char *name = groups->at[order[row]].name;
        size_t room = print_values(report, columns, order[row]);
        if (view_has_whole_names(report))
            fputs(name, stdout);
        else
            print_name(groups, order, count, row, room);
        putchar('\n');
        shown++;
        lines += 1 + (table->print_below ? table->print_below(report, name) : 0);
    }
    if (shown < count)
        printf("\n--all shows %s more.\n", human_count(count - shown).text);
}

bool print_groups(const struct report *report, struct group_table *table)
{
    struct column *columns = table->columns;
    struct groups groups;
    bool ready = groups_build(&groups, report->tree, table->grouping);
    for (int i = 0; ready && (i == 0 || columns[i].heading); i++) {
        columns[i].values = column_values(&groups, &columns[i]);
        ready = columns[i].values != NULL;
    }
    if (ready && table->revise)
        table->revise(report, &groups, table);
    uint32_t *order =
        ready ? order_by_values(groups.count, columns[0].values, columns[1].values) : NULL;
    if (order)
        print_rows(report, &groups, table, order);
    ready = order != NULL;
    free(order);
    for (struct column *column = columns; column->heading; column++)
        free(column->values);
    groups_free(&groups);
    return ready;
}

struct column metric_column(const struct report *report, uint32_t metric)
{
    return (struct column){report->tree->run->metrics.at[metric].name, metric, INCLUSIVE, NULL};
}
