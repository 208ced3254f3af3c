/* The mapped profile file as a set of append-only tables. The caller serialises appends. */
#ifndef CCT_STORE_H
#define CCT_STORE_H

#include "cct/format.h"

#include <limits.h>
#include <stddef.h>
#include <sys/types.h>

struct cct_store_cursor {
    unsigned char *next;
    uint32_t room;
    uint32_t count;
    size_t chunk_size;
};

struct cct_store {
    struct cct_header *header;
    struct cct_store_cursor cursors[CCT_TABLE_COUNT];
    /* The errno of the failure that stopped growth, or 0. Mapped records stay usable. */
    _Atomic int error;
    dev_t device;
    ino_t inode;
    char path[PATH_MAX];
};

/* Free records at the end of a table: contiguous, zeroed, and at an address that never changes. */
struct cct_span {
    void *records;
    uint32_t first;
    uint32_t count;
};

/* `path` is absolute. Returns 0 or a negative errno; -EEXIST if the name is taken. */
int cct_store_create(struct cct_store *store, const char *path, int32_t rank);

/* Between 1 and `wanted` records; none, and a null pointer, when the file cannot grow. */
struct cct_span cct_store_reserve(struct cct_store *store, enum cct_table table, size_t wanted);

/*
 * Gives a table that has no room left a chunk of `size` bytes, a multiple of the page's. Returns 0
 * or an errno. A failure here does not stop the other tables' growth.
 */
int cct_store_grow(struct cct_store *store, enum cct_table table, size_t size);

/* Makes the first `count` reserved records visible to readers. */
void cct_store_publish(struct cct_store *store, enum cct_table table, uint32_t count);

/* Reserves, fills and publishes one record. */
struct cct_span cct_store_append(struct cct_store *store, enum cct_table table, const void *record);

#endif
