/* Names for a run's frames. Each module is opened, and each address looked up, at most once. */
#ifndef ANALYSIS_SYMBOLS_SYMBOLS_H
#define ANALYSIS_SYMBOLS_SYMBOLS_H

#include "lib/analysis/symbols/module_file.h"

/* Where a symbol starts, or 0 if several functions have it. Hash 0 marks an indexed module. */
struct symbol_start {
    uint64_t hash;
    uint64_t module;
    cct_frame frame;
};

struct symbols {
    struct run *run;
    /* By module; NULL until it is opened. */
    TABLE_OF(struct module_file *) files;
    TABLE_OF(struct symbol_start) starts;
};

/* Close it whether or not this succeeds. Closing returns false if memory ran short meanwhile. */
bool symbols_open(struct symbols *symbols, struct run *run);
bool symbols_close(struct symbols *symbols);

struct resolved_frame symbols_resolve(struct symbols *symbols, cct_frame frame);

/*
 * For a frame with twins. False if its source frames are those of the one that was `called`;
 * otherwise `chosen` takes the place of them all.
 */
bool symbols_choose_twin(struct run *run, const struct resolved_frame *resolved,
                         const struct defined_function *called, struct source_frame *chosen);

/* Warns of what is missing from a frame that is shown. */
void symbols_warn_of_unread(struct run *run, const struct resolved_frame *resolved);

/* The ELF file of a native frame. NULL for any other kind, or when memory is short. */
struct module_file *symbols_file(struct symbols *symbols, cct_frame frame);

/* The start of the one function with this linker's name in the module of `beside`, or 0. */
cct_frame symbols_find(struct symbols *symbols, cct_frame beside, const char *symbol);

#endif
