/* Writes a whole profile at once, with one tight chunk for each table. */
#ifndef CCT_WRITE_IMAGE_H
#define CCT_WRITE_IMAGE_H

#include "cct/read/reader.h"

/* These take the profile's copies, and for tables that it does not copy its mapping. */
uint64_t cct_image_size(const struct cct_profile *profile);

/*
 * Writes at `offset` and leaves the descriptor's position alone, so several threads can. The first
 * chunk is `gap` bytes that are already there. The checksums are made by reading it back. Returns 0
 * or an errno.
 */
int cct_image_write(const struct cct_profile *profile, int fd, uint64_t offset, uint64_t gap);

/* Where the members of a merged profile can start: they are its gap. */
#define CCT_FIRST_MEMBER (sizeof(struct cct_header) + sizeof(struct cct_chunk))

#endif
