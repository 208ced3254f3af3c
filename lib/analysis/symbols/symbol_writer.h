/* Makes the tables of a merged profile itself, or of a file of names, for symbol_reader.h. */
#ifndef ANALYSIS_SYMBOLS_SYMBOL_WRITER_H
#define ANALYSIS_SYMBOLS_SYMBOL_WRITER_H

#include "lib/analysis/symbols/profile_draft.h"

/* Free it whether or not making it succeeds. */
struct symbol_writer {
    TABLE_OF(struct cct_symbol) symbols;
    TABLE_OF(struct cct_call) calls;
    /* The other tables. */
    struct profile_draft draft;
    /* Leaves out what came from another such file, and what needs no binary. */
    bool only_new;
};

bool symbol_writer_init(struct symbol_writer *writer);
void symbol_writer_free(struct symbol_writer *writer);

/* Fills all but the members from a run that has been named. `profile` borrows the tables. */
bool symbol_writer_fill(struct symbol_writer *writer, const struct run *run,
                        struct cct_profile *profile);

#endif
