/* Creates the profile file and grows it chunk by chunk, keeping no descriptor open. */
#include "cct/write/store.h"

#include "cct/base/clock.h"
#include "cct/base/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define RETRY_NS (100 * CCT_NS_PER_MS)

enum {
    LARGEST_CHUNK = 1024 * 1024,
    LEAST_RESERVE = 2048,
    RESERVE_DIVISOR = 8,
};

static _Thread_local bool may_use_reserve __attribute__((tls_model("initial-exec")));

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* Returns NULL with errno set. Without a file, the pages still outlive a MADV_DONTNEED. */
static void *extend_and_map(int fd, uint64_t offset, size_t size)
{
    errno = fd < 0 ? 0 : cct_file_allocate(fd, size, offset);
    if (errno)
        return NULL;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_SHARED | (fd < 0 ? MAP_ANONYMOUS : 0), fd, fd < 0 ? 0 : (off_t)offset);
    /* File systems refuse with many errors. */
    if (pages == MAP_FAILED && errno != ENOMEM && errno != EAGAIN)
        errno = ENODEV;
    return pages == MAP_FAILED ? NULL : pages;
}

struct creation {
    struct cct_store *store;
    int32_t rank;
};

static int write_header(int fd, void *data)
{
    const struct creation *creation = data;
    struct stat status;
    struct cct_header *header = fstat(fd, &status) == 0 ? extend_and_map(fd, 0, page_size()) : NULL;
    if (!header)
        return errno;
    memcpy(header->magic, CCT_MAGIC, CCT_MAGIC_SIZE);
    header->byte_order = CCT_BYTE_ORDER;
    header->version = CCT_VERSION;
    header->first_chunk = (uint32_t)page_size();
    header->size = page_size();
    header->pid = (uint32_t)getpid();
    header->rank = creation->rank;
    header->start_unix_ns = cct_clock_ns(CLOCK_REALTIME);
    header->start_monotonic_ns = cct_now_ns();
    creation->store->header = header;
    creation->store->device = status.st_dev;
    creation->store->inode = status.st_ino;
    return 0;
}

int cct_store_create(struct cct_store *store, const char *path, mode_t mode, int32_t rank)
{
    memset(store, 0, sizeof *store);
    store->last_chunk = &store->chunks;
    snprintf(store->path, sizeof store->path, "%s", path);
    return -cct_file_create(path, mode, write_header, &(struct creation){store, rank});
}

/* A descriptor, or -1 with errno set: ENOENT if the file is not at this path. */
static int open_at_path(const struct cct_store *store, const char *path)
{
    struct stat status;
    int fd = cct_file_reopen(path);
    if (fd < 0 || (fstat(fd, &status) == 0 && status.st_dev == store->device &&
                   status.st_ino == store->inode))
        return fd;
    close(fd);
    errno = ENOENT;
    return -1;
}

/* The kernel knows where a mapped file is now. NFS and FUSE hide a removed one under a dot. */
static int open_where_moved(const struct cct_store *store)
{
    char proc_path[sizeof "/proc/self/map_files/ffffffffffffffff-ffffffffffffffff"];
    char moved[PATH_MAX] = "";
    snprintf(proc_path, sizeof proc_path, "/proc/self/map_files/%lx-%lx",
             (unsigned long)store->header, (unsigned long)store->header + page_size());
    if (readlink(proc_path, moved, sizeof moved - 1) > 0 && basename(moved)[0] != '.')
        return open_at_path(store, moved);
    errno = ENOENT;
    return -1;
}

int cct_store_open(struct cct_store *store)
{
    if (store->is_removed)
        return -1;
    int fd = open_at_path(store, store->path);
    if (fd < 0 && errno == ENOENT)
        fd = open_where_moved(store);
    if (fd < 0 && errno == ENOENT)
        store->is_removed = true;
    return fd;
}

bool cct_store_is_removed(struct cct_store *store)
{
    int fd = cct_store_open(store);
    if (fd >= 0)
        close(fd);
    return store->is_removed;
}

int cct_store_grow(struct cct_store *store, enum cct_table table, size_t size)
{
    struct cct_store_cursor *cursor = &store->cursors[table];
    if (cursor->count + cursor->room > UINT32_MAX - size)
        return EOVERFLOW;
    if (!cct_arena_make_room(&store->arena, sizeof *store->last_chunk))
        return ENOMEM;
    int fd = cct_store_open(store);
    struct cct_chunk *chunk =
        fd >= 0 || store->is_removed ? extend_and_map(fd, store->header->size, size) : NULL;
    int error = errno;
    if (fd >= 0)
        close(fd);
    if (!chunk)
        return error;
    *chunk =
        (struct cct_chunk){.table = table, .record_size = cct_record_size(table), .size = size};
    struct cct_stored_chunk *listed = cct_arena_alloc(&store->arena, sizeof *listed);
    listed->chunk = chunk;
    store->last_chunk->next = listed;
    store->last_chunk = listed;
    atomic_fetch_add_explicit(&store->header->size, size, memory_order_release);
    cursor->spare = chunk;
    cursor->chunk_size = size < LARGEST_CHUNK ? size * 2 : size;
    return 0;
}

/* Space may come back, but asking for it on every operation would slow the program. */
static void try_to_grow(struct cct_store *store, enum cct_table table)
{
    if (store->error && cct_now_ns() < store->retry_ns)
        return;
    int error = cct_store_grow(store, table, MAX(store->cursors[table].chunk_size, page_size()));
    if (error) {
        store->error = error;
        store->retry_ns = cct_now_ns() + RETRY_NS;
    }
}

static void enter_spare(struct cct_store *store, enum cct_table table)
{
    struct cct_store_cursor *cursor = &store->cursors[table];
    struct cct_chunk *chunk = cursor->spare;
    /* The timeline grows by its own rule, and simply ends. */
    size_t reserve = table == CCT_INTERVALS ? 0 : MAX(chunk->size / RESERVE_DIVISOR, LEAST_RESERVE);
    cursor->spare = NULL;
    cursor->next = (unsigned char *)(chunk + 1);
    cursor->room = (uint32_t)((chunk->size - sizeof *chunk) / chunk->record_size);
    cursor->kept = (uint32_t)(reserve / chunk->record_size);
    /* Record 0 of every table is zero, and stands for "none". */
    if (cursor->count == 0)
        cct_store_publish(store, table, 1);
}

void cct_store_use_reserve(bool allowed)
{
    may_use_reserve = allowed;
}

struct cct_span cct_store_reserve(struct cct_store *store, enum cct_table table, size_t wanted)
{
    const struct cct_store_cursor *cursor = &store->cursors[table];
    if (!cursor->spare && cursor->room <= cursor->kept)
        try_to_grow(store, table);
    if (cursor->spare && cursor->room == 0)
        enter_spare(store, table);
    uint32_t kept = cursor->spare || may_use_reserve ? 0 : cursor->kept;
    if (cursor->room <= kept)
        return (struct cct_span){0};
    return (struct cct_span){cursor->next, cursor->count,
                             (uint32_t)MIN(wanted, cursor->room - kept)};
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
