/* Live allocations: which context holds each, for live and peak bytes and for copy directions. */
#ifndef RUNTIME_MEMORY_ALLOCATIONS_H
#define RUNTIME_MEMORY_ALLOCATIONS_H

#include "lib/runtime/memory/entries.h"

struct allocation_key {
    enum address_space space;
    uintptr_t address;
};

/* The row that is charged with an allocation. */
struct holder {
    struct row_ref *row;
    /* The call was made during a pause. Its memory counts once that ends, if it is still held. */
    bool is_paused;
};

/*
 * Charges `bytes` to an allocating row. What it overlaps must have been released.
 * Unless `scope` is 0, it names something whose end releases the allocation.
 */
void allocation_add(struct allocation_key key, uint64_t bytes, struct holder holder,
                    uintptr_t scope);
void allocation_end_scope(uintptr_t scope);

/* Charges an allocation to another row of the same context and attributes, if `from` has it. */
bool allocation_pass_on(struct allocation_key key, const struct row_ref *from, struct row_ref *to);

/* As gpucct_object_declare. A block ends with the allocation around it, at the latest. */
int allocation_add_block(uintptr_t base, uint64_t bytes, struct holder holder);

/* Call when a pause has ended, with signals blocked. */
void allocation_end_pause(void);

/* Copies the entry around an address, unless nobody is known to have allocated it. */
bool allocation_find(struct allocation_key key, struct allocation *copy);

/*
 * Notes addresses that lead to memory which is charged elsewhere, or to nobody. They keep the
 * allocation with the handle `backing` alive; if there is no such, they are some device's.
 */
void allocation_map(uintptr_t address, uint64_t size, uintptr_t backing, uintptr_t scope);
void allocation_unmap(uintptr_t address, uint64_t size);

/* Counts the program's references to an object. Release is true when it ends the last one. */
void allocation_retain(struct allocation_key key);
bool allocation_release(struct allocation_key key);

/* Call before a release: true if it only undoes a retain, or an import that was never counted. */
bool allocation_undoes_retain(struct allocation_key key);

/*
 * For a source that learns of a release only after the address may have been given out again:
 * take the newest serial number before the call, and afterwards release nothing newer.
 */
uint64_t allocation_newest_serial(void);
bool allocation_release_older(struct allocation_key key, uint64_t newest_serial);

/* Who holds an address or a handle, or NULL. Takes no lock. */
const struct row_ref *allocation_owner_of(struct allocation_key key);

static inline const struct row_ref *allocation_owner(uintptr_t address)
{
    return allocation_owner_of((struct allocation_key){SPACE_POINTERS, address});
}

/* The site of the pool's block around an address, or else that of its owner, who may be NULL. */
uint64_t allocation_site(uintptr_t address, const struct row_ref *owner);

/* Who held an address of managed memory at a moment on the monotonic clock, or NULL. */
const struct row_ref *allocation_owner_then(uintptr_t address, uint64_t ns);

static inline bool kind_allocates(enum cct_kind kind)
{
    return kind == CCT_ALLOC || kind == CCT_PINNED_ALLOC;
}

static inline bool kind_releases(enum cct_kind kind)
{
    return kind == CCT_FREE || kind == CCT_PINNED_FREE;
}

static inline bool is_device_memory(const struct row_ref *owner)
{
    return owner && owner->kind == CCT_ALLOC;
}

static inline enum cct_kind copy_direction(bool from_device, bool to_device)
{
    if (from_device)
        return to_device ? CCT_COPY_D2D : CCT_COPY_D2H;
    return to_device ? CCT_COPY_H2D : CCT_COPY_H2H;
}

#endif
