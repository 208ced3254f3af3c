/* The array, and its open-addressed index, which is at most half full. */
#include "lib/analysis/util/table.h"

#include "cct/base/hash.h"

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

static uint64_t word_at(const void *record, size_t offset)
{
    uint64_t word;
    memcpy(&word, (const char *)record + offset, sizeof word);
    return word;
}

/*
 * Keys are a few words long, and merging looks up several for each row. So these two are inline,
 * and go by words, of which the last may overlap the one before it.
 */
static inline uint32_t hash_of(const struct table *table, const void *record)
{
    if (table->key_size < sizeof(uint64_t))
        return (uint32_t)cct_hash_bytes(0, record, table->key_size);
    size_t last = table->key_size - sizeof(uint64_t);
    uint64_t hash = 0;
    for (size_t at = 0; at < last; at += sizeof(uint64_t))
        hash = cct_hash_word(hash, word_at(record, at));
    return (uint32_t)cct_hash_word(hash, word_at(record, last));
}

static inline bool has_key(const struct table *table, uint32_t position, const void *record)
{
    const void *known = record_at(table, position);
    if (table->key_size < sizeof(uint64_t))
        return memcmp(known, record, table->key_size) == 0;
    size_t last = table->key_size - sizeof(uint64_t);
    uint64_t difference = word_at(known, last) ^ word_at(record, last);
    for (size_t at = 0; at < last; at += sizeof(uint64_t))
        difference |= word_at(known, at) ^ word_at(record, at);
    return difference == 0;
}

/* The slot that has `record`, or else the empty one where it belongs. NULL is in none. */
static struct table_slot *probe(const struct table *table, uint32_t hash, const void *record)
{
    for (size_t at = hash;; at++) {
        struct table_slot *slot = &table->index[at & (table->index_capacity - 1)];
        if (slot->position == 0 ||
            (record && slot->hash == hash && has_key(table, slot->position, record)))
            return slot;
    }
}

static bool make_room_in_index(struct table *table)
{
    if (table->index_count < table->index_capacity / 2)
        return true;
    struct table old = *table;
    uint32_t capacity = old.index ? old.index_capacity * 2 : 2 * FIRST_CAPACITY;
    struct table_slot *index = calloc(capacity, sizeof *index);
    if (!index)
        return false;
    table->index = index;
    table->index_capacity = capacity;
    for (uint32_t i = 0; old.index && i < old.index_capacity; i++) {
        if (old.index[i].position)
            *probe(table, old.index[i].hash, NULL) = old.index[i];
    }
    free(old.index);
    return true;
}

static bool make_room_for_record(struct table *table)
{
    if (table->count < table->capacity)
        return true;
    uint32_t capacity = table->records ? table->capacity * 2 : FIRST_CAPACITY;
    void *records =
        capacity <= MAX_CAPACITY ? realloc(table->records, capacity * table->record_size) : NULL;
    if (!records)
        return false;
    table->records = records;
    table->capacity = capacity;
    return true;
}

static uint32_t parent_of(const struct table *table, const void *record)
{
    return *(const uint32_t *)((const char *)record + table->parent_offset);
}

static bool make_room_for_parent(struct table *table, uint32_t parent)
{
    if (parent < table->parent_capacity)
        return true;
    size_t capacity = (size_t)parent + parent / 4 + FIRST_CAPACITY;
    uint32_t *grown =
        parent < MAX_CAPACITY ? realloc(table->first_children, capacity * sizeof *grown) : NULL;
    if (!grown)
        return false;
    memset(grown + table->parent_capacity, 0, (capacity - table->parent_capacity) * sizeof *grown);
    table->first_children = grown;
    table->parent_capacity = (uint32_t)capacity;
    return true;
}

bool table_init(struct table *table, size_t record_size, size_t key_size)
{
    *table = (struct table){.record_size = record_size, .key_size = key_size};
    table->failed = !make_room_for_record(table);
    if (!table->failed) {
        memset(table->records, 0, record_size);
        table->count = 1;
    }
    return !table->failed;
}

static void clear_index(struct table *table)
{
    free(table->index);
    free(table->first_children);
    table->index = NULL;
    table->first_children = NULL;
    table->index_count = table->index_capacity = table->parent_capacity = 0;
}

void table_restart(struct table *table)
{
    clear_index(table);
    table->count = 1;
}

void table_drop_index(struct table *table)
{
    clear_index(table);
    table->key_size = table->parent_offset = 0;
}

void table_free(struct table *table)
{
    clear_index(table);
    free(table->records);
    *table = (struct table){0};
}

uint32_t table_find(const struct table *table, const void *record)
{
    if (table->parent_offset) {
        uint32_t parent = parent_of(table, record);
        uint32_t first = parent < table->parent_capacity ? table->first_children[parent] : 0;
        if (!first || has_key(table, first, record))
            return first;
    }
    return table->index ? probe(table, hash_of(table, record), record)->position : 0;
}

/* The position that the key has, which is the next free one if it is new. 0 if memory is short. */
static uint32_t claim_position(struct table *table, const void *record)
{
    if (table->parent_offset) {
        if (!make_room_for_parent(table, parent_of(table, record)))
            return 0;
        uint32_t *first = &table->first_children[parent_of(table, record)];
        if (!*first)
            return *first = table->count;
        if (has_key(table, *first, record))
            return *first;
    }
    if (!table->key_size)
        return table->count;
    if (!make_room_in_index(table))
        return 0;
    uint32_t hash = hash_of(table, record);
    struct table_slot *slot = probe(table, hash, record);
    if (!slot->position) {
        *slot = (struct table_slot){table->count, hash};
        table->index_count++;
    }
    return slot->position;
}

uint32_t table_add(struct table *table, const void *record)
{
    uint32_t position = make_room_for_record(table) ? claim_position(table, record) : 0;
    table->failed |= position == 0;
    if (position && position == table->count)
        memcpy(record_at(table, table->count++), record, table->record_size);
    return position;
}

void table_reindex(struct table *table)
{
    uint32_t count = table->count;
    for (table_restart(table); table->count < count; table->count++)
        table->failed |= !claim_position(table, record_at(table, table->count));
}
