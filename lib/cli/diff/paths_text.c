/* The paths that changed, with as many of their callers as the screen has room for. */
#include "lib/cli/common/colour.h"
#include "lib/cli/diff/change_text.h"

#include <string.h>
#include <sys/param.h>

#define GOES_ON "  ..."

enum {
    SHOWN_LOOKALIKES = 4,
    MOST_FRAMES = 8,
    /* Fewer are shown only where not even one path would fit. */
    LEAST_FRAMES = 3,
};

/* The same functions measure and print, so that the two agree. Each gives its number of lines. */
struct layout {
    const struct diff *diff;
    uint32_t metric;
    uint32_t frames;
    bool prints;
};

static void print_caller(const struct diff *diff, const struct tree *tree, uint32_t callee)
{
    const struct node *node = &tree->nodes.at[callee];
    const char *place = diff_place(diff, node);
    size_t used = strlen(INDENT "  in " GOES_ON) + text_columns(place);
    printf("\n" INDENT "  in %s", diff_name(diff, tree->nodes.at[node->parent].name,
                                            text_width() - MIN(used, text_width())));
    set_colour(COLOUR_PLACE);
    fputs(place, stdout);
    set_colour(COLOUR_PLAIN);
}

/* The GPU call first, and then each caller with its line, as a debugger prints a stack. */
static uint32_t put_path(const struct layout *layout, const struct tree *tree, uint32_t end)
{
    const struct node *nodes = tree->nodes.at;
    uint32_t call = end;
    while (nodes[call].kind > NODE_API && nodes[nodes[call].parent].kind >= NODE_API)
        call = nodes[call].parent;
    if (layout->prints)
        print_two_names(layout->diff, nodes[call].name, call != end ? " " : "",
                        call != end ? nodes[end].name : "", text_width() - strlen(INDENT));
    uint32_t lines = 1;
    for (; nodes[call].parent && lines <= layout->frames; call = nodes[call].parent, lines++) {
        if (layout->prints)
            print_caller(layout->diff, tree, call);
    }
    if (layout->prints)
        puts(nodes[call].parent ? GOES_ON : "");
    return lines;
}

static uint32_t put_doubt(const struct layout *layout, const struct match *match)
{
    bool has_lookalikes = match->paths[OLD] > 1 || match->paths[NEW] > 1;
    if (!layout->prints)
        return match->has_moved || has_lookalikes || match->by_operation;
    set_colour(COLOUR_FAINT);
    if (match->has_moved)
        puts(INDENT "(another path had the same counts and sizes)");
    else if (has_lookalikes)
        printf(INDENT "(%u old and %u new paths together: they cannot be told apart)\n",
               match->paths[OLD], match->paths[NEW]);
    else if (match->by_operation)
        puts(INDENT "(matched by its operation: names or lines are missing)");
    set_colour(COLOUR_PLAIN);
    return match->has_moved || has_lookalikes || match->by_operation;
}

static uint32_t put_paths(const struct layout *layout, const struct match *match)
{
    const struct matching *matching = &layout->diff->comparison->matching;
    enum side side = shown_side(match);
    uint32_t limit = layout->frames > LEAST_FRAMES ? SHOWN_LOOKALIKES : 1;
    uint32_t lines = 0;
    for (uint32_t node = match->first[side], shown = 0;
         node && (layout->diff->all || shown < limit);
         node = matching->ends[side][node].next, shown++) {
        if (layout->prints) {
            set_colour(COLOUR_HEADING);
            printf("%-*s", (int)sizeof INDENT - 1, shown ? "  with" : match_status(match));
            set_colour(COLOUR_PLAIN);
        }
        lines += put_path(layout, &matching->trees[side], node);
    }
    return lines + put_doubt(layout, match);
}

/* Unless one is asked for, a path's line for a metric that only repeats another is left out. */
static bool is_shown(const struct comparison *comparison, uint32_t id, uint32_t chosen)
{
    return chosen ? id == chosen
                  : metric_ranks_paths(&comparison->metrics.at[id]) && id != CCT_M_OPERATIONS &&
                        id != CCT_M_COPY_BYTES;
}

/* The size of one copy, which is what a buffer's size can be compared with. */
static uint32_t put_copy_size(const struct layout *layout, uint32_t match)
{
    const struct compared_metric *metrics = layout->diff->comparison->metrics.at;
    int64_t sizes[SIDES];
    int64_t most = 0;
    for (enum side side = OLD; side < SIDES; side++) {
        int64_t copies = compared_value(&metrics[CCT_M_COPIES], side, match);
        sizes[side] =
            copies > 0 ? compared_value(&metrics[CCT_M_COPY_BYTES], side, match) / copies : 0;
        most = MAX(most, copies);
    }
    if (most > 1 && layout->prints)
        print_values("", &(struct compared_metric){"  in each copy", .unit = CCT_UNIT_BYTES},
                     sizes[OLD], sizes[NEW]);
    return most > 1;
}

static uint32_t put_change(const struct layout *layout, uint32_t match)
{
    const struct comparison *comparison = layout->diff->comparison;
    uint32_t lines = put_paths(layout, &comparison->matching.matches.at[match]);
    bool has_copied = false;
    for (uint32_t id = 1; id < comparison->metrics.count; id++) {
        const struct compared_metric *metric = &comparison->metrics.at[id];
        if (!is_shown(comparison, id, layout->metric) || !compared_change(metric, match))
            continue;
        if (layout->prints)
            print_values(metric_is_copied_bytes(id) ? "  copied" : "", metric,
                         compared_value(metric, OLD, match), compared_value(metric, NEW, match));
        lines++;
        if (metric_is_copied_bytes(id) && !has_copied)
            lines += put_copy_size(layout, match);
        has_copied |= metric_is_copied_bytes(id);
    }
    return lines;
}

/* How many of the first `limit` changes fit, beside the line for the others. */
static uint32_t count_fitting(const struct layout *layout, const uint32_t *changes, uint32_t limit,
                              uint32_t lines)
{
    uint32_t count = 0;
    for (uint32_t used = 0; count < limit; count++) {
        used += put_change(layout, changes[count]);
        if (used + (changes[count + 1] != 0) > lines)
            break;
    }
    return count;
}

uint32_t lines_for_a_change(const struct diff *diff, const uint32_t *changes, uint32_t metric)
{
    struct layout layout = {diff, metric, LEAST_FRAMES - 1, false};
    return changes[0] ? put_change(&layout, changes[0]) + (changes[1] != 0) : 0;
}

uint32_t print_changes(const struct diff *diff, const uint32_t *changes, uint32_t metric,
                       uint32_t limit, uint32_t lines)
{
    uint32_t count = 0;
    while (changes[count])
        count++;
    struct layout layout = {diff, metric, diff->all ? UINT32_MAX : MOST_FRAMES, false};
    uint32_t shown = diff->all ? count : MIN(count, limit);
    while (!diff->all && layout.frames > LEAST_FRAMES &&
           count_fitting(&layout, changes, shown, lines) < shown)
        layout.frames--;
    while (!diff->all && count > 0 && text_has_height() && layout.frames > 1 &&
           count_fitting(&layout, changes, 1, lines) == 0)
        layout.frames--;
    if (!diff->all && count > 0)
        shown = MAX(count_fitting(&layout, changes, shown, lines), 1);
    layout.prints = true;
    uint32_t used = 0;
    for (uint32_t i = 0; i < shown; i++)
        used += put_change(&layout, changes[i]);
    if (shown < count)
        printf("and %s more; --all lists them\n", human_count(count - shown).text);
    return used + (shown < count);
}
