/* Compresses each table in pieces, so that no chunk passes the format's bounds. */
#include "lib/export/merged/packer.h"

#include "cct/base/file.h"
#include "cct/format/checksum.h"
#include "cct/packed/transpose.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zstd.h>

enum {
    /* Transposed records are mostly runs, on which higher levels gain little. */
    LEVEL = 1
};

/* Room for that many more bytes, or NULL. */
static unsigned char *make_room(struct packer *packer, size_t size)
{
    if (!packer->failed && size > packer->capacity - packer->size) {
        size_t capacity = MAX(packer->size + size, 2 * packer->capacity);
        unsigned char *grown = realloc(packer->bytes, capacity);
        packer->failed = !grown;
        packer->bytes = grown ? grown : packer->bytes;
        packer->capacity = capacity;
    }
    return packer->failed ? NULL : packer->bytes + packer->size;
}

/* The header always has the size so far. */
static void advance(struct packer *packer, size_t size)
{
    packer->size += size;
    uint64_t whole = packer->size + packer->gap;
    memcpy(packer->bytes + offsetof(struct cct_header, size), &whole, sizeof whole);
}

static void put(struct packer *packer, const void *data, size_t size)
{
    unsigned char *room = make_room(packer, size);
    if (!room)
        return;
    memcpy(room, data, size);
    advance(packer, size);
}

/* A table that has only its zero record needs no chunk. */
static uint64_t count_of(const struct cct_profile *profile, enum cct_table table)
{
    uint64_t count =
        table == CCT_INTERVALS ? profile->header.counts[table] : profile->counts[table];
    return count > 1 ? count : 0;
}

void packer_begin(struct packer *packer, const struct cct_profile *profile)
{
    struct cct_header header;
    memcpy(&header, &profile->header, sizeof header);
    memcpy(header.magic, CCT_MAGIC, CCT_MAGIC_SIZE);
    header.byte_order = CCT_BYTE_ORDER;
    header.version = CCT_PACKED_VERSION;
    header.first_chunk = sizeof header;
    for (enum cct_table table = 0; table < CCT_TABLE_COUNT; table++)
        header.counts[table] = count_of(profile, table);
    memset(header.checksums, 0, sizeof header.checksums);
    put(packer, &header, sizeof header);
}

void packer_add_digest(struct packer *packer, const struct packer *digest)
{
    struct cct_chunk head = {.table = CCT_DIGEST_CHUNK, .size = sizeof head + digest->size};
    packer->failed |= digest->failed;
    put(packer, &head, sizeof head);
    put(packer, digest->bytes, digest->size);
}

void packer_leave_members(struct packer *packer, uint64_t end)
{
    struct cct_chunk head = {.table = CCT_MEMBERS_CHUNK, .size = end - sizeof(struct cct_header)};
    memcpy(head.reserved, CCT_MERGED_SIGNATURE, sizeof CCT_MERGED_SIGNATURE);
    packer->gap = end - CCT_NESTED_OFFSET;
    put(packer, &head, sizeof head);
}

static void add_chunk(struct packer *packer, uint32_t table, const void *records, size_t count)
{
    struct cct_chunk head = {.table = table, .record_size = cct_packed_record_size(table)};
    size_t bytes = count * head.record_size;
    size_t most = ZSTD_compressBound(bytes);
    unsigned char *room = make_room(packer, sizeof head + most + CCT_CHUNK_ALIGNMENT);
    unsigned char *columns = room ? malloc(bytes) : NULL;
    size_t frame = SIZE_MAX;
    if (columns) {
        cct_transpose(columns, records, count, head.record_size);
        frame = ZSTD_compress(room + sizeof head, most, columns, bytes, LEVEL);
    }
    free(columns);
    if (!room || frame > most) {
        packer->failed = true;
        return;
    }
    /* What compresses too well is padded, since readers take it for a threat to their memory. */
    size_t least = MAX(sizeof head + frame, howmany(bytes, CCT_MAX_RATIO));
    head.size = howmany(least, CCT_CHUNK_ALIGNMENT) * CCT_CHUNK_ALIGNMENT;
    head.reserved[CCT_UNPACKED_BYTES] = bytes;
    head.reserved[CCT_FRAME_BYTES] = frame;
    memcpy(room, &head, sizeof head);
    memset(room + sizeof head + frame, 0, head.size - sizeof head - frame);
    advance(packer, head.size);
}

void packer_add_table(struct packer *packer, uint32_t table, const void *records, uint64_t count)
{
    size_t size = cct_packed_record_size(table);
    size_t piece = CCT_MAX_UNPACKED / size;
    for (uint64_t first = 0; count > 1 && first < count; first += piece)
        add_chunk(packer, table, (const char *)records + first * size, MIN(piece, count - first));
}

static void add_timeline(struct packer *packer, const struct cct_profile *profile)
{
    uint64_t count = count_of(profile, CCT_INTERVALS);
    uint64_t piece = MIN(count, CCT_MAX_UNPACKED / sizeof(struct cct_interval));
    struct cct_interval *records = count ? malloc(piece * sizeof *records) : NULL;
    packer->failed |= count && !records;
    for (uint64_t first = 0; records && first < count; first += piece) {
        uint64_t end = MIN(first + piece, count);
        cct_mapping_copy(&profile->mapping, CCT_INTERVALS, (uint32_t)first, (uint32_t)end, records);
        add_chunk(packer, CCT_INTERVALS, records, end - first);
    }
    free(records);
}

/* The timeline comes last, where damage to its heads hides no other chunk. */
void packer_add_tables(struct packer *packer, const struct cct_profile *profile)
{
    for (enum cct_table table = 0; table < CCT_TABLE_COUNT; table++) {
        if (table != CCT_INTERVALS)
            packer_add_table(packer, table, profile->tables[table], count_of(profile, table));
    }
    add_timeline(packer, profile);
}

int packer_write(const struct packer *packer, int fd, uint64_t offset)
{
    if (packer->failed)
        return ENOMEM;
    size_t before = packer->gap ? CCT_NESTED_OFFSET : packer->size;
    int error = cct_file_write(fd, packer->bytes, before, offset);
    if (!error && packer->gap)
        error = cct_file_write(fd, packer->bytes + before, packer->size - before,
                               offset + before + packer->gap);
    return error ? error : cct_checksums_add(fd, offset);
}

void packer_free(struct packer *packer)
{
    free(packer->bytes);
    *packer = (struct packer){0};
}
