/* A chain is a run of calls that do not branch. Its lines stay at one depth, and can be thinned. */
#ifndef CLI_REPORT_COMMON_CHAIN_H
#define CLI_REPORT_COMMON_CHAIN_H

#include "lib/cli/report/common/branches.h"

struct outline_line {
    uint32_t node;
    /* How many frames it stands for: those of a recursion, or unnamed ones. Or how many siblings.
     */
    uint32_t repeats;
    uint32_t depth;
    /* The node with which the chain ends, if this is its last line and that has none; or 0. */
    uint32_t end;
    /* How many branches lie below it, if none of them is shown. */
    uint32_t hidden_branches;
    /* It stands for the colder siblings, of which `node` is the first. */
    bool is_folded;
    /* It is the first of its chain. */
    bool opens;
    bool is_last_branch;
    /* The frames above it are left out. */
    bool follows_gap;
    bool is_kept;
};

typedef TABLE_OF(struct outline_line) outline_lines;

/*
 * Adds the lines of the chain that begins with `first`, and returns its last node. The chain goes
 * on past side branches for as long as they hold, together, a share of less than `slack`.
 */
uint32_t chain_add(outline_lines *lines, const struct branches *branches, struct outline_line first,
                   double slack);

/*
 * How many of these lines say the most: the first, the program's line nearest the GPU, and the
 * last, unless that is a mere placeholder.
 */
uint32_t chain_key_lines(const struct tree *tree, const struct outline_line *lines, uint32_t count);

/* Moves the `room` lines that say most to the front, and marks the gaps. `room` is at least 1. */
void chain_shorten(const struct tree *tree, struct outline_line *lines, uint32_t count,
                   uint32_t room);

#endif
