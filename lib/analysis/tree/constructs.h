/* Works out what to call a region, a task or an offloaded kernel, from the path that leads to it.
 */
#ifndef ANALYSIS_TREE_CONSTRUCTS_H
#define ANALYSIS_TREE_CONSTRUCTS_H

#include "lib/analysis/tree/tree.h"
#include "lib/analysis/util/construct_name.h"

/* The kind of construct that a frame begins, or NULL. */
const char *handed_over_construct(cct_frame frame);

/* The same for an outlined function that the path reaches without a handover. */
const char *outlined_construct(const char *function);

/* Whether the outlined function only calls the one that has the task's statements. */
bool is_task_entry(const char *function);

/* Whether it is the copy of a region's function that Clang makes for debuggers. */
bool is_debugging_body(const char *function);

/* The place at which the program called the runtime whose frames end at `place`; or that itself. */
struct context_place place_outside_runtime(const struct tree *tree, struct context_place place);

/* The function in which a construct at this node is written, or NULL if the path does not tell. */
const char *construct_host(const struct tree *tree, uint32_t node);

/*
 * The function after which `outlined` is named, unless that is `host`; or NULL. A path may lack it,
 * if it has jumped to the runtime or was inlined and has nothing but the construct.
 */
const char *missing_host(struct string_pool *strings, const char *outlined, const char *host);

/* GCC only numbers its kernels. Gives one its line, if the launch at `place` has one. */
void name_offloaded_kernel(struct run *run, const struct tree *tree, struct context_place place,
                           const char *label);

#endif
