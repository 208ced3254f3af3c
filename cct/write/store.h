/* The mapped profile file as a set of append-only tables. The caller serialises appends. */
#ifndef CCT_WRITE_STORE_H
#define CCT_WRITE_STORE_H

#include "cct/base/pages.h"
#include "cct/read/mapping.h"

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct cct_store_cursor {
    unsigned char *next;
    uint32_t room;
    uint32_t count;
    /* The last records of the chunk, which are the reserve until there is a `spare` to go on in. */
    uint32_t kept;
    struct cct_chunk *spare;
    size_t chunk_size;
};

struct cct_store {
    struct cct_header *header;
    struct cct_store_cursor cursors[CCT_TABLE_COUNT];
    struct cct_stored_chunk chunks;
    struct cct_stored_chunk *last_chunk;
    struct cct_arena arena;
    /* The errno of the latest failure to grow, or 0; and when to try again. */
    _Atomic int error;
    uint64_t retry_ns;
    /* The file was found to be gone, and further chunks are only in memory. */
    _Atomic bool is_removed;
    dev_t device;
    ino_t inode;
    /* As it was created. */
    char path[PATH_MAX];
};

/* Free records at the end of a table: contiguous, zeroed, and at an address that never changes. */
struct cct_span {
    void *records;
    uint32_t first;
    uint32_t count;
};

/*
 * `path` is absolute. Returns 0 or a negative errno: -EEXIST if the name is taken, and -ENODEV if
 * the file system refuses shared mappings.
 */
int cct_store_create(struct cct_store *store, const char *path, mode_t mode, int32_t rank);

/* Between 1 and `wanted` records; none, and a null pointer, while the file cannot grow. */
struct cct_span cct_store_reserve(struct cct_store *store, enum cct_table table, size_t wanted);

/* Lets this thread have the records that tables keep for when the file cannot grow. */
void cct_store_use_reserve(bool allowed);

/*
 * Gives a table that has no room left a chunk of `size` bytes, a multiple of the page's. Returns 0
 * or an errno. A failure here does not delay the other tables' growth.
 */
int cct_store_grow(struct cct_store *store, enum cct_table table, size_t size);

/* Makes the first `count` reserved records visible to readers. */
void cct_store_publish(struct cct_store *store, enum cct_table table, uint32_t count);

/* Reserves, fills and publishes one record. */
struct cct_span cct_store_append(struct cct_store *store, enum cct_table table, const void *record);

/* Both look for the file, which may have been moved. Unlike the rest, they need no lock. */
bool cct_store_is_removed(struct cct_store *store);

/* A descriptor for reading and writing, or -1. */
int cct_store_open(struct cct_store *store);

#endif
