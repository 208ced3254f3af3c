/* Keeps each section's name, and the id that the user's tool gave it, until it is destroyed. */
#include "lib/source/kokkos/regions.h"

#include "cct/base/keep.h"
#include "lib/runtime/os/fork_gate.h"
#include "lib/runtime/ranges/ranges.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_SECTIONS = 1 << 16,
    /* Our ids begin here, since a section from before Kokkos started has any id, or a tool's. */
    FIRST_ID = 0x6B6B0000,
};

struct section {
    /* NULL while it is free. */
    char *_Atomic name;
    /* 0 unless it runs. */
    _Atomic uint64_t range;
    uint32_t tools_id;
    struct section *next_free;
};

static const struct range_domain regions = {REGION_DOMAIN, (const char[]){""}};

/* Only the pages that are used are touched. */
static struct section sections[MAX_SECTIONS];
static struct cct_lock lock;
static struct section *first_free;
static uint32_t used;

void region_push(const char *name)
{
    ranges_push(&regions, name);
}

void region_pop(void)
{
    ranges_pop(&regions);
}

static struct section *take_section(void)
{
    gated_lock(&lock);
    struct section *section = first_free;
    if (section)
        first_free = section->next_free;
    else if (used < MAX_SECTIONS)
        section = &sections[used++];
    gated_unlock(&lock);
    return section;
}

uint32_t section_create(const char *name, uint32_t tools_id)
{
    KEEP_ERRNO;
    char *copy = strdup(name);
    struct section *section = copy ? take_section() : NULL;
    if (!section) {
        free(copy);
        ranges_count_error();
        return tools_id;
    }
    section->tools_id = tools_id;
    section->name = copy;
    return FIRST_ID + (uint32_t)(section - sections);
}

static struct section *find(uint32_t id)
{
    uint32_t index = id - FIRST_ID;
    return index < MAX_SECTIONS && sections[index].name ? &sections[index] : NULL;
}

static void replace_range(struct section *section, uint64_t range)
{
    uint64_t old = atomic_exchange(&section->range, range);
    if (old)
        ranges_end(old);
}

uint32_t section_start(uint32_t id)
{
    struct section *section = find(id);
    if (!section)
        return id;
    if (!section->range)
        replace_range(section, ranges_start(&regions, section->name));
    return section->tools_id;
}

uint32_t section_stop(uint32_t id)
{
    struct section *section = find(id);
    if (!section)
        return id;
    replace_range(section, 0);
    return section->tools_id;
}

uint32_t section_destroy(uint32_t id)
{
    struct section *section = find(id);
    if (!section)
        return id;
    uint32_t tools_id = section_stop(id);
    free(atomic_exchange(&section->name, NULL));
    gated_lock(&lock);
    section->next_free = first_free;
    first_free = section;
    gated_unlock(&lock);
    return tools_id;
}
