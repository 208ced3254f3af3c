/* A list that a thread slot joins once. Slots never go away. */
#include "lib/source/cupti/submissions.h"

#include "cct/base/clock.h"

PLACE_SLOT_LOCAL(submitter_of);

static struct submitter *_Atomic newest;

void submissions_list(struct submitter *own)
{
    own->is_listed = true;
    own->next = newest;
    while (!atomic_compare_exchange_weak(&newest, &own->next, own))
        continue;
}

/* The clock is read first, so a call that the search misses submits its work after that. */
uint64_t submissions_oldest_ns(void)
{
    uint64_t oldest_ns = cct_now_ns();
    for (const struct submitter *each = newest; each; each = each->next) {
        uint64_t since_ns = each->since_ns;
        oldest_ns = since_ns && since_ns < oldest_ns ? since_ns : oldest_ns;
    }
    return oldest_ns;
}
