/* Live allocations: which context holds each, for live and peak bytes and for copy directions. */
#ifndef RUNTIME_ALLOCATIONS_H
#define RUNTIME_ALLOCATIONS_H

#include "lib/runtime/process.h"
#include "lib/runtime/tally.h"

struct allocation_key {
    enum address_space space;
    uintptr_t address;
};

/* Charges `bytes` to `owner`, an allocating tally. What it overlaps must have been released. */
void allocation_add(struct allocation_key key, uint64_t bytes, struct tally *owner);

/* Counts the program's references to an object. Release is true when it ends the last one. */
void allocation_retain(struct allocation_key key);
bool allocation_release(struct allocation_key key);

/*
 * For a source that learns of a release only after the address may have been given out again:
 * take the newest serial number before the call, and afterwards release nothing newer.
 */
uint64_t allocation_newest_serial(void);
bool allocation_release_older(struct allocation_key key, uint64_t newest_serial);

/* Whether an address lies in a device allocation. Takes no lock unless an allocation is under way.
 */
bool allocation_is_on_device(uintptr_t address);

static inline enum cct_kind copy_direction(bool from_device, bool to_device)
{
    if (from_device)
        return to_device ? CCT_COPY_D2D : CCT_COPY_D2H;
    return to_device ? CCT_COPY_H2D : CCT_COPY_H2H;
}

#endif
