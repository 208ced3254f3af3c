/* Opens the sums of a merged profile, and checks every reference in their own tables. */
#ifndef ANALYSIS_MERGE_SUMS_CHECK_H
#define ANALYSIS_MERGE_SUMS_CHECK_H

#include "cct/read/reader.h"

/* As cct_profile_open. */
bool sums_open(struct cct_profile *sums, struct cct_place place, struct cct_error *error);

/* With the zero record. */
static inline uint32_t sums_count(const struct cct_profile *sums, enum cct_sum_table table)
{
    return (uint32_t)sums->mapping.tables[table].records;
}

static inline const void *sums_record(const struct cct_profile *sums, enum cct_sum_table table,
                                      uint32_t index)
{
    return cct_mapping_record(&sums->mapping, table, index);
}

#endif
