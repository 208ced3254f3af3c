/* What version 2 of the format adds: compressed chunks, digests and sums. See doc/format.md. */
#ifndef CCT_FORMAT_PACKED_H
#define CCT_FORMAT_PACKED_H

#include "cct/format/format.h"

/* The property in which a merged profile has the offset of its sums. */
#define CCT_SUMS_PROPERTY "sums"

enum {
    /* Only merged profiles and what they hold have it. Processes write CCT_VERSION. */
    CCT_PACKED_VERSION = 2,
    /* No table: a member's first chunk, in which its digest lies. */
    CCT_DIGEST_CHUNK = 33,
    /* Where the content of a first chunk begins: a member's digest, or the first member. */
    CCT_NESTED_OFFSET = sizeof(struct cct_header) + sizeof(struct cct_chunk),
    /* A chunk's records take at most so many bytes, and at most so many times the chunk's size. */
    CCT_MAX_UNPACKED = 4 << 20,
    CCT_MAX_RATIO = 256,
};

/* The reserved words of a compressed chunk's head. */
enum {
    CCT_UNPACKED_BYTES,
    CCT_FRAME_BYTES,
};

/* The header does not count these. Each has all the records of its chunks. */
enum cct_sum_table {
    CCT_SUM_KERNELS = CCT_DIGEST_CHUNK + 1,
    CCT_SUM_CONTEXTS,
    CCT_SUM_CREATIONS,
    CCT_SUM_RANGES,
    CCT_SUM_LEAVES,
    CCT_SUM_SAMPLES,
    CCT_SUM_MEMORY,
    CCT_SUM_FUNCTIONS,
    CCT_SUM_CONFIGURATIONS,
    CCT_SUM_DURATIONS,
    CCT_SUM_TABLES_END,
};

struct cct_sum_kernel {
    cct_string name;
    /* Otherwise it is shown as it is, as a loop's folded label is. */
    uint32_t is_symbol;
};

/* Context 0 is the root of every thread. */
struct cct_sum_context {
    cct_frame frame;
    uint32_t parent;
    uint32_t reserved;
};

struct cct_sum_range {
    cct_string domain;
    cct_string name;
    uint32_t parent;
    uint32_t kind;
    int64_t count;
    int64_t ns;
    int64_t open;
    int64_t untimed;
};

struct cct_sum_leaf {
    cct_string placeholder;
    cct_string api;
    uint32_t kernel;
    cct_string label;
    cct_string error;
    uint32_t context;
    uint32_t ranges;
    uint32_t memory;
    /* Earlier leaves that are sites, or 0. */
    uint32_t source;
    uint32_t target;
    uint32_t preceding;
    uint32_t follows_other_thread;
    uint32_t is_site;
    uint32_t processes;
};

struct cct_sum_sample {
    uint32_t leaf;
    uint32_t metric;
    int64_t value;
};

/* The part of a sample that lies on one device. */
struct cct_sum_memory {
    struct cct_sum_sample sample;
    /* The device's key, or 0. */
    cct_string device;
    uint32_t reserved;
};

struct cct_sum_function {
    uint32_t kernel;
    uint32_t module_id;
    uint32_t context_id;
    uint32_t index;
    uint32_t id;
    uint32_t has_namesake;
};

struct cct_sum_configuration {
    uint32_t kernel;
    uint32_t reserved;
    int64_t module_id;
    struct cct_shape shape;
    int64_t launches;
    int64_t timed;
    int64_t ns;
    int64_t min_ns;
    int64_t max_ns;
};

struct cct_sum_duration {
    uint32_t kernel;
    uint32_t bin;
    uint32_t is_first;
    uint32_t reserved;
    int64_t launches;
    int64_t ns;
};

/* Of a table of either version. 0 for a number that is no table. */
static inline uint32_t cct_packed_record_size(uint32_t table)
{
    static const uint32_t sizes[CCT_SUM_TABLES_END] = {
        [CCT_SUM_KERNELS] = sizeof(struct cct_sum_kernel),
        [CCT_SUM_CONTEXTS] = sizeof(struct cct_sum_context),
        [CCT_SUM_CREATIONS] = sizeof(struct cct_creation),
        [CCT_SUM_RANGES] = sizeof(struct cct_sum_range),
        [CCT_SUM_LEAVES] = sizeof(struct cct_sum_leaf),
        [CCT_SUM_SAMPLES] = sizeof(struct cct_sum_sample),
        [CCT_SUM_MEMORY] = sizeof(struct cct_sum_memory),
        [CCT_SUM_FUNCTIONS] = sizeof(struct cct_sum_function),
        [CCT_SUM_CONFIGURATIONS] = sizeof(struct cct_sum_configuration),
        [CCT_SUM_DURATIONS] = sizeof(struct cct_sum_duration),
    };
    if (table < CCT_TABLE_COUNT)
        return cct_record_size((enum cct_table)table);
    return table < CCT_SUM_TABLES_END ? sizes[table] : 0;
}

#endif
