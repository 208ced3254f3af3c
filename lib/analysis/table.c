/* The array, and its open-addressed index of twice the capacity. */
#include "lib/analysis/table.h"

#include "cct/hash.h"

#include <stdlib.h>

enum {
    FIRST_CAPACITY = 16,
    MAX_CAPACITY = 1 << 30,
};

/* With the hash at hand, a probe or a resize seldom has to fetch a record. */
struct table_slot {
    uint32_t position;
    uint32_t hash;
};

static void *record_at(const struct table *table, uint32_t position)
{
    return (char *)table->records + position * table->record_size;
}

static uint32_t hash_of(const struct table *table, const void *record)
{
    return (uint32_t)cct_hash_bytes(0, record, table->key_size);
}

/* The slot that has `record`, or else the empty one where it belongs. NULL is in none. */
static struct table_slot *probe(const struct table *table, uint32_t hash, const void *record)
{
    for (size_t at = hash;; at++) {
        struct table_slot *slot = &table->index[at & (2 * (size_t)table->capacity - 1)];
        if (slot->position == 0 ||
            (record && slot->hash == hash &&
             memcmp(record_at(table, slot->position), record, table->key_size) == 0))
            return slot;
    }
}

static bool resize(struct table *table, uint32_t capacity)
{
    void *records = realloc(table->records, capacity * table->record_size);
    if (!records)
        return false;
    table->records = records;
    struct table old = *table;
    struct table_slot *index = table->key_size ? calloc(2 * (size_t)capacity, sizeof *index) : NULL;
    if (table->key_size && !index)
        return false;
    table->index = index;
    table->capacity = capacity;
    for (size_t i = 0; index && i < 2 * (size_t)old.capacity; i++) {
        if (old.index[i].position)
            *probe(table, old.index[i].hash, NULL) = old.index[i];
    }
    free(old.index);
    return true;
}

bool table_init(struct table *table, size_t record_size, size_t key_size)
{
    *table = (struct table){.record_size = record_size, .key_size = key_size};
    table->failed = !resize(table, FIRST_CAPACITY);
    if (!table->failed) {
        memset(table->records, 0, record_size);
        table->count = 1;
    }
    return !table->failed;
}

void table_free(struct table *table)
{
    free(table->records);
    free(table->index);
    *table = (struct table){0};
}

uint32_t table_find(const struct table *table, const void *record)
{
    return table->index ? probe(table, hash_of(table, record), record)->position : 0;
}

uint32_t table_add(struct table *table, const void *record)
{
    if (table->count == table->capacity &&
        (table->capacity == MAX_CAPACITY || !resize(table, table->capacity * 2))) {
        table->failed = true;
        return 0;
    }
    if (table->index) {
        uint32_t hash = hash_of(table, record);
        struct table_slot *slot = probe(table, hash, record);
        if (slot->position)
            return slot->position;
        *slot = (struct table_slot){table->count, hash};
    }
    memcpy(record_at(table, table->count), record, table->record_size);
    return table->count++;
}
