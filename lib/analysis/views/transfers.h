/* Copies by the allocation that they read or write, and by their own call path. */
#ifndef ANALYSIS_VIEWS_TRANSFERS_H
#define ANALYSIS_VIEWS_TRANSFERS_H

#include "lib/analysis/tree/tree.h"

enum transfer_kind {
    TRANSFER_UPLOAD,
    TRANSFER_DOWNLOAD,
    /* The next two stay on the host, or among the devices. */
    TRANSFER_READ,
    TRANSFER_WRITE,
    TRANSFER_MAP,
};

struct transfer {
    uint32_t allocation;
    uint32_t node;
    enum transfer_kind kind;
    int64_t count;
    int64_t bytes;
    int64_t ns;
    /* The allocation is an upload's source, or a download's target. */
    bool is_on_host;
    /* What the program calls the allocation, and the data of the copy; or "". */
    const char *allocation_label;
    const char *label;
};

/* By falling time. A copy between two allocations is there twice. */
struct transfers {
    TABLE_OF(struct transfer);
};

/* The run was loaded `with_sites`. Free the table whether or not this succeeds. */
bool transfers_build(struct transfers *transfers, const struct tree *tree);

const char *transfer_kind_name(enum transfer_kind kind);

/* A space and the quoted label of an allocation's node, or "". */
const char *quoted_label(struct string_pool *strings, const struct tree *tree, uint32_t allocation);

/* As in "buffer allocated at grid.f90:40: 48,000 downloads from halo.f90:212". */
const char *transfer_sentence(struct string_pool *strings, const struct tree *tree,
                              const struct transfer *transfer);

/* As in "1.17 GiB copied in all, 4.00 MiB at a time, in 96.0 ms". */
const char *transfer_amounts(struct string_pool *strings, const struct transfer *transfer);

/*
 * The longer of the device's time and the host's. A blocking call also waits for earlier work, so
 * the host's counts only up to the device's and 100 microseconds a call.
 */
int64_t own_time(int64_t calls, int64_t host_ns, int64_t device_ns);

#endif
