/* Pairs paths in rounds, each of which asks less of the paths that are still unmatched. */
#include "lib/analysis/views/matching.h"

#include "cct/base/hash.h"
#include "lib/analysis/run/namesakes.h"

#include <stdlib.h>

enum evidence {
    SAME_CALLS,
    SAME_OUTLINE,
    SAME_OPERATION_AND_DEPTH,
    SAME_OPERATION,
    /* The same, though both paths are well known and differ. */
    MOVED_OPERATION,
};

struct round {
    enum evidence evidence;
    /* Takes the unchanged paths out of a set of lookalikes, so that the changed one is left. */
    bool same_counts;
};

static const struct round rounds[] = {
    {SAME_CALLS, true},
    {SAME_CALLS, false},
    {SAME_OUTLINE, true},
    {SAME_OUTLINE, false},
    {SAME_OPERATION_AND_DEPTH, true},
    {SAME_OPERATION, true},
    {SAME_OPERATION, false},
    {MOVED_OPERATION, true},
};

struct bucket {
    uint64_t key;
    uint32_t paths[SIDES];
    uint32_t match;
    bool is_vague;
};

static void describe_leaf(struct path_end *end, const struct run *run, const struct run_leaf *leaf,
                          bool is_cut)
{
    if (!end->is_reached && !is_cut) {
        end->operation =
            cct_hash_word(cct_hash_string(cct_hash_string(0, leaf->api), leaf->placeholder),
                          hash_kernel_name(plain_name(run, leaf->kernel)));
        for (uint32_t at = leaf->context; at; at = run->contexts.at[at].parent)
            end->frames++;
    }
    end->is_reached = true;
    /* A weighted sum, which is the same however the values are spread over leaves. */
    for (uint32_t i = leaf->first_sample; i; i = run->samples.at[i].next) {
        const struct run_sample *sample = &run->samples.at[i];
        const struct run_metric *metric = &run->metrics.at[sample->metric];
        if (metric_is_exact(run, sample->metric) && metric->combine == CCT_SUM)
            end->counts += cct_hash_string(0, metric->name) * (uint64_t)sample->value;
    }
}

static struct path_end *describe_ends(const struct tree *tree)
{
    struct path_end *ends = calloc(tree->nodes.count, sizeof *ends);
    for (uint32_t leaf = 1; ends && leaf < tree->run->leaves.count; leaf++) {
        uint32_t node = tree->leaf_nodes[leaf];
        if (node)
            describe_leaf(&ends[node], tree->run, &tree->run->leaves.at[leaf],
                          tree->nodes.at[node].kind < NODE_API);
    }
    return ends;
}

static uint64_t key_in(struct round round, const struct path_end *end, const struct path_key *key)
{
    const uint64_t keys[] = {[SAME_CALLS] = key->calls,
                             [SAME_OUTLINE] = key->outline,
                             [SAME_OPERATION_AND_DEPTH] =
                                 cct_hash_word(end->operation, end->frames),
                             [SAME_OPERATION] = end->operation,
                             [MOVED_OPERATION] = end->operation};
    return cct_hash_word(keys[round.evidence], round.same_counts ? end->counts : 0);
}

static bool stands_in_for_names(struct round round)
{
    return round.evidence == SAME_OPERATION_AND_DEPTH || round.evidence == SAME_OPERATION;
}

static bool is_match(struct round round, const struct bucket *bucket)
{
    return bucket->paths[OLD] && bucket->paths[NEW] &&
           (!round.same_counts || bucket->paths[OLD] == bucket->paths[NEW]) &&
           (!stands_in_for_names(round) || bucket->is_vague);
}

static void join(struct matching *matching, uint32_t id, enum side side, uint32_t node)
{
    struct match *match = &matching->matches.at[id];
    matching->ends[side][node].match = id;
    matching->ends[side][node].next = match->first[side];
    match->first[side] = node;
    match->paths[side]++;
}

/* The next node below `node` at which an unmatched path ends, or 0. */
static uint32_t next_unmatched(const struct path_end *ends, uint32_t node)
{
    while (--node && (!ends[node].is_reached || ends[node].match))
        continue;
    return node;
}

static bool play_round(struct matching *matching, struct round round)
{
    TABLE_OF(struct bucket) buckets;
    if (!TABLE_INIT(buckets, key))
        return false;
    /* Both sides are counted first, and then joined. */
    for (int step = 0; step < 2 * SIDES; step++) {
        enum side side = (enum side)(step % SIDES);
        const struct path_end *ends = matching->ends[side];
        for (uint32_t i = matching->trees[side].nodes.count; (i = next_unmatched(ends, i));) {
            const struct path_key *key = &matching->keys[side][i];
            uint32_t index =
                table_add(&buckets.table, &(struct bucket){.key = key_in(round, &ends[i], key)});
            struct bucket *bucket = &buckets.at[index];
            if (step < SIDES) {
                bucket->paths[side]++;
                bucket->is_vague |= key->is_vague;
            } else if (is_match(round, bucket)) {
                struct match match = {.by_operation = stands_in_for_names(round),
                                      .has_moved = round.evidence == MOVED_OPERATION};
                if (!bucket->match)
                    bucket->match = table_add(&matching->matches.table, &match);
                join(matching, bucket->match, side, i);
            }
        }
    }
    bool whole = !buckets.table.failed;
    table_free(&buckets.table);
    return whole;
}

bool matching_build(struct matching *matching, const struct tree trees[SIDES])
{
    *matching = (struct matching){.trees = trees,
                                  .ends = {describe_ends(&trees[OLD]), describe_ends(&trees[NEW])}};
    bool whole = matching->ends[OLD] && matching->ends[NEW] && LIST_INIT(matching->matches) &&
                 path_keys_build(matching->keys, trees);
    for (size_t i = 0; whole && i < sizeof rounds / sizeof *rounds; i++)
        whole = play_round(matching, rounds[i]);
    for (enum side side = OLD; whole && side < SIDES; side++) {
        for (uint32_t i = trees[side].nodes.count; (i = next_unmatched(matching->ends[side], i));)
            join(matching, table_add(&matching->matches.table, &(struct match){0}), side, i);
    }
    return whole && !matching->matches.table.failed;
}

void matching_free(struct matching *matching)
{
    table_free(&matching->matches.table);
    for (enum side side = OLD; side < SIDES; side++) {
        free(matching->ends[side]);
        free(matching->keys[side]);
    }
}
