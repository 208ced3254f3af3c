/*
 * What one allocating row holds, and held at the peaks, at constant cost for each change. A row is
 * one thread's, so another thread takes its lock only for memory that this one has allocated.
 */
#ifndef RUNTIME_MEMORY_ACCOUNT_H
#define RUNTIME_MEMORY_ACCOUNT_H

#include "cct/base/pages.h"
#include "lib/runtime/rows/operation.h"

#include <sys/queue.h>

struct account {
    struct row_ref *row;
    _Atomic bool is_locked;
    /* The lock guards the rest, and the row's allocations. */
    struct cct_row *second_row;
    /* That row is new, and those who follow the profile have yet to be told. */
    bool has_news;
    struct cct_live_gauge *device_gauge;
    /* Releases that no allocation has made up for yet. */
    uint64_t released;
    /* The allocations from a pause that has not ended, and its place among accounts with such. */
    LIST_HEAD(, entry) deferred;
    bool is_listed;
    struct account *next_listed;
};

/* The row's account, which is made in `arena` the first time. NULL when memory is short. */
struct account *account_of(struct row_ref *row, struct cct_arena *arena);

/* Only a thread that has claimed its slot, or blocked its signals, may take it. */
void account_lock(struct account *account);
void account_unlock(struct account *account);

/* The rest need the lock. This is for each allocation and each release. */
void account_change(struct account *account, int64_t change);

/* For memory that is allocated during a pause, and then when that ends. It is no reallocation. */
void account_expect(struct account *account);
void account_adopt(struct account *account, int64_t bytes);

/* For an allocation that has just been made, and belongs in another row of the same device. */
void account_move(struct account *from, struct account *to, int64_t bytes);

#endif
