/* Reads one profile file, finished or still being written, into a checked copy. */
#ifndef CCT_READER_H
#define CCT_READER_H

#include "cct/error.h"
#include "cct/format.h"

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
        };
    };
};

/* On failure nothing needs freeing, and `error` gives the cause without the file's name. */
bool cct_profile_read(struct cct_profile *profile, const char *path, struct cct_error *error);
void cct_profile_free(struct cct_profile *profile);

/* The latest value of a property, or "". */
const char *cct_profile_property(const struct cct_profile *profile, const char *key);

/* The value of a slot that has a metric, with shares of a peak worked out. */
int64_t cct_profile_value(const struct cct_profile *profile, const struct cct_row *row, int slot);

#endif
