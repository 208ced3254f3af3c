/* Takes a consistent copy of the tables out of a profile's chunks. */
#include "cct/reader.h"

#include "cct/validate.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool check_identity(int fd, struct cct_error *error)
{
    struct cct_header header;
    ssize_t got = pread(fd, &header, sizeof header, 0);
    if (got < 0)
        return cct_fail(error, "%s", strerror(errno));
    if (got < CCT_MAGIC_SIZE || memcmp(header.magic, CCT_MAGIC, CCT_MAGIC_SIZE) != 0)
        return cct_fail(error, "not a gpucct profile; give the directory that `gpucct run` wrote");
    if (got < (ssize_t)sizeof header)
        return cct_fail(error, "cut off inside its header; copy it again");
    if (header.byte_order != CCT_BYTE_ORDER)
        return cct_fail(error, "damaged, or written on a machine of the other byte order");
    if (header.version != CCT_VERSION)
        return cct_fail(error, "format version %u, and this gpucct reads %d; use a newer gpucct",
                        header.version, CCT_VERSION);
    return true;
}

/*
 * A writer publishes what a record refers to before the record. Reading the counts in the opposite
 * order, and the size last, therefore gives tables that hold all that they refer to.
 */
static bool copy_header(struct cct_header *copy, int fd, struct cct_error *error)
{
    struct cct_header *live = mmap(NULL, sizeof *live, PROT_READ, MAP_SHARED, fd, 0);
    if (live == MAP_FAILED)
        return cct_fail(error, "cannot map it: %s", strerror(errno));
    *copy = (struct cct_header){.version = live->version,
                                .first_chunk = live->first_chunk,
                                .pid = live->pid,
                                .rank = live->rank,
                                .start_unix_ns = live->start_unix_ns,
                                .start_monotonic_ns = live->start_monotonic_ns};
    copy->finished = live->finished;
    copy->end_monotonic_ns = live->end_monotonic_ns;
    for (int loss = 0; loss < CCT_MAX_LOSSES; loss++)
        copy->losses[loss] = live->losses[loss];
    for (int table = CCT_TABLE_COUNT - 1; table >= 0; table--)
        copy->counts[table] = live->counts[table];
    copy->size = live->size;
    munmap(live, sizeof *live);
    return true;
}

static bool allocate_tables(struct cct_profile *profile, struct cct_error *error)
{
    for (enum cct_table table = 0; table < CCT_TABLE_COUNT; table++) {
        uint64_t count = profile->header.counts[table];
        if (count >= UINT32_MAX || count > profile->header.size / cct_record_size(table))
            return cct_fail(error, "damaged: table %d claims more records than fit", table);
        /* The spare record is the zero record of an empty table, and ends an unfinished string. */
        profile->tables[table] = calloc(count + 1, cct_record_size(table));
        if (!profile->tables[table])
            return cct_fail(error, "out of memory");
    }
    return true;
}

/* Counters change under us, so they are copied a whole word at a time. */
static void copy_record(void *to, const void *from, size_t size)
{
    for (size_t word = 0; word < size / sizeof(uint64_t); word++) {
        uint64_t value = atomic_load((const _Atomic uint64_t *)from + word);
        memcpy((uint64_t *)to + word, &value, sizeof value);
    }
}

static bool copy_chunk(struct cct_profile *profile, const struct cct_chunk *chunk,
                       const unsigned char *records)
{
    enum cct_table table = chunk->table;
    size_t size = cct_record_size(table);
    size_t stride = chunk->record_size;
    if (table == CCT_STRINGS ? stride != 1 : stride < size || stride % sizeof(uint64_t) != 0)
        return false;

    uint64_t count = (chunk->size - sizeof *chunk) / stride;
    uint64_t missing = profile->header.counts[table] - profile->counts[table];
    count = count < missing ? count : missing;
    unsigned char *to = (unsigned char *)profile->tables[table] + profile->counts[table] * size;
    if (table == CCT_STRINGS) {
        memcpy(to, records, count);
    } else {
        for (size_t i = 0; i < count; i++)
            copy_record(to + i * size, records + i * stride, size);
    }
    profile->counts[table] += (uint32_t)count;
    return true;
}

static bool copy_chunks(struct cct_profile *profile, const unsigned char *file,
                        struct cct_error *error)
{
    uint64_t size = profile->header.size;
    for (uint64_t at = profile->header.first_chunk; at < size;) {
        struct cct_chunk chunk = {0};
        if (at % CCT_CHUNK_ALIGNMENT == 0 && size - at >= sizeof chunk)
            memcpy(&chunk, file + at, sizeof chunk);
        if (chunk.size < sizeof chunk || chunk.size > size - at ||
            (chunk.table < CCT_TABLE_COUNT &&
             !copy_chunk(profile, &chunk, file + at + sizeof chunk)))
            return cct_fail(error, "damaged: bad chunk at byte %" PRIu64, at);
        at += chunk.size;
    }
    for (enum cct_table table = 0; table < CCT_TABLE_COUNT; table++) {
        if (profile->counts[table] != profile->header.counts[table])
            return cct_fail(error, "damaged: table %d lacks some of its records", table);
        if (profile->counts[table] == 0)
            profile->counts[table] = 1;
    }
    return true;
}

static bool read_open_file(struct cct_profile *profile, int fd, struct cct_error *error)
{
    if (!check_identity(fd, error) || !copy_header(&profile->header, fd, error))
        return false;
    uint64_t size = profile->header.size;
    struct stat status;
    if (fstat(fd, &status) != 0)
        return cct_fail(error, "%s", strerror(errno));
    if (size > (uint64_t)status.st_size)
        return cct_fail(error, "cut off: it has %" PRIu64 " of %" PRIu64 " bytes; copy it again",
                        (uint64_t)status.st_size, size);
    if (profile->header.first_chunk < sizeof profile->header || profile->header.first_chunk > size)
        return cct_fail(error, "damaged: its header gives impossible sizes");
    if (!allocate_tables(profile, error))
        return false;

    void *file = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    if (file == MAP_FAILED)
        return cct_fail(error, "cannot map it: %s", strerror(errno));
    bool copied = copy_chunks(profile, file, error);
    munmap(file, size);
    return copied && cct_validate(profile, error);
}

bool cct_profile_read(struct cct_profile *profile, const char *path, struct cct_error *error)
{
    memset(profile, 0, sizeof *profile);
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return cct_fail(error, "%s", strerror(errno));
    bool read = read_open_file(profile, fd, error);
    close(fd);
    if (!read)
        cct_profile_free(profile);
    return read;
}

void cct_profile_free(struct cct_profile *profile)
{
    for (int table = 0; table < CCT_TABLE_COUNT; table++)
        free(profile->tables[table]);
    memset(profile, 0, sizeof *profile);
}

const char *cct_profile_property(const struct cct_profile *profile, const char *key)
{
    for (uint32_t i = profile->counts[CCT_PROPERTIES] - 1; i > 0; i--) {
        if (strcmp(profile->strings + profile->properties[i].key, key) == 0)
            return profile->strings + profile->properties[i].value;
    }
    return "";
}

int64_t cct_profile_value(const struct cct_profile *profile, const struct cct_row *row, int slot)
{
    const struct cct_layout *layout = &profile->layouts[row->layout];
    bool unchanged_since_peak = profile->metrics[layout->metrics[slot]].combine == CCT_PEAK_SHARE &&
                                row->slots[slot + 1] < profile->gauges[layout->gauge].epoch;
    return row->slots[unchanged_since_peak ? slot - 1 : slot];
}
