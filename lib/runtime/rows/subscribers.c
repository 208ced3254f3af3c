/* A fixed table that is read without a lock. An entry is reused only once nobody is inside it. */
#include "lib/runtime/rows/subscribers.h"

#include "cct/base/clock.h"
#include "cct/base/keep.h"

#include <errno.h>

#define LONGEST_WAIT_NS CCT_NS_PER_SECOND

enum {
    MAX_SUBSCRIBERS = 16,
    POLL_NS = 50000,
};

static struct subscriber {
    gpucct_callback_t *_Atomic callback;
    void *data;
    _Atomic unsigned running;
    atomic_flag taken;
} subscribers[MAX_SUBSCRIBERS];

_Atomic unsigned subscriber_count;
static _Thread_local struct subscriber *calling __attribute__((tls_model("initial-exec")));

int subscribers_add(gpucct_callback_t *callback, void *data)
{
    for (int id = 0; id < MAX_SUBSCRIBERS; id++) {
        struct subscriber *subscriber = &subscribers[id];
        if (atomic_flag_test_and_set(&subscriber->taken))
            continue;
        if (subscriber->running > 0) {
            atomic_flag_clear(&subscriber->taken);
            continue;
        }
        subscriber->data = data;
        subscriber->callback = callback;
        subscriber_count++;
        return id;
    }
    return -ENOSPC;
}

int subscribers_remove(int id)
{
    if (id < 0 || id >= MAX_SUBSCRIBERS || !atomic_exchange(&subscribers[id].callback, NULL))
        return -EINVAL;
    struct subscriber *subscriber = &subscribers[id];
    unsigned own_calls = calling == subscriber;
    uint64_t began = cct_now_ns();
    subscriber_count--;
    while (subscriber->running > own_calls && cct_now_ns() - began < LONGEST_WAIT_NS)
        nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
    int result = subscriber->running > own_calls ? -EBUSY : 0;
    atomic_flag_clear(&subscriber->taken);
    return result;
}

bool subscribers_are_calling(void)
{
    return calling != NULL;
}

uint32_t public_kind(enum cct_kind kind)
{
    static const uint32_t kinds[CCT_KIND_COUNT] = {
        [CCT_KERNEL] = GPUCCT_LAUNCH,
        [CCT_GRAPH] = GPUCCT_GRAPH_LAUNCH,
        [CCT_COPY_H2D] = GPUCCT_COPY_H2D,
        [CCT_COPY_D2H] = GPUCCT_COPY_D2H,
        [CCT_COPY_D2D] = GPUCCT_COPY_D2D,
        [CCT_COPY_H2H] = GPUCCT_COPY_H2H,
        [CCT_COPY_P2P] = GPUCCT_COPY_P2P,
        [CCT_MEMSET] = GPUCCT_MEMSET,
        [CCT_ALLOC] = GPUCCT_ALLOC,
        [CCT_FREE] = GPUCCT_FREE,
        [CCT_PINNED_ALLOC] = GPUCCT_PINNED_ALLOC,
        [CCT_PINNED_FREE] = GPUCCT_PINNED_FREE,
        [CCT_MAP] = GPUCCT_MAP,
        [CCT_UNMAP] = GPUCCT_UNMAP,
        [CCT_HOST_PTR_COPY] = GPUCCT_HOST_PTR_COPY,
        [CCT_PREFETCH] = GPUCCT_PREFETCH,
        [CCT_SYNC] = GPUCCT_SYNC,
        [CCT_FAILED] = GPUCCT_FAILED_CALL,
        [CCT_FAILED_ALLOC] = GPUCCT_FAILED_CALL,
    };
    return kinds[kind];
}

void subscribers_notify(const struct row_ref *row, const struct counted *counted)
{
    const struct operands *operands = &counted->operands;
    const gpucct_operation_t operation = {.size = sizeof operation,
                                          .handle = row->context,
                                          .kind = public_kind(row->kind),
                                          .api = row->api,
                                          .kernel = row->kind == CCT_KERNEL ? row->kernel : "",
                                          .count = counted->count,
                                          .bytes = counted->bytes,
                                          .source = (const void *)operands->source,
                                          .target = (const void *)operands->target,
                                          .source_offset = operands->source_offset,
                                          .target_offset = operands->target_offset};
    if (calling || !operation.kind || operation.count == 0)
        return;
    KEEP_ERRNO;
    for (calling = subscribers; calling < subscribers + MAX_SUBSCRIBERS; calling++) {
        if (!calling->callback)
            continue;
        calling->running++;
        gpucct_callback_t *callback = calling->callback;
        if (callback)
            callback(&operation, calling->data);
        calling->running--;
    }
    calling = NULL;
}
