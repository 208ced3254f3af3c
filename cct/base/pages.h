/* Memory taken straight from the kernel: recording must work inside malloc and signal handlers. */
#ifndef CCT_BASE_PAGES_H
#define CCT_BASE_PAGES_H

#include <stdbool.h>
#include <stddef.h>

/* Each returns zeroed memory, or NULL. A failed resize leaves the old pages as they were. */
void *cct_pages_alloc(size_t size);
/* For a hash table, each of whose pages would otherwise take two faults: it is read, then written.
 */
void *cct_pages_alloc_filled(size_t size);
void *cct_pages_resize(void *pages, size_t old_size, size_t new_size);
void cct_pages_free(void *pages, size_t size);

/* Hands out small blocks that never move. A zeroed arena is empty. Not thread-safe. */
struct cct_arena {
    struct cct_arena_block *newest;
    size_t used;
};

/* After this succeeds, the next allocation of that size does. */
bool cct_arena_make_room(struct cct_arena *arena, size_t size);
void *cct_arena_alloc(struct cct_arena *arena, size_t size);
void cct_arena_free(struct cct_arena *arena);

#endif
