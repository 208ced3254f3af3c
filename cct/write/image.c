/* Lays out a header and chunks as the format has them. */
#include "cct/write/image.h"

#include "cct/format/checksum.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

struct output {
    int fd;
    uint64_t offset;
    int error;
};

static void put(struct output *output, const void *data, uint64_t size)
{
    for (const unsigned char *next = data; size > 0 && !output->error;) {
        ssize_t written = pwrite(output->fd, next, size, (off_t)output->offset);
        if (written < 0) {
            output->error = errno == EINTR ? 0 : errno;
            continue;
        }
        next += written;
        size -= (uint64_t)written;
        output->offset += (uint64_t)written;
    }
}

/* A table that has only its zero record needs no chunk. */
static uint64_t count_of(const struct cct_profile *profile, enum cct_table table)
{
    return profile->counts[table] > 1 ? profile->counts[table] : 0;
}

static uint64_t chunk_size(const struct cct_profile *profile, enum cct_table table)
{
    uint64_t bytes = count_of(profile, table) * cct_record_size(table);
    return bytes ? sizeof(struct cct_chunk) +
                       (bytes + CCT_CHUNK_ALIGNMENT - 1) / CCT_CHUNK_ALIGNMENT * CCT_CHUNK_ALIGNMENT
                 : 0;
}

static uint64_t image_size(const struct cct_profile *profile)
{
    uint64_t size = sizeof(struct cct_header);
    for (enum cct_table table = 0; table < CCT_TABLE_COUNT; table++)
        size += chunk_size(profile, table);
    return size;
}

static void put_table(struct output *output, const struct cct_profile *profile,
                      enum cct_table table)
{
    static const unsigned char padding[CCT_CHUNK_ALIGNMENT];
    struct cct_chunk chunk = {
        .table = table, .record_size = cct_record_size(table), .size = chunk_size(profile, table)};
    uint64_t count = count_of(profile, table);
    if (count == 0)
        return;
    put(output, &chunk, sizeof chunk);
    put(output, profile->tables[table], count * chunk.record_size);
    put(output, padding, chunk.size - sizeof chunk - count * chunk.record_size);
}

int cct_image_write(const struct cct_profile *profile, int fd)
{
    struct output output = {fd, 0, 0};
    struct cct_header header;
    memcpy(&header, &profile->header, sizeof header);
    memcpy(header.magic, CCT_MAGIC, CCT_MAGIC_SIZE);
    header.byte_order = CCT_BYTE_ORDER;
    header.version = CCT_VERSION;
    header.first_chunk = sizeof header;
    header.size = image_size(profile);
    for (enum cct_table table = 0; table < CCT_TABLE_COUNT; table++)
        header.counts[table] = count_of(profile, table);
    memset(header.checksums, 0, sizeof header.checksums);
    put(&output, &header, sizeof header);
    for (enum cct_table table = 0; table < CCT_TABLE_COUNT; table++)
        put_table(&output, profile, table);
    return output.error ? output.error : cct_checksums_add(fd, 0);
}
