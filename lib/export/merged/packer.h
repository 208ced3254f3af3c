/* Makes a profile of version 2 in memory, chunk by chunk. */
#ifndef EXPORT_MERGED_PACKER_H
#define EXPORT_MERGED_PACKER_H

#include "cct/read/reader.h"

/* A zeroed packer is empty. `failed` says that memory ran short, and needs checking only once. */
struct packer {
    unsigned char *bytes;
    size_t size;
    size_t capacity;
    /* The bytes of members, which follow the first chunk's head in the file and are not here. */
    uint64_t gap;
    bool failed;
};

/* Adds the header. One of the next two may follow, as the first chunk. */
void packer_begin(struct packer *packer, const struct cct_profile *profile);
void packer_add_digest(struct packer *packer, const struct packer *digest);
void packer_leave_members(struct packer *packer, uint64_t end);

/* Takes the profile's copies, and its timeline from its mapping. */
void packer_add_tables(struct packer *packer, const struct cct_profile *profile);
void packer_add_table(struct packer *packer, uint32_t table, const void *records, uint64_t count);

/*
 * Leaves the descriptor's position alone, so several threads can write. The checksums are made by
 * reading the profile back. Returns 0 or an errno.
 */
int packer_write(const struct packer *packer, int fd, uint64_t offset);

void packer_free(struct packer *packer);

#endif
