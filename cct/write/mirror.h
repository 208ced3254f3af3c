/* A copy of a store in another file, which is a whole profile at every moment.
 * That of a finished store has checksums. */
#ifndef CCT_WRITE_MIRROR_H
#define CCT_WRITE_MIRROR_H

#include "cct/base/map.h"
#include "cct/write/store.h"

/* For one thread at a time. It only reads the store, and takes no lock. Zero it, and set `store`.
 */
struct cct_mirror {
    const struct cct_store *store;
    char path[PATH_MAX];
    /* What the file is known to hold: its header's size, and a hash for each block's offset. */
    uint64_t size;
    struct cct_map hashes;
    bool is_unflushed;
    uint64_t *block;
};

/* Makes the file at `path`. Returns 0 or an errno; EEXIST if the name is taken. */
int cct_mirror_create(struct cct_mirror *mirror);

/* Writes what has changed. ENOENT unless the file at `path` is a copy of this store. */
int cct_mirror_update(struct cct_mirror *mirror);

#endif
