/* Reads with pread, so that a long timeline does not come into the memory of the process. */
#include "cct/format/checksum.h"

#include "cct/base/file.h"
#include "cct/base/hash.h"
#include "cct/base/pages.h"

#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    BLOCK_SIZE = 64 * 1024
};

struct summing {
    const struct cct_summed *profile;
    unsigned char *block;
    uint64_t sum;
    int error;
};

static bool fetch(struct summing *summing, void *to, size_t size, uint64_t at)
{
    for (size_t done = 0; !summing->error && done < size;) {
        ssize_t got = pread(summing->profile->fd, (char *)to + done, size - done,
                            (off_t)(summing->profile->offset + at + done));
        if (got == 0 || (got < 0 && errno != EINTR))
            summing->error = got == 0 ? EBADMSG : errno;
        done += (size_t)MAX(got, 0);
    }
    return !summing->error;
}

static void add_bytes(struct summing *summing, uint64_t from, uint64_t to)
{
    for (; from < to && fetch(summing, summing->block, MIN(to - from, BLOCK_SIZE), from);
         from += BLOCK_SIZE)
        summing->sum = cct_hash_bytes(summing->sum, summing->block, MIN(to - from, BLOCK_SIZE));
}

/* Returns where the next chunk starts. Members have checksums of their own. */
static uint64_t add_chunk(struct summing *summing, uint64_t at, uint64_t end,
                          enum cct_checksum which)
{
    struct cct_chunk head;
    if (at == summing->profile->gap)
        return summing->profile->gap_end;
    if (!fetch(summing, &head, sizeof head, at))
        return end;
    if (head.size < sizeof head || head.size > end - at)
        summing->error = EBADMSG;
    else if ((head.table == CCT_INTERVALS) == (which == CCT_TIMELINE_CHECKSUM))
        add_bytes(summing, at, at + (head.table == CCT_MEMBERS_CHUNK ? sizeof head : head.size));
    return at + head.size;
}

static int compute(const struct cct_summed *profile, const struct cct_header *header,
                   enum cct_checksum which, uint64_t *sum)
{
    struct summing summing = {.profile = profile, .block = cct_pages_alloc(BLOCK_SIZE)};
    if (!summing.block)
        return ENOMEM;
    if (header->first_chunk < sizeof *header)
        summing.error = EBADMSG;
    if (which == CCT_MAIN_CHECKSUM) {
        summing.sum = cct_hash_bytes(0, header, offsetof(struct cct_header, checksums[which]));
        add_bytes(&summing, sizeof *header, header->first_chunk);
    }
    for (uint64_t at = header->first_chunk; !summing.error && at < header->size;)
        at = add_chunk(&summing, at, header->size, which);
    cct_pages_free(summing.block, BLOCK_SIZE);
    /* 0 stands for none. */
    *sum = MAX(summing.sum, 1);
    return summing.error;
}

static int read_header(const struct cct_summed *profile, struct cct_header *header)
{
    struct summing summing = {.profile = profile};
    fetch(&summing, header, sizeof *header, 0);
    return summing.error;
}

int cct_checksums_compute(const struct cct_summed *profile, uint64_t sums[CCT_CHECKSUM_COUNT])
{
    struct cct_header header;
    int error = read_header(profile, &header);
    for (enum cct_checksum which = 0; !error && which < CCT_CHECKSUM_COUNT; which++) {
        error = compute(profile, &header, which, &sums[which]);
        header.checksums[which] = sums[which];
    }
    return error;
}

static int write_one(int fd, uint64_t offset, enum cct_checksum which, uint64_t sum)
{
    return cct_file_write(fd, &sum, sizeof sum,
                          offset + offsetof(struct cct_header, checksums) + which * sizeof sum);
}

/* The main checksum covers the other, so it comes last and goes first. */
int cct_checksums_write(int fd, uint64_t offset, const uint64_t sums[CCT_CHECKSUM_COUNT])
{
    int error = write_one(fd, offset, CCT_TIMELINE_CHECKSUM, sums[CCT_TIMELINE_CHECKSUM]);
    return error ? error : write_one(fd, offset, CCT_MAIN_CHECKSUM, sums[CCT_MAIN_CHECKSUM]);
}

int cct_checksums_remove(int fd)
{
    int error = write_one(fd, 0, CCT_MAIN_CHECKSUM, 0);
    return error ? error : write_one(fd, 0, CCT_TIMELINE_CHECKSUM, 0);
}

int cct_checksums_add(int fd, uint64_t offset)
{
    uint64_t sums[CCT_CHECKSUM_COUNT] = {0};
    int error = cct_checksums_compute(&(struct cct_summed){.fd = fd, .offset = offset}, sums);
    return error ? error : cct_checksums_write(fd, offset, sums);
}

static bool has_changed(const struct cct_summed *profile, const struct cct_header *before)
{
    struct cct_header now;
    return read_header(profile, &now) == 0 &&
           memcmp(now.checksums, before->checksums, sizeof now.checksums) != 0;
}

int cct_checksum_verify(const struct cct_summed *profile, enum cct_checksum which)
{
    struct cct_header header;
    uint64_t sum = 0;
    int error = read_header(profile, &header);
    if (error || !header.checksums[CCT_MAIN_CHECKSUM])
        return error;
    error = compute(profile, &header, which, &sum);
    error = error || sum == header.checksums[which] ? error : EBADMSG;
    /* Its writer has gone on meanwhile, as after an exec that failed. */
    return error == EBADMSG && has_changed(profile, &header) ? 0 : error;
}
