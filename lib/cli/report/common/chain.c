/* Follows a chain down, and ranks its lines by what they tell the program's author. */
#include "lib/cli/report/common/chain.h"

enum worth {
    /* A GPU call inside a library, or a frame that has no name. */
    WORTH_LITTLE,
    WORTH_NAME,
    /* A line of the program, or a marker that changes what the path means. */
    WORTH_LINE,
};

/* The node that goes on from `node` in a chain that began with `first`, or 0. */
static uint32_t next_in_chain(const struct branches *branches, uint32_t first, uint32_t node,
                              double slack)
{
    uint32_t child = branches->links[node].first_child;
    uint32_t others = child ? branches->links[child].next_sibling : 0;
    if (!others && branches->values[child] == branches->values[node])
        return child;
    double lost = branch_share(branches, first) - branch_share(branches, child);
    return lost < slack && siblings_share(branches, others) < slack ? child : 0;
}

static bool share_a_line(const struct node *first, const struct node *next)
{
    if (first->kind == NODE_ADDRESS && next->kind == NODE_ADDRESS)
        return !next->file;
    return first->name == next->name && first->module == next->module && first->kind == next->kind;
}

/* Folding merges direct recursion and unnamed frames, and passes over a kernel's placeholder. */
uint32_t chain_add(outline_lines *lines, const struct branches *branches, struct outline_line first,
                   double slack)
{
    const struct node *nodes = branches->request.tree->nodes.at;
    bool folds = !branches->request.all;
    struct outline_line line = first;
    for (uint32_t next;; line.node = next) {
        next = next_in_chain(branches, first.node, line.node, slack);
        struct outline_line *previous = &lines->at[lines->count - 1];
        if (folds && !line.opens && share_a_line(&nodes[previous->node], &nodes[line.node])) {
            previous->repeats++;
        } else if (!folds || nodes[next].kind != NODE_KERNEL) {
            table_add(&lines->table, &line);
            line.opens = false;
        }
        if (!next)
            return line.node;
    }
}

static enum worth worth_of(const struct node *node)
{
    if (node->file || node->kind == NODE_MARKER || node->kind == NODE_RANGE)
        return WORTH_LINE;
    return node->kind == NODE_FUNCTION ? WORTH_NAME : WORTH_LITTLE;
}

/* The index of the line that lies `distance` lines from the chain's end nearest the GPU. */
static uint32_t from_the_gpu(const struct tree *tree, uint32_t count, uint32_t distance)
{
    return tree->is_bottom_up ? distance : count - 1 - distance;
}

/* Without line information, a named function stands for the program's line. */
static uint32_t own_line(const struct tree *tree, const struct outline_line *lines, uint32_t count)
{
    uint32_t named = count;
    for (uint32_t distance = 0; distance < count; distance++) {
        uint32_t i = from_the_gpu(tree, count, distance);
        const struct node *node = &tree->nodes.at[lines[i].node];
        if (node->file)
            return i;
        if (named == count && node->kind == NODE_FUNCTION)
            named = i;
    }
    return named < count ? named : 0;
}

uint32_t chain_key_lines(const struct tree *tree, const struct outline_line *lines, uint32_t count)
{
    uint32_t own = own_line(tree, lines, count);
    const struct node *end = &tree->nodes.at[lines[count - 1].node];
    bool needs_end = own + 1 < count && end->kind != NODE_PLACEHOLDER;
    return (own > 0 ? 2U : 1U) + needs_end;
}

static void keep(struct outline_line *line, uint32_t *room)
{
    if (*room > 0 && !line->is_kept) {
        line->is_kept = true;
        --*room;
    }
}

static void choose_lines(const struct tree *tree, struct outline_line *lines, uint32_t count,
                         uint32_t room)
{
    keep(&lines[0], &room);
    keep(&lines[own_line(tree, lines, count)], &room);
    keep(&lines[count - 1], &room);
    for (int worth = WORTH_LINE; worth >= WORTH_LITTLE; worth--) {
        for (uint32_t distance = 0; distance < count; distance++) {
            struct outline_line *line = &lines[from_the_gpu(tree, count, distance)];
            if ((int)worth_of(&tree->nodes.at[line->node]) == worth)
                keep(line, &room);
        }
    }
}

void chain_shorten(const struct tree *tree, struct outline_line *lines, uint32_t count,
                   uint32_t room)
{
    choose_lines(tree, lines, count, room);
    uint32_t end = lines[count - 1].is_kept ? 0 : lines[count - 1].node;
    for (uint32_t i = 1; i < count; i++)
        lines[i].follows_gap = !lines[i - 1].is_kept;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (lines[i].is_kept)
            lines[kept++] = lines[i];
    }
    lines[kept - 1].end = end;
}
