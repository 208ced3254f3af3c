/* The two checksums of a profile that no longer changes. doc/format.md defines them. */
#ifndef CCT_FORMAT_CHECKSUM_H
#define CCT_FORMAT_CHECKSUM_H

#include "cct/format/format.h"

#include <stdbool.h>

/* Where a profile lies in a file that is open for reading. */
struct cct_summed {
    int fd;
    uint64_t offset;
    /* A chunk with a damaged head, which is taken for the timeline's; or two zeros. */
    uint64_t gap;
    uint64_t gap_end;
};

/* Each returns 0 or an errno. Nothing else may be writing to the profile. */
int cct_checksums_compute(const struct cct_summed *profile, uint64_t sums[CCT_CHECKSUM_COUNT]);
int cct_checksums_write(int fd, uint64_t offset, const uint64_t sums[CCT_CHECKSUM_COUNT]);

/* Both of those. */
int cct_checksums_add(int fd, uint64_t offset);

/* Must come before any change to a profile that has them. */
int cct_checksums_remove(int fd);

/* EBADMSG if the profile has this checksum and does not match it. Its writer may be running. */
int cct_checksum_verify(const struct cct_summed *profile, enum cct_checksum which);

#endif
