/* A table of kernels or ranges, with a line for each run, so that names keep their room. */
#include "lib/cli/common/colour.h"
#include "lib/cli/diff/change_text.h"

#include <string.h>
#include <sys/param.h>

enum {
    VALUE_WIDTH = 9,
    LEAST_NAME_WIDTH = 20,
    /* The heading, and the line for those that are left out. */
    OTHER_LINES = 2,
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
            width += print_cell(info, value ? human_value(value, info->unit).text : "-");
    }
    return width;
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
    if (diff->all || !text_has_width())
        fputs(row->name, stdout);
    else
        print_short_name(row->name, MAX(text_width(), used + LEAST_NAME_WIDTH) - used);
    putchar('\n');
    change = has_changed ? growth(values[OLD], values[NEW]) : (struct short_text){""};
    /* A run that has no counts lacks the ranges that held no GPU work. */
    bool is_in_one =
        row->is_in[OLD] != row->is_in[NEW] && column_is_compared(&subjects->columns[COLUMN_COUNT]);
    print_side(subjects, row, NEW, is_in_one ? subject_status(row) : change.text);
    if (subject_lookalikes(row) > 1)
        printf("  (%u kernels together)", subject_lookalikes(row));
    putchar('\n');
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
    uint32_t room = (MAX(lines, OTHER_LINES + SIDES) - OTHER_LINES) / SIDES;
    uint32_t shown = diff->all ? count : MIN(count, room);
    for (uint32_t i = 0; i < shown; i++)
        print_row(diff, &subjects->rows.at[subjects->order[i]]);
    if (shown < count)
        printf("and %s more; --all lists them\n", human_count(count - shown).text);
    return 1 + SIDES * shown + (shown < count);
}
