/* A table of kernels or ranges, with a line for each run, so that names keep their room. */
#include "lib/cli/common/colour.h"
#include "lib/cli/diff/change_text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    VALUE_WIDTH = 9,
    LEAST_NAME_WIDTH = 20,
    /* The heading, and the line for those that are left out. */
    OTHER_LINES = 2,
    /* The first launches get this part of the lines, and have a heading after a blank line. */
    FIRST_LAUNCHES_PART = 3,
    FIRST_LAUNCHES_HEADING = 2,
};

static bool is_shown(const struct column_info *column)
{
    return column->key && !(column->is_absent[OLD] && column->is_absent[NEW]);
}

static int print_cell(const struct column_info *column, const char *text)
{
    return printf(" %*s", (int)MAX(strlen(column->heading), VALUE_WIDTH), text);
}

static int print_side(const struct subjects *subjects, const struct subject_row *row,
                      enum side side, const char *change)
{
    int width = printf("%10s  %s", change, side == OLD ? "old" : "new");
    for (enum column column = 0; column < COLUMNS; column++) {
        const struct column_info *info = &subjects->columns[column];
        int64_t value = info->is_absent[side] ? 0 : row->values[column][side];
        if (is_shown(info))
            width += print_cell(info, human_value_or_dash(value, info->unit).text);
    }
    return width;
}

static void end_with_name(const struct diff *diff, const struct subject_row *row, size_t used)
{
    puts(diff_name(diff, row->name, MAX(text_width(), used + LEAST_NAME_WIDTH) - used));
}

static void print_row(const struct diff *diff, const struct subject_row *row)
{
    const struct subjects *subjects = diff->subjects;
    const struct column_info *leading = &subjects->columns[subjects->leading];
    const int64_t *values = row->values[subjects->leading];
    bool has_changed = column_is_compared(leading) && values[OLD] != values[NEW];
    struct short_text change = signed_value(difference(values[OLD], values[NEW]), leading->unit);
    size_t used = (size_t)print_side(subjects, row, OLD, has_changed ? change.text : "");
    used += (size_t)printf("  ");
    end_with_name(diff, row, used);
    change = has_changed ? growth(values[OLD], values[NEW]) : (struct short_text){""};
    /* A run that has no counts lacks the ranges that held no GPU work. */
    bool is_in_one =
        row->is_in[OLD] != row->is_in[NEW] && column_is_compared(&subjects->columns[COLUMN_COUNT]);
    print_side(subjects, row, NEW, is_in_one ? subject_status(row) : change.text);
    if (subject_lookalikes(row) > 1)
        printf("  (%u kernels together)", subject_lookalikes(row));
    putchar('\n');
}

static uint32_t count_slow_starts(const struct subjects *subjects)
{
    uint32_t count = 0;
    for (uint32_t i = 1; subjects->sets_apart && i < subjects->rows.count; i++)
        count += subject_has_slow_start(&subjects->rows.at[i]);
    return count;
}

/* The `shown` that changed most, of `count`. */
static void print_slow_starts(const struct diff *diff, uint32_t shown, uint32_t count)
{
    const struct subject_row *rows = diff->subjects->rows.at;
    int64_t *weights = calloc(diff->subjects->rows.count, sizeof *weights);
    for (uint32_t i = 1; weights && i < diff->subjects->rows.count; i++) {
        int64_t change = difference(rows[i].slow_first_ns[OLD], rows[i].slow_first_ns[NEW]);
        weights[i] = subject_has_slow_start(&rows[i]) ? MAX(magnitude(change), 1) : 0;
    }
    uint32_t *order = order_of_weighted(diff->subjects->rows.count, weights);
    print_heading("\nFirst launches that stand out, which the rows above leave out%s",
                  shown < count ? pool_format(diff->strings, " (%u of %u)", shown, count) : "");
    for (uint32_t i = 0; order && i < shown && order[i]; i++) {
        const int64_t *ns = rows[order[i]].slow_first_ns;
        int used = printf("%10s  %*s -> %-*s  ",
                          signed_value(difference(ns[OLD], ns[NEW]), CCT_UNIT_NANOSECONDS).text,
                          VALUE_WIDTH, human_value_or_dash(ns[OLD], CCT_UNIT_NANOSECONDS).text,
                          VALUE_WIDTH, human_value_or_dash(ns[NEW], CCT_UNIT_NANOSECONDS).text);
        end_with_name(diff, &rows[order[i]], (size_t)used);
    }
    free(order);
}

uint32_t print_subjects(const struct diff *diff, uint32_t lines)
{
    const struct subjects *subjects = diff->subjects;
    bool is_range = subjects->kind == SUBJECT_RANGE;
    uint32_t count = subjects->rows.count - 1;
    if (count == 0) {
        printf("Neither run has %s%s.\n", is_range ? "an NVTX range" : "a kernel",
               diff->is_focused ? " in focus" : "");
        return 1;
    }
    set_colour(COLOUR_HEADING);
    printf("%10s  %s", "change", "run");
    for (enum column column = 0; column < COLUMNS; column++) {
        if (is_shown(&subjects->columns[column]))
            print_cell(&subjects->columns[column], subjects->columns[column].heading);
    }
    print_heading("  %s", is_range ? "range" : "kernel");
    uint32_t slow = count_slow_starts(subjects);
    uint32_t slow_room =
        MAX(lines / FIRST_LAUNCHES_PART, FIRST_LAUNCHES_HEADING + 1) - FIRST_LAUNCHES_HEADING;
    uint32_t slow_shown = diff->all ? slow : MIN(slow, slow_room);
    uint32_t slow_lines = slow ? FIRST_LAUNCHES_HEADING + slow_shown : 0;
    uint32_t other_lines = OTHER_LINES + slow_lines;
    uint32_t room = (MAX(lines, other_lines + SIDES) - other_lines) / SIDES;
    uint32_t shown = diff->all ? count : MIN(count, room);
    for (uint32_t i = 0; i < shown; i++)
        print_row(diff, &subjects->rows.at[subjects->order[i]]);
    if (shown < count)
        printf("and %s more; --all lists them\n", human_count(count - shown).text);
    if (slow)
        print_slow_starts(diff, slow_shown, slow);
    return 1 + SIDES * shown + (shown < count) + slow_lines;
}
