/* Grows the outline from the root, always by the hottest branch left, until the screen is full. */
#include "lib/cli/report/common/outline.h"

#include <stdlib.h>

enum {
    /* A longer chain keeps its two ends. */
    CHAIN_HEAD = 4,
    CHAIN_TAIL = 7,
};

/* A chain shows one set of values, so it ends where some paths do, as those without a caller. */
static uint32_t only_child(const struct outline *outline, uint32_t node)
{
    uint32_t child = outline->links[node].first_child;
    bool has_side_calls = outline->tree->nodes.at[child].kind == NODE_API;
    bool has_all = outline->values[child] == outline->values[node] &&
                   (outline->operations[child] == outline->operations[node] || has_side_calls);
    return child && !outline->links[child].next_sibling && has_all ? child : 0;
}

static uint32_t end_of_chain(const struct outline *outline, uint32_t node)
{
    while (only_child(outline, node))
        node = only_child(outline, node);
    return node;
}

static void add_line(struct outline *outline, struct outline_line line)
{
    table_add(&outline->lines.table, &line);
}

static void skip_middle(struct outline *outline, uint32_t first)
{
    struct outline_line *lines = outline->lines.at + first;
    uint32_t count = outline->lines.count - first;
    if (count <= CHAIN_HEAD + 1 + CHAIN_TAIL)
        return;
    for (uint32_t i = CHAIN_HEAD + 1; i < count - CHAIN_TAIL; i++)
        lines[CHAIN_HEAD].repeats += lines[i].repeats;
    lines[CHAIN_HEAD].kind = LINE_SKIPPED;
    for (uint32_t i = 0; i < CHAIN_TAIL; i++)
        lines[CHAIN_HEAD + 1 + i] = lines[count - CHAIN_TAIL + i];
    outline->lines.count = first + CHAIN_HEAD + 1 + CHAIN_TAIL;
}

/* Folding merges direct recursion, and passes over an only kernel's placeholder. */
static void add_chain(struct outline *outline, struct outline_line line)
{
    const struct node *nodes = outline->tree->nodes.at;
    uint32_t first = outline->lines.count;
    for (uint32_t next; line.node; line.node = next) {
        next = only_child(outline, line.node);
        struct outline_line *previous = &outline->lines.at[outline->lines.count - 1];
        if (outline->chosen && nodes[next].kind == NODE_KERNEL)
            continue;
        if (outline->chosen && !line.opens && nodes[previous->node].name == nodes[line.node].name &&
            nodes[previous->node].module == nodes[line.node].module &&
            nodes[previous->node].kind == nodes[line.node].kind) {
            previous->repeats++;
            continue;
        }
        add_line(outline, line);
        line.opens = false;
    }
    if (outline->chosen)
        skip_middle(outline, first);
}

static void add_branches(struct outline *outline, uint32_t parent, uint32_t depth)
{
    for (uint32_t child = outline->links[parent].first_child; child;
         child = outline->links[child].next_sibling) {
        struct outline_line line = {LINE_NODE, child, 1,
                                    depth,     true,  !outline->links[child].next_sibling};
        if (outline->chosen && !outline->chosen[child]) {
            while ((child = outline->links[child].next_sibling))
                line.repeats++;
            line.kind = LINE_FOLDED;
            line.is_last_branch = true;
            add_line(outline, line);
            return;
        }
        add_chain(outline, line);
        add_branches(outline, end_of_chain(outline, child), depth + 1);
    }
}

static void lay_out(struct outline *outline)
{
    outline->lines.count = 1;
    add_branches(outline, 0, 0);
}

static bool is_hotter(const struct outline *outline, uint32_t a, uint32_t b)
{
    if (outline->values[a] != outline->values[b])
        return shown_value(outline->values[a]) > shown_value(outline->values[b]);
    return outline->operations[a] > outline->operations[b];
}

static uint32_t hottest_folded(const struct outline *outline)
{
    uint32_t hottest = 0;
    for (uint32_t i = 1; i < outline->lines.count; i++) {
        const struct outline_line *line = &outline->lines.at[i];
        if (line->kind == LINE_FOLDED && (!hottest || is_hotter(outline, line->node, hottest)))
            hottest = line->node;
    }
    return hottest;
}

/* Shows the hottest folded branch and the hottest path under it, so that none ends unexplained. */
static void choose_path(struct outline *outline, uint32_t node, bool chosen)
{
    for (; node; node = outline->links[node].first_child)
        outline->chosen[node] = chosen;
}

static bool is_idle(const struct outline *outline, uint32_t node)
{
    return shown_value(outline->values[node]) == 0 && outline->operations[node] == 0;
}

/* Marks, captures and driver events are no operations, and show only under their own metrics. */
static void drop_idle(struct outline *outline)
{
    for (uint32_t node = 0; !is_idle(outline, 0) && node < outline->tree->nodes.count; node++) {
        struct tree_links *links = &outline->links[node];
        links->first_child = is_idle(outline, links->first_child) ? 0 : links->first_child;
        links->next_sibling = is_idle(outline, links->next_sibling) ? 0 : links->next_sibling;
    }
}

/* One call of a library may allocate and wait too. Beside what has a value, that only takes room.
 */
static void drop_side_calls(struct outline *outline)
{
    const struct node *nodes = outline->tree->nodes.at;
    for (uint32_t node = 1; node < outline->tree->nodes.count; node++) {
        uint32_t *next = &outline->links[node].next_sibling;
        if (nodes[node].kind == NODE_API && nodes[nodes[node].parent].kind == NODE_API &&
            shown_value(outline->values[node]) > 0 && shown_value(outline->values[*next]) == 0)
            *next = 0;
    }
}

static void fold(struct outline *outline, uint32_t max_lines)
{
    drop_idle(outline);
    drop_side_calls(outline);
    lay_out(outline);
    for (uint32_t node, shown = 0; (node = hottest_folded(outline)); shown++) {
        choose_path(outline, node, true);
        lay_out(outline);
        if (outline->lines.count - 1 > max_lines && shown > 0) {
            choose_path(outline, node, false);
            lay_out(outline);
            return;
        }
    }
}

bool outline_build(struct outline *outline, const struct tree *tree, uint32_t metric,
                   uint32_t max_lines)
{
    *outline = (struct outline){
        .tree = tree,
        .values = tree_inclusive(tree, metric),
        .operations = tree_inclusive(tree, CCT_M_OPERATIONS),
        .chosen = max_lines ? calloc(tree->nodes.count, sizeof(bool)) : NULL,
    };
    if (!outline->values || !outline->operations || (max_lines && !outline->chosen))
        return false;
    outline->links = tree_order(tree, outline->values, outline->operations);
    if (!outline->links || !LIST_INIT(outline->lines))
        return false;
    if (max_lines)
        fold(outline, max_lines);
    else
        lay_out(outline);
    return !outline->lines.table.failed;
}

void outline_free(struct outline *outline)
{
    free(outline->values);
    free(outline->operations);
    free(outline->links);
    free(outline->chosen);
    table_free(&outline->lines.table);
}
