/* Sends descriptors, since the symbolizer may have another /tmp and the map may be removed. */
#include "lib/runtime/output/perf_map.h"

#include "cct/base/keep.h"
#include "lib/common/elf/perf_map.h"
#include "lib/runtime/os/bounded_wait.h"
#include "lib/runtime/os/fork_gate.h"
#include "lib/runtime/os/probe.h"
#include "lib/runtime/output/symbolizer.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/process/start_time.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Files get their times from a clock that ticks at least this often. */
#define FILE_CLOCK_NS (10 * CCT_NS_PER_MS)

enum {
    SAMPLE_BEFORE = 16,
    SAMPLE_SIZE = 48,
    /* Live code changes too: a call's target, its cached class, and addresses of moved objects. */
    MOST_PATCHED_BYTES = 20,
    HEX_SIZE = sizeof "ffffffffffffffff",
};

static struct {
    /* What an earlier process left in the map, to which this one may append. */
    uint64_t earlier_size;
    uint64_t earlier_mark;
    /* A map that is written as code is made lists replaced code too. One written at exit does not.
     */
    _Atomic bool is_written_early;
    _Atomic bool is_handed_over;
    struct cct_lock lock;
    /* By address, the bytes around it when it was first recorded. */
    struct cct_map samples;
    struct cct_arena arena;
} map;

static int open_map(void)
{
    char path[PERF_MAP_PATH_SIZE];
    snprintf(path, sizeof path, PERF_MAP_DIRECTORY "/" PERF_MAP_NAME, (unsigned)getpid());
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return -1;
    return open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
}

static uint64_t unix_time_of(uint64_t monotonic_ns)
{
    uint64_t age_ns = cct_now_ns() - monotonic_ns;
    return cct_clock_ns(CLOCK_REALTIME) - age_ns;
}

static bool is_before(struct statx_timestamp time, uint64_t unix_ns)
{
    return time.tv_sec * CCT_NS_PER_SECOND + time.tv_nsec <= (int64_t)unix_ns;
}

static void note_earlier_map(uint64_t (*start_time)(void))
{
    KEEP_ERRNO;
    struct statx status;
    int fd = open_map();
    if (fd < 0)
        return;
    uint64_t start_ns = unix_time_of(start_time());
    if (statx(fd, "", AT_EMPTY_PATH, STATX_SIZE | STATX_MTIME | STATX_BTIME, &status) == 0 &&
        (is_before(status.stx_mtime, start_ns) ||
         ((status.stx_mask & STATX_BTIME) && is_before(status.stx_btime, start_ns)))) {
        map.earlier_size = status.stx_size;
        map.earlier_mark = perf_map_mark(fd, status.stx_size);
    }
    close(fd);
}

__attribute__((constructor)) static void look_at_load(void)
{
    note_earlier_map(start_time_at_load);
}

static void forget_parent(void)
{
    memset(&map, 0, sizeof map);
    note_earlier_map(cct_now_ns);
}

IN_FORKED_CHILD(forget_parent)

static struct cct_module module_of(const struct cct_writer *writer)
{
    const struct cct_header *header = writer->store.header;
    return (struct cct_module){.file_size = header->pid,
                               .modified_ns = (int64_t)header->start_unix_ns};
}

static void send_and_close(struct cct_module record, int fd)
{
    if (fd < 0)
        return;
    symbolizer_hold(&(struct symbolizer_message){.request = {.kind = REQUEST_HOLD,
                                                             .file_size = record.file_size,
                                                             .modified_ns = record.modified_ns},
                                                 .build_id = "",
                                                 .path = GENERATED_MODULE,
                                                 .fds = {fd},
                                                 .fd_count = 1});
    close(fd);
}

static bool is_earlier_map(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && map.earlier_size > 0 &&
           (uint64_t)status.st_size == map.earlier_size &&
           perf_map_mark(fd, map.earlier_size) == map.earlier_mark;
}

static void hand_over(struct cct_module record)
{
    DEFER_CANCELLATION;
    map.is_handed_over = true;
    fork_gate_enter();
    send_and_close(record, open(PERF_MAP_DIRECTORY, O_PATH | O_DIRECTORY | O_CLOEXEC));
    int fd = open_map();
    map.is_written_early = fd >= 0 && !is_earlier_map(fd);
    send_and_close(record, fd);
    fork_gate_leave();
}

uint32_t perf_map_module(struct cct_writer *writer)
{
    struct cct_module record = module_of(writer);
    record.path = cct_writer_string(writer, GENERATED_MODULE).id;
    uint32_t index = record.path ? cct_writer_known(writer, CCT_MODULES, &record) : 0;
    if (record.path && !index) {
        char facts[3 * HEX_SIZE];
        snprintf(facts, sizeof facts, "%" PRIx64 " %" PRIx64 " %" PRIx64,
                 unix_time_of(start_time_by_kernel()) - FILE_CLOCK_NS, map.earlier_size,
                 map.earlier_mark);
        if (!cct_writer_property(writer, PERF_MAP_PROPERTY, facts))
            return 0;
        if (process_writer())
            hand_over(record);
        index = cct_writer_intern(writer, CCT_MODULES, &record);
    }
    return index < CCT_MODULE_LIMIT ? index : 0;
}

void perf_map_resume(const struct cct_writer *writer)
{
    if (map.is_handed_over)
        hand_over(module_of(writer));
}

static bool take_sample(uintptr_t address, uint8_t *sample)
{
    return probe_copy(&(struct probe){0}, address - SAMPLE_BEFORE, sample, SAMPLE_SIZE);
}

void perf_map_watch(uintptr_t address)
{
    if (map.is_written_early)
        return;
    gated_lock(&map.lock);
    uint8_t *sample =
        cct_map_find(&map.samples, address, 0) ? NULL : cct_arena_alloc(&map.arena, SAMPLE_SIZE);
    if (sample)
        cct_map_put(&map.samples, address, 0,
                    (struct cct_map_value){
                        .id = 1, .pointer = take_sample(address, sample) ? sample : NULL});
    gated_unlock(&map.lock);
}

/* Code that is only unmapped has not made way for other code. */
static bool is_replaced(uintptr_t address, const uint8_t *sample)
{
    uint8_t now[SAMPLE_SIZE];
    unsigned changed = 0;
    if (!sample || !take_sample(address, now))
        return false;
    for (size_t i = 0; i < SAMPLE_SIZE; i++)
        changed += now[i] != sample[i];
    return changed > MOST_PATCHED_BYTES;
}

/* A signal handler that ends the process may have interrupted the holder of either lock. */
void perf_map_note_replaced_code(struct cct_writer *writer)
{
    uint64_t deadline = cct_now_ns() + THREAD_WAIT_NS;
    if (!lock_before(&map.lock, deadline))
        return;
    for (size_t i = 0; i < map.samples.capacity; i++) {
        struct cct_map_entry *entry = &map.samples.entries[i];
        if (!entry->value.id || !is_replaced(entry->key[0], entry->value.pointer) ||
            !lock_before(&writer->lock, deadline))
            continue;
        cct_unlock(&writer->lock);
        char address[HEX_SIZE];
        snprintf(address, sizeof address, "%" PRIx64, entry->key[0]);
        cct_writer_property(writer, REPLACED_CODE_PROPERTY, address);
        entry->value.pointer = NULL;
    }
    cct_unlock(&map.lock);
}
