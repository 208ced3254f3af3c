/* The tables of a merged profile itself, or of a file of names: what
 * lib/analysis/symbols/symbol_reader.h reads.
 */
#ifndef ANALYSIS_SYMBOLS_SYMBOL_WRITER_H
#define ANALYSIS_SYMBOLS_SYMBOL_WRITER_H

#include "lib/analysis/run/run.h"

/* Free it whether or not making it succeeds. */
struct carrier {
    TABLE_OF(struct cct_member) members;
    TABLE_OF(char) strings;
    TABLE_OF(struct {
        const char *text;
        cct_string string;
    })
    known_strings;
    TABLE_OF(struct cct_property) properties;
    TABLE_OF(struct cct_module) modules;
    TABLE_OF(struct cct_symbol) symbols;
    TABLE_OF(struct cct_call) calls;
    /* Leaves out what came from another such file, and what needs no binary. */
    bool only_new;
};

bool carrier_init(struct carrier *carrier);
void carrier_free(struct carrier *carrier);

/* Fills all but the members from a run that has been named. `profile` borrows the tables. */
bool carrier_fill(struct carrier *carrier, const struct run *run, struct cct_profile *profile);

#endif
