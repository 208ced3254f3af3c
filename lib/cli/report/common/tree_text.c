/* Draws an outline: the values, the branches, and names that fit what is left of the line. */
#include "lib/cli/report/common/tree_text.h"

#include "lib/analysis/tree/creations.h"
#include "lib/cli/common/colour.h"
#include "lib/cli/common/text.h"
#include "lib/cli/report/common/outline.h"
#include "lib/cli/report/common/tree_notes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define GOES_ON " ..."

enum {
    HEADING_LINES = 1,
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
    const struct branches *branches;
    const struct outline *outline;
    const struct tree_columns *columns;
    const struct run_metric *metric;
    /* What stands beside the values, if that is another metric. */
    const struct run_metric *count_metric;
    const int64_t *counts;
    /* What a shortened name must not be taken for. */
    TABLE_OF(struct run_text) names;
    struct glyphs glyphs;
    size_t width;
    /* Whether the branch at each depth has a sibling still to come. */
    bool continues[MAX_DRAWN_DEPTH + 1];
};

struct cells {
    struct short_text share;
    struct short_text value;
    struct short_text count;
};

static int print_columns(const struct drawing *drawing, const char *share, const char *value,
                         const char *count)
{
    int value_width = (int)MAX(strlen(drawing->metric->name), VALUE_WIDTH);
    int width = printf("%*s  %*s  ", SHARE_WIDTH, share, value_width, value);
    if (drawing->count_metric != drawing->metric)
        width += printf("%*s  ", (int)MAX(strlen(drawing->count_metric->name), COUNT_WIDTH), count);
    return width;
}

static struct cells cells_of(const struct drawing *drawing, const struct outline_line *line)
{
    const struct branches *branches = drawing->branches;
    int64_t value = branches->values[line->node];
    int64_t count = drawing->counts[line->node];
    for (uint32_t node = line->node;
         line->is_folded && (node = branches->links[node].next_sibling);) {
        combine_into(&value, drawing->metric->combine, branches->values[node]);
        combine_into(&count, CCT_SUM, drawing->counts[node]);
    }
    value = shown_value(value);
    int64_t whole = metric_adds_up(drawing->metric) ? branches->values[0] : 0;
    return (struct cells){human_share(value, whole),
                          human_value_or_dash(value, drawing->metric->unit), human_count(count)};
}

/* Along a chain a figure is printed only where it changes, as it does past what is left out. */
static int print_values(const struct drawing *drawing, const struct outline_line *line)
{
    if (drawing->columns)
        return drawing->columns->print(drawing->columns->data,
                                       line->opens && !line->is_folded ? line->node : 0);
    const int64_t *values = drawing->branches->values;
    if (!line->opens && values[line->node] == values[line[-1].node] &&
        drawing->counts[line->node] == drawing->counts[line[-1].node])
        return print_columns(drawing, "", "", "");
    struct cells cells = cells_of(drawing, line);
    struct cells above = line->opens ? (struct cells){0} : cells_of(drawing, line - 1);
    bool has_value = strcmp(cells.value.text, above.value.text) != 0;
    bool has_count = has_value || strcmp(cells.count.text, above.count.text) != 0;
    return print_columns(drawing, has_value ? cells.share.text : "",
                         has_value ? cells.value.text : "", has_count ? cells.count.text : "");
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

static const struct node *node_of(const struct drawing *drawing, uint32_t node)
{
    return &drawing->report->tree->nodes.at[node];
}

/* Hidden names count too: `double` must not stand for complex<double> if one of them has it. */
static void collect_names(struct drawing *drawing)
{
    const outline_lines *lines = &drawing->outline->lines;
    if (!TABLE_INIT(drawing->names, text))
        return;
    for (const struct outline_line *line = lines->at + 1; line < lines->at + lines->count; line++) {
        table_add(&drawing->names.table, &node_of(drawing, line->node)->name);
        if (line->end)
            table_add(&drawing->names.table, &node_of(drawing, line->end)->name);
    }
    for (uint32_t node = 1; node < drawing->report->tree->nodes.count; node++)
        table_add(&drawing->names.table, &node_of(drawing, node)->name);
}

static void print_name(const struct drawing *drawing, const char *name, size_t width)
{
    if (drawing->width == SIZE_MAX) {
        fputs(name, stdout);
        return;
    }
    const char **names = calloc(drawing->names.count + 1, sizeof *names);
    size_t count = 0;
    for (uint32_t i = 1; names && i < drawing->names.count; i++)
        names[count++] = drawing->names.at[i].text;
    print_distinct_name(name, width, names, count);
    free(names);
}

static void print_place(const struct drawing *drawing, const char *place, size_t width)
{
    if (!place[0])
        return;
    fputs("  ", stdout);
    set_colour(COLOUR_PLACE);
    if (drawing->width == SIZE_MAX)
        fputs(place, stdout);
    else
        print_short_name(place, width);
    set_colour(COLOUR_PLAIN);
}

static const char *place_of(struct string_pool *strings, const struct node *node)
{
    if (node->file)
        return pool_format(strings, "%s:%u", basename(node->file), node->line);
    /* Every script and cell has this name, and nothing calls it. */
    if (!node->parent && node->module && strcmp(node->name, "<module>") == 0)
        return basename(node->module);
    return "";
}

/* A tree of callers ends where a path starts. */
static struct creation_places creations_shown(const struct drawing *drawing, uint32_t node)
{
    const struct tree *tree = drawing->report->tree;
    bool ends_callers = tree->is_bottom_up && !drawing->branches->links[node].first_child;
    return ends_callers ? creations_of(tree->run, tree->nodes.at[node].name)
                        : creations_at(tree, node);
}

/* It says as much of a thread's creation as fits in `room`. */
static const char *place_and_creation(const struct drawing *drawing, uint32_t node, size_t room)
{
    struct string_pool *strings = &drawing->report->run->strings;
    const char *place = place_of(strings, node_of(drawing, node));
    struct creation_places places = creations_shown(drawing, node);
    if (!places.count)
        return place;
    const char *comma = place[0] ? ", " : "";
    const char *words =
        pool_format(strings, "%s%s%s", place, comma, creation_words(strings, places));
    if (text_columns(words) > room)
        words = pool_format(strings, "%s%s%s", place, comma, brief_creation_words(strings, places));
    return text_columns(words) <= room || !place[0] ? words : place;
}

static struct short_text repeats_of(const struct node *node, uint32_t repeats)
{
    struct short_text words = {""};
    if (repeats > 1 && node->kind == NODE_ADDRESS)
        snprintf(words.text, sizeof words.text, " +%u unnamed", repeats - 1);
    else if (repeats > 1)
        snprintf(words.text, sizeof words.text, " x%u", repeats);
    return words;
}

/* The placeholder above a kernel has a line of its own only where kernels branch from it. */
static bool stands_for_placeholder(const struct drawing *drawing, const struct outline_line *line)
{
    const struct tree_links *links = drawing->branches->links;
    const struct node *node = node_of(drawing, line->node);
    bool is_only = links[node->parent].first_child == line->node && !links[line->node].next_sibling;
    return !drawing->report->all && node->kind == NODE_KERNEL && node->parent &&
           (is_only || !line->opens);
}

/* Returns the room that is left at the least. */
static size_t print_label(const struct drawing *drawing, const struct outline_line *line,
                          size_t room)
{
    const struct node *node = node_of(drawing, line->node);
    struct short_text repeats = repeats_of(node, line->repeats);
    int before = printf("%s%s", line->follows_gap ? "... " : "",
                        stands_for_placeholder(drawing, line) ? "<gpu kernel> " : "");
    room = room_after(room, (size_t)before + strlen(repeats.text));
    size_t name_width = text_columns(node->name);
    const char *place = place_and_creation(drawing, line->node, room - MIN(name_width + 2, room));
    size_t place_room =
        place[0] ? MIN(text_columns(place) + 2, room - MIN(name_width, room / 2)) : 0;
    print_name(drawing, node->name, room - place_room);
    fputs(repeats.text, stdout);
    print_place(drawing, place, place_room - 2);
    return room - place_room - MIN(name_width, room - place_room);
}

static struct short_text colder(uint32_t count)
{
    struct short_text words;
    snprintf(words.text, sizeof words.text, "... %.13s colder", human_count(count).text);
    return words;
}

/* The last line of a chain says what follows it unseen: branches, or its end if there is room. */
static void print_frame(const struct drawing *drawing, const struct outline_line *line, size_t room)
{
    if (line->hidden_branches) {
        struct short_text words = colder(line->hidden_branches);
        print_label(drawing, line, room - MIN(room, 1 + strlen(words.text)));
        printf(" %s", words.text);
        return;
    }
    room = print_label(drawing, line, room - (line->end ? strlen(GOES_ON " ") : 0));
    if (!line->end)
        return;
    const char *end = node_of(drawing, line->end)->name;
    fputs(GOES_ON, stdout);
    if (room >= MIN(text_columns(end), LEAST_NAME_WIDTH)) {
        putchar(' ');
        print_name(drawing, end, room);
    }
}

static void print_line(struct drawing *drawing, const struct outline_line *line)
{
    size_t room = room_after(drawing->width, (size_t)print_values(drawing, line));
    room = room_after(room, print_branches(drawing, line, room / 2));
    if (line->is_folded)
        fputs(colder(line->repeats).text, stdout);
    else
        print_frame(drawing, line, room);
    putchar('\n');
}

static void draw(const struct report *report, const struct branches *branches,
                 const struct outline *outline, const int64_t *counts,
                 const struct tree_columns *columns, const char *heading)
{
    bool unicode = text_has_unicode();
    const struct run_metric *metrics = report->tree->run->metrics.at;
    struct drawing drawing = {
        .report = report,
        .branches = branches,
        .outline = outline,
        .columns = columns,
        .metric = &metrics[report->metric],
        .count_metric = &metrics[view_count_metric(report)],
        .counts = counts,
        .glyphs = unicode ? (struct glyphs){"├ ", "└ ", "│ "} : (struct glyphs){"+ ", "` ", "| "},
        .width = view_has_whole_names(report) ? SIZE_MAX : text_width(),
    };
    set_colour(COLOUR_HEADING);
    if (columns)
        fputs(columns->headings, stdout);
    else
        print_columns(&drawing, "share", drawing.metric->name, drawing.count_metric->name);
    fputs(heading, stdout);
    set_colour(COLOUR_PLAIN);
    putchar('\n');
    if (drawing.width != SIZE_MAX)
        collect_names(&drawing);
    for (uint32_t i = 1; i < outline->lines.count; i++)
        print_line(&drawing, &outline->lines.at[i]);
    table_free(&drawing.names.table);
}

bool print_outline(const struct report *report, const struct tree_columns *columns,
                   const char *heading)
{
    struct branches branches;
    struct outline outline = {0};
    struct branches_request request = {report->tree, report->metric, report->all};
    bool built =
        branches_build(&branches, request) &&
        outline_build(&outline, &branches,
                      view_room(report, HEADING_LINES + tree_note_lines(report, &branches)));
    int64_t *counts = built ? tree_inclusive(report->tree, view_count_metric(report)) : NULL;
    if (counts) {
        draw(report, &branches, &outline, counts, columns, heading);
        print_tree_notes(report, &branches, &outline);
    }
    built = counts != NULL;
    free(counts);
    outline_free(&outline);
    branches_free(&branches);
    return built;
}

struct view_size measure_outline(const struct report *report, uint32_t most_rows)
{
    struct branches branches;
    struct outline outline = {0};
    struct view_size size = {0};
    struct report brief = *report;
    brief.is_brief = true;
    if (branches_build(&branches, (struct branches_request){report->tree, report->metric, false}) &&
        outline_build(&outline, &branches, most_rows))
        size = (struct view_size){outline.lines.count - 1,
                                  HEADING_LINES + tree_note_lines(report, &branches),
                                  HEADING_LINES + tree_note_lines(&brief, &branches)};
    outline_free(&outline);
    branches_free(&branches);
    return size;
}
