/* Draws an outline: the values, the branches, and names that fit what is left of the line. */
#include "lib/cli/report/common/tree_text.h"

#include "lib/cli/common/colour.h"
#include "lib/cli/common/text.h"
#include "lib/cli/report/common/outline.h"

#include <langinfo.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    SHARE_WIDTH = 6,
    VALUE_WIDTH = 9,
    COUNT_WIDTH = 10,
    /* Deeper branches are drawn at this depth, to leave room for their names. */
    MAX_DRAWN_DEPTH = 64,
    LEAST_NAME_WIDTH = 16,
};

struct glyphs {
    const char *branch;
    const char *last_branch;
    const char *trunk;
};

struct drawing {
    const struct report *report;
    const struct outline *outline;
    const struct tree_columns *columns;
    const struct run_metric *metric;
    struct glyphs glyphs;
    int value_width;
    size_t width;
    /* Whether the branch at each depth has a sibling still to come. */
    bool continues[MAX_DRAWN_DEPTH + 1];
};

static int print_columns(const struct drawing *drawing, const char *share, const char *value,
                         const char *count)
{
    int width = printf("%*s  %*s  ", SHARE_WIDTH, share, drawing->value_width, value);
    if (drawing->report->metric != CCT_M_OPERATIONS)
        width += printf("%*s  ", COUNT_WIDTH, count);
    return width;
}

static int print_values(const struct drawing *drawing, const struct outline_line *line)
{
    const struct outline *outline = drawing->outline;
    if (drawing->columns)
        return drawing->columns->print(drawing->columns->data,
                                       line->opens && line->kind == LINE_NODE ? line->node : 0);
    if (!line->opens)
        return print_columns(drawing, "", "", "");
    int64_t value = outline->values[line->node];
    int64_t operations = outline->operations[line->node];
    for (uint32_t node = line->node;
         line->kind == LINE_FOLDED && (node = outline->links[node].next_sibling);) {
        combine_into(&value, drawing->metric->combine, outline->values[node]);
        combine_into(&operations, CCT_SUM, outline->operations[node]);
    }
    value = shown_value(value);
    int64_t whole = metric_adds_up(drawing->metric) ? outline->values[0] : 0;
    return print_columns(drawing, human_share(value, whole).text,
                         value ? human_value(value, drawing->metric->unit).text : "-",
                         human_count(operations).text);
}

/* The outermost branches need no glyphs: their values already set them apart. */
static size_t print_branches(struct drawing *drawing, const struct outline_line *line, size_t room)
{
    size_t depth = MIN(line->depth, MIN(MAX_DRAWN_DEPTH, room / 2));
    if (line->opens)
        drawing->continues[depth] = !line->is_last_branch;
    for (size_t level = 1; level <= depth; level++) {
        if (level == depth && line->opens)
            fputs(line->is_last_branch ? drawing->glyphs.last_branch : drawing->glyphs.branch,
                  stdout);
        else
            fputs(drawing->continues[level] ? drawing->glyphs.trunk : "  ", stdout);
    }
    return 2 * depth;
}

static size_t room_after(size_t width, size_t used)
{
    return width > used + LEAST_NAME_WIDTH ? width - used : LEAST_NAME_WIDTH;
}

/* Lines of different branches can look like siblings, so all the lines are compared. */
static void print_name(const struct outline *outline, const char *name, size_t width)
{
    const char **names = calloc(outline->lines.count, sizeof *names);
    size_t count = 0;
    for (uint32_t i = 1; names && i < outline->lines.count; i++) {
        if (outline->lines.at[i].kind == LINE_NODE)
            names[count++] = outline->tree->nodes.at[outline->lines.at[i].node].name;
    }
    print_distinct_name(name, width, names, count);
    free(names);
}

static void print_place(const char *place, size_t width)
{
    if (!place[0])
        return;
    fputs("  ", stdout);
    set_colour(COLOUR_PLACE);
    print_short_name(place, width);
    set_colour(COLOUR_PLAIN);
}

static void print_label(const struct drawing *drawing, const struct outline_line *line, size_t room)
{
    const struct node *nodes = drawing->outline->tree->nodes.at;
    const struct node *node = &nodes[line->node];
    char repeats[sizeof " x4294967295"] = "";
    char place[NAME_MAX + sizeof ":4294967295"] = "";
    if (line->repeats > 1)
        snprintf(repeats, sizeof repeats, " x%u", line->repeats);
    if (node->file)
        snprintf(place, sizeof place, "%.*s:%u", NAME_MAX, basename(node->file), node->line);
    /* Every script and cell has this name, and nothing calls it. */
    else if (!node->parent && node->module && strcmp(node->name, "<module>") == 0)
        snprintf(place, sizeof place, "%.*s", NAME_MAX, basename(node->module));
    if (drawing->report->all) {
        fputs(node->name, stdout);
        print_place(place, SIZE_MAX);
        return;
    }
    /* The placeholder of an only kernel has no line of its own. */
    bool is_only = drawing->outline->links[node->parent].first_child == line->node &&
                   !drawing->outline->links[line->node].next_sibling;
    const char *before =
        node->kind == NODE_KERNEL && node->parent && is_only ? "<gpu kernel> " : "";
    room = room_after(room, strlen(before) + strlen(repeats));
    size_t place_room =
        place[0] ? MIN(text_columns(place) + 2, room - MIN(text_columns(node->name), room / 2)) : 0;
    fputs(before, stdout);
    print_name(drawing->outline, node->name, room - place_room);
    fputs(repeats, stdout);
    print_place(place, place_room - 2);
}

static void print_line(struct drawing *drawing, const struct outline_line *line)
{
    size_t room = room_after(drawing->width, (size_t)print_values(drawing, line));
    room = room_after(room, print_branches(drawing, line, room / 2));
    if (line->kind == LINE_FOLDED)
        printf("... %s colder", human_count(line->repeats).text);
    else if (line->kind == LINE_SKIPPED)
        printf("... %s frames", human_count(line->repeats).text);
    else
        print_label(drawing, line, room);
    putchar('\n');
}

static void draw(const struct report *report, const struct outline *outline,
                 const struct tree_columns *columns, const char *heading)
{
    bool unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    const struct run_metric *metric = &report->tree->run->metrics.at[report->metric];
    struct drawing drawing = {
        .report = report,
        .outline = outline,
        .columns = columns,
        .metric = metric,
        .glyphs = unicode ? (struct glyphs){"├ ", "└ ", "│ "} : (struct glyphs){"+ ", "` ", "| "},
        .value_width = (int)MAX(strlen(metric->name), VALUE_WIDTH),
        .width = report->all ? SIZE_MAX : text_width(),
    };
    set_colour(COLOUR_HEADING);
    if (columns)
        fputs(columns->headings, stdout);
    else
        print_columns(&drawing, "share", metric->name, "operations");
    fputs(heading, stdout);
    set_colour(COLOUR_PLAIN);
    putchar('\n');
    bool folded = false;
    for (uint32_t i = 1; i < outline->lines.count; i++) {
        print_line(&drawing, &outline->lines.at[i]);
        folded |= outline->lines.at[i].kind != LINE_NODE;
    }
    if (folded)
        puts("\n--all shows what is folded.");
}

bool print_outline(const struct report *report, const struct tree_columns *columns,
                   const char *heading)
{
    struct outline outline;
    bool built =
        outline_build(&outline, report->tree, report->metric, report->all ? 0 : VIEW_LINES);
    if (built)
        draw(report, &outline, columns, heading);
    outline_free(&outline);
    return built;
}
