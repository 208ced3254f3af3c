/* Numbers each operation's revisions from 1, and forgets the oldest. */
#include "lib/source/cupti/revisions.h"

#include "lib/source/cupti/recent.h"

#include <string.h>

static struct recent revisions = {.least_entries = 1 << 17, .value_size = sizeof(struct revision)};
static struct recent counts = {.least_entries = 1 << 17, .value_size = sizeof(uint32_t)};

static uint32_t count_of(uint64_t operation)
{
    uint32_t count = 0;
    recent_get(&counts, operation, 0, &count);
    return count;
}

void revision_add(uint64_t operation, const struct revision *next)
{
    uint32_t count = count_of(operation);
    struct revision last;
    if (recent_get(&revisions, operation, count, &last) && last.is_paired == next->is_paired &&
        memcmp(&last.work, &next->work, sizeof last.work) == 0)
        return;
    recent_put(&revisions, operation, ++count, next);
    recent_put(&counts, operation, 0, &count);
}

/* Forgotten revisions are the oldest, and ids wrap. */
void revision_find(uint64_t operation, uint32_t replay, struct revision *found)
{
    uint32_t first = 1;
    for (uint32_t last = count_of(operation); first <= last;) {
        uint32_t middle = first + (last - first) / 2;
        struct revision revision;
        bool is_known = recent_get(&revisions, operation, middle, &revision);
        if (is_known && (int32_t)(replay - revision.since) < 0) {
            last = middle - 1;
            continue;
        }
        if (is_known)
            *found = revision;
        first = middle + 1;
    }
}
