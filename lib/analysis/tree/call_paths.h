/* A run's contexts with their names: the top-down tree that users see. */
#ifndef ANALYSIS_TREE_CALL_PATHS_H
#define ANALYSIS_TREE_CALL_PATHS_H

#include "lib/analysis/tree/tree.h"

struct call_paths {
    struct tree tree;
    /* One for each context. Those inside a GPU call all end at that call's node. */
    struct context_place *places;
};

/* Reads the modules' files, and may add warnings. Free the paths whether or not this succeeds. */
bool call_paths_build(struct call_paths *paths, struct run *run);

/* Frees all but the tree, which becomes the caller's. */
struct tree call_paths_take_tree(struct call_paths *paths);
void call_paths_free(struct call_paths *paths);

/* The same for a run that grows: the modules stay open. NULL or false when memory is short. */
struct path_builder *path_builder_open(struct call_paths *paths, struct run *run);
bool path_builder_catch_up(struct path_builder *builder);
bool path_builder_close(struct path_builder *builder);

#endif
