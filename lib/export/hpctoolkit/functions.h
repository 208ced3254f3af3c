/* The functions, modules and source files that contexts refer to. */
#ifndef EXPORT_HPCTOOLKIT_FUNCTIONS_H
#define EXPORT_HPCTOOLKIT_FUNCTIONS_H

#include "lib/export/hpctoolkit/contexts.h"
#include "lib/export/hpctoolkit/sources.h"

/* Texts are in ASCII. An index of 0 is none. */
struct function {
    const char *name;
    uint32_t module;
    uint32_t file;
    /* The first that makes a call, since where the function starts is not known. */
    uint32_t line;
    /* In the module, if the function stands for a frame that has no name. */
    uint64_t offset;
};

struct functions {
    TABLE_OF(struct function) list;
    TABLE_OF(struct run_text) modules;
    TABLE_OF(struct source_file) files;
};

/* Gives each context its indexes. Free the functions whether or not this succeeds. */
bool functions_build(struct functions *functions, struct contexts *contexts, struct run *run);
void functions_free(struct functions *functions);

#endif
