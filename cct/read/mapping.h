/* A profile file mapped for reading, and where each table's records lie in it. */
#ifndef CCT_READ_MAPPING_H
#define CCT_READ_MAPPING_H

#include "cct/base/error.h"
#include "cct/format/format.h"

#include <inttypes.h>
#include <sys/types.h>

#define CCT_BAD_CHUNK "damaged: bad chunk at byte %" PRIu64

/* A path that starts so is used as it is, and leads to its file even when that is moved. */
#define CCT_OWN_FD "/proc/self/fd/"

/* A writer's chunks in the file's order. Each is listed before the header's size covers it. */
struct cct_stored_chunk {
    struct cct_chunk *chunk;
    struct cct_stored_chunk *_Atomic next;
};

/* Where a profile is. Only one inside a merged file has an offset. */
struct cct_place {
    const char *path;
    uint64_t offset;
};

/* The records of one chunk. */
struct cct_extent {
    const unsigned char *records;
    uint64_t first;
    uint32_t stride;
};

/* It keeps no descriptor, and what it has mapped never moves. */
struct cct_mapping {
    const struct cct_header *header;
    /* The chunks before this offset are listed. */
    uint64_t end;
    /* Where a chunk with a damaged head was passed over, or 0; and where it ends. */
    uint64_t gap;
    uint64_t gap_end;
    bool has_members;
    struct cct_extents {
        struct cct_extent *at;
        size_t count;
        uint64_t records;
    } tables[CCT_TABLE_COUNT];
    struct cct_window *windows;
    /* In the process that writes the profile: the last of the store's chunks that is listed. */
    const struct cct_stored_chunk *stored;
    char *path;
    uint64_t offset;
    dev_t device;
    ino_t inode;
};

/* Maps only the header. Close the mapping whether or not this succeeds. */
bool cct_mapping_open(struct cct_mapping *mapping, struct cct_place place, struct cct_error *error);
void cct_mapping_close(struct cct_mapping *mapping);

/* Maps and lists the chunks up to `size`, a value that the header has had. */
bool cct_mapping_extend(struct cct_mapping *mapping, uint64_t size, struct cct_error *error);

/*
 * False if the file has this checksum, and does not match it; for the main one, also if other data
 * follow the profile. Extend the mapping first.
 */
bool cct_mapping_verify(const struct cct_mapping *mapping, enum cct_checksum which,
                        struct cct_error *error);

/* A record as it is in the file now. `index` is below the table's `records`. */
const void *cct_mapping_record(const struct cct_mapping *mapping, enum cct_table table,
                               uint32_t index);

/* Fills the same bytes of `strings`. `to` is at most the table's `records`. */
void cct_mapping_copy_strings(const struct cct_mapping *mapping, char *strings, uint32_t from,
                              uint32_t to);

#endif
