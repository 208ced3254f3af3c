/* Expands each frame to its inlined calls, and ends each path at the call that the user made. */
#include "lib/analysis/call_paths.h"

#include "lib/analysis/symbols.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_API_NAME = 64
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/*
 * The CUDA function that `name` is, or NULL. It may have a version, a per-thread suffix, or the
 * arguments of a C++ wrapper template, and nothing else: cudaMallocLogged is the user's own.
 */
static const char *cuda_function(const struct run *run, const char *name)
{
    char base[MAX_API_NAME];
    size_t length = strspn(name, "_");
    if (!starts_with(name + length, "cuda"))
        return NULL;
    length += strcspn(name + length, "_<");
    const char *rest = name + length;
    if (starts_with(rest, "_v") && isdigit((unsigned char)rest[2]))
        rest += 2 + strspn(rest + 2, "0123456789");
    if (starts_with(rest, "_ptsz") || starts_with(rest, "_ptds"))
        rest += strlen("_ptsz");
    if (length >= sizeof base || (*rest && (*rest != '<' || rest[strlen(rest) - 1] != '>')))
        return NULL;
    snprintf(base, sizeof base, "%.*s", (int)length, name);
    struct run_text key = {names_find(&run->names, base)};
    return table_find(&run->cuda_functions.table, &key) ? key.text : NULL;
}

static bool is_stub(const char *name)
{
    return strstr(name, "__device_stub_") || strcmp(name, "__cudaLaunchKernel_helper") == 0;
}

static const char *marker_name(uint32_t marker)
{
    switch (marker) {
    case CCT_MARK_PARTIAL:
        return "<partial call path>";
    case CCT_MARK_UNATTRIBUTED:
        return "<unattributed>";
    case CCT_MARK_GRAPH_NODE:
        return "<graph node>";
    case CCT_MARK_OVERFLOW:
        return "<overflow>";
    default:
        return "<unknown>";
    }
}

static struct context_place descend(struct tree *tree, struct context_place from, const char *name,
                                    const char *module, enum node_kind kind)
{
    struct node node = {name, module, from.file, from.line, from.node, kind};
    return (struct context_place){.node = table_add(&tree->nodes.table, &node)};
}

static bool is_inside_call(const struct tree *tree, struct context_place place)
{
    return tree->nodes.at[place.node].kind == NODE_API;
}

/* The call that the source saw, unless the program's own call is among the frames. */
static struct context_place place_call(struct tree *tree, struct context_place place,
                                       const char *api)
{
    const struct node last = tree->nodes.at[place.node];
    if (last.kind == NODE_API || !api[0])
        return place;
    /* NVTX's functions are compiled into the program. */
    if (last.name == api)
        place = (struct context_place){last.file, last.line, last.parent};
    return descend(tree, place, api, NULL, NODE_API);
}

static struct context_place place_frame(struct tree *tree, struct symbols *symbols,
                                        struct context_place place, cct_frame frame)
{
    if (cct_frame_module(frame) == CCT_MARK_GRAPH_NODE)
        place = place_call(tree, place, names_text(&symbols->run->names, "cuGraphLaunch"));
    else if (is_inside_call(tree, place))
        return place;
    if (cct_frame_module(frame) >= CCT_FIRST_MARKER)
        return descend(tree, place, marker_name(cct_frame_module(frame)), NULL, NODE_MARKER);

    struct resolved_frame resolved = symbols_resolve(symbols, frame);
    for (uint32_t i = 0; i < resolved.count; i++) {
        const struct source_frame *source = &symbols->frames.at[resolved.first + i];
        const char *api = cuda_function(tree->run, source->function);
        if (api)
            return descend(tree, place, api, NULL, NODE_API);
        enum node_kind kind = is_stub(source->function) ? NODE_STUB : NODE_FUNCTION;
        place = descend(tree, place, source->function, resolved.module,
                        resolved.named || i > 0 ? kind : NODE_ADDRESS);
        place.file = source->file;
        place.line = source->line;
    }
    return place;
}

static uint32_t place_leaf(struct tree *tree, struct context_place place,
                           const struct run_leaf *leaf)
{
    place = place_call(tree, place, leaf->api);
    if (leaf->placeholder[0])
        place = descend(tree, place, leaf->placeholder, NULL, NODE_PLACEHOLDER);
    if (leaf->kernel[0])
        place = descend(tree, place, leaf->kernel, NULL, NODE_KERNEL);
    return place.node;
}

bool call_paths_build(struct call_paths *paths, struct run *run)
{
    struct tree *tree = &paths->tree;
    paths->places = calloc(run->contexts.count, sizeof *paths->places);
    if (!tree_init(tree, run) || !paths->places)
        return false;
    struct symbols symbols;
    bool opened = symbols_open(&symbols, run);
    for (uint32_t i = 1; opened && i < run->contexts.count; i++) {
        const struct run_context *context = &run->contexts.at[i];
        paths->places[i] =
            place_frame(tree, &symbols, paths->places[context->parent], context->frame);
    }
    for (uint32_t i = 1; opened && i < run->leaves.count; i++) {
        const struct run_leaf *leaf = &run->leaves.at[i];
        tree->leaf_nodes[i] = place_leaf(tree, paths->places[leaf->context], leaf);
    }
    return symbols_close(&symbols) && opened && !tree->nodes.table.failed &&
           !run_out_of_memory(run);
}

void call_paths_free(struct call_paths *paths)
{
    tree_free(&paths->tree);
    free(paths->places);
}
