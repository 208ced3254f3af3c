/* Decides each node's fate, and keeps those that stay and that some path in focus reaches. */
#include "lib/analysis/tree/fold.h"

#include "lib/analysis/run/namesakes.h"
#include "lib/analysis/tree/frameworks.h"
#include "lib/analysis/tree/libraries.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_MANGLED_WORD = 256,
    /* Enough for every line of any program, and it keeps a fate to eight bytes. */
    LINE_BITS = 28,
};

struct fate {
    /* Its copy; or, if it is folded, that of its nearest caller which is not. */
    uint32_t copy;
    /* Where the outermost of the folded frames that end with it is called, or 0 if it stays. */
    uint32_t folded_from : LINE_BITS;
    bool in_focus : 1;
    bool reached : 1;
    /* The host function that nvcc makes for a kernel, under the kernel's name. */
    bool is_launcher : 1;
    bool is_library : 1;
};

struct call_line {
    const char *file;
    /* The first of the folded frames that has a public name, if any has: the call that was made. */
    const char *entry;
    const char *entry_module;
    uint32_t line;
    cct_frame entry_frame;
};

struct folder {
    const struct tree *tree;
    /* It may be `tree` itself. */
    struct tree *folded;
    const struct folding *folding;
    struct picked focus;
    struct picked hide;
    /* Empty if all frames are kept. */
    struct libraries libraries;
    struct fate *fates;
    TABLE_OF(struct call_line) lines;
};

/* nvcc's stub is named for the mangled kernel, whose last word is its length and its letters. */
static bool is_stub_of(const char *stub, const char *function)
{
    size_t end = strcspn(function, "<");
    const char *colon = memrchr(function, ':', end);
    const char *word = colon ? colon + 1 : function;
    char mangled[MAX_MANGLED_WORD];
    int length = (int)(function + end - word);
    snprintf(mangled, sizeof mangled, "%d%.*s", length, length, word);
    return strstr(stub, "__device_stub__Z") && strstr(stub, mangled);
}

static void find_launchers(const struct folder *folder)
{
    const struct node *nodes = folder->tree->nodes.at;
    for (uint32_t i = 1; i < folder->tree->nodes.count; i++) {
        if (nodes[i].kind != NODE_KERNEL && nodes[i].kind != NODE_STUB)
            continue;
        uint32_t caller = nodes[tree_call_of(folder->tree, i)].parent;
        const struct node *call = &nodes[nodes[nodes[i].parent].parent];
        if (nodes[caller].kind != NODE_FUNCTION)
            continue;
        const char *function = plain_name(folder->tree->run, nodes[caller].name);
        if (nodes[i].kind == NODE_STUB)
            folder->fates[caller].is_launcher |= is_stub_of(nodes[i].name, function);
        else if (call->kind == NODE_API && strstr(call->name, "cudaLaunch"))
            folder->fates[caller].is_launcher |=
                plain_name(folder->tree->run, nodes[i].name) == function;
    }
}

static void find_reached(const struct folder *folder, uint32_t *leaf_nodes)
{
    const struct tree *tree = folder->tree;
    const struct run *run = tree->run;
    struct fate *fates = folder->fates;
    bool *ranges = folder->focus.ranges;
    fates[0].in_focus = folder->folding->focus.count == 0;
    for (uint32_t i = 1; i < tree->nodes.count; i++)
        fates[i].in_focus = folder->focus.nodes[i] || fates[tree->nodes.at[i].parent].in_focus;
    for (uint32_t i = 1; i < run->ranges.count; i++)
        ranges[i] |= ranges[run->ranges.at[i].parent] || ranges[run->ranges.at[i].shown];
    for (uint32_t i = 1; i < run->leaves.count; i++) {
        const struct run_leaf *leaf = &run->leaves.at[i];
        const uint32_t kept[] = {i, leaf->source, leaf->target, leaf->preceding};
        if (leaf->is_site || !(fates[tree->leaf_nodes[i]].in_focus || ranges[leaf->ranges]))
            continue;
        for (size_t k = 0; k < sizeof kept / sizeof *kept; k++) {
            leaf_nodes[kept[k]] = tree->leaf_nodes[kept[k]];
            fates[leaf_nodes[kept[k]]].reached = true;
        }
    }
    for (uint32_t i = tree->nodes.count - 1; i > 0; i--)
        fates[tree->nodes.at[i].parent].reached |= fates[i].reached;
}

static bool is_folded(const struct folder *folder, uint32_t index)
{
    const struct node *node = &folder->tree->nodes.at[index];
    /* A gap among native frames does not part a Python line from its call. It is still counted. */
    if (node->name == partial_marker && node->file)
        return !folder->folding->all && !folder->focus.nodes[index];
    if (!node_kind_is_frame(node->kind) || folder->focus.nodes[index])
        return false;
    if (folder->hide.nodes[index])
        return true;
    if (folder->folding->all || node->kind == NODE_API)
        return false;
    const struct node *caller = &folder->folded->nodes.at[folder->fates[node->parent].copy];
    return node->kind == NODE_STUB || folder->fates[index].is_launcher ||
           (is_routine_library(node->module)
                ? is_routine_library(caller->module) || is_framework(node->name, NULL)
                : folder->fates[index].is_library);
}

static void pass_line_on(struct folder *folder, struct fate *fate, const struct call_line *call)
{
    fate->folded_from = table_add(&folder->lines.table, call) % (1U << LINE_BITS);
}

static void consider_entry(const struct folder *folder, struct call_line *call, uint32_t index)
{
    const struct node *node = &folder->tree->nodes.at[index];
    bool is_entry =
        is_autograd_node(node->name) || (!call->entry && is_public_frame(folder->tree->run, node));
    if (is_entry && !folder->hide.nodes[index])
        *call = (struct call_line){call->file, node->name, node->module, call->line, node->frame};
}

/*
 * The entry appears only above a GPU call, and not where the library calls the program back. A
 * backward node always does, since nothing else may mark its work.
 */
static uint32_t add_copy(struct folder *folder, struct node node, uint32_t parent,
                         struct call_line call)
{
    struct table *nodes = &folder->folded->nodes.table;
    if (!folder->folding->all && is_routine_library(node.module))
        node.kind = NODE_API;
    if (call.entry && (node.kind == NODE_API || is_autograd_node(call.entry))) {
        parent =
            table_add(nodes, &(struct node){call.entry, call.entry_module, call.file, call.line,
                                            parent, NODE_API, false, call.entry_frame});
        call = (struct call_line){0};
    }
    node.parent = parent;
    node.file = call.file;
    node.line = call.line;
    return table_add(nodes, &node);
}

/*
 * A node moves only towards the front, so it is read before another takes its place. An entry takes
 * the room that it left when it was folded.
 */
static void move_nodes(struct folder *folder)
{
    uint32_t count = folder->tree->nodes.count;
    table_restart(&folder->folded->nodes.table);
    for (uint32_t i = 1; i < count; i++) {
        struct node node = folder->tree->nodes.at[i];
        struct fate *fate = &folder->fates[i];
        const struct fate *above = &folder->fates[node.parent];
        struct call_line call = above->folded_from
                                    ? folder->lines.at[above->folded_from]
                                    : (struct call_line){.file = node.file, .line = node.line};
        if (!fate->reached)
            continue;
        fate->is_library =
            !folder->folding->all && is_library_node(&folder->libraries, &node, above->is_library);
        if (is_folded(folder, i)) {
            consider_entry(folder, &call, i);
            fate->copy = above->copy;
            pass_line_on(folder, fate, &call);
            continue;
        }
        fate->copy = add_copy(folder, node, above->copy, call);
        /* What the backward pass calls is charged to the forward line. */
        if (node.name == backward_marker && !folder->folding->all)
            pass_line_on(folder, fate, &(struct call_line){.file = call.file, .line = call.line});
    }
}

static bool pick(struct folder *folder, struct folding *folding)
{
    return patterns_pick(&folder->focus, &folding->focus, folder->tree, PICK_ANY) &&
           patterns_pick(&folder->hide, &folding->hide, folder->tree, PICK_FRAMES);
}

bool folding_match(struct folding *folding, const struct tree *tree)
{
    struct folder folder = {.tree = tree};
    bool picked = pick(&folder, folding);
    picked_free(&folder.focus);
    picked_free(&folder.hide);
    return picked;
}

bool tree_fold(struct tree *folded, const struct tree *tree, struct folding *folding)
{
    if (folded != tree && !tree_init(folded, tree->run))
        return false;
    struct folder folder = {tree, folded, folding,
                            .fates = calloc(tree->nodes.count, sizeof *folder.fates)};
    uint32_t *leaf_nodes = calloc(tree->run->leaves.count, sizeof *leaf_nodes);
    bool ready = leaf_nodes && folder.fates && TABLE_INIT(folder.lines, line) &&
                 pick(&folder, folding) &&
                 (folding->all || libraries_find(&folder.libraries, tree->run));
    if (ready) {
        find_launchers(&folder);
        find_reached(&folder, leaf_nodes);
        move_nodes(&folder);
        for (uint32_t leaf = 1; leaf < tree->run->leaves.count; leaf++)
            folded->leaf_nodes[leaf] = folder.fates[leaf_nodes[leaf]].copy;
    }
    ready &= !folder.lines.table.failed && !folded->nodes.table.failed;
    table_free(&folder.lines.table);
    picked_free(&folder.focus);
    picked_free(&folder.hide);
    libraries_free(&folder.libraries);
    free(folder.fates);
    free(leaf_nodes);
    return ready;
}

const char *tree_place_of(struct string_pool *strings, const struct tree *tree, uint32_t node)
{
    const struct node *call = &tree->nodes.at[tree_call_of(tree, node)];
    if (call->file)
        return pool_format(strings, "%s:%u", basename(call->file), call->line);
    return call->parent ? tree->nodes.at[call->parent].name : call->name;
}
