/* A checked copy of one profile's tables. */
#ifndef CCT_READ_PROFILE_H
#define CCT_READ_PROFILE_H

#include "cct/format/metrics.h"
#include "cct/read/mapping.h"

#define CCT_NO_THREAD UINT32_MAX

struct cct_link {
    cct_handle parent;
    uint32_t depth;
    /* The slot whose tree has it, though a handover gives it callers in another. */
    uint32_t thread;
};

/* Every table has at least its zero record, and every reference in it has been checked. */
struct cct_profile {
    struct cct_header header;
    uint32_t counts[CCT_TABLE_COUNT];
    union {
        void *tables[CCT_TABLE_COUNT];
        /* The same pointers by name, in the order of enum cct_table. */
        struct {
            const char *strings;
            const struct cct_property *properties;
            const struct cct_metric *metrics;
            const struct cct_module *modules;
            const cct_frame *frames;
            const struct cct_trace *traces;
            const struct cct_operation *operations;
            const struct cct_attribute *attributes;
            const struct cct_gauge *gauges;
            const struct cct_layout *layouts;
            const struct cct_row *rows;
            const struct cct_function *functions;
            const struct cct_configuration *configurations;
            /* Always NULL, with a count of 0: a timeline is never copied. */
            const struct cct_interval *intervals;
            const struct cct_symbol *symbols;
            const struct cct_call *calls;
            const struct cct_member *members;
            const struct cct_location *locations;
            const struct cct_wall_time *wall_times;
            const struct cct_utilisation *utilisation;
            const struct cct_durations *durations;
            const struct cct_annotation *annotations;
            const struct cct_creation *creations;
        };
    };
    /* What follows from the tables: for each handle, each set of attributes, each built-in metric.
     */
    struct cct_link *links;
    uint32_t *traits;
    uint32_t builtins[CCT_METRIC_COUNT];
    /* The header's copy then counts no intervals. */
    bool has_damaged_timeline;

    uint32_t capacities[CCT_TABLE_COUNT];
    struct cct_mapping mapping;
};

/* Whether it stands for no call: the root of a thread slot, or the 0 above those. */
static inline bool cct_is_root(const struct cct_profile *profile, cct_handle handle)
{
    return handle <= CCT_ROOT || cct_frame_kind(profile->frames[handle]) == CCT_FRAME_THREAD;
}

#endif
