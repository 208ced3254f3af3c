/* Grows the timeline's table up to its limit, and hands it out in blocks. */
#include "lib/runtime/timeline/timeline_log.h"

#include "lib/common/text/warn.h"
#include "lib/runtime/output/staging.h"
#include "lib/runtime/process/process_local.h"
#include "lib/runtime/process/settings.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* In records. A thread that does little leaves little unused. */
    SMALLEST_BLOCK = 4,
    LARGEST_BLOCK = 256,
    /* Chunks grow with the table: few for readers to step over, and little of the last unused. */
    GROWTH_DIVISOR = 32,
    LARGEST_CHUNK = 16 * 1024 * 1024,
};

/* The writer's lock guards it, but `is_full` may be read without. */
struct timeline_log {
    uint64_t bytes;
    /* The records of the newest chunk and of the one before. */
    struct cct_span chunks[2];
    _Atomic bool is_full;
};

struct timeline_block {
    struct cct_span left;
    uint32_t size;
};

PROCESS_LOCAL(struct timeline_log, own_log)
SLOT_LOCAL(struct timeline_block, block_of)

/* 0 at the limit. */
static size_t next_chunk_size(const struct timeline_log *log)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t limit = settings()->timeline_limit > page ? settings()->timeline_limit : page;
    uint64_t size = log->bytes / GROWTH_DIVISOR + page;
    size = size < LARGEST_CHUNK ? size : LARGEST_CHUNK;
    size = size < limit - log->bytes ? size : limit - log->bytes;
    return size - size % page;
}

/* The file keeps what is in these pages, and a late record only brings its own page back. */
static void leave_to_the_file(struct cct_span chunk)
{
    size_t head = (uintptr_t)chunk.records % (size_t)sysconf(_SC_PAGESIZE);
    if (chunk.records)
        madvise((char *)chunk.records - head, head + chunk.count * sizeof(struct cct_interval),
                MADV_DONTNEED);
}

static bool grow(struct timeline_log *log, struct cct_store *store)
{
    size_t size = next_chunk_size(log);
    int error = size ? cct_store_grow(store, CCT_INTERVALS, size) : 0;
    if (error && process_is_first_shortage())
        warn_line("the trace ends here: cannot grow %s: %s; new work may go to <overflow>",
                  store->path, strerror(error));
    else if (!size)
        warn_line("the trace ends here, at its limit of %" PRIu64 " bytes, and the totals go on; "
                  "for a longer one, raise --trace-limit or " ENV_TRACE_LIMIT,
                  settings()->timeline_limit);
    if (error || !size)
        return false;
    log->bytes += size;
    leave_to_the_file(log->chunks[1]);
    log->chunks[1] = log->chunks[0];
    log->chunks[0] = cct_store_reserve(store, CCT_INTERVALS, SIZE_MAX);
    return true;
}

/* A block is published while it is empty, and each record is then published by its own head. */
static void refill(struct timeline_block *block, struct cct_writer *writer)
{
    struct timeline_log *log = own_log();
    struct cct_store *store = &writer->store;
    if (block->size < LARGEST_BLOCK)
        block->size = block->size ? 2 * block->size : SMALLEST_BLOCK;
    cct_lock(&writer->lock);
    if (!log->is_full && store->cursors[CCT_INTERVALS].room == 0)
        log->is_full = !grow(log, store);
    if (!log->is_full) {
        block->left = cct_store_reserve(store, CCT_INTERVALS, block->size);
        cct_store_publish(store, CCT_INTERVALS, block->left.count);
    }
    cct_unlock(&writer->lock);
    staging_notice_removal();
}

struct timeline_record timeline_log_take(struct thread *thread)
{
    struct timeline_block *block = block_of(thread);
    struct cct_span *left = &block->left;
    if (left->count == 0 && !own_log()->is_full)
        refill(block, thread_writer(thread));
    if (left->count == 0)
        return (struct timeline_record){0};
    struct timeline_record taken = {left->records, left->first};
    *left = (struct cct_span){taken.record + 1, left->first + 1, left->count - 1};
    return taken;
}
