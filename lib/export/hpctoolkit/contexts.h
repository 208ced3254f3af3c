/* A tree of calls in HPCToolkit's shape: a call's line is a context between caller and callee. */
#ifndef EXPORT_HPCTOOLKIT_CONTEXTS_H
#define EXPORT_HPCTOOLKIT_CONTEXTS_H

#include "lib/analysis/tree/tree.h"

enum {
    WHOLE_PROGRAM = 0,
    /* Hatchet reads only one entry, so all threads share it. */
    ENTRY_CONTEXT = 1,
};

/* The file of the line of a call whose place is not known. */
extern const char unknown_file[];

/*
 * A context's index is its id. Below the entry, each comes right after its last child, so that its
 * values are complete when those before it have been written.
 */
struct context {
    /* A call, or else a line of its parent. Its `parent` is a context. */
    struct node node;
    /* For a call: its index among the functions. */
    uint32_t function;
    /* For a line: its index among the files. */
    uint32_t file;
};

struct contexts {
    TABLE_OF(struct context) list;
    /* The context at which each of the run's leaves ends. */
    uint32_t *of_leaf;
};

static inline bool context_is_line(const struct context *context)
{
    return context->node.file != NULL;
}

/* Warns of what it shortens. Free the contexts whether or not this succeeds. */
bool contexts_build(struct contexts *contexts, const struct tree *tree, struct run *run);
void contexts_free(struct contexts *contexts);

/* The line's number as the database has it. */
uint32_t context_line(const struct context *context);

#endif
