/* Copies in place, so that readers can follow the file, and in the order in which a writer writes.
 */
#include "cct/write/mirror.h"

#include "cct/base/file.h"
#include "cct/base/hash.h"
#include "cct/format/checksum.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    BLOCK_SIZE = 64 * 1024
};

#define WORDS(bytes) ((bytes) / sizeof(uint64_t))

/* Records beyond the counts are being written meanwhile. They are copied again before they count.
 */
__attribute__((no_sanitize("thread"))) static uint64_t read_word(const void *words, size_t index)
{
    return atomic_load_explicit((const _Atomic uint64_t *)words + index, memory_order_acquire);
}

static void read_block(uint64_t *block, const void *from, size_t size, enum cct_table table)
{
    for (size_t i = 0; i < WORDS(size); i++)
        block[i] = read_word(from, i);
    if (table != CCT_INTERVALS)
        return;
    /* An interval's ending vouches for its place, which must therefore be read after it. */
    for (size_t i = WORDS(offsetof(struct cct_interval, place)); i < WORDS(size);
         i += WORDS(sizeof(struct cct_interval)))
        block[i] = read_word(from, i);
}

static int copy_block(struct cct_mirror *mirror, int fd, size_t size, uint64_t offset)
{
    uint64_t hash = cct_hash_bytes(0, mirror->block, size);
    const struct cct_map_value *known = cct_map_find(&mirror->hashes, offset, 0);
    if (known && known->word == hash)
        return 0;
    mirror->is_unflushed = true;
    int error = cct_file_write(fd, mirror->block, size, offset);
    if (!cct_map_put(&mirror->hashes, offset, 0, (struct cct_map_value){.id = 1, .word = hash}))
        cct_map_free(&mirror->hashes);
    return error;
}

static int copy_chunk(struct cct_mirror *mirror, int fd, struct cct_chunk *chunk, uint64_t offset)
{
    int error = 0;
    for (size_t done = 0; !error && done < chunk->size; done += BLOCK_SIZE) {
        size_t size = MIN(chunk->size - done, BLOCK_SIZE);
        read_block(mirror->block, (const char *)chunk + done, size, chunk->table);
        error = copy_block(mirror, fd, size, offset + done);
    }
    /* A timeline is not to stay in the process's memory. */
    if (chunk->table == CCT_INTERVALS)
        madvise(chunk, chunk->size, MADV_DONTNEED);
    return error;
}

/* As a reader must: see doc/format.md. */
static void read_header(struct cct_header *copy, const struct cct_header *live)
{
    memcpy(copy, live, offsetof(struct cct_header, finished));
    copy->pid = live->pid;
    copy->rank = live->rank;
    copy->start_unix_ns = live->start_unix_ns;
    copy->start_monotonic_ns = live->start_monotonic_ns;
    copy->finished = live->finished;
    copy->end_monotonic_ns = live->end_monotonic_ns;
    for (int loss = 0; loss < CCT_MAX_LOSSES; loss++)
        copy->losses[loss] = live->losses[loss];
    for (int place = CCT_MAX_TABLES; place-- > 0;)
        copy->counts[cct_table_at(place)] = live->counts[cct_table_at(place)];
    copy->size = live->size;
}

static int write_field(int fd, const struct cct_header *header, size_t offset, size_t size)
{
    return cct_file_write(fd, (const char *)header + offset, size, offset);
}

/* One write is in no order within itself, so the size and each count have their own. */
static int write_header(int fd, const struct cct_header *header, const struct cct_header *old)
{
    int error = write_field(fd, header, offsetof(struct cct_header, size), sizeof(uint64_t));
    for (int place = 0; !error && place < CCT_TABLE_COUNT; place++) {
        size_t table = cct_table_at(place);
        if (header->counts[table] != old->counts[table])
            error = write_field(fd, header,
                                offsetof(struct cct_header, counts) + table * sizeof(uint64_t),
                                sizeof(uint64_t));
    }
    return error ? error : write_field(fd, header, 0, offsetof(struct cct_header, counts));
}

static int flush(struct cct_mirror *mirror, int fd)
{
    int error = mirror->is_unflushed ? cct_file_flush(fd) : 0;
    mirror->is_unflushed = false;
    return error;
}

/* The flush between records and header keeps that order for readers on other nodes. */
static int copy_store(struct cct_mirror *mirror, int fd, const struct cct_header *old)
{
    if (!mirror->block)
        mirror->block = cct_pages_alloc(BLOCK_SIZE);
    if (!mirror->block)
        return ENOMEM;
    struct cct_header header = {0};
    read_header(&header, mirror->store->header);
    /* The hashes say nothing of a copy that someone else has replaced or cut off. */
    if (old->size != mirror->size || lseek(fd, 0, SEEK_END) < (off_t)mirror->size)
        cct_map_free(&mirror->hashes);
    int error = 0;
    const struct cct_stored_chunk *listed = &mirror->store->chunks;
    for (uint64_t offset = header.first_chunk; !error && offset < header.size;) {
        listed = listed->next;
        error = copy_chunk(mirror, fd, listed->chunk, offset);
        offset += listed->chunk->size;
    }
    error = error ? error : flush(mirror, fd);
    /* A header has no padding. */
    if (!error && memcmp((const char *)&header, (const char *)old, sizeof header) != 0) {
        error = write_header(fd, &header, old);
        error = error ? error : cct_file_flush(fd);
    }
    mirror->size = error ? 0 : header.size;
    /* The copy is sound without them. */
    if (!error && header.finished)
        cct_checksums_add(fd, 0);
    return error;
}

static int fill_new_file(int fd, void *mirror)
{
    cct_map_free(&((struct cct_mirror *)mirror)->hashes);
    return copy_store(mirror, fd, &(struct cct_header){0});
}

int cct_mirror_create(struct cct_mirror *mirror)
{
    return cct_file_create(mirror->path, CCT_FILE_MODE, fill_new_file, mirror);
}

/* An inode's number may be reused once it is removed, so the file is known by its header. */
static bool is_copy_of(const struct cct_header *copy, const struct cct_header *live)
{
    return memcmp(copy->magic, CCT_MAGIC, CCT_MAGIC_SIZE) == 0 && copy->pid == live->pid &&
           copy->start_unix_ns == live->start_unix_ns &&
           copy->start_monotonic_ns == live->start_monotonic_ns;
}

static int update(struct cct_mirror *mirror, int fd, struct cct_header *old)
{
    int error = 0;
    if (old->checksums[CCT_TIMELINE_CHECKSUM]) {
        memset(old->checksums, 0, sizeof old->checksums);
        error = cct_checksums_remove(fd);
        error = error ? error : cct_file_flush(fd);
    }
    return error ? error : copy_store(mirror, fd, old);
}

int cct_mirror_update(struct cct_mirror *mirror)
{
    int fd = cct_file_reopen(mirror->path);
    if (fd < 0)
        return errno;
    struct cct_header old = {0};
    int error = pread(fd, &old, sizeof old, 0) < 0 && errno != ESPIPE ? errno : 0;
    if (!error)
        error = is_copy_of(&old, mirror->store->header) ? update(mirror, fd, &old) : ENOENT;
    close(fd);
    return error;
}
