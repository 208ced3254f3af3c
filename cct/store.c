/* Creates the profile file and grows it chunk by chunk, keeping no descriptor open. */
#include "cct/store.h"

#include "cct/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LARGEST_CHUNK = 1024 * 1024
};

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/*
 * Returns NULL with errno set. Growing past RLIMIT_FSIZE raises SIGXFSZ and touching a hole on a
 * full disk raises SIGBUS, so the limit is checked and the blocks are taken first.
 */
static void *extend_and_map(int fd, uint64_t offset, size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size > limit.rlim_cur) {
        errno = EFBIG;
        return NULL;
    }
    do
        errno = posix_fallocate(fd, (off_t)offset, (off_t)size);
    while (errno == EINTR);
    if (errno)
        return NULL;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
    return pages == MAP_FAILED ? NULL : pages;
}

static int write_header(struct cct_store *store, int fd, int32_t rank)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return -errno;
    struct cct_header *header = extend_and_map(fd, 0, page_size());
    if (!header)
        return -errno;
    memcpy(header->magic, CCT_MAGIC, CCT_MAGIC_SIZE);
    header->byte_order = CCT_BYTE_ORDER;
    header->version = CCT_VERSION;
    header->first_chunk = (uint32_t)page_size();
    header->size = page_size();
    header->pid = (uint32_t)getpid();
    header->rank = rank;
    header->start_unix_ns = cct_clock_ns(CLOCK_REALTIME);
    header->start_monotonic_ns = cct_now_ns();
    store->header = header;
    store->device = status.st_dev;
    store->inode = status.st_ino;
    return 0;
}

/*
 * The file gets its name only once it has a header, so no reader and no kill can find it
 * half made. Holding the draft's name keeps other writers off the final one.
 */
int cct_store_create(struct cct_store *store, const char *path, int32_t rank)
{
    *store = (struct cct_store){0};
    char draft[PATH_MAX];
    if (snprintf(draft, sizeof draft, "%s.new", path) >= (int)sizeof draft)
        return -ENAMETOOLONG;
    memcpy(store->path, path, strlen(path) + 1);

    int fd = open(draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return -errno;
    struct stat taken;
    int result = lstat(path, &taken) == 0 ? -EEXIST : write_header(store, fd, rank);
    close(fd);
    if (result == 0 && rename(draft, path) != 0)
        result = -errno;
    if (result != 0)
        unlink(draft);
    return result;
}

/* Returns NULL with errno set. */
static struct cct_chunk *map_new_chunk(const struct cct_store *store, size_t size)
{
    int fd = open(store->path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    struct cct_chunk *chunk = NULL;
    struct stat status;
    if (fstat(fd, &status) == 0 && status.st_dev == store->device && status.st_ino == store->inode)
        chunk = extend_and_map(fd, store->header->size, size);
    else
        errno = ESTALE;
    int error = errno;
    close(fd);
    errno = error;
    return chunk;
}

int cct_store_grow(struct cct_store *store, enum cct_table table, size_t size)
{
    struct cct_store_cursor *cursor = &store->cursors[table];
    if (cursor->count > UINT32_MAX - size)
        return EOVERFLOW;
    struct cct_chunk *chunk = map_new_chunk(store, size);
    if (!chunk)
        return errno;
    *chunk =
        (struct cct_chunk){.table = table, .record_size = cct_record_size(table), .size = size};
    atomic_fetch_add_explicit(&store->header->size, size, memory_order_release);

    cursor->next = (unsigned char *)(chunk + 1);
    cursor->room = (uint32_t)((size - sizeof *chunk) / chunk->record_size);
    cursor->chunk_size = size < LARGEST_CHUNK ? size * 2 : size;
    /* Record 0 of every table is zero, and stands for "none". */
    if (cursor->count == 0)
        cct_store_publish(store, table, 1);
    return 0;
}

struct cct_span cct_store_reserve(struct cct_store *store, enum cct_table table, size_t wanted)
{
    const struct cct_store_cursor *cursor = &store->cursors[table];
    if (cursor->room == 0 && !store->error)
        store->error =
            cct_store_grow(store, table, cursor->chunk_size ? cursor->chunk_size : page_size());
    if (cursor->room == 0)
        return (struct cct_span){0};
    return (struct cct_span){cursor->next, cursor->count,
                             wanted < cursor->room ? (uint32_t)wanted : cursor->room};
}

void cct_store_publish(struct cct_store *store, enum cct_table table, uint32_t count)
{
    struct cct_store_cursor *cursor = &store->cursors[table];
    cursor->next += (size_t)count * cct_record_size(table);
    cursor->room -= count;
    cursor->count += count;
    atomic_store_explicit(&store->header->counts[table], cursor->count, memory_order_release);
}

struct cct_span cct_store_append(struct cct_store *store, enum cct_table table, const void *record)
{
    struct cct_span span = cct_store_reserve(store, table, 1);
    if (span.records) {
        memcpy(span.records, record, cct_record_size(table));
        cct_store_publish(store, table, 1);
    }
    return span;
}
