/* Gives out a screen's lines one at a time: to branches by their weight, and only then to chains.
 */
#include "lib/cli/report/common/outline.h"

#include <stdlib.h>

#define MAJOR_SHARE 0.10
#define NOTABLE_SHARE 0.01
/* Only a small tree has lines for branches below this. */
#define LEAST_SHARE 0.005

enum {
    /* The further frames of a chain come after everything else. */
    LONG_CHAIN = 12,
    /* The most chains of a small tree. */
    FEW_CHAINS = 24,
};

/* What a line could be spent on, the most pressing first. */
enum need {
    NEED_NO_LINE,
    NEED_MAJOR_BRANCH,
    NEED_HOT_PATH,
    NEED_LARGE_BRANCH,
    NEED_LARGE_KEY_LINE,
    NEED_NOTABLE_BRANCH,
    NEED_NOTABLE_KEY_LINE,
    NEED_NOTABLE_FRAME,
    NEED_MINOR,
    NEED_ANY_FRAME,
    NEED_NOTHING,
};

/* A chain that is shown. Chain 0 is the root, which has no lines. */
struct shown_chain {
    uint32_t first;
    uint32_t end;
    uint32_t length;
    uint32_t key_lines;
    /* The lines that it has been given. */
    uint32_t room;
    /* The first of the branches below it that are not shown, or 0; and the share of them all. */
    uint32_t folded;
    double folded_share;
    bool is_on_hot_path;
};

struct planner {
    struct outline *outline;
    const struct branches *branches;
    /* As for chain_add. */
    double slack;
    /* No line is spent on a branch below this. */
    double least_share;
    TABLE_OF(struct shown_chain) chains;
};

struct step {
    enum need need;
    double share;
    uint32_t chain;
    uint32_t lines;
    bool opens_branch;
};

static struct outline_line first_line(const struct branches *branches, uint32_t node,
                                      uint32_t depth)
{
    return (struct outline_line){.node = node,
                                 .repeats = 1,
                                 .depth = depth,
                                 .opens = true,
                                 .is_last_branch = !branches->links[node].next_sibling};
}

static bool shows_no_branch(const struct branches *branches, const struct shown_chain *chain)
{
    return chain->folded == branches->links[chain->end].first_child;
}

static void fold_from(const struct branches *branches, struct shown_chain *chain, uint32_t node)
{
    chain->folded = node;
    chain->folded_share = siblings_share(branches, node);
}

static void open_branch(struct planner *planner, struct shown_chain *parent)
{
    const struct branches *branches = planner->branches;
    outline_lines *lines = &planner->outline->lines;
    struct shown_chain chain = {
        .first = parent->folded,
        .room = 1,
        .is_on_hot_path = parent->is_on_hot_path && shows_no_branch(branches, parent),
    };
    chain.end = chain_add(lines, branches, first_line(branches, chain.first, 0), planner->slack);
    chain.length = lines->count - 1;
    chain.key_lines =
        chain.length ? chain_key_lines(branches->request.tree, lines->at + 1, chain.length) : 0;
    lines->count = 1;
    fold_from(branches, &chain, branches->links[chain.end].first_child);
    fold_from(branches, parent, branches->links[chain.first].next_sibling);
    table_add(&planner->chains.table, &chain);
}

/* A first branch brings the line of its colder siblings, and a last one takes that line's place. */
static struct step branch_step(const struct planner *planner, uint32_t index)
{
    const struct branches *branches = planner->branches;
    const struct shown_chain *chain = &planner->chains.at[index];
    bool is_first = shows_no_branch(branches, chain);
    bool has_more = branches->links[chain->folded].next_sibling != 0;
    double share = branch_share(branches, chain->folded);
    struct step step = {share < planner->least_share ? NEED_NOTHING : NEED_MINOR, share, index,
                        (uint32_t)is_first + has_more, true};
    if (!chain->folded)
        step.need = NEED_NOTHING;
    else if (step.lines == 0)
        step.need = NEED_NO_LINE;
    else if (step.share >= MAJOR_SHARE)
        step.need = NEED_MAJOR_BRANCH;
    else if (is_first && chain->is_on_hot_path)
        step.need = NEED_HOT_PATH;
    else if (step.share >= LARGE_SHARE)
        step.need = NEED_LARGE_BRANCH;
    else if (step.share >= NOTABLE_SHARE || chain->folded_share >= LARGE_SHARE)
        step.need = NEED_NOTABLE_BRANCH;
    return step;
}

/* Chains of like weight grow by turns. */
static struct step frame_step(const struct planner *planner, uint32_t index)
{
    const struct shown_chain *chain = &planner->chains.at[index];
    double share = branch_share(planner->branches, chain->first);
    bool is_key = chain->room < chain->key_lines;
    struct step step = {NEED_ANY_FRAME, is_key ? share : share / chain->room, index, 1, false};
    if (chain->room >= chain->length || (share < planner->least_share && !chain->is_on_hot_path))
        step.need = NEED_NOTHING;
    else if (is_key && (share >= LARGE_SHARE || chain->is_on_hot_path))
        step.need = NEED_LARGE_KEY_LINE;
    else if (is_key)
        step.need = share >= NOTABLE_SHARE ? NEED_NOTABLE_KEY_LINE : NEED_MINOR;
    else if (share >= NOTABLE_SHARE && chain->room < LONG_CHAIN)
        step.need = NEED_NOTABLE_FRAME;
    return step;
}

static struct step more_pressing(struct step a, struct step b)
{
    return b.need < a.need || (b.need == a.need && b.share > a.share) ? b : a;
}

/* Returns the need for which the lines did not suffice. */
static enum need spend_lines(struct planner *planner, uint32_t lines)
{
    const struct branches *branches = planner->branches;
    table_restart(&planner->chains.table);
    planner->chains.at[0] = (struct shown_chain){.is_on_hot_path = true};
    fold_from(branches, &planner->chains.at[0], branches->links[0].first_child);
    for (;;) {
        struct step step = branch_step(planner, 0);
        for (uint32_t i = 1; i < planner->chains.count; i++)
            step =
                more_pressing(more_pressing(step, frame_step(planner, i)), branch_step(planner, i));
        if (step.need == NEED_NOTHING || step.lines > lines || planner->chains.table.failed)
            return step.need;
        lines -= step.lines;
        if (step.opens_branch)
            open_branch(planner, &planner->chains.at[step.chain]);
        else
            planner->chains.at[step.chain].room++;
    }
}

/* A tree is small if it has few branches, and the key lines of them all fit. */
static bool plan_small_tree(struct planner *planner, uint32_t lines)
{
    enum need unmet = spend_lines(planner, lines);
    planner->outline->is_partial = unmet != NEED_NOTHING;
    if (planner->chains.count - 1 > FEW_CHAINS)
        return false;
    for (uint32_t i = 0; i < planner->chains.count; i++) {
        const struct shown_chain *chain = &planner->chains.at[i];
        if (chain->folded || chain->room < chain->key_lines)
            return false;
    }
    return true;
}

/*
 * A deep path with a small side branch at every level takes two lines a level. So while something
 * that matters more than they do has no line, chains go on past ever larger side branches.
 */
static void plan(struct planner *planner, uint32_t lines)
{
    static const struct {
        double slack;
        enum need must_meet;
    } attempts[] = {{NOTABLE_SHARE / 10, NEED_NOTABLE_KEY_LINE},
                    {NOTABLE_SHARE, NEED_LARGE_KEY_LINE},
                    {LARGE_SHARE, NEED_NO_LINE}};
    if (plan_small_tree(planner, lines))
        return;
    planner->outline->is_partial = true;
    planner->least_share = LEAST_SHARE;
    for (size_t i = 0; i < sizeof attempts / sizeof *attempts; i++) {
        planner->slack = attempts[i].slack;
        if (spend_lines(planner, lines) > attempts[i].must_meet)
            return;
    }
}

/* The lines for the chain that begins with `node`; 0 if it is folded. */
static uint32_t room_of(const struct planner *planner, uint32_t node)
{
    if (planner->branches->request.all)
        return UINT32_MAX;
    uint32_t index = table_find(&planner->chains.table, &node);
    return index ? planner->chains.at[index].room : 0;
}

static uint32_t count_siblings(const struct tree_links *links, uint32_t first)
{
    uint32_t count = 0;
    for (uint32_t node = first; node; node = links[node].next_sibling)
        count++;
    return count;
}

static void add_folded(struct planner *planner, struct outline_line line)
{
    line.repeats = count_siblings(planner->branches->links, line.node);
    line.is_folded = line.is_last_branch = true;
    table_add(&planner->outline->lines.table, &line);
}

static void add_branches(struct planner *planner, uint32_t parent, uint32_t depth)
{
    const struct branches *branches = planner->branches;
    const struct tree_links *links = branches->links;
    struct outline *outline = planner->outline;
    outline_lines *lines = &outline->lines;
    for (uint32_t node = links[parent].first_child; node; node = links[node].next_sibling) {
        uint32_t room = room_of(planner, node);
        uint32_t start = lines->count;
        if (room == 0) {
            add_folded(planner, first_line(branches, node, depth));
            return;
        }
        uint32_t end =
            chain_add(lines, branches, first_line(branches, node, depth), planner->slack);
        if (lines->count - start > room) {
            chain_shorten(branches->request.tree, lines->at + start, lines->count - start, room);
            lines->count = start + room;
        }
        if (!links[end].first_child)
            combine_into(&outline->shown_failures, CCT_SUM, branches->failures[end]);
        else if (room_of(planner, links[end].first_child))
            add_branches(planner, end, depth + 1);
        else
            lines->at[lines->count - 1].hidden_branches =
                count_siblings(links, links[end].first_child);
    }
}

bool outline_build(struct outline *outline, const struct branches *branches, uint32_t max_lines)
{
    *outline = (struct outline){0};
    struct planner planner = {.outline = outline, .branches = branches};
    bool built = LIST_INIT(outline->lines) && TABLE_INIT(planner.chains, first);
    if (built && !branches->request.all)
        plan(&planner, max_lines);
    if (built)
        add_branches(&planner, 0, 0);
    built = built && !outline->lines.table.failed && !planner.chains.table.failed;
    table_free(&planner.chains.table);
    return built;
}

void outline_free(struct outline *outline)
{
    table_free(&outline->lines.table);
}
