/* Expands each frame to its inlined calls, and ends each path at the call that the user made. */
#include "lib/analysis/call_paths.h"

#include "lib/analysis/tail_calls.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define GRAPH_LAUNCH "cuGraphLaunch"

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

static struct context_place place_function(struct tree *tree, struct context_place place,
                                           const char *name, const char *module)
{
    const char *api = cuda_function(tree->run, name);
    if (api)
        return descend(tree, place, api, NULL, NODE_API);
    return descend(tree, place, name, module, is_stub(name) ? NODE_STUB : NODE_FUNCTION);
}

static struct context_place place_frame(struct tree *tree, struct symbols *symbols,
                                        struct context_place place, cct_frame frame)
{
    if (cct_frame_module(frame) == CCT_MARK_GRAPH_NODE)
        place = place_call(tree, place, names_text(&symbols->run->names, GRAPH_LAUNCH));
    else if (is_inside_call(tree, place))
        return place;
    if (cct_frame_module(frame) >= CCT_FIRST_MARKER)
        return descend(tree, place, marker_name(cct_frame_module(frame)), NULL, NODE_MARKER);

    struct resolved_frame resolved = symbols_resolve(symbols, frame);
    for (uint32_t i = 0; i < resolved.count; i++) {
        const struct source_frame *source = &symbols->frames.at[resolved.first + i];
        place = resolved.named || i > 0
                    ? place_function(tree, place, source->function, resolved.module)
                    : descend(tree, place, source->function, resolved.module, NODE_ADDRESS);
        if (is_inside_call(tree, place))
            break;
        place.file = source->file;
        place.line = source->line;
    }
    return place;
}

/* Where `callee` hangs: at its caller's context, or below the tail calls that lay between. */
static struct context_place place_above(struct call_paths *paths, struct call_sites *calls,
                                        uint32_t context, struct callee callee)
{
    struct tree *tree = &paths->tree;
    struct context_place place = paths->places[context];
    if (is_inside_call(tree, place) || (callee.api && !callee.api[0]))
        return place;
    struct tail_caller found[MAX_TAIL_CALLS];
    uint32_t count =
        tail_calls_between(calls, tree->run->contexts.at[context].frame, callee, found);
    for (uint32_t i = 0; i < count && !is_inside_call(tree, place); i++)
        place = found[i].jump ? place_frame(tree, calls->symbols, place, found[i].jump)
                              : place_function(tree, place, found[i].function, found[i].module);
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

static void place_all(struct call_paths *paths, struct call_sites *calls, struct run *run)
{
    struct callee graph_launch = {.api = names_text(&run->names, GRAPH_LAUNCH)};
    for (uint32_t i = 1; i < run->contexts.count; i++) {
        const struct run_context *context = &run->contexts.at[i];
        struct callee callee = cct_frame_module(context->frame) == CCT_MARK_GRAPH_NODE
                                   ? graph_launch
                                   : (struct callee){.frame = context->frame};
        struct context_place above = place_above(paths, calls, context->parent, callee);
        paths->places[i] = place_frame(&paths->tree, calls->symbols, above, context->frame);
    }
    for (uint32_t i = 1; i < run->leaves.count; i++) {
        const struct run_leaf *leaf = &run->leaves.at[i];
        struct context_place above =
            place_above(paths, calls, leaf->context, (struct callee){.api = leaf->api});
        paths->tree.leaf_nodes[i] = place_leaf(&paths->tree, above, leaf);
    }
}

bool call_paths_build(struct call_paths *paths, struct run *run)
{
    struct tree *tree = &paths->tree;
    paths->places = calloc(run->contexts.count, sizeof *paths->places);
    if (!tree_init(tree, run) || !paths->places)
        return false;
    struct symbols symbols;
    struct call_sites calls;
    bool whole = symbols_open(&symbols, run);
    whole &= call_sites_open(&calls, &symbols);
    if (whole)
        place_all(paths, &calls, run);
    whole &= call_sites_close(&calls);
    whole &= symbols_close(&symbols);
    return whole && !tree->nodes.table.failed && !run_out_of_memory(run);
}

void call_paths_free(struct call_paths *paths)
{
    tree_free(&paths->tree);
    free(paths->places);
}
