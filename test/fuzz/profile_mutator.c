/* Aims changes at records, which are a small part of a profile's bytes, and mends the checksums. */
#include "test/fuzz/target.h"

#include "cct/format/format.h"
#include "test/support/random.h"

#include <stdbool.h>
#include <string.h>

enum {
    MAX_CHUNKS = 128,
    BLIND_ONE_IN = 16,
};

struct chunk {
    uint8_t *records;
    uint32_t table;
    uint32_t count;
};

/* Those of a merged profile's members too. */
static uint32_t find_chunks(uint8_t *data, size_t size, struct chunk chunks[MAX_CHUNKS])
{
    uint32_t found = 0;
    struct cct_header header = {0};
    for (size_t at = 0; found < MAX_CHUNKS && size - at >= sizeof(struct cct_chunk);
         at += CCT_CHUNK_ALIGNMENT) {
        struct cct_chunk head;
        memcpy(&head, data + at, sizeof head);
        if (size - at >= sizeof header && memcmp(data + at, CCT_MAGIC, CCT_MAGIC_SIZE) == 0)
            memcpy(&header, data + at, sizeof header);
        if (head.table >= CCT_TABLE_COUNT || head.record_size != cct_record_size(head.table) ||
            head.size < sizeof head + head.record_size || head.size > size - at || head.reserved[0])
            continue;
        uint64_t room = (head.size - sizeof head) / head.record_size;
        uint64_t count = header.counts[head.table];
        chunks[found++] = (struct chunk){data + at + sizeof head, head.table,
                                         (uint32_t)(count && count < room ? count : room)};
    }
    return found;
}

/* Sums overflow only if several records are extreme. */
static void set_column(const struct chunk *chunk, uint8_t *word, int64_t value, uint32_t more)
{
    uint32_t size = cct_record_size(chunk->table);
    const uint8_t *end = chunk->records + (size_t)chunk->count * size;
    for (uint32_t i = 0; i <= more && word < end; i++, word += size)
        memcpy(word, &value, sizeof value);
}

static void change_record(const struct chunk *chunk, uint64_t *seed)
{
    static const int64_t extremes[] = {0,         -1,        INT64_MAX,     INT64_MAX - 1,
                                       INT64_MIN, INT32_MAX, INT64_MIN + 1, INT64_MAX / 2};
    uint32_t size = cct_record_size(chunk->table);
    uint8_t *record = chunk->records + (size_t)random_below(seed, chunk->count) * size;
    const uint8_t *other = chunk->records + (size_t)random_below(seed, chunk->count) * size;
    uint32_t half = random_below(seed, size) & ~3U;
    uint32_t small = random_below(seed, 1U << random_below(seed, 8));
    switch (size < sizeof(uint64_t) ? 0 : random_below(seed, 4)) {
    case 0:
        LLVMFuzzerMutate(record, size, size);
        break;
    case 1:
        memcpy(record + half, &small, sizeof small);
        break;
    case 2:
        memmove(record + half, other + half, sizeof small);
        break;
    default:
        set_column(chunk, record + (half & ~7U),
                   extremes[random_below(seed, sizeof extremes / sizeof *extremes)], small);
    }
}

static void mend_keys(const struct chunk *traces, const struct chunk *frames)
{
    for (uint32_t i = 1; i < traces->count; i++) {
        struct cct_trace *trace = (struct cct_trace *)traces->records + i;
        if ((uint64_t)trace->first + trace->slots <= frames->count)
            trace->key = cct_trace_key((cct_frame *)frames->records + trace->first, trace->slots);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    uint64_t state = (uint64_t)seed << 32U;
    struct chunk chunks[MAX_CHUNKS];
    uint32_t count = find_chunks(data, size, chunks);
    if (count == 0 || size < sizeof(struct cct_header) || !random_below(&state, BLIND_ONE_IN))
        return LLVMFuzzerMutate(data, size, room);
    if (!random_below(&state, BLIND_ONE_IN))
        LLVMFuzzerMutate(data, sizeof(struct cct_header), sizeof(struct cct_header));
    if (!random_below(&state, BLIND_ONE_IN))
        LLVMFuzzerMutate(chunks[random_below(&state, count)].records - sizeof(struct cct_chunk),
                         offsetof(struct cct_chunk, reserved),
                         offsetof(struct cct_chunk, reserved));
    if (random_below(&state, 2))
        data[offsetof(struct cct_header, pid)] = (uint8_t)random_next(&state);

    /* Rows hold most of what the commands compute with. */
    bool wants_rows = random_below(&state, 2);
    const struct chunk *chunk = &chunks[random_below(&state, count)];
    for (uint32_t tries = 0; wants_rows && chunk->table != CCT_ROWS && tries < MAX_CHUNKS; tries++)
        chunk = &chunks[random_below(&state, count)];
    change_record(chunk, &state);
    for (uint32_t i = 1; i < count; i++) {
        if (chunks[i].table == CCT_TRACES && chunks[i - 1].table == CCT_FRAMES)
            mend_keys(&chunks[i], &chunks[i - 1]);
    }
    return size;
}
