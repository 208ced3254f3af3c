/* Where the program created the threads whose paths start at a function. */
#ifndef ANALYSIS_TREE_CREATIONS_H
#define ANALYSIS_TREE_CREATIONS_H

#include "lib/analysis/tree/call_paths.h"

/* Fills the run's `thread_functions`, before the paths are folded. False when memory is short. */
bool creations_describe(struct run *run, const struct call_paths *paths);

/* The places for the threads that start at a function, in the order of their lines. */
struct creation_places {
    const struct run_thread_function *at;
    uint32_t count;
};

/* None unless `node` is an outermost frame, in any top-down tree. */
struct creation_places creations_at(const struct tree *tree, uint32_t node);

/* The same for the name of a node that is known to be one. */
struct creation_places creations_of(const struct run *run, const char *function);

/* Such as "thread created by start at pool.c:12"; NULL for no places. */
const char *creation_words(struct string_pool *strings, struct creation_places places);

/* Such as "created at pool.c:12", for a narrow terminal. */
const char *brief_creation_words(struct string_pool *strings, struct creation_places places);

#endif
