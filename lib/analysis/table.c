/* The array, and its open-addressed index of twice the capacity. */
#include "lib/analysis/table.h"

#include "cct/hash.h"

#include <stdlib.h>

enum {
    FIRST_CAPACITY = 16,
    MAX_CAPACITY = 1 << 30,
};

static void *record_at(const struct table *table, uint32_t position)
{
    return (char *)table->records + position * table->record_size;
}

static uint32_t *probe(const struct table *table, const void *record)
{
    for (size_t at = cct_hash_bytes(0, record, table->key_size);; at++) {
        uint32_t *slot = &table->index[at & (2 * (size_t)table->capacity - 1)];
        if (*slot == 0 || memcmp(record_at(table, *slot), record, table->key_size) == 0)
            return slot;
    }
}

static bool resize(struct table *table, uint32_t capacity)
{
    void *records = realloc(table->records, capacity * table->record_size);
    if (!records)
        return false;
    table->records = records;
    uint32_t *index = table->key_size ? calloc(2 * (size_t)capacity, sizeof *index) : NULL;
    if (table->key_size && !index)
        return false;
    free(table->index);
    table->index = index;
    table->capacity = capacity;
    for (uint32_t i = 1; index && i < table->count; i++)
        *probe(table, record_at(table, i)) = i;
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
    return table->index ? *probe(table, record) : 0;
}

uint32_t table_add(struct table *table, const void *record)
{
    if (table->count == table->capacity &&
        (table->capacity == MAX_CAPACITY || !resize(table, table->capacity * 2))) {
        table->failed = true;
        return 0;
    }
    if (table->index) {
        uint32_t *slot = probe(table, record);
        if (*slot)
            return *slot;
        *slot = table->count;
    }
    memcpy(record_at(table, table->count), record, table->record_size);
    return table->count++;
}
