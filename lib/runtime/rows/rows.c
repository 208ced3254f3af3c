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

static bool store_attributes(struct cct_writer *writer, const struct qualifiers *qualifiers,
                             uint32_t *set)
{
    const struct {
        bool present;
        enum cct_attribute_kind kind;
        uint64_t value;
    } wanted[] = {
        {qualifiers->device != 0, CCT_DEVICE, qualifiers->device - 1},
        {qualifiers->traits != 0, CCT_TRAITS, qualifiers->traits},
        {qualifiers->memory != 0, CCT_MEMORY, qualifiers->memory},
        {qualifiers->graph_node != 0, CCT_GRAPH_NODE_ORIGIN, qualifiers->graph_node},
        {qualifiers->source != 0, CCT_SOURCE, qualifiers->source},
        {qualifiers->target != 0, CCT_TARGET, qualifiers->target},
    };
    *set = qualifiers->ranges;
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        if (!wanted[i].present)
            continue;
        *set = cct_writer_attribute(writer, *set, wanted[i].kind, wanted[i].value);
        if (!*set)
            return false;
    }
    return true;
}

static struct cct_span add_row(struct thread *thread, const struct tally *tally, bool is_limited)
{
    struct cct_writer *writer = thread->capture.tree.writer;
    uint32_t attributes;
    if (tally_is_paused(tally)) {
        if (!atomic_exchange(&process_current()->has_paused, true))
            cct_writer_property(writer, "paused", "yes");
        return (struct cct_span){.records =
                                     cct_arena_alloc(&thread->arena, sizeof(struct cct_row))};
    }
    if (tally->qualifiers.device)
        devices_identify();
    struct cct_span row =
        store_attributes(writer, &tally->qualifiers, &attributes)
            ? cct_writer_add_row(writer, tally->kind, tally->context, tally->operation, attributes)
            : (struct cct_span){0};
    if (!row.records)
        return row;
    if (tally->context == thread->capture.tree.overflow && is_limited)
        overflow_warn_of_limit();
    range_set_count_row(tally->qualifiers.ranges);
    copier_watch(process_current());
    papi_follow();
    return row;
}

/* Memory comes first, so that a lack of it does not leave a row behind on each attempt. */
static struct tally *add_tally(struct thread *thread, struct tally wanted, bool is_limited)
{
    if (!cct_map_make_room(&thread->tallies) ||
        !cct_arena_make_room(&thread->arena, sizeof wanted + sizeof *wanted.row))
        return NULL;
    struct cct_span row = add_row(thread, &wanted, is_limited);
    if (!row.records)
        return NULL;
    wanted.row = row.records;
    wanted.row_index = row.first;
    wanted.name = cct_writer_string(thread->capture.tree.writer, wanted.kernel).id;
    return memcpy(cct_arena_alloc(&thread->arena, sizeof wanted), &wanted, sizeof wanted);
}

static uint64_t hash_qualifiers(enum cct_kind kind, const struct qualifiers *qualifiers)
{
    uint64_t traits = cct_halves(qualifiers->memory, qualifiers->traits << 8U | kind);
    uint64_t sites = qualifiers->graph_node + 3 * qualifiers->source + 5 * qualifiers->target;
    return cct_hash_word(sites ^ traits, cct_halves(qualifiers->ranges, qualifiers->device));
}

static struct tally *find_tally(struct thread *thread, cct_handle context,
                                const struct operation *operation, bool is_limited)
{
    struct cct_map_value stored = find_operation(thread, operation, is_limited);
    if (!stored.id)
        return NULL;
    /* Kinds that share a placeholder share the operation's record, but not its row. */
    uint64_t place = cct_halves(context, stored.id);
    uint64_t key = hash_qualifiers(operation->kind, &operation->qualifiers);
    for (const struct cct_map_value *known; (known = cct_map_find(&thread->tallies, place, key));
         key++) {
        struct tally *tally = known->pointer;
        if (tally->kind == operation->kind &&
            memcmp(&tally->qualifiers, &operation->qualifiers, sizeof tally->qualifiers) == 0)
            return tally;
    }

    if (is_limited && overflow_is_due(thread->capture.tree.writer))
        return NULL;
    struct operation allowed = *operation;
    allowed.qualifiers.ranges = range_set_for_new_row(thread, operation->qualifiers.ranges);
    if (allowed.qualifiers.ranges != operation->qualifiers.ranges)
        return find_tally(thread, context, &allowed, is_limited);
    struct tally wanted = {.api = operation->api,
                           .kernel = stored.pointer,
                           .context = context,
                           .kind = operation->kind,
                           .operation = stored.id,
                           .qualifiers = operation->qualifiers};
    struct tally *tally = add_tally(thread, wanted, is_limited);
    if (tally)
        cct_map_put(&thread->tallies, place, key,
                    (struct cct_map_value){.id = stored.id, .pointer = tally});
    return tally;
}

/* It keeps only what totals and memory accounts need, so such rows are few, whatever the run. */
__attribute__((cold)) static struct tally *find_overflow(struct thread *thread, cct_handle context,
                                                         const struct operation *operation)
{
    const struct qualifiers *all = &operation->qualifiers;
    struct operation plain = {
        operation->kind,
        operation->api,
        operation->name && cct_kinds[operation->kind].placeholder ? OTHER_KERNEL : operation->name,
        {.device = all->device, .traits = all->traits, .memory = all->memory}};
    cct_handle overflow = overflow_enter(thread);
    context = context == PAUSED_CONTEXT ? context : overflow;
    struct tally *tally = context ? find_tally(thread, context, &plain, false) : NULL;
    overflow_leave();
    return tally;
}

cct_handle tally_locate(struct thread *thread, const struct origin *origin, uint32_t *ranges)
{
    bool paused = recording_paused;
    *ranges = paused ? 0 : ranges_current(thread);
    return paused ? PAUSED_CONTEXT : capture_context(&thread->capture, origin);
}

static bool is_tally_of(const struct tally *tally, cct_handle context,
                        const struct operation *operation)
{
    return tally->context == context && tally->api == operation->api &&
           tally->kind == operation->kind &&
           memcmp(&tally->qualifiers, &operation->qualifiers, sizeof tally->qualifiers) == 0 &&
           (operation->name ? strcmp(tally->kernel, operation->name) == 0 : !tally->kernel[0]);
}

__attribute__((noinline)) static struct tally *
find_or_drop(struct thread *thread, cct_handle context, const struct operation *operation)
{
    struct tally *tally = context ? find_tally(thread, context, operation, true) : NULL;
    if (!tally)
        tally = find_overflow(thread, context, operation);
    if (!tally)
        process_lose(CCT_LOSS_DROPPED, 1);
    return tally;
}

struct tally *tally_at(struct thread *thread, cct_handle context, const struct operation *operation)
{
    const struct qualifiers *qualifiers = &operation->qualifiers;
    struct tally **recent = &thread->recent_tallies[recent_index(
        cct_halves(qualifiers->ranges + qualifiers->traits, context), (uintptr_t)operation->name)];
    if (!*recent || !is_tally_of(*recent, context, operation))
        *recent = find_or_drop(thread, context, operation);
    return *recent;
}

struct tally *tally_in(cct_handle context, const struct operation *operation)
{
    struct thread *thread = thread_enter_or_drop();
    if (!thread)
        return NULL;
    struct tally *tally = tally_at(thread, context, operation);
    thread_leave(thread);
    return tally;
}

struct tally *tally_here(const struct origin *origin, const struct operation *operation)
{
    struct thread *thread = thread_enter_or_drop();
    if (!thread)
        return NULL;
    struct operation in_ranges = *operation;
    cct_handle context = tally_locate(thread, origin, &in_ranges.qualifiers.ranges);
    sequence_qualify(&thread->sequence, in_ranges.kind, &in_ranges.qualifiers);
    struct tally *tally = tally_at(thread, context, &in_ranges);
    sequence_advance(&thread->sequence, in_ranges.kind, tally);
    thread_leave(thread);
    return tally;
}

void tally_announce(const struct tally *tally, const struct counted *counted)
{
    if (tally_is_paused(tally))
        return;
    papi_count(tally->kind, counted->count, counted->bytes);
    subscribers_notify(tally, counted);
}
