/*
 * Counters are plain stores that no lock stops. So private mappings take the place of the shared
 * ones, and the file then cannot change under its checksums, whatever any thread does.
 */
#include "cct/write/seal.h"

#include "cct/format/checksum.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* In rising order, which for the header is the one that readers rely on. */
__attribute__((no_sanitize("thread"))) static void copy_changes(void *to, const void *from,
                                                                size_t size)
{
    _Atomic uint64_t *file = to;
    const _Atomic uint64_t *memory = from;
    for (size_t i = 0; i < size / sizeof *file; i++) {
        uint64_t word = memory[i];
        if (file[i] != word)
            file[i] = word;
    }
}

/* A failed mmap with MAP_FIXED may leave a hole, which a failed mremap does not. */
static int remap(void *pages, size_t size, int fd, uint64_t offset, int sharing)
{
    void *fresh =
        mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_NORESERVE, fd, (off_t)offset);
    if (fresh == MAP_FAILED)
        return errno;
    if (sharing == MAP_SHARED)
        copy_changes(fresh, pages, size);
    if (syscall(SYS_mremap, fresh, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, pages) != -1)
        return 0;
    int error = errno;
    munmap(fresh, size);
    return error;
}

static int remap_chunks(const struct cct_store *store, int fd, int sharing)
{
    int error = 0;
    uint64_t offset = store->header->first_chunk;
    for (const struct cct_stored_chunk *listed = store->chunks.next; listed && !error;
         listed = listed->next) {
        error = remap(listed->chunk, listed->chunk->size, fd, offset, sharing);
        offset += listed->chunk->size;
    }
    return error;
}

/* The header comes first, so that it counts no record that the file lacks. */
static int detach_and_sum(struct cct_store *store, uint64_t sums[CCT_CHECKSUM_COUNT])
{
    int fd = cct_store_open(store);
    if (fd < 0)
        return store->is_removed ? ENOENT : errno;
    int error = remap(store->header, store->header->first_chunk, fd, 0, MAP_PRIVATE);
    error = error ? error : remap_chunks(store, fd, MAP_PRIVATE);
    error = error ? error : cct_checksums_compute(&(struct cct_summed){.fd = fd}, sums);
    /* NFS writes the pages back now, so no other node sees the checksums before them. */
    close(fd);
    return error;
}

int cct_store_seal(struct cct_store *store)
{
    uint64_t sums[CCT_CHECKSUM_COUNT] = {0};
    int error = detach_and_sum(store, sums);
    int fd = error ? -1 : cct_store_open(store);
    if (fd < 0)
        return error ? error : errno;
    error = cct_checksums_write(fd, 0, sums);
    close(fd);
    return error;
}

int cct_store_unseal(struct cct_store *store)
{
    int fd = cct_store_open(store);
    if (fd < 0)
        return store->is_removed ? 0 : errno;
    int error = cct_checksums_remove(fd);
    for (enum cct_checksum which = 0; which < CCT_CHECKSUM_COUNT; which++)
        store->header->checksums[which] = 0;
    error = error ? error : remap_chunks(store, fd, MAP_SHARED);
    error = error ? error : remap(store->header, store->header->first_chunk, fd, 0, MAP_SHARED);
    close(fd);
    return error;
}
