/*
 * Gives each function and kernel of a run a label of its own: its name, and where another has that
 * name too, what tells them apart, as in multiply(Dense) or step [io.c].
 */
#ifndef ANALYSIS_RUN_NAMESAKES_H
#define ANALYSIS_RUN_NAMESAKES_H

#include "lib/analysis/run/run.h"

/* What two functions of one name differ in. */
enum distinction {
    BY_PARAMETERS = 1U << 0U,
    BY_MODULE = 1U << 1U,
    BY_FILE = 1U << 2U,
    BY_LINE = 1U << 3U,
};

/* Whether two functions of one name in one module are known to be different. */
bool definitions_differ(struct string_pool *strings, const struct definition *a,
                        const struct definition *b);

/* Takes the fields up to `definition`, and returns an index into the run's known functions. */
uint32_t namesakes_add(struct run *run, struct named_function function);

/* The `label` of the kernel that the driver calls `symbol`. */
const char *namesakes_add_kernel(struct run *run, const char *symbol);

/* Gives a kernel a name that is its alone. Its label follows when they are settled. */
void namesakes_rename_kernel(struct run *run, const char *label, const char *name);

/* Brings every `label` up to date. True if any changed: whatever holds one must then follow. */
bool namesakes_settle(struct run *run);

/* The function that has or had this label; the empty record 0 for any other text. */
const struct named_function *namesakes_find(const struct run *run, const char *label,
                                            bool is_kernel);

/* The name in a function's or a kernel's label. Any other text is returned as it is. */
const char *plain_name(const struct run *run, const char *label);

/* As demangle_parameters. NULL if they are not known. */
const char *definition_parameters(struct string_pool *strings, const struct definition *definition);

/* As much of the end of its file's path as tells it from its namesakes. It must have a file. */
const char *namesakes_file(const struct named_function *function);

#endif
