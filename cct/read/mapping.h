/* A profile file mapped for reading, and where each table's records lie in it. */
#ifndef CCT_READ_MAPPING_H
#define CCT_READ_MAPPING_H

#include "cct/base/error.h"
#include "cct/format/packed.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/types.h>

#define CCT_BAD_CHUNK "damaged: bad chunk at byte %" PRIu64

/* A path that starts so is used as it is, and leads to its file even when that is moved. */
#define CCT_OWN_FD "/proc/self/fd/"

struct cct_fd_path {
    char text[sizeof CCT_OWN_FD "2147483647"];
};

static inline struct cct_fd_path cct_fd_path_of(int fd)
{
    struct cct_fd_path path;
    snprintf(path.text, sizeof path.text, CCT_OWN_FD "%u", (unsigned)fd);
    return path;
}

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
    /* NULL until a compressed chunk is unpacked. */
    const unsigned char *records;
    uint64_t first;
    uint32_t stride;
    /* Only for a compressed chunk: where its frame is mapped, and its head. */
    const void *frame;
    struct cct_chunk head;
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
    bool is_packed;
    struct cct_extents {
        struct cct_extent *at;
        size_t count;
        uint64_t records;
    } tables[CCT_SUM_TABLES_END];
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

/* A compressed table needs this before it is read. Extending does the strings and properties. */
bool cct_mapping_unpack(struct cct_mapping *mapping, uint32_t table, struct cct_error *error);

/*
 * False if the file has this checksum, and does not match it; for the main one, also if other data
 * follow the profile. Extend the mapping first.
 */
bool cct_mapping_verify(const struct cct_mapping *mapping, enum cct_checksum which,
                        struct cct_error *error);

/* A record as it is in the file now. `index` is below the table's `records`. */
const void *cct_mapping_record(const struct cct_mapping *mapping, uint32_t table, uint32_t index);

/* Copies the records from `first` to before `end`, which is at most the table's `records`. */
void cct_mapping_copy(const struct cct_mapping *mapping, enum cct_table table, uint32_t first,
                      uint32_t end, void *to);

#endif
