/*
 * Work cannot start before its call, and CUPTI takes room for the record during that call. So what
 * has not been delivered is from a call that is open now, or was when a buffer went out, or later.
 */
#include "lib/source/cupti/lent_buffers.h"

#include "cct/base/clock.h"
#include "cct/base/lock.h"
#include "lib/source/cupti/submissions.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A device's times are only interpolated onto the host's clock. */
#define CLOCK_ERROR_NS CCT_NS_PER_MS

struct loan {
    const void *buffer;
    uint64_t ns;
    uint64_t oldest_call_ns;
};

static struct cct_lock lock;
/* The oldest first. */
static struct loan *loans;
static size_t count;
static size_t capacity;

bool lent_buffers_add(const void *buffer)
{
    cct_lock(&lock);
    struct loan *more = count < capacity ? NULL : reallocarray(loans, 2 * count + 1, sizeof *loans);
    if (more) {
        loans = more;
        capacity = 2 * count + 1;
    }
    bool fits = count < capacity;
    if (fits)
        loans[count++] = (struct loan){buffer, cct_now_ns(), submissions_oldest_ns()};
    cct_unlock(&lock);
    return fits;
}

uint64_t lent_buffers_remove(const void *buffer)
{
    cct_lock(&lock);
    size_t at = 0;
    while (at < count && loans[at].buffer != buffer)
        at++;
    uint64_t ns = at < count ? loans[at].ns : 0;
    if (at < count)
        memmove(&loans[at], &loans[at + 1], (--count - at) * sizeof *loans);
    cct_unlock(&lock);
    return ns;
}

void lent_buffers_forget(void)
{
    cct_lock(&lock);
    count = 0;
    cct_unlock(&lock);
}

uint64_t lent_buffers_settled_ns(void)
{
    uint64_t ns = submissions_oldest_ns();
    cct_lock(&lock);
    if (count)
        ns = MIN(ns, loans[0].oldest_call_ns - CLOCK_ERROR_NS);
    cct_unlock(&lock);
    return ns;
}
