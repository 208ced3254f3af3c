/* Keeps the pairs of operations within bounds, since any may follow any other. */
#include "lib/runtime/busy/busy_rows.h"

#include "lib/runtime/rows/rows.h"

enum {
    /* Beyond each operation's first. Further gaps are counted without what preceded them. */
    MAX_PAIRS = 1 << 16
};

struct busy_rows {
    struct cct_map pairs;
    uint32_t further_pairs;
    _Atomic bool has_news;
};

PROCESS_LOCAL(struct busy_rows, known)

static struct cct_row *add_row(const struct cct_row *owner, uint64_t preceding)
{
    static const struct cct_layout layout = {
        .metrics = {[CCT_SLOT_BUSY_NS] = CCT_M_BUSY_NS,
                    [CCT_SLOT_GAPS] = CCT_M_GAPS,
                    [CCT_SLOT_IDLE_NS] = CCT_M_IDLE_NS,
                    [CCT_SLOT_HOST_LATE_NS] = CCT_M_HOST_LATE_NS,
                    [CCT_SLOT_IDLE_COMPILE_NS] = CCT_M_IDLE_COMPILE_NS}};
    struct cct_writer *writer = process_writer();
    struct cct_row row = {owner->context, owner->operation, owner->attributes,
                          cct_writer_intern(writer, CCT_LAYOUTS, &layout), .slots = {0}};
    if (preceding)
        row.attributes = cct_writer_attribute(writer, row.attributes, CCT_PRECEDING, preceding);
    if (!row.layout || (preceding && !row.attributes))
        return NULL;
    struct cct_row *added = cct_writer_exempt_row(writer, &row);
    known()->has_news = true;
    return added;
}

/* An operation's only row is in no map. */
static struct cct_row *find_other(const struct row_ref *row, uint64_t preceding)
{
    struct busy_rows *rows = known();
    const struct cct_map_value *pair = cct_map_find(&rows->pairs, (uintptr_t)row, preceding);
    if (pair)
        return pair->pointer;
    if (preceding && rows->further_pairs >= MAX_PAIRS)
        return NULL;
    if (!cct_map_put(&rows->pairs, (uintptr_t)row, row->busy_preceding,
                     (struct cct_map_value){.id = 1, .pointer = row->busy_row}) ||
        !cct_map_make_room(&rows->pairs))
        return NULL;
    struct cct_row *added = add_row(row->stored, preceding);
    if (added)
        cct_map_put(&rows->pairs, (uintptr_t)row, preceding,
                    (struct cct_map_value){.id = 1, .pointer = added});
    rows->further_pairs += added != NULL;
    return added;
}

struct cct_row *busy_row_find(struct row_ref *row, uint64_t preceding)
{
    struct cct_row *found =
        row->busy_row ? find_other(row, preceding) : add_row(row->stored, preceding);
    if (!found && preceding)
        return row->busy_row && !row->busy_preceding ? row->busy_row : busy_row_find(row, 0);
    if (!found) {
        process_lose_detail();
        return NULL;
    }
    row->busy_preceding = preceding;
    return row->busy_row = found;
}

struct row_ref *busy_row_of_unrecorded(struct unrecorded_work *work, enum cct_device_api api,
                                       uint32_t ordinal)
{
    if (work->ref.stored)
        return &work->ref;
    struct cct_writer *writer = process_writer();
    struct cct_operation operation = {.placeholder =
                                          cct_writer_string(writer, CCT_UNRECORDED_PLACEHOLDER).id};
    work->stored.context = work->ref.context = CCT_ROOT;
    work->stored.operation = work->ref.operation =
        cct_writer_intern(writer, CCT_OPERATIONS, &operation);
    work->stored.attributes = cct_writer_attribute(writer, 0, cct_device_attribute(api), ordinal);
    if (!operation.placeholder || !work->stored.operation || !work->stored.attributes) {
        process_lose_detail();
        return NULL;
    }
    work->ref.stored = &work->stored;
    return &work->ref;
}

void busy_rows_announce(void)
{
    if (known()->has_news && atomic_exchange(&known()->has_news, false))
        row_was_added(0);
}
