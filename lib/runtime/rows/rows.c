/* Looks through two caches that the thread owns. */
#include "lib/runtime/rows/rows.h"

#include "cct/base/hash.h"
#include "lib/runtime/output/staging.h"
#include "lib/runtime/process/process_local.h"
#include "lib/runtime/process/sources.h"
#include "lib/runtime/ranges/range_sets.h"
#include "lib/runtime/thread/overflow.h"

/* The name of every kernel in a row that stands for those that could not be made. */
#define OTHER_KERNEL "<other>"

struct known_rows {
    struct cct_map operations;
    struct cct_map rows;
    /* In front of the maps, whose keys take longer to hash than to compare. */
    struct row_ref *recent[1U << RECENT_BITS];
};

SLOT_LOCAL(struct known_rows, known_of)
PROCESS_LOCAL(atomic_bool, has_paused)

static uint64_t call_key(const struct operation *operation)
{
    uintptr_t api = (uintptr_t)operation->api;
    return operation->error ? cct_hash_word(cct_hash_word(0, api), (uintptr_t)operation->error)
                            : api;
}

static struct cct_map_value add_operation(struct thread *thread, const struct operation *operation,
                                          const char *name, uint64_t key)
{
    struct cct_writer *writer = thread_writer(thread);
    struct cct_text stored = cct_writer_string(writer, name);
    const char *placeholder = cct_kinds[operation->kind].placeholder;
    struct cct_operation record = {
        .placeholder = placeholder ? cct_writer_string(writer, placeholder).id : stored.id,
        .api = cct_writer_string(writer, operation->api).id,
        .kernel = placeholder ? stored.id : 0,
        .error = operation->error ? cct_writer_string(writer, operation->error).id : 0,
    };
    if (!stored.text || !record.placeholder || (!record.api && operation->api[0]) ||
        (!record.error && operation->error && operation->error[0]))
        return (struct cct_map_value){0};
    struct cct_map_value value = {cct_writer_intern(writer, CCT_OPERATIONS, &record),
                                  operation->kind,
                                  {.pointer = (void *)stored.text}};
    if (value.id)
        cct_map_put(&known_of(thread)->operations, call_key(operation), key, value);
    return value;
}

/* Kernels are known by name, not by handle: a driver reuses handles after a module is unloaded. */
static struct cct_map_value find_operation(struct thread *thread, const struct operation *operation,
                                           bool is_limited)
{
    const char *name = operation->name ? operation->name : "";
    uint64_t key = name[0] ? cct_hash_string(operation->kind, name) : operation->kind;
    for (const struct cct_map_value *known;
         (known = cct_map_find(&known_of(thread)->operations, call_key(operation), key)); key++) {
        if (known->extra == operation->kind && strcmp(known->pointer, name) == 0)
            return *known;
    }
    if (is_limited && overflow_is_due(thread_writer(thread)))
        return (struct cct_map_value){0};
    return add_operation(thread, operation, name, key);
}

static bool store_attributes(struct cct_writer *writer, const struct row_ref *row, uint32_t *set)
{
    const struct row_attributes *attributes = &row->attributes;
    const struct {
        bool present;
        enum cct_attribute_kind kind;
        uint64_t value;
    } wanted[] = {
        {attributes->device != 0, cct_device_attribute(row->device_api), attributes->device - 1},
        {attributes->traits != 0, CCT_TRAITS, attributes->traits},
        {attributes->memory != 0, CCT_MEMORY, attributes->memory},
        {attributes->graph_node != 0, CCT_GRAPH_NODE_ORIGIN, attributes->graph_node},
        {attributes->source != 0, CCT_SOURCE, attributes->source},
        {attributes->target != 0, CCT_TARGET, attributes->target},
    };
    *set = attributes->ranges;
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        if (!wanted[i].present)
            continue;
        *set = cct_writer_attribute(writer, *set, wanted[i].kind, wanted[i].value);
        if (!*set)
            return false;
    }
    return true;
}

void row_was_added(uint32_t ranges)
{
    range_set_count_row(ranges);
    staging_notice_removal();
    papi_follow();
}

static struct cct_span add_row(struct thread *thread, const struct row_ref *row, bool is_limited)
{
    struct cct_writer *writer = thread_writer(thread);
    uint32_t set;
    if (row->attributes.device && row->device_api == CCT_CUDA)
        sources_identify_devices();
    if (row_is_paused(row)) {
        if (!atomic_exchange(has_paused(), true))
            cct_writer_property(writer, "paused", "yes");
        return (struct cct_span){.records = cct_arena_alloc(&thread->arena, sizeof *row->stored)};
    }
    struct cct_span added =
        store_attributes(writer, row, &set)
            ? cct_writer_add_row(writer, row->kind, row->context, row->operation, set)
            : (struct cct_span){0};
    if (!added.records)
        return added;
    if (row->context == thread->capture.tree.overflow && is_limited)
        overflow_warn_of_limit();
    row_was_added(row->attributes.ranges);
    return added;
}

/* Memory comes first, so that a lack of it does not leave a row behind on each attempt. */
static struct row_ref *add_row_ref(struct thread *thread, struct row_ref wanted, bool is_limited)
{
    if (!cct_map_make_room(&known_of(thread)->rows) ||
        !cct_arena_make_room(&thread->arena, sizeof wanted + sizeof *wanted.stored))
        return NULL;
    struct cct_span row = add_row(thread, &wanted, is_limited);
    if (!row.records)
        return NULL;
    wanted.stored = row.records;
    wanted.index = row.first;
    wanted.name = cct_writer_string(thread_writer(thread), wanted.kernel).id;
    return memcpy(cct_arena_alloc(&thread->arena, sizeof wanted), &wanted, sizeof wanted);
}

static uint64_t hash_attributes(enum cct_kind kind, const struct row_attributes *attributes)
{
    uint64_t traits = cct_halves(attributes->memory, attributes->traits << 8U | kind);
    uint64_t sites = attributes->graph_node + 3 * attributes->source + 5 * attributes->target;
    return cct_hash_word(sites ^ traits, cct_halves(attributes->ranges, attributes->device));
}

static struct row_ref *find_row(struct thread *thread, cct_handle context,
                                const struct operation *operation, bool is_limited)
{
    struct cct_map_value stored = find_operation(thread, operation, is_limited);
    if (!stored.id)
        return NULL;
    /* Kinds that share a placeholder share the operation's record, but not its row. */
    uint64_t place = cct_halves(context, stored.id);
    uint64_t key = hash_attributes(operation->kind, &operation->attributes);
    for (const struct cct_map_value *known;
         (known = cct_map_find(&known_of(thread)->rows, place, key)); key++) {
        struct row_ref *row = known->pointer;
        if (row->kind == operation->kind &&
            row_attributes_equal(&row->attributes, &operation->attributes))
            return row;
    }

    if (is_limited && overflow_is_due(thread_writer(thread)))
        return NULL;
    struct operation allowed = *operation;
    allowed.attributes.ranges = range_set_for_new_row(thread, operation->attributes.ranges);
    if (allowed.attributes.ranges != operation->attributes.ranges)
        return find_row(thread, context, &allowed, is_limited);
    struct row_ref wanted = {.api = operation->api,
                             .kernel = stored.pointer,
                             .error = operation->error,
                             .context = context,
                             .kind = operation->kind,
                             .device_api = cct_device_api_of(operation->api),
                             .operation = stored.id,
                             .attributes = operation->attributes};
    struct row_ref *row = add_row_ref(thread, wanted, is_limited);
    if (row)
        cct_map_put(&known_of(thread)->rows, place, key,
                    (struct cct_map_value){.id = stored.id, .pointer = row});
    return row;
}

/* It keeps only what totals and memory accounts need, so such rows are few, whatever the run. */
__attribute__((cold)) static struct row_ref *
find_overflow(struct thread *thread, cct_handle context, const struct operation *operation)
{
    const struct row_attributes *all = &operation->attributes;
    struct operation plain = {
        operation->kind,
        operation->api,
        operation->name && cct_kinds[operation->kind].placeholder ? OTHER_KERNEL : operation->name,
        {.device = all->device, .traits = all->traits, .memory = all->memory},
        operation->error};
    cct_handle overflow = overflow_enter(thread);
    context = context == PAUSED_CONTEXT ? context : overflow;
    struct row_ref *row = context ? find_row(thread, context, &plain, false) : NULL;
    overflow_leave();
    return row;
}

__attribute__((noinline)) static struct row_ref *
find_or_drop(struct thread *thread, cct_handle context, const struct operation *operation)
{
    struct row_ref *row = context ? find_row(thread, context, operation, true) : NULL;
    if (!row)
        row = find_overflow(thread, context, operation);
    if (!row)
        process_lose(CCT_LOSS_DROPPED, 1);
    return row;
}

struct row_ref *row_at(struct thread *thread, cct_handle context, const struct operation *operation)
{
    const struct row_attributes *attributes = &operation->attributes;
    struct row_ref **recent = &known_of(thread)->recent[recent_index(
        cct_halves(attributes->ranges + attributes->traits, context), (uintptr_t)operation->name)];
    if (!*recent || !row_is_of(*recent, context, operation))
        *recent = find_or_drop(thread, context, operation);
    return *recent;
}

void row_announce(const struct row_ref *row, const struct counted *counted)
{
    if (row_is_paused(row) || (counted->count == 0 && counted->bytes == 0))
        return;
    papi_count(row->kind, counted->count, counted->bytes);
    subscribers_notify(row, counted);
}
