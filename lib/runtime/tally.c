/* Finds the row for an operation in a context, through two caches that the thread owns. */
#include "lib/runtime/tally.h"

#include "cct/hash.h"
#include "lib/runtime/process.h"

static uint32_t add_operation(struct thread *thread, const struct operation *operation,
                              const char *kernel, uint64_t key)
{
    struct cct_writer *writer = thread->capture.tree.writer;
    struct cct_text name = cct_writer_string(writer, kernel);
    struct cct_operation record = {
        .placeholder = cct_writer_string(writer, cct_kinds[operation->kind].placeholder).id,
        .api = cct_writer_string(writer, operation->api).id,
        .kernel = name.id,
    };
    if (!name.text || !record.placeholder || (!record.api && operation->api[0]))
        return 0;
    uint32_t id = cct_writer_intern(writer, CCT_OPERATIONS, &record);
    if (id)
        cct_map_put(&thread->operations, (uintptr_t)operation->api, key,
                    (struct cct_map_value){id, operation->kind, {.pointer = (void *)name.text}});
    return id;
}

/* Kernels are known by name, not by handle: a driver reuses handles after a module is unloaded. */
static uint32_t find_operation(struct thread *thread, const struct operation *operation)
{
    const char *kernel = operation->kernel ? operation->kernel : "";
    uint64_t key = kernel[0] ? cct_hash_string(operation->kind, kernel) : operation->kind;
    for (const struct cct_map_value *known;
         (known = cct_map_find(&thread->operations, (uintptr_t)operation->api, key)); key++) {
        if (known->extra == operation->kind && strcmp(known->pointer, kernel) == 0)
            return known->id;
    }
    return add_operation(thread, operation, kernel, key);
}

static struct tally *find_tally(struct thread *thread, cct_handle context,
                                const struct operation *operation)
{
    uint32_t id = find_operation(thread, operation);
    if (!id)
        return NULL;
    /* Kinds that share a placeholder share the operation's record, but not its row. */
    uint64_t key = (uint64_t)operation->kind << 32U | id;
    const struct cct_map_value *known = cct_map_find(&thread->tallies, context, key);
    if (known)
        return known->pointer;

    struct cct_row *row = cct_writer_row(thread->capture.tree.writer, operation->kind, context, id);
    struct tally *tally = row ? cct_arena_alloc(&thread->arena, sizeof *tally) : NULL;
    if (!tally)
        return NULL;
    *tally = (struct tally){row, operation->api, context, operation->kind};
    cct_map_put(&thread->tallies, context, key, (struct cct_map_value){.id = id, .pointer = tally});
    return tally;
}

struct tally *tally_at(struct thread *thread, cct_handle context, const struct operation *operation)
{
    struct tally *tally = context ? find_tally(thread, context, operation) : NULL;
    if (!tally)
        process_lose(CCT_LOSS_DROPPED, 1);
    return tally;
}

struct tally *tally_here(const struct origin *origin, const struct operation *operation)
{
    struct thread *thread = thread_enter();
    if (!thread) {
        process_lose(CCT_LOSS_DROPPED, 1);
        return NULL;
    }
    struct tally *tally = tally_at(thread, capture_context(&thread->capture, origin), operation);
    thread_leave(thread);
    return tally;
}
