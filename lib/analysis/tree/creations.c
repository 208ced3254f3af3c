/* Takes the program's own line from each creator's path, as the views do for a GPU call. */
#include "lib/analysis/tree/creations.h"

#include "lib/analysis/tree/libraries.h"

#include <stdlib.h>
#include <string.h>

/* One for each node: whether the views fold it. NULL when memory is short. */
static bool *find_libraries(const struct tree *tree)
{
    struct libraries libraries;
    bool *found =
        libraries_find(&libraries, tree->run) ? calloc(tree->nodes.count, sizeof *found) : NULL;
    for (uint32_t i = 1; found && i < tree->nodes.count; i++)
        found[i] = is_library_node(&libraries, &tree->nodes.at[i], found[tree->nodes.at[i].parent]);
    libraries_free(&libraries);
    return found;
}

static bool is_own(const struct tree *tree, const bool *is_library, uint32_t node)
{
    return node_kind_is_frame(tree->nodes.at[node].kind) && !is_library[node];
}

/* A library's thread may have created it, and then the innermost place is all there is. */
static struct context_place own_place(const struct tree *tree, const bool *is_library,
                                      struct context_place innermost)
{
    struct context_place place = innermost;
    while (place.node && !is_own(tree, is_library, place.node))
        place = place_of_call(&tree->nodes.at[place.node]);
    return place.node ? place : innermost;
}

/* A path starts at its outermost frame, or when it is folded, at the outermost that stays. */
static void add_creation(struct run *run, const struct call_paths *paths, const bool *is_library,
                         const struct run_creation *creation)
{
    const struct tree *tree = &paths->tree;
    struct context_place place = own_place(tree, is_library, paths->places[creation->creator]);
    uint32_t starts[2] = {0};
    for (uint32_t node = paths->places[creation->context].node; node;
         node = tree->nodes.at[node].parent) {
        starts[0] = node;
        starts[1] = is_own(tree, is_library, node) ? node : starts[1];
    }
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
        if (place.node && node_kind_is_frame(tree->nodes.at[starts[i]].kind))
            table_add(&run->thread_functions.table,
                      &(struct run_thread_function){tree->nodes.at[starts[i]].name,
                                                    tree->nodes.at[place.node].name, place.file,
                                                    place.line});
    }
}

static int compare_places(const void *left, const void *right)
{
    const struct run_thread_function *a = left;
    const struct run_thread_function *b = right;
    int order = COMPARE((uintptr_t)a->name, (uintptr_t)b->name);
    order = order ? order : strcmp(a->file ? a->file : "", b->file ? b->file : "");
    order = order ? order : COMPARE(a->line, b->line);
    return order ? order : strcmp(a->creator, b->creator);
}

bool creations_describe(struct run *run, const struct call_paths *paths)
{
    if (run->creations.count == 1)
        return true;
    bool *is_library = find_libraries(&paths->tree);
    for (uint32_t i = 1; is_library && i < run->creations.count; i++)
        add_creation(run, paths, is_library, &run->creations.at[i]);
    qsort(run->thread_functions.at + 1, run->thread_functions.count - 1,
          sizeof *run->thread_functions.at, compare_places);
    bool whole = is_library && !run->thread_functions.table.failed;
    free(is_library);
    return whole;
}

struct creation_places creations_of(const struct run *run, const char *function)
{
    struct creation_places places = {0};
    for (uint32_t i = run->thread_functions.count; --i > 0;) {
        if (run->thread_functions.at[i].name == function)
            places = (struct creation_places){&run->thread_functions.at[i], places.count + 1};
    }
    return places;
}

struct creation_places creations_at(const struct tree *tree, uint32_t node)
{
    const struct node *nodes = tree->nodes.at;
    enum node_kind above = nodes[nodes[node].parent].kind;
    bool is_outermost = !tree->is_bottom_up && (above == NODE_ROOT || above == NODE_RANGE);
    return is_outermost ? creations_of(tree->run, nodes[node].name) : (struct creation_places){0};
}

const char *creation_words(struct string_pool *strings, struct creation_places places)
{
    if (!places.count)
        return NULL;
    const char *words = pool_format(strings, "thread created by %s", places.at->creator);
    if (places.at->file)
        words =
            pool_format(strings, "%s at %s:%u", words, basename(places.at->file), places.at->line);
    if (places.count == 1)
        return words;
    return pool_format(strings, "%s, and at %u other place%s", words, places.count - 1,
                       places.count > 2 ? "s" : "");
}

const char *brief_creation_words(struct string_pool *strings, struct creation_places places)
{
    const char *others = places.count > 1 ? " etc." : "";
    if (!places.at->file)
        return pool_format(strings, "created by %s%s", places.at->creator, others);
    return pool_format(strings, "created at %s:%u%s", basename(places.at->file), places.at->line,
                       others);
}
