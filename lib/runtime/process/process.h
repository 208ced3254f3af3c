/* The state that all threads of the profiled process share. A forked child gets its own. */
#ifndef RUNTIME_PROCESS_PROCESS_H
#define RUNTIME_PROCESS_PROCESS_H

#include "cct/base/clock.h"
#include "cct/base/error.h"
#include "cct/write/writer.h"
#include "lib/runtime/memory/address_map.h"
#include "lib/runtime/output/staging.h"
#include "lib/runtime/timeline/timeline_log.h"

enum process_state {
    PROCESS_UNSTARTED,
    PROCESS_RECORDING,
    PROCESS_FAILED,
};

/* Device addresses and opaque handles may be equal numbers, so each has a map of its own. */
enum address_space {
    SPACE_POINTERS,
    SPACE_HANDLES,
    /* Parts of pointers' allocations, which the program's own pools give out. */
    SPACE_BLOCKS,
    SPACE_COUNT,
};

enum {
    MAX_DEVICES = 256,
    MAX_OWN_METRICS = 256,
    MAX_RETIRED_ALLOCATIONS = 65536,
};

/* Managed memory that has been released, and whose migrations may yet be reported. */
struct retired_allocation {
    uintptr_t base;
    uint64_t size;
    uint64_t released_ns;
    const struct row_ref *owner;
};

struct process {
    _Atomic enum process_state state;
    struct cct_writer writer;
    _Atomic bool has_paused;
    /* Whose identities have been asked for: all CUDA devices', and each OpenCL device's. */
    _Atomic bool has_devices;
    _Atomic bool has_opencl_device[MAX_DEVICES];
    struct timeline_log trace;

    /* Guards starting, the thread slots, and where the program's metrics are in the file. */
    struct cct_lock lock;
    struct thread *free_threads;
    uint32_t thread_slots;
    uint32_t own_metrics[MAX_OWN_METRICS];

    /* The file as the client API reads it, once it has been asked to. */
    struct gpucct_profile *_Atomic own_profile;

    /* Guards changes to the allocations and to the gauges. */
    struct cct_lock memory_lock;
    struct address_map allocations[SPACE_COUNT];
    _Atomic uint64_t allocation_serial;
    struct cct_span device_gauges[MAX_DEVICES];
    /* A ring of MAX_RETIRED_ALLOCATIONS, or NULL. */
    struct retired_allocation *retired;
    uint64_t retired_count;

    /* What NVTX ranges have added to the profile, which has a limit for each. */
    _Atomic uint32_t range_sets;
    _Atomic uint32_t range_rows;

    struct staging staging;
};

/* Opens the profile on first use. NULL, after one warning, if it cannot be opened. */
struct process *process_start(void);

/* Has `function` called in each process whose profile has just been opened. */
void process_on_start(void (*function)(void));

/* The process if it is recording, else NULL. */
struct process *process_current(void);

/* Counts a loss in the profile, if there is one. A dropped operation also warns once. */
void process_lose(enum cct_loss loss, uint64_t count);

/* Counts a source's failure, and keeps its cause for whoever reads the profile without the log. */
void failure_record(const char *cause);

/* The same, with a warning. */
void failure_report(const char *consequence, const struct cct_error *error);

/* The same for a source that has worked until now, or until an earlier moment. */
#define failure_report_gap(...) failure_report_gap_since(cct_now_ns(), __VA_ARGS__)
void failure_report_gap_since(uint64_t since_ns, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Marks the profile finished. False if this process never tried to record. */
bool process_finish(void);

/* The same for a recording process that will run no exit handlers, and the way back from that. */
void process_close(void);
void process_reopen(void);

/* Zeroed memory that is zero again in a forked child, however it was forked. */
void *process_private_pages(size_t size);

#endif
