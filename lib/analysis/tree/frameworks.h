/* Which frames are a runtime's or a framework's, and not the program's own. */
#ifndef ANALYSIS_TREE_FRAMEWORKS_H
#define ANALYSIS_TREE_FRAMEWORKS_H

#include <stdbool.h>

/* The views leave it out: what follows names a backward node, as in MmBackward0::apply. */
#define AUTOGRAD_NAMESPACE "torch::autograd::generated::"

/* `module` is a file's name without its directory, or NULL. */
bool is_framework(const char *function, const char *module);

/* Whether it is a framework's if that has called it, although it is outside its namespace. */
bool is_framework_helper(const char *function);

/* For a Python program: a binding layer or XLA; and the layer's wrapper of one function. */
bool is_python_layer(const char *function);
bool is_python_wrapper(const char *function);

/* Whether it evaluates a node of PyTorch's backward pass, and so has that node's name. */
bool is_autograd_node(const char *function);

/* A library of GPU routines, such as cuBLAS: its entry says what was done, and the rest nothing. */
bool is_routine_library(const char *module);

/* For the name of a Rust function. */
bool is_rust_runtime(const char *function);

#endif
