/* Which frames of a Python program are a library's, by where their files are installed. */
#ifndef ANALYSIS_TREE_LIBRARIES_H
#define ANALYSIS_TREE_LIBRARIES_H

#include "lib/analysis/tree/tree.h"

struct libraries {
    const struct run *run;
    /* For each of the run's modules. In a run without Python none is a library by its place. */
    bool *modules;
    /* If the program itself is installed, so that no frame would be left: its package. */
    const char *application;
    /* The line of multiprocessing's with which its workers begin, or 0. */
    cct_frame worker_start;
};

/* False when memory is short. Free them either way. */
bool libraries_find(struct libraries *libraries, const struct run *run);
void libraries_free(struct libraries *libraries);

/* Whether it is not the program's own. Code that has no file, as that of exec, belongs to whoever
 * called it. */
bool is_library_node(const struct libraries *libraries, const struct node *node,
                     bool is_called_by_library);

/* Whether a library's frame has a name that its users know, so that it can stand for the call. */
bool is_public_frame(const struct run *run, const struct node *node);

#endif
