/* Insertion and growth. */
#include "lib/runtime/capture/site_table.h"

#include "cct/base/pages.h"

enum {
    FIRST_CAPACITY = 256
};

static bool grow(struct site_table *table)
{
    struct site_table grown = {.capacity = table->sites ? 2 * table->capacity : FIRST_CAPACITY,
                               .count = table->count};
    grown.sites = cct_pages_alloc_filled(grown.capacity * sizeof *grown.sites);
    if (!grown.sites)
        return false;
    for (size_t i = 0; table->sites && i < table->capacity; i++) {
        const struct site *site = &table->sites[i];
        if (site->sp)
            *site_table_probe(&grown, site->pc, site->sp) = *site;
    }
    site_table_free(table);
    *table = grown;
    return true;
}

bool site_table_add(struct site_table *table, const struct site *site, uintptr_t address)
{
    if (table->count >= table->capacity / 2 && !grow(table))
        return false;
    struct site *place = site_table_probe(table, site->pc, address);
    *place = *site;
    place->sp = address;
    table->count++;
    return true;
}

void site_table_free(struct site_table *table)
{
    cct_pages_free(table->sites, table->capacity * sizeof *table->sites);
    *table = (struct site_table){0};
}
