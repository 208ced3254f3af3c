/* Reads the timeline that `run --trace` records, from the mapped file and only when asked. */
#ifndef ANALYSIS_PROCESS_TIMELINE_H
#define ANALYSIS_PROCESS_TIMELINE_H

#include "cct/format/interval.h"
#include "lib/analysis/process/processes.h"

/* All times are Unix nanoseconds, and no end is before its start. No leaf is 0. */
struct timeline_call {
    uint64_t start_ns;
    uint64_t end_ns;
    uint32_t leaf;
    uint32_t thread;
};

/* Operations of one stream can overlap: on an out-of-order queue, or in a graph. */
struct timeline_work {
    uint64_t start_ns;
    uint64_t end_ns;
    uint32_t leaf;
    /* One more than the number that the run has for its device, or 0. */
    uint32_t device_number;
    /* The index into the run's devices, or 0 if the profile does not say which that is. */
    uint32_t device;
    /* CUPTI's id, or an OpenCL queue's number. CCT_LAST_STREAM stands for all the later ones. */
    uint32_t stream;
    /* The call that caused it. All 0 if that is not in the timeline. */
    struct timeline_call call;
};

/* An NVTX range, or a mark, which ends as it starts. */
struct timeline_range {
    uint64_t start_ns;
    uint64_t end_ns;
    /* From the run's string pool. The default domain is "". */
    const char *domain;
    const char *name;
    enum cct_attribute_kind kind;
    /* The one that opened it. */
    uint32_t thread;
    /* It was never closed, and `end_ns` is just past the end of the process's timeline. */
    bool is_open;
};

/* Any function may be NULL. */
struct timeline_visitor {
    void (*call)(const struct timeline_call *call, void *data);
    void (*range)(const struct timeline_range *range, void *data);
    void (*work)(const struct timeline_work *work, void *data);
    void *data;
};

/*
 * Visits the chosen threads' calls and ranges together by rising start, and then their device work
 * by rising start. A process without a timeline has none. Damaged timelines and records are
 * skipped, with a warning in the run; so are, in silence, those of paths that a live process has
 * reached since the load.
 */
bool timeline_visit(const struct process_view *view, const struct timeline_visitor *visitor,
                    struct cct_error *error);

/* The first and last time in any of the run's timelines. Both are 0 if it has none. */
struct timeline_bounds {
    uint64_t start_ns;
    uint64_t end_ns;
};

/* Skips damaged timelines with a warning, and fails only if that leaves none. */
bool timeline_find_bounds(struct run *run, struct timeline_bounds *bounds, struct cct_error *error);

#endif
