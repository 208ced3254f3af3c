/* One row for each rule, and the sentence that gives its evidence. */
#include "lib/analysis/views/advice_rules.h"

#include "lib/analysis/tree/fold.h"
#include "lib/analysis/util/human.h"
#include "lib/analysis/views/transfers.h"

#include <string.h>

static const struct {
    const char *name;
    const char *title;
    int64_t least_count;
    int64_t least_bytes;
    const char *remedy;
    /* Where it differs. */
    const char *opencl_remedy;
} rules[] = {
    [RULE_TINY_COPIES] = {"tiny_copies", "many tiny copies", TINY_COPIES, 0,
                          "Pack the pieces into one buffer and copy that, or keep the data on the "
                          "device.",
                          NULL},
    [RULE_PAGEABLE_COPIES] = {"pageable_copies", "pageable copies", PAGEABLE_COPIES, PAGEABLE_BYTES,
                              "Pin the host buffer once, with cudaMallocHost or cudaHostRegister: "
                              "its copies then need no staging, and can overlap kernels.",
                              NULL},
    [RULE_CHURN] =
        {"churn", "allocation and release in a loop", CHURN_REALLOCS, 0,
         "Allocate once before the loop and reuse the memory, or take it from a pool, as "
         "cudaMallocAsync does.",
         "Allocate once before the loop and reuse the buffer."},
    [RULE_WAITS] = {"wait_after_launch", "a wait after every launch", WAITS, 0,
                    "Wait only where the host needs a result: work in one stream runs in order "
                    "anyway.",
                    "Wait only where the host needs a result: an in-order queue needs no wait "
                    "between kernels."},
    [RULE_TINY_KERNELS] = {"tiny_kernels", "runs of tiny kernels", TINY_KERNELS, 0,
                           "Capture the run as a CUDA graph and launch that, or fuse the kernels.",
                           "Fuse the kernels, or record the run as a command buffer, OpenCL's kind "
                           "of graph."},
    [RULE_LEAK] = {"leak", "leak", 0, 1, "Release the memory once it is no longer needed.", NULL},
    [RULE_IMBALANCE] = {"imbalance", "rank imbalance", 0, 0,
                        "Share this work out more evenly; `--view ranks` compares the ranks.",
                        NULL},
};

bool rule_is_broken(const struct suspect *suspect)
{
    return suspect->count >= rules[suspect->rule].least_count * suspect->processes &&
           suspect->bytes >= rules[suspect->rule].least_bytes * suspect->processes;
}

static struct short_text mean_of(int64_t total, int64_t count, enum cct_unit unit)
{
    return human_value(count > 0 ? total / count : 0, unit);
}

static const char *whose(struct string_pool *strings, const struct tree *tree,
                         const struct suspect *suspect)
{
    const char *label = quoted_label(strings, tree, suspect->node);
    return label[0] ? pool_format(strings, ", for%s%s", label,
                                  suspect->paths > 1 ? " and perhaps others" : "")
                    : "";
}

static const char *evidence_of(struct string_pool *strings, const struct tree *tree,
                               const struct suspect *suspect)
{
    struct short_text count = human_count(suspect->count);
    struct short_text bytes = human_value(suspect->bytes, CCT_UNIT_BYTES);
    struct short_text size = mean_of(suspect->bytes, suspect->count, CCT_UNIT_BYTES);
    const char *related = suspect->related ? tree_place_of(strings, tree, suspect->related) : "";
    const char *buffer = suspect->related
                             ? pool_format(strings, ", for the buffer%s allocated at ",
                                           quoted_label(strings, tree, suspect->related))
                             : "";
    switch (suspect->rule) {
    case RULE_TINY_COPIES:
        return pool_format(strings, "%s copies of %s on average%s%s", count.text, size.text, buffer,
                           related);
    case RULE_PAGEABLE_COPIES:
        return pool_format(strings,
                           "%s copies, %s in all, from or to host memory that is not pinned%s%s",
                           count.text, bytes.text, buffer, related);
    case RULE_CHURN:
        return pool_format(strings,
                           "%s allocations replace one that was released; %s allocated in all%s",
                           count.text, bytes.text, whose(strings, tree, suspect));
    case RULE_WAITS:
        return pool_format(strings, "%s waits each follow a single launch, such as that at %s",
                           count.text, related);
    case RULE_TINY_KERNELS:
        return pool_format(
            strings, "%s launches follow straight on another, and run for %s on average",
            count.text, mean_of(suspect->device_ns, suspect->count, CCT_UNIT_NANOSECONDS).text);
    case RULE_LEAK:
        if (suspect->count == 0)
            return pool_format(strings, "%s still held at exit, allocated while not recording",
                               bytes.text);
        return pool_format(strings, "%s still held at exit, after %s allocation%s%s", bytes.text,
                           count.text, suspect->count == 1 ? "" : "s",
                           whose(strings, tree, suspect));
    default:
        return pool_format(
            strings, "rank %d takes %s here, and the mean is %s", suspect->rank,
            human_value(wrapping_sum(suspect->device_ns, suspect->ns), CCT_UNIT_NANOSECONDS).text,
            human_value(suspect->device_ns, CCT_UNIT_NANOSECONDS).text);
    }
}

bool is_opencl_call(const struct tree *tree, uint32_t node)
{
    const struct node *nodes = tree->nodes.at;
    while (nodes[node].kind > NODE_API)
        node = nodes[node].parent;
    return nodes[node].kind == NODE_API && cct_device_api_of(nodes[node].name) == CCT_OPENCL;
}

struct finding rule_finding(struct string_pool *strings, const struct tree *tree,
                            const struct suspect *suspect)
{
    const char *opencl_remedy =
        is_opencl_call(tree, suspect->node) ? rules[suspect->rule].opencl_remedy : NULL;
    return (struct finding){.rule = rules[suspect->rule].name,
                            .title = rules[suspect->rule].title,
                            .evidence = evidence_of(strings, tree, suspect),
                            .remedy = opencl_remedy ? opencl_remedy : rules[suspect->rule].remedy,
                            .node = suspect->node,
                            .paths = suspect->paths,
                            .ns = suspect->ns,
                            .count = suspect->count,
                            .bytes = suspect->bytes};
}
