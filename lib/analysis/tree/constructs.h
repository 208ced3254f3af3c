/* Works out what to call a region, a task or an offloaded kernel, from the path that leads to it.
 */
#ifndef ANALYSIS_TREE_CONSTRUCTS_H
#define ANALYSIS_TREE_CONSTRUCTS_H

#include "lib/analysis/tree/placing.h"
#include "lib/analysis/util/construct_name.h"

/* The kind of construct that a frame begins, or NULL. */
const char *handed_over_construct(cct_frame frame);

/*
 * Places the construct that the context `handover` begins. `body` starts its function, or is 0 if
 * only its maker's call is known.
 */
struct context_place place_handed_over(struct path_builder *builder, uint32_t handover,
                                       struct context_place place, cct_frame body);

/* Places a frame's function whose name has an outlined_suffix. */
struct context_place place_outlined(struct path_builder *builder, struct context_place place,
                                    const char *function, cct_frame frame);

/* GCC only numbers its kernels. Gives one its line, if the launch at `place` has one. */
void name_offloaded_kernel(struct run *run, const struct tree *tree, struct context_place place,
                           const char *label);

#endif
