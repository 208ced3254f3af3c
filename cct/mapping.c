/* Maps a profile piece by piece as it grows, and checks the chunks' heads. */
#include "cct/mapping.h"

#include "cct/directory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct cct_window {
    struct cct_window *older;
    void *pages;
    size_t size;
};

/* The address of the byte at `from`, or NULL. */
static const void *map_window(struct cct_mapping *mapping, int fd, uint64_t from, uint64_t to,
                              struct cct_error *error)
{
    from += mapping->offset;
    to += mapping->offset;
    uint64_t start = from - from % (uint64_t)sysconf(_SC_PAGESIZE);
    struct cct_window *window = malloc(sizeof *window);
    void *pages =
        window ? mmap(NULL, to - start, PROT_READ, MAP_SHARED, fd, (off_t)start) : MAP_FAILED;
    if (pages == MAP_FAILED) {
        cct_fail(error, "cannot map it: %s", strerror(errno));
        free(window);
        return NULL;
    }
    *window = (struct cct_window){mapping->windows, pages, to - start};
    mapping->windows = window;
    return (const unsigned char *)pages + (from - start);
}

/* What is named like a profile was once meant to be one. */
static const char *advice_on_other_file(const char *path, off_t size)
{
    if (!cct_is_profile_name(basename(path)))
        return "; give the directory that `gpucct run` wrote";
    return size == 0 ? ": it is empty; copy it again, unless its process was killed as it began or "
                       "had no disk space"
                     : ", or its start is damaged; copy it again";
}

static bool map_header(struct cct_mapping *mapping, int fd, struct cct_error *error)
{
    struct cct_header header;
    struct stat status;
    ssize_t got =
        fstat(fd, &status) == 0 ? pread(fd, &header, sizeof header, (off_t)mapping->offset) : -1;
    if (got < 0)
        return cct_fail(error, "%s", strerror(errno));
    if (got < CCT_MAGIC_SIZE || memcmp(header.magic, CCT_MAGIC, CCT_MAGIC_SIZE) != 0)
        return cct_fail(error, "not a gpucct profile%s",
                        advice_on_other_file(mapping->path, status.st_size));
    if (got < (ssize_t)sizeof header)
        return cct_fail(error, "cut off inside its header; copy it again");
    if (header.byte_order != CCT_BYTE_ORDER)
        return cct_fail(error, "damaged, or written on a machine of the other byte order");
    if (header.version != CCT_VERSION)
        return cct_fail(error, "format version %u, and this gpucct reads %d; use a newer gpucct",
                        header.version, CCT_VERSION);
    mapping->device = status.st_dev;
    mapping->inode = status.st_ino;
    mapping->end = header.first_chunk;
    mapping->header = map_window(mapping, fd, 0, sizeof header, error);
    return mapping->header != NULL;
}

static int open_file(const char *path)
{
    return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

bool cct_mapping_open(struct cct_mapping *mapping, struct cct_place place, struct cct_error *error)
{
    /* Absolute, because the reader may change directory. */
    *mapping = (struct cct_mapping){.path = realpath(place.path, NULL), .offset = place.offset};
    int fd = open_file(place.path);
    if (fd < 0)
        return cct_fail(error, "%s", strerror(errno));
    if (!mapping->path)
        mapping->path = strdup(place.path);
    bool mapped = mapping->path ? map_header(mapping, fd, error) : cct_fail(error, "out of memory");
    close(fd);
    return mapped;
}

void cct_mapping_close(struct cct_mapping *mapping)
{
    for (struct cct_window *window; (window = mapping->windows);) {
        mapping->windows = window->older;
        munmap(window->pages, window->size);
        free(window);
    }
    for (int table = 0; table < CCT_TABLE_COUNT; table++)
        free(mapping->tables[table].at);
    free(mapping->path);
    *mapping = (struct cct_mapping){0};
}

static const unsigned char *map_new_chunks(struct cct_mapping *mapping, int fd, uint64_t size,
                                           struct cct_error *error)
{
    const unsigned char *chunks = NULL;
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        cct_fail(error, "%s", strerror(errno));
    else if (status.st_dev != mapping->device || status.st_ino != mapping->inode)
        cct_fail(error, "replaced by another file while it was being read");
    else if (size > (uint64_t)status.st_size || mapping->offset > (uint64_t)status.st_size - size)
        cct_fail(error, "cut off: it has %" PRIu64 " of %" PRIu64 " bytes; copy it again",
                 (uint64_t)status.st_size, mapping->offset + size);
    else
        chunks = map_window(mapping, fd, mapping->end, size, error);
    return chunks;
}

static bool is_sound(const struct cct_chunk *chunk, uint64_t room)
{
    if (chunk->size < sizeof *chunk || chunk->size > room)
        return false;
    if (chunk->table >= CCT_TABLE_COUNT)
        return true;
    if (chunk->table == CCT_STRINGS)
        return chunk->record_size == 1;
    return chunk->record_size >= cct_record_size(chunk->table) &&
           chunk->record_size % sizeof(uint64_t) == 0;
}

static bool add_extent(struct cct_extents *table, const struct cct_chunk *chunk,
                       const unsigned char *records)
{
    /* The array doubles, so it is full whenever its count is a power of two. */
    if ((table->count & (table->count - 1)) == 0) {
        struct cct_extent *grown = realloc(table->at, (2 * table->count + 1) * sizeof *grown);
        if (!grown)
            return false;
        table->at = grown;
    }
    table->at[table->count++] = (struct cct_extent){records, table->records, chunk->record_size};
    table->records += (chunk->size - sizeof *chunk) / chunk->record_size;
    return true;
}

/* Heads are read, not touched: a fault would bring in the pages around each chunk of a trace. */
static bool list_new_chunks(struct cct_mapping *mapping, int fd, uint64_t size,
                            struct cct_error *error)
{
    const unsigned char *next = map_new_chunks(mapping, fd, size, error);
    while (next && mapping->end < size) {
        struct cct_chunk chunk = {0};
        if (mapping->end % CCT_CHUNK_ALIGNMENT == 0 &&
            pread(fd, &chunk, sizeof chunk, (off_t)(mapping->offset + mapping->end)) < 0)
            return cct_fail(error, "%s", strerror(errno));
        if (!is_sound(&chunk, size - mapping->end))
            return cct_fail(error, "damaged: bad chunk at byte %" PRIu64, mapping->end);
        if (chunk.table < CCT_TABLE_COUNT &&
            !add_extent(&mapping->tables[chunk.table], &chunk, next + sizeof chunk))
            return cct_fail(error, "out of memory");
        next += chunk.size;
        mapping->end += chunk.size;
    }
    return mapping->end == size;
}

bool cct_mapping_extend(struct cct_mapping *mapping, uint64_t size, struct cct_error *error)
{
    if (mapping->end < sizeof *mapping->header || mapping->end > size)
        return cct_fail(error, "damaged: its header gives impossible sizes");
    if (mapping->end == size)
        return true;
    int fd = open_file(mapping->path);
    bool listed = list_new_chunks(mapping, fd, size, error);
    if (fd >= 0)
        close(fd);
    return listed;
}

const void *cct_mapping_record(const struct cct_mapping *mapping, enum cct_table table,
                               uint32_t index)
{
    const struct cct_extent *extent = mapping->tables[table].at;
    for (size_t left = mapping->tables[table].count; left > 1; left -= left / 2)
        extent += extent[left / 2].first <= index ? left / 2 : 0;
    return extent->records + (index - extent->first) * extent->stride;
}
