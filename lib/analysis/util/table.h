/* A growing array of records that can also find a record by its leading bytes. */
#ifndef ANALYSIS_UTIL_TABLE_H
#define ANALYSIS_UTIL_TABLE_H

#include "cct/base/compare.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Record 0 is zeroed, is never found, and is what adding returns when memory is short. So an index
 * is always safe to use, and `failed` needs checking only once, at the end. A table that has been
 * sorted can no longer find its records.
 */
struct table {
    void *records;
    uint32_t count;
    uint32_t capacity;
    size_t record_size;
    size_t key_size;
    struct table_slot *index;
    uint32_t index_count;
    uint32_t index_capacity;
    /* See TREE_INIT. */
    size_t parent_offset;
    uint32_t *first_children;
    uint32_t parent_capacity;
    bool failed;
};

/* A table whose records can be reached as `at[i]`. Adding may move them. */
#define TABLE_OF(type)                                                                             \
    union {                                                                                        \
        struct table table;                                                                        \
        struct {                                                                                   \
            __typeof__(type) *at;                                                                  \
            uint32_t count;                                                                        \
        };                                                                                         \
    }

/* The key is every field up to and including `last_key_field`, and must have no padding. */
#define KEY_SIZE(type, last_key_field)                                                             \
    (offsetof(type, last_key_field) + sizeof(__typeof__(((type *)NULL)->last_key_field)))
#define TABLE_INIT(typed, last_key_field)                                                          \
    table_init(&(typed).table, sizeof *(typed).at,                                                 \
               KEY_SIZE(__typeof__(*(typed).at), last_key_field))

/*
 * The same for records whose key has the 32-bit index of a parent, though not as its first field.
 * Most are a parent's only child, and are found beside it with no visit to the hash index.
 */
#define TREE_INIT(typed, last_key_field, parent_field)                                             \
    (TABLE_INIT(typed, last_key_field) &&                                                          \
     ((typed).table.parent_offset = offsetof(__typeof__(*(typed).at), parent_field)))

/* A table with no key, whose every record is added. */
#define LIST_INIT(typed) table_init(&(typed).table, sizeof(__typeof__(*(typed).at)), 0)

bool table_init(struct table *table, size_t record_size, size_t key_size);
void table_free(struct table *table);

/* Forgets the records but leaves them where they lie, until new ones take their places. */
void table_restart(struct table *table);

/* Makes records whose keys have changed findable again. Each keeps its index. */
void table_reindex(struct table *table);

/* Frees what finding takes. Records that are added from now on are all new. */
void table_drop_index(struct table *table);

/* The index of the record with this key, or 0. */
uint32_t table_find(const struct table *table, const void *record);

/* The index of the record with this key, after adding `record` if there was none. */
uint32_t table_add(struct table *table, const void *record);

#endif
