/* Adds one process's profile to a run: at once, or again and again while the profile grows. */
#ifndef ANALYSIS_MERGE_MERGE_H
#define ANALYSIS_MERGE_MERGE_H

#include "lib/analysis/run/run.h"

/* The property that lists the CUDA runtime's functions. */
#define CUDA_API_PROPERTY "cuda_api"

enum {
    /* Above what a writer stores. Only a damaged file has more, which are left out. */
    MAX_RANGE_DEPTH = 4096
};

/* What a set of attributes says. Ranges are numbered as in struct run_leaf. */
struct decoded_attributes {
    uint64_t graph_node;
    uint64_t source;
    uint64_t target;
    uint64_t preceding;
    enum cct_device_api api;
    uint32_t ranges;
    /* One more than the process's own number for it, or 0. */
    uint32_t device;
    uint32_t memory;
    uint32_t depth;
};

/* One of the process's devices. Its texts are NULL if it has no identity in the profile. */
struct own_device {
    enum cct_device_api api;
    uint32_t ordinal;
    const char *uuid;
    const char *name;
    /* The run's, once it has been asked for. */
    uint32_t device;
    bool is_placed;
};

/* Each list is indexed as the profile indexes that table, and gives the run's counterpart. */
struct merge {
    struct run *run;
    const struct cct_profile *profile;
    TABLE_OF(uint32_t) metrics;
    TABLE_OF(uint32_t) modules;
    TABLE_OF(uint32_t) locations;
    TABLE_OF(uint32_t) contexts;
    TABLE_OF(struct decoded_attributes) attributes;
    TABLE_OF(struct run_leaf) operations;
    /* By the family of a label: the places of its counters. See numbered.h. */
    struct cct_map counters;
    /* How many of the profile's have been seen; the last two by merge_paths. */
    uint32_t properties;
    uint32_t handles;
    uint32_t rows;
    /* These two are filled when a device is first asked for. */
    TABLE_OF(struct own_device) devices;
    const char *host;
    /* The index into `devices` of the one last asked for. Most rows are on the same. */
    uint32_t last_device;
    /* The run gains no metric, context, leaf or device; those that it lacks are 0. */
    bool only_finds;
    /* The profile is a member's digest, whose rows have no paths and so add to no leaf. */
    bool is_digest;
    /* merge_values has passed over a row without values. */
    bool has_empty_rows;
};

void merge_begin(struct merge *merge, struct run *run, const struct cct_profile *profile);
void merge_end(struct merge *merge);

/* Takes in the profile's new metrics, modules, operations and ranges. The others need this. */
bool merge_catch_up(struct merge *merge, struct cct_error *error);

/* Its parts for Python: one location, and one property that may be a package or a cell. */
bool merge_location(struct merge *merge, uint32_t index);
void merge_python_property(struct merge *merge, uint32_t index);
bool is_python_property(const char *key);

/* Its parts for names. The first looks ahead at the new operations, and the second names one. */
void merge_find_counters(struct merge *merge);
void merge_name_leaf(const struct merge *merge, struct run_leaf *leaf, cct_string stored);
const char *merge_kernel_name(const struct merge *merge, cct_string stored);

/* A frame with its module or location numbered as in the run. */
cct_frame merge_frame(const struct merge *merge, cct_frame frame);

/* Whether the row is of one of the run's chosen threads. */
bool merge_selects(const struct merge *merge, const struct cct_row *row);

/* These add what is new. Every thread's root becomes the run's. */
uint32_t merge_context(struct merge *merge, cct_handle handle);
uint32_t merge_leaf(struct merge *merge, const struct cct_row *row);

/* Does so for all that are new since the last call, also the contexts without operations. */
void merge_paths(struct merge *merge);

/* The index into the run's devices for the `device` of decoded attributes; 0 for 0. */
uint32_t merge_device(struct merge *merge, enum cct_device_api api, uint32_t device);

/* Adds what no row gives: OpenCL's devices, and the peaks of the devices that rows have named. */
void merge_other_devices(struct merge *merge);

/* Adds its devices' utilisation, and their parts to `time`, which has its wall time. */
void merge_times(struct merge *merge, struct process_time *time);

/* Adds the process and its totals as they were copied, and perhaps each leaf's values. Call once.
 */
void merge_values(struct merge *merge, struct cct_place place, bool with_samples);

/* The part of that which adds only the process and its losses. */
void merge_process(struct run *run, struct cct_place place, const struct cct_profile *profile);

#endif
