/* Maps a profile piece by piece as it grows, and checks the chunks' heads. */
#include "cct/read/mapping.h"

#include "cct/base/regular_file.h"
#include "cct/format/checksum.h"
#include "cct/format/suffix.h"
#include "cct/packed/unpack.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* The largest chunk that a writer makes. */
    LONGEST_GAP = 16 << 20
};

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
    /* Some file systems refuse that. Pages that are never written follow the file all the same. */
    if (window && pages == MAP_FAILED)
        pages = mmap(NULL, to - start, PROT_READ, MAP_PRIVATE, fd, (off_t)start);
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

static bool map_header(struct cct_mapping *mapping, int fd, const struct stat *status,
                       struct cct_error *error)
{
    struct cct_header header;
    ssize_t got = pread(fd, &header, sizeof header, (off_t)mapping->offset);
    if (got < 0)
        return cct_fail(error, "%s", strerror(errno));
    if (got < CCT_MAGIC_SIZE || memcmp(header.magic, CCT_MAGIC, CCT_MAGIC_SIZE) != 0)
        return cct_fail(error, "not a gpucct profile%s",
                        advice_on_other_file(mapping->path, status->st_size));
    if (got < (ssize_t)sizeof header)
        return cct_fail(error, "cut off inside its header; copy it again");
    if (header.byte_order != CCT_BYTE_ORDER)
        return cct_fail(error, "damaged, or written on a machine of the other byte order");
    if (header.version == 0)
        return cct_fail(error, "damaged: its header has no version");
    if (header.version > CCT_PACKED_VERSION)
        return cct_fail(error,
                        "format version %u, and this gpucct reads up to %d; use a newer gpucct",
                        header.version, CCT_PACKED_VERSION);
    mapping->is_packed = header.version == CCT_PACKED_VERSION;
    mapping->device = status->st_dev;
    mapping->inode = status->st_ino;
    mapping->end = header.first_chunk;
    mapping->header = map_window(mapping, fd, 0, sizeof header, error);
    return mapping->header != NULL;
}

bool cct_mapping_open(struct cct_mapping *mapping, struct cct_place place, struct cct_error *error)
{
    *mapping = (struct cct_mapping){.offset = place.offset};
    /* Absolute, because the reader may change directory. */
    if (strncmp(place.path, CCT_OWN_FD, strlen(CCT_OWN_FD)) != 0)
        mapping->path = realpath(place.path, NULL);
    struct stat status;
    const char *cause;
    int fd = cct_open_regular(place.path, &status, &cause);
    if (fd < 0)
        return cct_fail(error, "%s", cause);
    if (!mapping->path)
        mapping->path = strdup(place.path);
    bool mapped =
        mapping->path ? map_header(mapping, fd, &status, error) : cct_fail(error, "out of memory");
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
    for (int table = 0; table < CCT_SUM_TABLES_END; table++) {
        for (size_t i = 0; mapping->is_packed && i < mapping->tables[table].count; i++)
            free((void *)mapping->tables[table].at[i].records);
        free(mapping->tables[table].at);
    }
    free(mapping->path);
    *mapping = (struct cct_mapping){0};
}

static bool is_all_there(const struct cct_mapping *mapping, const struct stat *status,
                         uint64_t size, struct cct_error *error)
{
    uint64_t present = (uint64_t)status->st_size;
    if (status->st_dev != mapping->device || status->st_ino != mapping->inode)
        return cct_fail(error, "replaced by another file while it was being read");
    return (size <= present && mapping->offset <= present - size) ||
           cct_fail(error, "cut off: it has %" PRIu64 " of %" PRIu64 " bytes; copy it again",
                    present, mapping->offset + size);
}

static bool is_known_table(const struct cct_mapping *mapping, uint32_t table)
{
    return table < CCT_TABLE_COUNT || (mapping->is_packed && cct_packed_record_size(table));
}

static bool is_sound(const struct cct_mapping *mapping, const struct cct_chunk *chunk,
                     uint64_t room)
{
    if (chunk->size < sizeof *chunk || chunk->size > room || chunk->size % CCT_CHUNK_ALIGNMENT != 0)
        return false;
    if (!is_known_table(mapping, chunk->table))
        return true;
    bool has_sound_records = chunk->table == CCT_STRINGS
                                 ? chunk->record_size == 1
                                 : chunk->record_size >= cct_packed_record_size(chunk->table) &&
                                       chunk->record_size % sizeof(uint64_t) == 0;
    return has_sound_records && (!mapping->is_packed || cct_packed_head_is_sound(chunk));
}

static bool make_room_for_extent(struct cct_extents *table)
{
    /* The array doubles, so it is full whenever its count is a power of two. */
    if ((table->count & (table->count - 1)) != 0)
        return true;
    struct cct_extent *grown = realloc(table->at, (2 * table->count + 1) * sizeof *grown);
    table->at = grown ? grown : table->at;
    return grown != NULL;
}

/* Strings and properties say whose profile it is, and are read without the rest. */
static bool list_chunk(struct cct_mapping *mapping, const struct cct_chunk *chunk,
                       const unsigned char *content, struct cct_error *error)
{
    if (!is_known_table(mapping, chunk->table))
        return true;
    struct cct_extents *table = &mapping->tables[chunk->table];
    struct cct_extent extent = {content, table->records, .stride = chunk->record_size};
    uint64_t bytes = chunk->size - sizeof *chunk;
    if (!make_room_for_extent(table))
        return cct_fail(error, "out of memory");
    if (mapping->is_packed) {
        extent = (struct cct_extent){NULL, extent.first, extent.stride, content, *chunk};
        bytes = chunk->reserved[CCT_UNPACKED_BYTES];
        if (chunk->table <= CCT_PROPERTIES && !(extent.records = cct_unpack(chunk, content, error)))
            return false;
    }
    table->at[table->count++] = extent;
    table->records += bytes / chunk->record_size;
    return true;
}

/* Stricter than is_sound, so that no record passes for a head. */
static bool looks_like_head(const struct cct_mapping *mapping, const struct cct_chunk *chunk,
                            uint64_t room)
{
    static const struct cct_chunk blank;
    return chunk->table < CCT_TABLE_COUNT && chunk->record_size == cct_record_size(chunk->table) &&
           is_sound(mapping, chunk, room) &&
           memcmp(chunk->reserved, blank.reserved, sizeof blank.reserved) == 0;
}

/*
 * Most of a file from --trace is its timeline, and totals do not need that. Gives the distance to
 * the next head, or 0. If the chunk was another table's, the reader finds that table short.
 */
static uint64_t pass_damage(struct cct_mapping *mapping, const unsigned char *chunk, uint64_t room)
{
    if (mapping->header->counts[CCT_INTERVALS] == 0 || mapping->has_members ||
        mapping->end % CCT_CHUNK_ALIGNMENT != 0 || room % CCT_CHUNK_ALIGNMENT != 0)
        return 0;
    uint64_t distance = CCT_CHUNK_ALIGNMENT;
    for (; distance < room; distance += CCT_CHUNK_ALIGNMENT) {
        if (looks_like_head(mapping, (const struct cct_chunk *)(chunk + distance), room - distance))
            break;
        if (distance > LONGEST_GAP)
            return 0;
    }
    if (!mapping->gap) {
        mapping->gap = mapping->end;
        mapping->gap_end = mapping->end + distance;
    }
    return distance;
}

/*
 * A process's heads are read, not touched: a fault would bring in the pages around each chunk of a
 * timeline. Compressed chunks lie close together, and a report lists those of every member.
 */
static bool read_head(const struct cct_mapping *mapping, int fd, const unsigned char *mapped,
                      uint64_t room, struct cct_chunk *head)
{
    if (mapping->end % CCT_CHUNK_ALIGNMENT != 0 || room < sizeof *head)
        return true;
    if (!mapping->is_packed)
        return pread(fd, head, sizeof *head, (off_t)(mapping->offset + mapping->end)) >= 0;
    memcpy(head, mapped, sizeof *head);
    return true;
}

static bool list_new_chunks(struct cct_mapping *mapping, int fd, uint64_t size,
                            struct cct_error *error)
{
    const unsigned char *next = map_window(mapping, fd, mapping->end, size, error);
    while (next && mapping->end < size) {
        struct cct_chunk chunk = {0};
        if (!read_head(mapping, fd, next, size - mapping->end, &chunk))
            return cct_fail(error, "%s", strerror(errno));
        bool sound = is_sound(mapping, &chunk, size - mapping->end);
        uint64_t step = sound ? chunk.size : pass_damage(mapping, next, size - mapping->end);
        if (step == 0)
            return cct_fail(error, CCT_BAD_CHUNK, mapping->end);
        if (sound && !list_chunk(mapping, &chunk, next + sizeof chunk, error))
            return false;
        mapping->has_members |= sound && chunk.table == CCT_MEMBERS_CHUNK;
        next += step;
        mapping->end += step;
    }
    return mapping->end == size;
}

static bool list_stored_chunks(struct cct_mapping *mapping, uint64_t size, struct cct_error *error)
{
    for (; mapping->end < size; mapping->stored = mapping->stored->next) {
        const struct cct_chunk *chunk = mapping->stored->next->chunk;
        if (!list_chunk(mapping, chunk, (const unsigned char *)(chunk + 1), error))
            return false;
        mapping->end += chunk->size;
    }
    return true;
}

bool cct_mapping_extend(struct cct_mapping *mapping, uint64_t size, struct cct_error *error)
{
    if (mapping->end < sizeof *mapping->header || mapping->end > size)
        return cct_fail(error, "damaged: its header gives impossible sizes");
    if (mapping->end == size)
        return true;
    if (mapping->stored)
        return list_stored_chunks(mapping, size, error);
    struct stat status;
    const char *cause;
    int fd = cct_open_regular(mapping->path, &status, &cause);
    if (fd < 0)
        return cct_fail(error, "%s", cause);
    bool listed =
        is_all_there(mapping, &status, size, error) && list_new_chunks(mapping, fd, size, error);
    close(fd);
    return listed;
}

bool cct_mapping_unpack(struct cct_mapping *mapping, uint32_t table, struct cct_error *error)
{
    for (size_t i = 0; mapping->is_packed && i < mapping->tables[table].count; i++) {
        struct cct_extent *extent = &mapping->tables[table].at[i];
        if (!extent->records &&
            !(extent->records = cct_unpack(&extent->head, extent->frame, error)))
            return false;
    }
    return true;
}

/* A process may have made room for a chunk that its header does not count, and begun that. */
static bool ends_there(const struct cct_mapping *mapping, int fd, struct cct_error *error)
{
    struct cct_chunk next = {0};
    ssize_t got = mapping->offset ? 0 : pread(fd, &next, sizeof next, (off_t)mapping->end);
    bool is_room = next.table == 0 || (got == sizeof next && next.table < CCT_MAX_TABLES);
    return got <= 0 || (is_room && !mapping->has_members) ||
           cct_fail(error,
                    "damaged: other data follow its end at byte %" PRIu64
                    "; copy it again, and join profiles only with `gpucct merge`",
                    mapping->end);
}

bool cct_mapping_verify(const struct cct_mapping *mapping, enum cct_checksum which,
                        struct cct_error *error)
{
    bool is_main = which == CCT_MAIN_CHECKSUM;
    if (!is_main && !mapping->header->checksums[CCT_MAIN_CHECKSUM])
        return true;
    struct stat status;
    const char *cause;
    int fd = cct_open_regular(mapping->path, &status, &cause);
    if (fd < 0)
        return cct_fail(error, "%s", cause);
    struct cct_summed summed = {fd, mapping->offset, mapping->gap, mapping->gap_end};
    bool is_whole = is_all_there(mapping, &status, mapping->end, error) &&
                    (!is_main || ends_there(mapping, fd, error));
    int failure = is_whole ? cct_checksum_verify(&summed, which) : 0;
    close(fd);
    if (failure == EBADMSG)
        return cct_fail(error, "damaged: it does not match its checksum; copy it again");
    return failure ? cct_fail(error, "%s", strerror(failure)) : is_whole;
}

static const struct cct_extent *extent_of(const struct cct_extents *table, uint32_t index)
{
    const struct cct_extent *extent = table->at;
    for (size_t left = table->count; left > 1; left -= left / 2)
        extent += extent[left / 2].first <= index ? left / 2 : 0;
    return extent;
}

const void *cct_mapping_record(const struct cct_mapping *mapping, uint32_t table, uint32_t index)
{
    const struct cct_extent *extent = extent_of(&mapping->tables[table], index);
    return extent->records + (index - extent->first) * extent->stride;
}

/* Counters change under us, so they are copied a whole word at a time. */
static void copy_words(unsigned char *to, const void *from, size_t size)
{
    for (size_t word = 0; word < size / sizeof(uint64_t); word++) {
        uint64_t value = atomic_load((const _Atomic uint64_t *)from + word);
        memcpy(to + word * sizeof value, &value, sizeof value);
    }
}

void cct_mapping_copy(const struct cct_mapping *mapping, enum cct_table table, uint32_t first,
                      uint32_t end, void *to)
{
    const struct cct_extents *extents = &mapping->tables[table];
    size_t size = cct_record_size(table);
    for (unsigned char *next = to; first < end;) {
        const struct cct_extent *extent = extent_of(extents, first);
        bool is_last = extent == extents->at + extents->count - 1 || extent[1].first > end;
        uint32_t in_extent = (is_last ? end : (uint32_t)extent[1].first) - first;
        /* A later writer's longer records lose their tails. */
        uint32_t count = extent->stride == size ? in_extent : 1;
        const unsigned char *from = extent->records + (first - extent->first) * extent->stride;
        if (table == CCT_STRINGS || mapping->is_packed)
            memcpy(next, from, count * size);
        else
            copy_words(next, from, count * size);
        next += count * size;
        first += count;
    }
}
