/* Finds the row for an operation in a context, through two caches that the thread owns. */
#include "lib/runtime/rows/rows.h"

#include "cct/base/hash.h"
#include "lib/runtime/events/devices.h"
#include "lib/runtime/events/launch_history.h"
#include "lib/runtime/ranges/range_sets.h"
#include "lib/runtime/ranges/ranges.h"
#include "lib/runtime/rows/subscribers.h"
#include "lib/runtime/thread/overflow.h"

/* The name of every kernel in a row that stands for those that could not be made. */
#define OTHER_KERNEL "<other>"

_Atomic bool recording_paused;

static struct cct_map_value add_operation(struct thread *thread, const struct operation *operation,
                                          const char *name, uint64_t key)
{
    struct cct_writer *writer = thread->capture.tree.writer;
    struct cct_text stored = cct_writer_string(writer, name);
    const char *placeholder = cct_kinds[operation->kind].placeholder;
    struct cct_operation record = {
        .placeholder = placeholder ? cct_writer_string(writer, placeholder).id : stored.id,
        .api = cct_writer_string(writer, operation->api).id,
        .kernel = placeholder ? stored.id : 0,
    };
    if (!stored.text || !record.placeholder || (!record.api && operation->api[0]))
        return (struct cct_map_value){0};
    struct cct_map_value value = {cct_writer_intern(writer, CCT_OPERATIONS, &record),
                                  operation->kind,
                                  {.pointer = (void *)stored.text}};
    if (value.id)
        cct_map_put(&thread->operations, (uintptr_t)operation->api, key, value);
    return value;
}

/* Kernels are known by name, not by handle: a driver reuses handles after a module is unloaded. */
static struct cct_map_value find_operation(struct thread *thread, const struct operation *operation,
                                           bool is_limited)
{
    const char *name = operation->name ? operation->name : "";
    uint64_t key = name[0] ? cct_hash_string(operation->kind, name) : operation->kind;
    for (const struct cct_map_value *known;
         (known = cct_map_find(&thread->operations, (uintptr_t)operation->api, key)); key++) {
        if (known->extra == operation->kind && strcmp(known->pointer, name) == 0)
            return *known;
    }
    if (is_limited && overflow_is_due(thread->capture.tree.writer))
        return (struct cct_map_value){0};
    return add_operation(thread, operation, name, key);
}

static bool store_attributes(struct cct_writer *writer, const struct row_attributes *attributes,
                             uint32_t *set)
{
    const struct {
        bool present;
        enum cct_attribute_kind kind;
        uint64_t value;
    } wanted[] = {
        {attributes->device != 0, CCT_DEVICE, attributes->device - 1},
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

static struct cct_span add_row(struct thread *thread, const struct row_ref *row, bool is_limited)
{
    struct cct_writer *writer = thread->capture.tree.writer;
    uint32_t attributes;
    if (row_is_paused(row)) {
        if (!atomic_exchange(&process_current()->has_paused, true))
            cct_writer_property(writer, "paused", "yes");
        return (struct cct_span){.records =
                                     cct_arena_alloc(&thread->arena, sizeof(struct cct_row))};
    }
    if (row->attributes.device)
        devices_identify();
    struct cct_span row =
        store_attributes(writer, &row->attributes, &attributes)
            ? cct_writer_add_row(writer, row->kind, row->context, row->operation, attributes)
            : (struct cct_span){0};
    if (!row.records)
        return row;
    if (row->context == thread->capture.tree.overflow && is_limited)
        overflow_warn_of_limit();
    range_set_count_row(row->attributes.ranges);
    staging_notice_removal(process_current());
    papi_follow();
    return row;
}

/* Memory comes first, so that a lack of it does not leave a row behind on each attempt. */
static struct row_ref *add_row_ref(struct thread *thread, struct row_ref wanted, bool is_limited)
{
    if (!cct_map_make_room(&thread->rows) ||
        !cct_arena_make_room(&thread->arena, sizeof wanted + sizeof *wanted.stored))
        return NULL;
    struct cct_span row = add_row(thread, &wanted, is_limited);
    if (!row.records)
        return NULL;
    wanted.stored = row.records;
    wanted.index = row.first;
    wanted.name = cct_writer_string(thread->capture.tree.writer, wanted.kernel).id;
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
    for (const struct cct_map_value *known; (known = cct_map_find(&thread->rows, place, key));
         key++) {
        struct row_ref *row = known->pointer;
        if (row->kind == operation->kind &&
            memcmp(&row->attributes, &operation->attributes, sizeof row->attributes) == 0)
            return row;
    }

    if (is_limited && overflow_is_due(thread->capture.tree.writer))
        return NULL;
    struct operation allowed = *operation;
    allowed.attributes.ranges = range_set_for_new_row(thread, operation->attributes.ranges);
    if (allowed.attributes.ranges != operation->attributes.ranges)
        return find_row(thread, context, &allowed, is_limited);
    struct row_ref wanted = {.api = operation->api,
                             .kernel = stored.pointer,
                             .context = context,
                             .kind = operation->kind,
                             .operation = stored.id,
                             .attributes = operation->attributes};
    struct row_ref *row = add_row_ref(thread, wanted, is_limited);
    if (row)
        cct_map_put(&thread->rows, place, key,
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
        {.device = all->device, .traits = all->traits, .memory = all->memory}};
    cct_handle overflow = overflow_enter(thread);
    context = context == PAUSED_CONTEXT ? context : overflow;
    struct row_ref *row = context ? find_row(thread, context, &plain, false) : NULL;
    overflow_leave();
    return row;
}

cct_handle tally_locate(struct thread *thread, const struct origin *origin, uint32_t *ranges)
{
    bool paused = recording_paused;
    *ranges = paused ? 0 : ranges_current(thread);
    return paused ? PAUSED_CONTEXT : capture_context(&thread->capture, origin);
}

static bool is_row_of(const struct row_ref *row, cct_handle context,
                      const struct operation *operation)
{
    return row->context == context && row->api == operation->api && row->kind == operation->kind &&
           memcmp(&row->attributes, &operation->attributes, sizeof row->attributes) == 0 &&
           (operation->name ? strcmp(row->kernel, operation->name) == 0 : !row->kernel[0]);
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
    struct row_ref **recent = &thread->recent_tallies[recent_index(
        cct_halves(attributes->ranges + attributes->traits, context), (uintptr_t)operation->name)];
    if (!*recent || !is_row_of(*recent, context, operation))
        *recent = find_or_drop(thread, context, operation);
    return *recent;
}

struct row_ref *row_in(cct_handle context, const struct operation *operation)
{
    struct thread *thread = thread_enter_or_drop();
    if (!thread)
        return NULL;
    struct row_ref *row = row_at(thread, context, operation);
    thread_leave(thread);
    return row;
}

struct row_ref *tally_here(const struct origin *origin, const struct operation *operation)
{
    struct thread *thread = thread_enter_or_drop();
    if (!thread)
        return NULL;
    struct operation in_ranges = *operation;
    cct_handle context = tally_locate(thread, origin, &in_ranges.attributes.ranges);
    sequence_qualify(&thread->sequence, in_ranges.kind, &in_ranges.attributes);
    struct row_ref *row = row_at(thread, context, &in_ranges);
    sequence_advance(&thread->sequence, in_ranges.kind, row);
    thread_leave(thread);
    return row;
}

void row_announce(const struct row_ref *row, const struct counted *counted)
{
    if (row_is_paused(row))
        return;
    papi_count(row->kind, counted->count, counted->bytes);
    subscribers_notify(row, counted);
}
