/* Breaks lines between frames and between words, never inside them. */
#include "lib/cli/report/common/path_text.h"

#include "lib/analysis/tree/creations.h"
#include "lib/analysis/tree/fold.h"
#include "lib/cli/common/colour.h"
#include "lib/cli/common/text.h"

#include <string.h>
#include <sys/param.h>

enum {
    SHOWN_FRAMES = 6,
    NAME_WIDTH = 40,
};

#define CALLED_BY " < "

static size_t print_frame(const struct report *report, const struct node *callee, size_t column,
                          size_t indent)
{
    const char *name = report->tree->nodes.at[callee->parent].name;
    const char *place = callee->file ? pool_format(&report->run->strings, "%s:%u",
                                                   basename(callee->file), callee->line)
                                     : "";
    size_t name_width =
        MIN(text_columns(name), view_has_whole_names(report) ? SIZE_MAX : NAME_WIDTH);
    size_t width = name_width + (place[0] ? 1 + text_columns(place) : 0);
    if (column > indent && column + strlen(CALLED_BY) + width > text_width())
        column = (size_t)printf("\n%*s%s", (int)indent, "", "< ") - 1;
    else if (column > indent)
        column += (size_t)printf(CALLED_BY);
    fputs(view_name(report, name, NAME_WIDTH), stdout);
    if (place[0]) {
        putchar(' ');
        set_colour(COLOUR_PLACE);
        fputs(place, stdout);
        set_colour(COLOUR_PLAIN);
    }
    return column + width;
}

void print_path(const struct report *report, uint32_t node, size_t indent)
{
    const struct node *nodes = report->tree->nodes.at;
    const struct node *callee = &nodes[tree_call_of(report->tree, node)];
    uint32_t left = report->all ? UINT32_MAX : SHOWN_FRAMES;
    left = report->depth ? report->depth : left;
    if (!callee->parent)
        fputs(callee->name, stdout);
    size_t column = indent;
    for (; callee->parent && left > 0; callee = &nodes[callee->parent], left--)
        column = print_frame(report, callee, column, indent);
    if (callee->parent && column + strlen(CALLED_BY "...") > text_width())
        printf("\n%*s", (int)indent - 1, "");
    puts(callee->parent ? CALLED_BY "..." : "");
    const char *creation = creation_words(&report->run->strings,
                                          creations_at(report->tree, (uint32_t)(callee - nodes)));
    if (creation) {
        printf("%*s", (int)indent, "");
        print_wrapped(creation, indent);
    }
}

void print_wrapped(const char *text, size_t indent)
{
    write_wrapped(stdout, text, indent, indent);
    putchar('\n');
}

unsigned wrapped_lines(const char *text, size_t indent)
{
    return write_wrapped(NULL, text, indent, indent);
}
