/* Keeps the lists of open ranges. */
#include "lib/runtime/ranges/ranges.h"

#include "lib/common/text/warn.h"
#include "lib/runtime/ranges/range_list.h"

#include <errno.h>
#include <limits.h>

struct thread_ranges {
    uint64_t depths[MAX_RANGE_DOMAINS];
    struct range_list pushed;
};

_Atomic bool ranges_in_use;
static _Thread_local struct thread_ranges *own __attribute__((tls_model("initial-exec")));
/* Pushes that found no memory for `own`. Their pops are no mistake of the program's. */
static _Thread_local uint64_t unstored __attribute__((tls_model("initial-exec")));
static pthread_key_t exit_key;
static bool have_exit_key;
static _Atomic uint64_t early_errors;

static struct cct_lock started_lock;
static struct range_list started;
static uint64_t last_serial;
/* The started ranges' set, under the id of the process that has it; 0 after a change. */
static _Atomic uint64_t started_set;

static void lock_started(void)
{
    cct_lock(&started_lock);
}

static void unlock_started(void)
{
    cct_unlock(&started_lock);
}

static void free_own(void *ranges)
{
    own = NULL;
    cct_pages_free(ranges, sizeof *own);
}

static void set_up(void)
{
    have_exit_key = pthread_key_create(&exit_key, free_own) == 0;
    pthread_atfork(lock_started, unlock_started, unlock_started);
    ranges_in_use = true;
}

static void begin_use(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
}

static void count_errors(uint64_t count)
{
    begin_use();
    if (process_writer())
        process_lose(CCT_LOSS_RANGE_ERRORS, count);
    else
        early_errors += count;
}

void ranges_count_error(void)
{
    count_errors(1);
}

static void count_too_many(uint32_t count)
{
    if (count == 0)
        return;
    count_errors(count);
    WARN_ONCE("more than %d NVTX ranges are open, and one that is open many times is shown once; "
              "is a pop or an end missing?",
              MAX_OPEN_RANGES);
}

static void count_unmatched(void)
{
    ranges_count_error();
    WARN_ONCE("an NVTX pop or end matches no open range, and is ignored");
}

static struct thread_ranges *own_ranges(void)
{
    if (!own && unstored == 0) {
        int saved_errno = errno;
        begin_use();
        own = cct_pages_alloc(sizeof *own);
        if (own && have_exit_key)
            pthread_setspecific(exit_key, own);
        errno = saved_errno;
    }
    return own;
}

static int as_level(uint64_t depth)
{
    return depth < INT_MAX ? (int)depth : INT_MAX;
}

int ranges_push(const struct range_domain *domain, const char *name)
{
    struct thread_ranges *ranges = own_ranges();
    if (!ranges) {
        unstored++;
        ranges_count_error();
        process_warn_of_shortage();
        return -1;
    }
    uint64_t level = ranges->depths[domain->index]++;
    count_too_many(range_list_make_room(&ranges->pushed));
    range_list_push(&ranges->pushed, domain->name, name, level,
                    timeline_range_begins(CCT_INTERVAL_PUSHED, domain->name, name));
    return as_level(level);
}

int ranges_pop(const struct range_domain *domain)
{
    if (!own || own->depths[domain->index] == 0) {
        if (unstored > 0)
            unstored--;
        else
            count_unmatched();
        return -1;
    }
    uint64_t level = --own->depths[domain->index];
    range_list_pop(&own->pushed, domain->name, level);
    return as_level(level);
}

uint64_t ranges_start(const struct range_domain *domain, const char *name)
{
    begin_use();
    struct timeline_range in_timeline =
        timeline_range_begins(CCT_INTERVAL_STARTED, domain->name, name);
    lock_started();
    uint32_t too_many = range_list_make_room(&started);
    uint64_t id = range_list_start(&started, domain->name, name, ++last_serial, in_timeline);
    started_set = 0;
    unlock_started();
    count_too_many(too_many);
    return id;
}

void ranges_end(uint64_t id)
{
    begin_use();
    lock_started();
    bool listed = range_list_end(&started, id);
    if (listed)
        started_set = 0;
    unlock_started();
    if (!listed)
        count_unmatched();
}

uint32_t ranges_resolve(struct thread *thread)
{
    /* A forked child keeps the ranges, but has another profile. */
    uint32_t pid = thread_writer(thread)->store.header->pid;
    uint64_t base = started_set;
    if (base >> 32U != pid) {
        lock_started();
        base = cct_halves(
            pid, range_list_resolve(&started, thread, cct_halves(pid, 0), CCT_STARTED_RANGE));
        started_set = base;
        unlock_started();
    }
    if (early_errors)
        process_lose(CCT_LOSS_RANGE_ERRORS, atomic_exchange(&early_errors, 0));
    return own ? range_list_resolve(&own->pushed, thread, base, CCT_PUSHED_RANGE) : (uint32_t)base;
}
