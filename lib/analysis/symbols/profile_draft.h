/* The tables of a profile that a reader makes, such as a file of names, while they are filled. */
#ifndef ANALYSIS_SYMBOLS_PROFILE_DRAFT_H
#define ANALYSIS_SYMBOLS_PROFILE_DRAFT_H

#include "lib/analysis/run/run.h"

/* Free it whether or not making it succeeds. Only lending tells whether memory has run short. */
struct profile_draft {
    /* By their numbers in the format, the sums' too. */
    struct table tables[CCT_SUM_TABLES_END];
    TABLE_OF(struct {
        const char *text;
        cct_string string;
    })
    known_strings;
};

bool draft_init(struct profile_draft *draft);
void draft_free(struct profile_draft *draft);

/* `text` is known by its address, and may be NULL. */
cct_string draft_string(struct profile_draft *draft, const char *text);

static inline uint32_t draft_add(struct profile_draft *draft, uint32_t table, const void *record)
{
    return table_add(&draft->tables[table], record);
}

void draft_add_property(struct profile_draft *draft, const char *key, const char *value);

/* They keep the run's numbers, so that its frames can be stored as they are. */
void draft_add_modules(struct profile_draft *draft, const struct run *run);

/* Makes a finished profile of no process, which borrows the tables that a header counts. */
bool draft_lend(const struct profile_draft *draft, struct cct_profile *profile);

#endif
