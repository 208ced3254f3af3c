/* What is known about a code address, and a hash table of that. */
#ifndef RUNTIME_CAPTURE_SITE_TABLE_H
#define RUNTIME_CAPTURE_SITE_TABLE_H

#include "cct/base/map.h"
#include "cct/format/frame.h"
#include "lib/runtime/capture/frame_rule.h"

enum site_role {
    SITE_PROGRAM,
    /* In the C library or the loader, or at the entry point. Paths begin below the outer ones. */
    SITE_STARTUP,
    /* No path has those that follow. */
    SITE_DRIVER,
    /* Ours, as around the program's signal handler. */
    SITE_OWN,
    /* Python's, whose frames take their place. The second runs a frame of 3.9. */
    SITE_INTERPRETER,
    SITE_EVAL,
};

/* What lies at an address. From CODE_PLANTED on, the stack may tell more: see frame_step.h. */
enum site_code {
    /* It has a rule, or is left to libunwind. */
    CODE_ORDINARY,
    /* Outside every module. */
    CODE_UNKNOWN,
    /* A null, a poison, or code that no call precedes. */
    CODE_PLANTED,
    CODE_WITHOUT_TABLE,
    CODE_GENERATED,
};

struct site {
    /* As the stack has it: a return address, unless the frame was interrupted. */
    uintptr_t pc;
    /* The walk adds it. */
    uintptr_t sp;
    cct_frame frame;
    struct frame_rule rule;
    enum site_role role;
    enum site_code code;
};

/*
 * A walk waits for each frame's site before it can go on, so the sites lie in the table itself. It
 * is open-addressed and at most half full. A zeroed one is empty.
 */
struct site_table {
    /* Their `sp` is the address that was described, which is 0 in an empty place. */
    struct site *sites;
    size_t capacity;
    size_t count;
};

static inline struct site *site_table_probe(const struct site_table *table, uintptr_t pc,
                                            uintptr_t address)
{
    for (size_t index = cct_map_hash(0, pc) >> 32U;; index++) {
        struct site *site = &table->sites[index & (table->capacity - 1)];
        if ((site->pc == pc && site->sp == address) || !site->sp)
            return site;
    }
}

static inline const struct site *site_table_find(const struct site_table *table, uintptr_t pc,
                                                 uintptr_t address)
{
    const struct site *site = table->sites ? site_table_probe(table, pc, address) : NULL;
    return site && site->sp ? site : NULL;
}

/* For a site that is not there. False when memory is short. */
bool site_table_add(struct site_table *table, const struct site *site, uintptr_t address);
void site_table_free(struct site_table *table);

#endif
