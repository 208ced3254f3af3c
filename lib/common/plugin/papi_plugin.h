/* What the runtime calls in libgpucct-papi.so, which it loads only into a process that has PAPI. */
#ifndef COMMON_PLUGIN_PAPI_PLUGIN_H
#define COMMON_PLUGIN_PAPI_PLUGIN_H

#include "cct/base/error.h"
#include "cct/format/metrics.h"
#include "cct/write/store.h"
#include "cct/write/watch.h"

#define PAPI_PLUGIN_FILE "libgpucct-papi.so"
#define PAPI_PLUGIN_SYMBOL "gpucct_papi_plugin"
/* Tells a static libsde of any release from 7.0 on, even in a stripped program. */
#define TEXT_IN_LIBSDE "sde_ti_read_counter(): "

/* Beside the extras, in the same word: the process has events; a device time has been named. */
enum {
    PAPI_IS_ATTACHED = 1 << 16,
    PAPI_READS_TIMES = 1 << 17,
};

struct papi_attachment {
    /* A host's papi_sde_fptr_struct_t, or NULL for libsde's own. */
    const void *table;
    bool table_is_whole;
    /* GPUCCT_PAPI_COUNTERS and the like. Those that are on stay on. */
    unsigned extras;
    /* Where the runtime looks which are on, since naming an event of one turns it on. */
    _Atomic unsigned *extras_in_use;
    /* Brings in the device's records, where a read should wait for them. */
    void (*before_read)(void);
    cct_watches_opener *open_watches;
    /* The CUDA source has no device times. */
    bool timeless;
    char *const *arguments;
    /* Set by a call that succeeds. */
    void *library;
};

enum follow_result {
    FOLLOW_DONE,
    FOLLOW_FAILED,
    /* Another thread was inside for too long. */
    FOLLOW_BUSY,
};

/* Each is thread-safe. None may be called from inside another, as an overflow handler is. */
struct papi_plugin {
    bool (*attach)(struct papi_attachment *attachment, struct cct_error *error);
    /* The process's profile has gained a row or a metric. */
    enum follow_result (*follow)(const struct cct_store *store, struct cct_error *error);
    void (*request)(const char *name);
    void (*bind_late_names)(void);
    /* Warns of the names that were asked for and have not appeared. */
    void (*explain_missing)(void);

    /* For the extras. Kernel times reach their recorder only by `store_times`. */
    void (*count)(enum cct_kind kind, uint64_t count, uint64_t bytes);
    void (*time_kernel)(uint64_t ns);
    void (*store_times)(void);
    void (*hold)(cct_handle context, bool begins);
    void (*reset)(void);
};

#endif
