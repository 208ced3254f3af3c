/*
 * Adds records to a profile. Every function is thread-safe and, except cct_writer_lose, takes the
 * writer's lock: callers cache what they get, so that only something new comes here.
 * While the file cannot grow, or memory is short, they return 0 or NULL.
 */
#ifndef CCT_WRITE_WRITER_H
#define CCT_WRITE_WRITER_H

#include "cct/base/lock.h"
#include "cct/base/map.h"
#include "cct/base/pages.h"
#include "cct/format/metrics.h"
#include "cct/write/gauge.h"
#include "cct/write/store.h"

struct cct_writer {
    struct cct_lock lock;
    struct cct_store store;
    struct cct_map strings;
    struct cct_map interned;
    struct cct_arena arena;
    struct cct_live_gauge gauges[CCT_GAUGE_COUNT];
    /* The most contexts, and the most rows, beside those of the overflow. Set it before use. */
    uint32_t limit;
    /* Rows that complete others, and are bounded by their number instead. */
    _Atomic uint32_t exempt_rows;
};

/* A string in the profile, and a copy of it that lives as long as the writer. */
struct cct_text {
    cct_string id;
    const char *text;
};

/* Creates the file and declares the built-in metrics. Returns 0 or a negative errno. */
int cct_writer_create(struct cct_writer *writer, const char *path, int32_t rank);

/* The same for a file that only its owner may read. */
int cct_writer_create_private(struct cct_writer *writer, const char *path, int32_t rank);

/* Whether `more` records would take a table past the limit. It takes no lock. */
static inline bool cct_writer_exceeds(const struct cct_writer *writer, enum cct_table table,
                                      uint32_t more)
{
    uint64_t exempt = table == CCT_ROWS ? writer->exempt_rows : 0;
    /* Record 0 is none. */
    return writer->store.header->counts[table] + more > writer->limit + exempt + 1;
}

/* Says that the process reached its end. Writing may go on afterwards. */
void cct_writer_finish(struct cct_writer *writer);

/* Equal strings give the same result. `text` is NULL on failure. */
struct cct_text cct_writer_string(struct cct_writer *writer, const char *text);

/* The same, but it fails for one that is new. */
struct cct_text cct_writer_known_string(struct cct_writer *writer, const char *text);

bool cct_writer_property(struct cct_writer *writer, const char *key, const char *value);
uint32_t cct_writer_metric(struct cct_writer *writer, const struct cct_metric_info *metric);

/* Appends a record that never changes, unless an equal one is there. Gives its index. */
uint32_t cct_writer_intern(struct cct_writer *writer, enum cct_table table, const void *record);

/* The index of an equal record that was interned, or 0. */
uint32_t cct_writer_known(struct cct_writer *writer, enum cct_table table, const void *record);

static inline uint32_t cct_writer_attribute(struct cct_writer *writer, uint32_t rest,
                                            enum cct_attribute_kind kind, uint64_t value)
{
    return cct_writer_intern(writer, CCT_ATTRIBUTES, &(struct cct_attribute){rest, kind, value});
}

/* Appends a record whose values will change. It stays mapped for ever. */
struct cct_span cct_writer_append(struct cct_writer *writer, enum cct_table table,
                                  const void *record);

/* The same for a row that does not count against the limit. NULL on failure. */
struct cct_row *cct_writer_exempt_row(struct cct_writer *writer, const struct cct_row *row);

/* A new row of a built-in kind, with no values yet. */
struct cct_span cct_writer_add_row(struct cct_writer *writer, enum cct_kind kind,
                                   cct_handle context, uint32_t operation, uint32_t attributes);

/* The same for a caller that does not need its index. */
static inline struct cct_row *cct_writer_row(struct cct_writer *writer, enum cct_kind kind,
                                             cct_handle context, uint32_t operation,
                                             uint32_t attributes)
{
    return cct_writer_add_row(writer, kind, context, operation, attributes).records;
}

static inline void cct_writer_lose(struct cct_writer *writer, enum cct_loss loss, uint64_t count)
{
    atomic_fetch_add_explicit(&writer->store.header->losses[loss], count, memory_order_relaxed);
}

#endif
