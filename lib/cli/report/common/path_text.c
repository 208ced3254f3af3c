/* Breaks lines between frames and between words, never inside them. */
#include "lib/cli/report/common/path_text.h"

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
    if (report->all)
        fputs(name, stdout);
    else
        print_short_name(name, NAME_WIDTH);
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
}

/* Returns the number of lines, and only counts them unless `prints`. */
static unsigned wrap(const char *text, size_t indent, bool prints)
{
    unsigned lines = 1;
    for (size_t column = indent; *text;) {
        size_t length = text_word_length(text);
        bool follows = column > indent;
        bool breaks = follows && column + 1 + length > text_width();
        if (prints)
            printf("%s%*s%.*s", breaks ? "\n" : "", breaks ? (int)indent : follows, "", (int)length,
                   text);
        column = (breaks ? indent : column + follows) + length;
        lines += breaks;
        text += length + strspn(text + length, " ");
    }
    return lines;
}

void print_wrapped(const char *text, size_t indent)
{
    wrap(text, indent, true);
    putchar('\n');
}

unsigned wrapped_lines(const char *text, size_t indent)
{
    return wrap(text, indent, false);
}
