/* Shortens names and paths to what a viewer can show, and has Jansson encode them. */
#include "lib/export/perfetto/labels.h"

#include "cct/base/hash.h"
#include "lib/analysis/util/utf8.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_NAME = 1024,
    LONGEST_FRAME = 100,
    OUTER_FRAMES = 8,
    INNER_FRAMES = 16,
};

bool labels_init(struct labels *labels, const struct tree *tree)
{
    *labels = (struct labels){.tree = tree, .at = calloc(tree->nodes.count, sizeof *labels->at)};
    return labels->at != NULL;
}

void labels_free(struct labels *labels)
{
    free(labels->at);
    pool_free(&labels->pool);
}

static char *encode(const char *text)
{
    json_t *string = json_string(text);
    char *encoded = json_dumps(string, JSON_ENCODE_ANY);
    json_decref(string);
    return encoded;
}

static const char *keep_encoded(struct labels *labels, const char *text)
{
    char *encoded = encode(text);
    const char *kept = encoded ? pool_raw(&labels->pool, encoded) : "";
    labels->pool.failed |= !encoded;
    free(encoded);
    return kept;
}

void labels_write_text(struct labels *labels, FILE *out, const char *text)
{
    char *encoded = encode(text);
    fputs(encoded ? encoded : "", out);
    labels->pool.failed |= !encoded;
    free(encoded);
}

/* Names that differ only in what is cut off stay different. */
static const char *short_name(struct labels *labels, const char *name)
{
    int length = (int)utf8_prefix_size(name, LONGEST_NAME);
    if (name[length])
        name = pool_format(&labels->pool, "%.*s... %016" PRIx64, length, name,
                           cct_hash_string(0, name));
    return keep_encoded(labels, name);
}

static void write_frame(FILE *out, const struct node *frame, const struct node *callee)
{
    int length = (int)utf8_prefix_size(frame->name, LONGEST_FRAME);
    fprintf(out, "%.*s%s", length, frame->name, frame->name[length] ? "..." : "");
    if (callee && callee->file) {
        const char *file = basename(callee->file);
        fprintf(out, " (%.*s:%u)", (int)utf8_prefix_size(file, LONGEST_FRAME), file, callee->line);
    }
    fputs(callee ? ";" : "", out);
}

/* Writes the path down to `node`, which has `below` frames under it. Gives its depth. */
static uint32_t write_path(FILE *out, const struct tree *tree, uint32_t node,
                           const struct node *callee, uint32_t below)
{
    if (node == 0)
        return 0;
    const struct node *frame = &tree->nodes.at[node];
    if (frame->kind == NODE_STUB)
        return write_path(out, tree, frame->parent, frame, below);
    uint32_t depth = write_path(out, tree, frame->parent, frame, below + 1) + 1;
    if (depth <= OUTER_FRAMES || below < INNER_FRAMES)
        write_frame(out, frame, callee);
    else if (below == INNER_FRAMES)
        fprintf(out, "<%u more>;", depth - OUTER_FRAMES);
    return depth;
}

static const char *short_path(struct labels *labels, uint32_t node)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (out)
        write_path(out, labels->tree, node, NULL, 0);
    bool written = out && fclose(out) == 0;
    labels->pool.failed |= !written;
    const char *path = keep_encoded(labels, written ? text : "");
    free(text);
    return path;
}

/* The call that the user made, or the placeholder of an operation that has none. */
static const char *call_name(const struct tree *tree, uint32_t node)
{
    const struct node *nodes = tree->nodes.at;
    while (nodes[nodes[node].parent].kind >= NODE_PLACEHOLDER)
        node = nodes[node].parent;
    return nodes[nodes[node].parent].kind == NODE_API ? nodes[nodes[node].parent].name
                                                      : nodes[node].name;
}

const struct label *label_of(struct labels *labels, uint32_t leaf)
{
    const struct tree *tree = labels->tree;
    uint32_t node = tree->leaf_nodes[leaf];
    struct label *label = &labels->at[node];
    if (!label->path)
        *label = (struct label){short_name(labels, node ? call_name(tree, node) : ""),
                                short_name(labels, node ? tree->nodes.at[node].name : ""),
                                short_path(labels, node), node};
    return label;
}

const char *label_of_range(struct labels *labels, const char *domain, const char *name)
{
    return keep_encoded(labels,
                        pool_format(&labels->pool, "[%s%s%s]", domain, domain[0] ? ":" : "", name));
}

void labels_write_frames(struct labels *labels, FILE *out)
{
    const struct tree *tree = labels->tree;
    fputc('{', out);
    for (uint32_t node = 1; node < tree->nodes.count; node++) {
        fprintf(out, "%s\n\"%u\":{\"name\":", node > 1 ? "," : "", node);
        labels_write_text(labels, out, tree->nodes.at[node].name);
        if (tree->nodes.at[node].parent)
            fprintf(out, ",\"parent\":\"%u\"", tree->nodes.at[node].parent);
        fputc('}', out);
    }
    fputc('}', out);
}
