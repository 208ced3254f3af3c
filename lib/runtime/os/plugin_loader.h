/* The larger libraries that the runtime loads only on demand, and the way to call into them. */
#ifndef RUNTIME_OS_PLUGIN_LOADER_H
#define RUNTIME_OS_PLUGIN_LOADER_H

#include "cct/base/error.h"

/* The runtime's own absolute path, or "". */
const char *runtime_path(void);

/* A symbol of a library that is installed beside the runtime, and stays loaded; or NULL. */
const void *plugin_load(const char *file, const char *symbol, struct cct_error *error);

/*
 * Runs `function` to its end on a stack that is large enough for libdw and the demangler: the
 * caller's if it is, and else another thread's. False if that cannot be started.
 */
bool plugin_run(void (*function)(void *data), void *data);

#endif
