/* Which frames are a runtime's or a framework's, and not the program's own. */
#ifndef ANALYSIS_TREE_FRAMEWORKS_H
#define ANALYSIS_TREE_FRAMEWORKS_H

#include <stdbool.h>

/* `module` is a file's name without its directory, or NULL. */
bool is_framework(const char *function, const char *module);

/* Whether it evaluates a node of PyTorch's backward pass, and so has that node's name. */
bool is_autograd_node(const char *function);

/* A library of GPU routines, such as cuBLAS: its entry says what was done, and the rest nothing. */
bool is_routine_library(const char *module);

#endif
