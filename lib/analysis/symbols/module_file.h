/* One module's file on disk, opened only if it is the one that ran. */
#ifndef ANALYSIS_SYMBOLS_MODULE_FILE_H
#define ANALYSIS_SYMBOLS_MODULE_FILE_H

#include "lib/analysis/run/run.h"
#include "lib/analysis/symbols/debug_info.h"
#include "lib/analysis/symbols/symbol_table.h"

#include <elfutils/libdwfl.h>

struct module_file {
    Dwfl *session;
    struct symbol_table symbols;
    struct debug_info debug;
    /* What to take from an offset to get an address in the DWARF. */
    uint64_t debug_bias;
    /* Why the file that ran is not at hand, or NULL. */
    const char *problem;
    /* Why its debug information cannot be read in full, or NULL. */
    const char *unread;
};

/* Looks at its path and on the search path. In a file that is missing it finds no names. */
void module_file_open(struct module_file *file, struct run *run, const struct run_module *module);
void module_file_close(struct module_file *file);

/* How much the file would tell, found without reading its symbols. One at the module's own path
 * counts only for its debug information. */
enum file_detail module_file_detail(struct run *run, const struct run_module *module);

/* As debug_info_frames, with the symbol table's help. */
uint32_t module_file_frames(struct module_file *file, uint64_t offset,
                            struct source_frame frames[MAX_INLINE_DEPTH]);

#endif
